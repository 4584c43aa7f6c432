"""Which cases share a card, and what happens to them while the database is unwritable."""

import pytest

from bayeliff import privacy
from bayeliff.review.filing import MOST_CARDS_A_MINUTE
from bayeliff.review.verdicts import Moderator
from bayeliff.store.cases import Trait
from tests.support.desk import file, file_raid


@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        ([("a fool", 1, 0), ("A FOOL!", 2, 299), ("a fool", 3, 598)], [1, 1, 1]),
        ([("a fool", 1, 0), ("a fool", 2, 301)], [1, 2]),
        ([("a fool", 1, 0), ("a clown", 1, 60), ("a toad", 2, 61)], [1, 1, 2]),
    ],
    ids=["one text", "too late", "one author"],
)
async def test_folding(app, server, messages, expected):
    filed = [
        await file(app, server, number, text, author_id=author, at=at)
        for number, (text, author, at) in enumerate(messages)
    ]
    assert [case.card_id for case in filed] == expected


async def test_servers_share_no_card(app, server):
    other = await app.configure(5, review_channel_id=6)
    assert (await file(app, server, 1)).card_id != (await file(app, other, 2, server_id=5)).card_id


async def test_a_raid_shares_one_card_for_as_long_as_it_lasts(app, server):
    for minute in range(10):
        await file_raid(app, server, at=1e9 + 60 * minute, first=100 * minute + 1)
    assert await app.db.reader.all("SELECT count(DISTINCT card_id) FROM cases") == [(1,)]


async def test_a_webhooks_many_names_cannot_bury_the_channel(app, server):
    for number in range(30):
        await file(app, server, number, f"fool {number}", author_name=f"name {number}")
    assert await app.db.reader.value("SELECT count(*) FROM cards") == MOST_CARDS_A_MINUTE


@pytest.mark.parametrize(
    ("first", "second", "count"),
    [(Trait.TITLE, 0, 2), (0, Trait.TITLE, 1), (Trait.TITLE, Trait.TITLE, 1)],
)
async def test_a_title_never_stands_in_for_its_post(app, server, first, second, count):
    filed = [await file(app, server, 9, traits=traits) for traits in (first, second)]
    assert len({case.id for case in filed}) == count
    assert len({case.card_id for case in filed}) == 1


async def test_old_cards_go_only_once_they_have_no_cases(app, server):
    for number in (1, 2):
        await file(app, server, number, f"fool {number}", author_id=number)
    await Moderator(app, server, 5).decide(2, "abusive", [])
    app.now = lambda: 100 * 86_400
    await privacy.expire(app, None)
    async with app.db.write() as tx:
        await tx.run("UPDATE cards SET shown = revision")
    await privacy.prune(app)
    assert await app.db.reader.all("SELECT id FROM cards") == [(2,)]
