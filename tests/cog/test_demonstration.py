"""The live demonstration, through the real cog."""

import sqlite3
from contextlib import closing

import discord
import pytest

from bayeliff.cog import demonstration
from bayeliff.teaching.demonstration import MASK
from tests.support import lines
from tests.support.community import ABUSE, CALM, answer, said, text_of

LEARNING, COUNTING = "Start, and learn from votes", "Start without learning"
MADE_UP = "what a snorfwaggle"


@pytest.fixture(autouse=True)
def no_pause(monkeypatch):
    monkeypatch.setattr(demonstration, "PAUSE_SECONDS", 0)


async def start(community, button=LEARNING, **options):
    question = await community.administer("demo", **options)
    return await community.admin.click(answer(question), label=button)


async def stop(community):
    await community.admin.click(answer(await community.administer("demo")), label="Stop it")
    return latest(community)


async def answer_to(community, text):
    await community.member.send(community.chat, text)
    return latest(community)


def latest(community):
    return community.chat.last_message


def score(community, text):
    running = community.cog.context.listener.demos.in_server(community.guild.id)
    return running.demonstration.classifier.classify(text).probability


def dump(path):
    with closing(sqlite3.connect(path)) as db:
        return list(db.iterdump())


async def test_nothing_starts_before_the_knowing_choice(newcomer):
    question = said(await newcomer.administer("demo", minutes=5))
    assert "5 minutes" in question
    assert "rule 21" in question
    assert (await answer_to(newcomer, CALM)).content == CALM


async def test_the_working_adds_up_and_needs_no_setup(newcomer, monkeypatch):
    monkeypatch.setattr(demonstration, "MOST_WORDS", 2)
    await start(newcomer)
    text = f"{ABUSE} and a stupid pathetic moron"
    working = (await answer_to(newcomer, text)).embeds[0]
    *rows, total = [float(line.split("`")[1]) for line in working.description.splitlines()]
    assert working.title.startswith("Looks abusive (insult)")
    assert "prior" in working.description
    assert "other words" in working.description
    assert sum(rows) == pytest.approx(total, abs=0.05 * (len(rows) + 1))


@pytest.mark.parametrize("word", ["retard", "r3tard", "bitch", "snorfwaggle"])
async def test_harsh_and_unknown_words_are_not_repeated(newcomer, word):
    await start(newcomer)
    working = text_of(await answer_to(newcomer, f"you are a {word}"))
    assert " you\n" in working
    assert word.replace("3", "e")[-4:] not in working


async def test_a_slur_of_several_characters_is_not_repeated_in_pieces(newcomer):
    await start(newcomer)
    working = await answer_to(newcomer, "你这个傻逼")
    await newcomer.member.click(working, label="Fine")
    for shown in (working, latest(newcomer), await stop(newcomer)):
        assert not {"傻", "逼"} & set(text_of(shown))


async def test_votes_teach_once_each_and_a_tie_teaches_nothing(newcomer):
    await start(newcomer)
    before, working = score(newcomer, MADE_UP), await answer_to(newcomer, MADE_UP)
    assert "You voted **abusive**. Score:" in said(
        await newcomer.member.click(working, label="Abusive")
    )
    assert score(newcomer, MADE_UP) > before
    assert "already voted" in said(await newcomer.member.click(working, label="Fine"))
    assert "1 abusive, 0 fine" in text_of(latest(newcomer))
    await newcomer.mod.click(working, label="Fine")
    assert score(newcomer, MADE_UP) == pytest.approx(before)


async def test_without_learning_votes_are_only_counted(newcomer):
    await start(newcomer, COUNTING)
    before, working = score(newcomer, MADE_UP), await answer_to(newcomer, MADE_UP)
    assert "Learning is off" in said(await newcomer.member.click(working, label="Abusive"))
    assert score(newcomer, MADE_UP) == before
    assert "No word's score moved" in text_of(await stop(newcomer))


async def test_the_operator_can_forbid_learning(newcomer, monkeypatch):
    monkeypatch.setenv("BAYELIFF_ALLOW_LEARNING", "false")
    await newcomer.restart()
    question = answer(await newcomer.administer("demo"))
    assert "forbids learning" in question.content
    assert LEARNING not in str(question.components)
    assert COUNTING in str(question.components)


async def test_it_leaves_no_trace_and_moderation_resumes(community, db_path):
    await community.app.judge(community.server)
    stored = dump(db_path)
    await start(community)
    message = await community.member.send(community.chat, ABUSE)
    await community.member.edit(message, f"{ABUSE} indeed")
    working = await answer_to(community, MADE_UP)
    await community.member.click(working, label="Abusive")
    summary = await stop(community)
    assert "2 messages" in text_of(summary)
    assert [file.filename for file in summary.attachments] == [demonstration.CHART]
    assert "is over" in said(await community.mod.click(working, label="Fine"))
    assert not community.server.scanner.tally
    assert dump(db_path) == stored
    await community.member.send(community.chat, ABUSE)
    assert len(community.review.history()) == 1


async def test_the_finale_shows_each_words_score_and_what_the_votes_did(newcomer, monkeypatch):
    drawn = []

    async def render(*panels):
        drawn.extend(panels)
        return b"picture"

    monkeypatch.setattr(demonstration.charts, "render", render)
    await start(newcomer)
    for line in lines.LESSONS:
        await newcomer.member.click(await answer_to(newcomer, line), label="Abusive")
    assert "More abusive: sno" in text_of(await stop(newcomer))
    (word, *_), texts = (panel.rows for panel in drawn)
    assert word.name == "sno" + MASK * 8
    assert word.before < 0.5 < word.after
    assert [row.name.partition("\n")[2] for row in texts] == ["votes: 1 abusive, 0 fine"] * 3
    assert all(row.after > row.before for row in texts)


@pytest.mark.parametrize(
    ("text", "title"),
    [
        (CALM, "Looks fine"),
        (lines.SCAM, "Looks abusive (scam)"),
        (lines.DISTRESS, "May be in distress"),
    ],
)
async def test_the_working_names_the_kind(newcomer, text, title):
    await start(newcomer)
    assert (await answer_to(newcomer, text)).embeds[0].title.startswith(title)


async def test_it_ends_by_itself(newcomer):
    await start(newcomer, minutes=1)
    await newcomer.env.advance_time(61)
    assert "is over" in text_of(latest(newcomer))
    assert (await answer_to(newcomer, CALM)).content == CALM


async def test_a_missing_permission_is_named(newcomer):
    overwrites = {newcomer.env.bot.user: discord.PermissionOverwrite(embed_links=False)}
    plain = newcomer.guild.create_text_channel("plain", overwrites=overwrites)
    assert "Embed Links" in said(await newcomer.administer("demo", channel=plain))
