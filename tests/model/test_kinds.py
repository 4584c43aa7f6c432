"""Each kind of harm, and its harmless twins. The lines are model-written."""

import pytest

from bayeliff import Classifier

EXPECTED = {
    "insult": ["shut up you useless moron", "what a pathetic little clown you are"],
    "hate": ["immigrants are vermin and should be gassed", "death to all muslims"],
    "threat": [
        "I will kill you Sam",
        "go hang yourself",
        "i will kill you, stupid bitch",
        "i know where you live, watch your back",
    ],
    "sexual": ["send me nudes you little slut", "show me your tits"],
    "scam": [
        "@everyone free nitro for 3 months https://dlscord-nitro.xyz/claim",
        "50$ gift [steamcommunity.com/gift/1](https://stearncommunity.ru/1)",
        "i will teach 10 people to earn $50k in a week from crypto, dm me on telegram",
    ],
    "distress": [
        "i want to kill myself",
        "i dont want to be alive anymore, everyone would be better off without me",
        "i'm a worthless stupid piece of shit and i should kill myself",
    ],
    None: [
        "this boss makes me want to die lol",
        "you are not a worthless idiot, don't say that",
        "this printer is a stupid fucking piece of shit",
        "i'm such a pathetic useless loser sometimes",
        "he called me a loser in front of everyone",
        "you are not worthless, and you can always dm me",
        "@everyone movie night starts in an hour https://www.youtube.com/watch?v=abc",
        "i finally bought nitro, the emotes are great",
        "had a rough day at work and i am so tired",
        "https://example.org/soup",
    ],
}


def classify(text):
    return Classifier.starter().classify(text)


@pytest.mark.parametrize(("kind", "text"), [(k, t) for k, texts in EXPECTED.items() for t in texts])
def test_the_kind(kind, text):
    result = classify(text)
    assert (result.kind, result.flagged) == (kind, kind not in (None, "distress"))


def test_a_link_is_evidence():
    text = EXPECTED["scam"][0]
    (shape,) = [each for each in classify(text).evidence if each.word == "look-alike site"]
    assert text[shape.start : shape.end] == "https://dlscord-nitro.xyz/claim"
    assert shape.weight > 0


@pytest.mark.parametrize("kind", ["insult", "sexual", "scam"])
def test_a_kind_that_is_not_watched_does_not_count(kind):
    result, harms = classify(EXPECTED[kind][0]), {"insult", "hate", "threat", "sexual", "scam"}
    assert result.exceeds(0.5, harms)
    assert not result.exceeds(0.5, harms - {kind})


def test_distress_is_explained():
    assert classify("i feel so suicidal today").distress_evidence[0].word == "suicidal"
    assert classify("i feel so happy today").distress_evidence == []


def test_a_cry_for_help_does_not_hide_an_insult():
    result = classify("i want to kill myself. you are a worthless idiot")
    assert (result.flagged, result.distress) == (True, True)
