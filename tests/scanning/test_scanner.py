"""The rules that need more than one post, without Discord."""

import gc
import itertools
from types import FunctionType

import msgspec
import pytest

from bayeliff.model import Classifier
from bayeliff.scanning.judge import Judge
from bayeliff.scanning.post import DISCORD_EPOCH, SECOND, Post
from bayeliff.scanning.rules import Rules
from bayeliff.scanning.scanner import Scanner
from bayeliff.settings import Settings

PASTED = "this place now belongs to the purple turnip brigade"
LINK = "https://flowers.example/a"
PICTURE = "", ("5000:800x600:image/png",)
START = 1000 * SECOND
CHANNELS = [(3, None), (4, None), (5, None)]
ONE_ACCOUNT = {"authors": itertools.repeat(7), "places": CHANNELS}


def scan(texts, *, scanner=None, authors=None, places=((3, None),), gap=1, days=0, **settings):
    """A text may come with files, as a pair. Its author has been a member for `days`."""
    scanner, judge = scanner or Scanner(), Judge(Classifier.starter())
    settings, hits = Settings(review_channel_id=9, **settings), []
    senders = zip(authors or itertools.count(), itertools.cycle(places), texts, strict=False)
    for number, (author, place, content) in enumerate(senders):
        text, files = (content, ()) if isinstance(content, str) else content
        post = Post(START + number * gap * SECOND, place, place[0], author, "name", text)
        post.files, post.joined_at = files, DISCORD_EPOCH + 1000 - days * 86_400
        hits += scanner.scan(post, judge, Rules.of(settings, place))
    return hits


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        (LINK, "always"),
        (f"hi {LINK}", "always"),
        ("discord.gg/turnips", "always"),
        ("bit.ly/abc12", "always"),
        (PICTURE, "always"),
        ("@everyone", "always"),
        ("@everyone turnips are here", "always"),
        ("turnip brigade " * 20, "always"),
        (f"{PASTED}, and there is nothing that anybody can do about it", "always"),
        (PASTED, "from new members"),
        ("Happy birthday Sam, hope you have a really great day today!", "from new members"),
        ("welcome to the server <@123>, make sure you read the rules", "from new members"),
        ("feliz cumpleaños Ana, que lo pases muy bien con tu familia", "from new members"),
        ("祝你生日快乐，希望你今天过得开心", "from new members"),
        ("这个服务器已经被我们占领了快来加入", "from new members"),
        ("gg", "never"),
        ("F", "never"),
        ("", "never"),
        ("\N{PARTY POPPER}" * 30, "never"),
        ("!daily", "never"),
        ("good morning everyone", "never"),
        ("お誕生日おめでとうございます！", "never"),
        ("加油加油中国队加油", "never"),
        ("LET'S GO RED TEAM LET'S GO", "never"),
        ("we will we will rock you", "never"),
        ("I believe that we will win", "never"),
        ("it's coming home, it's coming home, it's coming, football's coming home", "never"),
        ("https://tenor.com/view/wave-hello-123", "never"),
        ("https://discord.com/channels/1/2/3", "never"),
    ],
)
def test_which_repeats_are_a_crowd_or_a_spree(text, counts):
    for options, found in [
        ({"days": 0}, counts != "never"),
        ({"days": 30}, counts == "always"),
        (ONE_ACCOUNT, counts == "always"),
    ]:
        hits = [hit for hit in scan([text] * 30, **options) if hit.crowd]
        assert [hit.post.id for hit in hits] == [START + n * SECOND for n in range(30 * found)]
        assert len({hit.crowd for hit in hits}) == found
        assert all((hit.reason == "spree") == (options is ONE_ACCOUNT) for hit in hits)


@pytest.mark.parametrize(
    "options",
    [
        {"places": CHANNELS[:1]},
        {"places": CHANNELS[:2]},
        {"places": [(thread, 3, None) for thread in (10, 11, 12)]},
        {"gap": 61},
        {"watched_overrides": {3: {"scam": False}}},
    ],
    ids=["an album", "two channels", "one forum", "too slowly", "advertising allowed in one"],
)
@pytest.mark.parametrize("content", [PICTURE, LINK, "turnip brigade " * 20], ids=len)
def test_what_is_no_spree(content, options):
    assert not scan([content] * 9, **ONE_ACCOUNT | options)


def test_a_new_link_each_time_hides_no_pasted_text():
    texts = [f"{'turnip brigade ' * 20} {LINK}?to={n}" for n in range(3)]
    assert [hit.reason for hit in scan(texts, **ONE_ACCOUNT)] == ["spree"] * 3


def test_posts_without_words_are_not_all_alike():
    assert not scan([*(f"{LINK}{n}" for n in range(6)), "@everyone"])


def test_a_spree_needs_only_one_file_in_common():
    contents = [(f"look {n}", (f"{n}:1x1:image/png", *PICTURE[1])) for n in range(3)]
    assert [hit.reason for hit in scan(contents, **ONE_ACCOUNT)] == ["spree"] * 3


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
    assert shown == texts


def reachable_text(root):
    seen, found, queue = set(), [], [root]
    while queue:
        thing = queue.pop()
        if isinstance(thing, str):
            found.append(thing)
        elif isinstance(thing, Post):  # which the collector does not look into
            queue += msgspec.structs.astuple(thing)
        elif id(thing) not in seen and not isinstance(thing, type | FunctionType):
            seen.add(id(thing))
            queue += gc.get_referents(thing)
    return " ".join(found)


def test_no_text_is_left_in_memory_after_twelve_minutes():
    scanner = Scanner()
    scan([PASTED, "turnip", f"turnips {LINK}"], scanner=scanner)
    assert "turnip" in reachable_text(scanner)
    for minutes in (6, 12):
        scanner.forget_old(START + minutes * 60 * SECOND)
    assert not any(word in reachable_text(scanner) for word in ("turnip", "flowers"))


def test_memory_is_bounded(monkeypatch):
    monkeypatch.setattr("bayeliff.scanning.memory.MOST_POSTS", 10)
    monkeypatch.setattr("bayeliff.scanning.scanner.MOST_NEWCOMERS", 3)
    scanner = Scanner()
    scan([f"message {number}" for number in range(100)], scanner=scanner)
    assert (len(scanner.recent.posts), len(scanner.newcomers)) == (20, 3)
    scan(["turnip " * 500] * 2, scanner=scanner)
    assert len(scanner.recent.posts) == 2
