"""The learning commands, as moderators and admins use them."""

import pytest

from bayeliff.cog.slash.history import parse_time
from tests.support.community import ABUSE, CALM, answer, said
from tests.support.teaching import INSULTS, checked, teach


async def test_three_labels_teach_an_insult_and_a_restart_keeps_it(community):
    assert not await checked(community, "that guy is a total grobnik")
    assert "Its score went from" in await teach(community, INSULTS)
    await community.restart()
    assert await checked(community, "that guy is a total grobnik")
    assert not await checked(community, CALM)
    assert "**grobnik**: in 3 abusive and 0 fine labels" in said(await community.moderate("words"))
    assert "in 3 abusive and 0 fine labels here" in said(
        await community.moderate("check", text="a grobnik")
    )
    assert "3 labels" in said(await community.moderate("retrain"))


@pytest.mark.parametrize("form", ["{link}", "<{link}>", "{channel}-{id}", "{id}"])
async def test_a_message_is_labelled_by_any_copied_reference(community, form):
    message = await community.member.send(community.chat, CALM)
    link = message.jump_url.replace("discord.com", "canary.discordapp.com")
    reference = form.format(link=link, channel=community.chat.id, id=message.id)
    assert "**abusive**" in said(
        await community.moderate("label", message=reference, verdict="abusive")
    )
    assert await checked(community, CALM.upper())


async def test_a_bad_reference_is_explained_and_leaks_nothing(community):
    secret = community.private_channel("secret", community.member)
    hidden = await community.member.send(secret, "the secret plan")
    gone = await community.member.send(community.chat, "soon gone")
    await community.member.delete(gone)
    elsewhere = f"https://discord.com/channels/{10**17}/{secret.id}/{hidden.id}"
    causes = {
        "nonsense": "not a message link",
        "9" * 19: "not a message link",
        hidden.jump_url: "that you can read",
        gone.jump_url: "deleted",
        elsewhere: "not in this server",
    }
    for reference, cause in causes.items():
        assert cause in said(await community.moderate("label", message=reference, verdict="fine"))
    assert "secret plan" not in said(await community.moderate("check", text=hidden.jump_url))


async def test_the_menus_label_and_a_contradiction_says_so(community):
    message = await community.member.send(community.chat, CALM)
    await community.mod.context_menu(community.chat, "Label abusive", message)
    reply = said(await community.mod2.context_menu(community.chat, "Label fine", message))
    assert f"contradicts and replaces label 1 (abusive, by {community.mod.mention})" in reply
    assert "label 1 (abusive" in said(await community.mod2.slash(community.chat, "bayeliff undo"))
    assert await checked(community, CALM)


async def test_a_label_against_what_similar_texts_taught_says_so(community):
    await teach(community, INSULTS)
    assert "similar texts" in await teach(community, ["such a grobnik"], "fine")


async def test_history_pages_and_hides_unreadable_channels(community):
    secret = community.private_channel("secret", community.mod2)
    message = await community.mod2.send(secret, "the secret plan")
    await community.mod2.context_menu(secret, "Label fine", message)
    await teach(community, [f"**hello** number {n}" for n in range(8)], "fine")
    first = await community.moderate("history")
    assert r"\*\*hello\*\* number 7" in said(first)
    await community.mod.click(answer(first), label="Next")
    assert "cannot read" in said(first)
    assert "secret plan" not in said(first)


async def test_words_leaves_out_what_only_an_unreadable_channel_taught(community):
    secret = community.private_channel("secret", community.mod2)
    for text in INSULTS:
        message = await community.mod2.send(secret, text)
        await community.mod2.context_menu(secret, "Label abusive", message)
    assert "grobnik" in said(await community.mod2.slash(community.chat, "bayeliff words"))
    assert "grobnik" not in said(await community.moderate("words"))


async def test_rollback_withdraws_one_moderators_last_hour_after_a_confirmation(community):
    await teach(community, INSULTS[:1], moderator=community.mod2)
    await teach(community, INSULTS[1:])
    clean = await community.app.learner.layer(community.server)
    now = community.app.now
    community.app.now = lambda: now() + 7200
    await teach(
        community,
        [f"hello to all my friends in room {n}" for n in range(40)],
        moderator=community.mod2,
    )
    preview = await community.administer("rollback", moderator=community.mod2, since="1h")
    assert "40 labels" in said(preview)
    assert await community.app.learner.layer(community.server) != clean
    await community.admin.click(answer(preview), label="Roll back")
    assert await community.app.learner.layer(community.server) == clean


@pytest.mark.parametrize(("button", "flagged"), [("Cancel", False), ("Withdraw", True)])
async def test_reset_starts_over_only_when_confirmed(community, button, flagged):
    await teach(community, [ABUSE], "fine")
    await community.admin.click(answer(await community.administer("reset")), label=button)
    assert await checked(community, ABUSE) == flagged


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("30m", 998_200),
        ("2 hours ago", 992_800),
        ("1970-01-02", 86_400),
        ("1970-01-02 01:00+01:00", 86_400),
    ],
)
def test_times_as_admins_type_them(text, moment):
    assert parse_time(text, 1_000_000) == moment


async def test_phrases_are_added_listed_and_removed(community):
    await community.moderate("phrases", phrase="raid tonight", rule="always-flag")
    assert await checked(community, CALM)
    assert "raid tonight" in said(await community.moderate("phrases"))
    await community.moderate("phrases", phrase="raid tonight", rule="remove")
    assert not await checked(community, CALM)


async def test_sensitivity_is_inherited_from_a_category_and_forecast(community):
    category = community.guild.create_category("games")
    channel = community.guild.create_text_channel("lobby", category=category)
    message = await community.member.send(channel, ABUSE)
    await community.member.send(community.chat, CALM)
    reply = said(await community.administer("sensitivity", level="strict", channel=category))
    assert "1 message over 1 day" in reply
    assert "above 25%): about 1 card" in reply
    assert "above 25%" in said(await community.moderate("check", text=message.jump_url))
    assert "above 50%" in said(await community.moderate("check", text=ABUSE))


@pytest.mark.parametrize("text", ["*_" * 2000, "\N{CAT FACE}@" * 2000, "idiot " * 666])
async def test_the_longest_message_fits_every_answer(community, text):
    await teach(community, [f"{text[:3990]} you"])
    for command, options in [("check", {"text": text}), ("history", {}), ("words", {})]:
        assert "unexpectedly" not in said(await community.moderate(command, **options))


async def test_scoring_never_teaches(community):
    before = await community.app.learner.layer(community.server)
    for text in (ABUSE, CALM):
        sent = await community.member.send(community.chat, text)
        message = await community.env.bot.get_channel(community.chat.id).fetch_message(sent.id)
        for _ in range(499):
            message.id += 1
            await community.cog.context.listener.on_message(message)
    await community.env.settle()
    assert sum(community.server.scanner.tally.values()) == 1000
    await community.moderate("retrain")
    assert await community.app.learner.layer(community.server) == before
