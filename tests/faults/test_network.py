"""Disconnects, replayed events, 429s and 5xx answers lose no case and double no action."""

import pytest

from bayeliff.cog.desk import publisher
from tests.support.serving import serving

INSULTS = [f"shut up you worthless {name}, you stupid idiot" for name in ("moron", "loser", "scum")]
POST, EDIT = "POST /channels/*/messages", "PATCH /channels/*"
DELETE, TIME_OUT = "DELETE /channels/*", "PATCH /guilds/*"


@pytest.fixture
async def town(db_path, monkeypatch):
    monkeypatch.setattr(publisher, "RAID_PAUSE_SECONDS", 0)
    async with serving(db_path) as town:
        yield town


async def assert_one_card_each(town, said):
    await town.stage.online()
    await town.idle()
    assert sorted(await town.flagged()) == [message.id for message in said]
    assert len(town.review.messages) == len(said)
    for message, card in zip(said, town.review.messages, strict=True):
        assert message.author.name in card.text


async def act_automatically(town):
    stage, admin = town.stage, town.server.owner
    await stage.command(admin, town.review, "bayeliff-admin channel", channel=town.chat, trap=True)
    offer = await stage.command(admin, town.review, "bayeliff-admin actions", mode="timeout")
    await stage.click(admin, offer.message, next(iter(offer.message.controls)))


# discord.py retries a 429 and a 502 by itself; a 503 is left to the bot.
@pytest.mark.parametrize(
    ("status", "applied"), [(429, False), (502, True), (503, False), (503, True)]
)
async def test_a_card_that_fails_is_posted_once(town, status, applied):
    town.stage.fail(POST, status, applied=applied)
    said = [town.newcomer_says(INSULTS[0])]
    await town.stage.until(lambda: town.stage.calls(POST))
    said += map(town.newcomer_says, INSULTS[1:])
    await assert_one_card_each(town, said)
    assert town.stage.calls(POST)[1].status == status  # after the practice card


async def test_missed_and_replayed_events_are_acted_on_once(town):
    await act_automatically(town)
    said = [town.newcomer_says(INSULTS[0])]
    await town.idle()
    for text in INSULTS[1:]:
        await town.stage.disconnect(replay=100)
        said.append(town.newcomer_says(text))
        await assert_one_card_each(town, said)
    assert all(message.deleted and message.author.timed_out_until for message in said)
    assert len(town.stage.calls(DELETE)) == len(town.stage.calls(TIME_OUT)) == len(said)


async def test_a_replay_after_the_verdict_does_not_reopen_the_case(town):
    said = [town.newcomer_says(INSULTS[0])]
    await town.idle()
    await town.stage.click(town.server.owner, town.review.messages[0], "Abusive")
    await town.stage.disconnect(replay=100)
    await assert_one_card_each(town, said)
    assert "Undo" in town.review.messages[0].controls


async def test_automatic_actions_get_through_errors(town):
    await act_automatically(town)
    town.stage.fail(DELETE, 500, applied=True)
    town.stage.fail(TIME_OUT, 429, times=2)
    said = [town.newcomer_says(INSULTS[0])]
    await assert_one_card_each(town, said)
    assert [call.status for call in town.stage.calls(DELETE)] == [500, 404]
    assert [call.status for call in town.stage.calls(TIME_OUT)] == [429, 429, 200]
    assert said[0].deleted
    assert said[0].author.timed_out_until


async def test_a_failed_edit_of_a_card_is_made_later(town):
    message = town.newcomer_says(INSULTS[0])
    await town.idle()
    town.stage.fail(EDIT, 503)
    town.stage.state.delete(message)
    await town.stage.until(lambda: town.stage.calls(EDIT))
    await assert_one_card_each(town, [message, town.newcomer_says(INSULTS[1])])
    assert "deleted" in town.review.messages[0].text.lower()
