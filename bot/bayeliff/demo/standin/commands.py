"""Turns a command, as a person would give it, into interaction data, by its synced definition."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from discord import AppCommandOptionType, AppCommandType

from bayeliff.demo.standin import payloads
from bayeliff.demo.standin.state import State
from bayeliff.demo.standin.world import Channel, Json, Member, Message, Role, Upload
from bayeliff.errors import BayeliffError

Value = str | int | float | bool | Channel | Member | Role | Upload
NESTING = {AppCommandOptionType.subcommand.value, AppCommandOptionType.subcommand_group.value}


class Command(NamedTuple):
    """Something that can be run: a top-level definition and the subcommands below it."""

    path: tuple[Json, ...]

    @property
    def name(self) -> str:
        return " ".join(step["name"] for step in self.path)

    @property
    def options(self) -> list[Json]:
        return list(self.path[-1].get("options", ()))

    def allows(self, member: Member, channel: Channel) -> bool:
        needed = int(self.path[0].get("default_member_permissions") or 0)
        return member.permissions(channel).value & needed == needed


def runnable(definitions: list[Json], above: tuple[Json, ...] = ()) -> Iterator[Command]:
    for definition in definitions:
        nested = [each for each in definition.get("options", ()) if each["type"] in NESTING]
        if nested:
            yield from runnable(nested, (*above, definition))
        else:
            yield Command((*above, definition))


def lookup(state: State, name: str, member: Member, channel: Channel) -> Command:
    for command in runnable(state.commands):
        if command.name == name and command.allows(member, channel):
            return command
    raise BayeliffError(f"Discord would offer {member.name} no command called {name!r}.")


def slash_data(state: State, command: Command, values: Mapping[str, Value]) -> Json:
    kinds = {option["name"]: option["type"] for option in command.options}
    required = {option["name"] for option in command.options if option.get("required")}
    if wrong := (values.keys() - kinds.keys()) | (required - values.keys()):
        raise BayeliffError(f"/{command.name}: missing or unknown: {', '.join(sorted(wrong))}.")
    resolved: dict[str, Json] = defaultdict(dict)
    options = [
        {"name": name, "type": kinds[name], "value": _resolve(state, value, resolved)}
        for name, value in values.items()
    ]
    for step in reversed(command.path[1:]):
        options = [{"name": step["name"], "type": step["type"], "options": options}]
    return _identity(command, AppCommandType.chat_input) | {
        "options": options,
        "resolved": resolved,
    }


def menu_data(state: State, command: Command, message: Message) -> Json:
    return _identity(command, AppCommandType.message) | {
        "target_id": str(message.id),
        "resolved": {"messages": {str(message.id): state.payload(message)}},
    }


def _identity(command: Command, kind: AppCommandType) -> Json:
    return {"id": command.path[0]["id"], "name": command.path[0]["name"], "type": kind.value}


def _resolve(state: State, value: Value, resolved: dict[str, Json]) -> object:
    """An object travels as its id, with its details beside the options."""
    if isinstance(value, str | int | float):
        return value
    key = str(value.id)
    match value:
        case Channel():
            resolved["channels"][key] = payloads.channel(value) | {"permissions": "0"}
        case Member():
            resolved["users"][key] = payloads.user(value.id, value.name)
            resolved["members"][key] = payloads.membership(value)
        case Role():
            resolved["roles"][key] = payloads.role(value)
        case Upload():
            state.uploads[value.id] = value
            resolved["attachments"][key] = payloads.upload(value, state.url)
    return key
