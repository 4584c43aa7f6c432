"""What was done to a message or a member, in a line."""

from collections import defaultdict
from collections.abc import Sequence

from bayeliff.cog import display
from bayeliff.store.actions import Action, ActionCount

ACTIONS_SHOWN = 5


def describe_counts(counts: Sequence[ActionCount]) -> str:
    """Failures come last in `counts`, and are the last to be cut."""
    return "\n".join(map(_describe, counts[-ACTIONS_SHOWN:]))


def describe_tried(tried: Sequence[Action]) -> str:
    alike: defaultdict[tuple[str, str | None], list[Action]] = defaultdict(list)
    for action in sorted(tried, key=lambda action: bool(action.problem)):
        alike[action.deed, action.problem].append(action)
    return describe_counts([_count(group) for group in alike.values()])


def _count(group: Sequence[Action]) -> ActionCount:
    _, deed, moderator_id, until, problem = group[0]
    messages = {action.case.message_id for action in group}
    accounts = {action.case.author_id for action in group}
    return ActionCount(deed, False, moderator_id, problem, len(messages), len(accounts), until)


def _describe(count: ActionCount) -> str:
    messages = display.plural(count.messages, "message")
    members = display.plural(count.accounts, "member")
    verb, past, what = {
        "delete": ("delete", "Deleted", messages),
        "timeout": ("time out", "Timed out", members),
        "lift": ("lift", "Lifted", f"the timeout of {members}"),
        "ban": ("ban", "Banned", members),
    }[count.deed]
    if count.problem is None:
        return f"About to {verb} {what} automatically"
    if count.problem:
        return f"**Could not {verb} {what}:** {count.problem}"
    until = f" until <t:{count.until:.0f}:f>" if count.deed == "timeout" else ""
    by = "automatically" if count.automatic else f"by {display.moderator(count.moderator_id)}"
    return f"{past} {what}{until}, {by}"
