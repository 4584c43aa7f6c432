"""Cards that no score makes."""

import pytest

from bayeliff.store.cases import Trait
from tests.support.community import ABUSE, CALM, said
from tests.support.desk import cards, repeat, rows, settled, skip

PASTED = "this place now belongs to the purple turnip brigade"
MISSED = "what a grobnik he is"


async def crowd_says(community, texts):
    return [await community.join("guest").send(community.chat, text) for text in texts]


async def test_a_crowd_shares_one_card_and_each_case_is_its_authors(community):
    sent = await crowd_says(community, [PASTED] * 4)
    assert not await rows(community, "SELECT * FROM cases")
    sent += await crowd_says(community, [PASTED] * 3)
    stored = await rows(community, "SELECT message_id, author_id, author_name, reason FROM cases")
    assert sorted(stored) == [(each.id, each.author.id, "guest", "crowd") for each in sent]
    assert len(cards(community)) == 1


async def test_one_link_among_different_words_makes_one_card(community):
    await crowd_says(community, [f"{n} tulips https://flowers.example/a" for n in range(6)])
    assert await rows(community, "SELECT count(*), count(DISTINCT card_id) FROM cases") == [(6, 1)]


async def test_a_label_gathers_the_recent_copies_of_a_missed_message(community):
    await crowd_says(community, [MISSED])
    skip(community, 3600)
    sent = await crowd_says(community, [MISSED, MISSED.upper(), CALM, MISSED])
    reply = await community.mod.context_menu(community.chat, "Label abusive", sent[0])
    assert "posted 2 more times" in said(reply)
    stored = await rows(community, "SELECT message_id FROM cases ORDER BY 1")
    assert stored == [(sent[n].id,) for n in (0, 1, 3)]
    assert len(cards(community)) == 1


async def test_a_label_on_everyday_talk_or_a_lone_message_gathers_nothing(community):
    sent = await crowd_says(community, ["lol", "lol", "lol", MISSED])
    for message in sent[-2:]:
        await community.mod.context_menu(community.chat, "Label abusive", message)
    assert not await rows(community, "SELECT * FROM cases")


async def test_a_display_name_makes_one_case_however_often_it_speaks(community):
    rude = community.guild.add_member(
        community.env.create_user("sam"), nick="YouAreAWorthlessIdiot"
    )
    for _ in range(2):
        await rude.send(community.chat, CALM)
        await rude.send(community.chat, "and when does it end, does anybody know")
        await community.restart()
    assert await rows(community, "SELECT text, traits FROM cases") == [
        ("You Are A Worthless Idiot", Trait.NAME)
    ]


async def test_a_case_keeps_the_join_time_and_the_files(community):
    message = await community.member.send(community.chat, CALM, attachments=[("a.png", b"x")])
    await repeat(community, "MESSAGE_CREATE", message, content=ABUSE)
    ((joined_at, files),) = await rows(community, "SELECT joined_at, attachments FROM cases")
    assert 0 <= community.app.now() - joined_at < 60
    assert files.startswith('[["a.png", "http')


async def test_the_timer_empties_memory_of_text_while_the_database_is_busy(community):
    await community.member.send(community.chat, CALM)
    assert community.server.scanner.recent.posts
    async with community.app.db.write():
        for _ in range(2):
            skip(community, 301)
            await community.cog._forget()
    assert not community.server.scanner.recent.posts


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("", {"attachments": [("a.png", b"one"), ("b.png", b"another")]}),
        ("flowers.example.com/a", {}),
        ("come over discord.gg/turnips", {}),
    ],
)
async def test_a_spree_makes_one_card_with_every_copy(community, text, options):
    channels = [community.guild.create_text_channel(f"room{n}") for n in range(4)]
    stolen = settled(community, "stolen")
    sent = [await stolen.send(channel, text, **options) for channel in channels]
    stored = await rows(community, "SELECT message_id, reason, text FROM cases ORDER BY 1")
    assert stored == [(each.id, "spree", text) for each in sent]
    assert len(cards(community)) == 1


async def test_a_link_that_is_edited_in_makes_a_spree_too(community):
    channels = [community.guild.create_text_channel(f"room{n}") for n in range(3)]
    for message in [await community.member.send(channel, "hi") for channel in channels]:
        await community.member.edit(message, "https://flowers.example/a")
    assert await rows(community, "SELECT reason, count(*) FROM cases") == [("spree", 3)]


async def test_a_trap_catches_any_post_but_those_of_staff(community):
    await community.administer("channel", channel=community.chat, trap=True)
    for text in (CALM, ABUSE):
        await community.mod.send(community.chat, text)
    await community.guild.create_webhook(community.chat).send("a new video is out")
    await community.member.send(community.chat, attachments=[("a.png", b"x")])
    assert await rows(community, "SELECT author_id, text, reason FROM cases ORDER BY id") == [
        (community.mod.id, ABUSE, "model"),
        (community.member.id, "", "trap"),
    ]


async def test_a_post_from_before_the_trap_was_set_is_not_in_it(community):
    old = await community.member.send(community.chat, CALM)
    await community.administer("channel", channel=community.chat, trap=True)
    await community.mod2.context_menu(community.chat, "Report to moderators", old)
    await community.member.send(community.chat, "and when does it end")
    trapped = await rows(community, f"SELECT traits & {Trait.TRAP:d} > 0 FROM cases ORDER BY id")
    assert trapped == [(0,), (1,)]


async def test_newcomers_are_listed_without_their_words(community):
    await settled(community, "regular").send(community.chat, CALM)
    sent = [await community.member.send(community.chat, f"{CALM} {n}") for n in range(7)]
    guild, now = community.env.bot.get_guild(community.guild.id), community.app.now()
    listed = await community.cog.context.listener.newcomers(community.server, guild, 0, now)
    assert [(case.message_id, case.text) for case in listed] == [(x.id, "") for x in sent[-5:]]
    assert not await rows(community, "SELECT * FROM cases")
