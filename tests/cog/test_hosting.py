"""The cog as a guest in someone else's bot."""

import discord
import pytest
from discord import app_commands

from bayeliff.cog.interactions import command, suggesting
from bayeliff.cog.slash.tree import group
from bayeliff.errors import BayeliffError
from bayeliff.store.labels import Label
from bayeliff.teaching import labels
from tests.support.community import ABUSE, CALM, answer, said


async def test_an_expected_error_is_answered_once_and_never_reaches_the_host(community):
    reached = []

    @community.env.bot.tree.error
    async def hosts_handler(interaction, error):
        reached.append(error)

    robot = community.guild.add_member(community.env.create_user("robot", bot=True))
    by_bot = await robot.send(community.chat, CALM)
    replies = {
        "not a message link": await community.moderate("label", message="x", verdict="fine"),
        "Only members": await community.mod.context_menu(
            community.chat, "Report to moderators", by_bot
        ),
    }
    for cause, reply in replies.items():
        assert cause in said(reply)
        assert len(reply.followups) <= 1
    assert not reached


async def test_a_hosts_defaults_do_not_offer_the_commands_elsewhere(newcomer):
    tree = newcomer.env.bot.tree
    tree.allowed_contexts = app_commands.AppCommandContext(dm_channel=True, private_channel=True)
    tree.allowed_installs = app_commands.AppInstallationType(user=True)
    sent = [command.to_dict(tree) for command in tree.get_commands()]
    assert [(each["contexts"], each["integration_types"]) for each in sent] == [([0], [0])] * 7


async def test_the_cog_loads_in_a_host_with_no_room_for_every_menu(community, caplog):
    async def callback(interaction: discord.Interaction, message: discord.Message):
        pass

    bot = community.env.bot
    await bot.unload_extension("bayeliff.cog")
    for number in range(4):
        bot.tree.add_command(app_commands.ContextMenu(name=f"Host {number}", callback=callback))
    await bot.load_extension("bayeliff.cog")
    assert bot.tree.get_command("Report to moderators", type=discord.AppCommandType.message)
    assert 'no room for the Apps menu "Label fine"' in caplog.text


async def test_a_confirmation_from_before_a_reload_reaches_the_live_model(community):
    await community.moderate("teach", text=ABUSE, verdict="fine")
    question = answer(await community.administer("reset"))
    await community.env.bot.reload_extension("bayeliff.cog")
    assert "Would pass" in said(await community.moderate("check", text=ABUSE))
    await community.admin.click(question, label="Withdraw")
    assert "Would be flagged" in said(await community.moderate("check", text=ABUSE))


async def test_work_that_outlives_the_cog_is_told_so(app, server):
    await app.judge(server)
    await app.close()
    with pytest.raises(BayeliffError, match="stopped"):
        await labels.record(app, server, Label(CALM, True))


async def test_suggestions_survive_building_the_tree_and_are_for_moderators_only(community):
    @command("member", "Pick one")
    async def pick(call, word: str):
        pass

    async def words(call, typed):
        return [(f"{typed}{number}", str(number)) for number in range(40)]

    pick.autocomplete("word")(suggesting("moderator", words))
    community.env.bot.tree.add_command(group("probe", "A group", "member", [pick]))
    await community.env.bot.tree.sync()
    offered = await community.mod.autocomplete(community.chat, "probe pick", "word", "a")
    assert [each["name"] for each in offered] == [f"a{number}" for number in range(25)]
    assert not await community.member.autocomplete(community.chat, "probe pick", "word", "a")
