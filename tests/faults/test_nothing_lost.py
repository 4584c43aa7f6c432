"""Flagged messages survive a slow model, a flood, a locked database, a reload and a stop."""

import asyncio
import contextlib
import os
import signal
import sqlite3
from pathlib import Path

import pytest

from bayeliff import privacy
from bayeliff.cog.listening import listener
from bayeliff.cog.standalone.bot import StandAloneBot, serve
from bayeliff.config import load_config
from bayeliff.errors import BayeliffError
from bayeliff.review import filing, intake
from bayeliff.review.intake import Intake
from bayeliff.state.app import DAY, App
from scripts.harness.deployment import Place
from scripts.harness.standin import StandIn
from scripts.harness.wire import pointed_at
from tests.support.community import ABUSE
from tests.support.desk import finding, rows

RELEASED_FILE = Path(__file__).with_name("waiting-0.2.0.json").read_text()


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr("bayeliff.store.database.LOCK_WAIT_SECONDS", 0.02)
    monkeypatch.setattr(listener, "MODEL_TIMEOUT", 0.02)


@pytest.fixture
async def place():
    async with StandIn() as stage:
        place = Place(stage)
        app = await App.open(load_config())
        await app.configure(place.server.id, review_channel_id=place.review.id)
        await app.close()
        yield place


def new_bot():
    return StandAloneBot(load_config(), guild_ready_timeout=0.01)


@contextlib.contextmanager
def locked(db_path):
    with contextlib.closing(sqlite3.connect(db_path)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield


def stored(db_path):
    with contextlib.closing(sqlite3.connect(db_path)) as db:
        return [number for (number,) in db.execute("SELECT message_id FROM cases ORDER BY id")]


def spooled(db_path):
    return list(db_path.parent.glob("*-waiting-*.json"))


async def emptied(queue):
    async with asyncio.timeout(30):
        while queue.busy:
            await asyncio.sleep(0.005)


async def test_a_stop_while_the_model_loads_stores_everything(place, db_path, monkeypatch):
    bot = new_bot()
    async with place.stage.connected(bot):
        bot.cog.app.servers[place.server.id].judge = None
        monkeypatch.setattr(App, "judge", lambda *_: asyncio.Event().wait())
        sent = [place.say(f"{ABUSE}. {number}").id for number in range(30)]
        await place.stage.caught_up()
    assert stored(db_path) == sent


async def test_cases_outlive_a_lock_and_a_stop_and_moderators_are_told(place, db_path):
    bot = new_bot()
    with contextlib.ExitStack() as lock:
        async with place.stage.connected(bot):
            lock.enter_context(locked(db_path))
            sent = [place.say(f"{ABUSE}. {number}").id for number in range(3)]
            await place.stage.until(lambda: bot.cog.context.intake.storing.failures)
            assert spooled(db_path)  # so a kill would lose none either
            for _ in range(2):
                await bot.cog._sync()
                assert len(await place.card("locked by another program")) == 1
            sent.append(place.say(ABUSE).id)
            await place.stage.caught_up()
    assert not bot.cog.context.intake.lost
    assert {path.stat().st_mode & 0o777 for path in spooled(db_path)} == {0o600}
    async with place.stage.connected(new_bot()):
        await place.card("idiot")
        await place.stage.until(lambda: not spooled(db_path))
    assert stored(db_path) == sent


async def test_a_loss_is_reported_at_the_stop(place, db_path, monkeypatch):
    def full_disk(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(intake, "_write_file", full_disk)
    bot = new_bot()
    with pointed_at(place.stage.port):
        serving = asyncio.create_task(serve(bot, place.stage.token))
        await place.stage.until(bot.is_ready)
        with locked(db_path):
            place.say(ABUSE)
            await place.stage.caught_up()
            os.kill(os.getpid(), signal.SIGTERM)
            with pytest.raises(BayeliffError, match="are lost: 1"):
                await serving


async def test_a_flood_larger_than_memory_is_stored_in_order(app, server, db_path, monkeypatch):
    monkeypatch.setattr(intake, "MOST_UNWRITTEN", 30)
    monkeypatch.setattr(intake, "EVENTS_A_FILE", 7)
    queue = Intake(app, lambda _: None)
    async with app.db.write():  # nothing can be stored meanwhile
        for number in range(100):
            queue.submit(server.id, finding(app, number))
            if number % 20 == 19:
                await emptied(queue.writing)
    await emptied(queue)
    assert (stored(db_path), queue.lost.total(), spooled(db_path)) == (list(range(100)), 0, [])


async def test_memory_is_bounded_and_what_is_dropped_is_counted(app, server, db_path, monkeypatch):
    monkeypatch.setattr(intake, "MOST_UNWRITTEN", 3)
    queue = Intake(app, lambda _: None)
    for number in range(5):
        queue.submit(server.id, finding(app, number))
    await queue.close()
    assert (stored(db_path), queue.lost[server.id], spooled(db_path)) == ([0, 1, 2], 2, [])


def leave_file(app, content, days_ago=0, suffix=".json"):
    stamp = int((app.now() - days_ago * DAY) * 1e9)
    Path(f"{app.config.db_path}-waiting-{stamp:020}-1{suffix}").write_text(content)


def files_holding(db_path, text):
    return [file.suffix for file in db_path.parent.iterdir() if text.encode() in file.read_bytes()]


async def test_one_bad_event_or_file_holds_up_no_other(app, server, db_path):
    leave_file(app, "[[cut short")
    queue = Intake(app, lambda _: None)
    events = [finding(app, 1), finding(app, 2, score=None), finding(app, 3), filing.Deletion([3])]
    for event in [*events, filing.Edit(1, "other words")]:
        queue.submit(server.id, event)
    await emptied(queue)
    marks = await app.db.reader.all("SELECT message_id, edited, deleted FROM cases ORDER BY id")
    assert marks == [(1, 1, 0), (3, 0, 1)]
    assert (queue.lost.total(), spooled(db_path)) == (2, [])
    assert files_holding(db_path, "cut short") == [".damaged"]


async def test_a_file_that_0_2_0_left_is_stored(app, server, db_path):
    leave_file(app, RELEASED_FILE)
    queue = Intake(app, lambda _: None)
    await queue.load()
    await emptied(queue)
    marks = "SELECT message_id, text, kind, edited, deleted FROM cases ORDER BY id"
    assert await app.db.reader.all(marks) == [(5, ABUSE, "insult", 1, 1)]
    assert list(queue.with_cases) == [5, 6]


async def test_what_waits_expires(app, server, db_path):
    for suffix in (".json", ".damaged"):
        leave_file(app, RELEASED_FILE, days_ago=31, suffix=suffix)
    queue = Intake(app, lambda _: None)
    await queue.resume()
    await emptied(queue)
    assert not files_holding(db_path, "worthless")


async def test_export_and_erase_reach_what_waits(app, server, db_path):
    Intake(app, lambda _: None)
    leave_file(app, RELEASED_FILE[:-9])
    leave_file(app, RELEASED_FILE)
    assert ABUSE.encode() in await privacy.export(app, server.id, 777)
    leave_file(app, RELEASED_FILE)
    await privacy.erase_account(app, server, 777)
    assert not files_holding(db_path, "worthless")


async def test_a_slow_model_delays_no_card_and_misses_no_phrase(place, db_path, monkeypatch):
    bot, loaded, judge = new_bot(), asyncio.Event(), App.judge

    async def slowly(app, server):
        await loaded.wait()
        return await judge(app, server)

    async with place.stage.connected(bot):
        await place.command("bayeliff phrases", phrase="purple turnip", rule="always-flag")
        bot.cog.app.servers[place.server.id].judge = None
        monkeypatch.setattr(App, "judge", slowly)
        missed, caught = place.say("all hail the purple turnip"), place.say(ABUSE)
        await place.card("idiot")
        assert stored(db_path) == [caught.id]
        loaded.set()
        await place.stage.until(lambda: stored(db_path) == [caught.id, missed.id])


async def test_a_message_sent_during_a_reload_waits_on_disk(community, db_path):
    bot = community.env.bot
    await bot.unload_extension("bayeliff.cog")
    await community.member.send(community.chat, ABUSE)
    assert spooled(db_path)
    await bot.load_extension("bayeliff.cog")
    await emptied(community.cog.context.intake)
    await community.env.settle()
    assert await rows(community, "SELECT text FROM cases") == [(ABUSE,)]
    assert len(bot.extra_events["on_message"]) == 1
