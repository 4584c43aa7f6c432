"""Every slash command, menu and button, on a small server and on a large one."""

import asyncio
import tempfile
import time
from collections.abc import Awaitable
from pathlib import Path
from typing import TypeVar

from bayeliff.state.app import App
from bayeliff.store.cases import INSERT, Case
from scripts.benchmarks.speed.chat import Chat, Labelled, Table, write_labels
from scripts.benchmarks.speed.venue import Venue, opened, scratch
from scripts.harness.interactions import Reply, Value
from scripts.harness.standin import StandIn
from scripts.harness.subject import Probe, started
from scripts.harness.world import Attachment, Message, new_id

T = TypeVar("T")

SIZES = {"Small": (1000, 1000), "Large": (50_000, 100_000)}  # labels, open cases
CASE_SPAN_SECONDS = 20 * 86_400
ABUSE = "you are a worthless idiot"


def measure(chat: Chat) -> Table:
    results = [asyncio.run(_tour(chat, *size)) for size in SIZES.values()]
    head = [column for name in SIZES for column in (f"{name}: answer", "stall")]
    return [["Milliseconds", *head]] + [
        [step, *(f"{seconds * 1000:,.0f}" for result in results for seconds in result[step])]
        for step in results[0]
    ]


async def _tour(chat: Chat, label_count: int, case_count: int) -> dict[str, tuple[float, float]]:
    labels = chat.many_labels(label_count * 2)
    async with scratch() as (stage, db):
        venue = Venue(stage)
        async with opened(db) as app:
            await venue.set_up(app, labels[:label_count])
            await _add_cases(app, venue, chat.many_labels(case_count))
        async with started(stage, "bayeliff", db) as probe:
            tour = Tour(stage, venue, probe)
            await tour.teach(chat)
            await tour.review()
            await tour.administer(_upload(labels[label_count:]))
            return tour.times


async def _add_cases(app: App, venue: Venue, rows: Labelled) -> None:
    """One open card for each, already posted. In bulk: filing them would take a minute."""
    made = []
    for number, (text, _) in enumerate(rows, 1):
        author = venue.members[number % len(venue.members)]
        when = app.now() - 3600 - CASE_SPAN_SECONDS * number / len(rows)
        case = Case(venue.server.id, venue.chat.id, new_id(), author.id, author.name, when, text)
        score = 0.5 + number % 1000 / 2000
        made.append(case._replace(key=text, score=score, card_id=number, id=number))
    async with app.db.write() as tx:
        await tx.run_many(
            "INSERT INTO cards (id, server_id, source, created_at, last_at, score, shown) "
            "VALUES (:id, :server_id, 'flag', :created_at, :created_at, :score, 1)",
            (case._asdict() for case in made),
        )
        await tx.run_many(INSERT, (case._asdict() for case in made))
        await tx.run("INSERT INTO case_messages SELECT id, message_id FROM cases")


def _upload(labels: Labelled) -> Attachment:
    with tempfile.TemporaryDirectory() as folder:
        write_labels(Path(folder, "labels.csv"), labels)
        return Attachment("labels.csv", Path(folder, "labels.csv").read_bytes())


class Tour:
    """Records each step's time to its answer, and the bot's longest stall until it is idle."""

    def __init__(self, stage: StandIn, venue: Venue, probe: Probe) -> None:
        self.times: dict[str, tuple[float, float]] = {}
        self._stage, self._venue, self._probe = stage, venue, probe
        self._owner = venue.server.owner

    async def teach(self, chat: Chat) -> None:
        long = chat.kinds()["English, 4,000 characters"][0]
        await self._run("bayeliff check", "first use", text="see you at eight")
        await self._run("bayeliff check", "4,000 characters", text=long)
        await self._run("bayeliff teach", "first use", text="you grobnik", verdict="abusive")
        await self._run("bayeliff teach", text="such a grobnik", verdict="abusive")
        await self._run("bayeliff teach", "4,000 characters", text=long, verdict="fine")
        message = self._say(0, "what a grobnik he is")
        await self._run("bayeliff label", message=message.link, verdict="abusive")
        await self._timed("Label fine", self._stage.menu(self._owner, message, "Label fine"))
        await self._run("bayeliff undo")
        await self._run("bayeliff phrases", phrase="purple turnip", rule="always-flag")
        await self._run("bayeliff words")
        await self._run("bayeliff retrain")
        await self._press("history", (await self._run("bayeliff history")).message, "Next")

    async def review(self) -> None:
        card = await self._timed("message to card", self._card(ABUSE))
        for button in ("Abusive", "Undo", "Fine", "Undo", "Dismiss", "Undo"):
            await self._press("card", card, button)
        more = (await self._press("card", card, "Show more")).message
        await self._press("card", more, "Delete")
        await self._press("card", (await self._press("card", more, "Time out")).message, "1 hour")
        report = self._stage.menu(self._owner, self._say(2, "hello"), "Report to moderators")
        await self._timed("Report to moderators", report)
        await self._run("bayeliff stats")
        queue = (await self._run("bayeliff queue")).message
        for button in ("Next", "Dismiss this page", "Dismiss all", "Dismiss"):
            await self._press("queue", queue, button)

    async def administer(self, upload: Attachment) -> None:
        await self._run("bayeliff-admin setup", review_channel=self._venue.review, learn=True)
        for name in ("status", "sensitivity", "channel", "exempt", "actions", "export"):
            await self._run(f"bayeliff-admin {name}")
        await self._run("bayeliff-admin pause", minutes=0)
        await self._run("bayeliff-admin import", file=upload)
        rollback = await self._run("bayeliff-admin rollback", import_number=2)
        await self._press("rollback", rollback.message, "Roll back")
        await self._run("bayeliff-privacy export")
        await self._press("erase", (await self._run("bayeliff-privacy erase")).message, "Erase")
        await self._press("reset", (await self._run("bayeliff-admin reset")).message, "Withdraw")

    def _say(self, member: int, text: str) -> Message:
        return self._stage.say(self._venue.members[member], self._venue.chat, text)

    async def _card(self, text: str) -> Message:
        earlier = len(self._venue.review.messages)
        self._say(1, text)
        return (await self._stage.until(lambda: self._venue.review.messages[earlier:]))[0]

    async def _run(self, name: str, note: str = "", **options: Value) -> Reply:
        command = self._stage.command(self._owner, self._venue.chat, name, **options)
        return await self._timed(f"/{name}, {note}" if note else f"/{name}", command)

    async def _press(self, where: str, message: Message, label: str) -> Reply:
        return await self._timed(
            f"{where}: {label}", self._stage.click(self._owner, message, label)
        )

    async def _timed(self, name: str, step: Awaitable[T]) -> T:
        await self._probe()
        began = time.perf_counter()
        result = await step
        seconds = time.perf_counter() - began
        await self._stage.settle(quiet=0.1)
        self.times.setdefault(name, (seconds, (await self._probe()).stall))
        return result
