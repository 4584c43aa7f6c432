"""`/bayeliff-admin channel`, and the gaps that `status` names."""

import discord
import pytest

from bayeliff.cog.access import places
from bayeliff.scanning.rules import Rules
from bayeliff.store.cases import Trait
from tests.support.community import ABUSE, answer, said
from tests.support.desk import buttons, card, rows

SCAM = "free discord nitro, claim your gift now at https://dlscord-nitro.gift/claim"
DISTRESS = "i don't want to be alive anymore, i am going to end my life tonight"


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


async def test_patterns_are_inherited_and_a_trap_is_one_channel(community):
    adults = community.guild.create_category("adults")
    lounge = community.guild.create_text_channel("lounge", category=adults)
    await community.administer("channel", channel=adults, patterns=False)
    exempt = community.guild.create_text_channel("exempt")
    await community.administer("exempt", channel=exempt)
    for place in ({}, {"channel": adults}, {"channel": community.review}, {"channel": exempt}):
        refusal = await community.administer("channel", trap=True, patterns=True, **place)
        assert "Nothing was changed" in said(refusal)
    assert "warn members" in said(await community.administer("channel", channel=lounge, trap=True))
    await community.administer("channel", channel=lounge, scam=True)
    both = [rules_in(community, each) for each in (lounge, community.chat)]
    assert [(each.patterns, each.trap) for each in both] == [(False, True), (True, False)]
    await community.administer("channel", channel=lounge, reset=True)
    assert not rules_in(community, lounge).trap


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


async def test_only_the_kinds_watched_there_make_cases(community):
    lounge = community.guild.create_text_channel("lounge")
    await community.administer("channel", channel=lounge, insult=False, distress=False)
    for channel in (lounge, community.chat):
        for text in (ABUSE, SCAM, DISTRESS):
            await community.join("guest").send(channel, text)
    assert await rows(community, "SELECT channel_id, kind FROM cases ORDER BY id") == [
        (lounge.id, "scam"),
        *((community.chat.id, kind) for kind in ("insult", "scam", "distress")),
    ]


async def test_an_ignored_kind_adds_nothing_to_a_cases_score(community):
    await community.moderate("phrases", phrase="worthless", rule="always-flag")
    await community.administer("channel", insult=False)
    await community.member.send(community.chat, ABUSE)
    assert await rows(community, "SELECT reason, score < 0.5 FROM cases") == [("phrase", 1)]


async def test_distress_reaches_the_desk_without_being_flagged(community):
    assert not community.app.starter.classify(DISTRESS).flagged
    await community.member.edit(await community.member.send(community.chat, "hello"), DISTRESS)
    marks = await rows(community, "SELECT kind, traits FROM cases")
    assert [(kind, bool(traits & Trait.DISTRESS)) for kind, traits in marks] == [("distress", True)]
    assert "Close" in buttons(card(community))


@pytest.mark.parametrize(
    ("allowed", "text", "kinds"),
    [
        ("insult", "stupid worthless idiot nigger", [("hate",)]),
        ("insult", "you stupid worthless idiot. show me your tits", [("sexual",)]),
        ("insult", "you stupid worthless idiot, go kill yourself, kys", [("threat",)]),
        ("sexual", "show me your tits you nigger", [("hate",)]),
        ("insult", "shut up you stupid fucking moron", []),
        ("sexual", "show me your tits", []),
    ],
)
async def test_a_kind_that_is_allowed_hides_no_other(community, allowed, text, kinds):
    await community.administer("channel", **{allowed: False})
    await community.member.send(community.chat, text)
    assert await rows(community, "SELECT kind FROM cases") == kinds


async def test_a_phrase_does_not_turn_distress_into_an_accusation(community):
    await community.moderate("phrases", phrase="alive", rule="always-flag")
    await community.member.send(community.chat, DISTRESS)
    assert buttons(card(community)) == ["Close", "Change kind", "Show more"]


@pytest.mark.parametrize("text", ["visit skins.example today", "stupid worthless idiot nigger"])
async def test_a_label_of_an_allowed_kind_hides_no_phrase_or_slur(community, text):
    await community.moderate("phrases", phrase="skins.example", rule="always-flag")
    await community.moderate("teach", text=text, verdict="abusive", kind="insult")
    await community.administer("channel", insult=False)
    await community.member.send(community.chat, text)
    assert await rows(community, "SELECT text FROM cases") == [(text,)]
