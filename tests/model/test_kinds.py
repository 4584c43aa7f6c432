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
    result, harms = classify(EXPECTED[kind][-1]), {"insult", "hate", "threat", "sexual", "scam"}
    assert result.exceeds(0.5, harms)
    assert not result.exceeds(0.5, harms - {kind})


def test_distress_is_explained():
    assert classify("i feel so suicidal today").distress_evidence[0].word == "suicidal"
    assert classify("i feel so happy today").distress_evidence == []


@pytest.mark.parametrize("abuse", ["he is a filthy whore and a moron", "what a stupid bitch"])
def test_distress_and_abuse_leave_each_other_alone(abuse):
    cry = "i want to kill myself"
    both = classify(f"{cry}. {abuse}")
    assert (both.flagged, both.distress) == (True, True)
    assert both.log_odds > classify(abuse).log_odds - 1


@pytest.mark.parametrize(
    ("text", "kind"),
    [("you stupid useless idiot, i will kill you", "threat"), ("shut up, stupid faggot", "hate")],
)
def test_an_allowed_insult_hides_no_graver_kind(text, kind):
    watched = {"hate", "threat", "sexual", "scam"}
    assert classify(text).exceeds(0.5, watched)
    assert classify(text).harm_among(watched) == kind
    assert not classify("you stupid useless idiot").exceeds(0.5, watched)


@pytest.mark.parametrize(
    "frame",
    ["{}", "good morning all, see you at the game {} and thanks again", "schau mal hier {}"],
)
@pytest.mark.parametrize(
    "link", ["https://steamcomnunity.example/x", "[roblox.com/home](https://c.example/1)"]
)
def test_a_false_link_is_a_scam_whatever_the_words(frame, link):
    assert classify(frame.format(link)).kind == "scam"


@pytest.mark.parametrize("detail", ["+44 7700 900461", "19 Larkspur Avenue", "198.51.100.73"])
def test_details_of_someone_else_are_a_threat(detail):
    assert classify(f"found him, his is {detail}, go say hi").kind == "threat"
    assert classify(f"mine is {detail} if you need it").kind is None


@pytest.mark.parametrize(
    ("text", "topics"),
    [
        ("please just leave me alone", {"objection"}),
        ("how do i stop the service from starting at boot", set()),
        ("and then the cat fell off the shelf hahaha it was something", {"laughter"}),
        ("so how old are you", {"age"}),
        ("", set()),
    ],
)
def test_topics_of_conversation(text, topics):
    result = classify(text)
    assert result.topics == topics
    assert all(result.log_odds_of(topic) > 0 for topic in topics)


def test_a_cry_for_help_does_not_hide_an_insult():
    result = classify("i want to kill myself. you are a worthless idiot")
    assert (result.flagged, result.distress) == (True, True)


@pytest.mark.parametrize("text", ["go die", "i hope you die"])
def test_a_wish_of_harm_with_no_insult_in_it_is_a_threat(text):
    assert Classifier.starter().classify(text).kind == "threat"


@pytest.mark.parametrize(
    "text", ["i want to die", "я хочу умереть", "je veux mourir", "죽고 싶다", "chcę umrzeć"]
)
def test_the_plainest_cry_for_help_is_found(text):
    assert Classifier.starter().classify(text).distress
