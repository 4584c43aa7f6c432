"""Turns a command, as a person would give it, into interaction data, by its synced definition."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from discord import AppCommandOptionType, AppCommandType

from bayeliff.demo.standin import payloads
from bayeliff.demo.standin.state import State
from bayeliff.demo.standin.world import Attachment, Channel, Json, Member, Message, Role
from bayeliff.errors import BayeliffError

Value = str | int | float | bool | Channel | Member | Role | Attachment
NESTING = {AppCommandOptionType.subcommand.value, AppCommandOptionType.subcommand_group.value}


class Command(NamedTuple):
    """Something that can be run: a top-level definition and the subcommands below it."""

    path: tuple[Json, ...]

    @property
    def name(self) -> str:
        return " ".join(step["name"] for step in self.path)

    @property
    def type(self) -> AppCommandType:
        return AppCommandType(self.path[0]["type"])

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


def slash_data(
    state: State, command: Command, values: Mapping[str, Value], focused: str | None = None
) -> Json:
    """With `focused`, the command is still being typed, and asks for that option's suggestions."""
    kinds = {option["name"]: option["type"] for option in command.options}
    required = {each["name"] for each in command.options if each.get("required") and not focused}
    if wrong := (values.keys() - kinds.keys()) | (required - values.keys()):
        raise BayeliffError(f"/{command.name}: missing or unknown: {', '.join(sorted(wrong))}.")
    resolved: dict[str, Json] = defaultdict(dict)
    options: list[Json] = [
        {"name": name, "type": kinds[name], "value": _resolve(state, value, resolved)}
        | ({"focused": True} if name == focused else {})
        for name, value in values.items()
    ]
    for step in reversed(command.path[1:]):
        options = [{"name": step["name"], "type": step["type"], "options": options}]
    return _identity(command) | {"options": options, "resolved": resolved}


def menu_data(state: State, command: Command, target: Message | Member) -> Json:
    resolved: dict[str, Json] = defaultdict(dict)
    if isinstance(target, Message):
        payload = resolved["messages"][str(target.id)] = state.payload(target)
        payload.pop("member", None)  # So a menu learns nothing of the author's roles.
    else:
        _resolve(state, target, resolved)
    return _identity(command) | {"target_id": str(target.id), "resolved": resolved}


def _identity(command: Command) -> Json:
    return {
        "id": command.path[0]["id"],
        "name": command.path[0]["name"],
        "type": command.type.value,
    }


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
            if not value.banned:
                resolved["members"][key] = payloads.membership(value)
        case Role():
            resolved["roles"][key] = payloads.role(value)
        case Attachment():
            state.uploads[value.id] = value
            resolved["attachments"][key] = payloads.upload(value, state.url)
    return key
