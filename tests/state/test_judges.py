"""The ways in which other learning filters have gone wrong, through a server's real ledger."""

import itertools
import random
import string

import pytest

from bayeliff.files import Row
from bayeliff.settings import THRESHOLDS
from bayeliff.teaching.imports import import_rows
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


async def taught(app, server, abusive, fine=()):
    rows = [Row(0, text, True) for text in abusive] + [Row(0, text, False) for text in fine]
    await import_rows(app, server.id, rows, name="labels")
    return await app.judge(server)


def alarms(judge, texts):
    return sum(judge.judge(text, THRESHOLDS["balanced"]).flagged for text in texts)


async def test_five_abusive_labels_and_no_fine_one_leave_calm_chat_alone(app, server):
    assert not alarms(await taught(app, server, INSULTS[-15::3]), [CALM])


async def test_three_hundred_abusive_labels_against_ten_fine_stay_within_the_drift_limit(
    app, server
):
    untaught = alarms(await app.judge(server), CHAT)
    judge = await taught(app, server, INSULTS, [f"good game {number}" for number in range(10)])
    assert len(judge.precedents) == 310
    assert alarms(judge, CHAT) <= 1.5 * untaught


@pytest.mark.parametrize("labels", [[], INSULTS], ids=["new server", "taught"])
async def test_four_thousand_characters_of_unknown_words_accuse_nobody(app, server, labels):
    def babble(letters):
        chance = random.Random(1)
        return " ".join("".join(chance.choices(letters, k=7)) for _ in range(500))

    judge, unseen = await taught(app, server, labels), babble("აბგდევზთ")
    one_word, all_words = (judge.judge(text, 0.5).probability for text in (unseen[:7], unseen))
    assert 0 < all_words == pytest.approx(one_word)
    # Random Latin letters do spell parts of known words.
    assert not alarms(judge, [unseen, babble(string.ascii_lowercase)])
