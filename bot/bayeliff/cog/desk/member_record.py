"""One member's confirmed cases and what was done about them, with a way to lift their timeout."""

import discord

from bayeliff.cog import display
from bayeliff.cog.access import can_read_case
from bayeliff.cog.desk import ranks
from bayeliff.cog.desk.action_text import describe_counts
from bayeliff.cog.desk.cards import card_link, quoted
from bayeliff.cog.desk.enforcement import check_may_time_out, problem_of
from bayeliff.cog.display import DOT, LONGEST_NAME
from bayeliff.cog.interactions import Call
from bayeliff.cog.views import Pages
from bayeliff.errors import BayeliffError
from bayeliff.review import sanctions
from bayeliff.review.sanctions import RecordEntry

ENTRIES_A_PAGE = 4
ROOM_FOR_TEXT = 100


async def show(call: Call, member_id: int, name: str) -> None:
    confirmed, entries = await sanctions.record_size(call.app, call.server, member_id)
    member = await ranks.fetch(call.guild, member_id)
    until = member.timed_out_until if member and member.is_timed_out() else None
    facts = [f"<@{member_id}>", display.plural(confirmed, "confirmed case")]
    if until:
        facts.append(f"**timed out** until {discord.utils.format_dt(until)}")
    elif member is None:
        facts.append("not in this server")

    async def draw_page(call: Call, page: int) -> discord.Embed:
        listed = await sanctions.record_page(
            call.app, call.server, member_id, ENTRIES_A_PAGE, page * ENTRIES_A_PAGE
        )
        parts = [DOT.join(facts), *[await _describe(call, entry) for entry in listed]]
        title = f"Record of {display.one_line(name, LONGEST_NAME)}"
        return discord.Embed(title=title, description="\n\n".join(parts))

    async def lift(call: Call) -> str:
        if problem := await problem_of(_lift(call, member_id)):
            return f"**Could not lift the timeout:** {problem}"
        await sanctions.record_lift(call.app, call.server, member_id, call.member.id)
        return f"<@{member_id}> is no longer timed out."

    view = Pages(call, entries, ENTRIES_A_PAGE, draw_page)
    if until:
        view.add_answer("Lift timeout", lift)
    await view.show(call)


async def _describe(call: Call, entry: RecordEntry) -> str:
    card, case, actions = entry
    facts = [card_link(card), f"<t:{case.created_at:.0f}:d>", case.verdict or "open"]
    facts += [display.kind(case.kind)] if case.kind else []
    readable = await can_read_case(call.member, call.settings, case)
    text = quoted(case, ROOM_FOR_TEXT) if readable else display.HIDDEN
    done = describe_counts([count for count in actions if count.problem == ""])
    return f"{DOT.join(facts)}\n> {text}\n{done}".strip()


async def _lift(call: Call, member_id: int) -> None:
    member, by = await ranks.fetch(call.guild, member_id), call.member
    if member is None:
        raise BayeliffError("they have left the server.")
    check_may_time_out(member, by)
    await member.timeout(None, reason=f"Bayeliff: by {by.name} ({by.id})")
