"""A demonstration with a crowd, under the stand-in's rate limits at thirty times the speed."""

import asyncio
from http import HTTPStatus

from discord.utils import as_chunks

from bayeliff.cog import demonstration
from tests.support.serving import serving

SECOND = 1 / 30
CROWD = 200


async def test_a_crowd_is_sampled_and_all_its_votes_count(db_path, monkeypatch):
    monkeypatch.setattr(demonstration, "PAUSE_SECONDS", demonstration.PAUSE_SECONDS * SECOND)
    async with serving(db_path, SECOND) as place:
        stage, chat, admin = place.stage, place.chat, place.server.owner
        question = await stage.command(admin, chat, "bayeliff-admin demo")
        await stage.click(admin, question.message, "Start, and learn from votes")
        crowd = []
        for number in range(CROWD):
            crowd.append(place.newcomer_says(f"hello number {number}").author)
            await asyncio.sleep(SECOND / 10)
        await stage.settle(10 * SECOND)
        answers = [message for message in chat.messages if message.reply_to]
        for voters in as_chunks(crowd, 25):
            await asyncio.gather(*(stage.click(each, answers[0], "Abusive") for each in voters))
        await stage.until(lambda: f"{CROWD} abusive" in answers[0].text)

    assert not [call for call in stage.calls() if call.status >= HTTPStatus.BAD_REQUEST]
    assert len(answers) < CROWD / 2
    assert len(stage.calls("PATCH /channels/*")) < CROWD / 2
    assert answers[-1].reply_to.author is crowd[-1]
    assert any("sampling" in answer.text for answer in answers)
