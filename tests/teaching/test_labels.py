import asyncio
import random

import pytest

from bayeliff.errors import BayeliffError
from bayeliff.model.counts import Counts
from bayeliff.model.layer import Layer
from bayeliff.state.app import App
from bayeliff.store import servers
from bayeliff.store.labels import Label, Selection
from bayeliff.teaching import insight, labels, phrases
from tests.support.community import ABUSE, CALM

TEXTS = [
    ABUSE,
    CALM,
    "you absolute grobnik",
    "nice shot from so far away",
    "what a grobnik",
    "gg team and see you later",
    "你真是个杠头",
]


async def counts(app, server):
    """The stored rows, which the live model must match."""
    columns = "feature, text, abusive, fine, abusive_mass, fine_mass"
    sql = f"SELECT {columns} FROM counts WHERE server_id = ?"
    live, stored = (await app.judge(server)).layer, Layer(app.starter)
    stored.update(rows := set(await app.db.reader.all(sql, (server.id,))))
    assert live == stored
    return rows


async def withdraw(app, server, selection):
    async with app.change(server) as tx:
        return await labels.mark_withdrawn(tx, app, server, selection, by=9)


def rebuilt(app, verdicts):
    fresh = Counts(app.starter)
    fresh.add((text, abusive, None) for text, abusive in verdicts.items())
    return set(fresh.rows())


async def test_an_operator_can_select_a_word(app, server):
    for text, abusive in [("what a grobnik", True), ("grobnik again", True), ("grobnik", False)]:
        await labels.record(app, server, Label(text, abusive, 7))
    sql = "SELECT abusive, fine FROM counts WHERE feature = 'word' AND text = 'grobnik'"
    assert await app.db.reader.all(sql) == [(2, 1)]


@pytest.mark.parametrize("seed", range(5))
async def test_counts_depend_only_on_the_labels_that_stand(app, server, seed):
    chance = random.Random(seed)
    given = []  # (text, verdict, moderator), oldest first
    for _ in range(25):
        moderator, roll = chance.randint(1, 3), chance.random()
        own = [index for index, label in enumerate(given) if label[2] == moderator]
        if roll < 0.65:
            label = (chance.choice(TEXTS), chance.random() < 0.5, moderator)
            spelling = chance.choice([str.upper, str.lower, "{}!".format])(label[0])
            await labels.record(app, server, Label(spelling, *label[1:]))
            if [other for other in given if other[0] == label[0]][-1:] != [label]:
                given.append(label)
        elif roll < 0.85 and own:
            await labels.undo(app, server, moderator)
            del given[own[-1]]
        elif roll < 0.92:
            await withdraw(app, server, Selection(moderator_id=moderator))
            given = [label for label in given if label[2] != moderator]
        else:
            await insight.retrain(app, server)
        assert await counts(app, server) == rebuilt(app, {text: v for text, v, _ in given})


async def test_relabelling_and_undoing_twice_restores_the_start(app, server):
    start = await counts(app, server)
    await labels.record(app, server, Label(CALM, True, 7))
    once = await counts(app, server)
    await labels.record(app, server, Label(CALM, False, 7))
    assert not (await labels.undo(app, server, 7)).abusive
    assert await counts(app, server) == once != start
    assert (await labels.undo(app, server, 7)).abusive
    assert await counts(app, server) == start


async def test_a_repeated_label_counts_once(app, server):
    outcomes = [await labels.record(app, server, Label(ABUSE, False, 7)) for _ in range(3)]
    assert [outcome.repeat for outcome in outcomes] == [False, True, True]
    assert await counts(app, server) == rebuilt(app, {ABUSE: False})


async def test_a_correction_is_accepted_however_sure_the_model_was(app, server):
    outcome = await labels.record(app, server, Label("thanks, have a lovely evening", True, 7))
    after = labels.judge_copy(server, outcome.entry)
    assert after.probability > outcome.before.probability
    assert (outcome.before.flagged, after.flagged) == (False, True)


@pytest.mark.parametrize(("abusive", "still_taught"), [(True, True), (False, False)])
async def test_with_learning_off_a_label_teaches_nothing_and_ends_what_it_overturns(
    app, server, abusive, still_taught
):
    await labels.record(app, server, Label("what a grobnik", True, 7))
    before = await counts(app, server)
    await app.configure(server.id, learn=False)
    written = await labels.record(app, server, Label(ABUSE, False, 7))
    assert not labels.judge_copy(server, written.entry).flagged
    await labels.record(app, server, Label("what a grobnik", abusive, 8))
    assert await counts(app, server) == (before if still_taught else set())
    await labels.undo(app, server, 8)
    assert await counts(app, server) == before


async def test_one_server_never_feels_anothers_labels(app, server):
    other = await app.configure(2, learn=True)
    outcome = await labels.record(app, server, Label(ABUSE, False, 7))
    assert (await app.judge(other)).judge(ABUSE, 0.5).flagged
    assert await withdraw(app, other, Selection(outcome.entry.id)) == 0


async def test_labels_and_phrases_change_the_live_model_in_place(app, server):
    layer = (await app.judge(server)).layer
    given = {f"grobnik number {n}": n % 2 == 0 for n in range(30)}
    await asyncio.gather(*(labels.record(app, server, Label(*item, 7)) for item in given.items()))
    await phrases.edit(app, server, "purple turnip", True, 7)
    assert server.judge.layer is layer
    assert await counts(app, server) == rebuilt(app, given)


async def test_a_failed_change_leaves_the_counts_as_they_were(app, server):
    async def fail_after_a_label():
        async with app.change(server) as tx:
            await labels.write(tx, app, server, Label(CALM, True, 7), owner=False)
            raise BayeliffError

    with pytest.raises(BayeliffError):
        await fail_after_a_label()
    await labels.record(app, server, Label(ABUSE, False, 7))
    assert await counts(app, server) == rebuilt(app, {ABUSE: False})
    assert list(server.judge.precedents) == [ABUSE]


@pytest.fixture
async def other_process(app, server):
    again = await App.open(app.config)
    yield again, again.servers[server.id]
    await again.close()


async def test_another_process_takes_in_a_label(app, server, other_process):
    other, its_server = other_process
    await other.judge(its_server)
    await labels.record(app, server, Label(CALM, True, 7))
    await other.sync()
    assert await counts(other, its_server) == rebuilt(app, {CALM: True})


async def test_an_upgrade_gives_new_keys_and_counts(app, server, other_process):
    await labels.record(app, server, Label(CALM, True, 7))
    async with app.db.write() as tx:
        await tx.run("UPDATE labels SET key = upper(key)")
        await servers.set_key_version(tx, server.id, "older")
        await tx.run("UPDATE counts SET text = text || '!'")
    other, its_server = other_process
    assert list((await other.judge(its_server)).precedents) == [CALM]
    assert await counts(other, its_server) == rebuilt(app, {CALM: True})


async def test_a_stored_label_on_a_link_covers_its_spellings_after_an_upgrade(
    app, server, other_process
):
    await labels.record(app, server, Label("see discord.com/invite/abc", True, 7))
    async with app.db.write() as tx:
        await tx.run("UPDATE labels SET key = 'see <discord.com/invite/abc>'")
        await servers.set_key_version(tx, server.id, "older")
    other, its_server = other_process
    judge = await other.judge(its_server)
    for link in ("discord.com/invite/abc", "https://discord.gg/%61bc"):
        assert judge.judge(f"see {link}", 0.5).reason == "label"


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM counts WHERE text = 'raid'",
        "UPDATE counts SET abusive_mass = -5 WHERE feature = 'letters'",
        "UPDATE counts SET fine = 'many' WHERE text = 'raid'",
        "DELETE FROM counts",
        "DELETE FROM counts WHERE feature = 'letters'",
        "DELETE FROM counts WHERE feature = 'labels'",
        "UPDATE counts SET text = x'ff00' WHERE text = 'raid'",
        "UPDATE counts SET text = CAST(x'ff' AS TEXT) WHERE text = 'raid'",
    ],
)
async def test_damaged_counts_are_made_again(app, server, other_process, damage):
    await labels.record(app, server, Label(CALM, True, 7))
    async with app.db.write() as tx:
        await tx.run(damage)
    other, its_server = other_process
    await other.judge(its_server)
    assert await counts(other, its_server) == rebuilt(app, {CALM: True})


async def test_a_withdrawn_labels_words_leave_the_counts(app, server):
    await labels.record(app, server, Label("you utter zanzibork", True, 7, kind="insult"))
    await labels.undo(app, server, 7)
    assert await counts(app, server) == set()


async def test_a_wordless_text_cannot_be_labelled(app, server):
    with pytest.raises(BayeliffError, match="no words"):
        await labels.record(app, server, Label("<@5>", True, 7))
