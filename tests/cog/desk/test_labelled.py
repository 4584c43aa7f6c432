"""Punishing a message from the answer to Label abusive."""

import discord
import pytest

from tests.support.community import ABUSE, answer, said
from tests.support.desk import cards, press, rows, shown, timeout_left

MISSED = "what a grobnik he is"
BOTH = "Delete + time out 10 minutes"


async def labelled(community, message, verdict="abusive"):
    return await community.mod.context_menu(community.chat, f"Label {verdict}", message)


async def offered(community, text=MISSED):
    message = await community.member.send(community.chat, text)
    return message, answer(await labelled(community, message))


@pytest.mark.parametrize(("button", "minutes"), [(BOTH, 10), ("Delete", None)])
@pytest.mark.parametrize("text", [MISSED, ABUSE, "gg"])
async def test_one_click_punishes_and_leaves_one_decided_card(community, text, button, minutes):
    _, offer = await offered(community, text)
    await community.mod.click(offer, label=button)
    assert not community.chat.history(viewer=community.member)
    assert timeout_left(community, community.member) == minutes
    assert "Decision: Abusive" in shown(community)
    assert "Deleted 1 message" in shown(community)
    assert "Reported" not in shown(community)
    assert await rows(community, "SELECT count(*) FROM labels") == [(1,)]


async def test_undo_on_its_card_takes_back_the_label_and_the_timeout(community):
    await community.mod.click((await offered(community))[1], label=BOTH)
    await press(community, "Undo")
    assert timeout_left(community, community.member) is None
    assert not await rows(community, "SELECT 1 FROM labels WHERE withdrawn_at IS NULL")


@pytest.mark.parametrize("punished", [False, True])
async def test_a_labelled_message_is_one_confirmed_case_until_the_label_goes(community, punished):
    async def record():
        return said(await community.moderate("member", member=community.member))

    _, offer = await offered(community)
    if punished:
        await community.mod.click(offer, label="Delete")
    assert "1 confirmed case" in await record()
    assert (await record()).count(MISSED.split()[2]) == 1
    await community.moderate("undo")
    assert "0 confirmed cases" in await record()


async def test_labelling_what_a_victim_quoted_is_no_sign_against_them(community):
    await community.app.configure(community.guild.id, auto_action="delete", auto_threshold=0.5)
    await offered(community, f"> {MISSED}")
    await community.member.send(community.chat, ABUSE)
    assert len(community.chat.history()) == 2


async def test_the_timeout_climbs_the_ladder(community):
    await community.mod.click((await offered(community))[1], label="Delete")
    _, offer = await offered(community, "and a zanzibork besides")
    assert "Delete + time out 1 hour" in str(offer.components)


async def test_nobody_else_on_its_card_is_hit(community):
    other = community.join("other")
    await other.send(community.chat, ABUSE)
    await community.mod.click((await offered(community, ABUSE))[1], label=BOTH)
    left = community.chat.history(viewer=other)
    assert [message.author.id for message in left] == [other.id]
    assert timeout_left(community, other) is None


async def test_no_timeout_is_offered_for_someone_who_may_be_the_victim(community):
    _, offer = await offered(community, f"> {ABUSE}")
    assert "Delete" in str(offer.components)
    assert "time out" not in str(offer.components)


@pytest.mark.parametrize("overturned", [False, True])
async def test_a_label_that_no_longer_stands_punishes_nobody(community, overturned):
    message, offer = await offered(community)
    await (labelled(community, message, "fine") if overturned else community.moderate("undo"))
    await community.mod.click(offer, label=BOTH)
    assert timeout_left(community, community.member) is None
    assert not cards(community)


@pytest.mark.parametrize("cleared", [False, True])
async def test_clearing_by_command_says_that_the_timeout_still_runs(community, cleared):
    message = await community.member.send(community.chat, ABUSE)
    await press(community, "Abusive")
    await community.mod.click(answer(await press(community, "Time out")), label="1 hour")
    reply = await (labelled(community, message, "fine") if cleared else community.moderate("undo"))
    assert "is still timed out" in said(reply)


async def test_after_an_edit_the_labelled_text_is_confirmed_and_not_the_cleared_one(community):
    message = await community.member.send(community.chat, ABUSE)
    await press(community, "Fine")
    await community.member.edit(message, MISSED)
    await community.mod.click(answer(await labelled(community, message)), label=BOTH)
    assert await rows(community, "SELECT text FROM cases WHERE verdict = 'abusive'") == [(MISSED,)]


async def test_a_junior_is_offered_no_punishment_for_a_senior(community):
    powers = discord.Permissions(manage_messages=True, moderate_members=True)
    junior = community.join("junior", community.guild.create_role("junior", permissions=powers))
    message = await community.mod.send(community.chat, MISSED)
    reply = await junior.context_menu(community.chat, "Label abusive", message)
    assert "Labelled" in said(reply)
    assert "Delete" not in str(answer(reply).components)
