"""`/bayeliff-admin channel`, and the gaps that `status` names."""

import discord

from bayeliff.cog.access import places
from bayeliff.scanning.rules import Rules
from bayeliff.store.cases import Trait
from tests.support.community import ABUSE, answer, said
from tests.support.desk import rows


def rules_in(community, channel):
    return Rules.of(community.server.settings, places(community.env.bot.get_channel(channel.id)))


async def test_each_setting_and_each_kind_is_inherited_by_itself(community):
    adults = community.guild.create_category("adults")
    lounge = community.guild.create_text_channel("lounge", category=adults)
    await community.administer("channel", channel=adults, sexual=False, sensitivity="relaxed")
    await community.administer("channel", channel=lounge, insult=False)
    await community.administer("channel", channel=lounge, automatic=False)
    server = said(await community.administer("channel", scam=False, sensitivity="strict"))
    assert all(each in server for each in ("**not** scam.", adults.mention, lounge.mention))
    there = said(await community.administer("channel", channel=lounge))
    assert all(each in there for each in ("**not** insult, sexual, scam", "relaxed", "cards only"))
    assert rules_in(community, community.chat) == Rules(True, 0.25, {"scam"}, True, 0)

    await community.administer("channel", channel=lounge, reset=True, scam=True)
    assert rules_in(community, lounge) == Rules(True, 0.8, {"sexual"}, True, 0)
    await community.administer("channel", reset=True)
    assert rules_in(community, community.chat) == Rules(True, 0.5, set(), True, 0)
    assert rules_in(community, lounge).threshold == 0.8


async def test_a_case_from_a_cards_only_channel_says_so(community):
    support = community.guild.create_text_channel("support")
    await community.administer("channel", channel=support, automatic=False)
    for channel in (support, community.chat):
        await community.member.send(channel, ABUSE)
    marks = await rows(
        community, f"SELECT traits & {Trait.CARDS_ONLY:d} > 0 FROM cases ORDER BY id"
    )
    assert marks == [(1,), (0,)]


async def test_the_reply_promises_nothing_that_will_not_happen(community):
    await community.administer("exempt", channel=community.chat)
    reply = said(await community.administer("channel", channel=community.chat, automatic=True))
    assert "Nothing is scanned there" in reply
    assert "but they are off" in reply


async def test_status_names_every_gap(community):
    guild, bot = community.guild, community.env.bot.user
    assert "All is well" in said(await community.administer("status"))
    hidden, threads = (
        guild.create_text_channel(
            name, overwrites={bot: discord.PermissionOverwrite(**{name: False})}
        )
        for name in ("view_channel", "manage_threads")
    )
    offer = answer(await community.administer("demo"))
    await community.admin.click(offer, label="Start without learning")
    await community.administer("pause", minutes=5)
    status = said(await community.administer("status"))
    for gap in (
        "Working, with gaps",
        "Nothing is scanned",
        f"cannot see them: {hidden.mention}.",
        f"Manage Threads in {threads.mention}.",
        f"{community.chat.mention} is not scanned while its demonstration runs",
    ):
        assert gap in status
