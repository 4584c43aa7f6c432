"""The Discord side. Load it with `await bot.load_extension("bayeliff.cog")`."""

from discord.ext import commands

from bayeliff.cog.core import Bayeliff
from bayeliff.config import load_config

__all__ = ["Bayeliff", "setup"]


async def setup(bot: commands.Bot) -> None:
    await bot.add_cog(Bayeliff(bot, load_config()))
