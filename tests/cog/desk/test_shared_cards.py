"""A card that holds several people's messages must not catch the wrong ones."""

from bayeliff.review import summary
from tests.support.community import ABUSE, answer, said, text_of
from tests.support.desk import (
    OTHER_ABUSE,
    RAIDERS,
    buttons,
    card,
    cards,
    labels_in_force,
    press,
    rows,
    settled,
    shown,
)


async def test_a_member_who_quotes_a_raid_is_not_banned_with_it(community):
    raiders = [community.join(f"raider{number}") for number in range(3)]
    for raider in raiders:
        await raider.send(community.chat, ABUSE)
    await community.member.send(community.chat, f"> {ABUSE}")
    question = await press(community, "Ban all")
    assert "Ban 3 of 4 accounts" in said(question)
    assert "**member** · only quoted or forwarded it" in said(question)
    await community.mod.click(answer(question), label="Ban")
    assert all(community.guild.get_ban(raider) for raider in raiders)
    assert not community.guild.get_ban(community.member)


async def test_a_click_never_judges_a_text_that_came_after_the_card_was_drawn(community):
    await community.member.send(community.chat, ABUSE)
    copy = answer(await community.mod.select(answer(await community.moderate("queue")), ["1"]))
    await community.member.send(community.chat, OTHER_ABUSE)
    assert "has just changed" in said(await community.mod.click(copy, label="Fine"))
    assert not await labels_in_force(community)
    assert "moron" in text_of(copy)
    await community.mod.click(copy, label="Fine")
    assert len(await labels_in_force(community)) == 2


async def test_undo_on_a_card_leaves_a_label_that_was_given_before_the_click(community):
    first = await community.member.send(community.chat, ABUSE)
    await community.member.send(community.chat, OTHER_ABUSE)
    await community.mod.context_menu(community.chat, "Label abusive", first)
    await press(community, "Abusive")
    await press(community, "Undo")
    assert await labels_in_force(community) == [(ABUSE, 1)]


async def test_a_card_closes_although_every_text_it_shows_was_labelled_already(community):
    sent = [await community.member.send(community.chat, f"{ABUSE}. {n}") for n in range(5)]
    for message in sent[: summary.TEXTS_SHOWN]:
        await community.mod.context_menu(community.chat, "Label abusive", message)
    await press(community, "Abusive")
    assert "Undo" in buttons(card(community))


async def test_fine_on_a_quoted_insult_clears_its_sender_until_asked_for_everyone(community):
    quote = f"> {ABUSE}"
    await community.member.send(community.chat, quote)
    assert "may not be their own words" in shown(community)
    assert not (await press(community, "Fine")).followups
    assert "for this sender only" in shown(community)
    await press(community, "Fine for everyone")
    assert buttons(card(community)) == ["Undo", "Show more"]
    await community.join("other").send(community.chat, quote)
    assert len(cards(community)) == 1


async def test_a_member_who_warns_of_a_scam_is_neither_ticked_nor_confirmed(community):
    link = "https://dlscord-nitro.gift/claim"
    scam = f"free discord nitro, claim your gift now at {link}"
    helper = settled(community, "helper")
    for number in range(5):
        await community.join(f"bot{number}").send(community.chat, scam)
    await helper.send(community.chat, f"DO NOT CLICK {link} free nitro is a scam")
    question = await press(community, "Ban all")
    assert "Ban 5 of 6 accounts" in said(question)
    await press(community, "Abusive")
    assert await labels_in_force(community) == [(scam, 1)]
    assert "0 confirmed cases" in said(await community.moderate("member", member=helper))


async def test_a_mild_crowds_verdict_passes_over_members_who_only_named_its_link(community):
    link = "https://skins.example/x"
    await settled(community, "curious").send(community.chat, f"what is this {link}")
    for number in range(5):
        await community.join(f"bot{number}").send(community.chat, f"look {link}")
    await settled(community, "helper").send(community.chat, f"ignore {link} it is fake")
    await press(community, "Abusive")
    cleared = "SELECT author_name FROM cases WHERE bystander ORDER BY 1"
    assert await rows(community, cleared) == [("curious",), ("helper",)]
    assert not any("ignore" in text for text, _ in await labels_in_force(community))
    assert "Ban 5 of 7 accounts" in said(await press(community, "Ban all"))


async def test_confirming_a_raid_keeps_a_member_whom_a_colleague_has_cleared(community):
    cleared = await community.member.send(community.chat, OTHER_ABUSE)
    for number in range(RAIDERS):
        await community.join(f"raider{number}").send(community.chat, f"{ABUSE}. {number}")
    await community.mod2.context_menu(community.chat, "Label fine", cleared)
    (raid,) = (each for each in cards(community) if buttons(each))
    await community.mod.click(raid, label="Abusive")
    assert [label for label in await labels_in_force(community) if OTHER_ABUSE in label] == [
        (OTHER_ABUSE, 0)
    ]
    question = await community.mod.click(raid, label="Ban all")
    assert f"Ban {RAIDERS} of {RAIDERS} " in said(question)
