"""The names in ordinary_names.txt are model-written."""

from pathlib import Path

import pytest

from bayeliff.model import Classifier
from bayeliff.scanning import names
from bayeliff.scanning.judge import Judge
from bayeliff.scanning.phrases import Phrasebook
from bayeliff.scanning.post import Post
from bayeliff.scanning.rules import Rules
from bayeliff.scanning.scanner import Scanner
from bayeliff.settings import Settings
from bayeliff.store.cases import Trait

ORDINARY = Path(__file__).with_name("ordinary_names.txt").read_text(encoding="utf-8").splitlines()
RULES = Rules.of(Settings(review_channel_id=9, sensitivity="strict"))


@pytest.fixture
def judge():
    return Judge(Classifier.starter(), phrases=Phrasebook({"purple turnip": True}))


def test_ordinary_names_pass(judge):
    assert len(ORDINARY) > 300
    assert [name for name in ORDINARY if names.abuse_in(name, judge, RULES)] == []


@pytest.mark.parametrize(
    "name",
    [
        "xX_Faggot_Xx",
        "n1gg3r",
        "Faggot123",
        "YouAreAWorthlessIdiot",
        "kys_loser",
        "PurpleTurnip",
    ],
)
def test_plain_abuse_in_a_name_is_found(judge, name):
    assert names.abuse_in(name, judge, RULES)


@pytest.mark.parametrize(
    ("text", "files", "found"),
    [
        ("", ("you_are_a_worthless_idiot.png",), "you are a worthless idiot"),
        ("nice <:PurpleTurnip:123>", (), "Purple Turnip"),
        ("<a:pepe_idiot:123> <:kill:4>", ("IMG_2041.jpg", "dumb-meme.gif", "boss_kill.mp4"), None),
    ],
)
def test_names_of_files_and_emoji_make_a_card_and_no_more(judge, text, files, found):
    post = Post(1, (3, None), 3, 7, "sam", text, attachments=[(name, "") for name in files])
    hits = Scanner().scan(post, judge, RULES)
    expected = [(found, Trait.FILE_NAME | Trait.CARDS_ONLY)] if found else []
    assert [(hit.judgement.text, hit.traits) for hit in hits] == expected


def test_a_display_name_is_read_once_for_each_member_and_name(judge):
    scanner = Scanner()
    speakers = [(7, "Sam"), (7, "PurpleTurnip"), (7, "PurpleTurnip"), (8, "PurpleTurnip")]
    posts = [Post(1, (3, None), 3, who, "sam", "", display_name=name) for who, name in speakers]
    assert [len(scanner.scan(post, judge, RULES)) for post in posts] == [0, 1, 0, 1]
