"""Drawing a card."""

from typing import NamedTuple

import discord

from bayeliff.cog import display
from bayeliff.cog.desk.case_text import DOT, describe_case
from bayeliff.review.evidence import drivers_of
from bayeliff.review.summary import Summary
from bayeliff.state.app import App
from bayeliff.store.actions import ActionCount
from bayeliff.store.cases import BORROWED, Case, Trait
from bayeliff.store.rulings import Verdict

# Characters of text. Escaping can double them, and an embed's description holds 4,096.
ROOM_FOR_ONE = 1000
ROOM_FOR_SEVERAL = 160
ACTIONS_SHOWN = 5
REPORTERS_SHOWN = 5

VEILED = "*The text is hidden here. Press Show.*"
BUTTON_PREFIX = "bayeliff:card"
VERDICTS: dict[str, Verdict] = {"abusive": "abusive", "fine": "fine", "dismiss": "dismissed"}

_SPOT_CHECK = "Spot check: not flagged, "
_TITLES = {
    "report": "Reported by a member",
    "near": f"{_SPOT_CHECK}but near the threshold",
    "random": f"{_SPOT_CHECK}picked at random",
}
_REASONS = {
    "label": "A moderator labelled this text abusive.",
    "phrase": "It holds an always-flag phrase.",
}
_COLOURS = {
    "open": discord.Colour.orange(),
    "abusive": discord.Colour.red(),
    "fine": discord.Colour.green(),
}


class Drawing(NamedTuple):
    embed: discord.Embed
    view: discord.ui.View


def draw(app: App, summary: Summary, hidden: list[Case]) -> Drawing:
    """The texts of the `hidden` cases, and the words in them, stay off the card."""
    card = summary.card
    colour = _COLOURS.get(card.state, discord.Colour.light_grey())
    embed = discord.Embed(title=title(summary), description=_body(summary, hidden), colour=colour)
    fields = {
        "Score": _score(summary, hidden),
        "Earlier": display.plural(summary.earlier, "confirmed case") if summary.earlier else "",
        "Reported by": display.listing([f"<@{i}>" for i in summary.reporters], REPORTERS_SHOWN),
        "Actions": "\n".join(map(describe_action, summary.actions[:ACTIONS_SHOWN])),
        "Before you decide": _cautions(summary),
        "Decision": _decision(app, summary),
    }
    for name, value in fields.items():
        if value:
            embed.add_field(name=name, value=value, inline=False)
    return Drawing(embed.set_footer(text=f"Card {card.id}"), _buttons(summary, hidden))


def title(summary: Summary) -> str:
    totals = summary.totals
    if not summary.samples:
        return "Closed"
    if totals.messages == 1:
        return _TITLES.get(summary.card.source, "Likely abuse")
    name = "Raid" if summary.is_raid else "Likely abuse"
    accounts = f" from {totals.accounts:,} accounts" if totals.accounts > 1 else ""
    return f"{name}: {totals.messages:,} messages{accounts}"


def _room(summary: Summary) -> int:
    return ROOM_FOR_ONE if len(summary.samples) == 1 else ROOM_FOR_SEVERAL


def _body(summary: Summary, hidden: list[Case]) -> str:
    if not summary.samples:
        return "This case has expired or was erased, and its text is no longer kept."
    room = _room(summary)
    parts = [
        describe_case(case, room, VEILED if case in hidden else None) for case in summary.samples
    ]
    return "\n\n".join(filter(None, [*parts, _extent(summary)]))


def _extent(summary: Summary) -> str:
    totals, facts = summary.totals, []
    if summary.card.source == "flood":
        facts.append("Too many unrelated flags came at once, so they share this card.")
    if more := totals.texts - len(summary.samples):
        facts.append(f"And {display.plural(more, 'other text')}; a verdict teaches only the above.")
    if totals.channels > 1:
        facts.append(f"In {totals.channels} channels.")
    if totals.deleted and totals.messages > 1:
        facts.append(f"{totals.deleted:,} of {totals.messages:,} deleted.")
    return " ".join(facts)


def _score(summary: Summary, hidden: list[Case]) -> str:
    if not summary.samples:
        return ""
    worst = max(summary.samples, key=lambda case: case.score)
    prefix = "Up to " if summary.totals.texts > 1 else ""
    score = f"{prefix}**{display.percent(summary.card.score)}**"
    words = [] if worst in hidden else display.summed(drivers_of(worst))
    return DOT.join(filter(None, [score, _REASONS.get(worst.reason), display.weighed(words)]))


def _cautions(summary: Summary) -> str:
    if summary.card.state != "open":
        return ""
    borrowed = any(case.traits & BORROWED for case in summary.samples)
    cautions = {
        "Fine lets these words pass from anyone. To clear only the sender, Dismiss.": borrowed,
        "A sender here asked to be erased, so their case goes once it is decided. "
        "Delete or time out first.": summary.totals.erasing,
    }
    return "\n".join(caution for caution, applies in cautions.items() if applies)


def describe_action(tally: ActionCount) -> str:
    messages = display.plural(tally.messages, "message")
    members = display.plural(tally.accounts, "member")
    verb, past, what = {
        "delete": ("delete", "Deleted", messages),
        "timeout": ("time out", "Timed out", members),
        "lift": ("lift", "Lifted", f"the timeout of {members}"),
        "ban": ("ban", "Banned", members),
    }[tally.kind]
    if tally.problem is None:
        return f"About to {verb} {what} automatically"
    if tally.problem:
        return f"**Could not {verb} {what}:** {tally.problem}"
    until = f" until <t:{tally.until:.0f}:f>" if tally.kind == "timeout" else ""
    return (
        f"{past} {what}{until}, {'automatically' if tally.automatic else _by(tally.moderator_id)}"
    )


def _by(moderator_id: int | None) -> str:
    return f"by <@{moderator_id}>" if moderator_id else "by a moderator"


def _decision(app: App, summary: Summary) -> str:
    card = summary.card
    if card.state == "open":
        return ""
    if card.state == "expired":
        return "**Expired** without a decision"
    line = f"**{card.state.capitalize()}**, {_by(card.decided_by)}"
    server = app.servers.get(card.server_id)
    if card.state == "dismissed" or not (server and server.judge and summary.samples):
        return line
    if not app.learns(server):
        return f"{line}{DOT}learning is off"
    case = summary.samples[0]
    now = server.judge.judge(case.text, server.settings.threshold()).probability
    return f"{line}{DOT}score {display.percent(case.score)} {display.ARROW} {display.percent(now)}"


def _buttons(summary: Summary, hidden: list[Case]) -> discord.ui.View:
    view = discord.ui.View(timeout=None)
    styles = {"abusive": discord.ButtonStyle.danger, "fine": discord.ButtonStyle.success}
    for row, names in enumerate([_verdicts(summary, hidden), _punishments(summary)]):
        for verb, label in names.items():
            style = styles.get(verb, discord.ButtonStyle.secondary)
            custom_id = f"{BUTTON_PREFIX}:{verb}:{summary.card.id}"
            if verb in VERDICTS:  # so that a click never judges a text that came after it was drawn
                custom_id += f":{len(summary.samples)}"
            view.add_item(discord.ui.Button(label=label, style=style, custom_id=custom_id, row=row))
    # Clicks are routed by their id, so discord.py need not keep the view.
    view.stop()
    return view


def _verdicts(summary: Summary, hidden: list[Case]) -> dict[str, str]:
    if not summary.samples:
        return {}
    verbs = list(VERDICTS) if summary.card.state == "open" else ["undo"]
    cut = any(len(case.text) > _room(summary) for case in summary.samples)
    if hidden or cut or summary.totals.messages > 1:
        verbs.append("show")
    return {verb: verb.capitalize() for verb in verbs}


def _punishments(summary: Summary) -> dict[str, str]:
    totals, names = summary.totals, {}
    if not summary.samples or summary.card.state in ("fine", "dismissed"):
        return {}
    several = totals.messages > 1
    if totals.deleted < totals.messages or summary.samples[0].traits & Trait.SPLIT:
        names["delete"] = "Delete all" if several else "Delete"
    if totals.accounts:
        names["timeout"] = "Time out all" if totals.accounts > 1 else "Time out"
    if totals.accounts and several:
        names["ban"] = "Ban all" if totals.accounts > 1 else "Ban"
    return names
