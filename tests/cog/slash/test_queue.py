"""The queue, the status and the statistics."""

from simcord.backend.models import Overwrite

from bayeliff.review import filing
from tests.support.community import ABUSE, CALM, answer, said, text_of
from tests.support.desk import (
    OTHER_ABUSE,
    buttons,
    card,
    cards,
    finding,
    labels_in_force,
    press,
    repeat,
    rows,
    shown,
    skip,
)

SEND_MESSAGES = 1 << 11


async def open_cards(community, count):
    app = community.app
    where = {"server_id": community.guild.id, "channel_id": community.chat.id}
    async with app.db.write() as tx:
        for n in range(count):
            one = finding(app, n, f"case {n}", at=app.now(), source="report", score=n / 20, **where)
            await filing.file(tx, community.server.settings, one)


async def test_the_queue_pages_worst_first_and_dismisses_in_bulk(community):
    assert "no open cards" in said(await community.moderate("queue"))
    await open_cards(community, 18)
    page = answer(await community.moderate("queue"))
    text = text_of(page).replace("**", "")
    assert text.index("case 17") < text.index("case 10")
    page = answer(await community.mod.click(page, label="Next"))
    assert "Page 2 of 3" in text_of(page)
    page = answer(await community.mod.click(page, label="Dismiss this page"))
    assert "10 open cards" in text_of(page)
    question = answer(await community.mod.click(page, label="Dismiss all"))
    await community.member.send(community.chat, ABUSE)
    assert "Dismissed 10 cards" in said(await community.mod.click(question, label="Dismiss"))
    assert await rows(community, "SELECT id FROM cards WHERE state = 'open'") == [(19,)]
    assert not await labels_in_force(community)


async def test_a_card_opened_from_the_queue_decides_the_posted_one(community):
    await community.member.send(community.chat, ABUSE)
    copy = answer(await community.mod.select(answer(await community.moderate("queue")), ["1"]))
    await community.mod.click(copy, label="Abusive")
    assert "Undo" in buttons(card(community))


async def test_a_card_that_cannot_be_posted_is_explained_and_posted_later(community):
    assert "All is well" in said(await community.administer("status"))
    backend, review, bot_id = community.env.backend, community.review, community.env.bot.user.id
    (usual,) = [o for o in backend.get_channel(review.id).overwrites if o.target_id == bot_id]
    backend.set_overwrite(review.id, Overwrite(bot_id, usual.type, usual.allow, SEND_MESSAGES))
    await community.member.send(community.chat, ABUSE)
    status = said(await community.administer("status"))
    assert "I lack Send Messages" in status
    assert "Waiting to be posted: 1 card" in status
    await community.restart()
    backend.set_overwrite(review.id, usual)
    await community.env.advance_time(20)
    assert ABUSE in shown(community)
    assert "All is well" in said(await community.administer("status"))


async def test_status_names_a_lost_channel_and_does_not_blame_the_intent(community):
    community.env.backend.delete_channel(community.review.id)
    picture = await community.member.send(community.chat, attachments=[("a.png", b"x")])
    for _ in range(3):
        await repeat(community, "MESSAGE_CREATE", picture, attachments=[])
    status = said(await community.administer("status"))
    assert "review channel is gone" in status
    assert "intent" not in status
    await community.member.send(community.chat, ABUSE)
    community.review = community.private_channel("new", community.mod_role)
    await community.setup()
    await community.env.advance_time(10)
    assert ABUSE in shown(community)
    assert "All is well" in said(await community.administer("status"))


async def test_a_card_that_automod_blocks_is_posted_without_its_text(community):
    community.env.inject_error("POST", "/channels/*/messages", status=400, code=200000)
    await community.member.send(community.chat, ABUSE)
    assert ABUSE not in shown(community)
    assert card(community).embeds[0].author.name != community.member.name
    assert "Show more" in buttons(card(community))


async def test_the_limit_on_editing_old_cards_holds_up_no_new_one(community):
    message = await community.member.send(community.chat, ABUSE)
    skip(community, 7200)
    community.env.inject_error("PATCH", "/channels/*/messages/*", status=400, code=30046, times=3)
    await community.member.delete(message)
    await community.mod2.send(community.chat, OTHER_ABUSE)
    old, new = map(text_of, cards(community))
    assert "deleted" not in old
    assert "moron" in new
    assert "All is well" in said(await community.administer("status"))
    skip(community, 300)
    await community.cog._upkeep()
    await community.env.settle()
    assert "deleted" in text_of(cards(community)[0])


async def test_a_deleted_card_comes_back_when_its_case_changes(community):
    await community.member.send(community.chat, ABUSE)
    await community.mod.delete(card(community))
    await community.member.send(community.chat, ABUSE)
    assert "2 messages" in shown(community)


async def test_stats(community):
    assert "No verdicts yet" in said(await community.moderate("stats"))
    missed = await community.member.send(community.chat, CALM)
    for text, verdict in ((ABUSE, "Abusive"), (OTHER_ABUSE, "Fine")):
        await community.member.send(community.chat, text)
        skip(community, 180)
        await press(community, verdict)
    await community.moderate("label", message=missed.jump_url, verdict="abusive")
    reply = await community.moderate("stats", days=7)
    for line in (
        "Messages scanned: 3",
        f"Cards: {len(cards(community))}",
        "1 of 2 judged (50%). In the long run, expect 9% to 91%",
        "Misses that moderators labelled: 1",
        "Time to decision: Half took 3 minutes",
    ):
        assert line in said(reply)
    assert [file.filename for file in answer(reply).attachments] == ["cards.png"]
