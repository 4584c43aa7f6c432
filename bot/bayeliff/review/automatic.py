"""Automatic actions: when they apply, what they would have done, and when they stop."""

from typing import NamedTuple

from bayeliff.settings import Settings
from bayeliff.state.app import App
from bayeliff.state.server import Server
from bayeliff.store import actions, cards, cases, notices
from bayeliff.store.actions import Action
from bayeliff.store.cases import BORROWED, Case, Trait
from bayeliff.store.connection import Connection

# A first case gets the first; each earlier one moves a step along.
TIMEOUTS = {"10 minutes": 600, "1 hour": 3600, "1 day": 86_400}
# These words may not be the sender's own, or were put together by the bot.
SPARED = BORROWED | Trait.STAFF | Trait.SPLIT | Trait.TITLE

OVERTURNS = 3
VERDICTS_WATCHED = 10

DELETIONS_AT_ONCE = 100
MEMBERS_AT_ONCE = 10


class Preview(NamedTuple):
    """Of a server's decided cases, how many of each verdict a threshold would have hit."""

    decided: int
    abusive: int
    fine: int
    dismissed: int


async def plan(tx: Connection, settings: Settings, case: Case) -> bool:
    """Store the actions due for a new case, in its own transaction so that they happen once."""
    if settings.auto_action == "off" or case.score <= settings.auto_threshold:
        return False
    if case.traits & SPARED:
        return False
    due = [Action(case, "delete")]
    if settings.auto_action == "timeout" and not case.traits & Trait.WEBHOOK:
        lengths = list(TIMEOUTS.values())
        step = min(await cases.earlier_cards(tx, case, or_automatic=True), len(lengths) - 1)
        due.append(Action(case, "timeout", until=case.created_at + lengths[step]))
    await actions.save(tx, due)
    return True


async def next_due(app: App, server: Server) -> list[Action]:
    """The next few of one kind. Making amends comes first, then what stops the most harm."""
    db = app.db.reader
    while due := (
        await actions.to_lift(db, server.id, app.now(), MEMBERS_AT_ONCE)
        or await actions.due(db, server.id, "delete", DELETIONS_AT_ONCE)
        or await actions.due(db, server.id, "timeout", MEMBERS_AT_ONCE)
    ):
        unwanted = [action for action in due if not _still_wanted(app, server, action)]
        if not unwanted:
            break
        async with app.db.write() as tx:
            await actions.cancel(tx, unwanted)
            await cards.touch(tx, {action.case.card_id for action in unwanted})
    return due


def _still_wanted(app: App, server: Server, action: Action) -> bool:
    if action.kind == "lift":
        return True
    enabled = server.settings.auto_action in ("timeout", action.kind)
    over = action.until is not None and action.until <= app.now()
    return enabled and not over and action.case.verdict in (None, "abusive")


async def record(app: App, tried: list[Action]) -> None:
    """Store how actions went, a moderator's or the bot's, and have their cards say so."""
    async with app.db.write() as tx:
        await actions.save(tx, tried)
        await cards.touch(tx, {action.case.card_id for action in tried})


async def preview(app: App, server: Server, threshold: float) -> Preview:
    found = await actions.verdicts_above(app.db.reader, server.id, threshold, SPARED)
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
    async with app.db.write() as tx:
        notice = (
            f"**Automatic actions have switched themselves off:** moderators overturned "
            f"{states.count('fine')} of the last {len(states)}. Cards still come. "
            "`/bayeliff-admin actions` turns them on again."
        )
        await notices.add(tx, server.id, notice)
