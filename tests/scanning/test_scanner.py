"""The rules that need more than one post, without Discord."""

import gc
import itertools

import pytest

from bayeliff.model import Classifier
from bayeliff.scanning import sightings
from bayeliff.scanning.judge import Judge
from bayeliff.scanning.post import SECOND, Post
from bayeliff.scanning.rules import Rules
from bayeliff.scanning.scanner import Scanner
from bayeliff.settings import Settings

PASTED = "this place now belongs to the purple turnip brigade"
LINK = "https://flowers.example/a"
START = 1000 * SECOND


def scan(texts, *, scanner=None, authors=None, gap=1, judge=None, **settings):
    scanner, judge = scanner or Scanner(), judge or Judge(Classifier.starter())
    rules = Rules.of(Settings(review_channel_id=9, **settings))
    posts = (
        Post(START + number * gap * SECOND, (3, None), 3, author, "name", text)
        for number, (author, text) in enumerate(
            zip(authors or itertools.count(), texts, strict=False)
        )
    )
    return [hit for post in posts for hit in scanner.scan(post, judge, rules)]


@pytest.mark.parametrize(
    ("text", "crowd"),
    [
        (PASTED, True),
        (LINK, True),
        (f"hi {LINK}", True),
        ("discord.gg/turnips", True),
        ("@everyone turnips are here", True),
        ("turnip brigade " * 20, True),
        ("gg", False),
        ("F", False),
        ("", False),
        ("\N{PARTY POPPER}" * 30, False),
        ("!daily", False),
        ("good morning everyone", False),
        ("Happy birthday Sam, hope you have a really great day today!", False),
        ("welcome to the server <@123>, make sure you read the rules", False),
        ("feliz cumpleaños Ana, que lo pases muy bien con tu familia", False),
        ("祝你生日快乐，希望你今天过得开心", False),
        ("お誕生日おめでとうございます！", False),
        ("加油加油中国队加油", False),
        ("这个服务器已经被我们占领了快来加入", True),
        ("LET'S GO RED TEAM LET'S GO", False),
        ("we will we will rock you", False),
        ("I believe that we will win", False),
        ("it's coming home, it's coming home, it's coming, football's coming home", False),
        ("https://tenor.com/view/wave-hello-123", False),
        ("https://discord.com/channels/1/2/3", False),
    ],
)
def test_which_crowds_make_a_card(text, crowd):
    hits = [hit for hit in scan([text] * 30) if hit.crowd]
    assert [hit.post.author_id for hit in hits] == (list(range(30)) if crowd else [])
    assert len({hit.crowd for hit in hits}) == crowd


@pytest.mark.parametrize(
    "options",
    [
        {"authors": itertools.cycle(range(4))},
        {"gap": 16},
        {"ignored_kinds": frozenset({"scam"})},
    ],
    ids=["four accounts", "too slowly", "advertising allowed"],
)
def test_what_is_no_crowd(options):
    assert not scan([PASTED, LINK] * 6, **options)
    assert not scan([PASTED] * 12, **options)


def test_nobody_is_given_words_that_they_did_not_write():
    texts = [
        f"{word} {LINK}" for word in ("roses", "tulips", "daisies", "irises", "tulips", "figs")
    ]
    shown = [hit.judgement.text for hit in scan(texts)]
    assert shown == [LINK, texts[1], LINK, LINK, *texts[4:]]


def reachable_text(root):
    seen, found, queue = set(), [], [root]
    while queue:
        thing = queue.pop()
        if isinstance(thing, str):
            found.append(thing)
        elif id(thing) not in seen and not isinstance(thing, type):
            seen.add(id(thing))
            queue += gc.get_referents(thing)
    return " ".join(found)


def test_no_text_is_left_in_memory_after_the_short_windows():
    scanner = Scanner()
    scan([PASTED, "turnip", f"turnips {LINK}"], scanner=scanner)
    assert "turnip" in reachable_text(scanner)
    scanner.forget_old(START + 20 * SECOND)
    assert not any(word in reachable_text(scanner) for word in ("turnip", "flowers"))


def test_sightings_are_bounded_and_forgotten(monkeypatch):
    monkeypatch.setattr(sightings, "MOST_DIGESTS", 3)
    monkeypatch.setattr(sightings, "MOST_SIGHTINGS", 4)
    seen = sightings.Sightings()
    for digest in [*range(1, 10), *[0] * 9]:
        seen.add(digest, Post(START, (), 3, 7, "", ""))
    assert [len(list(seen.since(digest, 0))) for digest in (0, 1, 9)] == [4, 0, 1]
    for minutes in (6, 12):
        seen.forget_old(START + minutes * 60 * SECOND)
    assert not list(seen.since(0, 0))
