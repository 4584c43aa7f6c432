"""Automatic actions: when they apply, what they would have done, and when they stop."""

from typing import NamedTuple

from bayeliff.review.sanctions import DELETIONS_AT_ONCE, MEMBERS_AT_ONCE, next_timeout
from bayeliff.settings import Settings
from bayeliff.state.app import DAY, App
from bayeliff.state.server import Server
from bayeliff.store import actions, cards, records
from bayeliff.store.actions import Action
from bayeliff.store.cases import DOUBTFUL, NO_MESSAGE, Case, Trait
from bayeliff.store.connection import Connection
from bayeliff.store.records import Coverage

# These words may not be the sender's own, or were put together by the bot.
_UNSURE = DOUBTFUL | NO_MESSAGE | Trait.FILE_NAME | Trait.SPLIT | Trait.PROXIED
SPARED = _UNSURE | Trait.STAFF | Trait.CARDS_ONLY
# From then on a member's flags only make cards, until a moderator has confirmed one.
SETTLED_DAYS = 7

# Actions that were turned on before there were kinds hit only what the bot could find then.
EARLY_KINDS = ("insult", "hate")
EARLY_LANGUAGES = ("en", "de", "pt", "zh", "ko")
EARLY_SPARED = SPARED | Trait.APP | Trait.WEBHOOK

OVERTURNS = 3
VERDICTS_WATCHED = 10


class Preview(NamedTuple):
    """Of a server's decided cases, how many of each verdict some settings would have hit."""

    decided: int
    abusive: int
    fine: int
    dismissed: int


def reach(settings: Settings) -> Coverage:
    times = SETTLED_DAYS * DAY, DAY
    if settings.auto_kinds is None:
        return Coverage(settings.auto_threshold, EARLY_KINDS, EARLY_LANGUAGES, EARLY_SPARED, *times)
    return Coverage(
        settings.auto_threshold, settings.auto_kinds - {"distress"}, None, SPARED, *times
    )


async def plan(tx: Connection, settings: Settings, case: Case) -> bool:
    """Store the actions due for a new case, in its own transaction so that they happen once."""
    if settings.auto_action == "off" or not await records.in_reach(tx, case, reach(settings)):
        return False
    due = [Action(case, "delete")]
    if settings.auto_action == "timeout" and not case.traits & Trait.WEBHOOK:
        _, strikes = await records.earlier_cards(tx, case)
        due.append(Action(case, "timeout", until=case.created_at + next_timeout(strikes)))
    await actions.save(tx, due, case.created_at)
    return True


async def next_due(app: App, server: Server) -> list[Action]:
    """The next few of one deed. Making amends comes first, then what stops the most harm."""
    db = app.db.reader
    while due := (
        await actions.to_lift(db, server.id, app.now(), MEMBERS_AT_ONCE)
        or await actions.due(db, server.id, "delete", DELETIONS_AT_ONCE)
        or await actions.due(db, server.id, "timeout", MEMBERS_AT_ONCE)
    ):
        unwanted = [action for action in due if not _still_wanted(app, server, action)]
        if not unwanted:
            break
        async with app.change(server) as tx:
            await actions.cancel(tx, unwanted)
            await cards.touch(tx, {action.case.card_id for action in unwanted})
    return due


def _still_wanted(app: App, server: Server, action: Action) -> bool:
    if action.deed == "lift":
        return True
    settings, case = server.settings, action.case
    enabled = settings.auto_action in ("timeout", action.deed)
    chosen = (case.kind or "insult") in reach(settings).kinds
    over = action.until is not None and action.until <= app.now()
    return enabled and chosen and not over and case.verdict in (None, "abusive")


async def preview(app: App, server: Server, settings: Settings) -> Preview:
    found = await records.verdicts_in_reach(app.db.reader, server.id, reach(settings))
    hits = (found.get(verdict, (0, 0))[1] for verdict in Preview._fields[1:])
    return Preview(sum(decided for decided, _ in found.values()), *hits)


async def stop_if_overturned(app: App, server: Server) -> None:
    if server.settings.auto_action == "off":
        return
    since = server.settings.auto_since
    states = await actions.recent_automatic_states(
        app.db.reader, server.id, since, VERDICTS_WATCHED
    )
    if states.count("fine") < OVERTURNS:
        return
    await app.configure(server.id, auto_action="off")
    async with app.change(server) as tx:
        notice = (
            f"**Automatic actions have switched themselves off:** moderators overturned "
            f"{states.count('fine')} of the last {len(states)}. Cards still come. "
            "`/bayeliff-admin actions` turns them on again."
        )
        await cards.add_notice(tx, server.id, notice)
