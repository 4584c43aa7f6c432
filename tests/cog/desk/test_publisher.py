"""Cards that Discord will not let the bot edit."""

import pytest

from bayeliff.cog.desk import publisher
from tests.support.community import ABUSE
from tests.support.desk import OTHER_ABUSE
from tests.support.serving import serving


@pytest.mark.parametrize("old_seconds", [-60, 3600], ids=["old", "recent"])
async def test_a_limit_on_edits_holds_up_no_new_card(db_path, monkeypatch, old_seconds):
    monkeypatch.setattr(publisher, "OLD_SECONDS", old_seconds)
    async with serving(db_path) as place:
        stage, message = place.stage, place.say(ABUSE)
        await place.card("idiot")
        stage.fail("PATCH /channels/*", 429, code=30046, retry_after=600)
        stage.state.delete(message)
        await stage.until(lambda: stage.calls("PATCH /channels/*"))
        stage.say(place.server.add_member("other"), place.chat, OTHER_ABUSE)
        assert await place.card("moron")
        assert "Discord answered" not in await place.command("bayeliff-admin status")


async def test_a_card_that_another_bot_posted_is_posted_again(db_path):
    async with serving(db_path) as place:
        place.say(ABUSE)
        (old,) = await place.card("idiot")
        old.author = place.member
        place.say(ABUSE)
        (new,) = await place.card("2 messages")
        assert new is not old
