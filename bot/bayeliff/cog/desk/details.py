"""What a moderator sees on asking for more: a card's whole cases, and a member's record."""

import asyncio
import io
from collections.abc import AsyncIterator, Sequence
from functools import partial

import discord
from discord.utils import format_dt, snowflake_time

from bayeliff.cog import display
from bayeliff.cog.access import can_read, can_read_case, find_channel, must_hide_text
from bayeliff.cog.desk import drawing
from bayeliff.cog.desk.action_runner import describe_counts, look_up, outcome
from bayeliff.cog.display import DOT, LONGEST_NAME, NO_TEXT
from bayeliff.cog.interactions import Call, tell
from bayeliff.cog.posts import text_of
from bayeliff.cog.views import Pages, PrivateView
from bayeliff.review import sanctions
from bayeliff.review.summary import GoneError, Summary
from bayeliff.store import actions, cards, cases, records
from bayeliff.store.cases import Case, Trait

CASES_A_PAGE = 4
ROOM_TO_SHOW = 900
MESSAGES_BEFORE = 5
MESSAGES_AFTER = 3
ROOM_FOR_NEIGHBOUR = 150
REPORTS_SHOWN = 3
ROOM_FOR_REASON = 300

WHY_HIDDEN = (
    "Hidden because some who read the review channel may not see that one. "
    "If they should, allow their roles View Channel there."
)


async def readable(call: Call, among: list[Case]) -> list[Case]:
    return [case for case in among if await can_read_case(call.member, call.settings, case)]


async def unreadable(call: Call, among: list[Case]) -> list[Case]:
    shown = await readable(call, among)
    return [case for case in among if case not in shown]


async def show(call: Call, summary: Summary) -> None:
    view = _CaseList(call, summary) if summary.totals.cases > 1 else PrivateView(call)
    for button in drawing.buttons(summary, call.guild)[1]:
        view.add_item(button)
    if isinstance(view, _CaseList):
        await view.show(call)
    else:
        await _show_one(call, summary, summary.samples[0], view)
    review_id = call.settings.review_channel_id
    if summary.exchange and any(must_hide_text(call.guild, c, review_id) for c in summary.samples):
        text = drawing.exchange(summary, await unreadable(call, summary.samples))
        await tell(call.interaction, "The exchange:", embed=discord.Embed(description=text))


class _CaseList(Pages[int]):
    def __init__(self, call: Call, summary: Summary) -> None:
        super().__init__(call, range(summary.totals.cases), CASES_A_PAGE, self._draw_page)
        self._summary = summary
        self._menu = self.add_select("Show one, and the talk around it", self._pick, in_place=False)

    async def _cases(self, call: Call, first: int, count: int) -> list[Case]:
        """Read each time, since one may have been erased meanwhile."""
        db, card_id = call.db, self._summary.card.id
        if found := await cases.of_card(db, card_id, limit=count, offset=first):
            return found
        raise GoneError

    async def _draw_page(self, call: Call, places: Sequence[int]) -> discord.Embed:
        first, parts = places[0], []
        listed = await self._cases(call, first, CASES_A_PAGE)
        shown, self._menu.options = await readable(call, listed), []
        for number, case in enumerate(listed, first + 1):
            name = f"{number}. {case.author_name[:LONGEST_NAME]}"
            self._menu.add_option(label=name, value=str(number))
            note = None if case in shown else display.HIDDEN
            text = drawing.describe_case(case, drawing.ROOM_FOR_SEVERAL, note, details=True)
            parts.append(f"**{number}.** {text}")
        embed = discord.Embed(title=drawing.title(self._summary), description="\n\n".join(parts))
        return await _with_reporters(call, self._summary, embed) if shown == listed else embed

    async def _pick(self, call: Call, values: list[str]) -> None:
        (case,) = await self._cases(call, int(values[0]) - 1, 1)
        await _show_one(call, self._summary, case, PrivateView(call))


async def _show_one(call: Call, summary: Summary, case: Case, view: PrivateView) -> None:
    if not await readable(call, [case]):
        refusal = "That message is from a channel that you cannot read."
        await call.reply(refusal, view=view)
        return
    text = drawing.describe_case(case, ROOM_TO_SHOW, None, details=True)
    if not case.traits & Trait.WEBHOOK and not summary.is_distress:
        text += f"\nAccount made {format_dt(snowflake_time(case.author_id), 'R')}"
        view.add_button("Member's record", partial(show_record, case.author_id, case.author_name))
    embed = discord.Embed(description=text)
    if not case.traits & Trait.TITLE:
        display.add_fields(embed, await _talk_around(call, case))
    if must_hide_text(call.guild, case, call.settings.review_channel_id):
        embed.set_footer(text=WHY_HIDDEN)
    whole = discord.File(io.BytesIO(case.text.encode()), "message.txt")
    await call.reply(
        embed=await _with_reporters(call, summary, embed),
        file=whole if len(case.text) > ROOM_TO_SHOW else None,
        view=view,
    )


async def _talk_around(call: Call, case: Case) -> dict[str, str]:
    """Fetched for this one answer, and kept nowhere."""
    channel, around = await find_channel(call.guild, case.channel_id), "Around it"
    if not isinstance(channel, discord.abc.Messageable):
        return {around: "*The channel is gone, or I cannot see it.*"}
    if not await can_read(call.member, case.channel_id):
        return {around: display.HIDDEN}
    message = discord.Object(case.message_id)
    try:
        before, after = await asyncio.gather(
            _lines(channel.history(limit=MESSAGES_BEFORE, before=message)),
            _lines(channel.history(limit=MESSAGES_AFTER, after=message)),
        )
    except discord.Forbidden:
        return {around: "*I need View Channel and Read Message History there.*"}
    except discord.HTTPException:
        return {around: "*Discord did not give me those messages. Try again.*"}
    return {"Just before it": display.field(before[::-1]), "Just after it": display.field(after)}


async def _lines(history: AsyncIterator[discord.Message]) -> list[str]:
    lines = []
    async for message in history:
        name = display.one_line(message.author.display_name, LONGEST_NAME)
        files = ", ".join(each.filename for each in message.attachments)
        text = display.one_line(text_of(message) or files, ROOM_FOR_NEIGHBOUR)
        lines.append(f"**{name}:** {text or NO_TEXT}")
    return lines


async def _with_reporters(call: Call, summary: Summary, embed: discord.Embed) -> discord.Embed:
    """Kept from the card's subject, even if that is the owner."""
    db, card = call.db, summary.card
    if not summary.reports or await cases.involves(db, card.server_id, card.id, call.member.id):
        return embed
    lines = [
        f"<@{reporter_id}>" + (f": {display.one_line(reason, ROOM_FOR_REASON)}" if reason else "")
        for reporter_id, reason in summary.reports[:REPORTS_SHOWN]
    ]
    if more := len(summary.reports) - len(lines):
        lines.append(f"And {more:,} more.")
    return embed.add_field(name="Reported by", value="\n".join(lines), inline=False)


async def show_record(member_id: int, name: str, call: Call) -> None:
    confirmed, record = await records.of_member(call.db, call.server.id, member_id)
    member = (await look_up(call.guild, [member_id])).get(member_id)
    until = member.timed_out_until if member and member.is_timed_out() else None
    facts = [f"<@{member_id}>", display.plural(confirmed, "confirmed case")]
    if until:
        facts.append(f"**timed out** until {discord.utils.format_dt(until)}")
    elif member is None:
        facts.append("not in this server")

    async def draw_page(call: Call, places: Sequence[int]) -> discord.Embed:
        # Read again, since an entry may have been erased meanwhile.
        _, record = await records.of_member(call.db, call.server.id, member_id)
        listed = [record[place] for place in places if place < len(record)]
        parts = [DOT.join(facts), *[await _record_entry(call, case) for case in listed]]
        title = f"Record of {display.one_line(name, LONGEST_NAME)}"
        return discord.Embed(title=title, description="\n\n".join(parts))

    async def lift(call: Call) -> str:
        now, server_id = call.app.now(), call.server.id
        async with call.app.db.write() as tx:
            given = await actions.timeouts_of(tx, server_id, member_id, now)
            timed_out = given or [actions.blank_case(server_id, member_id)]
            await sanctions.lift(tx, timed_out, call.member.id, now, any_timeout=True)
        failed = await outcome(call, now, failures_only=True)
        return failed or f"<@{member_id}> is no longer timed out."

    view = Pages(call, range(len(record)), CASES_A_PAGE, draw_page)
    if until:
        view.add_answer("Lift timeout", lift)
    await view.show(call)


async def _record_entry(call: Call, case: Case) -> str:
    card = await cards.get(call.db, case.server_id, case.card_id)
    facts = [drawing.card_link(card) if card else "Labelled", f"<t:{case.created_at:.0f}:d>"]
    facts += [case.verdict or "open", display.kind(case.kind or "")]
    text = await drawing.quoted_for(call, case)
    counts = await actions.counts(call.db, case.card_id, case.author_id)
    done = describe_counts([count for count in counts if count.problem == ""])
    return f"{DOT.join(filter(None, facts))}\n> {text}\n{done}".strip()
