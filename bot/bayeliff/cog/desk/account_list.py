"""The list before a mass action: whom it will hit and why, for the moderator to change."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from functools import partial

import discord

from bayeliff.cog import display
from bayeliff.cog.access import can_read, can_read_case, find_channel
from bayeliff.cog.desk.action_runner import WORDING
from bayeliff.cog.desk.drawing import quoted
from bayeliff.cog.display import DOT, LONGEST_NAME, NO_TEXT
from bayeliff.cog.interactions import Call
from bayeliff.cog.posts import text_of
from bayeliff.cog.views import Pages
from bayeliff.review import policy, sanctions
from bayeliff.review.policy import Account
from bayeliff.review.summary import Summary
from bayeliff.store import cases
from bayeliff.store.actions import ActionKind
from bayeliff.store.cases import Case

ACCOUNTS_A_PAGE = 10
ROOM_FOR_TEXT = 70
MENU = "Tick or untick accounts"

TICKED = "\N{WHITE HEAVY CHECK MARK}"
UNTICKED = "\N{WHITE LARGE SQUARE}"

# Acts on these cases, and says how it went.
Act = Callable[[Call, Sequence[Case]], Awaitable[str]]


async def accounts_of(call: Call, summary: Summary, kind: ActionKind) -> list[Account]:
    """Everyone on the card, or who joined with its wave and has spoken, that the action can hit."""
    db, card = call.db, summary.card
    found = await cases.all_of_card(db, card.id, summary.totals.last_id)
    wave = await policy.wave_of(db, found)
    if wave:
        known = {case.message_id for case in (*found, *wave)}
        cleared = {case.author_id for case in found if case.verdict == "fine"}
        joins = policy.join_times(wave)
        spoke = await call.context.listener.newcomers(call.server, call.guild, *joins)
        found += [
            case._replace(card_id=card.id)
            for case in spoke
            if case.message_id not in known and case.author_id not in cleared
        ]
    left = {case.message_id for case in await sanctions.applicable(db, found, kind)}
    listed = [each for each in await policy.accounts(db, found, wave) if not each.facts.banned]
    return [
        account._replace(cases=theirs)
        for account in listed
        if (theirs := [case for case in account.cases if case.message_id in left])
    ]


class AccountList(Pages[int]):
    def __init__(
        self,
        call: Call,
        summary: Summary,
        kind: ActionKind,
        listed: Sequence[Account],
        choices: Mapping[str, Act],
    ) -> None:
        super().__init__(call, [account.id for account in listed], ACCOUNTS_A_PAGE, self._draw_page)
        self._reload = partial(accounts_of, summary=summary, kind=kind)
        self._question = WORDING["list_question"][kind]
        self._accounts = {account.id: account for account in listed}
        self._tickable: list[Account] = []
        self._fetched: dict[int, str] = {}
        self._tick_rest = self.add_button("Tick the rest", self._tick_the_rest)
        self._clear = self.add_button("Untick all", self._untick_or_reset)
        self.add_cancel("Nothing was done. The card keeps your ticks.")
        self._menu = self.add_select(MENU, self._tick_page)
        self._choices = [
            self.add_answer(label, partial(self._act, act), discord.ButtonStyle.danger, row=2)
            for label, act in choices.items()
        ]

    def _ticked(self) -> list[Account]:
        return [account for account in self._accounts.values() if account.ticked]

    def _rest(self) -> tuple[str, list[Account]]:
        """Whom one click ticks. Those who may be victims take a second, if a raid poses as them."""
        undecided = [a for a in self._accounts.values() if not a.ticked and a.facts.choice is None]
        if not any(account.in_wave for account in self._accounts.values()):
            return "Tick the rest", [each for each in undecided if not each.protection]
        wave = [each for each in undecided if each.in_wave and each.protection in (None, "quoted")]
        plain = [each for each in wave if not (each.protection or each.answering)]
        if plain or len(wave) < policy.WAVE_ACCOUNTS:
            return "Tick the rest of the wave", plain
        return "Tick those who quoted or replied", wave

    async def _act(self, act: Act, call: Call) -> str:
        """A colleague may have acted, or unticked someone, while the list stood."""
        shown = {account.id for account in self._ticked()}
        chosen = [each for each in await self._reload(call) if each.ticked and each.id in shown]
        return await act(call, [case for account in chosen for case in account.cases])

    async def _choose(
        self, call: Call, listed: Iterable[Account], ticked: Callable[[Account], bool | None]
    ) -> None:
        """Keep a choice for each of these accounts, and draw the list again."""
        chosen = [each._replace(facts=each.facts._replace(choice=ticked(each))) for each in listed]
        async with call.app.db.write() as tx:
            await sanctions.keep_choices(tx, chosen)
        self._accounts |= {account.id: account for account in chosen}
        await self.show(call, self.page)

    async def _tick_the_rest(self, call: Call) -> None:
        await self._choose(call, self._rest()[1], lambda _: True)

    async def _untick_or_reset(self, call: Call) -> None:
        choice = False if self._ticked() else None
        await self._choose(call, self._accounts.values(), lambda _: choice)

    async def _tick_page(self, call: Call, values: list[str]) -> None:
        """The menu's checked boxes are the page's ticks."""
        changed = [each for each in self._tickable if each.ticked != (str(each.id) in values)]
        await self._choose(call, changed, lambda each: not each.ticked)

    async def _draw_page(self, call: Call, ids: Sequence[int]) -> discord.Embed:
        listed, ticked = [self._accounts[each] for each in ids], len(self._ticked())
        self._tickable = [account for account in listed if not account.locked]
        options = [_option(account) for account in self._tickable]
        self._menu.options = options or [discord.SelectOption(label="None")]
        self._menu.min_values, self._menu.max_values = 0, max(len(options), 1)
        self._menu.disabled = not options
        self._tick_rest.label, rest = self._rest()
        self._tick_rest.disabled = not rest
        self._clear.label = "Untick all" if ticked else "Tick by the signs"
        for button in self._choices:
            button.disabled = not ticked
        entries = await asyncio.gather(*(self._entry(call, account) for account in listed))
        total = display.plural(len(self._accounts), "account")
        title = self._question.format(f"{ticked:,} of {total}")
        return discord.Embed(title=title, description="\n".join(entries))

    async def _entry(self, call: Call, account: Account) -> str:
        case, box = account.cases[0], TICKED if account.ticked else UNTICKED
        if case.reason == "wave":
            text = self._fetched.get(case.message_id) or await _fetch_text(call, case)
            self._fetched[case.message_id] = text
        elif await can_read_case(call.member, call.settings, case):
            text = quoted(case, ROOM_FOR_TEXT)
        else:
            text = display.HIDDEN
        name = display.one_line(case.author_name, LONGEST_NAME)
        return f"{box} **{name}**{DOT}{_why(account)}\n> {text}"


async def _fetch_text(call: Call, case: Case) -> str:
    """The bot keeps no unflagged text, so it asks Discord for this one answer."""
    try:
        channel = await find_channel(call.guild, case.channel_id)
        readable = await can_read(call.member, case.channel_id)
        if not (readable and isinstance(channel, discord.abc.Messageable)):
            return display.HIDDEN
        message = await channel.fetch_message(case.message_id)
    except discord.HTTPException:
        return "*Deleted, or Discord did not give it to me.*"
    return display.excerpt(text_of(message), (), ROOM_FOR_TEXT) or NO_TEXT


def _option(account: Account) -> discord.SelectOption:
    name = account.cases[0].author_name[:LONGEST_NAME]
    return discord.SelectOption(label=name, value=str(account.id), default=account.ticked)


def _why(account: Account) -> str:
    if account.protection:
        return WORDING["protections"][account.protection]
    first = WORDING["signs"][account.first] if account.first else "not flagged"
    if account.second:
        return f"{first}, {WORDING['signs'][account.second]}"
    if account.answering:
        return f"{first}, but may only be answering the raid"
    if account.in_wave:
        return f"{first}, joined during the raid"
    return f"{first}, with no second sign"
