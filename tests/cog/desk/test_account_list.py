"""Acting on a raid, on the stand-in: nobody is hit who was not ticked."""

import pytest

from bayeliff.cog.desk import publisher
from bayeliff.cog.desk.account_list import MENU
from scripts.benchmarks import raids
from tests.support.community import ABUSE
from tests.support.serving import serving

THE_REST = "Tick the rest of the wave"


@pytest.fixture(autouse=True)
def no_pause(monkeypatch):
    monkeypatch.setattr(publisher, "RAID_PAUSE_SECONDS", 0)


@pytest.fixture
def in_bulk():
    return False


@pytest.fixture
async def place(db_path, in_bulk):
    async with serving(db_path, manage_guild=in_bulk) as place:
        yield place


async def raid(place, count, text=ABUSE):
    """New accounts with a text each. Returns them and their card."""
    sent = raids.say_each(place, "raider", [f"{text}. {number}" for number in range(count)])
    found = await place.card(f"{count} accounts")
    return [message.author for message in sent], next(each for each in found if each.embeds)


async def click(place, message, label, values=()):
    if label not in message.controls:
        message = await click(place, message, "Show more")
    reply = await place.stage.click(place.server.owner, message, label, values)
    return (await place.stage.until(lambda: reply.messages))[-1]


def checked(listing):
    return [each["value"] for each in listing.controls[MENU]["options"] if each["default"]]


async def test_no_rough_line_is_punished():
    assert await raids.rough_chat(raids.LINES["rough"], second=0) == 0


async def test_a_raid_is_stopped_and_then_banned_in_three_clicks():
    result = await raids.raid(raids.LINES["raiders"], second=0)
    assert result.stopped >= 0.8 * result.flagged > 0
    assert (result.banned, result.clicks, result.bystanders_hit) == (30, 3, 0)


@pytest.mark.parametrize("in_bulk", [True, False])
async def test_ban_all_removes_raiders_and_their_messages_and_nobody_else(place, in_bulk):
    spared = raids.say_each(place, "regular", raids.LINES["bystanders"], days=90)
    spared += raids.say_each(place, "morning", ["fuck off you stupid idiots"], days=0.2)
    raiders, card = await raid(place, 12)
    place.stage.say(raiders[0], place.chat, "an unflagged remark")
    listing = await click(place, card, "Ban all")
    assert "Ban 12 of 12 accounts" in listing.text
    assert "flagged, joined in a wave" in listing.text
    await click(place, listing, "Ban")
    assert "Banned 12 members" in listing.text
    assert place.server.banned == set(raiders)
    assert place.chat.messages == spared
    assert len(place.stage.calls("* /guilds/*ban*")) == (1 if in_bulk else 12)


async def test_the_waves_unflagged_speakers_are_listed_and_nothing_of_theirs_is_stored(place):
    hello, jeer = raids.say_each(place, "quiet", ["hello, glad to be here", "cry about it"])
    raiders, card = await raid(place, 5)
    listing = await click(place, card, "Ban all")
    assert "Ban 5 of 7 accounts" in listing.text
    assert "**quiet0** · not flagged, joined during the raid\n> hello, glad" in listing.text
    assert await place.app.db.reader.value("SELECT count(*) FROM cases") == 5
    await click(place, listing, THE_REST)
    await click(place, listing, MENU, [x for x in checked(listing) if x != str(hello.author.id)])
    await click(place, listing, "Ban")
    assert place.server.banned == {*raiders, jeer.author}
    assert place.chat.messages == [hello]
    texts = "SELECT group_concat(text, '') FROM cases WHERE author_name LIKE 'quiet%'"
    assert await place.app.db.reader.value(texts) == ""


async def test_a_choice_lasts_for_the_card_and_the_banned_drop_out(place):
    (sam, *others), card = await raid(place, 6)
    stale, listing = await click(place, card, "Ban all"), await click(place, card, "Ban all")
    await click(place, listing, MENU, [str(each.id) for each in others])
    assert str(sam.id) not in checked(listing)
    assert "5 of 6" in (await click(place, card, "Delete all")).text
    await click(place, stale, "Ban")
    assert place.server.banned == set(others)
    later = await click(place, card, "Time out all")
    assert "Time out 0 of 1 account?" in later.text
    assert later.controls["1 hour"]["disabled"]
    await click(place, card, "Abusive")
    assert "0 confirmed cases" in await place.command("bayeliff member", member=sam)


async def test_a_newcomer_whom_a_colleague_has_cleared_is_not_listed(place):
    (cleared,) = raids.say_each(place, "defender", ["fuck off you stupid fucking idiots"])
    place.stage.say(cleared.author, place.chat, "sorry about that")
    raids.say_each(place, "raider", [f"{ABUSE}. {number}" for number in range(5)])
    card = next(each for each in await place.card("6 accounts") if each.embeds)
    await place.stage.menu(place.server.owner, cleared, "Label fine")
    assert "Ban 5 of 5 accounts" in (await click(place, card, "Ban all")).text


async def test_untick_all_can_be_taken_back(place):
    _, card = await raid(place, 5)
    listing = await click(place, await click(place, card, "Ban all"), "Untick all")
    assert not checked(listing)
    assert len(checked(await click(place, listing, "Tick by the signs"))) == 5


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
    raiders, card = await raid(place, 12)
    await click(place, await click(place, card, "Time out all"), "1 day")
    assert all(raider.timed_out for raider in raiders)
    await place.card("Timed out 12 members")
    await click(place, await click(place, card, "Lift timeout"), "Lift")
    assert not any(raider.timed_out for raider in raiders)


async def test_the_owner_decides_a_card_about_themselves(place):
    place.stage.say(place.server.owner, place.chat, ABUSE)
    (card,) = await place.card("idiot")
    assert "Undo" in (await click(place, card, "Dismiss")).controls


async def test_a_raid_that_poses_as_victims_is_ticked_with_one_click(place):
    _, card = await raid(place, 6, f"> {ABUSE}")
    listing = await click(place, card, "Ban all")
    assert "Ban 0 of 6" in listing.text
    await click(place, listing, "Tick those who quoted or replied")
    assert "Ban 6 of 6" in listing.text


@pytest.mark.parametrize("in_bulk", [True])
async def test_invites_are_paused_from_a_raids_card(place):
    _, card = await raid(place, 5)
    for choice, paused in (("1 day", True), ("Resume invites", False)):
        reply = await click(place, await click(place, card, "Pause invites"), choice)
        assert ("paused until" in reply.text) == paused
    assert [call.status for call in place.stage.calls("PUT /guilds/*/incident*")] == [200, 200]
