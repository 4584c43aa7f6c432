"""`/bayeliff phrases`."""

from collections.abc import Iterable, Sequence
from typing import Literal

import discord
from discord import app_commands

from bayeliff.cog import display
from bayeliff.cog.interactions import Call, command, suggesting
from bayeliff.cog.views import Pages
from bayeliff.errors import BayeliffError
from bayeliff.scanning.phrases import Phrase, everyday_words, parse
from bayeliff.store.phrases import Change
from bayeliff.teaching.phrases import edit, listed
from bayeliff.text.links import INVITES

PHRASES_A_PAGE = 15
PHRASES_EXPLAINED = 5
EVERYDAY_WORDS_SHOWN = 3
LONGEST_LIST = 2_000

_FLAGS = {"always-flag": True, "never-flag": False, "remove": None}
_LISTS = {True: "always-flag", False: "never-flag"}
_EFFECTS = {
    True: "Always flagged from now on, whatever the score",
    False: "Left out of the score from now on; the rest of a message still counts",
    None: "On neither list now",
}
_WILDCARDS = {(False, True): "starts with", (True, False): "ends in", (True, True): "holds"}


async def _stored(call: Call, typed: str) -> Iterable[tuple[str, str]]:
    """Names are the phrases alone, since Discord sends back the name of a choice that is edited."""
    wanted = typed.strip().casefold()
    found = sorted(
        text for text in await listed(call.app, call.server) if wanted in text.casefold()
    )
    # Enter takes the first suggestion, which must not replace a new phrase with an old one.
    first = [typed.strip()] if found and wanted else []
    return [(text, text) for text in dict.fromkeys(first + found)]


@command("moderator", "List or change the always-flag and never-flag phrases")
@app_commands.describe(
    phrase="Words, a domain or a wildcard such as word*; commas part several. None lists them all",
    rule="What to do with the phrase",
)
@app_commands.autocomplete(phrase=suggesting("moderator", _stored))
async def phrases(
    call: Call,
    phrase: app_commands.Range[str, 1, LONGEST_LIST] | None = None,
    rule: Literal["always-flag", "never-flag", "remove"] | None = None,
) -> None:
    if phrase is None and rule is None:
        await _list(call)
    elif phrase is None or rule is None:
        raise BayeliffError("Give both a phrase and a rule, or neither to see the list.")
    else:
        texts = await edit(call.app, call.server, phrase, _FLAGS[rule], call.member.id)
        await call.reply(embed=await _confirmation(call, texts, _FLAGS[rule]))


async def _confirmation(call: Call, texts: list[str], flag: bool | None) -> discord.Embed:
    shown = texts[:PHRASES_EXPLAINED]
    lines = [f"- {_bold(t)}" + ("" if flag is None else f": {meaning(parse(t))}") for t in shown]
    if len(texts) > len(shown):
        lines.append(f"- and {len(texts) - len(shown):,} more, which `/bayeliff phrases` lists.")
    if flag is not None:
        lines += await _exceptions(call, shown, flag)
        if len(texts) > 1:
            lines.append('To keep a comma inside one phrase, put the phrase in "quotes".')
    return discord.Embed(title=_EFFECTS[flag], description="\n".join(lines)[:4096])


async def _exceptions(call: Call, texts: list[str], flag: bool) -> list[str]:
    """Where something else outranks the rule that was just confirmed."""
    judge = await call.app.judge(call.server)
    lines = []
    for text in texts:
        judgement = judge.judge(parse(text).bare, call.settings.threshold(()))
        if judgement.reason == "label" and judgement.flagged != flag:
            lines.append(
                f"A message of just {_bold(text)} is labelled "
                f"{display.verdict(judgement.flagged)}, and that label still decides it."
            )
        elif judgement.reason == "phrase" and not flag:
            lines.append(
                f"{_bold(text)} is still flagged: the always-flag phrase "
                f"{_bold(judgement.phrase)} outranks it."
            )
    return lines


def meaning(phrase: Phrase) -> str:
    """Exactly what the phrase matches."""
    core = _quoted(phrase.core if phrase.bare.isascii() else phrase.bare)
    if phrase.form == "symbols" and phrase.core.endswith(".") and phrase.core[:-1].isalnum():
        return f"any address that starts with {core}, but not the word without its dot."
    if phrase.wild:
        where = _WILDCARDS[phrase.open_start, phrase.open_end]
        subject = "any word or link" if " " not in phrase.bare else "any run of words"
        what = f"{subject} that {where} {_quoted(phrase.bare)}"
    elif phrase.form == "link":
        if phrase.core == INVITES[0]:
            return "every invite to a Discord server, however it is written."
        pages = "and the pages under it" if "/" in phrase.core else "its pages and its subdomains"
        return f"the address {core}, {pages}, in a link or as plain text."
    elif phrase.form == "words":
        what = f"the whole words {core}" if " " in phrase.bare else f"the whole word {core}"
    else:
        what = f"exactly {core}"
    if phrase.form != "words":
        alone = " To catch the link by itself, add it alone." if phrase.has_links else ""
        return f"{what}, in capitals or not, but not through disguises.{alone}"
    joined = phrase.spellings[-1]
    together = f", or run together as {_quoted(joined)}" if joined != phrase.core else ""
    accents = f", but only with {', '.join(sorted(phrase.accents))}" if phrase.accents else ""
    return f"{what}{together}, through disguises too{accents}. {wildcard_warning(phrase)}".rstrip()


def wildcard_warning(phrase: Phrase) -> str:
    """A sentence on the everyday words that a wildcard catches, if it catches any."""
    words = ", ".join(everyday_words(phrase, EVERYDAY_WORDS_SHOWN))
    return f"**That includes everyday words, such as {words}.**" if words else ""


def change_text(change: Change) -> str:
    """One change, for the history."""
    if change.after is None:
        return f"Removed the {_LISTS[bool(change.before)]} phrase {_bold(change.text)}"
    was = "" if change.before is None else f" (it was {_LISTS[change.before]})"
    return f"Made {_bold(change.text)} {_LISTS[change.after]}{was}"


def _bold(text: str) -> str:
    return f"**{display.one_line(text, 200)}**"


def _quoted(text: str) -> str:
    return f'"{display.one_line(text, 200)}"'


async def _list(call: Call) -> None:
    rules = await listed(call.app, call.server)
    texts = sorted(rules, key=lambda text: (not rules[text], text.casefold()))

    async def render(_: Call, shown: Sequence[str]) -> discord.Embed:
        lines = [
            f"**{'Always' if rules[text] else 'Never'} flag:** {display.one_line(text, 200)}"
            for text in shown
        ]
        return discord.Embed(title="Phrases", description="\n".join(lines) or "None yet.")

    await Pages(call, texts, PHRASES_A_PAGE, render).show(call)
