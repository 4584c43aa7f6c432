"""Have the real bot fill every table, and save the database as the fixture of this schema.

From the repository's root, once for each released schema: python -m scripts.make_schema_fixture
"""

import asyncio
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import discord

from bayeliff.cog.standalone.bot import StandAloneBot
from bayeliff.config import Config
from bayeliff.store.database import APPLICATION_ID, MIGRATIONS
from scripts.harness.deployment import Place
from scripts.harness.standin import StandIn
from scripts.harness.world import Attachment

FIXTURE = Path(__file__).parents[1] / f"tests/store/released/schema-{len(MIGRATIONS)}.sql"
IMPORTED = b"text,label\nyou absolute glorpwaffle,1\nthat boss fight killed me,0\n"


async def teach(place: Place) -> None:
    await place.command("bayeliff-admin import", file=Attachment("labels.csv", IMPORTED))
    await place.teach("nice one, potato", "abusive")
    await place.teach("nice one, potato", "fine")
    await place.teach("taught by mistake")
    await place.command("bayeliff undo")
    await place.command("bayeliff phrases", phrase="free nitro", rule="always-flag")


async def moderate(place: Place) -> None:
    stage, owner = place.stage, place.server.owner
    place.say("you are a worthless idiot")
    (card,) = await place.card("worthless")
    await place.press(card, "Delete")
    await stage.click(owner, card, "Abusive")
    reported = stage.say(place.server.add_member("second"), place.chat, "see you at the lake")
    await stage.menu(place.member, reported, "Report to moderators")
    await place.card("lake")


async def leave_work_unposted(place: Place) -> None:
    """An erasure owes the moderators a notice, which waits while the bot may not post."""
    stage, leaver = place.stage, place.server.add_member("leaver")
    stage.say(leaver, place.chat, "shut up you stupid moron")
    (card,) = await place.card("moron")
    await stage.click(place.server.owner, card, "Abusive")
    await stage.settle()
    place.server.everyone.permissions = discord.Permissions(view_channel=True)
    question = await stage.command(leaver, place.chat, "bayeliff-privacy erase")
    await stage.click(leaver, question.message, "Erase")
    await stage.settle()


async def fill(path: Path) -> None:
    async with StandIn() as stage:
        place = Place(stage)
        async with stage.connected(StandAloneBot(Config(db=str(path)), guild_ready_timeout=0.05)):
            await place.set_up()
            for step in (teach, moderate, leave_work_unposted):
                await step(place)


def dump(path: Path) -> str:
    header = [
        "-- Made by scripts/make_schema_fixture.py. Do not edit: users have such databases.",
        f"PRAGMA application_id = {APPLICATION_ID};",
        f"PRAGMA user_version = {len(MIGRATIONS)};",
    ]
    with closing(sqlite3.connect(path)) as db:
        return "\n".join([*header, *db.iterdump(), ""])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "bayeliff.db")
        asyncio.run(fill(path))
        FIXTURE.write_text(dump(path), encoding="utf-8")
    print(FIXTURE)


if __name__ == "__main__":
    main()
