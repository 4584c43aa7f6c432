"""Deleting, timing out and banning: by a moderator's button, and automatically."""

from datetime import timedelta

import discord
import pytest

from bayeliff.model.result import HARMS
from bayeliff.store.cases import Trait
from tests.support.community import ABUSE, answer, said, text_of
from tests.support.desk import (
    OTHER_ABUSE,
    buttons,
    card,
    cards,
    counts,
    labels_in_force,
    notices,
    post,
    press,
    requests,
    settled,
    shown,
    skip,
    timeout_left,
)


async def time_out(community, length, label="Time out"):
    return await community.mod.click(answer(await press(community, label)), label=length)


@pytest.fixture
async def automated(community):
    """The chat is a trap channel, so that every post there has its signs."""
    offer = await community.administer("actions", mode="timeout")
    await community.admin.click(answer(offer), label="Turn on")
    await community.administer("channel", channel=community.chat, trap=True)
    return community


async def test_delete_removes_a_message_once_and_teaches_nothing(community):
    message = await community.member.send(community.chat, "hello everyone")
    await community.mod2.context_menu(community.chat, "Report to moderators", message)
    untaught = await counts(community)
    assert "Deleted 1 message" in said(await press(community, "Delete"))
    assert len(requests(community, "DELETE", f"/messages/{message.id}")) == 1
    assert f"Deleted 1 message, by {community.mod.mention}" in shown(community)
    assert "Delete" not in buttons(answer(await press(community, "Show")))
    assert not await labels_in_force(community)
    assert await counts(community) == untaught


async def test_a_timeout_is_set_once_and_can_be_shortened(community):
    await community.member.send(community.chat, ABUSE)
    for length, minutes in [("10 minutes", 10), ("1 day", 1440), ("1 day", 1440), ("1 hour", 60)]:
        await time_out(community, length)
        assert timeout_left(community, community.member) == minutes
    sent = requests(community, "PATCH", "/members/")
    assert [str(community.mod.id) in request.reason for request in sent] == [True] * 3


async def test_role_order_and_absence_are_explained(community):
    junior = community.guild.create_role(
        "junior", permissions=discord.Permissions(manage_messages=True, moderate_members=True)
    )
    community.review = community.private_channel("desk", community.mod_role, junior)
    await community.setup()
    await community.mod2.send(community.chat, ABUSE)
    assert "not below yours" in said(await time_out(community, "1 hour"))
    refused = await press(community, "Delete", community.join("junior", junior))
    assert "above yours" in said(refused)
    community.guild.remove_member(community.mod2)
    assert "left the server" in said(await time_out(community, "1 hour"))
    assert not requests(community, "PATCH", "/members/")


@pytest.mark.parametrize(
    ("status", "code", "cause"),
    [(403, 60003, "two-factor"), (400, 50083, "archived"), (403, 160005, "locked")],
)
async def test_discords_refusal_is_explained_and_a_second_try_works(community, status, code, cause):
    await community.member.send(community.chat, ABUSE)
    community.env.inject_error("DELETE", "/channels/*/messages/*", status=status, code=code)
    assert cause in said(await press(community, "Delete"))
    await press(community, "Delete")
    assert "Could not" not in shown(community)
    assert not community.chat.history(viewer=community.member)


async def test_a_raid_takes_one_verdict_one_ping_and_one_list_for_each_action(community):
    await community.setup(ping_role=community.mod_role)
    raiders = [community.join(f"raider{number}") for number in range(4)]
    for sender in (*raiders, community.mod2):
        await sender.send(community.chat, ABUSE)
    assert "Raid: 5 messages from 5 accounts" in shown(community)
    assert sum(community.mod_role.mention in m.content for m in community.review.history()) == 1
    await press(community, "Abusive")
    assert await labels_in_force(community) == [(ABUSE, 1)]
    await community.mod.click(answer(await press(community, "Delete all")), label="Delete")
    assert len(requests(community, "POST", "/bulk-delete")) == 1
    assert "Timed out 4 members" in said(await time_out(community, "1 hour", "Time out all"))
    question = await press(community, "Ban all")
    assert not requests(community, "PUT", "/bans/")
    await community.mod.click(answer(question), label="Ban")
    assert all(community.guild.get_ban(raider) for raider in raiders)
    assert not community.guild.get_ban(community.mod2)


async def test_automatic_actions_wait_for_a_confirmation_after_a_preview(community):
    await post(community, community.member, score=0.999, traits=Trait.AFTER_OBJECTION)
    await press(community, "Fine")
    offer = await community.administer("actions", mode="delete")
    assert "would have hit 0 that they confirmed, **1 that they found fine**" in said(offer)
    assert "raise `score`" in said(offer)
    assert community.server.settings.auto_action == "off"
    await community.admin.click(answer(offer), label="Turn on")
    assert "**on**" in said(await community.administer("actions"))
    assert "**off**" in said(await community.administer("actions", mode="off"))


async def test_automatic_timeouts_grow_and_fine_lifts_the_last(automated):
    for minutes in (10, 60, 1440):
        skip(automated, 3700)
        await automated.member.send(automated.chat, ABUSE)
        assert timeout_left(automated, automated.member) == minutes
    assert "Deleted 1 message, automatically" in text_of(cards(automated)[-1])
    assert len(requests(automated, "DELETE", "/messages/")) == 3
    await press(automated, "Fine")
    assert timeout_left(automated, automated.member) is None
    assert "Lifted the timeout" in text_of(cards(automated)[-1])


async def test_fine_leaves_a_timeout_that_came_from_elsewhere(automated):
    await automated.member.send(automated.chat, ABUSE)
    member = await automated.env.bot.get_guild(automated.guild.id).fetch_member(automated.member.id)
    await member.timeout(timedelta(days=1))
    await press(automated, "Fine")
    assert timeout_left(automated, automated.member) == 1440
    assert "another timeout, which stays" in shown(automated)


async def test_moderators_quotes_and_forwards_are_never_hit(automated):
    await automated.member.send(automated.chat, f"> {ABUSE}\nmods, someone just sent me this")
    assert "quoted" in shown(automated)
    original = await automated.mod2.send(automated.chat, ABUSE)
    await automated.member.forward(original, automated.chat)
    assert not requests(automated, "DELETE", "/messages/")
    assert not requests(automated, "PATCH", "/members/")


@pytest.mark.parametrize("undone_by", ["Undo", "command"])
async def test_a_confirmed_case_is_a_second_sign_until_it_is_undone(community, undone_by):
    await community.app.configure(community.guild.id, auto_action="timeout", auto_threshold=0.5)
    regular = settled(community, "regular")
    for text in (ABUSE, OTHER_ABUSE):
        await regular.send(community.chat, text)
    assert len(community.chat.history()) == 2
    first = card(community)
    await press(community, "Abusive")
    await regular.send(community.chat, "you are a pathetic worthless loser")
    assert timeout_left(community, regular) == 60
    assert "Signs: a very high score; an earlier confirmed case" in text_of(cards(community)[-1])
    if undone_by == "Undo":
        await community.mod.click(first, label="Undo")
    else:
        await community.moderate("undo")
        await community.moderate("undo")
    assert timeout_left(community, regular) is None


async def test_one_click_deletes_a_sprees_later_copies_until_it_is_undone(community):
    channels = [community.guild.create_text_channel(f"room{number}") for number in range(5)]
    for channel in channels[:3]:
        await community.member.send(channel, "https://gifts.example/claim")
    await press(community, "Abusive + delete + time out 1 day")
    assert timeout_left(community, community.member) == 1440
    await press(community, "Lift timeout")
    await community.member.send(channels[3], "https://gifts.example/claim")
    await press(community, "Undo")
    await community.member.send(channels[4], "https://gifts.example/claim")
    assert [len(channel.history()) for channel in channels] == [0, 0, 0, 0, 1]


async def test_a_cards_only_channel_gets_only_cards(automated):
    await automated.administer("channel", channel=automated.chat, automatic=False)
    await automated.member.send(automated.chat, ABUSE)
    assert "Actions" not in shown(automated)


async def test_a_member_in_distress_is_hit_neither_unasked_nor_in_one_click(community):
    await community.app.configure(community.guild.id, auto_action="timeout")
    await post(community, community.member, "help", kind="distress")
    await press(community, "Close")
    await post(community, community.member, score=0.999, traits=Trait.AFTER_OBJECTION)
    assert timeout_left(community, community.member) is None
    assert not any("+" in label for each in cards(community) for label in buttons(each))


@pytest.mark.parametrize(
    ("kinds", "after"),
    [
        (None, {"hate"}),
        ("Scam, threat", {"scam", "threat"}),
        ("all", set(HARMS)),
        ("distress", {"hate"}),
        ("spam", {"hate"}),
    ],
)
async def test_choosing_kinds(community, kinds, after):
    await community.app.configure(community.guild.id, auto_kinds=frozenset({"hate"}))
    options = {"kinds": kinds} if kinds else {}
    offer = answer(await community.administer("actions", mode="delete", **options))
    if offer.components:
        await community.admin.click(offer, label="Turn on")
    assert community.server.settings.auto_kinds == after


async def test_automatic_actions_stop_when_overturned_and_say_so_once(automated):
    for number, ending in enumerate(["today", "again", "honestly"]):
        assert automated.server.settings.auto_action == "timeout"
        await automated.setup(learn=False)
        await automated.join(f"member{number}").send(automated.chat, f"{ABUSE} {ending}")
        await press(automated, "Fine")
    await automated.member.send(automated.chat, ABUSE)
    assert timeout_left(automated, automated.member) is None
    (notice,) = notices(automated)
    assert "overturned 3 of the last 3" in notice


@pytest.mark.parametrize(
    ("text", "hit"),
    [
        ('you are a pathetic worthless idiot and a "moron"', True),
        ('he wrote "you are a pathetic worthless fucking moron"', False),
        ('he wrote "you are a pathetic worthless fucking moron". what a dumb jerk he is', False),
    ],
)
async def test_a_member_with_a_record_answers_for_their_own_words_only(community, text, hit):
    await community.app.configure(community.guild.id, auto_action="timeout")
    regular = settled(community, "regular")
    await regular.send(community.chat, ABUSE)
    await press(community, "Abusive")
    await regular.send(community.chat, text)
    assert len(cards(community)) == 2
    assert bool(timeout_left(community, regular)) == hit


async def test_a_quoted_threat_does_not_make_a_members_insult_a_threat(community):
    await community.app.configure(
        community.guild.id, auto_action="timeout", auto_kinds=("threat",), auto_threshold=0.9
    )
    regular, threat = settled(community, "regular"), "i will find you and i will kill you"
    await regular.send(community.chat, ABUSE)
    await press(community, "Abusive")
    await regular.send(community.chat, f'he wrote "{threat}". what a worthless fucking moron')
    assert timeout_left(community, regular) is None
    await regular.send(community.chat, threat)
    assert timeout_left(community, regular)


@pytest.mark.parametrize("last", [f"> {ABUSE}", ABUSE])
async def test_quotations_that_are_fine_never_add_up_to_fine_for_everyone(community, last):
    for number, text in enumerate([f"> {ABUSE}", f'"{ABUSE}"', last]):
        await settled(community, f"member{number}").send(community.chat, text)
        await press(community, "Fine")
    await community.member.send(community.chat, ABUSE)
    assert len(cards(community)) == 4


async def test_a_confirmed_quotation_is_not_on_its_authors_record(community):
    await community.member.send(community.chat, f'he wrote "{ABUSE}"')
    await press(community, "Abusive")
    assert "0 confirmed cases" in said(await community.moderate("member", member=community.member))


async def test_no_card_offers_to_punish_a_member_who_has_been_banned(community):
    await community.member.send(community.chat, ABUSE)
    skip(community, 3600)
    await community.member.send(community.chat, OTHER_ABUSE)
    await community.mod.click(answer(await press(community, "Ban")), label="Ban")
    for each in cards(community):
        more = answer(await community.mod.click(each, label="Show more"))
        offered = " ".join(buttons(each) + buttons(more)).lower()
        assert "ban" not in offered
        assert "time out" not in offered
        assert "Banned" in text_of(each)
