"""What a `Post` says of its message."""

import pytest

from bayeliff.cog import posts


@pytest.fixture
def heard(community):
    found = []

    async def on_message(message):
        found.append(posts.read(message))

    community.env.bot.add_listener(on_message)
    return found


async def test_a_post_addresses_whom_it_answers_or_mentions(community, heard):
    member, mod, mod2, chat = community.member, community.mod, community.mod2, community.chat
    first = await mod.send(chat, "hello")
    named = " ".join(f"<@{each.id}>" for each in (mod2, member, community.env.bot.user, mod))
    await member.send(chat, named, reply_to=first)
    assert [post.addressed for post in heard] == [(), (mod.id, mod2.id)]
    assert all(post.joined_at for post in heard)


async def test_a_file_is_known_under_any_name(community, heard):
    for file in [("a.png", b"one"), ("b.png", b"one"), ("a.png", b"another")]:
        await community.member.send(community.chat, attachments=[file])
    first, renamed, other = (post.files for post in heard)
    assert first == renamed != other
