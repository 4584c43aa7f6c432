"""The stand-in, against a small discord.py bot that knows nothing about it."""

import asyncio
import io
from datetime import timedelta
from types import SimpleNamespace

import discord
import pytest
from discord import app_commands

from bayeliff.errors import BayeliffError
from scripts.harness.standin import StandIn
from scripts.harness.wire import pointed_at
from scripts.harness.world import Attachment

INTENTS = discord.Intents(guilds=True, guild_messages=True, message_content=True)


class Counter(discord.ui.View):
    @discord.ui.button(label="More")
    async def more(self, interaction, _):
        await interaction.response.edit_message(content=interaction.message.content + "+")

    @discord.ui.select(placeholder="Pick", options=[discord.SelectOption(label="a")])
    async def pick(self, interaction, select):
        await interaction.response.defer()
        await interaction.followup.send(select.values[0], ephemeral=True)


class Probe(discord.AutoShardedClient):
    def __init__(self, **options):
        super().__init__(intents=INTENTS, max_messages=None, guild_ready_timeout=0.02, **options)
        self.seen = []

    async def before_identify_hook(self, *_, **__):
        pass

    async def setup_hook(self):
        tree = app_commands.CommandTree(self)
        group = app_commands.Group(name="probe", description="-")

        @group.command(description="-")
        async def upper(interaction, file: discord.Attachment, where: discord.TextChannel):
            await interaction.response.defer(ephemeral=True)
            data = io.BytesIO((await file.read()).upper())
            await interaction.followup.send(where.name, file=discord.File(data, "out.txt"))

        @tree.context_menu(name="Count")
        @app_commands.default_permissions(manage_messages=True)
        async def count(interaction, message: discord.Message):
            await interaction.response.send_message(message.content, view=Counter())

        tree.add_command(group)
        await tree.sync()

    async def on_message(self, message):
        self.seen.append(message.content)

    async def on_raw_message_edit(self, payload):
        self.seen.append(f"edit {payload.message.content}")

    async def on_raw_bulk_message_delete(self, payload):
        self.seen.append(f"deleted {len(payload.message_ids)}")


@pytest.fixture
async def world(request):
    async with StandIn(**getattr(request, "param", {})) as stage:
        server = stage.add_server("Test")
        chat, bot = server.add_channel("chat"), Probe()
        async with stage.connected(bot):
            yield SimpleNamespace(
                stage=stage,
                server=server,
                chat=chat,
                bot=bot,
                channel=bot.get_channel(chat.id),
                member=server.add_member("member"),
            )


async def test_messages_edits_and_deletes_reach_the_bot(world):
    first, second = (world.stage.say(world.member, world.chat, text) for text in "ab")
    world.stage.edit(first, "c")
    await world.channel.delete_messages([discord.Object(first.id), discord.Object(second.id)])
    await world.stage.settle(0.02)
    assert world.bot.seen == ["a", "b", "edit c", "deleted 2"]
    with pytest.raises(discord.NotFound, match="10008"):
        await world.channel.fetch_message(first.id)


async def test_a_deferred_private_answer_carries_files_both_ways(world):
    reply = await world.stage.command(
        world.member, world.chat, "probe upper", file=Attachment("in.txt", b"abc"), where=world.chat
    )
    assert (reply.text, reply.message.uploads[0].data) == ("chat", b"ABC")
    assert reply.message.only_for is world.member
    assert world.chat.messages == []


async def test_history_members_and_bulk_bans(world):
    said = [world.stage.say(world.member, world.chat, text) for text in "abcd"]
    earlier = world.channel.history(limit=2, before=discord.Object(said[-1].id))
    assert [message.content async for message in earlier] == ["c", "b"]
    with pytest.raises(discord.Forbidden, match="50005"):
        await world.channel.get_partial_message(said[0].id).edit(content="mine")
    guild, ids = world.channel.guild, [world.member.id, world.server.owner.id]
    assert [each.id for each in await guild.query_members(user_ids=[*ids, 1], cache=False)] == ids
    with pytest.raises(discord.Forbidden):
        await guild.bulk_ban(map(discord.Object, ids))
    world.server.bot_role.permissions.manage_guild = True
    result = await guild.bulk_ban(map(discord.Object, ids))
    assert ([each.id for each in result.banned + result.failed], world.chat.messages) == (ids, [])
    assert world.member.banned


async def test_menus_buttons_and_selects(world):
    message = world.stage.say(world.member, world.chat, "1")
    with pytest.raises(BayeliffError, match="no command"):
        await world.stage.menu(world.member, message, "Count")
    counter = (await world.stage.menu(world.server.owner, message, "Count")).message
    await world.stage.click(world.member, counter, "More")
    assert counter.content == "1+"
    assert (await world.stage.click(world.member, counter, "Pick", ["a"])).text == "a"


async def test_punishments_follow_role_order(world):
    guild = world.channel.guild
    member = await guild.fetch_member(world.member.id)
    await member.timeout(timedelta(hours=1), reason="née")
    await member.ban()
    assert world.member.timed_out_until
    assert world.member.banned
    assert world.stage.calls("PATCH /guilds/*")[0].reason == "née"
    with pytest.raises(discord.Forbidden):
        await guild.ban(discord.Object(world.server.owner.id))


async def test_a_retried_post_is_not_doubled(world):
    world.stage.fail("POST /channels/*/messages", 429, applied=True)
    await world.channel.send("once", nonce="n")
    assert [call.status for call in world.stage.calls("POST *")] == [429, 200]
    assert [message.content for message in world.chat.messages] == ["once"]


async def test_an_oversized_message_is_refused(world):
    with pytest.raises(discord.HTTPException, match="50035"):
        await world.channel.send("x" * 2001)


@pytest.mark.parametrize("world", [{"second": 0.02}], indirect=True)
async def test_rate_limits_are_announced_so_that_the_client_keeps_to_them(world):
    await asyncio.gather(*(world.channel.send(str(number)) for number in range(12)))
    assert len(world.chat.messages) == 12


async def test_a_resume_delivers_missed_events_and_can_repeat_seen_ones(world):
    world.stage.say(world.member, world.chat, "seen")
    await world.stage.caught_up()
    await world.stage.disconnect(replay=1)
    world.stage.say(world.member, world.chat, "missed")
    await world.stage.until(lambda: "missed" in world.bot.seen)
    assert world.bot.seen == ["seen", "seen", "missed"]


async def test_pump_delivers_everything_in_order(world):
    texts = [str(number) for number in range(2500)]
    await world.stage.pump(world.chat, ((world.member, text) for text in texts))
    await world.stage.until(lambda: len(world.bot.seen) == len(texts))
    assert world.bot.seen == texts


async def test_a_shard_sees_only_its_servers():
    async with StandIn(shard_count=2) as stage:
        stage.add_server("Even", shard=0)
        stage.add_server("Odd", shard=1)
        bot = Probe(shard_ids=[1], shard_count=2)
        async with stage.connected(bot):
            assert [guild.name for guild in bot.guilds] == ["Odd"]


async def test_a_wrong_token_and_a_disabled_intent_are_refused():
    async with StandIn() as stage:
        stage.state.gateway.message_content = False
        with pointed_at(stage.port), pytest.raises(discord.LoginFailure):
            async with Probe() as bot:
                await bot.login("wrong")
        with pytest.raises(discord.PrivilegedIntentsRequired):
            async with stage.connected(Probe()):
                pass
