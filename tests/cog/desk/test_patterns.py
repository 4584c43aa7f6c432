"""Cards for conversations, sprees and traps, and what a target's answer does to a card."""

import json

import pytest

from bayeliff import privacy
from bayeliff.review import filing
from bayeliff.store import members
from bayeliff.store.cases import Line, Trait
from tests.support.community import ABUSE, answer, said, text_of
from tests.support.desk import (
    buttons,
    card,
    cards,
    file,
    labels_in_force,
    post,
    press,
    rows,
    settled,
    shown,
    skip,
    timeout_left,
    until_drawn,
)

GROUP = 77
LAUGH = "LMAOOO ok fair"


def line(role, message):
    return Line(role, message.author.id, message.channel.id, message.id, message.content)


async def refile(community, message, **fields):
    """As when a message that has a case turns out to be part of something."""
    app, where = community.app, {"server_id": community.guild.id, "channel_id": message.channel.id}
    fields |= where | {"author_id": message.author.id, "at": app.now()}
    await file(app, community.server, message.id, message.content, **fields)
    await until_drawn(community)


async def reply(community, target, message, *, laughed=True):
    answered = line("answer", await target.send(community.chat, "noted"))._replace(text=LAUGH)
    async with community.app.db.write() as tx:
        for _ in range(2):  # Discord may repeat an event
            event = filing.Answer(message.id, answered, laughed)
            await filing.apply(tx, community.server, event)
    await until_drawn(community)


async def pile_on(community):
    target, *others = (settled(community, name) for name in ("tess", "a", "b", "c"))
    pattern = {"reason": "pile-on", "crowd": GROUP, "target_id": target.id}
    opening = await target.send(community.chat, "here is my drawing")
    flagged = await post(community, others[0])
    await post(community, others[1], "nice circle", score=0.9, **pattern)  # as if labelled fine
    request = await target.send(community.chat, "that will do")
    await refile(community, flagged, **pattern)
    exchange = json.dumps([line("earlier", opening), line("request", request)])
    await post(community, others[2], "cry about it", exchange=exchange, **pattern)
    (only,) = (each for each in cards(community) if buttons(each))
    return target, only


async def test_one_card_holds_a_pile_on_and_names_its_target(community):
    target, only = await pile_on(community)
    text = text_of(only).replace("**", "")
    assert "Pile-on: 3 messages from 3 accounts" in text
    assert f"Target: {target.mention}" in text
    order = ["here is my drawing", ABUSE, "nice circle", "asked them to stop", "cry about it"]
    assert sorted(order, key=text.index) == order
    assert "Pile-on: 1 card" in said(await community.moderate("stats"))


@pytest.mark.parametrize("label", ["Abusive", "Fine"])
async def test_a_verdict_on_a_pattern_teaches_nothing_from_its_mild_lines(community, label):
    _, only = await pile_on(community)
    await community.mod.click(only, label=label)
    assert [text for text, _ in await labels_in_force(community)] == [ABUSE]
    assert await rows(community, "SELECT DISTINCT verdict FROM cases") == [(label.lower(),)]


async def test_a_target_can_export_and_erase_their_part(community):
    target, _ = await pile_on(community)
    kept = await members.export(community.app.db.reader, community.guild.id, target.id)
    assert "my drawing" in str(kept["your_messages_beside_a_case"])
    assert "pile-on" in str(kept["cards_that_name_you_as_the_target"])
    await privacy.erase(community.app, community.server, target.id)
    await until_drawn(community)
    assert str(target.id) not in str(await rows(community, "SELECT * FROM cases"))
    assert not any("my drawing" in text_of(each) for each in cards(community))


async def test_hounding_keeps_its_card_for_days_and_shows_no_other_channels_words(community):
    secret = community.private_channel("secret", community.mod_role)
    request = await community.mod2.send(secret, "zorblat, that will do")
    pattern = {"reason": "hounding", "crowd": GROUP, "target_id": community.mod2.id}
    exchange = json.dumps([line("request", request)])
    for text in ("why so quiet", "answer me"):
        await post(community, community.member, text, exchange=exchange, **pattern)
        skip(community, 2 * 86_400)
    assert "Hounding: 2 messages" in shown(community)
    assert f"[asked them to stop]({request.jump_url})" in shown(community)
    assert "zorblat" not in shown(community)


async def test_a_hidden_patterns_exchange_is_behind_show_more(community):
    community.chat = community.private_channel("secret", community.mod_role)
    request = await community.mod2.send(community.chat, "zorblat, that will do")
    fields = {"reason": "hounding", "crowd": GROUP, "traits": Trait.PRIVATE}
    exchange = json.dumps([line("request", request)])
    await post(community, community.admin, "answer me", exchange=exchange, **fields)
    assert "zorblat" not in shown(community)
    assert "asked them to stop" in (more := said(await press(community, "Show more")))
    assert "zorblat" in more


async def test_a_grooming_card_is_urgent_and_claims_no_proof(community):
    await community.setup(ping_role=community.mod_role)
    pattern = {"reason": "grooming", "crowd": GROUP, "target_id": 5}
    await post(community, community.member, "how old are you", **pattern)
    assert card(community).content == community.mod_role.mention
    assert "no proof" in shown(community)
    assert "reporting-abusive-behavior-to-discord" in shown(community)
    assert buttons(card(community))[0] == "Abusive"


async def test_a_spree_is_one_urgent_card_which_takes_later_copies(community):
    await community.setup(ping_role=community.mod_role)
    spree, text = {"reason": "spree", "crowd": GROUP}, "look at my stream"
    await refile(community, await post(community, community.member, text, kind="scam"), **spree)
    await post(community, community.member, text, **spree)
    assert "Spree: 2 messages" in shown(community)
    assert "may be stolen" in shown(community)
    assert sum("<@&" in each.content for each in community.review.history()) == 1
    assert buttons(card(community))[0] == "Abusive + delete + time out 1 day"
    await press(community, "Abusive")
    await post(community, community.member, text, **spree)
    assert "Spree: 3 messages" in shown(community)
    assert "Decision: Abusive" in shown(community)


async def test_a_trap_makes_a_card_and_its_greeting_is_not_taught(community):
    await post(community, community.member, "hello zorblat", reason="trap")
    assert "Posted in the trap channel" in shown(community)
    await press(community, "Abusive")
    assert not await labels_in_force(community)


async def test_a_laugh_closes_the_card_until_someone_reports_the_message(community):
    message = await post(community, community.member, kind="insult")
    await reply(community, community.mod2, message)
    assert shown(community).count(f"{community.mod2.mention} answered: {LAUGH}") == 1
    assert "Decision: Banter" in shown(community)
    assert not await labels_in_force(community)
    assert "Cards: 1 (1 banter)" in said(await community.moderate("stats"))
    await community.mod2.context_menu(community.chat, "Report to moderators", message)
    assert "Fine" in buttons(cards(community)[-1])


@pytest.mark.parametrize(
    "fields",
    [
        {"kind": "hate"},
        {"kind": "sexual"},
        {"kind": "scam"},
        {"reason": "phrase"},
        {"reason": "hounding", "crowd": GROUP},
        {"source": "report"},
        {"traits": Trait.DISTRESS},
        {"traits": Trait.AFTER_OBJECTION},
    ],
    ids=str,
)
async def test_what_no_laugh_excuses(community, fields):
    message = await post(community, community.member, **{"kind": "insult"} | fields)
    await reply(community, community.mod2, message)
    assert LAUGH in shown(community)
    assert "Fine" in buttons(card(community))


async def test_a_card_stays_open_unless_every_message_on_it_was_laughed_at(community):
    first = await post(community, community.member, "you glorp", kind="insult")
    second = await post(community, community.member, "you snorf", kind="insult")
    await reply(community, community.mod2, first)
    await reply(community, community.admin, second, laughed=False)
    assert "Fine" in buttons(card(community))


@pytest.mark.parametrize(("laughs", "state"), [((True, True), "banter"), ((False, True), "open")])
async def test_three_friends_roasting_a_fourth_who_laughs(community, laughs, state):
    pattern = {"reason": "pile-on", "crowd": GROUP, "target_id": community.mod2.id}
    lines = [("nice circle", None), ("so round", None), ("you glorp", "insult")]
    sent = [await post(community, settled(community, t), t, kind=k, **pattern) for t, k in lines]
    for message, laughed in zip(sent[1:], laughs, strict=True):
        await reply(community, community.mod2, message, laughed=laughed)
    assert await rows(community, "SELECT state FROM cards") == [(state,)]


async def test_a_pile_on_in_the_same_words_leaves_their_shared_card(community):
    *sent, elsewhere = [await post(community, settled(community, name)) for name in "abcd"]
    for message in sent:
        await refile(community, message, reason="pile-on", crowd=GROUP, target_id=5)
    left, pattern = map(text_of, cards(community))
    assert elsewhere.jump_url in left
    assert "Pile-on: 3 messages" in pattern


async def test_a_laugh_does_not_close_a_reported_card(community):
    message = await post(community, community.member, kind="insult")
    await community.admin.context_menu(community.chat, "Report to moderators", message)
    await reply(community, community.mod2, message)
    assert "Fine" in buttons(card(community))


async def test_a_victims_reports_of_one_member_share_a_card(community):
    pest, other = community.join("pest"), community.join("other")
    for author, text in [(pest, "one"), (other, "two"), (pest, "three")]:
        message = await author.send(community.chat, text)
        thanks = await community.member.context_menu(
            community.chat, "Report to moderators", message
        )
        form = await community.member.click(answer(thanks), label="Add a reason")
        await community.member.submit_modal(form, {"reason": f"reason {text}"})
        skip(community, 3600)
    shared, _ = map(text_of, cards(community))
    for part in ("2 messages", "From 1 member.", "reason one", "reason three"):
        assert part in shared


@pytest.mark.parametrize("sign", [None, "scams chosen", "copy", "trap"])
async def test_a_link_in_three_channels_takes_scams_chosen_or_another_sign(community, sign):
    kinds = frozenset({"scam" if sign == "scams chosen" else "insult"})
    await community.app.configure(community.guild.id, auto_action="timeout", auto_kinds=kinds)
    rooms = [community.guild.create_text_channel(f"room{n}") for n in range(3)]
    artist, shop = settled(community, "artist"), "https://flowers.example/prints"
    if sign == "trap":
        await community.administer("channel", channel=rooms[-1], trap=True)
    elif sign == "copy":
        first = await community.member.send(community.chat, shop)
        await community.mod.context_menu(community.chat, "Label abusive", first)
    for room in rooms:
        await artist.send(room, shop)
    assert "Spree: 3 messages" in shown(community)
    assert bool(timeout_left(community, artist)) == bool(sign)
