"""Raids and faults on the stand-in, which has rate limits, nonces and resumes."""

import asyncio
import time

import pytest

from bayeliff.cog.desk import publisher
from bayeliff.model.counts import Counts
from bayeliff.scanning.scanner import Scanner
from bayeliff.state.learner import Learner
from tests.support.community import ABUSE, CALM
from tests.support.desk import RAIDERS
from tests.support.serving import serving


@pytest.mark.parametrize(("accounts", "varied"), [(60, False), (300, True)])
async def test_a_raid_makes_few_cards_and_loses_no_case(db_path, monkeypatch, accounts, varied):
    monkeypatch.setattr(publisher, "RAID_PAUSE_SECONDS", 0.02)
    async with serving(db_path, second=0.02) as place:
        stage, sent = place.stage, []
        for number in range(accounts):
            text = f"{ABUSE}. {number}" if varied else ABUSE
            sent.append(stage.say(place.server.add_member(f"raider{number}"), place.chat, text))
        (card,) = [m for m in await place.card(f"Raid: {accounts} messages") if m.embeds]
        posts = place.review.messages
        await stage.until(lambda: [m for m in place.review.messages if m.controls] == [card])
        assert sum(bool(m.embeds) for m in posts) <= (RAIDERS if varied else 1)
        assert sum("<@&" in m.content for m in posts) == 1
        assert await place.app.db.reader.value("SELECT count(*) FROM cases") == accounts

        question = await place.press(card, "Delete all")
        await stage.until(lambda: question.messages)
        await stage.click(place.server.owner, question.message, "Delete")
        await place.card(f"Deleted {accounts} messages")
        assert sum(message.deleted for message in sent) == accounts
        await stage.click(place.server.owner, card, "Abusive")
        await place.card("Decision")
        labels = await place.app.db.reader.value("SELECT count(*) FROM labels")
        assert labels == (4 if varied else 1)


async def test_replays_and_retried_requests_double_no_card_or_action(db_path):
    async with serving(db_path) as place:
        stage = place.stage
        await place.app.configure(
            place.server.id, auto_action="timeout", trap_channel_ids=frozenset({place.chat.id})
        )
        # The first post arrives but its answer is lost, as when a proxy times out.
        stage.fail("POST /channels/*/messages", 502, applied=True)
        stage.fail("DELETE /channels/*", 429)
        message = place.say(f"{ABUSE} https://example.org")
        await place.card("Timed out 1 member")
        stage.state.gateway.dispatch(place.server, "MESSAGE_UPDATE", stage.state.payload(message))
        await stage.disconnect(replay=20)
        await stage.online()
        await stage.settle()
        assert len(place.review.messages) == 1
        assert [call.status for call in stage.calls("DELETE /channels/*")] == [429, 204]
        assert len(stage.calls("PATCH /guilds/*")) == 1


async def test_a_click_during_a_rebuild_is_acknowledged_and_kept(db_path, monkeypatch):
    fit, rebuilding, released = Counts.add, [], []

    def slow_fit(*arguments):
        rebuilding.append(True)
        while not released:
            time.sleep(0.005)
        return fit(*arguments)

    async with serving(db_path) as place:
        place.say(ABUSE)
        (card,) = await place.card("idiot")
        await place.teach("a label to count again", "fine")
        monkeypatch.setattr(Counts, "add", slow_fit)
        stage, server = place.stage, place.app.servers[place.server.id]
        try:
            retrain = asyncio.create_task(place.command("bayeliff retrain"))
            await stage.until(lambda: rebuilding)
            answered = len(stage.calls("POST /interactions/*"))
            click = asyncio.create_task(stage.click(place.server.owner, card, "Fine"))
            await stage.until(lambda: len(stage.calls("POST /interactions/*")) > answered)
        finally:
            released.append(True)
        await asyncio.gather(retrain, click)
        assert server.judge.precedents[ABUSE].members


async def test_harmless_chat_touches_neither_disk_nor_network(db_path):
    async with serving(db_path) as place:
        stage, statements = place.stage, []
        await place.app.judge(place.app.servers[place.server.id])
        await stage.settle(quiet=0.05)
        async with place.app.db.write() as tx:
            for connection in (tx, place.app.db.reader):
                await connection.sqlite.set_trace_callback(statements.append)
        statements.clear()
        requests = len(stage.calls())
        for text in (CALM, "good", "morning"):
            message = place.say(text)
            stage.edit(message, f"{text} then")
            stage.state.delete(message)
        await stage.settle(quiet=0.05)
        assert sum(place.app.servers[place.server.id].scanner.tally.values()) == 3
        assert set(statements) <= {"PRAGMA data_version"}  # the timer's look for outside changes
        assert len(stage.calls()) == requests


async def test_a_fault_in_scanning_does_not_stop_the_gateway(db_path, monkeypatch, caplog):
    async with serving(db_path) as place:
        await place.app.judge(place.app.servers[place.server.id])
        with monkeypatch.context() as broken:
            broken.setattr(Scanner, "scan", None)
            place.say(CALM)
            await place.stage.until(lambda: "Ignoring exception" in caplog.text)
        place.say(ABUSE)
        assert await place.card("idiot")


async def test_messages_that_wait_for_the_model_are_scanned_in_order(db_path, monkeypatch):
    refresh, released = Learner.refresh, asyncio.Event()

    async def slow_refresh(*arguments):
        judge = await refresh(*arguments)
        await released.wait()
        return judge

    async with serving(db_path) as place:
        monkeypatch.setattr(Learner, "refresh", slow_refresh)
        server = place.app.servers[place.server.id]
        server.judge = None
        place.say(f"{ABUSE}. 1")
        await place.stage.until(lambda: server.judge)
        place.say(f"{ABUSE}. 2")
        await place.stage.settle(quiet=0.05)
        released.set()
        await place.card("2 messages")
        stored = await place.app.db.reader.all("SELECT text FROM cases ORDER BY id")
        assert [text[-1] for (text,) in stored] == ["1", "2"]
