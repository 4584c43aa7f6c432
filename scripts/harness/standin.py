"""The demonstration's stand-in for Discord, with what only tests and benchmarks need.

That is Discord's size and rate limits, nonces, shards, resumes, injected faults and a log of calls.
"""

import time
from dataclasses import dataclass
from fnmatch import fnmatch

from discord import InteractionType, MessageType

from bayeliff.demo import standin
from bayeliff.demo.standin.interactions import Answers, Reply, modal_fields
from bayeliff.demo.standin.world import (
    BOT_ID,
    MAX_MESSAGE,
    TIME_SHIFT,
    Channel,
    Guild,
    Json,
    Message,
    new_id,
    user_payload,
)
from bayeliff.errors import BayeliffError
from scripts.harness.gateway import ShardedState, is_hidden
from scripts.harness.limits import check_sizes
from scripts.harness.rest import StrictRest
from scripts.harness.traffic import INJECTED_RETRY_SECONDS, ApiCall, Fault, Traffic

APP_ID = BOT_ID + 2
OBFUSCATED = 1 << 17  # The flag on a channel that is hidden from the bot.


class ObfuscatingChannel(Channel):
    """If it is hidden from the bot, Discord says nothing of its name or of who can read it."""

    def payload(self) -> Json:
        payload = super().payload()
        if not is_hidden(self):
            return payload
        denied = payload["permission_overwrites"][-1:]
        return payload | {"name": "hidden", "flags": OBFUSCATED, "permission_overwrites": denied}


class ObfuscatingGuild(Guild):
    channel_type = ObfuscatingChannel


@dataclass(eq=False)
class AppMessage(Message):
    """Posted through a user-installed app, which is then its author."""

    app: str = "An app"

    def payload(self, base: str, *, with_reply: bool = True) -> Json:
        payload = super().payload(base, with_reply=with_reply)
        del payload["member"]
        return payload | {
            "type": MessageType.chat_input_command.value,
            "author": user_payload(APP_ID, self.app) | {"bot": True},
            "webhook_id": str(APP_ID),
            "application_id": str(APP_ID),
            "interaction_metadata": {
                "id": str(self.id),
                "type": InteractionType.application_command.value,
                "user": user_payload(self.author.id, self.author.name),
                "authorizing_integration_owners": {"1": str(self.author.id)},
            },
        }


class StandIn(standin.StandIn):
    """`second` is the length of one second of rate limiting: 1 is like Discord, 0 has no limits."""

    state: ShardedState

    def __init__(self, *, shard_count: int = 1, second: float = 0.0) -> None:
        super().__init__(StrictRest(ShardedState(shard_count)))
        self._traffic = Traffic(self.token, second)
        self._runner.app.middlewares.extend([self._traffic.middleware, check_sizes])

    def add_server(self, name: str, *, shard: int = 0) -> Guild:
        """Add a server before the bot connects."""
        server_id = new_id()
        server_id -= ((server_id >> TIME_SHIFT) - shard) % self.state.shard_count << TIME_SHIFT
        self.state.servers.append(ObfuscatingGuild(name, server_id))
        return self.state.servers[-1]

    async def submit(self, opened: Reply, answers: Answers | None = None) -> Reply:
        """Refuses the answers that Discord's own form would, as the playground's page does."""
        fields, answers = dict(modal_fields(opened.modal)) if opened.modal else {}, answers or {}
        if unknown := answers.keys() - fields.keys():
            raise BayeliffError(f"That form has no field called {min(unknown)!r}.")
        for label, field in fields.items():
            answer, longest = answers.get(label, ""), field.get("max_length") or MAX_MESSAGE
            if field.get("required", True) and not answer:
                raise BayeliffError(f"{label!r} needs an answer.")
            if len(answer) > longest:
                raise BayeliffError(f"{label!r} takes {longest:,} characters.")
        return await super().submit(opened, answers)

    def edit(self, message: Message, text: str) -> None:
        message.content = text
        self.state.update(message)

    async def online(self, shards: int = 1) -> None:
        """Wait until this many shards are connected and have read their servers."""
        await self.until(lambda: len(self.state.gateway.connections) >= shards)
        await self.caught_up()

    async def settle(self, quiet: float = 0.2) -> None:
        """Wait until the bot has read every event and made no request for `quiet` seconds."""
        await self.caught_up()
        since = time.monotonic()
        await self.until(lambda: time.monotonic() - max(since, self._traffic.last_seen) > quiet)

    async def disconnect(self, *, replay: int = 0) -> None:
        """Drop every shard. Each resumes, and gets again the messages in its last events."""
        await self.state.gateway.disconnect(replay)

    def fail(
        self,
        pattern: str,
        status: int,
        *,
        times: int = 1,
        applied: bool = False,
        code: int = 0,
        retry_after: float = INJECTED_RETRY_SECONDS,
    ) -> None:
        """Answer requests like "POST /channels/*/messages" with an error.

        With `applied` the request takes effect first, as when a proxy times out.
        """
        self._traffic.faults.append(Fault(pattern, status, times, applied, code, retry_after))

    def recover(self) -> None:
        """Drop the errors that have not yet been given."""
        self._traffic.faults.clear()

    def calls(self, pattern: str = "*") -> list[ApiCall]:
        return [call for call in self._traffic.calls if fnmatch(call.route, pattern)]
