"""A server's AutoMod rules on the stand-in, and what they block."""

from discord import AutoModRuleActionType, AutoModRuleTriggerType

from bayeliff.demo.simulation import matching_keyword
from scripts.harness.world import Channel, Guild, Json, Member, new_id

BLOCK = AutoModRuleActionType.block_message.value
KEYWORD = AutoModRuleTriggerType.keyword.value


def add_rule(server: Guild, creator_id: int, body: Json) -> Json:
    rule_id = new_id()
    rule = {
        "id": str(rule_id),
        "guild_id": str(server.id),
        "creator_id": str(creator_id),
        "event_type": 1,
        "trigger_type": KEYWORD,
        "trigger_metadata": {},
        "actions": [{"type": BLOCK, "metadata": {}}],
        "enabled": False,
        "exempt_roles": [],
        "exempt_channels": [],
    } | body
    server.rules[rule_id] = rule
    return rule


def blocks(member: Member, channel: Channel, text: str) -> bool:
    if member.permissions().manage_guild:
        return False
    ids = {str(channel.id), *(str(role.id) for role in member.roles)}
    return any(
        matching_keyword(rule["trigger_metadata"], text)
        for rule in channel.server.rules.values()
        if rule["enabled"]
        and any(action["type"] == BLOCK for action in rule["actions"])
        and ids.isdisjoint(map(str, rule["exempt_roles"] + rule["exempt_channels"]))
    )
