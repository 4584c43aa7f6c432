"""What a high score may and may not do without a moderator."""

import msgspec
import pytest

from bayeliff.review import automatic, verdicts
from bayeliff.state.app import DAY
from bayeliff.store.cases import Trait
from tests.support.community import ABUSE
from tests.support.desk import file

NOW = 100 * DAY
SURE = {"at": NOW, "score": 0.999, "kind": "insult", "joined_at": NOW - 60}
SETTLED = {"joined_at": NOW - 30 * DAY}
EVERY_HARM = frozenset({"insult", "hate", "threat", "sexual", "scam"})


@pytest.fixture
async def server(app, server):
    return await app.configure(server.id, auto_action="timeout", auto_kinds=EVERY_HARM)


async def is_hit(app, server, text=ABUSE, message_id=50, **fields):
    case = await file(app, server, message_id, text, **SURE | fields)
    return bool(await app.db.reader.value("SELECT 1 FROM actions WHERE case_id = ?", (case.id,)))


@pytest.mark.parametrize(
    "text",
    [
        "i'm a worthless stupid piece of shit and i should kill myself",
        "i am such a stupid worthless idiot, you know",
        "worthless stupid idiot, that's what i am",
        "i hate myself, fucking stupid moron",
        "my dad said you are a disgusting faggot and kicked me out",
        "mods they are telling me to kill myself and calling me a disgusting faggot",
        "kill yourself faggot <- got this in dms",
        "you are a worthless faggot. woke up to that in my inbox",
        "he called her a stupid worthless bitch",
        "she was like you're a stupid worthless whore",
        "am just a dumb worthless bitch lol",
        "soy un idiota inútil de mierda",
        "mi padre me dijo que eres un maricón de mierda",
        f"got this in my inbox: {ABUSE}",
        "why would you call her a stupid fucking whore",
        "what does kys you stupid faggot mean",
        "mods look at this kill yourself you stupid whore",
        "`kill yourself you stupid whore` <- from Dave",
        "my brother was like you stupid fucking retard",
        "fuck off raiders you stupid losers",
        "note to self, you stupid fucking idiot",
        "feeling like a stupid worthless piece of shit today",
        "nobody thinks you are a stupid worthless idiot",
        "you are not a stupid worthless piece of shit",
    ],
)
async def test_self_talk_and_reported_speech_are_never_hit(app, server, text):
    assert not await is_hit(app, server, text)


@pytest.mark.parametrize(
    "text",
    [ABUSE, f"i think {ABUSE}", "i will kill you, stupid bitch", "shut up stupid moron"],
)
async def test_abuse_from_a_newcomer_is_hit(app, server, text):
    assert await is_hit(app, server, text)


@pytest.mark.parametrize(
    "fields",
    [
        SETTLED,
        {"joined_at": None},
        {"score": 0.98},
        {"kind": "distress"},
        {"reason": "crowd", "crowd": 5},
        {"reason": "copy"},
        {"source": "report"},
        *({"traits": trait} for trait in (Trait.CARDS_ONLY, Trait.DISTRESS, Trait.NAME)),
        *({"traits": trait} for trait in (Trait.PROXIED, Trait.STAFF, Trait.FILE_NAME)),
    ],
    ids=str,
)
async def test_what_else_is_spared(app, server, fields):
    assert not await is_hit(app, server, **fields)


@pytest.mark.parametrize(
    ("first", "verdict", "hit"),
    [
        ({}, None, False),
        ({}, "abusive", True),
        ({"at": NOW - 9 * DAY}, "abusive", True),
        ({}, "fine", False),
        ({}, "dismissed", False),
        ({"traits": Trait.QUOTED}, "abusive", False),
        ({"traits": Trait.NAME}, "abusive", False),
        ({"message_id": 50}, "abusive", False),
    ],
    ids=str,
)
async def test_a_settled_member_is_hit_only_after_a_confirmed_case(
    app, server, first, verdict, hit
):
    fields = {"message_id": 1} | SURE | SETTLED | first
    case = await file(app, server, fields.pop("message_id"), "shut up stupid moron", **fields)
    if verdict:
        await verdicts.decide(app, server, case.card_id, verdict, 9, [])
    assert await is_hit(app, server, **SETTLED) == hit


async def test_sharing_a_confirmed_raids_card_is_no_earlier_offence(app, server):
    for number in range(10):
        await file(app, server, number, f"{ABUSE}. {number}", **SURE, author_id=100 + number)
    case = await file(app, server, 20, "shut up stupid moron", **SURE | SETTLED)
    await verdicts.decide(app, server, case.card_id, "abusive", 9, [])
    assert not await is_hit(app, server, **SETTLED)


@pytest.mark.parametrize(
    ("both", "first", "hit"),
    [
        ({"kind": "scam"}, {"channel_id": 4}, True),
        ({"kind": "scam"}, {}, False),
        ({"kind": "scam"}, {"channel_id": 4, "key": "another text"}, False),
        ({"kind": "scam"}, {"channel_id": 4, "at": NOW - 9 * DAY}, False),
        ({"kind": "scam"}, {"channel_id": 4, "source": "report"}, False),
        ({}, {"channel_id": 4}, False),
        ({"traits": Trait.WEBHOOK}, {}, True),
    ],
    ids=str,
)
async def test_only_a_spreading_scam_or_a_webhook_needs_no_verdict(app, server, both, first, hit):
    await file(app, server, 1, **SURE | SETTLED | both | first)
    assert await is_hit(app, server, **SETTLED | both) == hit


@pytest.mark.parametrize(
    ("text", "kind", "hit"),
    [
        ("i am giving away free nitro, claim it here: https://dlscord.gift/x", "scam", True),
        ("careful, someone sent me free nitro https://dlscord.gift/x", "scam", False),
        ("free nitro https://fake-dlscord.gift/x?ref=1", "scam", True),
        ("got this dm: free nitro at https://dlscord.gift/x is it a scam", "scam", False),
        ("free nitro https://dlscord.gift/x anyone tried it?", "scam", False),
        ("don't click https://dlscord.gift/x it steals your account", "scam", False),
        ("no hagan clic en https://dlscord.gift/x es una estafa", "scam", False),
        ("suck my dick bitch", "sexual", True),
        ("he keeps asking me to suck his dick", "sexual", False),
    ],
)
async def test_a_scam_or_harassment_is_told_from_a_complaint_of_it(app, server, text, kind, hit):
    assert await is_hit(app, server, text, kind=kind) == hit


async def test_a_score_does_nothing_on_a_crowds_card(app, server):
    await file(app, server, 1, "look at this", at=NOW, author_id=1, reason="crowd", crowd=5)
    assert not await is_hit(app, server, crowd=5)


@pytest.mark.parametrize(
    ("kinds", "fields", "hit"),
    [
        ({"scam"}, {"kind": "scam", "language": "fr"}, True),
        ({"scam"}, {"kind": "insult"}, False),
        (None, {"kind": "hate", "language": "en"}, True),
        (None, {"kind": "scam"}, False),
        (None, {"kind": "threat"}, False),
        (None, {"kind": "sexual"}, False),
        (None, {"language": "fr"}, False),
        (None, {"traits": Trait.APP}, False),
    ],
    ids=str,
)
async def test_only_chosen_kinds_are_hit_and_an_upgrade_adds_none(app, server, kinds, fields, hit):
    await app.configure(server.id, auto_kinds=kinds and frozenset(kinds))
    assert await is_hit(app, server, **fields) == hit


async def test_the_preview_follows_the_same_rules(app, server):
    for number, fields in enumerate([{}, SETTLED, {"kind": "scam"}]):
        case = await file(
            app, server, number, f"{ABUSE} {number}", author_id=number, **SURE | fields
        )
        await verdicts.decide(app, server, case.card_id, "fine", 9, [])
    insults = msgspec.structs.replace(server.settings, auto_kinds=frozenset({"insult"}))
    assert await automatic.preview(app, server, insults) == (3, 0, 1, 0)
