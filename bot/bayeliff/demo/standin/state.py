"""Changes to the stand-in's world, each of which raises the event that Discord would."""

from collections.abc import Callable

from discord.utils import utcnow

from bayeliff.demo.standin import payloads
from bayeliff.demo.standin.gateway import Gateway
from bayeliff.demo.standin.world import Attachment, Guild, Json, Message


class State:
    def __init__(self, shard_count: int) -> None:
        self.url = ""
        self.shard_count = shard_count
        self.message_content = True  # The intent's switch in the Developer Portal.
        self.servers: list[Guild] = []
        self.commands: list[Json] = []
        self.uploads: dict[int, Attachment] = {}
        self.watchers: list[Callable[[Message], None]] = []
        self.gateway = Gateway(self.servers, lambda: self.message_content)

    def payload(self, message: Message) -> Json:
        return payloads.message(message, self.url)

    def create(self, message: Message) -> Message:
        message.channel.stored[message.id] = message
        self._announce("MESSAGE_CREATE", message, self.payload(message))
        return message

    def update(self, message: Message) -> Message:
        message.edited_at = utcnow().isoformat()
        self._announce("MESSAGE_UPDATE", message, self.payload(message))
        return message

    def delete(self, message: Message) -> None:
        del message.channel.stored[message.id]
        data = payloads.location(message) | {"id": str(message.id)}
        self._announce("MESSAGE_DELETE", message, data)

    def delete_many(self, messages: list[Message]) -> None:
        if not messages:
            return
        for message in messages:
            del message.channel.stored[message.id]
            self.notify(message)
        data = payloads.location(messages[0]) | {"ids": [str(each.id) for each in messages]}
        self.gateway.dispatch(messages[0].channel.server, "MESSAGE_DELETE_BULK", data)

    def _announce(self, event: str, message: Message, data: Json) -> None:
        if message.only_for is None and not message.channel.hidden:
            self.gateway.dispatch(message.channel.server, event, data)
        self.notify(message)

    def notify(self, message: Message) -> None:
        for watcher in self.watchers:
            watcher(message)
