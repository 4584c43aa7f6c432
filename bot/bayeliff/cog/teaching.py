"""What the bot says about teaching: Discord's rule, and what a label did."""

from bayeliff.cog import display
from bayeliff.store.labels import Entry
from bayeliff.teaching import labels

TRAINING_RULE = (
    "Discord's Developer Policy (rule 21) forbids training a model on message content unless "
    "Discord permits it, and names no exception for moderation. Choosing to learn here is not "
    "that permission. Scoring with the starter model is not training."
)


def describe(outcome: labels.Outcome) -> str:
    """What a label did, for the moderator who gave it."""
    entry = outcome.written.entry
    verdict = display.verdict(entry.abusive)
    before, after = (display.percent(side.probability) for side in (outcome.before, outcome.after))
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


def contradiction(outcome: labels.Outcome) -> str | None:
    entry, replaced = outcome.written
    if replaced and replaced.abusive != entry.abusive:
        return f"This contradicts and replaces {cite(replaced)}."
    if outcome.contradicts:
        return "This contradicts earlier labels on similar texts; see `/bayeliff words`."
    return None


def cite(entry: Entry) -> str:
    giver = f", by <@{entry.moderator_id}>" if entry.moderator_id else ""
    return f"label {entry.id} ({display.verdict(entry.abusive)}{giver})"
