"""What the bot says about teaching: Discord's rule, and what a label did."""

from bayeliff.cog import display
from bayeliff.cog.access import can_read
from bayeliff.cog.interactions import Call
from bayeliff.cog.views import Confirm
from bayeliff.scanning.judge import is_of_files
from bayeliff.settings import THRESHOLDS
from bayeliff.store.labels import Entry
from bayeliff.teaching import labels

TRAINING_RULE = (
    "Discord's Developer Policy (rule 21) forbids training a model on message content unless "
    "Discord permits it, and names no exception for moderation. Choosing to learn here is not "
    "that permission. Scoring with the starter model is not training."
)
EVERYDAY_TALK = (
    "Those words are everyday talk: flagging every copy would flag many members who mean no harm. "
    "Do that only if they are always abuse here."
)
READS_AS_ABUSE = "From anyone else it reads as abuse, and is still flagged."
LONGEST_QUOTE = 200


def describe(outcome: labels.Outcome) -> str:
    """What a label did, for the moderator who gave it."""
    entry = outcome.written.entry
    if not entry.key:
        return f"Labelled {_verdict(entry)} (label {entry.id}), for this message only."
    if entry.reach == "message":
        but = "for this message only" if entry.message_id else "but nothing is flagged for it yet"
        return f"Labelled {_verdict(entry)}, {but}. {EVERYDAY_TALK}"
    if outcome.written.repeat:
        return f"You had already labelled this {_verdict(entry)}, and it counts once."
    lines = [
        f"Labelled {_verdict(entry)} (label {entry.id}). {_from_now_on(entry)}",
        _lesson(outcome),
        contradiction(outcome),
    ]
    return "\n".join(filter(None, lines))


def _verdict(entry: Entry) -> str:
    return f"**{display.verdict(entry.abusive)}**" + (
        f", as {display.kind(entry.kind)}" if entry.kind else ""
    )


def _from_now_on(entry: Entry) -> str:
    same = "the same file" if is_of_files(entry.key) else "the same text"
    if entry.abusive:
        where = f", wherever {display.kind(entry.kind)} is watched" if entry.kind else ""
        return f"From now on {same} is flagged at any score{where}."
    stricter = [name for name, value in THRESHOLDS.items() if value < (entry.threshold or 0)]
    but = f", except where the sensitivity is {' or '.join(stricter)}" if stricter else ""
    if entry.reach == "member":
        return f"From now on {same} passes from <@{entry.author_id}> only{but}. {READS_AS_ABUSE}"
    return f"From now on {same} passes{but}."


def _lesson(outcome: labels.Outcome) -> str:
    entry = outcome.written.entry
    if is_of_files(entry.key):
        return "A label on a file teaches no words."
    if not entry.teaches:
        return "Learning is off, so the label is recorded and teaches nothing about other texts."
    was, now = (display.percent(x.probability) for x in (outcome.written.before, outcome.after))
    return f"Its score stays {now}." if was == now else f"Its score went from {was} to {now}."


def confirmation(call: Call, outcome: labels.Outcome) -> Confirm | None:
    """The buttons that go with `describe`, when a label could decide every copy but does not."""
    entry = outcome.written.entry

    async def widen(call: Call) -> str:
        return describe(await labels.confirm(call.app, call.server, entry.id))

    if entry.reach == "text" or not entry.key:
        return None
    name = "Flag every copy" if entry.abusive else "Fine for everyone"
    return Confirm(call, name, widen, declined="Other copies of that text are left as they were.")


def contradiction(outcome: labels.Outcome) -> str | None:
    entry, replaced, before, contradicts = outcome.written
    if replaced and replaced.abusive != entry.abusive:
        return f"This contradicts and replaces {cite(replaced)}."
    if entry.reach == "member" and before.reason == "label" and before.flagged:
        return "This contradicts an earlier label, which still holds for everyone else."
    if contradicts:
        return "This contradicts earlier labels on similar texts; see `/bayeliff words`."
    return None


def cite(entry: Entry) -> str:
    giver = f", by {display.moderator(entry.moderator_id)}" if entry.moderator_id else ""
    return f"label {entry.id} ({display.verdict(entry.abusive)}{giver})"


async def quote(call: Call, entry: Entry) -> str:
    readable = await can_read(call.member, entry.channel_id)
    text = display.one_line(entry.text, LONGEST_QUOTE) if entry.text else "*No text*"
    return f"> {text if readable else display.HIDDEN}"


async def entry_lines(call: Call, entry: Entry) -> str:
    facts = [
        f"**{entry.id}: {display.verdict(entry.abusive)}**",
        entry.kind,
        f"<t:{entry.created_at:.0f}:R>",
        display.moderator(entry.moderator_id) if entry.moderator_id else None,
        f"import {entry.import_id}" if entry.import_id else None,
        None
        if entry.replaced_verdict is None
        else f"was {display.verdict(entry.replaced_verdict)}",
        _standing(entry),
    ]
    return f"{', '.join(filter(None, facts))}\n{await quote(call, entry)}"


def _standing(entry: Entry) -> str | None:
    if entry.withdrawn_at:
        return "withdrawn"
    if entry.reach == "message":
        return "for its message only"
    if not entry.stands:
        return "since replaced"
    if entry.reach == "member":
        return "for its author only"
    return None if entry.teaches else "does not teach"
