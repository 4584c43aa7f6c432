import asyncio
import signal

import pytest

from scripts.harness.deployment import Place, finished, running
from scripts.harness.launcher import launched
from scripts.harness.standin import StandIn
from tests.support.terminal import INSULT, bayeliff, labels_file


@pytest.fixture
async def stage():
    async with StandIn(shard_count=2) as stage:
        yield stage


async def test_the_bot_flags_follows_the_command_line_and_stops_cleanly(stage, tmp_path, db_path):
    place = Place(stage, shard=1)
    async with running(stage, BAYELIFF_LOG_LEVEL="debug") as process:
        await place.set_up()
        place.say(INSULT)
        await place.card("worthless")

        before = await place.command("bayeliff check", text="glorpwaffle")
        file = labels_file(tmp_path / "lessons.jsonl")
        async with launched(stage, "import", file, "--server", place.server.id) as importing:
            assert (await finished(importing))[0] == 0
        async with asyncio.timeout(30):
            while await place.command("bayeliff check", text="glorpwaffle") == before:
                await asyncio.sleep(0.2)
        place.say("you absolute glorpwaffle")
        await place.card("glorpwaffle")

        process.send_signal(signal.SIGTERM)
        code, output = await finished(process)
    output = process.greeting + output
    assert (code, stage.state.gateway.sessions) == (0, {})
    assert "/oauth2/authorize?client_id=" in output
    assert output.endswith("Stopped.\n")
    assert not any(word in output for word in (stage.token, "worthless", "WARNING", "ERROR"))
    assert not db_path.with_name("bayeliff.db-wal").exists()


async def test_two_processes_share_the_shards_and_nothing_else(stage, tmp_path):
    places = [Place(stage, shard=0), Place(stage, shard=1)]
    paths = [tmp_path / "first.db", tmp_path / "second.db"]
    async with (
        running(stage, "--shard-ids", 1, "--shard-count", 2, "--db", paths[1]) as second,
        running(stage, "--shard-ids", 0, "--shard-count", 2, "--db", paths[0]) as first,
    ):
        for place in places:
            await place.set_up()
            place.say(INSULT)
            await place.card("worthless")
        first.send_signal(signal.SIGINT)
        assert (await finished(first))[0] == 0
        assert "Labelled" in await places[1].teach("still here")
    assert ["Sent the commands" in each.greeting for each in (first, second)] == [True, False]
    assert [len(place.review.messages) for place in places] == [1, 1]
    for place, other in zip(places, reversed(paths), strict=True):
        async with launched(stage, "retrain", "--server", place.server.id, "--db", other) as asked:
            assert "Unknown server" in (await finished(asked))[1]


async def test_a_wrong_token_is_explained_and_not_shown(stage):
    async with launched(stage, "run", DISCORD_TOKEN="mistyped-secret") as process:
        code, output = await finished(process)
    assert (code, output.count("\n")) == (1, 1)
    assert "Reset Token" in output
    assert "mistyped-secret" not in output


@pytest.mark.parametrize(
    ("options", "environment", "message"),
    [
        ([], {}, "Set DISCORD_TOKEN"),
        ([], {"BAYELIFF_LOGLEVEL": "info"}, "Did you mean log_level?"),
        ([], {"BAYELIFF_RETENTION_DAYS": "soon"}, "Cannot use BAYELIFF_RETENTION_DAYS"),
        (["--config", "gone.toml"], {}, "Cannot read the settings file"),
        (["--shard-ids", "0,2-3"], {}, "needs a --shard-count above 3"),
        (["--shard-ids", "0,2", "--shard-count", 2], {}, "needs a --shard-count above 2"),
        (["--shard-ids", "3-1"], {}, "numbers or ranges"),
        (["--shard-count", 0], {}, "must be from 1"),
    ],
)
def test_a_mistake_is_named_before_any_login(monkeypatch, options, environment, message):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)
    ran = bayeliff("run", *options)
    assert ran.code
    assert message in ran.err
