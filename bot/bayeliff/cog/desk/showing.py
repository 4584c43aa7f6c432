"""A card's Show button: whole texts, what came before them, and who reported them. All private."""

import io

import discord

from bayeliff.cog import display
from bayeliff.cog.access import can_read, find_channel, is_veiled
from bayeliff.cog.desk import cards, member_record
from bayeliff.cog.desk.cards import LONGEST_NAME, NO_TEXT, describe_case
from bayeliff.cog.desk.redrawing import readable
from bayeliff.cog.interactions import Call
from bayeliff.cog.posts import text_of
from bayeliff.cog.views import Pages, PrivateView
from bayeliff.errors import BayeliffError
from bayeliff.review import summary as summaries
from bayeliff.review.summary import Summary
from bayeliff.store.cases import Case, Trait

CASES_A_PAGE = 4
ROOM_TO_SHOW = 1000
MESSAGES_BEFORE = 5
ROOM_FOR_EARLIER = 150
REPORTS_SHOWN = 3
ROOM_FOR_REASON = 300

WHY_VEILED = (
    "Hidden because some who read the review channel may not see that one. "
    "If they should, allow their roles View Channel there."
)


async def show(call: Call, summary: Summary) -> None:
    if summary.totals.cases > 1:
        await _CaseList(call, summary).show(call)
    else:
        await _show_one(call, summary, summary.samples[0])


class _CaseList(Pages):
    def __init__(self, call: Call, summary: Summary) -> None:
        super().__init__(call, summary.totals.cases, CASES_A_PAGE, self._draw_page)
        self._summary = summary
        self._listed: dict[str, Case] = {}
        self._menu = self.add_select("Show one, with what came before", self._pick, in_place=False)

    async def _draw_page(self, call: Call, page: int) -> discord.Embed:
        first, summary = page * CASES_A_PAGE, self._summary
        listed = await summaries.page_of_cases(call.app, summary.card.id, CASES_A_PAGE, first)
        if not listed:
            raise summaries.GoneError
        shown, room = await readable(call, listed), cards.ROOM_FOR_SEVERAL
        self._listed = {str(number): case for number, case in enumerate(listed, first + 1)}
        self._menu.options = [
            discord.SelectOption(label=f"{number}. {case.author_name[:LONGEST_NAME]}", value=number)
            for number, case in self._listed.items()
        ]
        parts = [
            f"**{number}.** {describe_case(case, room, None if case in shown else display.HIDDEN)}"
            for number, case in self._listed.items()
        ]
        embed = discord.Embed(title=cards.title(summary), description="\n\n".join(parts))
        return await _with_reporters(call, summary, embed) if shown == listed else embed

    async def _pick(self, call: Call, values: list[str]) -> None:
        # Read again: it may have been erased since the page was drawn.
        card_id = self._summary.card.id
        found = await summaries.page_of_cases(call.app, card_id, 1, int(values[0]) - 1)
        if not found:
            raise summaries.GoneError
        await _show_one(call, self._summary, found[0])


async def _show_one(call: Call, summary: Summary, case: Case) -> None:
    async def show_record(call: Call) -> None:
        await member_record.show(call, case.author_id, case.author_name)

    if not await readable(call, [case]):
        raise BayeliffError("That message is from a channel that you cannot read.")
    embed = discord.Embed(description=describe_case(case, ROOM_TO_SHOW, None))
    if not case.traits & Trait.TITLE:
        embed.add_field(name="Just before it", value=await _what_came_before(call, case))
    if is_veiled(call.guild, case, call.settings.review_channel_id):
        embed.set_footer(text=WHY_VEILED)
    view = PrivateView(call)
    if not case.traits & Trait.WEBHOOK and not summary.is_distress:
        view.add_button("Member's record", show_record)
    whole = discord.File(io.BytesIO(case.text.encode()), "message.txt")
    await call.reply(
        embed=await _with_reporters(call, summary, embed),
        file=whole if len(case.text) > ROOM_TO_SHOW else None,
        view=view if view.children else None,
    )


async def _what_came_before(call: Call, case: Case) -> str:
    """Fetched for this one answer, and kept nowhere."""
    channel = await find_channel(call.guild, case.channel_id)
    if not isinstance(channel, discord.abc.Messageable):
        return "*The channel is gone, or I cannot see it.*"
    if not await can_read(call.member, case.channel_id):
        return display.HIDDEN
    history = channel.history(limit=MESSAGES_BEFORE, before=discord.Object(case.message_id))
    try:
        lines = [_chat_line(message) async for message in history]
    except discord.Forbidden:
        return "*I need View Channel and Read Message History there.*"
    except discord.HTTPException:
        return "*Discord did not give me those messages. Try again.*"
    return "\n".join(reversed(lines)) or "*Nothing.*"


def _chat_line(message: discord.Message) -> str:
    name = display.one_line(message.author.display_name, LONGEST_NAME)
    files = ", ".join(each.filename for each in message.attachments)
    text = display.one_line(text_of(message) or files, ROOM_FOR_EARLIER)
    return f"**{name}:** {text or NO_TEXT}"


async def _with_reporters(call: Call, summary: Summary, embed: discord.Embed) -> discord.Embed:
    """Kept from the card's subject, even if that is the owner."""
    if not summary.reports or await summaries.concerns(call.app, summary.card, call.member.id):
        return embed
    lines = [
        f"<@{reporter_id}>" + (f": {display.one_line(reason, ROOM_FOR_REASON)}" if reason else "")
        for reporter_id, reason in summary.reports[:REPORTS_SHOWN]
    ]
    if more := len(summary.reports) - len(lines):
        lines.append(f"And {more:,} more.")
    return embed.add_field(name="Reported by", value="\n".join(lines), inline=False)
