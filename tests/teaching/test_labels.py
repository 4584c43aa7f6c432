import asyncio
import random

import pytest

from bayeliff.model.training import Trainer
from bayeliff.state.app import App
from bayeliff.store import labels as ledger
from bayeliff.store import servers
from bayeliff.store.labels import Label, Selection
from bayeliff.teaching import labels, retraining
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
    return await app.learner.layer(server)


def rebuilt(app, verdicts):
    return Trainer(app.starter).fit({app.starter.key(t): v for t, v in verdicts.items()})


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
            await labels.withdraw(app, server, Selection(moderator_id=moderator), by=9)
            given = [label for label in given if label[2] != moderator]
        else:
            await retraining.retrain(app, server)
        assert await counts(app, server) == rebuilt(app, {text: v for text, v, _ in given})


async def test_relabelling_and_undoing_twice_restores_the_start(app, server):
    start = await counts(app, server)
    await labels.record(app, server, Label(CALM, True, 7))
    once = await counts(app, server)
    await labels.record(app, server, Label(CALM, False, 7))
    assert (await labels.undo(app, server, 7)).standing.abusive
    assert await counts(app, server) == once != start
    assert (await labels.undo(app, server, 7)).standing is None
    assert await counts(app, server) == start


async def test_a_repeated_label_counts_once(app, server):
    outcomes = [await labels.record(app, server, Label(ABUSE, False, 7)) for _ in range(3)]
    assert [outcome.written.repeat for outcome in outcomes] == [False, True, True]
    assert await counts(app, server) == rebuilt(app, {ABUSE: False})


async def test_a_correction_is_accepted_however_sure_the_model_was(app, server):
    outcome = await labels.record(app, server, Label("thanks, have a lovely evening", True, 7))
    assert outcome.after.probability > outcome.written.before.probability
    assert (outcome.written.before.flagged, outcome.after.flagged) == (False, True)


async def test_with_learning_off_a_label_decides_its_text_and_changes_no_counts(app, server):
    await labels.record(app, server, Label("what a grobnik", True, 7))
    before = await counts(app, server)
    await app.configure(server.id, learn=False)
    for text in (ABUSE, "what a grobnik"):
        outcome = await labels.record(app, server, Label(text, False, 7))
        assert not outcome.after.flagged
        assert outcome.after.probability == outcome.written.before.probability
    assert await counts(app, server) == before


async def test_one_server_never_feels_anothers_labels(app, server):
    other = await app.configure(2, learn=True)
    outcome = await labels.record(app, server, Label(ABUSE, False, 7))
    assert (await app.judge(other)).judge(ABUSE, 0.5).flagged
    assert await labels.withdraw(app, other, Selection(outcome.written.entry.id), by=7) == 0


async def test_a_burst_of_labels_is_kept_whole_and_coalesced(app, server, monkeypatch):
    await app.judge(server)
    fits, fit = [], Trainer.fit
    monkeypatch.setattr(Trainer, "fit", lambda *args: fits.append(1) or fit(*args))
    given = {f"grobnik number {n}": n % 2 == 0 for n in range(30)}
    await asyncio.gather(*(labels.record(app, server, Label(*item, 7)) for item in given.items()))
    assert len(fits) < 15
    assert await counts(app, server) == rebuilt(app, given)


async def reopened_counts(app, server):
    again = await App.open(app.config)
    try:
        judge = await again.judge(again.servers[server.id])
        return await counts(again, again.servers[server.id]), list(judge.precedents)
    finally:
        await again.close()


async def test_a_label_whose_retrain_never_ran_is_learned_at_the_next_start(app, server):
    await app.judge(server)
    async with app.db.write() as tx:
        await labels.write(tx, app, server, Label(CALM, True, 7))
    assert (await reopened_counts(app, server))[0] == rebuilt(app, {CALM: True})


async def test_an_upgrade_normalises_the_labels_again_and_rebuilds(app, server):
    await labels.record(app, server, Label(CALM, True, 7))
    async with app.db.write() as tx:
        await ledger.rekey(tx, server.id, str.upper)
        await servers.set_key_version(tx, server.id, "older")
        await tx.run("UPDATE counts SET version = 'older', layer = x'00'")
    layer, verdicts = await reopened_counts(app, server)
    assert layer == rebuilt(app, {CALM: True})
    assert verdicts == [app.key(CALM)]


async def test_erased_labels_leave_the_file(app, server, db_path):
    await labels.record(app, server, Label("you utter zanzibork", True, 7, author_id=5))
    async with app.db.write() as tx:
        await labels.erase(tx, app, server, Selection(author_id=5))
    assert await counts(app, server) == rebuilt(app, {})
    await app.db.scrub()
    assert not any(b"zanzibork" in path.read_bytes() for path in db_path.parent.iterdir())


async def test_a_wordless_text_cannot_be_labelled(app, server):
    with pytest.raises(labels.WordlessError):
        await labels.record(app, server, Label("<@5>", True, 7))
