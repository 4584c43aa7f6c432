import asyncio
import sys

import discord
import pytest

from tests.support.community import CALM, answer, said


async def test_setup_explains_the_training_rule_and_finds_no_fault(newcomer):
    reply = said(await newcomer.setup())
    assert "Learning is on" in reply
    assert "Developer Policy" in reply
    assert "Ordinary members" not in reply
    assert "cannot post" not in reply


async def test_setup_warns_of_a_channel_that_members_can_read(newcomer):
    assert "(everyone)" in said(await newcomer.setup(review_channel=newcomer.chat))
    verified = newcomer.guild.create_role("verified")
    leaky = newcomer.private_channel("leaky", verified, newcomer.mod_role)
    assert f"({verified.mention})" in said(await newcomer.setup(review_channel=leaky))


async def test_setup_names_a_missing_permission(newcomer):
    denied = {newcomer.env.bot.user: discord.PermissionOverwrite(embed_links=False)}
    channel = newcomer.guild.create_text_channel("plain", overwrites=denied)
    assert "without:** Embed Links" in said(await newcomer.setup(review_channel=channel))


async def test_setup_and_status_name_the_same_faults(newcomer):
    helpers = newcomer.guild.create_role("helpers")
    verified = newcomer.guild.create_role("verified")
    leaky = newcomer.private_channel("leaky", verified, newcomer.mod_role)
    setup = await newcomer.setup(review_channel=leaky, moderator_role=helpers)
    for reply in (setup, await newcomer.administer("status")):
        assert "Ordinary members can read" in said(reply)
        assert f"{helpers.mention} cannot see the cards" in said(reply)


async def test_labelling_waits_for_setup_but_checking_does_not(newcomer):
    assert "setup" in said(await newcomer.moderate("teach", text=CALM, verdict="fine"))
    assert "Would pass" in said(await newcomer.moderate("check", text=CALM))


async def test_turning_learning_on_offers_the_earlier_labels(newcomer):
    def score():
        return newcomer.server.judge.classifier.classify(CALM).probability

    await newcomer.setup(learn=False)
    assert "teaches nothing" in said(await newcomer.moderate("teach", text=CALM, verdict="abusive"))
    untaught = score()
    offer = await newcomer.setup(learn=True)
    assert score() == untaught == newcomer.app.starter.classify(CALM).probability
    await newcomer.admin.click(answer(offer), label="Include them")
    assert score() > untaught


@pytest.fixture
def forbidden(monkeypatch, db_path):
    monkeypatch.setenv("BAYELIFF_ALLOW_LEARNING", "false")


async def test_the_operator_can_forbid_learning(forbidden, newcomer):
    assert "operator forbids" in said(await newcomer.setup(learn=True))
    assert "teaches nothing" in said(await newcomer.moderate("teach", text=CALM, verdict="abusive"))


async def test_the_cog_unloads_and_reloads_cleanly(community, monkeypatch):
    bot = community.env.bot
    names = {command.name for command in bot.tree.get_commands()}
    await bot.reload_extension("bayeliff.cog")
    assert {command.name for command in bot.tree.get_commands()} == names
    assert community.server.settings.review_channel_id == community.review.id
    monkeypatch.setattr(sys.modules["bayeliff.cog.core"], "RELOAD_SECONDS", 0)
    await bot.unload_extension("bayeliff.cog")
    assert not bot.tree.get_commands()
    await asyncio.sleep(0.01)
    assert not bot.extra_events.get("on_message")
