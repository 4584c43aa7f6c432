"""A small server on simcord, with the real cog loaded as an extension."""

import discord
import simcord
from discord.ext import commands

from bayeliff.cog.slash.setup import PRACTICE_TITLE

ABUSE = "you are a worthless idiot"
CALM = "what time is the raid tonight"


def make_bot():
    intents = discord.Intents.default()
    intents.message_content = True
    bot = commands.Bot("!", intents=intents, max_messages=None)

    async def setup_hook():
        await bot.load_extension("bayeliff.cog")
        await bot.tree.sync()

    bot.setup_hook = setup_hook
    return bot


class Community:
    """`mod` and `mod2` can judge and punish, `admin` can also manage; `review` is private."""

    def __init__(self, env: simcord.Env):
        self.env = env
        self.guild = env.create_guild()
        powers = {"manage_messages": True, "moderate_members": True, "ban_members": True}
        self.mod_role = self.guild.create_role("mods", permissions=discord.Permissions(**powers))
        admins = self.guild.create_role(
            "admins", permissions=discord.Permissions(manage_guild=True)
        )
        self.admin = self.join("admin", self.mod_role, admins)
        self.mod = self.join("mod", self.mod_role)
        self.mod2 = self.join("mod2", self.mod_role)
        self.member = self.join("member")
        self.chat = self.guild.create_text_channel("chat")
        self.review = self.private_channel("review", self.mod_role)

    def join(self, name, *roles):
        return self.guild.add_member(self.env.create_user(name), roles=roles)

    def private_channel(self, name, *readers):
        allow = discord.PermissionOverwrite(view_channel=True)
        overwrites = dict.fromkeys([*readers, self.env.bot.user], allow)
        overwrites[self.guild.default_role] = discord.PermissionOverwrite(view_channel=False)
        return self.guild.create_text_channel(name, overwrites=overwrites)

    @property
    def cog(self):
        return self.env.bot.get_cog("Bayeliff")

    @property
    def app(self):
        return self.cog.app

    @property
    def server(self):
        return self.app.servers[self.guild.id]

    async def setup(self, learn=True, **options):
        """Without the practice card, so that the review channel holds only what a test caused."""
        review = options.setdefault("review_channel", self.review)
        reply = await self.administer("setup", learn=learn, **options)
        for message in review.history():
            if message.embeds and message.embeds[0].title == PRACTICE_TITLE:
                self.env.backend.delete_message(review.id, message.id)
        return reply

    async def moderate(self, command, **options):
        return await self.mod.slash(self.chat, f"bayeliff {command}", **options)

    async def administer(self, command, **options):
        return await self.admin.slash(self.chat, f"bayeliff-admin {command}", **options)

    async def restart(self):
        await self.env.bot.unload_extension("bayeliff.cog")
        await self.env.restart_bot(make_bot())


def answer(result):
    """The last message that an interaction produced."""
    return result.followups[-1] if result.followups else result.response


def text_of(message):
    """Everything readable in a message, embeds included."""
    parts = [message.content]
    for embed in message.embeds:
        parts += [embed.author.name, embed.title, embed.description, embed.footer.text]
        parts += [f"{field.name}: {field.value}" for field in embed.fields]
    return "\n".join(filter(None, parts))


def said(result):
    """The text of an interaction's answer, which must be private."""
    assert answer(result).ephemeral
    return text_of(answer(result))
