"""Members' reports. One opens a case, and teaches nothing."""

from bayeliff.errors import BayeliffError
from bayeliff.review import filing
from bayeliff.state.app import App, Server
from bayeliff.store import cards, cases
from bayeliff.store.cases import Case, Trait

MOST_REPORTS = 5
# From all members together, so that a raid cannot bury the review channel in reports.
MOST_CARDS = 50
WINDOW_SECONDS = 10 * 60

_REOPENABLE = ("dismissed", "banter")


class Reports:
    """The limit is kept in memory, where erasing one's data does not reset it."""

    def __init__(self, app: App) -> None:
        self._app = app
        self._recent: list[tuple[tuple[int, int], float]] = []  # who reported, and when

    async def file(self, server: Server, reported: Case, reporter_id: int) -> Case | None:
        """None if moderators have settled that message. A dismissed one is reopened, once."""
        self._count(server.id, reporter_id)
        now = self._app.now()
        async with self._app.change(server) as tx:
            if await cards.count_since(tx, server.id, "report", now - WINDOW_SECONDS) >= MOST_CARDS:
                raise BayeliffError("Too many reports have just come in; try again in a while.")
            # One member's reports of another share a card.
            shared = await cards.reported_by(tx, reporter_id, reported)
            card_id = shared.id if shared and reported.kind != "distress" else 0
            case = await filing.file(tx, server.settings, reported._replace(card_id=card_id))
            if case and case.verdict in _REOPENABLE and not case.traits & Trait.REOPENED:
                # On another card, since nobody would notice an old one change.
                card_id = card_id or await cards.add(tx, server.id, "report", now)
                await cards.move(tx, case, card_id, Trait.REOPENED)
            elif case is None or case.verdict is not None:
                return None
            await cases.add_report(tx, case.id, reporter_id)
        return case

    async def explain(self, server: Server, case_id: int, reporter_id: int, reason: str) -> None:
        async with self._app.change(server) as tx:
            if not await cases.explain_report(tx, case_id, reporter_id, reason):
                raise BayeliffError("That report is no longer kept, so the reason was not added.")

    def _count(self, server_id: int, reporter_id: int) -> None:
        now, who = self._app.now(), (server_id, reporter_id)
        self._recent = [each for each in self._recent if each[1] > now - WINDOW_SECONDS]
        recent = [time for reporter, time in self._recent if reporter == who]
        if len(recent) >= MOST_REPORTS:
            raise BayeliffError(
                f"You have sent {MOST_REPORTS} reports in a short time; "
                f"you can send another <t:{recent[0] + WINDOW_SECONDS:.0f}:R>."
            )
        self._recent.append((who, now))
