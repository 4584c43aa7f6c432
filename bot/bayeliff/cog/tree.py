"""Which commands exist, and who sees them."""

from collections.abc import Sequence
from typing import Any

import discord
from discord import app_commands

from bayeliff.cog import (
    automation,
    exemptions,
    insight,
    labelling,
    onboarding,
    phrases,
    privacy,
    queue,
    reporting,
    rollback,
    sensitivity,
    stats,
    status,
    transfer,
)
from bayeliff.cog.calls import explain_error
from bayeliff.cog.demonstration import demo

Command = app_commands.Group | app_commands.ContextMenu
Subcommand = app_commands.Command[Any, ..., None]

_MODERATORS = discord.Permissions(manage_messages=True)
_ADMINS = discord.Permissions(manage_guild=True)


class _Group(app_commands.Group):
    async def on_error(self, interaction: discord.Interaction, error: Exception, /) -> None:
        await explain_error(interaction, error)


def build() -> list[Command]:
    moderators: list[Subcommand] = [
        labelling.label,
        labelling.teach,
        labelling.undo,
        insight.check,
        insight.retrain,
        queue.queue,
        insight.history,
        insight.words,
        phrases.phrases,
        stats.stats,
    ]
    admins: list[Subcommand] = [
        onboarding.setup,
        status.status,
        sensitivity.sensitivity,
        exemptions.exempt,
        automation.actions,
        exemptions.pause,
        rollback.rollback,
        rollback.reset,
        transfer.import_,
        transfer.export,
        demo,
    ]
    members: list[Subcommand] = [privacy.about, privacy.export, privacy.erase]
    return [
        _group("bayeliff", "Review messages and teach the filter", _MODERATORS, moderators),
        _group("bayeliff-admin", "Set up and manage the filter", _ADMINS, admins),
        _group("bayeliff-privacy", "What this bot keeps about you", None, members),
        _menu("Label abusive", labelling.label_abusive, _MODERATORS),
        _menu("Label fine", labelling.label_fine, _MODERATORS),
        _menu("Report to moderators", reporting.report, None),
    ]


def remove(tree: app_commands.CommandTree[Any], commands: Sequence[Command]) -> None:
    """Take out these commands, and never a host bot's own of the same name."""
    for command in commands:
        kind = getattr(command, "type", discord.AppCommandType.chat_input)
        if tree.get_command(command.name, type=kind) is command:
            tree.remove_command(command.name, type=kind)


def _group(
    name: str,
    description: str,
    permissions: discord.Permissions | None,
    commands: Sequence[Subcommand],
) -> app_commands.Group:
    group = _Group(
        name=name, description=description, default_permissions=permissions, guild_only=True
    )
    for command in commands:
        group.add_command(command)
    return group


def _menu(
    name: str, callback: Any, permissions: discord.Permissions | None
) -> app_commands.ContextMenu:
    menu = app_commands.ContextMenu(name=name, callback=callback)
    menu.default_permissions = permissions
    menu.guild_only = True
    menu.error(explain_error)
    return menu
