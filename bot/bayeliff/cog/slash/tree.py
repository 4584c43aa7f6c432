"""Which commands exist, and who sees them."""

import copy
import logging
from collections.abc import Sequence
from importlib import import_module
from pkgutil import iter_modules
from typing import Any

import discord
from discord import app_commands

from bayeliff.cog import slash
from bayeliff.cog.interactions import Callback, Role, Subcommand, explain_error, guarded
from bayeliff.cog.slash import labelling, members, queue

log = logging.getLogger(__name__)

TopCommand = app_commands.Group | app_commands.ContextMenu

# Whom Discord offers a command to. Each command also checks its caller.
_OFFERED_TO = {
    "moderator": discord.Permissions(manage_messages=True),
    "admin": discord.Permissions(manage_guild=True),
}
# Stated in full, or a host bot's defaults would offer the commands where the bot is not.
_CONTEXTS = app_commands.AppCommandContext(guild=True, dm_channel=False, private_channel=False)
_INSTALLS = app_commands.AppInstallationType(guild=True, user=False)


class _Group(app_commands.Group):
    """Explains what fails before a callback runs, such as an option that cannot be resolved."""

    async def on_error(self, interaction: discord.Interaction, error: Exception, /) -> None:
        await explain_error(interaction, error)


def build() -> list[TopCommand]:
    """Every command that a module of this package declares goes in the group for its role."""
    names = (module.name for module in iter_modules(slash.__path__, f"{slash.__name__}."))
    declared = (each for name in names for each in vars(import_module(name)).values())
    commands = [each for each in declared if isinstance(each, app_commands.Command)]
    return [
        group("bayeliff", "Review messages and teach the filter", "moderator", commands),
        group("bayeliff-admin", "Set up and manage the filter", "admin", commands),
        group("bayeliff-privacy", "What this bot keeps about you", "member", commands),
        # First, since no slash command does its job if a host has no room for every menu.
        _menu("Report to moderators", members.report, "member"),
        _menu("Label abusive", labelling.label_abusive, "moderator"),
        _menu("Label fine", labelling.label_fine, "moderator"),
        _menu("Bayeliff record", queue.show_record, "moderator"),
    ]


def add(tree: app_commands.CommandTree[Any], commands: Sequence[TopCommand]) -> None:
    for command in commands:
        try:
            tree.add_command(command)
        except app_commands.CommandLimitReached:
            if isinstance(command, app_commands.Group):
                raise
            log.warning('This bot has no room for the Apps menu "%s".', command.name)


def remove(tree: app_commands.CommandTree[Any], commands: Sequence[TopCommand]) -> None:
    """Take out these commands, and never a host bot's own of the same name."""
    for command in commands:
        kind = getattr(command, "type", discord.AppCommandType.chat_input)
        if tree.get_command(command.name, type=kind) is command:
            tree.remove_command(command.name, type=kind)


def group(name: str, description: str, role: Role, commands: Sequence[Subcommand]) -> TopCommand:
    made = _Group(name=name, description=description)
    for command in commands:
        if command.extras["role"] == role:
            made.add_command(copy.copy(command))  # a command belongs to one group
    return _restricted(made, role)


def _menu(name: str, callback: Callback, role: Role) -> TopCommand:
    return _restricted(app_commands.ContextMenu(name=name, callback=guarded(role, callback)), role)


def _restricted(command: TopCommand, role: Role) -> TopCommand:
    command.default_permissions, command.guild_only = _OFFERED_TO.get(role), True
    command.allowed_contexts, command.allowed_installs = _CONTEXTS, _INSTALLS
    return command
