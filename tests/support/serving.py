"""The real bot in this process, set up on the stand-in."""

import contextlib

from bayeliff.cog.standalone.bot import StandAloneBot
from bayeliff.config import Config
from bayeliff.demo.community import flagged, idle
from scripts.harness.deployment import Place
from scripts.harness.standin import StandIn


class Served(Place):
    """A place whose bot is `cog`, in this process."""

    def newcomer_says(self, text):
        newcomer = self.server.add_member(f"newcomer{len(self.server.members)}")
        return self.stage.say(newcomer, self.chat, text)

    async def idle(self):
        await self.stage.caught_up()
        await idle(self.cog)

    async def flagged(self):
        return await flagged(self.cog)


@contextlib.asynccontextmanager
async def serving(db_path, second=0.0, **bots_rights):
    async with StandIn(second=second) as stage:
        place = Served(stage)
        place.server.bot_role.permissions.update(**bots_rights)
        bot = StandAloneBot(Config(db=str(db_path)), guild_ready_timeout=0.02)
        async with stage.connected(bot):
            await place.set_up(ping_role=place.server.moderators)
            place.cog, place.app = bot.cog, bot.cog.app
            yield place
