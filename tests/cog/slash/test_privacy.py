"""What a member can learn, take away and erase, and what expires by itself."""

import asyncio
import json
import logging

import discord
import pytest

from bayeliff import privacy
from bayeliff.cog.desk.publisher import Publisher
from bayeliff.state.app import DAY
from bayeliff.teaching import phrases
from tests.support.community import ABUSE, CALM, answer, said, text_of
from tests.support.desk import (
    OTHER_ABUSE,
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
    await community.mod2.send(community.chat, OTHER_ABUSE)
    (file,) = answer(await ask(community, community.member, "export")).attachments
    document = await privacy.export(community.app, community.guild.id, community.member.id)
    assert file.size == len(document)
    kept = json.loads(document)
    assert [(case["text"], case["verdict"]) for case in kept["cases"]] == [(ABUSE, "abusive")]
    assert len(kept["labels_on_your_messages"]) == 1
    assert str(community.mod.id).encode() not in document
    assert await privacy.export(community.app, 999, community.member.id) is None


async def wait(community, days):
    later = community.app.now() + days * DAY
    community.app.now = lambda: later
    await community.cog._upkeep()  # one tick of the timer
    while running := [task for each in community.cog._senders for task in each._running.values()]:
        await asyncio.wait(running)


@pytest.mark.parametrize("how", ["button", "menu"])
async def test_confirmed_abuse_is_held_a_week_and_then_leaves_no_trace(
    community, db_path, caplog, how
):
    caplog.set_level(logging.DEBUG, "bayeliff")
    untaught = await counts(community)
    text = ABUSE if how == "button" else "see you at the lake, grobnik"
    message = await community.member.send(community.chat, text)
    if how == "button":
        await press(community, "Abusive")
    else:
        await community.mod.context_menu(community.chat, "Label abusive", message)
    assert "1 message confirmed as abusive" in await erase(community, community.member)
    await wait(community, 6)
    await erase(community, community.member)  # which neither shortens the hold nor renews it
    assert await labels_in_force(community) == [(text, 1)]
    (notice,) = notices(community)
    assert f"{community.member.mention} (`member`)" in notice
    await wait(community, 1)
    for trace in (b"worthless", b"grobnik", community.member.id.to_bytes(8)):
        assert trace not in on_disk(db_path)
    assert await counts(community) == untaught
    assert "idiot" not in "".join([*map(text_of, cards(community)), notice, caplog.text])


@pytest.mark.parametrize("verdict", ["Fine", "Dismiss", "Abusive, then fine"])
async def test_what_is_not_confirmed_is_erased_at_once(community, db_path, verdict):
    message = await community.member.send(community.chat, ABUSE)
    await press(community, verdict.partition(",")[0])
    if "," in verdict:
        await community.mod.context_menu(community.chat, "Label fine", message)
    assert "Held" not in await erase(community, community.member)
    assert b"worthless" not in on_disk(db_path)
    assert ABUSE not in shown(community)
    assert not notices(community)


@pytest.mark.parametrize(("verdict", "held"), [("Abusive", True), ("Fine", False)])
async def test_an_open_case_waits_for_its_decision(community, db_path, verdict, held):
    await community.member.send(community.chat, ABUSE)
    assert "erased once closed: 1 case" in await erase(community, community.member)
    await community.restart()
    assert ABUSE in shown(community)
    await press(community, verdict)
    assert (ABUSE in shown(community), len(notices(community))) == (held, held)
    await wait(community, 7)
    assert ABUSE not in shown(community)
    assert b"worthless" not in on_disk(db_path)


@pytest.mark.parametrize("asks", [True, False])
async def test_a_bystander_on_a_confirmed_card_is_neither_held_nor_named(community, asks):
    await community.join("raider").send(community.chat, ABUSE)
    await community.member.send(community.chat, f"> {ABUSE}")
    await press(community, "Abusive")
    assert await rows(community, "SELECT verdict FROM cases") == [("abusive",)] * 2
    if asks:
        assert "Erased 1 case" in await erase(community, community.member)
    else:
        await wait(community, 31)
    assert await rows(community, "SELECT author_name FROM cases") == [("raider",)]
    assert not notices(community)


async def test_a_deleted_account_is_erased_whole_and_at_once(community, db_path):
    await community.member.send(community.chat, ABUSE)
    await press(community, "Abusive")
    await community.member.send(community.chat, OTHER_ABUSE)
    await privacy.erase_account(community.app, community.server, community.member.id)
    await community.env.settle()
    for trace in (b"worthless", b"moron", community.member.id.to_bytes(8)):
        assert trace not in on_disk(db_path)
    assert not notices(community)
    assert not await rows(community, "SELECT * FROM cards WHERE state = 'open'")


@pytest.mark.parametrize("days_later", [0, 31])
async def test_erasing_reaches_a_label_that_came_back_from_an_export(
    community, db_path, days_later
):
    await community.member.send(community.chat, ABUSE)
    await press(community, "Fine")
    await press(community, "Fine for everyone")
    (saved,) = answer(await community.administer("export")).attachments
    await community.admin.click(answer(await community.administer("reset")), label="Withdraw")
    await community.administer("import", file=(saved.filename, await saved.read()))
    await wait(community, days_later)
    assert await labels_in_force(community) == [(ABUSE, 0)]
    await erase(community, community.member)
    assert b"worthless" not in on_disk(db_path)


async def test_erasing_removes_a_member_from_other_peoples_cases(community, db_path):
    bystander = community.mod2
    asked = await bystander.send(community.chat, CALM)
    message = await community.member.send(community.chat, ABUSE, reply_to=asked)
    await bystander.context_menu(community.chat, "Report to moderators", message)
    await press(community, "Delete", bystander)
    await press(community, "Abusive", bystander)
    kept = json.loads(await privacy.export(community.app, community.guild.id, bystander.id))
    assert sum(len(each) == 1 for each in kept.values()) == 5
    await erase(community, bystander)
    assert bystander.id.to_bytes(8) not in on_disk(db_path)
    assert CALM.encode() not in on_disk(db_path)
    assert bystander.mention not in shown(community)
    assert await labels_in_force(community) == [(ABUSE, 1)]
    (notice,) = notices(community)
    assert bystander.mention in notice


@pytest.mark.parametrize(
    ("verdict", "private", "days"),
    [
        (None, False, {"case": 30}),
        ("Dismiss", False, {"case": 30}),
        ("Fine", False, {"case": 30, "label": None}),
        ("Fine", True, {"case": 30, "label": 30}),
        ("Abusive", True, {"case": 365, "label": None}),
        ("Undo", False, {"case": 30, "label": 30}),
    ],
)
async def test_each_record_is_kept_for_its_period(community, db_path, verdict, private, days):
    support = community.private_channel("support", community.mod_role, community.member)
    await community.member.send(support if private else community.chat, ABUSE)
    for label in {None: [], "Undo": ["Abusive", "Undo"]}.get(verdict, [verdict]):
        await press(community, label)
    for step, day in ((29, 29), (2, 31), (333, 364), (2, 366)):
        await wait(community, step)
        kept = [name for name in days if await rows(community, f"SELECT * FROM {name}s")]
        assert kept == [name for name, period in days.items() if day < (period or 999)]
        assert (b"worthless" in on_disk(db_path)) == bool(kept)
        assert (ABUSE in shown(community)) == ("case" in kept)
    assert not buttons(card(community))
    assert ("Expired" in shown(community)) == (verdict in (None, "Undo"))


async def test_an_expiring_fine_label_does_not_revive_the_one_it_overturned(community):
    support = community.private_channel("support", community.mod_role, community.member)
    message = await community.member.send(support, ABUSE)
    await press(community, "Abusive")
    await community.mod.context_menu(support, "Label fine", message)
    await wait(community, 31)
    assert not await labels_in_force(community)


async def test_an_open_card_says_that_its_sender_asked(community):
    await community.member.send(community.chat, ABUSE)
    await erase(community, community.member)
    assert "asked to be erased" in shown(community)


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
    await wait(community, 7)
    assert await labels_in_force(community) == [(ABUSE, 1)]
    for trace in (b"WORTHLESS", community.member.id.to_bytes(8), first.id.to_bytes(8)):
        assert trace not in on_disk(db_path)
    await press(community, "Undo")
    assert not await labels_in_force(community)


@pytest.mark.parametrize(
    ("text", "files", "kept"),
    [
        (f"{ABUSE}, call 202-555-0142", [], f"{ABUSE}, call [phone number]"),
        ("call 202-555-0142", [("a.png", b"one picture")], ""),
    ],
)
async def test_a_label_that_moves_to_a_copy_gains_no_details(community, text, files, kept):
    first = await community.member.send(community.chat, "" if files else text, attachments=files)
    await community.join("raider").send(community.chat, text, attachments=files)
    await community.mod.context_menu(community.chat, "Label abusive", first)
    if files:
        await press(community, "Abusive")
    await erase(community, community.member)
    await wait(community, 7)
    assert set(await labels_in_force(community)) == {(kept, 1)}


async def test_a_late_drawing_does_not_put_erased_text_back_on_its_card(community, monkeypatch):
    reply = discord.Interaction.edit_original_response

    async def overtaken(interaction, **content):
        await privacy.erase(community.app, community.server, community.member.id)
        await Publisher(community.app, community.env.bot, "recent").publish(community.guild.id)
        await reply(interaction, **content)

    await community.member.send(community.chat, ABUSE)
    monkeypatch.setattr(discord.Interaction, "edit_original_response", overtaken)
    await press(community, "Fine")
    assert "idiot" not in shown(community)


async def test_the_timer_expires_cases_by_itself(community):
    await community.member.send(community.chat, ABUSE)
    later = community.app.now() + 31 * DAY
    community.app.now = lambda: later
    await community.env.advance_time(60)
    assert "Expired" in shown(community)


async def test_erasing_does_not_save_a_moderator_from_a_rollback(community, db_path):
    rogue = community.mod
    await community.member.send(community.chat, ABUSE)
    await press(community, "Dismiss", rogue)
    await community.moderate("teach", text="you utter grobnik", verdict="fine")
    await phrases.edit(community.app, community.server, "moron", False, rogue.id)
    assert "rolled back" in await erase(community, rogue)
    await wait(community, 8)
    assert rogue.id.to_bytes(8) not in on_disk(db_path)
    preview = await community.administer("rollback", moderator=rogue)
    await community.admin.click(answer(preview), label="Roll back")
    assert not await labels_in_force(community)
    assert not await rows(community, "SELECT * FROM phrases")
    assert await rows(community, "SELECT state FROM cards") == [("open",)]
