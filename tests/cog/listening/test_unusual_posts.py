"""Text that does not arrive as a member's plain message."""

import pytest

from bayeliff.store.cases import Trait
from tests.support.community import ABUSE, CALM, said
from tests.support.desk import OTHER_ABUSE, cards, repeat, rows

TEXT = {"type": 10, "content": ABUSE}
BUTTON = {"type": 2, "style": 5, "label": "open", "url": "https://example.org/"}
MENU = {"type": 3, "custom_id": "menu", "options": []}
OPTION = {"label": ABUSE, "value": "1"}
PICTURE = {"media": {"url": "https://example.org/a.png"}, "description": ABUSE}
THUMBNAIL = PICTURE | {"type": 11}
FILE = {"id": "1", "filename": "a.png", "size": 1, "url": "https://a.example", "proxy_url": ""}
APP = {"id": "77", "username": "Poster", "discriminator": "0", "avatar": None, "bot": True}


async def cases(community):
    return await rows(community, "SELECT author_id, text, traits FROM cases ORDER BY id")


async def post_by_app(community, owners, event="MESSAGE_CREATE"):
    user = {"id": str(community.member.id), "username": "m", "discriminator": "0", "avatar": None}
    used = {"id": "1", "type": 2, "user": user, "authorizing_integration_owners": owners}
    message = await community.guild.create_webhook(community.chat).send(CALM)
    changes = {"type": 20, "author": APP, "webhook_id": "77", "application_id": "77"}
    await repeat(community, event, message, content=ABUSE, interaction_metadata=used, **changes)


@pytest.mark.parametrize("event", ["MESSAGE_CREATE", "MESSAGE_UPDATE"])
async def test_a_post_through_a_members_app_is_theirs(community, event):
    await post_by_app(community, {"1": str(community.member.id)}, event)
    assert await cases(community) == [(community.member.id, ABUSE, Trait.APP)]


async def test_pressing_a_button_on_a_strangers_app_is_not_writing(community):
    await post_by_app(community, {"1": "12345"})
    assert await cases(community) == [(77, ABUSE, Trait.WEBHOOK)]


async def test_the_servers_own_apps_are_not_scanned(community):
    await post_by_app(community, {"0": str(community.guild.id), "1": str(community.member.id)})
    assert not await cases(community)


@pytest.mark.parametrize(
    ("parts", "caught"),
    [
        ({"embeds": [{"type": "rich", "description": ABUSE}]}, True),
        ({"embeds": [{"type": "rich", "fields": [{"name": "Sam", "value": ABUSE}]}]}, True),
        ({"components": [TEXT]}, True),
        ({"components": [{"type": 17, "components": [TEXT]}]}, True),
        ({"components": [{"type": 9, "components": [TEXT], "accessory": BUTTON}]}, True),
        ({"components": [{"type": 1, "components": [MENU | {"placeholder": ABUSE}]}]}, True),
        ({"components": [{"type": 1, "components": [MENU | {"options": [OPTION]}]}]}, True),
        ({"components": [{"type": 12, "items": [PICTURE]}]}, True),
        ({"components": [{"type": 9, "components": [], "accessory": THUMBNAIL}]}, True),
        ({"embeds": [{"type": "article", "title": ABUSE}]}, False),
    ],
)
async def test_a_webhooks_embeds_and_components_are_read(community, parts, caught):
    message = await community.guild.create_webhook(community.chat).send(CALM)
    await repeat(community, "MESSAGE_CREATE", message, content="", **parts)
    assert [ABUSE in text for _, text, _ in await cases(community)] == [True] * caught


@pytest.mark.parametrize("forwarded", [False, True])
@pytest.mark.parametrize(
    "file", [{"description": ABUSE}, {"filename": f"{ABUSE.replace(' ', '_')}.png"}]
)
async def test_a_files_alt_text_and_name_are_read(community, file, forwarded):
    message = await community.member.send(community.chat, CALM)
    parts = {"content": "", "attachments": [FILE | file]}
    if forwarded:
        original = parts | {"type": 0, "embeds": [], "timestamp": community.env.now().isoformat()}
        parts = {
            "content": "",
            "message_snapshots": [{"message": original | {"edited_timestamp": None}}],
            "message_reference": {"type": 1, "channel_id": "1", "message_id": "2"},
        }
    await repeat(community, "MESSAGE_CREATE", message, **parts)
    assert [text for _, text, _ in await cases(community)] == [ABUSE]


async def test_the_preview_of_a_members_link_is_not_their_text(community):
    message = await community.member.send(community.chat, CALM)
    await repeat(community, "MESSAGE_CREATE", message, embeds=[{"type": "rich", "title": ABUSE}])
    assert not await cases(community)


async def test_renaming_an_archived_thread_is_read(community):
    backend = community.env.backend
    thread = backend.create_thread(community.chat.id, "a question", community.member.id)
    thread.thread_metadata.archived = True
    for name in ("a question", OTHER_ABUSE):
        backend.edit_channel(thread.id, {"name": name})
        await community.env.settle()
        assert community.env.bot.get_channel(thread.id) is None
    assert await cases(community) == [(community.member.id, OTHER_ABUSE, Trait.TITLE)]


async def test_a_proxy_keeps_its_authors_exemption_and_gives_it_to_nobody_else(community):
    trusted, webhook = (
        community.guild.create_role("trusted"),
        community.guild.create_webhook(community.chat),
    )
    await community.administer("exempt", role=trusted)
    regular = community.join("regular", trusted)
    await regular.send(community.chat, f"[{ABUSE}]")
    await webhook.send(ABUSE, username="Alter")
    assert not cards(community)
    await regular.send(community.chat, f"somebody on the bridge keeps on saying {OTHER_ABUSE}")
    await webhook.send(OTHER_ABUSE, username="Bridged")
    assert [traits for _, _, traits in await cases(community)] == [Trait.WEBHOOK]


async def test_a_text_that_is_missing_is_not_blamed_on_the_intent(community):
    picture = await community.member.send(community.chat, attachments=[("a.png", b"x")])
    assert "intent" not in said(
        await community.mod.context_menu(community.chat, "Label fine", picture)
    )
