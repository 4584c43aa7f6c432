"""Raids, crowds and distress: which cases end up on one card, and in what order cards come."""

import pytest

from bayeliff.review import summary
from bayeliff.review.filing import MOST_CARDS_A_MINUTE
from bayeliff.review.verdicts import Moderator
from bayeliff.store import cards, rulings
from bayeliff.store.cases import Trait
from bayeliff.store.labels import Selection
from tests.support.community import ABUSE
from tests.support.desk import dismiss, file, file_raid


async def open_cards(app):
    """The messages on each open card."""
    rows = await app.db.reader.all(
        "SELECT group_concat(cases.message_id) FROM cards JOIN cases ON card_id = cards.id "
        "WHERE state = 'open' GROUP BY cards.id"
    )
    return sorted(sorted(map(int, ids.split(","))) for (ids,) in rows)


async def test_a_raids_card_holds_the_raid_and_nothing_else(app, server):
    now = 1e9
    await file(app, server, 1, "a quarrel", author_id=1, at=now - 5, joined_at=1e6)
    await file(app, server, 2, "a scout", author_id=2, at=now - 60, joined_at=now - 61)
    await file(app, server, 3, "i give up", author_id=3, at=now, joined_at=now, kind="distress")
    raid = await file_raid(app, server)
    await file(app, server, 4, "another quarrel", author_id=4, at=now, joined_at=1e6)
    assert await open_cards(app) == [[1], [2, *raid], [3], [4]]
    with pytest.raises(summary.GoneError, match="now on card"):
        await Moderator(app, server, 9).decide(2, "abusive", [])


async def test_a_cry_for_help_in_a_crowd_never_turns_a_raid_into_a_distress_card(app, server):
    raid = await file_raid(app, server)
    await file(app, server, 1, "help", at=1e9, joined_at=1e9, kind="distress", reason="crowd")
    assert await open_cards(app) == [[1], raid]


async def test_a_busy_minute_among_settled_members_is_no_raid(app, server):
    for number in range(12):
        await file(app, server, number, f"fool {number}", author_id=number, at=1e9, joined_at=1e6)
    assert len(await open_cards(app)) == 12


async def test_a_crowd_takes_in_a_message_that_already_had_a_card(app, server):
    await file(app, server, 1, "fool, see the link", author_id=1)
    for number in (2, 1, 3):
        await file(app, server, number, "the link", author_id=number, reason="crowd", crowd=5)
    assert await open_cards(app) == [[1, 2, 3]]


@pytest.mark.parametrize(("verdict", "count"), [("fine", 0), ("dismissed", 0), ("abusive", 1)])
async def test_a_crowd_that_was_let_pass_makes_no_new_card(app, server, verdict, count):
    await file(app, server, 1, "the link", reason="crowd", crowd=5)
    await Moderator(app, server, 9).decide(1, verdict, [])
    await file(app, server, 2, "the link", author_id=2, at=60, reason="crowd", crowd=5)
    assert len(await open_cards(app)) == count


async def test_distress_never_shares_a_card_with_its_authors_abuse(app, server):
    for number, kind in enumerate(["insult", "distress", "insult", "distress"]):
        await file(app, server, number, f"text {number}", kind=kind)
    assert await open_cards(app) == [[0, 2], [1, 3]]


async def test_a_flood_of_distress_cannot_bury_the_channel(app, server):
    for number in range(30):
        await file(app, server, number, f"text {number}", author_id=number, kind="distress")
    assert len(await open_cards(app)) == MOST_CARDS_A_MINUTE


async def test_a_display_name_is_filed_once_whatever_message_it_is_seen_on(app, server):
    filed = [await file(app, server, number, traits=Trait.NAME) for number in (1, 2)]
    assert filed[0].id == filed[1].id != (await file(app, server, 1)).id


async def test_the_queue_goes_by_urgency_and_then_by_score(app, server):
    kinds = {"insult": 0.9, "scam": 0.99, "sexual": 0.7, "distress": 0.1, "threat": 0.6}
    for number, (kind, score) in enumerate(kinds.items()):
        await file(app, server, number, kind, author_id=number, kind=kind, score=score)
    listed = await cards.open_ids(app.db.reader, server.id)
    assert [list(kinds)[card_id - 1] for card_id in listed] == [
        "distress",
        "threat",
        "sexual",
        "scam",
        "insult",
    ]


@pytest.mark.parametrize(("owner", "left"), [(False, [[1], [2]]), (True, [[2]])])
async def test_a_sweep_leaves_distress_and_ones_own_cards(app, server, owner, left):
    await file(app, server, 1, ABUSE, author_id=9)
    await file(app, server, 2, "i give up", author_id=2, kind="distress")
    await file(app, server, 3, "fool", author_id=3)
    assert await dismiss(app, server, [1, 2, 3], 9, owner=owner) == 3 - len(left)
    assert await open_cards(app) == left
    await Moderator(app, server, 8).undo(3)
    assert [3] in await open_cards(app)


async def test_a_sweep_touches_no_other_server(app, server):
    other = await app.configure(5, review_channel_id=6)
    await file(app, other, 1, server_id=5)
    assert await dismiss(app, server, [1], 9) == 0


async def test_a_rollback_reverses_a_moderators_dismissals_and_undos(app, server):
    rogue, colleague = 8, 9
    for number in (1, 2, 3):
        await file(app, server, number, f"fool {number}", author_id=number)
    await dismiss(app, server, [1, 2], colleague)
    await Moderator(app, server, rogue).undo(2)
    await dismiss(app, server, [2, 3], rogue)
    acts = server.id, Selection(moderator_id=rogue, since=0, until=app.now())
    assert await rulings.count_changes(app.db.reader, *acts) == 3
    async with app.change(server) as tx:
        assert await rulings.roll_back(tx, *acts, 7, app.now()) == 3
    decided = await app.db.reader.all("SELECT state, decided_by FROM cards ORDER BY id")
    assert decided == [("dismissed", colleague), ("dismissed", colleague), ("open", None)]
