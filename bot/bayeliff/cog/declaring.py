"""Declaring a slash command, and the suggestions for one of its options."""

import functools
import itertools
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from typing import Any

import discord
from discord import app_commands

from bayeliff.cog.interactions import Call, Clearance, check, explaining
from bayeliff.errors import BayeliffError

MOST_CHOICES = 25
LONGEST_CHOICE = 100

Callback = Callable[..., Coroutine[Any, Any, None]]
Suggester = Callable[[Call, str], Awaitable[Iterable[tuple[str, str | int]]]]
Choices = list[app_commands.Choice[Any]]


class Subcommand(app_commands.Command[Any, ..., None]):
    """A command that answers its own errors."""


def command(*, description: str, name: str | None = None) -> Callable[[Callback], Subcommand]:
    """Use this in place of `app_commands.command`."""

    def declare(callback: Callback) -> Subcommand:
        return Subcommand(
            name=name or callback.__name__, description=description, callback=answering(callback)
        )

    return declare


def answering(callback: Callback) -> Callback:
    """An error that left the callback would also reach the host's handler, and be told twice."""

    @functools.wraps(callback)
    async def answer(interaction: discord.Interaction, /, *target: Any, **options: Any) -> None:
        async with explaining(interaction):
            await callback(interaction, *target, **options)

    return answer


def suggesting(
    role: Clearance, suggest: Suggester
) -> Callable[[discord.Interaction, str], Coroutine[Any, Any, Choices]]:
    """An autocomplete callback. `suggest` gives names and values for what is typed so far.

    Suggestions reveal data, so only callers with the role get any.
    """

    async def complete(interaction: discord.Interaction, typed: str) -> Choices:
        try:
            found = await suggest(check(interaction, role), str(typed))
        except BayeliffError:
            return []
        return [
            app_commands.Choice(name=name[:LONGEST_CHOICE], value=value)
            for name, value in itertools.islice(found, MOST_CHOICES)
        ]

    return complete
