"""Short-lived buttons on private answers: a confirmation, and pages."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Generic, Self, TypeVar

import discord
from more_itertools import sliced

from bayeliff.cog.interactions import Call, begin, explaining
from bayeliff.errors import BayeliffError

# An interaction's token lasts 15 minutes.
LIFETIME_SECONDS = 14 * 60
CANCELLED = "Nothing was changed."

T = TypeVar("T")
Handler = Callable[[Call], Awaitable[None]]
Answer = Callable[[Call], Awaitable[str]]  # what it returns replaces the question


class PrivateView(discord.ui.View):
    def __init__(self, call: Call) -> None:
        super().__init__(timeout=LIFETIME_SECONDS)
        self._member_id = call.member.id
        self._role = call.role
        self._answered = False

    async def _handle(
        self, interaction: discord.Interaction, handler: Handler, *, in_place: bool = True
    ) -> None:
        """Check the clicker again: they may have lost the permission since."""
        async with explaining(interaction):
            if interaction.user.id != self._member_id:
                raise BayeliffError("Those buttons are someone else's.")
            call = await begin(interaction, self._role, in_place=in_place)
            if not self._answered:  # a double click is acknowledged, and does nothing
                await handler(call)

    def add_button(self, label: str, handler: Handler) -> discord.ui.Button[Self]:
        return self._add(discord.ui.Button[Self](label=label), handler)

    def _add(self, button: discord.ui.Button[Self], handler: Handler) -> discord.ui.Button[Self]:
        async def pressed(interaction: discord.Interaction) -> None:
            await self._handle(interaction, handler)

        button.callback = pressed  # type: ignore[method-assign]
        self.add_item(button)
        return button

    def add_answer(
        self,
        label: str,
        action: Answer,
        style: discord.ButtonStyle = discord.ButtonStyle.secondary,
        row: int | None = None,
    ) -> discord.ui.Button[Self]:
        """Only one answer is ever run."""

        async def answer(call: Call) -> None:
            self._answered = True
            try:
                outcome = await action(call)
            except BayeliffError as refusal:
                outcome = str(refusal)
            await call.reply(outcome)

        return self._add(discord.ui.Button[Self](label=label, style=style, row=row), answer)

    def add_cancel(self, outcome: str = CANCELLED) -> None:
        self.add_answer("Cancel", lambda _: asyncio.sleep(0, outcome))

    def add_select(
        self,
        placeholder: str,
        handler: Callable[[Call, list[str]], Awaitable[None]],
        *,
        in_place: bool = True,
    ) -> discord.ui.Select[Self]:
        async def picked(interaction: discord.Interaction) -> None:
            values = menu.values
            await self._handle(interaction, lambda call: handler(call, values), in_place=in_place)

        menu = discord.ui.Select[Self](placeholder=placeholder)
        menu.callback = picked  # type: ignore[method-assign]
        self.add_item(menu)
        return menu


class Confirm(PrivateView):
    """Runs `action` at most once."""

    def __init__(self, call: Call, label: str, action: Answer, declined: str = CANCELLED) -> None:
        super().__init__(call)
        self.add_answer(label, action, discord.ButtonStyle.danger)
        self.add_cancel(declined)


class Pages(PrivateView, Generic[T]):
    """`render` draws the items of one page. Subclasses may add buttons."""

    def __init__(
        self,
        call: Call,
        items: Sequence[T],
        per_page: int,
        render: Callable[[Call, Sequence[T]], Awaitable[discord.Embed]],
    ) -> None:
        super().__init__(call)
        self.page = 0
        self._pages = list(sliced(items, per_page)) or [items]
        self._render = render
        self._previous = self.add_button("Previous", lambda call: self.show(call, self.page - 1))
        self._next = self.add_button("Next", lambda call: self.show(call, self.page + 1))
        if len(self._pages) == 1:
            self.clear_items()

    @property
    def on_page(self) -> Sequence[T]:
        return self._pages[self.page]

    async def show(self, call: Call, page: int = 0) -> None:
        self.page = min(max(page, 0), len(self._pages) - 1)
        self._previous.disabled = self.page == 0
        self._next.disabled = self.page == len(self._pages) - 1
        embed = await self._render(call, self.on_page)
        if len(self._pages) > 1:
            embed.set_footer(text=f"Page {self.page + 1} of {len(self._pages)}")
        await call.reply(embed=embed, view=self)
