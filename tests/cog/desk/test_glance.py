"""A card is decided at a glance, and never decides what it does not show."""

import re

import pytest

from bayeliff.store.cases import Trait
from tests.support.community import ABUSE, answer, said, text_of
from tests.support.desk import (
    buttons,
    card,
    cards,
    controls,
    labels_in_force,
    post,
    press,
    rows,
    settled,
    shown,
    until_drawn,
)

DESPAIR = "nothing matters anymore zorblat"
TRAILER = "look https://www.youtube.com/watch?v=abc123"


async def six_texts(community, threat_at):
    for number in range(6):
        kind, score = ("threat", 0.6) if number == threat_at else ("insult", 0.99)
        await post(community, community.member, f"{kind} number {number}", kind=kind, score=score)


async def test_a_usual_card_has_five_buttons_and_35_words_at_most(community):
    await community.member.send(community.chat, ABUSE)
    seen = " ".join([re.sub(r"\(https\S+", "", shown(community)), *buttons(card(community))])
    assert len([word for word in seen.split() if re.search(r"\w", word)]) <= 35
    assert len(buttons(card(community))) == 5
    more = buttons(answer(await press(community, "Show more")))
    assert more == ["Change kind", "Delete", "Time out", "Ban", "Member's record"]


@pytest.mark.parametrize("threat_at", [0, 4, 5])
async def test_the_gravest_and_the_newest_texts_are_shown_with_their_kinds(community, threat_at):
    await six_texts(community, threat_at)
    assert re.search(rf"· threat · \S+\n> threat number {threat_at}", shown(community))
    assert "number 5" in shown(community)
    seen = set(re.findall(r"\w+ number \d", shown(community)))
    await press(community, "Abusive")
    taught = await rows(community, "SELECT text, kind FROM labels")
    assert set(taught) == {(text, text.split()[0]) for text in seen}
    assert len(taught) == 4


async def test_fine_leaves_the_card_open_for_the_texts_that_it_did_not_show(community):
    await six_texts(community, 5)
    copy = answer(await community.mod.select(answer(await community.moderate("queue")), ["1"]))
    assert "stays open" in said(await press(community, "Fine"))
    assert len(await labels_in_force(community)) == 4
    assert len(re.findall(r"number \d", shown(community))) == 2
    assert card(community).embeds[0].title.endswith("insult")
    assert "Look again" in said(await community.mod.click(copy, label="Fine"))
    await press(community, "Fine")
    assert len(await labels_in_force(community)) == 6
    assert "Decision: Fine" in shown(community)


async def test_a_raid_that_still_grows_is_confirmed_for_what_its_card_showed(community):
    for number in range(8):
        await community.join(f"raider{number}").send(community.chat, f"{ABUSE}. {number}")
    ((raid,),) = await rows(community, "SELECT id FROM cards WHERE state = 'open'")
    queue = answer(await community.moderate("queue"))
    copy = answer(await community.mod.select(queue, [str(raid)]))
    assert buttons(copy)[0] == "Ban all"
    await community.join("late").send(community.chat, f"{ABUSE}. late")
    await community.mod.click(copy, label="Abusive")
    taught = [text for text, _ in await labels_in_force(community)]
    assert len(taught) == 4
    assert not any("late" in text for text in taught)


async def test_the_text_that_most_accounts_posted_is_shown(community):
    for number in range(8):
        await post(community, community.join(f"a{number}"), f"slur {number}", kind="hate", score=1)
        await post(community, community.join(f"b{number}"), "the chant", kind="insult", score=0.6)
    await post(community, community.join("last"), "one more", kind="hate", score=1)
    (raid,) = (text_of(each) for each in cards(community) if buttons(each))
    assert re.search(r"and 7 others .*\n> the chant", raid)


async def test_change_kind_changes_one_text(community):
    await post(community, community.member, "claim your gift", kind="scam")
    await post(community, community.member, "you glorp", kind="insult")
    menus = answer(await press(community, "Change kind"))
    (menu,) = (each for each in controls(menus) if each["placeholder"] == "Insult: you glorp")
    await community.mod.select(menus, ["hate"], custom_id=menu["custom_id"])
    await press(community, "Abusive")
    taught = await rows(community, "SELECT text, kind FROM labels ORDER BY id")
    assert taught == [("claim your gift", "scam"), ("you glorp", "hate")]


@pytest.mark.parametrize("distress_first", [True, False])
async def test_a_card_says_while_its_author_has_an_open_distress_card(community, distress_first):
    for text, kind in [(DESPAIR, "distress"), (ABUSE, "insult")][:: 1 if distress_first else -1]:
        await post(community, community.member, text, kind=kind)
    distress, abuse = cards(community)[:: 1 if distress_first else -1]
    assert distress.jump_url in text_of(abuse)
    assert buttons(abuse)[0] == "Abusive"
    await community.mod.click(distress, label="Close")
    assert "distress" not in text_of(cards(community)[int(distress_first)])


async def test_a_message_that_is_both_says_both_and_its_evidence_stays(community):
    await community.setup(ping_role=community.mod_role)
    await post(community, community.member, kind="insult", score=0.9, traits=Trait.DISTRESS)
    assert card(community).embeds[0].title == "Likely abuse · insult · may be in distress"
    assert card(community).content == community.mod_role.mention
    assert "crisis line" in shown(community)
    await community.mod.click(answer(await community.moderate("queue")), label="Dismiss this page")
    await community.mod.select(answer(await press(community, "Change kind")), ["distress"])
    await post(community, community.member, DESPAIR, kind="distress")
    await press(community, "Close")
    assert await rows(community, "SELECT text FROM cases") == [(ABUSE,)]


@pytest.mark.parametrize(("newcomers", "pings"), [(False, 0), (True, 1)])
async def test_regulars_who_share_a_trailer_ping_nobody(community, newcomers, pings):
    await community.setup(ping_role=community.mod_role)
    for number in range(5):
        member = community.join(f"m{number}") if newcomers else settled(community, f"m{number}")
        await post(community, member, TRAILER, reason="crowd", crowd=5)
    assert sum("<@&" in each.content for each in community.review.history()) == pings


@pytest.mark.parametrize(("count", "pings"), [(3, 0), (8, 1)])
async def test_regulars_who_swear_alike_are_no_raid(community, count, pings):
    await community.setup(ping_role=community.mod_role)
    for number in range(count):
        await post(community, settled(community, f"fan{number}"), score=0.9)
    assert card(community).embeds[0].title.startswith(f"Likely abuse: {count} messages")
    assert buttons(card(community))[0] == "Abusive"
    assert sum("<@&" in each.content for each in community.review.history()) == pings


async def test_personal_details_are_hidden_behind_show_more(community):
    text, files = f"call him on 415-555-2671, {ABUSE}", [("his_number_415-555-2671.png", b"x")]
    await community.member.send(community.chat, text, attachments=files)
    seen = re.sub(r"\(http\S+", "", shown(community))
    assert "2671" not in seen + said(await community.moderate("queue"))
    assert r"\[phone number\]" in shown(community)
    assert "idiot**" in text_of(card(community))
    assert "2671" in said(await press(community, "Show more"))


@pytest.mark.parametrize("deleted", [True, False])
async def test_open_cards_follow_the_review_channel(community, deleted):
    await post(community, community.mod2, "you glorp", kind="insult")
    await press(community, "Dismiss")
    await post(community, community.member, DESPAIR, kind="distress")
    await post(community, community.join("other"))
    old = community.review
    if deleted:
        community.env.backend.delete_channel(old.id)
    community.review = community.private_channel("new", community.mod_role)
    await community.setup()
    await until_drawn(community)
    titles = {each.embeds[0].title for each in cards(community)}
    assert titles == {"A member may be in distress", "Likely abuse · insult"}
    assert deleted or len(old.history()) == 1
    await press(community, "Show more")


async def test_a_card_with_the_released_buttons_still_works(community):
    await community.member.send(community.chat, ABUSE)
    stored = community.env.backend.get_message(community.review.id, card(community).id)
    released = {"Delete": "delete:1", "Show": "show:1", "Abusive": "abusive:1:1"}
    for button, (label, rest) in zip(
        stored.components[0]["components"], released.items(), strict=False
    ):
        button.update(label=label, custom_id=f"bayeliff:card:{rest}")
    assert "idiot" in said(await press(community, "Show"))
    await press(community, "Abusive")
    assert await labels_in_force(community) == [(ABUSE, 1)]
