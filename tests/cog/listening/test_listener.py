"""What is scanned, what is skipped, and what makes no second card."""

import discord
import pytest
from simcord.builders import ChannelHandle
from simcord.enums import ChannelType, MessageType

from tests.support.community import ABUSE, CALM, answer, said, text_of
from tests.support.desk import (
    OTHER_ABUSE,
    buttons,
    card,
    cards,
    labels_in_force,
    press,
    repeat,
    rows,
    shown,
    skip,
)

PIECES = ["you are a", "worth", "less", "id", "iot"]


async def thread_in(community, parent, name="a question", **options):
    thread = community.env.backend.create_thread(parent.id, name, community.member.id, **options)
    await community.env.settle()
    return ChannelHandle(community.env, community.guild, thread)


async def test_an_uncached_edit_is_scanned(community):
    message = await community.member.send(community.chat, "good morning")
    await community.restart()
    await community.member.edit(message, ABUSE)
    assert ABUSE in shown(community)
    assert "edited in" in shown(community)


async def test_evidence_outlives_an_edit_and_a_deletion_after_a_restart(community):
    message = await community.member.send(community.chat, ABUSE)
    await community.restart()
    await community.member.edit(message, CALM)
    assert "edited since" in shown(community)
    await community.member.edit(message, OTHER_ABUSE)
    await community.member.delete(message)
    for part in (ABUSE, OTHER_ABUSE, "deleted"):
        assert part in shown(community)


async def test_a_forward_is_not_shown_as_the_forwarders_words(community):
    original = await community.mod.send(community.review, ABUSE)
    await community.mod2.forward(original, community.chat)
    assert f"Forwarded by {community.mod2.mention}" in shown(community)
    assert "the writer is unknown" in shown(community)


async def test_a_poll_is_read(community):
    message = await community.member.send(community.chat, "vote")
    poll = {
        "question": {"text": "what is he"},
        "answers": [{"answer_id": 1, "poll_media": {"text": ABUSE}}],
        "expiry": community.env.now().isoformat(),
    }
    await repeat(community, "MESSAGE_CREATE", message, poll=poll)
    assert ABUSE in shown(community)
    assert "poll" in shown(community)


async def test_split_abuse_is_caught_from_one_author_only(community):
    for piece in PIECES:
        await community.join("passer-by").send(community.chat, piece)
    assert not cards(community)
    for piece in PIECES:
        await community.member.send(community.chat, piece)
        skip(community, 1.5)
    assert "worthless" in shown(community)
    assert "split over several messages" in shown(community)
    await press(community, "Delete")
    assert community.member.id not in {each.author.id for each in community.chat.history()}


async def test_pins_previews_replays_and_the_cards_own_edits_make_no_second_card(community):
    message = await community.member.send(community.chat, f"{ABUSE} https://example.org")
    await press(community, "Dismiss")
    await repeat(community, "MESSAGE_UPDATE", message, pinned=True)
    await repeat(community, "MESSAGE_UPDATE", message, pinned=False)
    await repeat(community, "MESSAGE_UPDATE", message, embeds=[{"url": "https://example.org"}])
    await repeat(community, "MESSAGE_CREATE", message)
    await community.member.edit(message, f"{ABUSE}  https://example.org")
    assert "https://example.org" not in shown(community)
    assert "edited" not in shown(community)
    assert await rows(community, "SELECT count(*) FROM cases") == [(1,)]


async def test_bots_system_messages_and_the_review_channel_are_skipped(community):
    await community.mod.send(community.review, ABUSE)
    await community.mod.send(await thread_in(community, community.review), ABUSE)
    robot = community.guild.add_member(community.env.create_user("robot", bot=True))
    await robot.send(community.chat, ABUSE)
    message = await community.member.send(community.chat, CALM)
    alert = {"type": int(MessageType.AUTO_MODERATION_ACTION), "content": ABUSE}
    await repeat(community, "MESSAGE_CREATE", message, **alert)
    assert not await rows(community, "SELECT * FROM cases")


async def test_a_proxied_message_shares_the_card_of_its_original(community):
    await community.member.delete(await community.member.send(community.chat, f"k: {ABUSE}"))
    await community.guild.create_webhook(community.chat).send(ABUSE, username="Alter")
    assert "2 messages" in shown(community)
    assert await rows(community, "SELECT DISTINCT author_id FROM cases") == [(community.member.id,)]


async def test_thread_titles_and_posts_are_read(community):
    forum = community.guild.create_forum_channel("forum")
    thread = await thread_in(community, forum, ABUSE)
    assert "thread title" in shown(community)
    assert "Delete" not in buttons(cards(community)[0])
    await press(community, "Dismiss")
    community.env.backend.edit_channel(thread.id, {"name": OTHER_ABUSE})
    await community.env.settle()
    await press(community, "Dismiss")
    await community.member.send(thread, ABUSE)
    await thread_in(community, forum, OTHER_ABUSE)
    assert len(cards(community)) == 3


async def test_exemptions_reach_later_channels_and_threads_but_not_voice_chat(community):
    guild = community.guild
    category, forum = guild.create_category("rough"), guild.create_forum_channel("venting")
    trusted = guild.create_role("trusted")
    await community.administer("exempt", channel=category)
    reply = await community.administer("exempt", channel=forum, role=trusted)
    assert all(each.mention in said(reply) for each in (category, forum, trusted))
    later = guild.create_text_channel("later", category=category)
    for channel in (later, await thread_in(community, later), await thread_in(community, forum)):
        await community.member.send(channel, ABUSE)
    await community.join("regular", trusted).send(community.chat, ABUSE)
    assert not cards(community)

    await community.member.send(guild.create_voice_channel("lounge"), ABUSE)
    await community.administer("exempt", channel=category, remove=True)
    await community.member.send(later, ABUSE)
    assert "2 messages" in shown(community)


async def test_a_deleted_channel_leaves_the_exemptions(community):
    gone = community.guild.create_text_channel("gone")
    await community.administer("exempt", channel=gone)
    community.env.backend.delete_channel(gone.id)
    assert gone.mention not in said(await community.administer("exempt", channel=community.chat))


async def test_a_pause_ends_by_itself(community):
    await community.administer("pause", minutes=10)
    await community.member.send(community.chat, ABUSE)
    assert not cards(community)
    assert "paused" in said(await community.administer("status"))
    skip(community, 601)
    await community.member.send(community.chat, ABUSE)
    assert len(cards(community)) == 1


async def test_spot_checks_are_marked_and_keep_to_their_number(community, monkeypatch):
    monkeypatch.setattr("random.random", lambda: 0.0)
    await community.member.send(community.chat, CALM)
    await community.administer("sensitivity", spot_checks=1)
    message = await community.member.send(community.chat, CALM)
    await community.member.send(community.chat, f"{CALM}, anyone?")
    assert "Spot check: not flagged" in shown(community)
    await press(community, "Fine")
    assert "0 of 1 judged" in said(await community.moderate("stats"))
    await community.member.edit(message, ABUSE)
    assert "Likely abuse" in text_of(cards(community)[-1])


async def test_a_report_opens_one_case_teaches_nothing_and_is_limited(community):
    message = await community.member.send(community.chat, CALM)
    reporter = community.join("reporter")

    async def report(who, target=message):
        return said(await who.context_menu(community.chat, "Report to moderators", target))

    for _ in range(5):
        assert "Thank you" in await report(reporter)
    assert "You have sent 5 reports" in await report(reporter)
    await report(community.mod2)
    assert "From 2 members" in shown(community)
    assert not await labels_in_force(community)
    await press(community, "Abusive")
    skip(community, 601)
    assert "already looked" in await report(reporter)
    assert "Misses that moderators labelled: 1" in said(await community.moderate("stats"))


async def test_a_reported_picture_can_be_decided_and_its_label_has_no_text(community):
    picture = await community.member.send(community.chat, attachments=[("a.png", b"x")])
    await community.mod2.context_menu(community.chat, "Report to moderators", picture)
    await press(community, "Abusive")
    assert "Decision: Abusive" in shown(community)
    assert await labels_in_force(community) == [("", 1)]


async def test_private_text_stays_behind_show(community):
    staff = community.guild.create_role("staff")
    secret = community.private_channel("secret", staff)
    insider = community.join("insider", staff, community.mod_role)
    await insider.send(secret, ABUSE, reply_to=await insider.send(secret, CALM))
    queue = await community.moderate("queue")
    copy = await community.mod.select(answer(queue), ["1"])
    refusals = [await press(community, label) for label in ("Show", "Fine")]
    assert all("cannot read" in said(refusal) for refusal in refusals)
    assert ABUSE in said(await press(community, "Show", insider)).replace("**", "")
    await press(community, "Abusive", insider)
    history = await community.moderate("history")
    for text in (shown(community), *map(said, [queue, copy, history, *refusals])):
        assert "idiot" not in text
        assert "tonight" not in text


@pytest.mark.parametrize(
    ("overwrites", "hidden"),
    [
        ({}, False),
        ({"everyone": False, "mods": True}, False),
        ({"everyone": False}, True),
        ({"everyone": False, "mod": True}, True),
        ({"mod": False}, True),
        ({"mods": False}, True),
        ({"jailed": False}, True),
        ({"jailed": False, "mods": True}, False),
        ({"mod": False, "mods": True}, True),
        ("private thread", True),
    ],
)
async def test_which_channels_count_as_private(community, overwrites, hidden):
    guild, bot = community.guild, community.env.bot.user
    targets = {"everyone": guild.default_role, "mods": community.mod_role, "mod": community.mod}
    targets["jailed"] = guild.create_role("jailed")
    if overwrites == "private thread":
        channel = await thread_in(community, community.chat, type=ChannelType.PRIVATE_THREAD)
    else:
        views = {bot: True, community.member: True} | {targets[n]: v for n, v in overwrites.items()}
        rules = {who: discord.PermissionOverwrite(view_channel=v) for who, v in views.items()}
        channel = guild.create_text_channel("other", overwrites=rules)
    await community.member.send(channel, ABUSE)
    assert (ABUSE not in shown(community)) == hidden


@pytest.mark.parametrize("right", ["connect", "read_message_history"])
@pytest.mark.parametrize("who", ["everyone", "mods", "mod"])
async def test_a_voice_chat_is_hidden_from_whoever_lacks_any_right_to_it(community, right, who):
    guild = community.guild
    shut_out = {"everyone": guild.default_role, "mods": community.mod_role, "mod": community.mod}
    rules = {each: discord.PermissionOverwrite(view_channel=True) for each in shut_out.values()}
    rules[shut_out[who]] = discord.PermissionOverwrite(view_channel=True, **{right: False})
    for each in (community.member, community.env.bot.user):
        rules[each] = discord.PermissionOverwrite(**{right: True})
    voice = guild.create_text_channel("lounge", overwrites=rules)
    stored = community.env.backend.get_channel(voice.id)
    stored.type, stored.bitrate, stored.user_limit = ChannelType.VOICE, 64_000, 0
    await community.restart()  # simcord gives overwrites only to a text channel
    message = await community.member.send(voice, ABUSE)
    checked = await community.moderate("check", text=f"{voice.id}-{message.id}")
    pressed = await community.mod.click(card(community), custom_id="bayeliff:card:show:1")
    assert "can read" in said(checked)
    assert "cannot read" in said(pressed)
    assert "idiot" not in shown(community)
