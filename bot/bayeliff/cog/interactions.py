"""Commands and buttons: declaring one, checking who used it, and answering in private."""

import functools
import itertools
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Iterable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Any, Literal, cast

import discord
from discord import app_commands
from discord.ext import commands

from bayeliff.cog.access import is_moderator
from bayeliff.cog.display import NO_PINGS
from bayeliff.cog.listening.listener import Listener
from bayeliff.errors import BayeliffError
from bayeliff.review.filing import Reports
from bayeliff.review.intake import Intake
from bayeliff.settings import Settings
from bayeliff.state.app import App, Server
from bayeliff.state.worker import Worker
from bayeliff.store.connection import Connection

log = logging.getLogger(__name__)

COG_NAME = "Bayeliff"

Role = Literal["member", "moderator", "admin"]

MOST_CHOICES = 25
LONGEST_CHOICE = 100

Callback = Callable[..., Coroutine[Any, Any, None]]
Suggester = Callable[["Call", str], Awaitable[Iterable[tuple[str, str | int]]]]
Subcommand = app_commands.Command[Any, ..., None]
Choices = list[app_commands.Choice[Any]]


@dataclass(frozen=True, slots=True)
class CallContext:
    """What handlers may reach: the running parts of the bot, and never the cog itself."""

    app: App
    listener: Listener
    intake: Intake
    reports: Reports
    posting: Worker
    following_up: Worker


@dataclass(frozen=True, slots=True)
class Call:
    interaction: discord.Interaction
    context: CallContext
    member: discord.Member
    role: Role

    @property
    def app(self) -> App:
        return self.context.app

    @property
    def db(self) -> Connection:
        """For reading."""
        return self.app.db.reader

    @property
    def guild(self) -> discord.Guild:
        return self.member.guild

    @property
    def settings(self) -> Settings:
        """The server's settings; the defaults before setup."""
        server = self.app.servers.get(self.guild.id)
        return server.settings if server else Settings()

    @property
    def server(self) -> Server:
        if self.settings.review_channel_id is None:
            raise BayeliffError("An admin needs to run `/bayeliff-admin setup` first.")
        return self.app.servers[self.guild.id]

    async def reply(
        self,
        content: str | None = None,
        *,
        embed: discord.Embed | None = None,
        view: discord.ui.View | None = None,
        file: discord.File | None = None,
    ) -> None:
        """Fill in the deferred answer. After a button, that is the message it sits on."""
        if self.interaction.is_expired():  # banning a large raid can outlast the token
            return
        await self.interaction.edit_original_response(
            content=content,
            embed=embed,
            view=view if view and view.children else None,
            attachments=[file] if file else [],
            allowed_mentions=NO_PINGS,
        )


async def begin(interaction: discord.Interaction, role: Role, *, in_place: bool = False) -> Call:
    """Check the caller and acknowledge at once, since Discord waits only 3 seconds.

    The answer is a new private message, or with `in_place` an edit of the button's own.
    """
    call = check(interaction, role)
    await interaction.response.defer(ephemeral=True, thinking=not in_place)
    return call


def check(interaction: discord.Interaction, role: Role) -> Call:
    """Discord's own command permissions can be handed on, and do not cover buttons."""
    cog = cast("commands.Bot", interaction.client).get_cog(COG_NAME)
    context: CallContext | None = getattr(cog, "context", None)
    if context is None:
        raise BayeliffError("Bayeliff is restarting. Try again in a moment.")
    if not isinstance(interaction.user, discord.Member):
        raise BayeliffError("This works only inside a server.")
    call = Call(interaction, context, interaction.user, role)
    if role == "admin" and not call.member.guild_permissions.manage_guild:
        raise BayeliffError("You need the Manage Server permission for that.")
    if role == "moderator" and not is_moderator(call.member, call.settings):
        raise BayeliffError("You need Manage Messages, or the moderator role, for that.")
    return call


async def tell(interaction: discord.Interaction, content: str, **extras: Any) -> None:
    """Send a private message, whether or not the interaction was answered already."""
    answered = interaction.response.is_done()
    send = interaction.followup.send if answered else interaction.response.send_message
    await send(content, ephemeral=True, allowed_mentions=NO_PINGS, **extras)


@asynccontextmanager
async def explaining(interaction: discord.Interaction) -> AsyncIterator[None]:
    """Whatever fails inside is answered here, and goes no further."""
    try:
        yield
    except Exception as error:  # noqa: BLE001 - logged there unless it was expected
        await explain_error(interaction, error)


async def explain_error(interaction: discord.Interaction, error: Exception) -> None:
    """Answer a failed command or button with one sentence."""
    if isinstance(error, BayeliffError):
        sentence = str(error)
    elif isinstance(error, app_commands.TransformerError):
        sentence = "I cannot use one of those options. Pick it from the list that Discord offers."
    else:
        log.error("An interaction failed", exc_info=error)
        sentence = "That failed unexpectedly. The bot's log has the details."
    try:
        await tell(interaction, sentence[:2000])
    except discord.HTTPException as failure:
        log.warning("Could not answer an interaction: %s", failure)


def command(
    role: Role, description: str, name: str = discord.utils.MISSING
) -> Callable[[Callback], Subcommand]:
    """Declare a slash command for callers with this role. Its callback takes a `Call`."""
    declare = app_commands.command(name=name, description=description, extras={"role": role})
    return lambda callback: declare(guarded(role, callback))


def guarded(role: Role, callback: Callback) -> Callback:
    """Check the caller, acknowledge, and answer any error, which a host's handler would repeat."""

    @functools.wraps(callback)
    async def answer(interaction: discord.Interaction, /, *target: Any, **options: Any) -> None:
        async with explaining(interaction):
            await callback(await begin(interaction, role), *target, **options)

    return answer


def suggesting(
    role: Role, suggest: Suggester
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
