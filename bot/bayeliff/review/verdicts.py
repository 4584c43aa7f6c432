"""Deciding cards, and keeping them in step with the ledger of labels.

Nobody but the server's owner decides a card about themselves: `owner` says whether `by` is that.
"""

from collections.abc import Callable, Sequence

from bayeliff.errors import BayeliffError
from bayeliff.model.bayes import THRESHOLD
from bayeliff.review import filing, policy, sanctions
from bayeliff.review.summary import GoneError
from bayeliff.state.app import App, Server
from bayeliff.store import cards, cases, records, rulings
from bayeliff.store import labels as ledger
from bayeliff.store.cards import Card
from bayeliff.store.cases import PATTERNS, Case
from bayeliff.store.connection import Connection
from bayeliff.store.labels import Label, Selection
from bayeliff.store.rulings import Ruling, Verdict
from bayeliff.teaching import labels

NOT_AN_ACCUSATION = (
    "That is a distress card, which accuses nobody and teaches nothing. "
    "If it is abuse after all, press Change kind on it first."
)


class AlreadyDoneError(BayeliffError):
    """The same click again, which needs no answer."""


async def decide(
    app: App,
    server: Server,
    card_id: int,
    verdict: Verdict,
    by: int,
    shown: Sequence[Case],
    *,
    owner: bool = False,
    timeout_seconds: int = 0,
    threshold: Callable[[Case], float | None] = lambda _: None,
) -> list[labels.Written]:
    """Decide a card, and label the texts that the moderator was shown.

    Fine clears only those, and leaves the card open for any others. `threshold` gives that of a
    case's channel. Closing a distress card deletes its texts, unless they are evidence of abuse.
    """
    async with app.change(server) as tx:
        card = await _open_card(tx, server, card_id, by, owner, verdict)
        if card.kind == "distress" and verdict != "dismissed":
            raise BayeliffError(NOT_AN_ACCUSATION)
        unseen = {text.case_id for text in await cases.texts(tx, card_id) if not text.decided}
        unseen -= {case.id for case in shown}
        if verdict == "abusive":
            shown = await policy.spare_bystanders(tx, card_id, shown)
        ruling, turn, written = Ruling(card_id, verdict, by, app.now()), [], []
        for case in shown:
            own = ruling._replace(case_id=case.id) if verdict == "fine" and unseen else ruling
            if verdict != "dismissed" and _teaches(case):
                label = _label(case, verdict, by, threshold(case))
                written.append(new := await labels.write(tx, app, server, label))
                # A label that was already there is not this click's, so its Undo must leave it.
                own = own if new.repeat else own._replace(label_id=new.entry.id)
            turn.append(own)
        # A ruling falls with its label. One without a label would then keep the card decided.
        turn = [each for each in turn if each != ruling] or [ruling]
        await rulings.add(tx, turn)
        if timeout_seconds:
            found = await cases.all_of_card(tx, card_id)
            await sanctions.delete_and_time_out(tx, found, by, timeout_seconds, app.now())
        elif verdict == "fine" and not unseen:
            await sanctions.take_back(tx, card_id, by, app.now())
        if card.warns_of_distress and shown:
            await cards.touch_author(tx, shown[0])
        if card.kind == "distress":
            await records.note_distress(tx, card_id)
            await cases.delete_harmless(tx, card_id, THRESHOLD)
    if card.kind == "distress":
        await app.db.scrub()
    return written


def _teaches(case: Case) -> bool:
    """A crowd's or a spree's text is the harm itself. A pattern's mild line is not."""
    return bool(case.key) and (case.is_flagged or case.reason not in (*PATTERNS, "trap"))


def _label(case: Case, verdict: Verdict, by: int, threshold: float | None) -> Label:
    abusive, origin = verdict == "abusive", (case.author_id, case.channel_id, case.message_id)
    kind = case.kind if abusive else None
    return Label(case.text, abusive, by, *origin, kind=kind, threshold=threshold, key=case.key)


async def undo(app: App, server: Server, card_id: int, by: int, *, owner: bool = False) -> None:
    """Take back the card's last decision, and the labels that came with it.

    One member's timeout goes with it too. Freeing a raid takes Lift timeout.
    """
    async with app.change(server) as tx:
        card = await _live_card(tx, server, card_id, by, owner)
        if card.state == "open":
            raise AlreadyDoneError("That decision has already been undone.")
        if card.state == "abusive" and (await cases.totals(tx, card_id)).accounts <= 1:
            await sanctions.take_back(tx, card_id, by, app.now(), since=card.decided_at or 0)
        for label_id in await rulings.withdraw_last_turn(tx, card_id, by, app.now()):
            await labels.mark_withdrawn(tx, app, server, Selection(label_id), by)


async def clear_for_everyone(
    app: App, server: Server, card_id: int, by: int, *, owner: bool = False
) -> None:
    """Let the card's Fine labels hold for every member, and not only for their authors."""
    await _live_card(app.db.reader, server, card_id, by, owner)
    for label_id in await rulings.labels_for_one_member(app.db.reader, card_id):
        await labels.confirm(app, server, label_id)
    async with app.change(server) as tx:
        await cards.touch(tx, [card_id])


async def change_kind(
    app: App, server: Server, case: Case, kind: str, by: int, *, owner: bool = False
) -> None:
    """Of one text on a card, which its label then teaches. Distress is a whole card's kind."""
    async with app.change(server) as tx:
        card = await _open_card(tx, server, case.card_id, by, owner)
        await _set_kind(tx, card.id, kind, None if "distress" in (kind, card.kind) else case.key)
        await cards.touch_author(tx, case)
        if kind == "distress":
            await sanctions.take_back(tx, card.id, by, app.now())


async def _set_kind(tx: Connection, card_id: int, kind: str, key: str | None = None) -> None:
    if kind == "distress" and (await cases.totals(tx, card_id)).accounts > 1:
        raise BayeliffError("A distress card is about one member, and this holds several.")
    await cases.set_kind(tx, card_id, kind, key)
    await cards.recount(tx, card_id)


async def _live_card(tx: Connection, server: Server, card_id: int, by: int, owner: bool) -> Card:
    card = await cards.get(tx, server.id, card_id)
    if card is None or not await cases.of_card(tx, card_id, limit=1):
        raise GoneError(card)
    if not owner and await cases.involves(tx, server.id, card_id, by):
        raise BayeliffError("That card is about you, so another moderator must decide it.")
    return card


async def _open_card(
    tx: Connection, server: Server, card_id: int, by: int, owner: bool, wanted: str = ""
) -> Card:
    card = await _live_card(tx, server, card_id, by, owner)
    if card.state == "open":
        return card
    if (card.state, card.decided_by) == (wanted, by):
        raise AlreadyDoneError(f"You have already marked this card **{card.state}**.")
    if card.state == "banter":
        raise BayeliffError("Its target laughed, so the card has closed itself. Undo opens it.")
    first = f"<@{card.decided_by}>" if (card.decided_by or 0) > 0 else "Someone"
    raise BayeliffError(f"{first} got there first: this card is marked **{card.state}**.")


async def label_message(
    app: App, server: Server, label: Label, *, owner: bool = False
) -> labels.Written:
    """Label a message by its link or menu, which also decides its case."""
    verdict: Verdict = "abusive" if label.abusive else "fine"
    async with app.change(server) as tx:
        found = await cases.of_message(tx, server.id, label.message_id or 0)
        # A label on what a message says now is no verdict on what it said before an edit.
        same = [case for case in found if app.key(case.text) == app.key(label.text)]
        for case in same:
            card = await _live_card(tx, server, case.card_id, label.moderator_id or 0, owner)
            if card.kind == "distress":
                raise BayeliffError(NOT_AN_ACCUSATION)
            if label.kind:
                await _set_kind(tx, card.id, label.kind, case.key)
        written = await labels.write(tx, app, server, label, may_clear_own=owner)
        ruling = Ruling(0, verdict, label.moderator_id, app.now(), written.entry.id)
        await rulings.add(tx, [ruling._replace(card_id=c.card_id, case_id=c.id) for c in same])
    return written


async def file_labelled(
    app: App,
    server: Server,
    found: Case,
    label_id: int,
    by: int,
    timeout_seconds: int,
    *,
    owner: bool = False,
) -> Case:
    """Punish a message that was labelled abusive. It gets a case, which falls with the label."""
    async with app.change(server) as tx:
        standing = await ledger.standing(tx, server.id, found.key)
        overturned = standing and standing.id > label_id and not standing.abusive
        if overturned or not await ledger.count(tx, server.id, Selection(label_id)):
            raise BayeliffError("That label no longer stands, so nothing was done.")
        case = await filing.file(tx, server.settings, found)
        assert case is not None  # only spot checks and crowds can be unwanted
        if (await _live_card(tx, server, case.card_id, by, owner)).kind == "distress":
            raise BayeliffError("Its author may be in distress, so nothing was done.")
        await rulings.add(tx, [Ruling(case.card_id, "abusive", by, app.now(), label_id, case.id)])
        await sanctions.delete_and_time_out(tx, [case], by, timeout_seconds, app.now())
    return case


async def mark_distress(
    app: App, server: Server, message_id: int, by: int, *, owner: bool = False
) -> tuple[int, int]:
    """Make a message's cards distress cards, and withdraw its labels. Returns how many of each."""
    async with app.change(server) as tx:
        card_ids = {case.card_id for case in await cases.of_message(tx, server.id, message_id)}
        for card_id in card_ids:
            await _live_card(tx, server, card_id, by, owner)
        withdrawn = await labels.mark_withdrawn(
            tx, app, server, Selection(message_id=message_id), by
        )
        now_open = await cards.open_among(tx, card_ids)
        for card in now_open:
            await _set_kind(tx, card.id, "distress")
    return len(now_open), withdrawn
