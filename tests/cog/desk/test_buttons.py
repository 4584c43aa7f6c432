"""From a flag to its card, and from the card to a verdict."""

import asyncio
import re

import pytest

from bayeliff.errors import BayeliffError
from bayeliff.review import summary
from bayeliff.review.verdicts import Moderator
from bayeliff.store import cards as stored_cards
from bayeliff.teaching.phrases import edit
from tests.support.community import ABUSE, CALM, answer, said, text_of
from tests.support.desk import (
    OTHER_ABUSE,
    buttons,
    card,
    cards,
    counts,
    labels_in_force,
    press,
    requests,
    rows,
    shown,
)

ONE_CLICK = "Abusive + delete + time out 10 minutes"
OPEN = [ONE_CLICK, "Abusive", "Fine", "Dismiss", "Show more"]


async def test_abuse_gets_a_card_and_calm_chat_is_not_stored(community):
    asked = await community.mod.send(community.chat, CALM)
    assert not cards(community)
    assert not await rows(community, "SELECT * FROM cases")
    message = await community.member.send(community.chat, ABUSE, reply_to=asked)
    for part in (ABUSE, community.member.mention, community.chat.mention, message.jump_url, "sure"):
        assert part in shown(community)
    assert f"In reply to {community.mod.mention}: {CALM}" in shown(community)
    assert "idiot**" in card(community).embeds[0].description
    assert buttons(card(community)) == OPEN


async def test_nothing_is_scanned_before_setup(newcomer):
    await newcomer.member.send(newcomer.chat, ABUSE)
    assert not cards(newcomer)
    assert not await rows(newcomer, "SELECT * FROM cases")


@pytest.mark.parametrize(
    ("label", "state", "taught"),
    [
        ("Abusive", "Abusive", [(ABUSE, 1)]),
        ("Fine", "Fine", [(ABUSE, 0)]),
        ("Dismiss", "Dismissed", []),
    ],
)
async def test_a_verdict_after_a_restart_and_its_undo(community, label, state, taught):
    await community.member.send(community.chat, ABUSE)
    untaught = await counts(community)
    await community.restart()
    await press(community, label)
    assert f"{state}, by {community.mod.mention}" in shown(community)
    assert await labels_in_force(community) == taught
    assert (await counts(community) != untaught) == bool(taught)
    assert not requests(community, "PATCH", "/members/")
    assert community.chat.history()

    await press(community, "Undo", community.mod2)
    assert buttons(card(community)) == OPEN
    assert not await labels_in_force(community)
    assert await counts(community) == untaught


async def test_two_simultaneous_clicks_make_one_decision(community):
    await community.member.send(community.chat, ABUSE)
    app, server = community.app, community.server
    samples = (await summary.load(app, await stored_cards.get(app.db.reader, server.id, 1))).samples
    first, second = await asyncio.gather(
        Moderator(app, server, community.mod.id).decide(1, "abusive", samples),
        Moderator(app, server, community.mod2.id).decide(1, "abusive", samples),
        return_exceptions=True,
    )
    assert len(first) == 1
    assert isinstance(second, BayeliffError)
    assert await labels_in_force(community) == [(ABUSE, 1)]
    assert f"{community.mod.mention} got there first" in str(second)


async def test_only_moderators_and_the_moderator_role_may_judge(community):
    helpers, readers = map(community.guild.create_role, ["helpers", "readers"])
    community.review = community.private_channel("desk", community.mod_role, helpers, readers)
    await community.setup(moderator_role=helpers)
    await community.member.send(community.chat, ABUSE)
    for label in OPEN:
        refused = await press(community, label, community.join("reader", readers))
        assert "You need Manage Messages" in said(refused)
    helper = community.join("helper", helpers)
    assert "you lack Manage Messages" in said(await press(community, "Delete", helper))
    assert "need the Timeout Members" in said(await press(community, "Time out", helper))
    await press(community, "Abusive", helper)
    assert await labels_in_force(community) == [(ABUSE, 1)]


async def test_the_card_counts_earlier_confirmed_cases_and_warns_of_a_contradiction(community):
    await community.member.send(community.chat, ABUSE)
    await press(community, "Abusive")
    await community.member.send(community.chat, ABUSE)
    assert "Earlier: 1 confirmed case" in text_of(cards(community)[-1])
    assert "labelled abusive before" in text_of(cards(community)[-1])
    assert "contradicts" in said(await press(community, "Fine"))
    await press(community, "Undo")
    assert await labels_in_force(community) == [(ABUSE, 1)]


async def test_labels_by_command_and_menu_move_the_card(community):
    message = await community.member.send(community.chat, ABUSE)
    await community.moderate("label", message=message.jump_url, verdict="abusive")
    assert f"Abusive, by {community.mod.mention}" in shown(community)
    await community.mod2.context_menu(community.chat, "Label fine", message)
    assert f"Fine, by {community.mod2.mention}" in shown(community)
    await press(community, "Undo")
    assert f"Abusive, by {community.mod.mention}" in shown(community)
    await community.moderate("undo")
    assert buttons(card(community)) == OPEN


async def test_a_rollback_reopens_the_cards_it_decided(community):
    await community.member.send(community.chat, ABUSE)
    await press(community, "Fine")
    preview = await community.administer("rollback", moderator=community.mod)
    await community.admin.click(answer(preview), label="Roll back")
    assert buttons(card(community)) == OPEN


async def test_a_label_decides_only_its_own_text_on_a_shared_card(community):
    sent = [await community.member.send(community.chat, text) for text in (ABUSE, OTHER_ABUSE)]
    await community.moderate("label", message=sent[0].jump_url, verdict="abusive")
    assert "Abusive" in buttons(card(community))
    await community.moderate("label", message=sent[1].jump_url, verdict="fine")
    assert "Decision: Abusive" in shown(community)


async def test_a_label_on_the_edited_text_does_not_clear_the_original(community):
    message = await community.member.send(community.chat, ABUSE)
    await community.member.edit(message, CALM)
    await community.moderate("label", message=message.jump_url, verdict="fine")
    assert buttons(card(community)) == OPEN


async def test_a_long_message_is_cut_around_its_abuse_and_show_has_all_of_it(community):
    text = "the weather is mild today. " * 70 + ABUSE
    await community.member.send(community.chat, text)
    assert ABUSE in shown(community)
    (whole,) = answer(await press(community, "Show")).attachments
    assert whole.size == len(text)


async def test_an_always_flag_phrase_is_marked_through_its_disguise(community):
    await edit(community.app, community.server, "purple teapot", flag=True)
    await community.member.send(community.chat, "a purple sky and a PURPLE t3apot here")
    assert "a purple sky and a **PURPLE t3apot** here" in text_of(card(community))


async def test_a_card_from_before_a_restored_backup_does_not_act_on_another_case(community):
    await community.member.send(community.chat, ABUSE)
    stale = card(community)
    async with community.app.db.write() as tx:
        await tx.run("DELETE FROM cards")
        await tx.run("DELETE FROM sqlite_sequence WHERE name = 'cards'")
    await community.mod2.send(community.chat, OTHER_ABUSE)
    assert "no longer in use" in said(await community.mod.click(stale, label="Fine"))


async def test_a_reset_leaves_decided_cards_closed(community):
    await community.member.send(community.chat, ABUSE)
    await press(community, "Fine")
    await community.admin.click(answer(await community.administer("reset")), label="Withdraw")
    await community.moderate("teach", text=CALM, verdict="fine")
    await community.moderate("undo")
    assert not await labels_in_force(community)
    assert "Decision: Fine" in shown(community)


async def test_a_card_shows_markup_literally_and_pings_nobody(community):
    await community.member.send(community.chat, f"||{ABUSE}|| @everyone ```")
    assert rf"\|\|{ABUSE}\|\|" in shown(community)
    assert "@everyone" not in shown(community)
    assert "```" not in shown(community)
    post = requests(community, "POST", f"/channels/{community.review.id}/messages")[-1]
    assert post.json["allowed_mentions"] == {"parse": []}


async def test_a_card_names_the_driving_words_in_the_sentence_that_holds_them(community):
    await community.member.send(community.chat, f"Thanks for the cake. Sam, {ABUSE}. Safe travels.")
    (embed,) = card(community).embeds
    before, _, after = embed.description.partition("Sam")
    assert "**" not in before + after.partition("Safe")[2]
    assert "idiot**" in after
    assert not re.search(r"%|\(\+|log-odds", shown(community))
