"""All that a rogue moderator does is recorded, and a rollback reverses it."""

import pytest

from bayeliff.errors import BayeliffError
from bayeliff.files import Row
from bayeliff.store.labels import Selection
from bayeliff.teaching.labels import preview_rollback, undo
from bayeliff.teaching.transfer import import_rows
from tests.support.community import ABUSE, CALM, answer, said
from tests.support.teaching import checked, teach

INSULT = "you stupid moron"
RULED_OUT = [CALM, ABUSE, INSULT, "a purple turnip"]


async def card_states(community):
    return [state for (state,) in await community.app.db.reader.all("SELECT state FROM cards")]


@pytest.fixture
async def rampage(community):
    """`mod2` undoes a colleague's label, clears an insult, changes phrases and dismisses a card."""
    await teach(community, [CALM])
    await community.member.send(community.chat, INSULT)
    await community.moderate("phrases", phrase="purple turnip", rule="always-flag")
    rogue = community.mod2
    await rogue.slash(community.chat, "bayeliff phrases", phrase="purple turnip", rule="remove")
    await rogue.slash(community.chat, "bayeliff phrases", phrase="stupid moron", rule="never-flag")
    await rogue.slash(community.chat, "bayeliff undo", number=1)
    await teach(community, [ABUSE], "fine", rogue)
    await rogue.click(community.review.last_message, label="Dismiss")
    assert await card_states(community) == ["dismissed"]
    assert not any([await checked(community, text) for text in RULED_OUT])
    return community


@pytest.mark.parametrize("erases", [False, True])
async def test_a_rollback_reverses_it_all_even_after_an_erasure(rampage, erases):
    if erases:
        question = await rampage.mod2.slash(rampage.chat, "bayeliff-privacy erase")
        await rampage.mod2.click(answer(question), label="Erase")
        assert str(rampage.mod2.id) not in said(await rampage.moderate("history"))
    offer = await rampage.administer("rollback", moderator=rampage.mod2)
    for part in ("**1 label** withdrawn", "**1 undone label** restored", "**1 dismissal**"):
        assert part in said(offer)
    await rampage.admin.click(answer(offer), label="Roll back")
    assert await card_states(rampage) == ["open"]
    assert all([await checked(rampage, text) for text in RULED_OUT])
    assert "nothing" in said(await rampage.administer("rollback", moderator=rampage.mod2))


async def test_history_shows_it_all(rampage):
    page = said(await rampage.moderate("history", moderator=rampage.mod2))
    for deed in ("Withdrew label 1", "2: fine", "Dismissed card 1", "Removed the", "never-flag"):
        assert deed in page
    assert CALM not in page


async def test_undo_quotes_the_text_and_its_restored_score(community):
    await teach(community, [ABUSE], "fine")
    reply = said(await community.moderate("undo"))
    assert f"> {ABUSE}" in reply
    assert "% and is flagged" in reply


async def test_a_moderator_cannot_undo_a_verdict_on_their_own_message(community):
    message = await community.mod2.send(community.chat, CALM)
    await community.mod.context_menu(community.chat, "Label abusive", message)
    reply = await community.mod2.slash(community.chat, "bayeliff undo", number=1)
    assert "your own message" in said(reply)
    assert await checked(community, CALM)


async def test_a_twenty_digit_number_is_simply_unknown(app, server):
    with pytest.raises(BayeliffError, match="There is no label"):
        await undo(app, server, 7, 10**19)
    planned = await preview_rollback(
        app, server, Selection(import_id=10**19, since=0, until=app.now())
    )
    assert not any(planned)


async def test_labels_and_imports_are_suggested_without_unreadable_text(community):
    await import_rows(community.app, community.guild.id, [Row(1, CALM, False)], name="old.csv")
    secret = community.private_channel("secret", community.mod2)
    message = await community.mod2.send(secret, "the secret plan")
    await community.mod2.context_menu(secret, "Label fine", message)
    labels = await community.mod.autocomplete(community.chat, "bayeliff undo", "number", "")
    assert [choice["name"] for choice in labels] == [
        "2, fine: from a channel that you cannot read",
        f"1, fine: {CALM}",
    ]
    command = "bayeliff-admin rollback"
    imports = await community.admin.autocomplete(community.chat, command, "import_number", "")
    assert [choice["name"] for choice in imports] == ["1: old.csv"]
