"""Asking for actions, for a moderator or for the bot, and keeping how they went.

Every action is stored in the transaction of its cause. `cog/desk/action_runner.py` then does it.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from bayeliff.errors import BayeliffError
from bayeliff.review import policy
from bayeliff.review.policy import Account
from bayeliff.settings import Settings
from bayeliff.state.app import DAY, App, Server
from bayeliff.store import actions, cards, cases, records, rulings
from bayeliff.store.actions import Action, ActionKind
from bayeliff.store.cases import NO_MESSAGE, Case, Trait
from bayeliff.store.connection import Connection

TIMEOUTS = {600: "10 minutes", 3600: "1 hour", DAY: "1 day", 7 * DAY: "1 week", 28 * DAY: "28 days"}
# A first case gets the first; each earlier one moves a step along. Longer ones take a choice.
LADDER = tuple(TIMEOUTS)[:3]

OVERTURNS = 3
VERDICTS_WATCHED = 10
CASES_PREVIEWED = 2000


def next_timeout(strikes: int) -> int:
    return LADDER[min(strikes, len(LADDER) - 1)]


async def fitting_timeout(db: Connection, case: Case) -> int | None:
    """The author's next step on the ladder. None for a webhook, or if they may be the victim."""
    (facts,) = await records.facts(db, [case])
    if case.traits & Trait.WEBHOOK or policy.protection(case, facts) not in (None, "staff"):
        return None
    _, strikes = await records.earlier_cards(db, case)
    return next_timeout(strikes)


async def plan(tx: Connection, settings: Settings, case: Case) -> None:
    """Queue what follows from a new case without a click. It may reveal a wave's earlier ones."""
    now = case.created_at
    if case.reason == "spree" and (by := await actions.spree_deleted_by(tx, case)):
        await actions.add(tx, [Action(case, "delete", now, by)])
        return
    if settings.auto_action == "off":
        return
    wave = await policy.wave_of(tx, [case])
    raiders = policy.raiders_in(wave)
    earlier = [each for each in wave if each.author_id in raiders and each.id != case.id]
    fresh = [c for c in (*earlier, case) if not c.verdict and c.created_at >= settings.auto_since]
    waiting = await actions.without(tx, fresh, actions.AUTOMATIC)
    for each, facts in zip(waiting, await records.facts(tx, waiting), strict=True):
        if signs := policy.automatic_signs(each, facts, raiders, settings):
            deletion = Action(each, "delete", now, automatic=True, signs=signs)
            due = [deletion]
            if settings.auto_action == "timeout" and not each.traits & Trait.WEBHOOK:
                _, strikes = await records.earlier_cards(tx, each)
                due.append(deletion._replace(kind="timeout", seconds=next_timeout(strikes)))
            await actions.add(tx, due)


async def preview(app: App, server: Server, settings: Settings) -> tuple[int, Counter[str | None]]:
    """How many decided cases were looked at, and the verdicts of those that would be hit."""
    decided = await records.decided(app.db.reader, server.id, CASES_PREVIEWED)
    raiders = {each for wave in policy.waves(decided) for each in policy.raiders_in(wave)}
    known = await records.facts(app.db.reader, decided)
    return len(decided), Counter(
        case.verdict
        for case, facts in zip(decided, known, strict=True)
        if policy.automatic_signs(case, facts, raiders, settings)
    )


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


async def applicable(db: Connection, found: Sequence[Case], kind: ActionKind) -> list[Case]:
    """The cases that this action can still be done to."""
    found = [case for case in found if case.verdict != "fine" and case.kind != "distress"]
    if kind != "delete":
        return [case for case in found if not case.traits & Trait.WEBHOOK]
    # A split text counts as deleted when any one of its pieces is.
    left = [case for case in found if not case.deleted or case.traits & Trait.SPLIT]
    return await actions.without(
        db, [c for c in left if not c.traits & NO_MESSAGE], actions.DELETED
    )


async def punish(tx: Connection, found: Sequence[Case], like: Action) -> None:
    """Queue an action `like` this for each message, or once for each member."""
    subjects = await applicable(tx, found, like.kind)
    if like.kind != "delete":
        subjects = list({case.author_id: case for case in reversed(subjects)}.values())
    await actions.add(tx, [like._replace(case=case) for case in await _stored(tx, subjects)])


async def delete_and_time_out(
    tx: Connection, found: Sequence[Case], by: int, seconds: int, now: float
) -> None:
    """One click, for one member. Its timeout never shortens one that is running."""
    if len({case.author_id for case in found if not case.traits & Trait.WEBHOOK}) > 1:
        raise BayeliffError("Another account has just joined this card. Look again.")
    await punish(tx, found, Action(found[0], "delete", now, by))
    if seconds:
        await punish(tx, found, Action(found[0], "timeout", now, by, seconds=seconds))


async def take_back(tx: Connection, card_id: int, by: int, now: float, since: float = 0) -> None:
    """Lift a card's timeouts that moderators have given since then, and call off what waits."""
    timed_out = await actions.timed_out_by_card(tx, card_id, now, manual_since=since)
    await actions.cancel(tx, card_id, since)
    await lift(tx, timed_out, by, now)


async def lift(
    tx: Connection, of: Iterable[Case], by: int, now: float, *, any_timeout: bool = False
) -> None:
    await actions.add(tx, [Action(each, "lift", now, by, replaces=any_timeout) for each in of])


async def keep_choices(tx: Connection, listed: Sequence[Account]) -> None:
    """A moderator's choice lasts for the card."""
    await _stored(tx, [account.cases[0] for account in listed if account.facts.choice])
    await records.set_ticked(tx, [(account.cases[0], account.facts.choice) for account in listed])


async def _stored(tx: Connection, found: Sequence[Case]) -> list[Case]:
    """A wave's unflagged message gets a case, with no text, once a moderator picks its author."""
    stored, new = [case for case in found if case.id], [case for case in found if not case.id]
    for case in new:
        known = await cases.of_message(tx, case.server_id, case.message_id)
        on_card = next((each for each in known if each.card_id == case.card_id), None)
        stored.append(on_card or await cases.add(tx, case))
    await rulings.settle(tx, {case.card_id for case in new})
    return stored


async def next_due(app: App, server: Server, sizes: Mapping[str, int]) -> list[Action]:
    """The next batch that is still wanted. The bot makes amends before anything else."""
    db = app.db.reader
    if wronged := await actions.wrongly_timed_out(db, server.id, app.now()):
        async with app.db.write() as tx:
            await actions.add(tx, [Action(c, "lift", app.now(), automatic=True) for c in wronged])
    while due := await actions.due(db, server.id, app.now(), sizes):
        async with app.db.write() as tx:
            if not await actions.drop_pointless(tx, due, server.settings.auto_action, app.now()):
                break
    return due


async def record(app: App, server: Server, tried: Sequence[Action]) -> None:
    """Store how a batch went, and have its cards say so."""
    now = app.now()
    async with app.db.write() as tx:  # not `app.change`, which would wait for the model
        for action in tried:
            if action.problem == "" and action.kind in ("timeout", "lift"):
                end = action.until if action.kind == "timeout" else None
                await actions.end_timeouts(tx, action.case, now, end or now)
        await actions.save(tx, tried)
    app.on_change(server.id)
