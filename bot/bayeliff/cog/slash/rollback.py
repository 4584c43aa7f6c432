"""Withdrawing many labels at once: `/bayeliff-admin rollback` and `reset`."""

import re
from datetime import UTC, datetime

import discord
from discord import app_commands

from bayeliff.cog import display
from bayeliff.cog.declaring import command
from bayeliff.cog.interactions import Call, begin
from bayeliff.cog.slash.insight import entry_lines
from bayeliff.cog.views import Confirm
from bayeliff.errors import BayeliffError
from bayeliff.store import labels
from bayeliff.store.labels import Selection
from bayeliff.teaching.labels import withdraw

EXAMPLES_SHOWN = 4

_AGO = re.compile(r"(\d{1,6}) ?(m|min|minutes?|h|hours?|d|days?|w|weeks?)(?: ago)?")
_SECONDS = {"m": 60, "h": 3600, "d": 86_400, "w": 604_800}


@command(description="Withdraw a moderator's labels, an import, or all since a time")
@app_commands.describe(
    moderator="Only this moderator's labels",
    import_number="Only this import, by its number in /bayeliff history",
    since="Only labels since then: 30m, 2h, 7d, or a UTC time like 2027-01-31 18:00",
)
async def rollback(
    interaction: discord.Interaction,
    moderator: discord.User | None = None,
    import_number: app_commands.Range[int, 1] | None = None,
    since: str | None = None,
) -> None:
    call = await begin(interaction, "admin")
    selection = Selection(
        moderator_id=moderator.id if moderator else None,
        import_id=import_number,
        since=parse_time(since, call.app.now()) if since else None,
    )
    if selection == Selection():
        raise BayeliffError(f"Name a moderator, an import or a time.{await _imports(call)}")
    consequence = "Labels that they replaced will stand again, and cards that they decided reopen."
    await _offer(call, selection, consequence, reopen=True)


@command(description="Withdraw every label, and go back to the starter model")
async def reset(interaction: discord.Interaction) -> None:
    call = await begin(interaction, "admin")
    note = "Settings, phrases and decided cards stay. To keep the labels, export them first."
    await _offer(call, Selection(), f"The model goes back to the starter. {note}", reopen=False)


def parse_time(text: str, now: float) -> float:
    if ago := _AGO.fullmatch(text.strip().lower()):
        return now - int(ago[1]) * _SECONDS[ago[2][0]]
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        raise BayeliffError("Give the time like 30m, 2h, 7d or 2027-01-31 18:00 (UTC).") from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


async def _imports(call: Call) -> str:
    recent = await labels.recent_imports(call.app.db.reader, call.server.id, EXAMPLES_SHOWN)
    return "".join(f"\nImport {number}: {display.one_line(name, 80)}" for number, name in recent)


async def _offer(call: Call, selection: Selection, consequence: str, *, reopen: bool) -> None:
    db, server = call.app.db.reader, call.server
    totals = await labels.totals(db, server.id, selection)
    if not totals.in_force:
        raise BayeliffError("There are no such labels to withdraw.")
    # Labels that arrive after the preview were not agreed to.
    previewed = selection._replace(up_to_id=totals.last_id)

    async def act(call: Call) -> str:
        # From this click's own call: the cog may have been reloaded since the preview.
        count = await withdraw(call.app, call.server, previewed, call.member.id, reopen=reopen)
        call.app.on_change(server.id)
        return f"Withdrew {display.plural(count, 'label')} and retrained."

    latest = await labels.entries(db, server.id, previewed, limit=EXAMPLES_SHOWN, in_force=True)
    question = (
        f"Withdraw **{display.plural(totals.in_force, 'label')}** ({totals.abusive:,} abusive, "
        f"{totals.in_force - totals.abusive:,} fine)? {consequence}"
    )
    lines = [question, *[await entry_lines(call, entry) for entry in latest]]
    await call.reply("\n\n".join(lines), view=Confirm(call, "Withdraw", act))
