"""`/bayeliff-admin automod`: bringing AutoMod's keywords in, and handing phrases to it."""

import asyncio
from collections.abc import Iterable, Sequence
from typing import Literal

import discord
from discord import app_commands

from bayeliff.cog import automod, display
from bayeliff.cog.declaring import command, suggesting
from bayeliff.cog.interactions import Call, begin
from bayeliff.cog.slash.insight import learned_words
from bayeliff.cog.slash.phrases import wildcard_warning
from bayeliff.cog.views import Confirm
from bayeliff.errors import BayeliffError
from bayeliff.files.phrases import from_rules
from bayeliff.scanning.phrases import parse
from bayeliff.teaching import blocking
from bayeliff.teaching.phrases import LONGEST_PHRASE, PhraseReport, import_phrases, listed

KEYWORDS_SHOWN = 6
LONGEST_REPORT = 1_500

_USAGE = (
    "- `import` copies this server's AutoMod keywords into my phrases.\n"
    "- `block` has Discord stop an always-flag phrase, or a word that I have learned, before it "
    "is posted.\n"
    "- `unblock` takes that back."
)


async def _suggest(call: Call, typed: str) -> Iterable[tuple[str, str]]:
    if call.interaction.namespace.action == "unblock":
        texts = await asyncio.to_thread(_phrases_of, await automod.fetch(call.guild))
    else:
        texts = await _promotable(call)
    return [(text, text) for text in texts if typed.strip().casefold() in text.casefold()]


@command(name="automod", description="Import AutoMod's keywords, or have it block a phrase")
@app_commands.describe(
    action="Each asks first. Leave this out to see what is blocked",
    phrase="To block or unblock: an always-flag phrase, or a word that the bot has learned",
)
@app_commands.autocomplete(phrase=suggesting("admin", _suggest))
async def automod_(
    interaction: discord.Interaction,
    action: Literal["import", "block", "unblock"] | None = None,
    phrase: app_commands.Range[str, 1, LONGEST_PHRASE] | None = None,
) -> None:
    call = await begin(interaction, "admin")
    if (phrase is not None) != (action in {"block", "unblock"}):
        raise BayeliffError("Give a phrase together with `block` or `unblock`.")
    rules = await automod.fetch(call.guild)
    if phrase is not None:
        await (_offer_block if action == "block" else _offer_unblock)(call, rules, phrase.strip())
    elif action == "import":
        await _offer_import(call, rules)
    else:
        await call.reply(await _overview(rules))


async def _overview(rules: automod.GuildRules) -> str:
    if blocked := await asyncio.to_thread(_phrases_of, rules):
        state = "blocks" if rules.blocking else "is switched off. It holds"
        own = f"My rule {state} {_shown(blocked, 15)}."
    else:
        own = "I block nothing through AutoMod."
    others = display.plural(len(rules.others), "AutoMod rule")
    return f"{own}\nThis server has {others} of its own, which I never change.\n{_USAGE}"


async def _offer_import(call: Call, rules: automod.GuildRules) -> None:
    if not rules.others:
        raise BayeliffError("This server has no AutoMod rule of its own to import.")
    found = await asyncio.to_thread(from_rules, [dict(rule.to_dict()) for rule in rules.others])

    async def store(call: Call, *, dry_run: bool) -> PhraseReport:
        return await import_phrases(
            call.app,
            call.server,
            found,
            name="AutoMod",
            moderator_id=call.member.id,
            dry_run=dry_run,
        )

    async def act(call: Call) -> str:
        report = await store(call, dry_run=False)
        undo = f"\nTo undo it: `/bayeliff-admin rollback import_number:{report.import_id}`."
        return _report(report) + undo * bool(report.import_id)

    preview = await store(call, dry_run=True)
    if not preview.changes:
        await call.reply(f"There is nothing new to import.\n{_report(preview)}")
        return
    examples = _shown([change.text for change in preview.changes], 3)
    question = f"{_report(preview)}\nAmong them: {examples}. AutoMod's rules stay as they are."
    await call.reply(question, view=Confirm(call, "Import", act))


async def _offer_block(call: Call, rules: automod.GuildRules, typed: str) -> None:
    text = await asyncio.to_thread(_same_as, typed, await _promotable(call))
    phrases = await listed(call.app, call.server)
    rules.check_room()
    before = rules.keywords
    after = await asyncio.to_thread(blocking.with_phrase, before, text, phrases)
    if after == before and rules.blocking:
        raise BayeliffError("My AutoMod rule already blocks that.")

    async def act(call: Call) -> str:
        async with automod.editing(call.guild) as now:
            wanted = await asyncio.to_thread(blocking.with_phrase, now.keywords, text, phrases)
            await now.block(wanted, f"Blocked through Bayeliff by {call.member}")
        return (
            f"Discord now blocks {_shown([text])}. "
            "To undo it: `/bayeliff-admin automod action:unblock`, with that phrase."
        )

    allowed = _shown(after.allowed[len(before.allowed) :])
    keywords = _shown(blocking.keywords_of(text))
    lines = [
        f"Have Discord block every message with {_shown([text])} before it is posted?",
        wildcard_warning(parse(text)),
        f"- Keywords: {keywords}." + (allowed and f" Allowed: {allowed}."),
        "- AutoMod does not read disguises as I do.",
        f"- {_rule_change(rules)} No other rule is changed.",
        "- A blocked message makes no card, even if it was innocent.",
        (
            "- It applies in channels that I do not scan too. Discord spares members with Manage "
            "Server; add other exemptions to the rule in Server Settings > AutoMod."
        ),
    ]
    await call.reply("\n".join(filter(None, lines)), view=Confirm(call, "Block", act))


def _rule_change(rules: automod.GuildRules) -> str:
    if rules.own is None:
        return f'I will make one rule, "{automod.RULE_NAME}".'
    if rules.blocking:
        return "It goes into my own rule."
    held = display.plural(len(rules.keywords.blocked), "keyword")
    return f"My own rule is switched off. This switches it on, with the {held} in it."


async def _offer_unblock(call: Call, rules: automod.GuildRules, text: str) -> None:
    await asyncio.to_thread(blocking.without_phrase, rules.keywords, text)  # refuse before asking

    async def act(call: Call) -> str:
        async with automod.editing(call.guild) as now:
            keywords = await asyncio.to_thread(blocking.without_phrase, now.keywords, text)
            await now.keep_only(keywords, f"Unblocked through Bayeliff by {call.member}")
        return f"Took {_shown([text])} out of my AutoMod rule."

    question = f"Take {_shown([text])} out of my AutoMod rule? My own scanning stays as it is."
    await call.reply(question, view=Confirm(call, "Unblock", act))


async def _promotable(call: Call) -> list[str]:
    phrases = await listed(call.app, call.server)
    learned = [word for word in await learned_words(call) if word not in phrases]
    return learned + sorted(text for text, flag in phrases.items() if flag)


def _same_as(typed: str, texts: list[str]) -> str:
    for text in texts:
        if parse(text).identity == parse(typed).identity:
            return text
    raise BayeliffError(
        "I can block an always-flag phrase, or a word from `/bayeliff words` that I flag even "
        "alone, and that is neither. Add it with `/bayeliff phrases` first."
    )


def _phrases_of(rules: automod.GuildRules) -> list[str]:
    return rules.keywords.phrases


def _shown(texts: Sequence[str], limit: int = KEYWORDS_SHOWN) -> str:
    return display.listing([f'"{display.one_line(text, 70)}"' for text in texts], limit)


def _report(report: PhraseReport) -> str:
    return display.literal("\n".join(report.lines()), LONGEST_REPORT)
