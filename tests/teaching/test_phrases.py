import pytest

from bayeliff.scanning.judge import Judge
from bayeliff.teaching.phrases import set_phrase
from tests.support.community import ABUSE


@pytest.mark.parametrize(
    ("text", "flagged"),
    [
        ("pass the purple turnip please", True),
        ("pass the PURPLE   tur\N{ZERO WIDTH SPACE}nip", True),
        ("pass the purple ||tur||nip", True),
        ("pass the purpl3 t u r n i p", True),
        ("pass the purple turnips", False),
        ("the turnip is purple", False),
    ],
)
def test_an_always_flag_phrase_matches_whole_words_through_disguises(app, text, flagged):
    judge = Judge(app.starter, phrases={"purple turnip": True})
    assert judge.judge(text, 0.5).flagged == flagged


def test_a_never_flag_phrase_does_not_excuse_the_rest(app):
    judge = Judge(app.starter, phrases={"you stupid idiot": False})
    assert app.starter.classify("play You Stupid Idiot next").flagged
    assert not judge.judge("play You Stupid Idiot next", 0.5).flagged
    text = f"play you stupid idiot next. {ABUSE}"
    judgement = judge.judge(text, 0.5)
    assert judgement.flagged
    assert judgement.result.evidence[0].start >= text.index(ABUSE)


async def test_a_phrase_has_one_rule_and_stays_out_of_the_counts(app, server):
    before = await app.learner.layer(server)
    await set_phrase(app, server, "Purple turnip", False)
    await set_phrase(app, server, "purple turnip!", True)
    assert server.judge.judge("a purple turnip", 0.5).reason == "phrase"
    assert await app.learner.layer(server) == before
    await set_phrase(app, server, "PURPLE TURNIP", None)
    assert not server.judge.judge("a purple turnip", 0.5).flagged
