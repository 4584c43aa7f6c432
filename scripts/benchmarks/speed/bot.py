"""The whole bot on the loopback gateway: its rate, its start-up and its memory."""

import asyncio
import itertools
import random
import statistics
import time

from scripts.benchmarks.speed.chat import Chat, Table, never_repeated
from scripts.benchmarks.speed.venue import Venue, opened, scratch
from scripts.harness.subject import idle, started

ROUNDS = 3
LABELS = 200
SERVERS = 1000
NEW_WORDS = 10_000  # messages; enough to fill every cache
WARMING_SHARE = 0.4


def throughput(chat: Chat) -> Table:
    bots = {
        "Counting-only commands.Bot": ("counting", 0),
        "Bayeliff": ("bayeliff", 0),
        f"Bayeliff, {LABELS} labels": ("bayeliff", LABELS),
    }
    rounds = [[asyncio.run(_rate(chat, *bot)) for bot in bots.values()] for _ in range(ROUNDS)]
    rates = [statistics.median(column) for column in zip(*rounds, strict=True)]
    return [["Everyday chat", "Messages a CPU second", "Of counting"]] + [
        [name, f"{rate:,.0f}", f"{rate / rates[0]:.0%}"]
        for name, rate in zip(bots, rates, strict=True)
    ]


async def _rate(chat: Chat, kind: str, labels: int) -> float:
    """By the bot's CPU time, since the stand-in cannot send much faster than a bot reads."""
    async with scratch() as (stage, db):
        venue = Venue(stage)
        async with opened(db) as app:
            await venue.set_up(app, chat.stream[:labels])
        lines = list(zip(itertools.cycle(venue.members), chat.everyday, strict=False))
        cut = round(len(lines) * WARMING_SHARE)
        async with started(stage, kind, db) as probe:
            await stage.pump(venue.chat, lines[:cut])
            before = await idle(probe)
            await stage.pump(venue.chat, lines[cut:])
            return (len(lines) - cut) / ((await idle(probe)).cpu - before.cpu)


def memory(chat: Chat) -> Table:
    return [["Whole process", ""], *asyncio.run(_one_server(chat))]


def many_servers(chat: Chat) -> Table:
    return [["Whole process", ""], *asyncio.run(_many_servers(chat))]


async def _one_server(chat: Chat) -> Table:
    async with scratch() as (stage, db):
        venue = Venue(stage)
        async with opened(db) as app:
            await venue.set_up(app, chat.stream[:LABELS])
        members = itertools.cycle(venue.members)
        async with started(stage, "bayeliff", db) as probe:
            await stage.pump(venue.chat, zip(members, chat.mixed, strict=False))
            rows = [["One server, after mixed chat", f"{(await idle(probe)).megabytes:.0f} MB"]]
            lines = zip(members, never_repeated(), strict=False)
            for sent in (NEW_WORDS, 2 * NEW_WORDS):
                await stage.pump(venue.chat, itertools.islice(lines, NEW_WORDS))
                held = f"{(await idle(probe)).megabytes:.0f} MB"
                rows.append([f"  and {sent:,} messages of never-repeated words", held])
            return rows


async def _many_servers(chat: Chat) -> Table:
    chance = random.Random(0)
    async with scratch() as (stage, db):
        venues = [Venue(stage, members=20) for _ in range(SERVERS)]
        async with opened(db) as app:
            for venue in venues:
                await venue.set_up(app, chance.sample(chat.stream, LABELS))
        began = time.time()
        async with started(stage, "bayeliff", db) as probe:
            ready = (await probe()).wall - began
            for venue in venues:
                texts = chance.sample(chat.everyday, 200)
                await stage.pump(venue.chat, zip(venue.members * 10, texts, strict=True))
            held = (await idle(probe)).megabytes
    return [
        [f"{SERVERS:,} servers of {LABELS} labels: start to ready", f"{ready:.1f} s"],
        ["  after 200 messages in each", f"{held:.0f} MB"],
    ]
