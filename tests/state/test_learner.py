"""The ways in which other learning filters have gone wrong, through a server's real ledger."""

import asyncio
import itertools
import random
import string
from statistics import fmean

import pytest

from bayeliff.files import Row
from bayeliff.model.layer import Layer
from bayeliff.scanning.judge import Judge
from bayeliff.state import learner
from bayeliff.state.app import App
from bayeliff.store import counts, phrases
from bayeliff.store.connection import StoreError
from bayeliff.store.labels import Label
from bayeliff.teaching import labels
from bayeliff.teaching.transfer import import_rows
from tests.support.community import CALM

# Every text here is model-written.
INSULTS = [
    " ".join(parts)
    for parts in itertools.product(
        ["you are a", "what a", "shut up you", "go home you", "the raid leader is a"],
        ["stupid", "worthless", "useless", "pathetic"],
        ["idiot", "moron", "loser", "clown", "fool"],
        ["", "tonight", "every time"],
    )
]
CHAT = [
    " ".join(parts)
    for parts in itertools.product(
        ["you are", "the raid leader is", "we are", "is anyone"],
        ["online", "at home", "a healer", "up next", "on the way"],
        ["", "tonight", "every time", "i think", "this week"],
    )
]


async def taught(app, server, abusive):
    await import_rows(app, server.id, [Row(0, text, True) for text in abusive], name="labels")
    return await app.judge(server)


def alarms(judge, texts):
    return sum(judge.judge(text, 0.5).flagged for text in texts)


async def test_three_hundred_abusive_labels_hardly_move_chat_that_shares_their_words(app, server):
    judge = await taught(app, server, INSULTS)
    assert len(judge.precedents) == 300
    before, after = (
        fmean(model.classify(text).log_odds for text in CHAT)
        for model in (app.starter, judge.classifier)
    )
    assert 0 < after - before < 1


@pytest.mark.parametrize("labels", [[], INSULTS], ids=["new server", "taught"])
async def test_four_thousand_characters_of_unknown_words_accuse_nobody(app, server, labels):
    def babble(letters):
        chance = random.Random(1)
        return " ".join("".join(chance.choices(letters, k=7)) for _ in range(500))

    judge = await taught(app, server, labels)
    # Random Latin letters do spell parts of known words.
    assert not alarms(judge, [babble("აბგდევზთ"), babble(string.ascii_lowercase)])


async def test_an_import_reaches_a_model_that_was_loading_meanwhile(app, server, monkeypatch):
    every, reading, imported = phrases.every, asyncio.Event(), asyncio.Event()

    async def slow(*arguments):
        reading.set()
        await imported.wait()
        return await every(*arguments)

    async def store(*arguments, store=app.learner.store):
        await store(*arguments)
        asyncio.get_running_loop().call_later(0.05, imported.set)

    monkeypatch.setattr(phrases, "every", slow)
    monkeypatch.setattr(app.learner, "store", store)
    loading = asyncio.create_task(app.judge(server))
    await reading.wait()
    await import_rows(app, server.id, [Row(0, CALM, True)], name="labels")
    await loading
    assert alarms(server.judge, [CALM])


async def test_a_model_that_failed_to_load_is_tried_again_without_a_label(app, server, monkeypatch):
    def locked(*_):
        raise StoreError("locked")

    await import_rows(app, server.id, [Row(0, CALM, True)], name="labels")
    await app.sync()
    with monkeypatch.context() as broken, pytest.raises(StoreError):  # noqa: PT012
        broken.setattr(counts, "every", locked)
        await app.judge(server)
    server.judge = Judge(app.starter, revision=-1)  # as the scanner does meanwhile
    await app.sync()
    assert alarms(server.judge, [CALM])


async def test_a_server_whose_labels_are_unreadable_holds_up_no_other(app, server):
    other = await app.configure(2)
    for each in (server, other):
        await import_rows(app, each.id, [Row(0, CALM, True)], name="labels")
        each.judge = Judge(app.starter, revision=-1)
    async with app.db.write() as tx:
        await tx.run("UPDATE labels SET key = CAST(x'ff' AS TEXT) WHERE server_id = 1")
    with pytest.raises(StoreError, match="restore a backup"):
        await app.learner.refresh(server)
    await app.sync()
    assert alarms(other.judge, [CALM])


@pytest.mark.parametrize("rows_at_once", [1, 7, 5000])
async def test_counts_load_whole_in_pieces_of_any_size(app, server, monkeypatch, rows_at_once):
    monkeypatch.setattr(counts, "CHUNK_ROWS", rows_at_once)
    given = [(text, text in INSULTS, None) for text in [*INSULTS[:20], *CHAT[:20], "小明 😀 4.5"]]
    await import_rows(app, server.id, [Row(0, *label) for label in given], name="labels")
    assert await app.learner.layer(server) == Layer.of(app.starter, given)


async def test_a_recount_leaves_the_writer_free_and_misses_no_label(app, server, monkeypatch):
    monkeypatch.setattr(learner, "CHUNK_ROWS", 50)
    await taught(app, server, INSULTS[:40])
    other, count_labels, countings = await App.open(app.config), app.learner.count_labels, []

    async def interrupted(*arguments):
        await count_labels(*arguments)
        countings.append(arguments)
        if len(countings) == 1:
            async with asyncio.timeout(5):
                await app.configure(2, learn=True)  # which needs the writer
                await labels.record(other, other.servers[server.id], Label(CALM, True))

    async with app.db.write() as tx:
        await tx.run("INSERT INTO counts VALUES (?, 'zebra', 'stale', 1, 0, 1, 0)", (server.id,))
    with monkeypatch.context() as patch:
        patch.setattr(app.learner, "count_labels", interrupted)
        await app.learner.prepare(server, recount=True)
    await other.close()
    given = [(text, True, None) for text in [*INSULTS[:40], CALM]]
    assert await app.learner.layer(server) == Layer.of(app.starter, given)
