"""What moderators did, and reversing much of it at once: `history`, `rollback` and `reset`."""

import re
from datetime import UTC, datetime

import discord
from discord import app_commands

from bayeliff.cog import display
from bayeliff.cog.interactions import MOST_CHOICES, Call, begin, command, suggesting
from bayeliff.cog.slash.phrases import change_text
from bayeliff.cog.teaching import entry_lines
from bayeliff.cog.views import Confirm, Pages
from bayeliff.errors import BayeliffError
from bayeliff.store.history import Act
from bayeliff.store.phrases import Change
from bayeliff.teaching import labels
from bayeliff.teaching.history import (
    Record,
    Reversal,
    Scope,
    history_of,
    imports,
    preview,
    records,
    roll_back,
)

ACTS_A_PAGE = 8
EXAMPLES_SHOWN = 4

_AGO = re.compile(r"(\d{1,6}) ?(m|min|minutes?|h|hours?|d|days?|w|weeks?)(?: ago)?")
_SECONDS = {"m": 60, "h": 3600, "d": 86_400, "w": 604_800}


@command(description="Page through labels, undos, dismissals and phrases, newest first")
@app_commands.describe(moderator="Only what this moderator did")
async def history(interaction: discord.Interaction, moderator: discord.User | None = None) -> None:
    call = await begin(interaction, "moderator")
    acts, labels, others = await history_of(
        call.app, call.server, moderator.id if moderator else None
    )

    async def render(call: Call, page: int) -> discord.Embed:
        found = await records(call.app, acts, ACTS_A_PAGE, page * ACTS_A_PAGE)
        lines = [await _lines(call, record) for record in found]
        title = f"{display.plural(labels, 'label')}, {display.plural(others, 'other change')}"
        return discord.Embed(title=title, description="\n\n".join(lines) or "None yet.")

    await Pages(call, labels + others, ACTS_A_PAGE, render).show(call)


async def _lines(call: Call, record: Record) -> str:
    act = record.act
    if record.label:
        return await entry_lines(call, record.label)
    what = _phrase_change(record.phrase, act.size) if record.phrase else f"**{_other_change(act)}**"
    by = display.moderator(act.moderator_id) if act.moderator_id else ""
    facts = [what, f"<t:{act.at:.0f}:R>", by]
    if record.phrase and record.phrase.withdrawn_at:
        facts.append("rolled back")
    return ", ".join(filter(None, facts))


def _phrase_change(change: Change, size: int) -> str:
    if change.import_id:
        return f"**Imported {display.plural(size, 'phrase')}**, import {change.import_id}"
    return change_text(change)


def _other_change(act: Act) -> str:
    verb, noun = {
        "withdrawal": ("Withdrew", "label"),
        "dismissal": ("Dismissed", "card"),
        "reopening": ("Reopened", "card"),
    }[act.what]
    return f"{verb} {f'{noun} {act.first}' if act.size == 1 else display.plural(act.size, noun)}"


async def _suggest_imports(call: Call, typed: str) -> list[tuple[str, int]]:
    found = await imports(call.app, call.server, typed, MOST_CHOICES)
    return [(f"{number}: {name}", number) for number, name in found]


@command(description="Reverse what a moderator did, an import, or everything since a time")
@app_commands.describe(
    moderator="Only this moderator's labels, undos, dismissals and phrases",
    import_number="Only this import",
    since="Only since then: 30m, 2h, 7d, or a UTC time like 2027-01-31 18:00",
)
@app_commands.autocomplete(import_number=suggesting("admin", _suggest_imports))
async def rollback(
    interaction: discord.Interaction,
    moderator: discord.User | None = None,
    import_number: app_commands.Range[int, 1] | None = None,
    since: str | None = None,
) -> None:
    call = await begin(interaction, "admin")
    if not (moderator or import_number or since):
        raise BayeliffError(f"Name a moderator, an import or a time.{await _recent_imports(call)}")
    now = call.app.now()
    start = parse_time(since, now) if since else 0.0
    scope = Scope(now, start, moderator.id if moderator else None, import_number)
    planned, latest = await preview(call.app, call.server, scope, EXAMPLES_SHOWN)
    if not any(planned):
        raise BayeliffError("There is nothing of that to roll back.")

    async def act(call: Call) -> str:
        # From this click's own call: the cog may have been reloaded since the preview.
        return (
            f"Rolled back:{_listed(await roll_back(call.app, call.server, scope, call.member.id))}"
        )

    note = "Labels that these replaced will stand again, and cards that they decided reopen."
    question = f"Roll this back?{_listed(planned)}\n{note if planned.withdrawn else ''}".strip()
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


@command(description="Withdraw every label, and go back to the starter model")
async def reset(interaction: discord.Interaction) -> None:
    call = await begin(interaction, "admin")
    scope = Scope(call.app.now())
    planned, _ = await preview(call.app, call.server, scope, 0)
    if not planned.withdrawn:
        raise BayeliffError("There are no labels to withdraw.")

    async def act(call: Call) -> str:
        by = call.member.id
        count = await labels.withdraw(call.app, call.server, scope.given, by, reopen=False)
        return f"Withdrew {display.plural(count, 'label')}."

    question = (
        f"Withdraw **{display.plural(planned.withdrawn, 'label')}**? The model goes back to the "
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


async def _recent_imports(call: Call) -> str:
    recent = await imports(call.app, call.server, "", EXAMPLES_SHOWN)
    return "".join(f"\nImport {number}: {display.one_line(name, 80)}" for number, name in recent)
