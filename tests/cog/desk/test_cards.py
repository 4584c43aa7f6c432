"""Whatever members write, a card shows it literally and stays within Discord's limits."""

import json

import pytest

from bayeliff.cog import display
from bayeliff.cog.desk import cards
from bayeliff.files.reader import storable
from bayeliff.model import Evidence
from bayeliff.review import summary
from bayeliff.store import cards as stored_cards
from bayeliff.store.cases import Trait
from tests.support.community import ABUSE
from tests.support.desk import file

BREAK = "\N{ZERO WIDTH SPACE}"


@pytest.mark.parametrize(
    ("text", "spans", "limit", "expected"),
    [
        ("you big fool", [(8, 12)], 50, "you big **fool**"),
        ("you big fool", [(8, 12), (4, 7)], 50, "you **big fool**"),
        ("你是白痴", [(2, 3), (3, 4)], 50, "你是**白痴**"),
        ("f*ol\n\n# hi", [(0, 4)], 50, r"**f\*ol** \# hi"),
        ("@everyone", [], 50, f"@{BREAK}everyone"),
        ("a b c d fool e f g h", [(8, 12)], 12, "…b c d **fool** e…"),
    ],
)
def test_marking(text, spans, limit, expected):
    assert display.excerpt(text, spans, limit) == expected


def test_a_repeated_word_is_listed_once():
    pushes = [("fool", 2.0), ("you", 1.5), ("you", 1.0), ("the", 0.01)]
    evidence = [Evidence(word, 0, 0, push) for word, push in pushes]
    assert display.weighed(display.summed(evidence)) == "you (+2.5), fool (+2.0)"


@pytest.mark.parametrize("filler", ["*", "@", "\N{PILE OF POO}", "a\n", "\ud83d"])
@pytest.mark.parametrize("texts", [1, 9])
async def test_the_fullest_card_fits(app, server, filler, texts):
    big, noise = 2**63 - 99, storable(filler * 1900)
    every_tag = ~(Trait.TITLE | Trait.WEBHOOK | Trait.DISTRESS)
    extras = {"reply_author_id": big, "reply_text": noise, "edited": True, "deleted": True}
    extras |= {"author_id": big, "channel_id": big, "author_name": noise, "traits": every_tag}
    extras["attachments"] = json.dumps([[noise, "https://" + "x" * 330]] * 10)
    extras |= {"joined_at": 2e9, "kind": "sexual"}
    for number in range(texts):
        await file(app, server, big + number, f"{noise} {ABUSE} {number} {noise}", **extras)
    card = await stored_cards.get(app.db.reader, server.id, 1)
    embed = cards.embed_of(await summary.load(app, card))
    assert len(embed.description.encode("utf-16-le")) // 2 <= 4096
    assert len(embed) <= 6000
