"""Reports, with their reasons and who may know of them, and messages that come by proxy."""

import discord

from tests.support.community import ABUSE, CALM, answer, said, text_of
from tests.support.desk import buttons, cards, press, requests, shown, timeout_left


async def report(community, message, who=None, reason=None):
    who = who or community.member
    thanks = await who.context_menu(community.chat, "Report to moderators", message)
    if reason:
        form = await who.click(answer(thanks), label="Add a reason")
        assert "reason was added" in said(await who.submit_modal(form, {"reason": reason}))
    return said(thanks)


async def test_a_reason_goes_on_the_card_and_the_name_behind_show(community):
    message = await community.join("other").send(community.chat, CALM)
    await report(community, message, reason="they follow me *everywhere*")
    assert r"they follow me \*everywhere\*" in text_of(cards(community)[0])
    assert community.member.mention not in shown(community)
    assert community.member.mention in said(await press(community, "Show"))


async def test_a_reported_moderator_learns_neither_who_nor_why(community):
    await report(community, await community.mod.send(community.chat, CALM), reason="zorblat")
    for seen in (shown(community), said(await press(community, "Show"))):
        assert community.member.mention not in seen
        assert "zorblat" not in seen
    assert "zorblat" in said(await press(community, "Show", community.mod2))


async def test_a_junior_cannot_delete_a_seniors_reported_message(community):
    powers = discord.Permissions(manage_messages=True)
    junior = community.guild.create_role("junior", permissions=powers)
    community.review = community.private_channel("desk", community.mod_role, junior)
    await community.setup()
    await report(community, await community.mod.send(community.chat, CALM))
    assert "above yours" in said(await press(community, "Delete", community.join("j", junior)))
    assert not requests(community, "DELETE", f"/channels/{community.chat.id}")


async def test_a_reported_attachment_shows_its_name_and_link(community):
    picture = await community.mod2.send(community.chat, attachments=[("photo.png", b"x")])
    await report(community, picture)
    assert f"[photo.png]({picture.attachments[0].url})" in shown(community)
    assert "no text" not in shown(community)


async def test_a_report_reopens_a_dismissed_message_once(community):
    message = await community.join("other").send(community.chat, ABUSE)
    await report(community, message)
    await press(community, "Dismiss")
    await report(community, message, community.mod2)
    old, new = cards(community)
    assert new.jump_url in text_of(old)
    assert not buttons(old)
    assert "From 2 members, after it was dismissed" in text_of(new)
    await press(community, "Dismiss")
    assert "already looked" in await report(community, message, community.admin)
    assert len(cards(community)) == 2


async def test_a_proxied_message_shares_its_originals_card_and_one_click_ends_both(community):
    original = await community.member.send(community.chat, f"a; {ABUSE}")
    await community.guild.create_webhook(community.chat).send(ABUSE, username="Alter")
    await community.member.delete(original)
    assert "reposted by a proxy" in shown(community)
    await press(community, "Abusive + delete + time out 10 minutes")
    assert not community.chat.history(viewer=community.member)
    assert timeout_left(community, community.member) == 10
