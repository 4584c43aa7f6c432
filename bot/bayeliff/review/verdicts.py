"""Deciding cards, and keeping them in step with the ledger of labels."""

from collections.abc import Sequence

from bayeliff.errors import BayeliffError
from bayeliff.state.app import App
from bayeliff.state.server import Server
from bayeliff.store import cards, cases, rulings
from bayeliff.store.cards import Card
from bayeliff.store.cases import Case
from bayeliff.store.connection import Connection
from bayeliff.store.labels import Label, Selection
from bayeliff.store.rulings import Ruling, Verdict
from bayeliff.teaching import labels

DISMISSALS_AT_ONCE = 1000


class GoneError(BayeliffError):
    def __init__(self) -> None:
        super().__init__("That case has expired or was erased.")


async def decide(
    app: App, server: Server, card_id: int, verdict: Verdict, by: int, shown: Sequence[Case]
) -> list[labels.Outcome]:
    """Decide a whole card, and label the texts that the moderator was shown."""
    taught = [case for case in shown if verdict != "dismissed" and app.key(case.text)]
    async with app.change(server) as tx:
        card = await _live_card(tx, server, card_id)
        if card.state != "open":
            first = f"<@{card.decided_by}>" if card.decided_by else "Someone"
            raise BayeliffError(f"{first} got there first: this card is marked **{card.state}**.")
        given = [_label(case, verdict, by) for case in taught]
        written = [await labels.write(tx, app, server, label) for label in given]
        # A label that was already there is not this click's, so its Undo must leave it.
        label_ids: list[int | None] = [each.entry.id for each in written if not each.repeat]
        now = app.now()
        await rulings.add(tx, [Ruling(card_id, verdict, by, now, i) for i in label_ids or [None]])
    return [labels.outcome(server, each) for each in written]


def _label(case: Case, verdict: Verdict, by: int) -> Label:
    origin = case.author_id, case.channel_id, case.message_id
    return Label(case.text, verdict == "abusive", by, *origin)


async def undo(app: App, server: Server, card_id: int, by: int) -> None:
    """Take back the card's last decision, and the labels that came with it."""
    async with app.change(server) as tx:
        if (await _live_card(tx, server, card_id)).state == "open":
            raise BayeliffError("That decision has already been undone.")
        for label_id in await rulings.withdraw_last_turn(tx, card_id, by, app.now()):
            await labels.mark_withdrawn(tx, app, server, Selection(label_id), by)


async def _live_card(tx: Connection, server: Server, card_id: int) -> Card:
    card = await cards.get(tx, server.id, card_id)
    if card is None or not await cases.of_card(tx, card_id, limit=1):
        raise GoneError
    return card


async def label_message(app: App, server: Server, label: Label) -> labels.Outcome:
    """Label a message by its link or menu, which also decides its case."""
    verdict: Verdict = "abusive" if label.abusive else "fine"
    async with app.change(server) as tx:
        written = await labels.write(tx, app, server, label)
        ruling = Ruling(0, verdict, label.moderator_id, app.now(), written.entry.id)
        found = await cases.of_message(tx, server.id, label.message_id or 0)
        # A label on what a message says now is no verdict on what it said before an edit.
        same = [case for case in found if app.key(case.text) == written.entry.key]
        await rulings.add(tx, [ruling._replace(card_id=c.card_id, case_id=c.id) for c in same])
    return labels.outcome(server, written)


async def dismiss(app: App, server: Server, card_ids: Sequence[int], by: int) -> int:
    """Dismiss those of the cards that are still open. Returns how many."""
    async with app.change(server) as tx:
        still_open = await cards.open_among(tx, server.id, card_ids)
        await rulings.add(tx, [Ruling(card, "dismissed", by, app.now()) for card in still_open])
    return len(still_open)


async def dismiss_all(app: App, server: Server, up_to_id: int, by: int) -> int:
    """In several transactions, so that new cases are not kept waiting."""
    count = 0
    while batch := await cards.worst_open(app.db.reader, server.id, up_to_id, DISMISSALS_AT_ONCE):
        count += await dismiss(app, server, [card.id for card in batch], by)
    return count
