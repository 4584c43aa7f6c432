"""`/bayeliff-admin automod`: bringing AutoMod's keywords in, and handing phrases to it.

All of a server's rules are read, and only the one that Bayeliff made is ever written.
"""

import asyncio
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, Final, Literal, NamedTuple

import discord
from discord import app_commands

from bayeliff.cog import display
from bayeliff.cog.interactions import Call, command, suggesting
from bayeliff.cog.slash.insight import learned_words
from bayeliff.cog.slash.phrases import wildcard_warning
from bayeliff.cog.views import Confirm
from bayeliff.errors import BayeliffError
from bayeliff.files.phrases import from_rules
from bayeliff.scanning.phrases import parse
from bayeliff.store.labels import holding
from bayeliff.teaching import blocking
from bayeliff.teaching.blocking import MOST_RULES, Keywords
from bayeliff.teaching.phrases import LONGEST_PHRASE, PhraseReport, import_phrases, listed
from bayeliff.text.links import INVITES

RULE_NAME = "Bayeliff"
KEYWORDS_SHOWN = 6
LONGEST_REPORT = 1_500
PERMISSION_ERRORS = 50001, 50013

_BLOCK: Final = discord.AutoModRuleActionType.block_message
_NO_PERMISSION = (
    "I need the Manage Server permission to use AutoMod, and my invite does not ask for it. "
    "To grant it, open Server Settings > Roles, choose my role, and turn on Manage Server under "
    "Permissions. You can turn it off again afterwards: rules and phrases stay."
)

# Discord takes a rule's keywords whole, so two edits at once would lose one.
_locks: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
# Each server's own rule as last seen, since suggestions must not ask Discord at every key.
_last_seen: dict[int, Keywords] = {}


class GuildRules(NamedTuple):
    own: discord.AutoModRule | None
    others: list[discord.AutoModRule]
    keywords: Keywords  # of its own rule
    blocking: bool  # an admin can switch that rule off, or take its action away


async def _suggest(call: Call, typed: str) -> Iterable[tuple[str, str]]:
    if call.interaction.namespace.action == "unblock" and call.guild.id in _last_seen:
        texts = await asyncio.to_thread(_last_seen[call.guild.id].phrases)
    else:
        texts = await _blockable(call)
    return [(text, text) for text in texts if typed.strip().casefold() in text.casefold()]


@command("admin", "Import AutoMod's keywords, or have it block a phrase", name="automod")
@app_commands.describe(
    action="Import keywords as phrases, or block or unblock one. Leave out to see what is blocked",
    phrase="To block or unblock: an always-flag phrase, or a word that the bot has learned",
)
@app_commands.autocomplete(phrase=suggesting("admin", _suggest))
async def automod_(
    call: Call,
    action: Literal["import", "block", "unblock"] | None = None,
    phrase: app_commands.Range[str, 1, LONGEST_PHRASE] | None = None,
) -> None:
    if (phrase is not None) != (action in {"block", "unblock"}):
        raise BayeliffError("Give a phrase together with `block` or `unblock`.")
    rules = await _fetch(call.guild)
    if phrase and action == "block":
        await _offer_block(call, rules, phrase.strip())
    elif phrase:
        await _offer_unblock(call, rules, phrase.strip())
    elif action == "import":
        await _offer_import(call, rules)
    else:
        blocked = _shown(await asyncio.to_thread(rules.keywords.phrases), 15)
        state = "blocks" if rules.blocking else "is switched off. It holds"
        own = f"My rule {state} {blocked}." if blocked else "I block nothing through AutoMod."
        others = display.plural(len(rules.others), "AutoMod rule")
        await call.reply(f"{own}\nThis server has {others} of its own, which I never change.")


async def _offer_import(call: Call, rules: GuildRules) -> None:
    if not rules.others:
        raise BayeliffError("This server has no AutoMod rule of its own to import.")
    found = await asyncio.to_thread(from_rules, [dict(rule.to_dict()) for rule in rules.others])
    store = partial(
        import_phrases, call.app, call.server, found, name="AutoMod", moderator_id=call.member.id
    )

    async def act(_: Call) -> str:
        report = await store()
        undo = f"\nTo undo it: `/bayeliff-admin rollback import_number:{report.import_id}`."
        return _report(report) + (undo if report.import_id else "")

    preview = await store(dry_run=True)
    if not preview.changes:
        await call.reply(f"There is nothing new to import.\n{_report(preview)}")
        return
    examples = _shown([change.text for change in preview.changes], 3)
    question = f"{_report(preview)}\nAmong them: {examples}. AutoMod's rules stay as they are."
    await call.reply(question, view=Confirm(call, "Import", act))


async def _offer_block(call: Call, rules: GuildRules, typed: str) -> None:
    text = await asyncio.to_thread(_same_as, typed, await _blockable(call))
    if rules.own is None and sum(map(_has_keywords, rules.others)) >= MOST_RULES:
        raise BayeliffError(
            f"Discord allows {MOST_RULES} keyword rules, and this server has them all. I never "
            "change those. Merge two in Server Settings > AutoMod, then try again."
        )
    change = partial(blocking.with_phrase, text=text, phrases=await listed(call.app, call.server))
    before, after = rules.keywords, await asyncio.to_thread(change, rules.keywords)
    if after == before and rules.blocking:
        raise BayeliffError("My AutoMod rule already blocks that.")

    async def act(call: Call) -> str:
        await _change_own_rule(call, change, switch_on=True)
        return f"Discord now blocks {_shown([text])}. `unblock` takes that back."

    keywords = _shown(blocking.keywords_of(text))
    allowed = _shown(after.allowed[len(before.allowed) :])
    held = display.plural(len(before.blocked), "keyword")
    switch = f" This switches it on, with its {held}." if rules.own and not rules.blocking else ""
    lines = [
        f"Have Discord block {_shown([text])} before it is posted?",
        f"- It will match {_what_discord_matches(text)} {wildcard_warning(parse(text))}",
        f"- Keywords: {keywords}." + (f" Allowed: {allowed}." if allowed else ""),
        "- It ignores capitals. Other spellings and disguises pass it, and I go on scanning those.",
        f'- It goes into my own rule, "{RULE_NAME}", and no other is changed.{switch}',
        "- A blocked message makes no card, even if it was innocent.",
        "- It applies even where I do not scan. Discord spares members with Manage Server.",
        "- Add other exemptions to the rule in Server Settings > AutoMod.",
    ]
    await call.reply("\n".join(lines), view=Confirm(call, "Block", act))


def _what_discord_matches(text: str) -> str:
    """By its documented rule, which is stricter than a phrase's."""
    phrase, keyword = parse(text), blocking.keywords_of(text)[0]
    if phrase.form == "link":
        spelt = ", in an invite's usual spellings" if phrase.core.startswith(INVITES[0]) else ""
        ending = "" if phrase.open_end else ', if a space or "/" follows it, or nothing does'
        return f"that address{spelt}{ending}. It can be missed inside brackets."
    bare = keyword.strip("*")
    example = {
        (False, False): f"only between spaces, so {_shown([f'{bare}!'])} passes",
        (False, True): f"at the start of a word, so {_shown([f'({bare})'])} passes",
        (True, False): f"at the end of a word, so {_shown([f'{bare}!'])} passes",
        (True, True): "anywhere, even inside another word",
    }
    return f"{_shown([bare])} {example[keyword.startswith('*'), keyword.endswith('*')]}."


async def _offer_unblock(call: Call, rules: GuildRules, text: str) -> None:
    change = partial(blocking.without_phrase, text=text)
    await asyncio.to_thread(change, rules.keywords)  # refuse before asking

    async def act(call: Call) -> str:
        await _change_own_rule(call, change, switch_on=False)
        return f"Took {_shown([text])} out of my AutoMod rule."

    question = f"Take {_shown([text])} out of my AutoMod rule? My own scanning stays as it is."
    await call.reply(question, view=Confirm(call, "Unblock", act))


async def _blockable(call: Call) -> list[str]:
    phrases = await listed(call.app, call.server)
    learned = []
    for word in await learned_words(call):
        found = await holding(call.db, call.server.id, parse(word).core)
        texts = [label.text for label in found if label.abusive]
        learned += await asyncio.to_thread(blocking.typed_spellings, word, texts)
    always = sorted(text for text, flag in phrases.items() if flag)
    return [text for text in dict.fromkeys(learned) if text not in phrases] + always


def _same_as(typed: str, texts: list[str]) -> str:
    """AutoMod tells apart spellings that I read as one, so the one that was typed comes first."""
    same = [text for text in texts if parse(text).identity == parse(typed).identity]
    if same:
        return min(same, key=lambda text: text.lower() != typed.lower())
    raise BayeliffError(
        "I can block an always-flag phrase, or a word from `/bayeliff words` that I flag even "
        "alone, as members typed it, and that is neither. Add it with `/bayeliff phrases` first."
    )


def _shown(texts: Sequence[str], limit: int = KEYWORDS_SHOWN) -> str:
    return display.listing([f'"{display.one_line(text, 70)}"' for text in texts], limit)


def _report(report: PhraseReport) -> str:
    return display.literal("\n".join(report.lines()), LONGEST_REPORT)


async def _fetch(guild: discord.Guild) -> GuildRules:
    with _refusals_explained(guild):
        rules = await guild.fetch_automod_rules()
    own = next(filter(_is_own, rules), None)
    trigger = own.trigger if own else discord.AutoModTrigger(keyword_filter=[])
    keywords = Keywords(tuple(trigger.keyword_filter), tuple(trigger.allow_list))
    _last_seen[guild.id] = keywords
    blocks = own is not None and own.enabled and any(a.type is _BLOCK for a in own.actions)
    return GuildRules(own, [rule for rule in rules if rule is not own], keywords, blocks)


async def _change_own_rule(
    call: Call, change: Callable[[Keywords], Keywords], *, switch_on: bool
) -> None:
    """Change the rule as it stands now. Whatever else an admin has set on it stays."""
    guild, reason = call.guild, f"Changed through Bayeliff by {call.member}"
    async with _locks[guild.id]:
        own, _, before, _ = await _fetch(guild)
        after = await asyncio.to_thread(change, before)
        trigger = discord.AutoModTrigger(
            type=discord.AutoModRuleTriggerType.keyword,
            keyword_filter=list(after.blocked),
            allow_list=list(after.allowed),
            regex_patterns=own.trigger.regex_patterns if own else [],
        )
        fields: dict[str, Any] = {"trigger": trigger, "reason": reason}
        if switch_on:
            actions = list(own.actions) if own else []
            if not any(action.type is _BLOCK for action in actions):
                actions.append(discord.AutoModRuleAction(type=_BLOCK))
            fields |= {"actions": actions, "enabled": True}
        with _refusals_explained(guild):
            if own is None:
                event = discord.AutoModRuleEventType.message_send
                await guild.create_automod_rule(name=RULE_NAME, event_type=event, **fields)
            elif after.blocked or trigger.regex_patterns:
                await own.edit(**fields)
            else:  # which gives the server its place for a rule back
                await own.delete(reason=reason)
        _last_seen[guild.id] = after


@contextmanager
def _refusals_explained(guild: discord.Guild) -> Iterator[None]:
    try:
        yield
    except discord.HTTPException as error:
        if error.code in PERMISSION_ERRORS and not guild.me.guild_permissions.manage_guild:
            raise BayeliffError(_NO_PERMISSION) from error
        raise BayeliffError(f"Discord's AutoMod refused that: {error.text}") from error


def _is_own(rule: discord.AutoModRule) -> bool:
    """The name counts too, since a host bot's other cogs make rules as the same account."""
    named = RULE_NAME.lower() in rule.name.lower()
    return named and rule.creator_id == rule.guild.me.id and _has_keywords(rule)


def _has_keywords(rule: discord.AutoModRule) -> bool:
    return rule.trigger.type is discord.AutoModRuleTriggerType.keyword
