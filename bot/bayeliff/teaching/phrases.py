"""Editing a server's always-flag and never-flag phrases, one at a time or by the thousand."""

import asyncio
import re
from collections.abc import Mapping
from typing import NamedTuple

from bayeliff.errors import BayeliffError
from bayeliff.files.phrases import PhraseList
from bayeliff.files.rows import quote
from bayeliff.scanning.phrases import parse
from bayeliff.state.app import App, Server
from bayeliff.store import labels, phrases
from bayeliff.store.phrases import Change

MOST_PHRASES = 6_000  # as many as AutoMod's rules hold, on each of the two lists
LONGEST_PHRASE = 100
SKIPPED_SHOWN = 10

_COMMAS = ",\n\N{FULLWIDTH COMMA}\N{IDEOGRAPHIC COMMA}\N{ARABIC COMMA}"
# A phrase in quotes keeps its commas, and so does a number.
_LISTED = re.compile(
    r'\s*["\N{LEFT DOUBLE QUOTATION MARK}](.+?)["\N{RIGHT DOUBLE QUOTATION MARK}]\s*'
    rf"(?=[{_COMMAS}]|$)|((?:[^{_COMMAS}]|(?<=\d),(?=\d{{3}}\b))+)"
)

PhraseFlags = Mapping[str, bool | None]  # True always flags, False never does, and None removes


class PhraseReport(NamedTuple):
    changes: list[Change]
    unchanged: int
    skipped: list[str]
    dry_run: bool
    import_id: int | None = None

    def counts(self) -> dict[str, int]:
        """`changed` are those that moved from one list to the other."""
        rules = [change.after for change in self.changes]
        moved = sum(change.before is not None for change in self.changes)
        return {"always": rules.count(True), "never": rules.count(False), "changed": moved}

    def lines(self) -> list[str]:
        always, never, moved = self.counts().values()
        noun = "phrase" if len(self.changes) == 1 else "phrases"
        number = f" as import {self.import_id}" if self.import_id else ""
        stored = f"{'Would store' if self.dry_run else 'Stored'} {len(self.changes):,} {noun}"
        lines = [f"{stored}{number}: {always:,} always-flag and {never:,} never-flag."]
        if moved:
            lines.append(f"Of those, moved from the other list: {moved:,}.")
        if self.unchanged:
            lines.append(f"Already listed: {self.unchanged:,}.")
        lines += [f"Not carried over: {sentence}" for sentence in self.skipped[:SKIPPED_SHOWN]]
        if (more := len(self.skipped) - SKIPPED_SHOWN) > 0:
            lines.append(f"Not carried over: {more:,} more.")
        return lines


def split_list(typed: str, stored: Mapping[str, bool]) -> list[str]:
    """The phrases in what a moderator typed. One that is stored already stays whole."""
    if typed.strip() in stored:
        return [typed.strip()]
    texts = ((quoted or plain).strip() for quoted, plain in _LISTED.findall(typed))
    return list(dict.fromkeys(filter(None, texts)))


def problem(text: str) -> str | None:
    """Why this cannot be a phrase, as a sentence."""
    if len(text) > LONGEST_PHRASE:
        return f"The phrase {quote(text)} is longer than {LONGEST_PHRASE} characters."
    return None if parse(text).core else f"The phrase {quote(text)} holds nothing to look for."


async def listed(app: App, server: Server) -> Mapping[str, bool]:
    return await phrases.every(app.db.reader, server.id)


async def edit(
    app: App, server: Server, typed: str, flag: bool | None, moderator_id: int | None = None
) -> list[str]:
    """Give a phrase, or a list of them, one rule. Returns the phrases; all or none are changed."""
    stored = await listed(app, server)
    texts = split_list(typed, stored)
    if not texts:
        raise BayeliffError("Give a phrase, or several with commas between them.")
    if problems := [found for text in texts if text not in stored and (found := problem(text))]:
        raise BayeliffError(f"{problems[0]} Nothing was changed.")
    async with app.change(server) as tx:
        current = await phrases.every(tx, server.id)
        rules = dict.fromkeys(texts, flag)
        made = await asyncio.to_thread(_plan, current, rules, app.now(), moderator_id)
        await phrases.apply(tx, server.id, made)
    return texts


async def import_phrases(
    app: App,
    server: Server,
    found: PhraseList,
    *,
    name: str,
    moderator_id: int | None = None,
    dry_run: bool = False,
) -> PhraseReport:
    """Store a whole list as one import, which a rollback can withdraw."""
    rules, skipped = await asyncio.to_thread(_usable, found)
    now = app.now()

    async def report(current: Mapping[str, bool]) -> PhraseReport:
        made = await asyncio.to_thread(_plan, current, rules, now, moderator_id)
        return PhraseReport(made, max(0, len(rules) - len(made)), skipped, dry_run)

    if dry_run:
        return await report(await listed(app, server))
    async with app.change(server) as tx:
        done = await report(await phrases.every(tx, server.id))
        if not done.changes:
            return done
        number = await labels.add_import(tx, server.id, name, now)
        await phrases.apply(tx, server.id, [c._replace(import_id=number) for c in done.changes])
    return done._replace(import_id=number)


def _usable(found: PhraseList) -> tuple[PhraseFlags, list[str]]:
    """Each phrase once. Where both lists hold one, always-flag wins, as it would in a message."""
    if (size := max(len(set(found.always)), len(set(found.never)))) > 2 * MOST_PHRASES:
        raise _full(size)  # without reading them all
    skipped = list(found.skipped)
    kept: dict[object, tuple[str, bool]] = {}
    for flag, texts in ((True, found.always), (False, found.never)):
        for text in dict.fromkeys(texts):
            if sentence := problem(text):
                skipped.append(sentence)
            elif kept.setdefault(parse(text).identity, (text, flag))[1] != flag:
                skipped.append(f"Allowing {quote(text)}, which is also to be flagged.")
    return dict(kept.values()), skipped


def _plan(
    current: Mapping[str, bool], rules: PhraseFlags, now: float, moderator_id: int | None
) -> list[Change]:
    """The changes that `rules` make. A stored phrase keeps its spelling, and so its history."""
    spellings: dict[object, list[str]] = {}
    for text in current:
        spellings.setdefault(parse(text).identity, []).append(text)
    after: dict[str, bool | None] = {}
    for text, flag in rules.items():
        if flag is None and parse(text).identity not in spellings:
            raise BayeliffError(f"{quote(text)} is not on either list. Nothing was changed.")
        after |= dict.fromkeys(spellings.setdefault(parse(text).identity, [text]), flag)
    outcome = list({**current, **after}.values())
    for flag in {True, False} & set(after.values()):
        if (size := outcome.count(flag)) > MOST_PHRASES:
            raise _full(size)
    changed = ((text, flag) for text, flag in after.items() if flag != current.get(text))
    return [Change(text, current.get(text), flag, now, moderator_id) for text, flag in changed]


def _full(size: int) -> BayeliffError:
    return BayeliffError(
        f"That would make a list of {size:,} phrases, and the limit is {MOST_PHRASES:,}. "
        "Nothing was changed."
    )
