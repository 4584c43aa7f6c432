"""What moderators did, and reversing much of it at once: `history`, `rollback` and `reset`."""

import re
from collections.abc import Sequence
from datetime import UTC, datetime

import discord
from discord import app_commands

from bayeliff.cog import display
from bayeliff.cog.interactions import MOST_CHOICES, Call, command, suggesting
from bayeliff.cog.slash.phrases import change_text
from bayeliff.cog.teaching import entry_lines
from bayeliff.cog.views import Confirm, Pages
from bayeliff.errors import BayeliffError
from bayeliff.state.app import DAY
from bayeliff.store import labels
from bayeliff.store.history import Act, History, phrase_change
from bayeliff.store.labels import Selection
from bayeliff.teaching.labels import Reversal, mark_withdrawn, preview_rollback, roll_back

ACTS_A_PAGE = 8
EXAMPLES_SHOWN = 4

_ACTS = {
    "withdrawal": ("Withdrew", "label"),
    "dismissal": ("Dismissed", "card"),
    "reopening": ("Reopened", "card"),
}
_AGO = re.compile(r"(\d{1,6}) ?(m|min|minutes?|h|hours?|d|days?|w|weeks?)(?: ago)?")
_SECONDS = {"m": 60, "h": 3600, "d": DAY, "w": 7 * DAY}


@command("moderator", "Page through labels, undos, dismissals and phrases, newest first")
@app_commands.describe(moderator="Only what this moderator did")
async def history(call: Call, moderator: discord.User | None = None) -> None:
    server_id, who = call.server.id, moderator.id if moderator else None
    acts = History(server_id, call.app.now(), who, labels.alias(server_id, who or 0))
    given, others = await acts.sizes(call.db)

    async def render(call: Call, places: Sequence[int]) -> discord.Embed:
        found = await acts.page(call.db, ACTS_A_PAGE, places[0]) if places else []
        lines = [await _describe(call, act) for act in found]
        title = f"{display.plural(given, 'label')}, {display.plural(others, 'other change')}"
        return discord.Embed(title=title, description="\n\n".join(lines) or "None yet.")

    await Pages(call, range(given + others), ACTS_A_PAGE, render).show(call)


async def _describe(call: Call, act: Act) -> str:
    db, undone = call.db, ""
    if act.what == "label":
        found = await labels.entries(db, call.server.id, Selection(act.first), in_force=False)
        return "".join([await entry_lines(call, entry) for entry in found])
    if act.what == "phrases":
        change = await phrase_change(db, act)
        imported = f"**Imported {display.plural(act.size, 'phrase')}**, import {change.import_id}"
        what = imported if change.import_id else change_text(change)
        undone = "rolled back" if change.withdrawn_at else ""
    else:
        verb, noun = _ACTS[act.what]
        which = f"{noun} {act.first}" if act.size == 1 else display.plural(act.size, noun)
        what = f"**{verb} {which}**"
    by = display.moderator(act.moderator_id) if act.moderator_id else ""
    return ", ".join(filter(None, [what, f"<t:{act.at:.0f}:R>", by, undone]))


async def _suggest_imports(call: Call, typed: str) -> list[tuple[str, int]]:
    found = await labels.recent_imports(call.db, call.server.id, typed, MOST_CHOICES)
    return [(f"{number}: {name}", number) for number, name in found]


@command("admin", "Reverse what a moderator did, an import, or everything since a time")
@app_commands.describe(
    moderator="Only this moderator's labels, undos, dismissals and phrases",
    import_number="Only this import",
    since="Only since then: 30m, 2h, 7d, or a UTC time like 2027-01-31 18:00",
)
@app_commands.autocomplete(import_number=suggesting("admin", _suggest_imports))
async def rollback(
    call: Call,
    moderator: discord.User | None = None,
    import_number: app_commands.Range[int, 1] | None = None,
    since: str | None = None,
) -> None:
    if not (moderator or import_number or since):
        recent = (await _suggest_imports(call, ""))[:EXAMPLES_SHOWN]
        named = "".join(f"\nImport {display.one_line(name, 80)}" for name, _ in recent)
        raise BayeliffError(f"Name a moderator, an import or a time.{named}")
    now = call.app.now()
    start = parse_time(since, now) if since else 0.0
    scope = Selection(None, moderator.id if moderator else None, import_number, start, now)
    planned = await preview_rollback(call.app, call.server, scope)
    if not any(planned):
        raise BayeliffError("There is nothing of that to roll back.")

    async def act(call: Call) -> str:
        # From this click's own call: the cog may have been reloaded since the preview.
        done = await roll_back(call.app, call.server, scope, call.member.id)
        return f"Rolled back:{_listed(done)}"

    note = "Labels that these replaced will stand again, and cards that they decided reopen."
    question = f"Roll this back?{_listed(planned)}\n{note if planned.withdrawn else ''}".strip()
    latest = await labels.entries(call.db, call.server.id, scope, EXAMPLES_SHOWN)
    lines = [question, *[await entry_lines(call, entry) for entry in latest]]
    await call.reply("\n\n".join(lines), view=Confirm(call, "Roll back", act))


def _listed(reversal: Reversal) -> str:
    parts = [
        (reversal.withdrawn, "label", "withdrawn"),
        (reversal.restored, "undone label", "restored"),
        (reversal.decisions, "dismissal", "reversed"),
        (reversal.phrases, "phrase change", "reversed"),
    ]
    lines = (f"\n- **{display.plural(count, noun)}** {how}" for count, noun, how in parts if count)
    return "".join(lines) or " nothing was left to change."


@command("admin", "Withdraw every label, and go back to the starter model")
async def reset(call: Call) -> None:
    scope = Selection(until=call.app.now())
    if not (planned := await labels.count(call.db, call.server.id, scope)):
        raise BayeliffError("There are no labels to withdraw.")

    async def act(call: Call) -> str:
        app, server = call.app, call.server
        async with app.change(server) as tx:
            count = await mark_withdrawn(tx, app, server, scope, call.member.id, reopen=False)
        return f"Withdrew {display.plural(count, 'label')}."

    question = (
        f"Withdraw **{display.plural(planned, 'label')}**? The model goes back to the "
        "starter. Settings, phrases and decided cards stay. To keep the labels, export them first."
    )
    await call.reply(question, view=Confirm(call, "Withdraw", act))


def parse_time(text: str, now: float) -> float:
    if ago := _AGO.fullmatch(text.strip().lower()):
        return now - int(ago[1]) * _SECONDS[ago[2][0]]
    try:
        moment = datetime.fromisoformat(text.strip())
    except ValueError:
        raise BayeliffError("Give the time like 30m, 2h, 7d or 2027-01-31 18:00 (UTC).") from None
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
