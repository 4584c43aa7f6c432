"""Deciding cards, and keeping them in step with the ledger of labels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from bayeliff.errors import BayeliffError
from bayeliff.model.bayes import THRESHOLD
from bayeliff.review import filing, policy, sanctions
from bayeliff.review.summary import GoneError
from bayeliff.state.app import App, Server
from bayeliff.store import cards, cases, records, rulings
from bayeliff.store import labels as ledger
from bayeliff.store.cards import Card
from bayeliff.store.cases import BORROWED, PATTERNS, Case
from bayeliff.store.connection import Connection
from bayeliff.store.labels import Entry, Label, Selection
from bayeliff.store.rulings import Ruling, Verdict
from bayeliff.teaching import labels

NOT_AN_ACCUSATION = (
    "That is a distress card, which accuses nobody and teaches nothing. "
    "If it is abuse after all, press Change kind on it first."
)


class AlreadyDoneError(Exception):
    """The same click again, which needs no answer."""


@dataclass(frozen=True)
class Moderator:
    """Someone who decides a server's cards. Only its owner decides those about themselves."""

    app: App
    server: Server
    id: int
    is_owner: bool = False

    async def decide(
        self,
        card_id: int,
        verdict: Verdict,
        shown: Sequence[Case],
        timeout_seconds: int = 0,
        threshold: Callable[[Case], float | None] = lambda _: None,
    ) -> list[labels.LabelResult]:
        """Decide a card, and label the texts that were shown, each at its channel's `threshold`.

        Fine clears only those, and leaves the card open for any others.
        """
        async with self.app.change(self.server) as tx:
            card, now = await self._open_card(tx, card_id, verdict), self.app.now()
            if card.kind == "distress" and verdict != "dismissed":
                raise BayeliffError(NOT_AN_ACCUSATION)
            texts = await cases.texts(tx, card_id)
            undecided = {text.case_id for text in texts if not text.decided}
            in_part = verdict == "fine" and bool(undecided - {case.id for case in shown})
            if verdict == "abusive":
                shown = await policy.spare_bystanders(tx, card_id, shown)
            ruling = Ruling(card_id, verdict, self.id, now)
            written = await self._rule(tx, ruling, shown, threshold, in_part=in_part)
            if timeout_seconds:
                found = await cases.all_of_card(tx, card_id)
                await sanctions.delete_and_time_out(tx, found, self.id, timeout_seconds, now)
            elif verdict == "fine" and not in_part:
                await sanctions.take_back(tx, card_id, self.id, now)
            if card.warns_of_distress and shown:
                await cards.touch_author(tx, shown[0])
            if card.kind == "distress":  # its texts go, unless they are evidence of abuse
                await records.note_distress(tx, card_id)
                await cases.delete_harmless(tx, card_id, THRESHOLD)
        if card.kind == "distress":
            await self.app.db.scrub()
        return written

    async def undo(self, card_id: int) -> None:
        """Take back the card's last decision, and the labels that came with it.

        One member's timeout goes with it too. Freeing a raid takes Lift timeout.
        """
        async with self.app.change(self.server) as tx:
            card, now = await self._card(tx, card_id), self.app.now()
            if card.state == "open":
                raise AlreadyDoneError
            if card.state == "abusive" and (await cases.totals(tx, card_id)).accounts <= 1:
                await sanctions.take_back(tx, card_id, self.id, now, since=card.decided_at or 0)
            for label_id in await rulings.withdraw_last_turn(tx, card_id, self.id, now):
                await self._withdraw(tx, Selection(label_id))

    async def clear_for_everyone(self, card_id: int) -> None:
        """Let the card's Fine labels hold for every member, and not only for their authors."""
        await self._card(self.app.db.reader, card_id)
        for label_id in await rulings.labels_for_one_member(self.app.db.reader, card_id):
            await labels.widen(self.app, self.server, label_id)
        async with self.app.change(self.server) as tx:
            await cards.touch(tx, [card_id])

    async def change_kind(self, case: Case, kind: str) -> None:
        """Of one text on a card, which its label then teaches. Distress is a whole card's kind."""
        async with self.app.change(self.server) as tx:
            card = await self._open_card(tx, case.card_id)
            key = None if "distress" in (kind, card.kind) else case.key
            await _set_kind(tx, card.id, kind, key)
            await cards.touch_author(tx, case)
            if kind == "distress":
                await sanctions.take_back(tx, card.id, self.id, self.app.now())

    async def label_message(self, label: Label) -> labels.LabelResult:
        """Label a message by its link or menu, which also decides its case."""
        app, server = self.app, self.server
        async with app.change(server) as tx:
            found = await cases.of_message(tx, server.id, label.message_id or 0)
            # A label on what a message says now is no verdict on what it said before an edit.
            same = [case for case in found if app.key(case.text) == app.key(label.text)]
            for case in same:
                if (await self._card(tx, case.card_id)).kind == "distress":
                    raise BayeliffError(NOT_AN_ACCUSATION)
                if label.kind:
                    await _set_kind(tx, case.card_id, label.kind, case.key)
            written = await labels.write(tx, app, server, label, owner=self.is_owner)
            await self._rule_by_label(tx, same, written.entry)
        return written

    async def punish_labelled(self, found: Case, label: Entry, seconds: int) -> Case:
        """A message that was labelled abusive gets a case for it, which falls with the label."""
        async with self.app.change(self.server) as tx:
            standing = await ledger.standing(tx, self.server.id, found.key)
            overturned = standing and standing.id > label.id and not standing.abusive
            if overturned or not await ledger.count(tx, self.server.id, Selection(label.id)):
                raise BayeliffError("That label no longer stands, so nothing was done.")
            case = await filing.file(tx, self.server.settings, found)
            assert case is not None  # only spot checks and crowds can be unwanted
            if (await self._card(tx, case.card_id)).kind == "distress":
                raise BayeliffError("Its author may be in distress, so nothing was done.")
            await self._rule_by_label(tx, [case], label)
            await sanctions.delete_and_time_out(tx, [case], self.id, seconds, self.app.now())
        return case

    async def mark_distress(self, message_id: int) -> tuple[int, int]:
        """Make a message's cards distress cards, and withdraw its labels. Returns both counts."""
        async with self.app.change(self.server) as tx:
            found = await cases.of_message(tx, self.server.id, message_id)
            card_ids = {(await self._card(tx, case.card_id)).id for case in found}
            withdrawn = await self._withdraw(tx, Selection(message_id=message_id))
            for card in (now_open := await cards.open_among(tx, card_ids)):
                await _set_kind(tx, card.id, "distress")
        return len(now_open), withdrawn

    async def _rule(
        self,
        tx: Connection,
        plain: Ruling,
        shown: Sequence[Case],
        threshold: Callable[[Case], float | None],
        *,
        in_part: bool,
    ) -> list[labels.LabelResult]:
        """Label each shown text, and store a ruling for each that is tied to its label."""
        of_texts, written = [], []
        for case in shown:
            ruling = plain._replace(case_id=case.id) if in_part else plain
            tied = []
            if plain.verdict != "dismissed" and _teaches(case):
                label = _label(case, plain.verdict, self.id, threshold(case))
                missed = case.reason == "model"  # the model flags no files
                for each in labels.with_caption(self.app, label) if missed else [label]:
                    new = await labels.write(tx, self.app, self.server, each, owner=self.is_owner)
                    written.append(new)
                    # A label that was already there is not this click's, so Undo must leave it.
                    if not new.repeat:
                        tied.append(ruling._replace(label_id=new.entry.id))
            of_texts += tied or [ruling]
        # Beside the others, a plain ruling would keep the card decided after their labels go.
        await rulings.add(tx, [each for each in of_texts if each != plain] or [plain])
        return written

    async def _rule_by_label(self, tx: Connection, found: Sequence[Case], label: Entry) -> None:
        verdict: Verdict = "abusive" if label.abusive else "fine"
        ruling = verdict, self.id, self.app.now(), label.id
        await rulings.add(tx, [Ruling(case.card_id, *ruling, case.id) for case in found])

    async def _withdraw(self, tx: Connection, selection: Selection) -> int:
        return await labels.mark_withdrawn(tx, self.app, self.server, selection, self.id)

    async def _card(self, tx: Connection, card_id: int) -> Card:
        """One that still has cases, and is theirs to decide."""
        card = await cards.get(tx, self.server.id, card_id)
        if card is None or not await cases.of_card(tx, card_id, limit=1):
            raise GoneError(card)
        if not self.is_owner and await cases.involves(tx, self.server.id, card_id, self.id):
            raise BayeliffError("That card is about you, so another moderator must decide it.")
        return card

    async def _open_card(self, tx: Connection, card_id: int, wanted: str = "") -> Card:
        card = await self._card(tx, card_id)
        if card.state == "open":
            return card
        if (card.state, card.decided_by) == (wanted, self.id):
            raise AlreadyDoneError
        if card.state == "banter":
            raise BayeliffError("Its target laughed, so the card has closed itself. Undo opens it.")
        first = f"<@{card.decided_by}>" if (card.decided_by or 0) > 0 else "Someone"
        raise BayeliffError(f"{first} got there first: this card is marked **{card.state}**.")


def _teaches(case: Case) -> bool:
    """A crowd's or a spree's text is the harm itself. A pattern's mild line is not."""
    return bool(case.key) and (case.is_flagged or case.reason not in (*PATTERNS, "trap"))


def _label(case: Case, verdict: Verdict, by: int, threshold: float | None) -> Label:
    abusive, origin = verdict == "abusive", (case.author_id, case.channel_id, case.message_id)
    kind, borrowed = case.kind if abusive else None, bool(case.traits & BORROWED)
    return Label(case.text, abusive, by, *origin, kind, threshold, borrowed=borrowed, key=case.key)


async def _set_kind(tx: Connection, card_id: int, kind: str, key: str | None = None) -> None:
    if kind == "distress" and (await cases.totals(tx, card_id)).accounts > 1:
        raise BayeliffError("A distress card is about one member, and this holds several.")
    await cases.set_kind(tx, card_id, kind, key)
    await cards.recount(tx, card_id)
