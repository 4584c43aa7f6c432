"""Every action is stored, then done, tried again, and taken up after a start."""

import asyncio

import pytest

from bayeliff import privacy
from bayeliff.cog.desk import action_runner, publisher
from bayeliff.cog.standalone.bot import StandAloneBot
from bayeliff.config import load_config
from bayeliff.store import actions
from scripts.benchmarks.raids import say_each
from scripts.harness.deployment import Place
from scripts.harness.standin import StandIn
from tests.support.community import ABUSE

DELETE, TIME_OUT = "DELETE /channels/*", "PATCH /guilds/*"


@pytest.fixture
async def place(monkeypatch):
    monkeypatch.setattr(action_runner, "LONGEST_PAUSE", 0.02)
    monkeypatch.setattr(publisher, "RAID_PAUSE_SECONDS", 0)
    async with StandIn() as stage:
        yield Place(stage)


def started(place):
    place.bot = StandAloneBot(load_config(), guild_ready_timeout=0.01)
    return place.stage.connected(place.bot)


async def press(place, message, start):
    label = next(each for each in message.controls if each.startswith(start))
    return await place.stage.click(place.server.owner, message, label)


async def flagged(place):
    message = place.say(ABUSE)
    return message, (await place.card("idiot"))[0]


async def test_a_stop_just_after_one_click_loses_nothing(place, monkeypatch):
    async with started(place):
        await place.set_up()
        message, card = await flagged(place)
        with monkeypatch.context() as stuck:
            stuck.setattr(action_runner, "outcome", lambda *_: asyncio.sleep(0, []))
            stuck.setattr(action_runner, "_run_next", lambda *_: asyncio.sleep(0, False))
            stuck.setattr("bayeliff.cog.desk.action_buttons.outcome", action_runner.outcome)
            await press(place, card, "Abusive +")
            await place.card("Still trying to time out")
            await place.bot.close()
    assert not message.deleted
    async with started(place):
        await place.card("Timed out 1 member")
    assert message.deleted
    assert place.member.timed_out


@pytest.mark.parametrize("in_bulk", [False, True])
async def test_ban_all_goes_on_after_a_start_and_records_every_ban(place, in_bulk):
    place.server.bot_role.permissions.update(manage_guild=in_bulk)
    async with started(place):
        await place.set_up()
        say_each(place, "raider", [ABUSE] * 25)
        card = next(each for each in await place.card("25 accounts") if each.embeds)
        listing = (await press(place, card, "Ban all")).message
        # Some bans are made, and their answers lost. Then Discord is down.
        place.stage.fail("* /guilds/*ban*", 503, times=1 if in_bulk else 12, applied=True)
        place.stage.fail("* /guilds/*ban*", 503, times=10**6)
        await place.stage.click(place.server.owner, listing, "Ban")
        assert "Still trying to ban 25 members" in listing.text
    place.stage.recover()
    async with started(place):
        await place.card("Banned 25 members")
    assert len(place.server.banned) == 25


async def test_a_retry_that_is_due_does_not_hold_up_an_untried_action(app, server):
    retried = actions.Action(actions.blank_case(server.id, 1), "ban", 0, 9, retry_at=1)
    untried = actions.Action(actions.blank_case(server.id, 2), "ban", 0, 9)
    async with app.db.write() as tx:
        await actions.add(tx, [retried, untried])
    (first,) = await actions.due(app.db.reader, server.id, 2, {"ban": 1})
    assert first.case.author_id == 2


async def test_automatic_actions_and_their_lift_outlast_errors(place):
    async with started(place):
        await place.set_up()
        await place.bot.cog.app.configure(
            place.server.id, auto_action="timeout", trap_channel_ids=frozenset({place.chat.id})
        )
        for request in (DELETE, TIME_OUT):
            place.stage.fail(request, 503, times=3)
        message, card = await flagged(place)
        await place.stage.until(lambda: message.deleted and place.member.timed_out)
        await place.card("posted in a trap channel")
        place.stage.fail(TIME_OUT, 503, times=3)
        await press(place, card, "Fine")
        await place.card("Lifted the timeout")
        assert not place.member.timed_out


async def test_erasure_waits_for_a_lift_that_discord_has_not_answered(place):
    async with started(place):
        await place.set_up()
        _, card = await flagged(place)
        await press(place, card, "Abusive +")
        await place.stage.until(lambda: "Undo" in card.controls and place.member.timed_out)
        place.stage.fail(TIME_OUT, 503, times=10**6)
        await press(place, card, "Undo")
        await place.stage.until(lambda: "Fine" in card.controls)
        await press(place, card, "Fine")
        await place.stage.until(lambda: "Undo" in card.controls)
        app = place.bot.cog.app
        await privacy.erase(app, app.servers[place.server.id], place.member.id)
        place.stage.recover()
        await place.card("no longer kept")
        assert not place.member.timed_out


async def test_undo_calls_off_what_still_waits(place):
    async with started(place):
        await place.set_up()
        message, card = await flagged(place)
        for request in (DELETE, TIME_OUT):
            place.stage.fail(request, 503, times=10**6)
        await press(place, card, "Abusive +")
        await place.stage.until(lambda: "Undo" in card.controls)
        await press(place, card, "Undo")
        await place.stage.until(lambda: "Still trying" not in card.text)
        place.stage.recover()
        await place.stage.settle()
    assert not message.deleted
    assert not place.member.timed_out


async def test_lifting_a_timeout_that_no_card_gave_outlasts_an_error(place):
    place.member.timed_out_until = "2099-01-01T00:00:00+00:00"
    async with started(place):
        await place.set_up()
        owner, name = place.server.owner, "bayeliff member"
        record = (await place.stage.command(owner, place.chat, name, member=place.member)).message
        place.stage.fail(TIME_OUT, 503)
        await press(place, record, "Lift timeout")
        await place.stage.until(lambda: not place.member.timed_out)
