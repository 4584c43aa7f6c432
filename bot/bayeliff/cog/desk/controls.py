"""A card's two rows of buttons. Each holds the card's number and no state."""

from collections.abc import Iterator
from typing import NamedTuple

import discord
from discord import ButtonStyle

from bayeliff.review.sanctions import TIMEOUTS
from bayeliff.review.summary import Summary
from bayeliff.store.cases import NO_MESSAGE, Trait

BUTTON_PREFIX = "bayeliff:card"


class Control(NamedTuple):
    verb: str
    label: str
    style: ButtonStyle = ButtonStyle.secondary
    disabled: bool = False
    seen: str = ""  # what the card showed, so that a late click never acts on something else


def view_of(summary: Summary, now: float) -> discord.ui.View:
    view = discord.ui.View(timeout=None)
    rows = [_deciding(summary), _acting(summary, now)] if summary.samples else []
    for row, controls in enumerate(rows):
        for verb, label, style, disabled, seen in controls:
            custom_id = f"{BUTTON_PREFIX}:{verb}:{summary.card.id}{seen}"
            view.add_item(
                discord.ui.Button(
                    label=label, style=style, custom_id=custom_id, disabled=disabled, row=row
                )
            )
    # Clicks are routed by their id, so discord.py need not keep the view.
    view.stop()
    return view


def _deciding(summary: Summary) -> Iterator[Control]:
    """A used button stays where it is, disabled, so that a double click lands on nothing."""
    decided, texts = summary.card.state != "open", f":{len(summary.samples)}"
    if summary.is_distress:
        yield Control("dismiss", "Close", ButtonStyle.primary, decided, texts)
    else:
        if seconds := summary.next_timeout:
            deletes = _can_delete(summary) or (decided and _has_messages(summary))
            label = f"Abusive{' + delete' * deletes} + time out {TIMEOUTS[seconds]}"
            yield Control("punish", label, ButtonStyle.danger, decided, f"{texts}:{seconds}")
        yield Control("abusive", "Abusive", ButtonStyle.danger, decided, texts)
        yield Control("fine", "Fine", ButtonStyle.success, decided, texts)
        yield Control("dismiss", "Dismiss", ButtonStyle.secondary, decided, texts)
    yield Control("undo", "Undo") if decided else Control("kind", "Change kind")


def _acting(summary: Summary, now: float) -> Iterator[Control]:
    totals = summary.totals
    if summary.card.state in ("open", "abusive") and not summary.is_distress:
        everyone = " all" * (totals.accounts > 1)
        if _has_messages(summary):
            label = "Delete all" if totals.messages > 1 else "Delete"
            yield Control("delete", label, disabled=not _can_delete(summary))
        if totals.accounts:
            yield Control("timeout", f"Time out{everyone}")
            yield Control("ban", f"Ban{everyone}")
    yield Control("show", "Show")
    if summary.has_timeout(now):
        yield Control("lift", "Lift timeout")


def _has_messages(summary: Summary) -> bool:
    samples = summary.samples
    return summary.totals.texts > len(samples) or any(not c.traits & NO_MESSAGE for c in samples)


def _can_delete(summary: Summary) -> bool:
    """A split text counts as deleted when any one of its pieces is."""
    split = any(case.traits & Trait.SPLIT for case in summary.samples)
    return _has_messages(summary) and (summary.totals.deleted < summary.totals.messages or split)
