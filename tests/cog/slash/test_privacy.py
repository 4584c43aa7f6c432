"""What a member can learn, take away and erase, and what expires by itself."""

import json
import logging

import discord
import pytest

from bayeliff.cog.desk.publisher import Publisher
from bayeliff.privacy import erasure
from bayeliff.review.histogram import DAY
from tests.support.community import ABUSE, CALM, answer, said, text_of
from tests.support.desk import (
    THREAT,
    buttons,
    card,
    cards,
    counts,
    labels_in_force,
    notices,
    press,
    rows,
    shown,
)


async def ask(community, who, command):
    return await who.slash(community.chat, f"bayeliff-privacy {command}")


async def erase(community, who):
    return said(await who.click(answer(await ask(community, who, "erase")), label="Erase"))


def on_disk(db_path):
    return b"".join(path.read_bytes() for path in db_path.parent.glob(f"{db_path.name}*"))


async def test_the_commands_work_before_setup(newcomer):
    assert "30 days" in said(await ask(newcomer, newcomer.member, "about"))
    assert "Nothing" in said(await ask(newcomer, newcomer.member, "export"))
    assert "Nothing" in await erase(newcomer, newcomer.member)


async def test_an_export_holds_only_the_members_own_data(community):
    await community.member.send(community.chat, ABUSE)
    await press(community, "Abusive")
    await community.mod2.send(community.chat, THREAT)
    (file,) = answer(await ask(community, community.member, "export")).attachments
    document = await erasure.export(community.app, community.guild.id, community.member.id)
    assert file.size == len(document)
    kept = json.loads(document)
    assert [(case["text"], case["verdict"]) for case in kept["cases"]] == [(ABUSE, "abusive")]
    assert len(kept["labels_on_your_messages"]) == 1
    assert str(community.mod.id).encode() not in document
    assert await erasure.export(community.app, 999, community.member.id) is None


async def test_erasing_clears_the_file_the_model_and_the_card(community, db_path, caplog):
    caplog.set_level(logging.DEBUG, "bayeliff")
    untaught = await counts(community)
    await community.member.send(community.chat, ABUSE)
    await press(community, "Abusive")
    assert "Erased 1 case, 1 label" in await erase(community, community.member)
    for trace in (b"worthless", community.member.id.to_bytes(8)):
        assert trace not in on_disk(db_path)
    assert await counts(community) == untaught
    (notice,) = notices(community)
    assert "Confirmed cases erased: 1" in notice
    for text in (shown(community), notice, caplog.text):
        assert "idiot" not in text
        assert community.member.mention not in text
    assert not buttons(card(community))


async def test_an_open_case_is_erased_only_once_decided(community, db_path):
    await community.member.send(community.chat, ABUSE)
    assert "erased once closed: 1 case" in await erase(community, community.member)
    await community.restart()
    assert ABUSE in shown(community)
    await press(community, "Abusive")
    assert ABUSE not in shown(community)
    assert b"worthless" not in on_disk(db_path)
    assert not await labels_in_force(community)
    assert len(notices(community)) == 1


async def test_erasing_removes_a_member_from_other_peoples_cases(community, db_path):
    bystander = community.mod2
    asked = await bystander.send(community.chat, CALM)
    message = await community.member.send(community.chat, ABUSE, reply_to=asked)
    await bystander.context_menu(community.chat, "Report to moderators", message)
    await press(community, "Delete", bystander)
    await press(community, "Abusive", bystander)
    kept = json.loads(await erasure.export(community.app, community.guild.id, bystander.id))
    assert sum(len(each) == 1 for each in kept.values()) == 5
    await erase(community, bystander)
    assert bystander.id.to_bytes(8) not in on_disk(db_path)
    assert CALM.encode() not in on_disk(db_path)
    assert bystander.mention not in shown(community)
    assert await labels_in_force(community) == [(ABUSE, 1)]
    (notice,) = notices(community)
    assert "Their labels stay: 1" in notice
    assert bystander.mention not in notice


async def test_unlabelled_cases_expire_and_close_their_cards(community, db_path):
    for text, verdict in ((ABUSE, "Abusive"), (THREAT, "Dismiss"), (f"{THREAT} now", None)):
        await community.member.send(community.chat, text)
        if verdict:
            await press(community, verdict)
    today = community.app.now()
    community.app.now = lambda: today + 29 * DAY
    await community.env.advance_time(60)
    assert len(await rows(community, "SELECT * FROM cases")) == 3
    community.app.now = lambda: today + 31 * DAY
    await community.env.advance_time(60)
    assert await rows(community, "SELECT text FROM cases") == [(ABUSE,)]
    assert b"moron" not in on_disk(db_path)
    _, dismissed, expired = cards(community)
    assert "moron" not in text_of(dismissed) + text_of(expired)
    assert "Expired" in text_of(expired)
    assert not buttons(expired)


async def test_an_open_card_warns_that_deciding_it_will_erase_it(community):
    await community.member.send(community.chat, ABUSE)
    await erase(community, community.member)
    assert "Delete or time out first" in shown(community)


@pytest.mark.parametrize("how", ["button", "menu"])
@pytest.mark.parametrize("asks_first", [False, True])
async def test_one_raiders_erasure_keeps_the_verdict_on_the_others(
    community, db_path, how, asks_first
):
    first = await community.member.send(community.chat, ABUSE.upper())
    await community.join("raider").send(community.chat, ABUSE)
    if asks_first:
        await erase(community, community.member)
    if how == "button":
        await press(community, "Abusive")
    else:
        await community.mod.context_menu(community.chat, "Label abusive", first)
    if not asks_first:
        await erase(community, community.member)
    assert await labels_in_force(community) == [(ABUSE, 1)]
    for trace in (b"WORTHLESS", community.member.id.to_bytes(8), first.id.to_bytes(8)):
        assert trace not in on_disk(db_path)
    await press(community, "Undo")
    assert not await labels_in_force(community)


async def test_a_late_drawing_does_not_put_erased_text_back_on_its_card(community, monkeypatch):
    reply = discord.Interaction.edit_original_response

    async def overtaken(interaction, **content):
        await erasure.erase(community.app, community.server, community.member.id)
        await Publisher(community.app, community.env.bot).publish(community.guild.id)
        await reply(interaction, **content)

    await community.member.send(community.chat, ABUSE)
    monkeypatch.setattr(discord.Interaction, "edit_original_response", overtaken)
    await press(community, "Abusive")
    assert "idiot" not in shown(community)
