"""A label's kind."""

import pytest

from tests.support.community import ABUSE, CALM, said
from tests.support.teaching import INSULTS, checked, teach


async def stored_labels(community):
    sql = "SELECT text, kind FROM labels WHERE withdrawn_at IS NULL"
    return await community.app.db.reader.all(sql)


async def test_a_kind_holds_for_its_text_and_teaches_others(community):
    assert "as threat" in await teach(community, [*INSULTS, ABUSE], kind="threat")
    for text in (ABUSE, "that guy is a total grobnik"):
        assert "flagged, as threat" in said(await community.moderate("check", text=text))


async def test_a_label_without_a_kind_keeps_the_models(community):
    await teach(community, [ABUSE])
    assert "flagged, as insult" in said(await community.moderate("check", text=ABUSE))


async def test_a_channel_that_ignores_a_kind_lets_its_labelled_text_pass(community):
    await teach(community, [CALM], kind="sexual")
    judge = await community.app.judge(community.server)
    fates = [judge.judge(CALM, 0.5, frozenset([kind])).flagged for kind in ("sexual", "hate")]
    assert fates == [False, True]


@pytest.mark.parametrize(
    ("verdict", "kind", "reply"),
    [
        ("abusive", "distress", "teaches nothing"),
        ("fine", "distress", "teaches nothing"),
        ("fine", "insult", "Only an abusive label"),
    ],
)
async def test_these_store_nothing(community, verdict, kind, reply):
    assert reply in await teach(community, [CALM], verdict, kind=kind)
    assert await stored_labels(community) == []


async def test_distress_withdraws_a_messages_label_and_changes_its_card(community):
    link = (await community.member.send(community.chat, ABUSE)).jump_url
    await community.moderate("label", message=link, verdict="abusive")
    reply = await community.moderate("label", message=link, verdict="abusive", kind="distress")
    assert "Withdrew 1 earlier label" in said(reply)
    assert await stored_labels(community) == []
    db = community.app.db.reader
    assert await db.all("SELECT kind, state FROM cards") == [("distress", "open")]
    assert await db.all("SELECT * FROM counts") == []


async def test_check_uses_its_channels_sensitivity_and_names_phrases(community):
    strict = community.guild.create_text_channel("strict")
    await community.administer("sensitivity", level="strict", channel=strict)
    await community.moderate("phrases", phrase="worthless idiot", rule="never-flag")
    reply = said(await community.mod.slash(strict, "bayeliff check", text=ABUSE))
    assert "strict: it flags above 25%" in reply
    assert "never-flag phrase, left out of the score: worthless idiot" in reply
    assert not await checked(community, ABUSE)
