"""A label decides what its reply says, and nothing more."""

import pytest

from bayeliff.files import Row
from bayeliff.teaching.imports import import_rows
from tests.support.community import ABUSE, CALM, answer, said
from tests.support.teaching import checked, teach


async def label(community, text, verdict, channel=None):
    message = await community.member.send(channel or community.chat, text)
    return await community.moderate("label", message=message.jump_url, verdict=verdict)


async def test_a_link_is_part_of_what_was_labelled(community):
    await label(community, "lol https://bad.example/x", "abusive")
    fates = {
        "lol": False,
        "lol https://good.example/x": False,
        "lol https://bad.example/X": False,
        "LOL <http://www.BAD.example/x/>": True,
        "https://bad.example/x#top, lol!": True,
    }
    assert {text: await checked(community, text) for text in fates} == fates


async def test_a_link_alone_can_be_labelled(community):
    await label(community, "https://bad.example/x", "abusive")
    assert await checked(community, "https://bad.example/x")
    assert not await checked(community, "https://bad.example/y")


@pytest.mark.parametrize("text", ["gg", "good game", "muchas gracias", "\N{THUMBS UP SIGN}"])
@pytest.mark.parametrize(("button", "flagged"), [("Cancel", False), ("Flag every copy", True)])
async def test_everyday_talk_is_flagged_only_once_confirmed(community, text, button, flagged):
    reply = await label(community, text, "abusive")
    assert "everyday talk" in said(reply)
    assert not await checked(community, text)
    await community.mod.click(answer(reply), label=button)
    assert await checked(community, text) == flagged


async def test_an_unconfirmed_label_leaves_the_earlier_one_standing(community):
    await teach(community, ["gg"], "fine")
    await label(community, "gg", "abusive")
    assert "labelled this text fine" in said(await community.moderate("check", text="gg"))


async def test_an_import_does_not_flag_everyday_talk_and_says_so(community):
    rows = [Row(1, "gg", True), Row(2, CALM, True)]
    report = await import_rows(community.app, community.guild.id, rows, name="labels")
    assert "everyday talk" in "".join(report.lines())
    assert list((await community.app.judge(community.server)).precedents) == [CALM]


@pytest.mark.parametrize(
    ("labels", "flagged_at"),
    [
        ([("fine", "relaxed")], ["balanced", "strict"]),
        ([("fine", "balanced")], ["strict"]),
        ([("fine", "strict"), ("fine", "relaxed")], []),
        ([("abusive", "strict"), ("fine", "relaxed")], ["balanced", "strict"]),
        ([("fine", "strict"), ("abusive", "relaxed")], ["relaxed", "balanced", "strict"]),
    ],
)
async def test_fine_holds_only_where_the_sensitivity_is_no_stricter(community, labels, flagged_at):
    channels, links = {}, {}
    for level in ("relaxed", "balanced", "strict"):
        channels[level] = community.guild.create_text_channel(level)
        await community.administer("sensitivity", level=level, channel=channels[level])
        links[level] = (await community.member.send(channels[level], ABUSE)).jump_url
    for verdict, level in labels:
        await community.moderate("label", message=links[level], verdict=verdict)
    assert [level for level in links if await checked(community, links[level])] == flagged_at


async def test_a_label_promises_no_flag_where_its_kind_is_not_watched(community):
    await community.administer("channel", sexual=False)
    reply = await teach(community, ["show me your zorbles"], kind="sexual")
    assert not await checked(community, "show me your zorbles")
    assert "wherever sexual harassment is watched" in reply
