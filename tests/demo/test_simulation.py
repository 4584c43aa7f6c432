"""What the demonstrations change in simcord. A new version of it must pass these."""

import asyncio
import gc
from datetime import UTC, datetime, timedelta

import discord
import pytest
from discord.ext import tasks
from simcord.backend.models import Member, Message, User

from bayeliff.demo.community import temporary_community
from bayeliff.demo.simulation import until
from bayeliff.errors import BayeliffError


@pytest.fixture
async def community():
    async with temporary_community() as community:
        yield community


async def test_the_bot_lives_in_real_time_and_its_loops_run_unprompted(community):
    ticks = []

    @community.bot.listen()
    async def on_message(_):
        @tasks.loop(seconds=0.01, count=3)
        async def tick():
            ticks.append(discord.utils.utcnow())

        tick.start()

    community.env.say(community.visitor, community.chat, "hello")
    await until(lambda: len(ticks) == 3)
    assert datetime.now(UTC) - timedelta(minutes=1) < ticks[0] < ticks[-1] <= datetime.now(UTC)


async def test_the_bot_finds_nothing_amiss_in_its_server(community):
    result = await community.moderator.slash(community.review, "bayeliff-admin status")
    assert "Needs attention" not in str(result.response.embeds[0].to_dict())


async def test_commands_may_overlap_and_each_gets_its_own_answer(community):
    texts = ["good game", "you worthless idiot"]
    ask = community.moderator.slash
    results = await asyncio.gather(*(ask(community.chat, "bayeliff check", text=t) for t in texts))
    assert ["pass" in each.response.embeds[0].title for each in results] == [True, False]


async def test_automod_blocks_what_the_bot_says_it_does(community):
    trigger = discord.AutoModTrigger(keyword_filter=["snorf*", "glorp"], allow_list=["snorfy"])
    await community.bot.guilds[0].create_automod_rule(
        name="Insults",
        event_type=discord.AutoModRuleEventType.message_send,
        trigger=trigger,
        actions=[discord.AutoModRuleAction(custom_message="No.")],
        enabled=True,
    )
    with pytest.raises(BayeliffError, match="AutoMod blocked"):
        community.env.say(community.visitor, community.chat, "a snorfling")
    community.env.say(community.visitor, community.chat, "snorfy glorp!")
    assert [message.content for message in community.chat.history()] == ["snorfy glorp!"]


@pytest.mark.parametrize(("seconds", "left"), [(0, 2), (60, 1)])
async def test_a_ban_deletes_the_members_messages_if_asked(community, seconds, left):
    for member in (community.visitor, community.arrival()):
        community.env.say(member, community.chat, "hello")
    await community.bot.guilds[0].ban(community.visitor, delete_message_seconds=seconds)
    assert len(community.chat.history()) == left


async def test_a_replayed_row_is_not_kept(community):
    def kept():
        gc.collect()
        return sum(isinstance(each, Member | Message | User) for each in gc.get_objects())

    before = kept()
    for number in range(100):
        community.env.say_and_forget(f"row {number}", community.chat, "good game")
    assert kept() <= before
    assert not community.env.transcript()
