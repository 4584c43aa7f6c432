"""The real bot in this process, set up on the stand-in."""

import contextlib

from bayeliff.cog.standalone.bot import StandAloneBot
from bayeliff.config import Config
from scripts.harness.deployment import Place
from scripts.harness.standin import StandIn


@contextlib.asynccontextmanager
async def serving(db_path, second=0.0, **bots_rights):
    async with StandIn(second=second) as stage:
        place = Place(stage)
        place.server.bot_role.permissions.update(**bots_rights)
        bot = StandAloneBot(Config(db=str(db_path)), guild_ready_timeout=0.02)
        async with stage.connected(bot):
            await place.set_up(ping_role=place.server.moderators)
            place.app = bot.get_cog("Bayeliff").app
            yield place
