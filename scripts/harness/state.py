"""What the stand-in holds. Each change to a message raises the event that Discord would."""

from discord.utils import utcnow

from scripts.harness.gateway import Gateway
from scripts.harness.world import Attachment, Json, Message


class State:
    def __init__(self, gateway: Gateway) -> None:
        self.url = ""
        self.gateway = gateway
        self.servers = gateway.servers
        self.commands: list[Json] = []
        self.uploads: dict[int, Attachment] = {}

    def payload(self, message: Message) -> Json:
        return message.payload(self.url)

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
        data = message.location() | {"id": str(message.id)}
        self._announce("MESSAGE_DELETE", message, data)

    def delete_many(self, messages: list[Message]) -> None:
        """As one event."""
        if not messages:
            return
        for message in messages:
            del message.channel.stored[message.id]
        data = messages[0].location() | {"ids": [str(each.id) for each in messages]}
        self.gateway.dispatch(messages[0].channel.server, "MESSAGE_DELETE_BULK", data)

    def _announce(self, event: str, message: Message, data: Json) -> None:
        if message.only_for is None and not message.channel.hidden:
            self.gateway.dispatch(message.channel.server, event, data)
