"""The moderators' desk: from a finding to its case, its automatic actions and its card."""

import asyncio

import discord

from bayeliff import privacy
from bayeliff.cog.context import CallContext
from bayeliff.cog.desk.alerts import Alerts
from bayeliff.cog.desk.enforcement import act_automatically
from bayeliff.cog.desk.expiry import Expiry
from bayeliff.cog.desk.publisher import Publisher
from bayeliff.cog.listening.listener import Listener
from bayeliff.review import automatic, outstanding
from bayeliff.review.intake import Intake
from bayeliff.review.reports import Reports
from bayeliff.state.app import App
from bayeliff.state.worker import Worker

# Seconds at shutdown. Whatever is left waits on disk for the next start.
STORING_PATIENCE = 5.0
SENDING_PATIENCE = 1.0


class Desk:
    def __init__(self, app: App, client: discord.Client) -> None:
        self.intake = Intake(app, self.wake)
        self.listener = Listener(app, self.intake)
        self._alerts = Alerts(app, client, self.intake)
        self.publishing = Worker(Publisher(app, client).publish, app.now)
        self.following_up = Worker(self._follow_up, app.now)
        self.context = CallContext(
            app, self.listener, self.intake, Reports(app), self.publishing, self.following_up
        )
        app.on_change = self.wake
        self._app = app
        self._client = client
        self._expiry = Expiry(app, client)

    def wake(self, server_id: int) -> None:
        self.publishing.wake(server_id)
        self.following_up.wake(server_id)

    def retry(self) -> None:
        self.listener.retry()
        self._alerts.look()
        for worker in (
            self.intake.storing,
            self.intake.spooling,
            self.publishing,
            self.following_up,
        ):
            worker.retry()

    async def upkeep(self) -> None:
        self.context.reports.forget_old()
        try:
            await self._expiry.run()
        finally:
            await self.resume()

    async def resume(self) -> None:
        """Take up what was left undone, as by an earlier run."""
        for server_id in await outstanding.servers_with_work(self._app):
            self.wake(server_id)

    async def close(self) -> None:
        await asyncio.sleep(0)  # for events that were dispatched, and whose tasks have yet to run
        await self.listener.close()
        await self.intake.close(STORING_PATIENCE)
        workers = self.publishing, self.following_up, self._alerts.worker
        await asyncio.gather(*(worker.close(SENDING_PATIENCE) for worker in workers))

    async def _follow_up(self, server_id: int) -> None:
        if (server := self._app.servers.get(server_id)) is None:
            return
        while True:
            await automatic.stop_if_overturned(self._app, server)
            if not await act_automatically(self._app, self._client, server):
                break
            self.publishing.wake(server_id)
        # Last, so that a timeout is lifted before the record of it goes.
        await privacy.finish_erasing(self._app, server)
        self.publishing.wake(server_id)
