"""Conversations through the real cog, from members' messages to cards."""

import json

import pytest

from tests.support.community import ABUSE, answer, said
from tests.support.desk import cards, labels_in_force, press, rows, shown, skip, timeout_left

DAY = 86_400


@pytest.fixture
def kim(community):
    return community.join("kim")


async def tell(community, speaker, target, text):
    return await speaker.send(community.chat, f"<@{target.id}> {text}")


async def open_cards(community):
    return await rows(community, "SELECT source FROM cards WHERE state = 'open'")


async def test_a_pile_on_is_one_card_that_teaches_nothing_of_its_mild_lines(community, kim):
    await tell(community, community.member, kim, "nobody asked")
    await tell(community, community.join("bob"), kim, "cry about it")
    assert not await rows(community, "SELECT * FROM cases")
    await kim.send(community.chat, "guys please stop")
    assert f"Target: <@{kim.id}>" in shown(community)
    assert "guys please stop" in shown(community)
    await press(community, "Abusive")
    assert not await labels_in_force(community)


async def test_hounding_is_found_across_a_restart_and_shows_the_request(community, kim):
    await tell(community, kim, community.member, "please stop messaging me")
    await community.restart()
    for text in ("hey are you around", "I saw you were online"):
        skip(community, DAY)
        community.cog.context.listener.forget_old()
        await tell(community, community.member, kim, text)
    assert await open_cards(community) == [("hounding",)]
    for text in ("please stop messaging me", "hey are you around", "I saw you were online"):
        assert text in shown(community)


async def test_abuse_after_an_objection_has_its_second_sign(community, kim):
    await community.app.configure(
        community.guild.id, auto_action="timeout", auto_threshold=0.9, auto_kinds={"insult"}
    )
    await tell(community, community.member, kim, ABUSE)
    await kim.send(community.chat, "leave me alone")
    assert timeout_left(community, community.member) is None
    await tell(community, community.member, kim, "you are a pathetic worthless fucking moron")
    assert timeout_left(community, community.member)


async def test_an_abusers_request_to_stop_is_no_second_sign(community, kim):
    await community.app.configure(community.guild.id, auto_action="timeout", auto_threshold=0.9)
    troll, defender = community.member, community.join("dee")
    await tell(community, troll, kim, ABUSE)
    skip(community, 1200)
    community.cog.context.listener.forget_old()
    await tell(community, defender, troll, "shut up you stupid moron")
    await tell(community, troll, defender, "leave me alone")
    await tell(community, defender, troll, "you are a pathetic worthless fucking moron")
    assert timeout_left(community, defender) is None


async def test_a_moderators_warnings_are_not_hounding(community):
    await tell(community, community.member, community.mod, "stop messaging me")
    for text in ("please read the rules", "this is your last warning"):
        skip(community, 3600)
        await tell(community, community.mod, community.member, text)
    assert not cards(community)


async def test_an_objection_reopens_banter(community, kim):
    await tell(community, community.member, kim, ABUSE)
    await kim.send(community.chat, "hahaha")
    await tell(community, kim, community.member, "seriously please stop, that hurts")
    assert await open_cards(community) == [("flag",)]
    assert "that hurts" in shown(community)


async def test_banter_leaves_no_open_card_and_teaches_nothing(community, kim):
    await tell(community, community.member, kim, ABUSE)
    assert await open_cards(community) == [("flag",)]
    await kim.send(community.chat, "LMAOOO ok fair")
    assert not await open_cards(community)
    assert not await labels_in_force(community)


async def test_a_card_shows_its_targets_answer(community, kim):
    await tell(community, community.member, kim, ABUSE)
    await kim.send(community.chat, "wow, what was that for")
    assert f"<@{kim.id}> answered: wow, what was that for" in shown(community)


async def test_whoever_only_spoke_before_an_insult_is_not_quoted_as_its_target(community, kim):
    await kim.send(community.chat, "good morning")
    await community.member.send(community.chat, ABUSE)
    await kim.send(community.chat, "my exam is at noon")
    assert "exam" not in str(await rows(community, "SELECT * FROM cases"))


async def test_a_report_shows_an_answer_that_came_before_it(community, kim):
    message = await tell(community, community.member, kim, "nice shoes")
    await kim.send(community.chat, "thanks, they are new")
    await community.join("eve").context_menu(community.chat, "Report to moderators", message)
    assert "answered: thanks, they are new" in shown(community)


async def test_a_request_is_exported_and_erased_and_has_no_text(community, kim):
    request = await tell(community, kim, community.member, "please stop messaging me")
    (stored,) = await rows(community, "SELECT * FROM incidents")
    assert stored[1:] == (kim.id, community.member.id, community.chat.id, request.id)
    export = answer(await kim.slash(community.chat, "bayeliff-privacy export"))
    assert json.loads(await export.attachments[0].read())["requests_to_stop"]
    asked = await kim.slash(community.chat, "bayeliff-privacy erase")
    assert said(asked)
    await kim.click(answer(asked), label="Erase")
    assert not await rows(community, "SELECT * FROM incidents")
    for text in ("hey are you around", "I saw you were online"):
        skip(community, 3600)
        await tell(community, community.member, kim, text)
    assert not cards(community)


async def test_a_request_expires_after_a_week(community, kim):
    await tell(community, kim, community.member, "please stop messaging me")
    for days, kept in ((6, 1), (2, 0)):
        skip(community, days * DAY)
        await community.cog._upkeep()
        assert len(await rows(community, "SELECT * FROM incidents")) == kept


async def test_friends_who_quote_the_abuse_are_no_pile_on(community, kim):
    for name, words in [("ann", "you stupid moron"), ("bob", ABUSE), ("cat", "shut up, idiot")]:
        await tell(community, community.join(name), kim, f'did he really write "{words}"?')
    assert await open_cards(community) == [("flag",)] * 3


async def test_a_request_to_stop_that_is_sent_again_may_be_bait(community, kim):
    await community.app.configure(community.guild.id, auto_action="timeout", auto_threshold=0.9)
    for request, reply in [
        ("please stop messaging me", ABUSE),
        ("leave me alone, and say hi to your ex", "you are a pathetic worthless fucking moron"),
    ]:
        await tell(community, kim, community.member, request)
        await tell(community, community.member, kim, reply)
    assert await open_cards(community) == [("hounding",)]
    assert timeout_left(community, community.member) is None
