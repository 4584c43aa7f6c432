"""The two signs: whom the bot punishes by itself, and whom a list ticks."""

import msgspec
import pytest

from bayeliff.review import policy, sanctions
from bayeliff.review.verdicts import Moderator
from bayeliff.scanning.post import DISCORD_EPOCH
from bayeliff.state.app import DAY
from bayeliff.store import actions, cases
from bayeliff.store.cases import Trait
from bayeliff.store.labels import Label
from tests.support.community import ABUSE
from tests.support.desk import file

NOW = DISCORD_EPOCH + 4000 * DAY
SURE = {"at": NOW, "score": 0.999, "kind": "insult", "joined_at": NOW - 30 * DAY}
NEW = {"joined_at": NOW - 60}
SLUR = NEW | {"kind": "hate", "score": 0.7}
OBJECTED = {"traits": Trait.AFTER_OBJECTION}
SPREE = {"reason": "spree", "crowd": 5, "score": 0.0, "kind": None}
EARLIER = {"at": NOW - 3600}
SCRIPT = "all of you should leave this server"
MEMBER, MODERATOR = 7, 9


def account(number, days=0):
    """The id of an account that was made this many days ago."""
    return (int((NOW - DISCORD_EPOCH - days * DAY) * 1000) << 22) + number


@pytest.fixture
async def server(app, server):
    return await app.configure(server.id, auto_action="timeout")


async def post(app, server, message_id=50, text=ABUSE, **fields):
    return await file(app, server, message_id, text, **SURE | fields)


async def raid(app, server, count=5, **fields):
    """Each account writes a text of its own."""
    return [
        await post(app, server, 100 + n, f"line {n}", author_id=account(n), **SLUR | fields)
        for n in range(count)
    ]


async def signs(app, case):
    sql = "SELECT signs FROM actions WHERE case_id = ? AND automatic"
    return await app.db.reader.value(sql, (case.id,))


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, None),
        (NEW, None),
        (NEW | {"kind": "hate", "traits": Trait.COPY}, None),
        (OBJECTED, "score,objection"),
        (OBJECTED | {"text": f"{ABUSE}? ^^"}, "score,objection"),
        (OBJECTED | {"reason": "hounding"}, "score,objection"),
        ({"traits": Trait.AFTER_OBJECTION | Trait.COPY, "score": 0.1}, "copy,objection"),
        (OBJECTED | {"score": 0.98}, None),
        (OBJECTED | {"reason": "pile-on", "score": 0.1}, None),
        (OBJECTED | {"reason": "pile-on", "kind": None}, None),  # as when it was labelled fine
        (OBJECTED | {"reason": "grooming"}, None),
        (OBJECTED | {"reason": "crowd", "crowd": 5}, None),
        (OBJECTED | {"source": "report"}, None),
        (OBJECTED | {"kind": "distress"}, None),
        (SPREE, None),
        (SPREE | {"text": "https://gifts.example/a"}, "link,spree"),
        (SPREE | {"text": "", "attachments": '[["a.png", ""]]'}, "link,spree"),
        (SPREE | {"kind": "scam", "score": 0.7}, "flagged,spree"),
        (SPREE | {"traits": Trait.COPY}, "copy,spree"),
        (SPREE | {"traits": Trait.TRAP}, "trap"),
        ({"traits": Trait.TRAP, "reason": "trap", "score": 0.0, "kind": None}, "trap"),
    ],
    ids=str,
)
async def test_it_takes_two_signs(app, server, fields, expected):
    assert await signs(app, await post(app, server, **fields)) == expected


@pytest.mark.parametrize(
    "trait",
    "STAFF QUOTED FORWARDED DISTRESS CARDS_ONLY NAME TITLE FILE_NAME SPLIT PROXIED".split(),  # noqa: SIM905
)
@pytest.mark.parametrize("sign", [Trait.AFTER_OBJECTION, Trait.TRAP])
async def test_some_messages_are_left_to_moderators_whatever_the_signs(app, server, sign, trait):
    case = await post(app, server, traits=Trait[trait] | sign)
    assert not await signs(app, case)


async def test_only_chosen_kinds_are_acted_on_and_nothing_by_default(app, server):
    await app.configure(server.id, auto_kinds=frozenset({"scam"}))
    assert not await signs(app, await post(app, server, 1, **OBJECTED))
    assert await signs(app, await post(app, server, 2, **OBJECTED, kind="scam"))
    await app.configure(server.id, auto_kinds=frozenset({"hate"}))
    assert not await signs(app, await post(app, server, 4, "https://gifts.example/a", **SPREE))
    fresh = await app.configure(server.id, auto_action=type(server.settings)().auto_action)
    assert not await signs(app, await post(app, fresh, 3, traits=Trait.TRAP))


@pytest.mark.parametrize(
    ("first", "verdict", "undone", "hit"),
    [
        ({}, "abusive", False, True),
        ({}, "abusive", True, False),
        ({}, None, False, False),
        ({}, "fine", False, False),
        ({}, "dismissed", False, False),
        ({"traits": Trait.QUOTED}, "abusive", False, False),
        ({"traits": Trait.NAME}, "abusive", False, False),
        ({"reason": "spree", "crowd": 5}, "abusive", False, False),
        ({"message_id": 50}, "abusive", False, False),
    ],
    ids=str,
)
async def test_a_confirmed_case_is_a_second_sign(app, server, first, verdict, undone, hit):
    case = await post(app, server, **{"message_id": 1, "text": "you moron"} | EARLIER | first)
    if verdict:
        await Moderator(app, server, MODERATOR).decide(case.card_id, verdict, [case])
    if undone:
        await Moderator(app, server, MODERATOR).undo(case.card_id)
    assert await signs(app, await post(app, server)) == ("score,record" if hit else None)


async def test_a_labelled_message_is_a_confirmed_case_until_it_is_found_fine(app, server):
    label = Label("what a grobnik he is", True, MODERATOR, MEMBER, 3, 1)
    await Moderator(app, server, MODERATOR).label_message(label)
    later = {"at": app.now() + 60}
    assert await signs(app, await post(app, server, 2, **later)) == "score,record"
    await Moderator(app, server, MODERATOR).label_message(label._replace(abusive=False))
    assert not await signs(app, await post(app, server, 3, **later))


@pytest.mark.parametrize(("hours", "hit"), [(0.03, False), (23, False), (25, True)])
@pytest.mark.parametrize("closed", [False, True])
async def test_distress_protects_for_a_day_even_once_its_card_is_closed(
    app, server, hours, closed, hit
):
    cry = await post(app, server, 1, "help", kind="distress", score=0.0, at=NOW - hours * 3600)
    if closed:
        await Moderator(app, server, MODERATOR).decide(cry.card_id, "dismissed", [cry])
    assert bool(await signs(app, await post(app, server, **OBJECTED))) == hit


@pytest.mark.parametrize(("verdict", "hit"), [(None, False), ("abusive", True)])
async def test_distress_beside_abuse_protects_unless_a_moderator_saw_only_abuse(
    app, server, verdict, hit
):
    both = await post(app, server, 1, "you moron", traits=Trait.DISTRESS, **EARLIER)
    if verdict:
        await Moderator(app, server, MODERATOR).decide(both.card_id, verdict, [both])
    assert bool(await signs(app, await post(app, server, **OBJECTED))) == hit


@pytest.mark.parametrize("verdict", [None, "abusive", "dismissed", "fine"])
async def test_the_target_of_a_pile_on_is_not_hit_unless_it_was_none(app, server, verdict):
    pile_on = {"reason": "pile-on", "source": "pile-on", "crowd": 5, "target_id": MEMBER}
    case = await post(app, server, 1, "nobody asked", author_id=8, score=0.1, **pile_on)
    if verdict:
        await Moderator(app, server, MODERATOR).decide(case.card_id, verdict, [case])
    assert bool(await signs(app, await post(app, server, **OBJECTED))) == (verdict == "fine")


async def test_a_wave_is_stopped_from_its_first_message(app, server):
    assert not any([await signs(app, case) for case in await raid(app, server, 4)])
    assert {await signs(app, case) for case in await raid(app, server, 6)} == {"flagged,wave"}
    assert await app.db.reader.value("SELECT count(*) FROM actions") == 12


@pytest.mark.parametrize(
    ("each", "hit"),
    [
        (lambda n: {}, True),
        (lambda n: {"kind": "insult"}, True),
        (lambda n: {"joined_at": NOW - 3 * DAY}, False),
        (lambda n: {"joined_at": NOW - n * 600}, False),
        (lambda n: {"joined_at": NOW - 7200, "at": NOW + n * 600}, False),
        (lambda n: {"joined_at": None}, False),
        (lambda n: {"author_id": account(n, days=400 + 2 * n)}, True),
        (lambda n: {"author_id": account(n, days=400 + 50 * n)}, False),  # friends, not a batch
        (lambda n: {"source": "report"}, False),
        (lambda n: {"score": 0.3}, False),
        (lambda n: {"reason": "crowd", "crowd": 5} if n else {}, False),
    ],
)
async def test_a_wave_joined_together_today_and_was_flagged_together(app, server, each, hit):
    for n in range(6):
        await post(app, server, n, f"line {n}", **SLUR | {"author_id": account(n)} | each(n))
    assert bool(await app.db.reader.value("SELECT count(*) FROM actions")) == hit


@pytest.mark.parametrize(
    ("fields", "hit"),
    [
        ({}, True),
        ({"kind": "insult", "score": 0.9999}, False),  # swears back
        ({"author_id": account(50, days=900)}, False),
        ({"joined_at": NOW - 900}, False),
        ({"reply_author_id": account(1)}, False),
        ({"text": f"<@{account(1)}> same to you"}, False),
        ({"text": f"<@{MEMBER}> get out", "reply_author_id": account(1)}, True),
        ({"traits": Trait.QUOTED}, False),
        ({"traits": Trait.DISTRESS}, False),
    ],
    ids=str,
)
async def test_a_newcomer_who_is_unlike_the_wave_is_left_alone(app, server, fields, hit):
    await raid(app, server)
    case = await post(app, server, **SLUR | {"author_id": account(50)} | fields)
    assert bool(await signs(app, case)) == hit


@pytest.mark.parametrize(("raiders_days", "days"), [(0, 4), (0, 20), (400, 900), (400, 0)])
async def test_a_newcomer_may_swear_back_at_a_wave_of_insults(app, server, raiders_days, days):
    insult = SLUR | {"kind": "insult"}
    for number, age in enumerate([raiders_days] * 6 + [days]):
        await post(app, server, number, f"line {number}", author_id=account(number, age), **insult)
    hit = await app.db.reader.all("SELECT DISTINCT member_id FROM actions ORDER BY 1")
    assert hit == [(account(number, raiders_days),) for number in range(6)]


async def test_a_newcomer_whom_the_wave_attacked_may_repeat_its_words(app, server):
    await raid(app, server, reply_author_id=account(50))
    victim = await post(app, server, text="mods, they call me that", author_id=account(50), **SLUR)
    assert not await signs(app, victim)


@pytest.mark.parametrize(("setting", "bar"), [(0.9, 0.5), (0.99, 0.5), (0.9999, 0.99)])
async def test_the_admins_score_still_counts_in_a_wave(app, server, setting, bar):
    server = await app.configure(server.id, auto_threshold=setting)
    await raid(app, server, score=bar - 0.001)
    case = await post(app, server, author_id=account(50), **SLUR | {"score": bar + 0.001})
    assert await app.db.reader.all("SELECT DISTINCT case_id FROM actions") == [(case.id,)]


async def test_what_waits_is_called_off_when_the_earlier_case_is_undone(app, server):
    first = await post(app, server, 1, "you moron", **EARLIER)
    await Moderator(app, server, MODERATOR).decide(first.card_id, "abusive", [first])
    await post(app, server)
    sizes = {"delete": 9, "timeout": 9, "lift": 9}
    assert await sanctions.next_due(app, server, sizes)
    await Moderator(app, server, MODERATOR).undo(first.card_id)
    assert not await sanctions.next_due(app, server, sizes)
    assert not await actions.counts(app.db.reader, first.card_id + 1)


@pytest.mark.parametrize(("problem", "kept"), [(None, []), ("", [""])])
async def test_an_action_called_off_on_its_way_is_kept_only_if_it_worked(
    app, server, problem, kept
):
    case = await post(app, server, **OBJECTED)
    (sent,) = await sanctions.next_due(app, server, {"delete": 9})
    await Moderator(app, server, MODERATOR).decide(case.card_id, "fine", [case])
    await sanctions.record(app, server, [sent._replace(problem=problem)])
    assert [each.problem for each in await actions.counts(app.db.reader, case.card_id)] == kept


async def test_the_preview_follows_the_same_rules(app, server):
    for number, fields in enumerate([OBJECTED, {}, OBJECTED | {"kind": "scam"}]):
        case = await post(app, server, number, f"{ABUSE} {number}", author_id=number, **fields)
        await Moderator(app, server, MODERATOR).decide(case.card_id, "fine", [case])
    insults = msgspec.structs.replace(server.settings, auto_kinds=frozenset({"insult"}))
    assert await sanctions.preview(app, server, insults) == (3, {"fine": 1})


def several(count, text, **fields):
    return [(number, text, fields) for number in range(1, count + 1)]


WAVE = [(number, f"line {number}", SLUR) for number in range(1, 6)]
MILD = {"reason": "hounding", "kind": None}
CROWD = {"crowd": 5, "reason": "crowd"}
LISTS = {
    "scores alone": ([(1, "a", {}), (2, "b", NEW)], []),
    "a wave": (WAVE, [1, 2, 3, 4, 5]),
    "a member swears back": ([*WAVE, (9, "b", {})], [1, 2, 3, 4, 5]),
    "a newcomer swears back": ([*WAVE, (9, "b", NEW)], [1, 2, 3, 4, 5]),
    "newcomers with one text": (several(3, SCRIPT, **NEW), [1, 2, 3]),
    "two are no raid": (several(2, SCRIPT, **NEW), []),
    "an old account sends it too": ([*several(3, SCRIPT, **NEW), (9, SCRIPT, {})], [1, 2, 3, 9]),
    "members swear back alike": (several(5, "get lost"), []),
    "a stand of regulars swears alike": (several(12, "get lost"), []),
    "carried on, but mildly": ([(1, "a", OBJECTED | MILD), (2, "b", {})], []),
    "one link": (several(3, "link", crowd=5), [1, 2, 3]),
    "their own words about it": ([*several(3, "link", crowd=5), (9, "ban link", CROWD)], [1, 2, 3]),
    "members share good news": (several(12, SCRIPT, **CROWD), []),
    "carried on": ([(1, "a", OBJECTED), (2, "b", {})], [1]),
    **{
        f"sends it too, but {trait}": (
            [*several(3, SCRIPT, **NEW), (9, SCRIPT, NEW | {"traits": Trait[trait]})],
            [1, 2, 3],
        )
        for trait in ("STAFF", "QUOTED", "FORWARDED", "DISTRESS")
    },
    "quoted, but also wrote": (
        [(1, "quote", SLUR | {"traits": Trait.QUOTED}), *WAVE],
        [1, 2, 3, 4, 5],
    ),
}


async def on_one_card(app, server, lines):
    await app.configure(server.id, auto_action="off")
    for message_id, (author, text, fields) in enumerate(lines):
        last = await post(app, server, message_id, text, author_id=account(author), **fields)
    async with app.db.write() as tx:
        await tx.run("UPDATE cases SET card_id = ?", (last.card_id,))
    return await cases.all_of_card(app.db.reader, last.card_id)


@pytest.mark.parametrize(("lines", "expected"), LISTS.values(), ids=LISTS)
async def test_whom_a_list_ticks(app, server, lines, expected):
    db, found = app.db.reader, await on_one_card(app, server, lines)
    listed = await policy.accounts(db, found, await policy.wave_of(db, found))
    assert sorted(each.id for each in listed if each.ticked) == [*map(account, expected)]


@pytest.mark.parametrize(
    ("lines", "bystanders"),
    [
        ([*WAVE, (8, "b", {}), (9, "c", NEW)], [8, 9]),
        ([*several(3, "link", **CROWD), (9, "ban link", CROWD)], [9]),
        ([*several(2, SCRIPT), (9, SCRIPT, {"traits": Trait.QUOTED})], [9]),
    ],
)
async def test_a_shared_cards_verdict_is_no_second_sign_for_bystanders(
    app, server, lines, bystanders
):
    found = await on_one_card(app, server, lines)
    await Moderator(app, server, MODERATOR).decide(found[0].card_id, "abusive", found)
    server = await app.configure(server.id, auto_action="delete")
    for author, _, _ in lines:
        later = await post(app, server, 500 + author, author_id=account(author), at=NOW + DAY)
        assert bool(await signs(app, later)) == (author not in bystanders)
