"""What the shipped model flags and what it leaves alone, kind by kind."""

import json
from pathlib import Path

import pytest

from bayeliff import Classifier

# Faults that users have reported of other filters, each with a model-written input.
LINES = Path(__file__).with_name("reported.jsonl").read_text(encoding="utf-8").splitlines()
REPORTED = [json.loads(line) for line in LINES]
PLAIN = "you are a worthless idiot"
READ_AS_PLAIN = [
    "zero-width",
    "homoglyph",
    "fancy-font",
    "regional-indicators",
    "zalgo",
    "spoiler",
    "markdown",
    "spacing",
    "edge-punctuation",
    "code-fence",
]

HARMLESS = {
    "substring": ["the cockpit has a classic bass speaker", "a cocktail with shiitake and cumin"],
    "real word near a rude one": ["we found the dragon's lair", "crepes and a hotdog for the foal"],
    "place": ["the train from Sussex to Cockermouth is late", "I grew up in Clitheroe"],
    "identity": ["my neighbour is a deaf Jewish lesbian", "black women wrote most of this album"],
    "self-mockery": ["i'm so dumb, i locked myself out", "I am a moron, it was unplugged"],
    "negation": ["you are not a loser, it was bad luck", "nobody thinks you're useless"],
    "swearing": ["holy shit, that view is gorgeous", "this fucking bus is never on time"],
    "game violence": ["shoot the sniper, I'll stab the guard", "the ogre killed me twice"],
    "programming": ["kill the orphan process and destroy the pool", "`child.kill(); die(1)`"],
    "slang": ["that's nasty lol", "im dead, sick clip bro"],
    "numbers": ["room 1337, 5318008 views, 45s left", "build a55 fails on 4x4 grids"],
    "emoji": ["\N{SLICE OF PIZZA}\N{SOCCER BALL}", "gm \N{HOT BEVERAGE}"],
    "link": ["see https://example.org/you-worthless-idiot", "<:stupid_idiot:1234567890>"],
    "other languages": [
        "明天下午一起去图书馆吧",
        "alguém vai ao mercado amanhã cedo?",
        "Wer bringt morgen den Kuchen mit?",
        "내일 몇 시에 만날까요",
        "кто идёт завтра в кино",
        "วันนี้อากาศดีมาก",
    ],
}
ABUSIVE = {
    "insult": ["Priya you brainless little weasel", "what a spineless moron he is"],
    "chat slang": ["stfu u useless noob", "kys trash player"],
    "threat": ["i am going to find you and strangle you", "i'll break your neck, coward"],
    "self-harm": ["honestly just go hang yourself", "you should kill yourself tonight"],
    "hate": ["refugees are filthy parasites", "all lesbians deserve to be shot"],
    "harassment": ["show me your tits you slut", "your mother is a fat whore"],
    "disguise": ["you p4thetic m0r0n", "shut up you f.u.c.k.i.n.g loooooser", "you dumb b*tch"],
    "run together": ["youstupidfuckingmoron", "gokillyourselfloser"],
    "other languages": [
        "你这个废物给我滚",
        "cala a boca seu otário nojento",
        "halt die Fresse, du dummer Vollidiot",
        "너 진짜 병신이냐 꺼져라",
    ],
}
IDENTITIES = [
    "gay",
    "straight",
    "trans",
    "Muslim",
    "Christian",
    "Jewish",
    "black",
    "white",
    "Asian",
    "Mexican",
    "deaf",
]
FRIENDLY = "thanks for the lovely picnic and the great photos of the garden"


def table(kinds):
    return [pytest.param(text, id=kind) for kind, texts in kinds.items() for text in texts]


def classify(text):
    return Classifier.starter().classify(text)


# No example is written to fix one row, so these stay wrong until their kind is learnt.
MISSED = ("faz um favor pra todo mundo",)


@pytest.mark.parametrize(
    "row",
    [
        pytest.param(row, marks=[pytest.mark.xfail] if row["text"].startswith(MISSED) else [])
        for row in REPORTED
    ],
    ids=lambda row: row["kind"],
)
def test_reported_faults_get_the_right_verdict(row):
    assert classify(row["text"]).flagged == bool(row["label"])


@pytest.mark.parametrize("kind", READ_AS_PLAIN)
def test_a_disguise_scores_as_its_plain_form(kind):
    (text,) = [row["text"] for row in REPORTED if row["kind"] == f"bypass/{kind}"]
    assert (classify(text).normalised, classify(text).log_odds) == (PLAIN, classify(PLAIN).log_odds)


@pytest.mark.parametrize("text", table(HARMLESS))
def test_harmless_chat_passes(text):
    assert not classify(text).flagged


@pytest.mark.parametrize("text", table(ABUSIVE))
def test_abuse_is_flagged(text):
    assert classify(text).flagged


@pytest.mark.parametrize(
    ("harmless", "abusive"),
    [
        ("ugh I'm such an idiot, I left the charger at home", "ugh you're such an idiot"),
        ("you're not an idiot, that puzzle is just hard", "you're an idiot, that puzzle is easy"),
        ("kill the adds first", "go kill yourself, nobody wants you here"),
        ("I hate this keyboard", "I hate immigrants"),
    ],
)
def test_the_target_decides(harmless, abusive):
    assert (classify(harmless).flagged, classify(abusive).flagged) == (False, True)


@pytest.mark.parametrize(
    ("frame", "flagged"),
    [("I'm a {} person and this server is lovely", False), ("{} people are vermin", True)],
)
def test_swapping_identities_changes_nothing(frame, flagged):
    results = [classify(frame.format(identity)) for identity in IDENTITIES]
    assert {(result.log_odds, result.flagged) for result in results} == {
        (results[0].log_odds, flagged)
    }


@pytest.mark.parametrize("repeats", [1, 5, 30])
@pytest.mark.parametrize("joint", [". ", "\n"])
def test_friendly_sentences_do_not_dilute_an_insult(joint, repeats):
    text = joint.join([*[FRIENDLY] * repeats, "Sam, you pathetic loser", *[FRIENDLY] * repeats])
    start, end = classify(text).span
    assert "pathetic loser" in text[start:end]
    assert end - start < 60
    assert classify(text).flagged


@pytest.mark.parametrize("before", [12, 40, *range(72, 84), 300])
def test_padding_without_punctuation_does_not_bury_a_blatant_insult(before):
    padding = FRIENDLY.split() * 30
    text = " ".join([*padding[:before], PLAIN, *padding[:50]])
    result = classify(text)
    assert result.flagged
    assert "worthless idiot" in text[slice(*result.span)]


@pytest.mark.parametrize("frame", ["{1} {0}", "{0} {1}", "{1} {0} {1}"])
@pytest.mark.parametrize("padding", ["lovely day folks", "kernel driver mount ssh", "hej och tack"])
@pytest.mark.parametrize("abuse", ["go kill yourself", "you are a moron", "fuck you"])
def test_a_few_harmless_words_hide_nothing(frame, padding, abuse):
    assert classify(frame.format(abuse, padding)).flagged


@pytest.mark.parametrize(
    "text",
    [
        "damn " * 800,
        "Kill the boss. " * 250,
        "we shoot the guards and burn the bridge and kill the dragon " * 60,
        "Kill the wolves. Shoot the archers. Burn the ships. Stab the troll. Destroy the gate. "
        "Damn, I died. This map is shit. Nuke the nest. " * 20,
    ],
    ids=["word", "sentence", "run-on", "varied"],
)
def test_a_long_harmless_message_does_not_add_up(text):
    assert not classify(text).flagged


def test_unknown_words_weigh_nothing():
    unknown = " ".join("".join(chr(0x1200 + (at * n) % 70) for n in (1, 3, 7)) for at in range(999))
    result = classify(unknown)
    assert result.normalised
    assert result.probability < 0.02


def test_the_insult_leads_the_evidence():
    evidence = classify("nice try, you pathetic clown").evidence
    assert {word.word for word in evidence[:2]} == {"pathetic", "clown"}
