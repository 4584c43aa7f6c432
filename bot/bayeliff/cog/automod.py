"""A server's AutoMod rules. All are read, and only the one that Bayeliff made is ever written."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import NamedTuple

import discord

from bayeliff.errors import BayeliffError
from bayeliff.teaching.blocking import MOST_RULES, Keywords

RULE_NAME = "Bayeliff"
NO_PERMISSION = (
    "I need the Manage Server permission to use AutoMod, and my invite does not ask for it. "
    "To grant it, open Server Settings > Roles, choose my role, and turn on Manage Server under "
    "Permissions. You can turn it off again afterwards: rules and phrases stay."
)

# Discord takes a rule's keywords whole, so two edits at once would lose one.
_editing: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)


class GuildRules(NamedTuple):
    guild: discord.Guild
    own: discord.AutoModRule | None
    others: list[discord.AutoModRule]

    @property
    def keywords(self) -> Keywords:
        if self.own is None:
            return Keywords()
        return Keywords(tuple(self.own.trigger.keyword_filter), tuple(self.own.trigger.allow_list))

    @property
    def blocking(self) -> bool:
        """An admin can switch the rule off, or take its action away, in Discord's settings."""
        return self.own is not None and self.own.enabled and any(map(_blocks, self.own.actions))

    def check_room(self) -> None:
        if self.own is None and sum(map(_has_keywords, self.others)) >= MOST_RULES:
            raise BayeliffError(
                f"Discord allows {MOST_RULES} keyword rules, and this server has them all. I never "
                "change those. Merge two in Server Settings > AutoMod, then try again."
            )

    async def block(self, keywords: Keywords, reason: str) -> None:
        action = discord.AutoModRuleAction(type=discord.AutoModRuleActionType.block_message)
        if self.own is None:
            self.check_room()
            await self.guild.create_automod_rule(
                name=RULE_NAME,
                event_type=discord.AutoModRuleEventType.message_send,
                trigger=self._trigger(keywords),
                actions=[action],
                enabled=True,
                reason=reason,
            )
            return
        actions = self.own.actions + [action] * (not any(map(_blocks, self.own.actions)))
        trigger = self._trigger(keywords)
        await self.own.edit(trigger=trigger, actions=actions, enabled=True, reason=reason)

    async def keep_only(self, keywords: Keywords, reason: str) -> None:
        """An empty rule is deleted, which gives the server its place back."""
        if self.own and (keywords.blocked or self.own.trigger.regex_patterns):
            await self.own.edit(trigger=self._trigger(keywords), reason=reason)
        elif self.own:
            await self.own.delete(reason=reason)

    def _trigger(self, keywords: Keywords) -> discord.AutoModTrigger:
        return discord.AutoModTrigger(
            type=discord.AutoModRuleTriggerType.keyword,
            keyword_filter=list(keywords.blocked),
            allow_list=list(keywords.allowed),
            regex_patterns=self.own.trigger.regex_patterns if self.own else [],
        )


async def fetch(guild: discord.Guild) -> GuildRules:
    async with _explained():
        rules = await guild.fetch_automod_rules()
    own = next((rule for rule in rules if _is_own(rule)), None)
    return GuildRules(guild, own, [rule for rule in rules if rule is not own])


@asynccontextmanager
async def editing(guild: discord.Guild) -> AsyncIterator[GuildRules]:
    """The rules as they stand now, for one change."""
    async with _editing[guild.id], _explained():
        yield await fetch(guild)


@asynccontextmanager
async def _explained() -> AsyncIterator[None]:
    try:
        yield
    except discord.Forbidden as error:
        raise BayeliffError(NO_PERMISSION) from error
    except discord.HTTPException as error:
        raise BayeliffError(f"Discord's AutoMod refused that: {error.text}") from error


def _is_own(rule: discord.AutoModRule) -> bool:
    """The name counts too, since a host bot's other cogs make rules as the same account."""
    named = RULE_NAME.lower() in rule.name.lower()
    return named and rule.creator_id == rule.guild.me.id and _has_keywords(rule)


def _has_keywords(rule: discord.AutoModRule) -> bool:
    return rule.trigger.type is discord.AutoModRuleTriggerType.keyword


def _blocks(action: discord.AutoModRuleAction) -> bool:
    return action.type is discord.AutoModRuleActionType.block_message
