"""What the bot says about teaching: Discord's rule, and what a label did."""

from bayeliff.cog import display
from bayeliff.cog.interactions import Call
from bayeliff.cog.views import Confirm
from bayeliff.store.labels import Entry
from bayeliff.teaching import labels

TRAINING_RULE = (
    "Discord's Developer Policy (rule 21) forbids training a model on message content unless "
    "Discord permits it, and names no exception for moderation. Choosing to learn here is not "
    "that permission. Scoring with the starter model is not training."
)
ONLY_THIS_MESSAGE = (
    "Labelled **abusive**, for this message only. Its words are everyday talk: flagging every "
    "copy would flag many members who mean no harm. Do that only if it is always abuse here."
)


def describe(outcome: labels.Outcome) -> str:
    """What a label did, for the moderator who gave it."""
    entry = outcome.written.entry
    verdict = display.verdict(entry.abusive)
    before, after = (
        display.percent(side.probability) for side in (outcome.written.before, outcome.after)
    )
    if entry.reach == "message":
        return ONLY_THIS_MESSAGE
    if outcome.written.repeat:
        return f"You had already labelled this **{verdict}**, and it counts once. Score: {after}."
    lines = [
        f"Labelled **{verdict}**. Score: {before} {display.ARROW} {after}.",
        f"From now on the same text {'is flagged' if entry.abusive else 'passes'} at any score.",
    ]
    if warning := contradiction(outcome):
        lines.append(warning)
    if not entry.teaches:
        lines.append("Learning is off, so the label is recorded and changes no counts.")
    return "\n".join(lines)


def confirmation(call: Call, outcome: labels.Outcome) -> Confirm | None:
    """The buttons that go with `describe`, when a label on everyday talk awaits a choice."""
    entry = outcome.written.entry

    async def widen(call: Call) -> str:
        return describe(await labels.confirm(call.app, call.server, entry.id))

    if entry.reach != "message":
        return None
    return Confirm(call, "Flag every copy", widen, declined="The label covers that message only.")


def contradiction(outcome: labels.Outcome) -> str | None:
    entry, replaced, _, contradicts = outcome.written
    if replaced and replaced.abusive != entry.abusive:
        return f"This contradicts and replaces {cite(replaced)}."
    if contradicts:
        return "This contradicts earlier labels on similar texts; see `/bayeliff words`."
    return None


def cite(entry: Entry) -> str:
    giver = f", by <@{entry.moderator_id}>" if entry.moderator_id else ""
    return f"label {entry.id} ({display.verdict(entry.abusive)}{giver})"
