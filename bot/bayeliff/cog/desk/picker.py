"""The list before a mass action: whom it will hit and why, for the moderator to change."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Protocol

import discord

from bayeliff.cog import display
from bayeliff.cog.access import can_read_case
from bayeliff.cog.desk.cards import quoted
from bayeliff.cog.display import DOT, LONGEST_NAME
from bayeliff.cog.interactions import Call
from bayeliff.cog.views import Pages
from bayeliff.review.roster import CHORUS_ACCOUNTS, Suspect, made_at

ACCOUNTS_A_PAGE = 10
ROOM_FOR_TEXT = 70
LEFT_OUT_NAMED = 10

TICKED = "\N{WHITE HEAVY CHECK MARK}"
UNTICKED = "\N{WHITE LARGE SQUARE}"

_DOUBTS = {
    "staff": "a moderator, who cannot be ticked",
    "passed on": "only quoted or forwarded it",
    "retold": "may be telling what someone said",
    "about self": "may be talking about themselves",
    "answering": "new here, but may only be swearing back",
}


class Choice(Protocol):
    """Acts on the ticked accounts, and says how it went."""

    async def __call__(self, call: Call, suspects: Sequence[Suspect]) -> str: ...


class Picker(Pages):
    def __init__(
        self, call: Call, verb: str, suspects: Sequence[Suspect], choices: Mapping[str, Choice]
    ) -> None:
        super().__init__(call, len(suspects), ACCOUNTS_A_PAGE, self._draw_page)
        self._verb, self._suspects = verb, suspects
        self._ticked = {suspect.id for suspect in suspects if suspect.preselected}
        # Whoever may be a victim is ticked by name, unless a whole raid poses as victims.
        undoubted = {suspect.id for suspect in suspects if suspect.doubt is None}
        self.add_button("Tick the rest", partial(self._tick, undoubted))
        self.add_button("Untick all", self._untick_all)
        self.add_answer("Cancel", _cancel)
        posing = {each.id for each in suspects if each.signs and each.doubt not in (None, "staff")}
        if len(posing) >= CHORUS_ACCOUNTS:
            self.add_button("Tick every newcomer", partial(self._tick, posing), row=3)
        self._menu = self.add_select("Tick or untick accounts", self._toggle, row=1)
        self._choices = [
            self.add_answer(label, partial(self._act, choice), discord.ButtonStyle.danger, row=2)
            for label, choice in choices.items()
        ]

    async def _act(self, choice: Choice, call: Call) -> str:
        return await choice(call, [each for each in self._suspects if each.id in self._ticked])

    async def _tick(self, ids: set[int], call: Call) -> None:
        self._ticked |= ids
        await self.show(call, self.page)

    async def _untick_all(self, call: Call) -> None:
        self._ticked.clear()
        await self.show(call, self.page)

    async def _toggle(self, call: Call, values: list[str]) -> None:
        self._ticked ^= set(map(int, values))
        await self.show(call, self.page)

    async def _draw_page(self, call: Call, page: int) -> discord.Embed:
        listed = self._suspects[page * ACCOUNTS_A_PAGE :][:ACCOUNTS_A_PAGE]
        options = [self._option(suspect) for suspect in listed if suspect.doubt != "staff"]
        self._menu.options = options or [discord.SelectOption(label="None")]
        self._menu.max_values, self._menu.disabled = max(len(options), 1), not options
        for button in self._choices:
            button.disabled = not self._ticked
        accounts = display.plural(len(self._suspects), "account")
        embed = discord.Embed(
            title=f"{self._verb} {len(self._ticked):,} of {accounts}?",
            description="\n".join([await self._entry(call, suspect) for suspect in listed]),
        )
        if left_out := [each for each in self._suspects if each.id not in self._ticked]:
            names = [_name(suspect) for suspect in left_out]
            embed.add_field(name="Left out", value=display.listing(names, LEFT_OUT_NAMED))
        return embed

    def _option(self, suspect: Suspect) -> discord.SelectOption:
        verb = "Untick" if suspect.id in self._ticked else "Tick"
        label = f"{verb} {suspect.cases[0].author_name[:LONGEST_NAME]}"
        return discord.SelectOption(label=label, value=str(suspect.id))

    async def _entry(self, call: Call, suspect: Suspect) -> str:
        case, box = suspect.cases[0], TICKED if suspect.id in self._ticked else UNTICKED
        readable = await can_read_case(call.member, call.settings, case)
        text = quoted(case, ROOM_FOR_TEXT) if readable else display.HIDDEN
        return f"{box} **{_name(suspect)}**{DOT}{_why(suspect)}\n> {text}"


async def _cancel(_: Call) -> str:
    return "Nothing was changed."


def _name(suspect: Suspect) -> str:
    return display.one_line(suspect.cases[0].author_name, LONGEST_NAME)


def _why(suspect: Suspect) -> str:
    if suspect.doubt:
        return _DOUBTS[suspect.doubt]
    signs = {
        "same text": "posted the same as others",
        "just joined": f"joined <t:{suspect.cases[0].joined_at or 0:.0f}:R>",
        "new account": f"account made <t:{made_at(suspect.id):.0f}:R>",
    }
    return ", ".join(signs[sign] for sign in suspect.signs) or "no sign of raiding"
