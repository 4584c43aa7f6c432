import discord
import pytest

from bayeliff.cog.standalone.bot import (
    INVITE_PERMISSIONS,
    StandAloneBot,
    read_token,
    same_commands,
    serve,
)
from bayeliff.cog.standalone.doctor import examine_discord
from bayeliff.config import load_config
from bayeliff.errors import BayeliffError
from scripts.harness.deployment import Place
from scripts.harness.standin import StandIn
from scripts.harness.wire import pointed_at

OPTION = {"name": "n", "type": 4, "description": "d", "required": False, "min_value": 0}
COMMAND = {"name": "c", "type": 1, "default_member_permissions": 32, "options": [OPTION]}


@pytest.fixture
async def stage(monkeypatch):
    async with StandIn() as stage:
        monkeypatch.setenv("DISCORD_TOKEN", stage.token)
        with pointed_at(stage.port):
            yield stage


def new_bot():
    return StandAloneBot(load_config(), guild_ready_timeout=0.01)


async def test_commands_are_sent_only_when_they_changed(stage):
    async def sent_after_a_start():
        async with stage.connected(new_bot()):
            return len(stage.calls("PUT /applications/*"))

    assert [await sent_after_a_start(), await sent_after_a_start()] == [1, 1]
    stage.state.commands[0]["options"].pop()
    assert await sent_after_a_start() == 2


async def test_an_entry_point_command_survives_a_sync_and_causes_none(stage):
    launch = {"id": "1", "application_id": "2", "name": "launch", "description": "", "type": 4}
    stage.state.commands = [launch | {"handler": 2}]
    for _ in range(2):
        async with stage.connected(new_bot()):
            assert [call.status for call in stage.calls("PUT /applications/*")] == [200]
    assert stage.state.commands[-1] == launch | {"handler": 2}
    assert len(stage.state.commands) > 1


@pytest.mark.parametrize(
    ("theirs", "same"),
    [
        ({"id": "7", "version": "8", "default_member_permissions": "32", "description": ""}, True),
        ({"options": [{"name": "n", "type": 4, "description": "d", "min_value": 0}]}, True),
        ({"options": [OPTION | {"min_value": None}]}, False),
        ({"options": [OPTION | {"required": True}]}, False),
        ({"default_member_permissions": None}, False),
    ],
)
def test_discords_spelling_of_a_command_is_no_change(theirs, same):
    assert same_commands([COMMAND], [COMMAND | theirs]) == same


async def test_the_bot_starts_even_if_its_commands_are_refused(stage, caplog):
    stage.fail("PUT /applications/*", 403)
    async with stage.connected(new_bot()):
        assert "the next start tries again" in caplog.text


async def test_a_disabled_intent_is_explained(stage):
    stage.state.gateway.message_content = False
    with pytest.raises(BayeliffError, match="Message Content intent is off"):
        await serve(new_bot(), stage.token)


async def test_an_unreachable_discord_is_explained():
    async with StandIn() as stopped:
        pass
    with pointed_at(stopped.port), pytest.raises(BayeliffError, match="Cannot reach Discord"):
        await serve(new_bot(), stopped.token)


@pytest.mark.parametrize("given", ["a.b-c", ' "a.b-c"\r', "'a.b-c'"])
def test_quotes_and_spaces_are_no_part_of_a_token(monkeypatch, given):
    monkeypatch.setenv("DISCORD_TOKEN", given)
    assert read_token() == "a.b-c"


def test_a_token_that_cannot_be_sent_is_refused(monkeypatch):
    monkeypatch.setenv("DISCORD_TOKEN", "two\nlines")
    with pytest.raises(BayeliffError, match="not a valid bot token"):
        read_token()


@pytest.mark.parametrize(
    ("lacking", "status", "text"),
    [
        ({}, "ok", "no permission is missing"),
        ({"embed_links": False}, "problem", "without Embed Links"),
        ({"moderate_members": False}, "warning", "Timeout Members"),
    ],
)
async def test_doctor_names_what_the_invited_bot_lacks(stage, app, lacking, status, text):
    place = Place(stage)
    place.server.everyone.permissions = discord.Permissions.none()
    place.server.bot_role.permissions = discord.Permissions(INVITE_PERMISSIONS.value, **lacking)
    await app.configure(place.server.id, review_channel_id=place.review.id)
    *others, server = [remark async for remark in examine_discord(app.servers)]
    assert [remark.status for remark in (*others, server)] == ["ok", "ok", status]
    assert text in server.text
    assert not stage.state.gateway.sessions


async def test_doctor_finds_a_disabled_intent_a_lost_channel_and_a_missing_setup(stage, app):
    lost, _ = Place(stage), Place(stage)
    stage.state.gateway.message_content = False
    await app.configure(lost.server.id, review_channel_id=1)
    remarks = "\n".join([": ".join(remark) async for remark in examine_discord(app.servers)])
    for expected in ("problem: The Message Content", "review channel is gone", "not set up"):
        assert expected in remarks
