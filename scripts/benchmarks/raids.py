"""Send rough chat and raids through the real bot, on the stand-in with Discord-like rate limits."""

import argparse
import asyncio
import contextlib
import tempfile
import time
import tomllib
from collections.abc import AsyncIterator, Callable, Sequence
from http import HTTPStatus
from pathlib import Path
from typing import NamedTuple

from bayeliff.cli.output import table
from bayeliff.cog.standalone.bot import StandAloneBot
from bayeliff.config import Config
from bayeliff.state.app import App
from bayeliff.store.cards import servers_with_work
from scripts.harness.deployment import Place
from scripts.harness.standin import StandIn
from scripts.harness.world import Message

LINES = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
INSULT = "you are a worthless idiot"
FLOODS: dict[str, Callable[[int], str]] = {
    "One text": lambda _: INSULT,
    "All different": lambda number: f"{INSULT}. {number}",
}
HEADINGS = ["Flood", "Cases", "Cards", "Pings", "Writes", "429s", "Slowest queue", "Delete all"]


class Raid(NamedTuple):
    flagged: int  # raiders
    stopped: int  # of those, without a moderator
    banned: int  # raiders, with no message left
    clicks: int
    bystanders_hit: int


@contextlib.asynccontextmanager
async def served(second: float, *, automatic: bool) -> AsyncIterator[tuple[Place, App]]:
    with tempfile.TemporaryDirectory() as folder:
        async with StandIn(second=second) as stage:
            place = Place(stage)
            bot = StandAloneBot(Config(db=f"{folder}/raid.db"), guild_ready_timeout=0.05)
            async with stage.connected(bot):
                await place.set_up(ping_role=place.server.moderators)
                if automatic:
                    await bot.cog.app.configure(place.server.id, auto_action="timeout")
                yield place, bot.cog.app


def say_each(place: Place, name: str, lines: Sequence[str], days: float = 0) -> list[Message]:
    """Each line comes from an account of its own, which joined that many days ago."""
    members = [place.server.add_member(f"{name}{n}", days=days) for n in range(len(lines))]
    return [place.stage.say(who, place.chat, x) for who, x in zip(members, lines, strict=True)]


def was_hit(message: Message) -> bool:
    return message.deleted or message.author.timed_out or message.author.banned


async def quiet(place: Place, app: App, second: float) -> None:
    """Wait until the bot has stored everything, done it and shown it."""
    while True:
        await place.stage.settle(quiet=0.3 + second)
        if not await servers_with_work(app.db.reader):
            return


async def rough_chat(lines: Sequence[str], second: float = 1) -> int:
    """How many of the lines were punished."""
    async with served(second, automatic=True) as (place, app):
        sent = say_each(place, "member", lines, days=3)
        await quiet(place, app, second)
        return sum(map(was_hit, sent))


async def raid(lines: Sequence[str], second: float = 1) -> Raid:
    async with served(second, automatic=True) as (place, app):
        stage, owner, half = place.stage, place.server.owner, len(lines) // 2
        raiders = say_each(place, "raider", lines[:half])
        bystanders = say_each(place, "regular", LINES["bystanders"], days=90)
        raiders += say_each(place, "straggler", lines[half:])
        await quiet(place, app, second)
        authors = {author for (author,) in await app.db.reader.all("SELECT author_id FROM cases")}
        flagged = [message for message in raiders if message.author.id in authors]
        stopped = sum(message.deleted and message.author.timed_out for message in flagged)

        card = next(post for post in place.review.messages if "Ban all" in post.controls)
        listing, clicks = (await stage.click(owner, card, "Ban all")).message, 1
        for label in ("Tick the rest of the wave", "Ban"):
            if not listing.controls[label].get("disabled"):
                await stage.click(owner, listing, label)
                clicks += 1
        await quiet(place, app, second)
        banned = sum(message.deleted and message.author.banned for message in raiders)
        return Raid(len(flagged), stopped, banned, clicks, sum(map(was_hit, bystanders)))


async def flood(name: str, messages: int, seconds: float) -> list[str]:
    async with served(1, automatic=False) as (place, app):
        sending = asyncio.create_task(_send(place, FLOODS[name], messages, seconds))
        slowest = await _slowest_answer(place, sending)
        await place.stage.settle(quiet=6)
        posts, calls = place.review.messages, place.stage.calls
        counts = [
            await app.db.reader.value("SELECT count(*) FROM cases"),
            sum(bool(post.embeds) for post in posts),
            sum("<@&" in post.content for post in posts),
            len(calls("* /channels/*")),
            sum(call.status == HTTPStatus.TOO_MANY_REQUESTS for call in calls()),
        ]
        deleting = await _delete_all(place)
    return [name, *(f"{count:,}" for count in counts), f"{slowest:.2f} s", f"{deleting:.0f} s"]


async def _send(place: Place, text: Callable[[int], str], messages: int, seconds: float) -> None:
    started = time.perf_counter()
    for number in range(messages):
        await asyncio.sleep(started + seconds * number / messages - time.perf_counter())
        place.stage.say(place.server.add_member(f"raider{number}"), place.chat, text(number))


async def _slowest_answer(place: Place, sending: asyncio.Task[None]) -> float:
    slowest = 0.0
    while not sending.done():
        started = time.perf_counter()
        await place.command("bayeliff queue")
        slowest = max(slowest, time.perf_counter() - started)
        await asyncio.sleep(1)
    return slowest


async def _delete_all(place: Place) -> float:
    stage, owner = place.stage, place.server.owner
    card = next(post for post in place.review.messages if "Ban all" in post.controls)
    started = time.perf_counter()
    if "Delete all" not in card.controls:
        card = (await stage.click(owner, card, "Show more")).message
    listing = (await stage.click(owner, card, "Delete all")).message
    await stage.click(owner, listing, "Delete")
    await stage.until(lambda: "Deleted" in listing.content, seconds=600)
    return time.perf_counter() - started


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rough", type=Path, help="a file of harmless lines, instead of its own")
    parser.add_argument("--messages", type=int, default=5000, help="in a flood; 0 for no floods")
    parser.add_argument("--seconds", type=float, default=60, help="that a flood lasts")


def run(options: argparse.Namespace) -> None:
    rough = options.rough.read_text("utf-8").splitlines() if options.rough else LINES["rough"]
    punished, result = asyncio.run(rough_chat(rough)), asyncio.run(raid(LINES["raiders"]))
    raiders = len(LINES["raiders"])
    rows = [
        ["With automatic timeouts on", "Result"],
        ["Rough but harmless lines punished", f"{punished} of {len(rough)}"],
        ["Flagged raiders stopped without a moderator", f"{result.stopped} of {result.flagged}"],
        [
            "Raiders banned, with their messages removed",
            f"{result.banned} of {raiders}",
        ],
        ["Clicks for that", str(result.clicks)],
        ["Settled bystanders hit", f"{result.bystanders_hit} of {len(LINES['bystanders'])}"],
    ]
    print(table(rows))
    if options.messages:
        floods = [asyncio.run(flood(name, options.messages, options.seconds)) for name in FLOODS]
        print(f"\n{table([HEADINGS, *floods])}")
