"""One member's confirmed cases and what was done, and lifting their timeout."""

from collections.abc import Sequence

import discord

from bayeliff.cog import display
from bayeliff.cog.desk.action_runner import describe_counts, look_up, outcome
from bayeliff.cog.desk.drawing import card_link, quoted_for
from bayeliff.cog.display import DOT, LONGEST_NAME
from bayeliff.cog.interactions import Call
from bayeliff.cog.views import Pages
from bayeliff.review import sanctions
from bayeliff.store import actions, cards, records
from bayeliff.store.cases import Case

ENTRIES_A_PAGE = 4


async def show(call: Call, member_id: int, name: str) -> None:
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
        parts = [DOT.join(facts), *[await _describe(call, case) for case in listed]]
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

    view = Pages(call, range(len(record)), ENTRIES_A_PAGE, draw_page)
    if until:
        view.add_answer("Lift timeout", lift)
    await view.show(call)


async def _describe(call: Call, case: Case) -> str:
    card = await cards.get(call.db, case.server_id, case.card_id)
    facts = [card_link(card) if card else "Labelled", f"<t:{case.created_at:.0f}:d>"]
    facts += [case.verdict or "open", display.kind(case.kind or "")]
    text = await quoted_for(call, case)
    counts = await actions.counts(call.db, case.card_id, case.author_id)
    done = describe_counts([count for count in counts if count.problem == ""])
    return f"{DOT.join(filter(None, facts))}\n> {text}\n{done}".strip()
