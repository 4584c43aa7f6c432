"""Members' reports. One opens a case, and teaches nothing."""

from bayeliff.errors import BayeliffError
from bayeliff.review import filing
from bayeliff.review.filing import Finding
from bayeliff.state.app import App
from bayeliff.state.server import Server
from bayeliff.store import cards, cases

MOST_REPORTS = 5
# From all members together, so that a raid cannot bury the review channel in reports.
MOST_CARDS = 50
WINDOW_SECONDS = 10 * 60


class Reports:
    """The limit is kept in memory, where erasing one's data does not reset it."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._times: dict[tuple[int, int], list[float]] = {}

    async def file(self, server: Server, finding: Finding, reporter_id: int) -> bool:
        """Returns False if moderators have already decided on that message."""
        self._count(server.id, reporter_id)
        async with self._app.db.write() as tx:
            since = self._app.now() - WINDOW_SECONDS
            if await cards.count_since(tx, server.id, "report", since) >= MOST_CARDS:
                raise BayeliffError("Too many reports have just come in; try again in a while.")
            case = await filing.file(tx, server.settings, finding)
            if case is None or case.verdict is not None:
                return False
            await cases.add_report(tx, case, reporter_id)
            await cards.touch(tx, [case.card_id])
        return True

    def forget_old(self) -> None:
        since = self._app.now() - WINDOW_SECONDS
        self._times = {who: times for who, times in self._times.items() if times[-1] > since}

    def _count(self, server_id: int, reporter_id: int) -> None:
        now, who = self._app.now(), (server_id, reporter_id)
        recent = [time for time in self._times.get(who, ()) if time > now - WINDOW_SECONDS]
        if len(recent) >= MOST_REPORTS:
            raise BayeliffError(
                f"You have sent {MOST_REPORTS} reports in a short time; "
                f"you can send another <t:{recent[0] + WINDOW_SECONDS:.0f}:R>."
            )
        self._times[who] = [*recent, now]
