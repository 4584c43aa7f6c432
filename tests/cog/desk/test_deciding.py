"""One click for the common decision, and a way back from each."""

import discord
import pytest

from bayeliff.store.cases import Trait
from tests.support.community import ABUSE, CALM, answer, said, text_of
from tests.support.desk import (
    OTHER_ABUSE,
    buttons,
    card,
    cards,
    labels_in_force,
    post,
    press,
    requests,
    rows,
    shown,
    skip,
    timeout_left,
)

ONE_CLICK = "Abusive + delete + time out {}"


def layout(message):
    return [[(each.label, each.disabled) for each in row.children] for row in message.components]


async def time_out(community, length="1 day"):
    await community.mod.click(answer(await press(community, "Time out")), label=length)


async def test_one_click_confirms_deletes_and_climbs_the_ladder(community):
    for length, minutes in [("10 minutes", 10), ("1 hour", 60), ("1 day", 1440), ("1 day", 1440)]:
        skip(community, 90_000)
        await community.member.send(community.chat, ABUSE)
        await press(community, ONE_CLICK.format(length))
        assert timeout_left(community, community.member) == minutes
        assert not community.chat.history(viewer=community.member)
    assert "Decision: **Abusive**" in text_of(cards(community)[-1])
    assert "Earlier: 3 confirmed cases" in text_of(cards(community)[-1])


async def test_an_open_card_follows_the_verdicts_on_its_authors_other_cards(community):
    await community.member.send(community.chat, ABUSE)
    skip(community, 4000)
    await community.member.send(community.chat, OTHER_ABUSE)
    for pressed, length in [("Abusive", "1 hour"), ("Undo", "10 minutes")]:
        await community.mod.click(cards(community)[0], label=pressed)
        assert ONE_CLICK.format(length) in buttons(cards(community)[1])


async def test_one_click_never_shortens_a_timeout(community):
    await community.member.send(community.chat, ABUSE)
    await time_out(community, "28 days")
    assert "a longer timeout, which stays" in said(
        await press(community, ONE_CLICK.format("10 minutes"))
    )
    assert timeout_left(community, community.member) > 27 * 1440


async def test_one_click_does_nothing_once_another_account_has_joined_the_card(community):
    await community.member.send(community.chat, ABUSE)
    copy = answer(await community.mod.select(answer(await community.moderate("queue")), ["1"]))
    await community.join("other").send(community.chat, ABUSE)
    late = await community.mod.click(copy, label=ONE_CLICK.format("10 minutes"))
    assert "has just changed" in said(late)
    assert not requests(community, "PATCH", "/members/")


@pytest.mark.parametrize("label", [ONE_CLICK.format("10 minutes"), "Abusive", "Fine", "Dismiss"])
async def test_a_double_click_lands_on_nothing(community, label):
    await community.member.send(community.chat, ABUSE)
    assert len(layout(card(community))) == 1
    await press(community, label)
    ((_, disabled),), others = layout(card(community))
    assert disabled
    assert len(others) <= 4


async def test_the_second_click_of_two_gets_no_error(community):
    await community.member.send(community.chat, ABUSE)
    copy = answer(await community.mod.select(answer(await community.moderate("queue")), ["1"]))
    await press(community, "Abusive")
    assert not (await community.mod.click(copy, label="Abusive")).followups
    assert await labels_in_force(community) == [(ABUSE, 1)]


@pytest.mark.parametrize(
    "clicks", [["Fine"], ["Lift timeout"], ["Dismiss", "Lift timeout"], ["Abusive", "Undo", "Fine"]]
)
async def test_a_manual_timeout_can_be_lifted(community, clicks):
    await community.member.send(community.chat, ABUSE)
    await time_out(community)
    for label in clicks:
        skip(community, 5)
        assert timeout_left(community, community.member)
        await press(community, label)
    assert timeout_left(community, community.member) is None
    assert "Lift timeout" not in buttons(card(community))


async def test_undo_lifts_the_timeout_that_came_with_the_verdict(community):
    await community.member.send(community.chat, ABUSE)
    await press(community, ONE_CLICK.format("10 minutes"))
    await press(community, "Undo")
    assert timeout_left(community, community.member) is None


async def test_fine_lifts_no_timeout_for_one_who_may_not(community):
    helpers = community.guild.create_role(
        "helpers", permissions=discord.Permissions(manage_messages=True)
    )
    community.review = community.private_channel("desk", community.mod_role, helpers)
    await community.setup()
    await community.member.send(community.chat, ABUSE)
    await time_out(community)
    refused = await press(community, "Fine", community.join("helper", helpers))
    assert "you lack the Timeout Members" in said(refused)
    assert timeout_left(community, community.member) == 1440
    assert "Lift timeout" in buttons(card(community))


async def test_ban_is_one_step_away_on_a_single_card(community):
    await community.member.send(community.chat, ABUSE)
    question = answer(await press(community, "Ban"))
    assert not community.guild.get_ban(community.member)
    await community.mod.click(question, label="Ban")
    assert community.guild.get_ban(community.member)


async def test_a_moderator_cannot_decide_a_card_about_themselves(community):
    message = await community.mod.send(community.chat, ABUSE)
    for label in ("Fine", "Dismiss"):
        assert "about you" in said(await press(community, label))
    assert "about you" in said(
        await community.mod.context_menu(community.chat, "Label fine", message)
    )
    menu = answer(await press(community, "Change kind"))
    assert "about you" in said(await community.mod.select(menu, ["distress"]))
    await press(community, "Abusive", community.mod2)
    assert "about you" in said(await press(community, "Undo"))
    assert await labels_in_force(community) == [(ABUSE, 1)]


async def test_a_corrected_kind_is_shown_counted_and_taught(community):
    await post(community, community.member, kind="insult")
    assert card(community).embeds[0].title == "Likely abuse · insult"
    await community.mod.select(answer(await press(community, "Change kind")), ["threat"])
    assert card(community).embeds[0].title == "Likely abuse · threat"
    await press(community, "Abusive")
    assert await rows(community, "SELECT kind FROM labels") == [("threat",)]
    assert "Threat: 1 card, 1 confirmed" in said(await community.moderate("stats"))


async def test_a_distress_card_accuses_nobody_and_keeps_nothing(community, db_path):
    text = "nothing matters anymore zorblat"
    message = await post(community, community.member, text, kind="distress")
    assert "may be in distress" in shown(community)
    assert "https://discord.com/safety/" in shown(community)
    assert buttons(card(community)) == ["Close", "Change kind", "Show more"]
    labelled = await community.mod.context_menu(community.chat, "Label abusive", message)
    assert "teaches nothing" in said(labelled)
    await press(community, "Close")
    assert "zorblat" not in shown(community)
    assert not await rows(community, "SELECT 1 FROM cases UNION SELECT 1 FROM labels")
    assert not any(b"zorblat" in file.read_bytes() for file in db_path.parent.iterdir())


async def test_calling_a_card_distress_lifts_an_automatic_timeout(community):
    await community.app.configure(community.guild.id, auto_action="timeout")
    await post(community, community.member, traits=Trait.TRAP)
    assert timeout_left(community, community.member) == 10
    await community.mod.select(answer(await press(community, "Change kind")), ["distress"])
    assert timeout_left(community, community.member) is None
    assert "0 confirmed cases" in said(await community.moderate("member", member=community.member))


async def test_a_ping_holds_back_only_what_is_no_more_urgent(community):
    await community.setup(ping_role=community.mod_role)
    kinds = [("insult", 0.6), ("sexual", 0.6), ("hate", 0.999), ("distress", 0.1), ("threat", 0.9)]
    for number, (kind, score) in enumerate(kinds):
        await post(community, community.join(f"m{number}"), f"text {kind}", kind=kind, score=score)
    assert [bool(each.content) for each in cards(community)] == [False, True, False, True, False]


async def test_show_more_fetches_the_talk_around_it_and_keeps_none_of_it(community, db_path):
    await community.mod2.send(community.chat, f"{CALM} zorblat")
    await community.member.send(community.chat, ABUSE)
    await community.mod2.send(community.chat, "afterwards")
    assert "joined <t:" in shown(community)
    context = said(await press(community, "Show"))
    assert f"**mod2:** {CALM} zorblat" in context
    assert "Just after it: **mod2:** afterwards" in context
    assert "Account made <t:" in context
    assert not any(b"zorblat" in file.read_bytes() for file in db_path.parent.iterdir())


async def test_a_members_record_lists_their_cases_and_lifts_their_timeout(community):
    await community.member.send(community.chat, OTHER_ABUSE)
    await press(community, "Fine")
    await community.member.send(community.chat, ABUSE)
    await press(community, ONE_CLICK.format("10 minutes"))
    record = await community.mod.context_menu(community.chat, "Bayeliff record", community.member)
    for part in ("1 confirmed case", "idiot", "Deleted 1 message", "**timed out** until"):
        assert part in said(record)
    assert "moron" not in said(record)
    await community.mod.click(answer(record), label="Lift timeout")
    assert timeout_left(community, community.member) is None
    assert "Lifted the timeout" in text_of(cards(community)[-1])
    assert not answer(await community.moderate("member", member=community.member)).components


async def test_setup_posts_a_practice_card_that_does_nothing(newcomer):
    reply = await newcomer.administer("setup", review_channel=newcomer.review, learn=True)
    assert card(newcomer).jump_url in said(reply)
    for label in sorted(buttons(card(newcomer)), key=lambda label: label == "Dismiss"):
        assert said(await press(newcomer, label))
    assert not cards(newcomer)
    assert not await rows(newcomer, "SELECT 1 FROM cards UNION SELECT 1 FROM labels")
    assert not requests(newcomer, "PATCH", "/members/")


async def test_setup_says_when_the_practice_card_is_refused(newcomer):
    newcomer.env.inject_error("POST", "/channels/*/messages", status=400, code=200000)
    assert "refused my practice card" in said(await newcomer.setup())


async def test_a_moderator_cannot_destroy_evidence_by_calling_it_distress(community):
    await community.member.send(community.chat, ABUSE)
    await community.mod.select(answer(await press(community, "Change kind")), ["distress"])
    await press(community, "Close")
    assert await rows(community, "SELECT text, verdict FROM cases") == [(ABUSE, "dismissed")]
    assert "is kept until it expires" in shown(community)
    await press(community, "Undo")
    await community.mod.select(answer(await press(community, "Change kind")), ["insult"])
    assert "Abusive" in buttons(card(community))


async def test_clearing_a_card_ends_its_punishment_or_says_that_it_stays(community):
    await community.member.send(community.chat, ABUSE)
    await community.mod.click(answer(await press(community, "Time out")), label="1 day")
    assert "still runs" in said(await press(community, "Dismiss"))
    await press(community, "Undo")
    await community.mod.select(answer(await press(community, "Change kind")), ["distress"])
    assert timeout_left(community, community.member) is None
    await community.mod.select(answer(await press(community, "Change kind")), ["insult"])
    await community.mod.click(answer(await press(community, "Ban")), label="Ban")
    assert "does not lift a ban" in said(await press(community, "Fine"))


async def test_nobody_replaces_a_colleagues_label_on_their_own_message(community):
    text = "zorblat quandle frimp"
    message = await community.mod.send(community.chat, text)
    await community.mod2.context_menu(community.chat, "Label abusive", message)
    by_menu = await community.mod.context_menu(community.chat, "Label fine", message)
    typed = await community.moderate("teach", text=text, verdict="fine")
    await community.member.send(community.chat, text)
    on_a_copy = await press(community, "Fine")
    assert all("your own message" in said(reply) for reply in (by_menu, typed, on_a_copy))
    assert await labels_in_force(community) == [(text, 1)]
