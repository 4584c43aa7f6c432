"""The moderators' desk: from a finding to its case, its automatic actions and its card."""

import discord

from bayeliff.cog.context import Context
from bayeliff.cog.desk.enforcement import act_automatically
from bayeliff.cog.desk.publisher import Publisher
from bayeliff.cog.desk.scanner import Scanner
from bayeliff.privacy import erasure
from bayeliff.review import automatic
from bayeliff.review.histogram import today
from bayeliff.review.intake import Intake
from bayeliff.review.reports import Reports
from bayeliff.state.app import App
from bayeliff.state.worker import Worker
from bayeliff.store import cards

# At shutdown: cases exist only in memory until they are stored, while the rest can wait on disk.
STORING_PATIENCE = 20.0
SENDING_PATIENCE = 1.0


class Desk:
    def __init__(self, app: App, client: discord.Client) -> None:
        self.intake = Intake(app, self.wake)
        self.scanner = Scanner(app, self.intake)
        self.publishing = Worker(Publisher(app, client).publish, app.now)
        self.following_up = Worker(self._follow_up, app.now)
        self.context = Context(
            app, self.scanner, self.intake, Reports(app), self.publishing, self.following_up
        )
        app.on_change = self.wake
        self._app = app
        self._client = client
        self._pruned_on: int | None = None

    def wake(self, server_id: int) -> None:
        """Call this after any change to a server's cases or cards."""
        self.publishing.wake(server_id)
        self.following_up.wake(server_id)

    def retry(self) -> None:
        for worker in (self.intake.worker, self.publishing, self.following_up):
            worker.retry()

    async def upkeep(self) -> None:
        self.scanner.tidy()
        self.context.reports.forget_old()
        try:
            await erasure.expire(self._app)
            if self._pruned_on != today(self._app):
                await erasure.prune(self._app)
                self._pruned_on = today(self._app)
                await self._app.db.rewrite()
        finally:
            await self.resume()

    async def resume(self) -> None:
        """Take up what was left undone, as by an earlier run."""
        for server_id in await cards.servers_with_work(self._app.db.reader):
            self.wake(server_id)

    async def close(self) -> None:
        await self.publishing.close(SENDING_PATIENCE)
        await self.following_up.close(SENDING_PATIENCE)
        await self.intake.close(STORING_PATIENCE)

    async def _follow_up(self, server_id: int) -> None:
        if (server := self._app.servers.get(server_id)) is None:
            return
        while True:
            await automatic.stop_if_overturned(self._app, server)
            if not await act_automatically(self._app, self._client, server):
                break
            self.publishing.wake(server_id)
        # Last, so that a timeout is lifted before the record of it goes.
        await erasure.finish_erasing(self._app, server)
        self.publishing.wake(server_id)
