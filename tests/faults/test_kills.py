import asyncio
import sqlite3
from contextlib import closing

from scripts.benchmarks.kills import kill_test
from scripts.harness.deployment import Place, running
from scripts.harness.standin import StandIn
from tests.support.community import ABUSE


async def test_kills_while_labelling_lose_no_confirmed_label(tmp_path):
    outcome = await kill_test(tmp_path, kills=3, seed=0)
    assert outcome.confirmed >= outcome.kills == 3
    assert (outcome.lost, outcome.counts_unlike_rebuild) == (0, 0)


async def test_a_kill_loses_no_post_that_came_while_the_model_could_not_load(app, db_path):
    def waiting():
        return sum(file.read_text().count('"Case"') for file in db_path.parent.glob("*.json"))

    async with StandIn() as stage:
        place = Place(stage)
        await app.configure(place.server.id, review_channel_id=place.review.id)
        with closing(sqlite3.connect(db_path, isolation_level=None)) as other:
            other.execute("UPDATE servers SET key_version = 'older'")  # so it must be recounted
            other.execute("BEGIN IMMEDIATE")
            async with running(stage) as process:
                sent = [(place.say(f"{ABUSE}. {number}").id,) for number in range(20)]
                await stage.until(lambda: waiting() == 20)
                process.kill()
                await process.wait()
            other.execute("ROLLBACK")
            async with running(stage), asyncio.timeout(30):
                while list(db_path.parent.glob("*.json")):
                    await asyncio.sleep(0.01)
            assert other.execute("SELECT message_id FROM cases ORDER BY id").fetchall() == sent
