"""AutoMod: its rules' routes and limits, and what its keyword rules block."""

import re
from collections.abc import Iterable

from aiohttp import web
from discord import AutoModRuleActionType, AutoModRuleTriggerType

from bayeliff.demo.standin.bodies import invalid
from bayeliff.demo.standin.rest import find, require
from bayeliff.demo.standin.state import State
from bayeliff.demo.standin.traffic import API, respond
from bayeliff.demo.standin.world import BOT_ID, Channel, Guild, Json, Member, new_id

MAX_KEYWORD_RULES = 6
# How many entries each list takes, and how long each may be.
LIMITS = {"keyword_filter": (1_000, 60), "allow_list": (100, 60), "regex_patterns": (10, 260)}
KEYWORD = AutoModRuleTriggerType.keyword.value
BLOCK = AutoModRuleActionType.block_message.value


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
    if sum(each["trigger_type"] == KEYWORD for each in (rule, *server.rules.values())) > (
        MAX_KEYWORD_RULES
    ):
        raise invalid(f"a server takes {MAX_KEYWORD_RULES} keyword rules")
    server.rules[rule_id] = _checked(rule)
    return rule


def _checked(rule: Json) -> Json:
    for name, (most, longest) in LIMITS.items():
        entries = rule["trigger_metadata"].get(name) or ()
        if len(entries) > most or not all(0 < len(entry) <= longest for entry in entries):
            raise invalid(f"{name} takes {most} entries of 1 to {longest} characters")
    return rule


def blocks(member: Member, channel: Channel, text: str) -> bool:
    """Regular expressions and Discord's own word lists are not applied."""
    if member.permissions().manage_guild:
        return False
    ids = {str(channel.id), *(str(role.id) for role in member.roles)}
    return any(
        _catches(rule["trigger_metadata"], text)
        for rule in channel.server.rules.values()
        if rule["enabled"]
        and any(action["type"] == BLOCK for action in rule["actions"])
        and ids.isdisjoint(map(str, rule["exempt_roles"] + rule["exempt_channels"]))
    )


def _catches(metadata: Json, text: str) -> bool:
    for allowed in metadata.get("allow_list", ()):
        text = _pattern(allowed).sub(" ", text)
    return any(_pattern(keyword).search(text) for keyword in metadata.get("keyword_filter", ()))


def _pattern(keyword: str) -> re.Pattern[str]:
    before, after = (r"\S*" * (edge == "*") for edge in (keyword[0], keyword[-1]))
    return re.compile(
        rf"(?<!\S){before}{re.escape(keyword.strip('*'))}{after}(?!\S)", re.IGNORECASE
    )


class AutoMod:
    def __init__(self, state: State) -> None:
        self._state = state

    def routes(self) -> Iterable[web.RouteDef]:
        rules = API + r"/guilds/{server:\d+}/auto-moderation/rules"
        return [
            web.get(rules, self.get_rules),
            web.post(rules, self.post_rule),
            web.patch(rules + r"/{rule:\d+}", self.patch_rule),
            web.delete(rules + r"/{rule:\d+}", self.delete_rule),
        ]

    async def get_rules(self, request: web.Request) -> web.Response:
        return respond(list(self._server(request).rules.values()))

    async def post_rule(self, request: web.Request) -> web.Response:
        return respond(add_rule(self._server(request), BOT_ID, await request.json()))

    async def patch_rule(self, request: web.Request) -> web.Response:
        rule = find(request, "rule", self._server(request).rules)
        rule.update(_checked(rule | await request.json()))
        return respond(rule)

    async def delete_rule(self, request: web.Request) -> web.Response:
        rules = self._server(request).rules
        del rules[int(find(request, "rule", rules)["id"])]
        return respond()

    def _server(self, request: web.Request) -> Guild:
        server = find(request, "server", {server.id: server for server in self._state.servers})
        require(server.bot.permissions().manage_guild)
        return server
