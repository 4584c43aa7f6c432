"""Reports of what the bot cannot see or would not know, on the stand-in."""

import contextlib

from bayeliff.cog.standalone.bot import StandAloneBot
from bayeliff.config import load_config
from bayeliff.store.cases import Trait
from scripts.harness.deployment import Place
from scripts.harness.standin import StandIn
from scripts.harness.world import AppMessage
from tests.support.community import ABUSE, CALM


@contextlib.asynccontextmanager
async def serving():
    async with StandIn() as stage:
        place = Place(stage)
        place.hidden = place.server.add_channel("hidden")
        place.hidden.readers = (place.server.moderators,)
        place.moderator = place.server.add_member("moderator", place.server.moderators)
        bot = StandAloneBot(load_config(), guild_ready_timeout=0.01)
        async with stage.connected(bot):
            await place.set_up()
            place.db = bot.cog.app.db.reader
            yield place


async def report(place, message):
    await place.stage.menu(place.server.owner, message, "Report to moderators")
    link = f"/{message.channel.id}/{message.id}"
    return (await place.card(link))[0]


async def test_moderators_can_read_and_decide_a_report_from_a_hidden_channel():
    async with serving() as place:
        card = await report(place, place.stage.say(place.member, place.hidden, ABUSE))
        assert "idiot" not in card.text
        assert "idiot" in (await place.stage.click(place.moderator, card, "Show more")).text
        await place.stage.click(place.moderator, card, "Dismiss")
        assert await place.db.all("SELECT verdict FROM cases") == [("dismissed",)]


async def test_a_report_finds_the_member_behind_an_app_and_their_rank():
    async with serving() as place:
        posted = place.stage.state.create(
            AppMessage(place.chat, place.moderator, CALM, app="Poster")
        )
        await report(place, posted)
        assert await place.db.all("SELECT author_id, traits FROM cases") == [
            (place.moderator.id, Trait.APP | Trait.STAFF)
        ]
