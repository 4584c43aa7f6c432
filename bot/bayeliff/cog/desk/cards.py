"""Drawing a card."""

from typing import NamedTuple

import discord

from bayeliff.cog import display
from bayeliff.cog.desk.exhibits import DOT, exhibit
from bayeliff.moderation.app import App
from bayeliff.moderation.dossier import Dossier
from bayeliff.moderation.evidence import drivers_of
from bayeliff.store.actions import Tally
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


def draw(app: App, dossier: Dossier, hidden: list[Case]) -> Drawing:
    """The texts of the `hidden` cases, and the words in them, stay off the card."""
    card = dossier.card
    colour = _COLOURS.get(card.state, discord.Colour.light_grey())
    embed = discord.Embed(title=title(dossier), description=_body(dossier, hidden), colour=colour)
    fields = {
        "Score": _score(dossier, hidden),
        "Earlier": display.plural(dossier.earlier, "confirmed case") if dossier.earlier else "",
        "Reported by": display.listing([f"<@{i}>" for i in dossier.reporters], REPORTERS_SHOWN),
        "Actions": "\n".join(map(describe_action, dossier.actions[:ACTIONS_SHOWN])),
        "Before you decide": _cautions(dossier),
        "Decision": _decision(app, dossier),
    }
    for name, value in fields.items():
        if value:
            embed.add_field(name=name, value=value, inline=False)
    return Drawing(embed.set_footer(text=f"Card {card.id}"), _buttons(dossier, hidden))


def title(dossier: Dossier) -> str:
    totals = dossier.totals
    if not dossier.samples:
        return "Closed"
    if totals.messages == 1:
        return _TITLES.get(dossier.card.kind, "Likely abuse")
    name = "Raid" if dossier.is_raid else "Likely abuse"
    accounts = f" from {totals.accounts:,} accounts" if totals.accounts > 1 else ""
    return f"{name}: {totals.messages:,} messages{accounts}"


def _room(dossier: Dossier) -> int:
    return ROOM_FOR_ONE if len(dossier.samples) == 1 else ROOM_FOR_SEVERAL


def _body(dossier: Dossier, hidden: list[Case]) -> str:
    if not dossier.samples:
        return "This case has expired or was erased, and its text is no longer kept."
    room = _room(dossier)
    parts = [exhibit(case, room, VEILED if case in hidden else None) for case in dossier.samples]
    return "\n\n".join(filter(None, [*parts, _extent(dossier)]))


def _extent(dossier: Dossier) -> str:
    totals, facts = dossier.totals, []
    if dossier.card.kind == "flood":
        facts.append("Too many unrelated flags came at once, so they share this card.")
    if more := totals.texts - len(dossier.samples):
        facts.append(f"And {display.plural(more, 'other text')}; a verdict teaches only the above.")
    if totals.channels > 1:
        facts.append(f"In {totals.channels} channels.")
    if totals.deleted and totals.messages > 1:
        facts.append(f"{totals.deleted:,} of {totals.messages:,} deleted.")
    return " ".join(facts)


def _score(dossier: Dossier, hidden: list[Case]) -> str:
    if not dossier.samples:
        return ""
    worst = max(dossier.samples, key=lambda case: case.score)
    prefix = "Up to " if dossier.totals.texts > 1 else ""
    score = f"{prefix}**{display.percent(dossier.card.score)}**"
    words = [] if worst in hidden else display.summed(drivers_of(worst))
    return DOT.join(filter(None, [score, _REASONS.get(worst.reason), display.weighed(words)]))


def _cautions(dossier: Dossier) -> str:
    if dossier.card.state != "open":
        return ""
    borrowed = any(case.traits & BORROWED for case in dossier.samples)
    cautions = {
        "Fine lets these words pass from anyone. To clear only the sender, Dismiss.": borrowed,
        "A sender here asked to be erased, so their case goes once it is decided. "
        "Delete or time out first.": dossier.totals.erasing,
    }
    return "\n".join(caution for caution, applies in cautions.items() if applies)


def describe_action(tally: Tally) -> str:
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


def _decision(app: App, dossier: Dossier) -> str:
    card = dossier.card
    if card.state == "open":
        return ""
    if card.state == "expired":
        return "**Expired** without a decision"
    line = f"**{card.state.capitalize()}**, {_by(card.decided_by)}"
    server = app.servers.get(card.server_id)
    if card.state == "dismissed" or not (server and server.judge and dossier.samples):
        return line
    if not app.learns(server):
        return f"{line}{DOT}learning is off"
    case = dossier.samples[0]
    now = server.judge.judge(case.text, server.settings.threshold()).probability
    return f"{line}{DOT}score {display.percent(case.score)} {display.ARROW} {display.percent(now)}"


def _buttons(dossier: Dossier, hidden: list[Case]) -> discord.ui.View:
    view = discord.ui.View(timeout=None)
    styles = {"abusive": discord.ButtonStyle.danger, "fine": discord.ButtonStyle.success}
    for row, names in enumerate([_verdicts(dossier, hidden), _punishments(dossier)]):
        for verb, label in names.items():
            style = styles.get(verb, discord.ButtonStyle.secondary)
            custom_id = f"{BUTTON_PREFIX}:{verb}:{dossier.card.id}"
            if verb in VERDICTS:  # so that a click never judges a text that came after it was drawn
                custom_id += f":{len(dossier.samples)}"
            view.add_item(discord.ui.Button(label=label, style=style, custom_id=custom_id, row=row))
    # Clicks are routed by their id, so discord.py need not keep the view.
    view.stop()
    return view


def _verdicts(dossier: Dossier, hidden: list[Case]) -> dict[str, str]:
    if not dossier.samples:
        return {}
    verbs = list(VERDICTS) if dossier.card.state == "open" else ["undo"]
    cut = any(len(case.text) > _room(dossier) for case in dossier.samples)
    if hidden or cut or dossier.totals.messages > 1:
        verbs.append("show")
    return {verb: verb.capitalize() for verb in verbs}


def _punishments(dossier: Dossier) -> dict[str, str]:
    totals, names = dossier.totals, {}
    if not dossier.samples or dossier.card.state in ("fine", "dismissed"):
        return {}
    several = totals.messages > 1
    if totals.deleted < totals.messages or dossier.samples[0].traits & Trait.SPLIT:
        names["delete"] = "Delete all" if several else "Delete"
    if totals.accounts:
        names["timeout"] = "Time out all" if totals.accounts > 1 else "Time out"
    if totals.accounts and several:
        names["ban"] = "Ban all" if totals.accounts > 1 else "Ban"
    return names
