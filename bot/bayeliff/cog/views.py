"""Short-lived buttons on private answers: a confirmation, and pages."""

from collections.abc import Awaitable, Callable
from typing import Any, Self

import discord

from bayeliff.cog.interactions import Call, begin, explain_error
from bayeliff.errors import BayeliffError

# An interaction's token lasts 15 minutes.
LIFETIME_SECONDS = 14 * 60


class PrivateView(discord.ui.View):
    def __init__(self, call: Call) -> None:
        super().__init__(timeout=LIFETIME_SECONDS)
        self.call = call

    async def resume(self, interaction: discord.Interaction) -> Call:
        """Check the clicker again: they may have lost the permission since."""
        if interaction.user.id != self.call.member.id:
            raise BayeliffError("Those buttons are someone else's.")
        return await begin(interaction, self.call.role, in_place=True)

    async def on_error(
        self, interaction: discord.Interaction, error: Exception, item: discord.ui.Item[Any], /
    ) -> None:
        await explain_error(interaction, error)


class Confirm(PrivateView):
    """Runs `action` at most once. What it returns replaces the question."""

    def __init__(
        self,
        call: Call,
        label: str,
        action: Callable[[Call], Awaitable[str]],
        *,
        declined: str = "Nothing was changed.",
    ) -> None:
        super().__init__(call)
        self._action = action
        self._declined = declined
        self.accept.label = label

    @discord.ui.button(style=discord.ButtonStyle.danger)
    async def accept(self, interaction: discord.Interaction, _: discord.ui.Button[Self]) -> None:
        if call := await self._first_answer(interaction):
            await call.reply(await self._action(call))

    @discord.ui.button(label="Cancel")
    async def decline(self, interaction: discord.Interaction, _: discord.ui.Button[Self]) -> None:
        if call := await self._first_answer(interaction):
            await call.reply(self._declined)

    async def _first_answer(self, interaction: discord.Interaction) -> Call | None:
        call = await self.resume(interaction)
        if self.is_finished():
            return None
        self.stop()
        return call


class Pages(PrivateView):
    """`render` draws one page, counted from 0. Subclasses may add buttons."""

    def __init__(
        self,
        call: Call,
        items: int,
        per_page: int,
        render: Callable[[Call, int], Awaitable[discord.Embed]],
    ) -> None:
        super().__init__(call)
        self.page = 0
        self._pages = max(1, -(-items // per_page))
        self._render = render
        if self._pages == 1:
            self.remove_item(self.previous).remove_item(self.following)

    async def show(self, call: Call, page: int = 0) -> None:
        self.page = min(max(page, 0), self._pages - 1)
        self.previous.disabled = self.page == 0
        self.following.disabled = self.page == self._pages - 1
        embed = await self._render(call, self.page)
        embed.set_footer(text=f"Page {self.page + 1} of {self._pages}")
        await call.reply(embed=embed, view=self if self.children else None)

    @discord.ui.button(label="Previous")
    async def previous(self, interaction: discord.Interaction, _: discord.ui.Button[Self]) -> None:
        await self.show(await self.resume(interaction), self.page - 1)

    @discord.ui.button(label="Next")
    async def following(self, interaction: discord.Interaction, _: discord.ui.Button[Self]) -> None:
        await self.show(await self.resume(interaction), self.page + 1)
