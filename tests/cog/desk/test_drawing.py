"""Whatever members write, a card shows it literally and stays within Discord's limits."""

import json

import pytest

from bayeliff.cog import display
from bayeliff.cog.desk import drawing
from bayeliff.files.reader import storable
from bayeliff.model import Evidence
from bayeliff.review import summary
from bayeliff.store import cases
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
        (f"<@{10**17}> <@&1>", [], 50, rf"<@{10**17}> \<@{BREAK}&1\>"),
        ("a b c d fool e f g h", [(8, 12)], 12, "…b c d **fool** e…"),
    ],
)
def test_marking(text, spans, limit, expected):
    assert display.excerpt(text, spans, limit) == expected


def test_a_repeated_word_is_listed_once():
    pushes = [("fool", 2.0), ("you", 1.5), ("you", 1.0), ("the", 0.01)]
    evidence = [Evidence(word, 0, 0, push) for word, push in pushes]
    assert display.summed(evidence) == [("you", 2.5), ("fool", 2.0)]


@pytest.mark.parametrize("filler", ["*", "@", "\N{PILE OF POO}", "a\n", "\ud83d"])
@pytest.mark.parametrize(("texts", "reason"), [(1, "model"), (9, "trap"), (12, "grooming")])
async def test_the_fullest_card_fits(app, server, filler, texts, reason):
    big, noise = 2**63 - 99, storable(filler * 1900)
    every_tag = ~(Trait.TITLE | Trait.WEBHOOK | Trait.NAME)
    extras = {"reply_author_id": big, "reply_text": noise, "edited": True, "deleted": True}
    extras |= {"author_id": big, "channel_id": big, "author_name": noise, "traits": every_tag}
    extras["attachments"] = json.dumps([[noise, "https://" + "x" * 330]] * 10)
    roles = ["request", "request", *["earlier"] * 5, "answer"]
    extras["exchange"] = json.dumps([[r, big, big, big - n, noise] for n, r in enumerate(roles, 1)])
    extras |= {"joined_at": 1e6, "at": 2e9, "kind": "sexual", "reason": reason, "crowd": 1}
    for number in range(texts):
        case = await file(app, server, big + number, f"{noise} {ABUSE} {number} {noise}", **extras)
    async with app.db.write() as tx:
        for reporter_id in range(3):
            await cases.add_report(tx, case.id, reporter_id)
            await cases.explain_report(tx, case.id, reporter_id, noise)
        await tx.run("UPDATE cases SET traits = traits & ~?", (Trait.STAFF,))
    embed = drawing.embed_of(await summary.find(app, server, 1))
    assert units(embed.description) <= 4096
    assert all(units(field.value) <= 1024 for field in embed.fields)
    # Room is left for the lines of actions.
    assert sum(units(each.value) for each in embed.fields) + units(embed.description) <= 5200


def units(text):
    return len(text.encode("utf-16-le")) // 2
