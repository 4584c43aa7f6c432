"""Acting on a raid, on the stand-in: nobody is hit who was not ticked."""

import pytest

from bayeliff.cog.desk import publisher
from tests.support.community import ABUSE
from tests.support.serving import serving

VICTIM = "mods they are telling me to kill myself and calling me a disgusting faggot"
DEFENDER = "fuck off you stupid fucking idiots"
MENU = "Tick or untick accounts"


@pytest.fixture
def in_bulk():
    return False


@pytest.fixture
async def place(db_path, monkeypatch, in_bulk):
    monkeypatch.setattr(publisher, "RAID_PAUSE_SECONDS", 0)
    async with serving(db_path, manage_guild=in_bulk) as place:
        yield place


async def raid(place, count, others=()):
    """New accounts with a text each, and settled members in between. Returns the card too."""
    raiders = [place.server.add_member(f"raider{number}") for number in range(count)]
    lines = [(raider, f"{ABUSE}. {number}") for number, raider in enumerate(raiders)]
    for member, text in [*lines[:2], *others, *lines[2:]]:
        place.stage.say(member, place.chat, text)
    found = await place.card(f"from {count + len(others)} accounts")
    return raiders, next(message for message in found if message.embeds)


async def click(place, message, label, values=()):
    reply = await place.stage.click(place.server.owner, message, label, values)
    return (await place.stage.until(lambda: reply.messages))[-1]


@pytest.mark.parametrize("in_bulk", [True, False])
async def test_ban_all_takes_every_raider_and_neither_member(place, in_bulk):
    victim, defender = (place.server.add_member(name, days=90) for name in ("victim", "defender"))
    raiders, card = await raid(place, 30, [(victim, VICTIM), (defender, DEFENDER)])
    question = await click(place, card, "Ban all")
    assert "Ban 30 of 32 accounts?" in question.text
    assert "Left out\nvictim, defender" in question.text
    assert "joined <t:" in question.text
    await click(place, question, "Ban")
    await place.stage.until(lambda: "Banned 30 members" in question.text)
    assert all(raider.banned for raider in raiders)
    assert not victim.banned
    assert not defender.banned
    assert len(place.stage.calls("* /guilds/*ban*")) == (1 if in_bulk else 30)


async def test_a_member_who_joined_this_morning_and_swears_back_is_left_out(place):
    defender = place.server.add_member("defender", days=0.2)
    _, card = await raid(place, 8, [(defender, DEFENDER)])
    question = await click(place, card, "Ban all")
    assert "Ban 8 of 9 accounts?" in question.text
    assert "**defender** · new here, but may only be swearing back" in question.text


async def test_the_list_can_be_changed_and_delete_all_follows_it(place):
    victim, defender = (place.server.add_member(name, days=90) for name in ("victim", "defender"))
    raiders, card = await raid(place, 8, [(victim, VICTIM), (defender, DEFENDER)])
    question = await click(place, card, "Delete all")
    assert "**defender** · no sign of raiding" in question.text
    await click(place, question, "Untick all")
    assert question.controls["Delete"]["disabled"]
    await click(place, question, "Tick the rest")
    assert "9 of 10" in question.text
    await click(place, question, MENU, [str(defender.id), str(raiders[0].id)])
    await click(place, question, "Delete")
    assert [each.author for each in place.chat.messages] == [raiders[0], victim, defender]


async def test_no_mass_action_reaches_a_moderator_even_one_who_is_timed_out(place):
    raiders, card = await raid(place, 8)
    promoted, muted = raiders[:2]
    for junior in (promoted, muted):
        junior.roles.append(place.server.moderators)
    muted.timed_out_until = "2099-01-01T00:00:00+00:00"
    for verb, confirm in (("Time out all", "1 hour"), ("Ban all", "Ban")):
        outcome = await click(place, await click(place, card, verb), confirm)
        assert "2 members:** they are a moderator" in outcome.text
    assert promoted.timed_out_until is None
    assert [raider.banned for raider in raiders] == [False] * 2 + [True] * 6


async def test_a_raids_timeouts_are_lifted_together(place):
    raiders, card = await raid(place, 8)
    await click(place, await click(place, card, "Time out all"), "1 day")
    assert all(raider.timed_out_until for raider in raiders)
    await place.stage.until(lambda: "Lift timeout" in card.controls)
    await click(place, await click(place, card, "Lift timeout"), "Lift")
    assert not any(raider.timed_out_until for raider in raiders)


async def test_the_owner_decides_a_card_about_themselves(place):
    place.stage.say(place.server.owner, place.chat, ABUSE)
    (card,) = await place.card("idiot")
    assert "Undo" in (await click(place, card, "Dismiss")).controls


async def test_a_raid_that_poses_as_victims_is_ticked_with_one_click(place):
    victim = place.server.add_member("victim", days=90)
    place.stage.say(victim, place.chat, VICTIM)
    raiders = [place.server.add_member(f"raider{number}") for number in range(12)]
    for number, raider in enumerate(raiders):
        place.stage.say(raider, place.chat, f"> {ABUSE}. {number}")
    card = next(each for each in await place.card("from 13 accounts") if each.embeds)
    question = await click(place, card, "Ban all")
    assert "Ban 0 of 13" in question.text
    await click(place, question, "Tick every newcomer")
    assert "Ban 12 of 13" in question.text
    assert "Left out\nvictim" in question.text
