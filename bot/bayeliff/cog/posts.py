"""Reading a Discord message into the plain record that the rules take."""

from collections.abc import Iterable, Iterator

import discord

from bayeliff.cog.access import places
from bayeliff.scanning.post import Post, fingerprint
from bayeliff.store.cases import Trait
from bayeliff.text.markup import MAX_LENGTH

_DEFAULT, _REPLY = discord.MessageType.default, discord.MessageType.reply
_ANSWERS = discord.MessageType.chat_input_command, discord.MessageType.context_menu_command


def read(message: discord.Message) -> Post | None:
    """None unless a person wrote it: directly, by webhook or through an app of their own."""
    author, channel, traits = message.author, message.channel, 0
    if author.bot or (message.type is not _DEFAULT and message.type is not _REPLY):
        if not (traits := _bot_trait(message)):
            return None
        author = author_of(message)
    post = Post(
        message.id,
        places(channel),
        channel.id,
        author.id,
        author.name,
        message.content,
        traits,
        author.display_name,
    )
    if traits or message.attachments or message.message_snapshots or message.poll is not None:
        post.text = text_of(message)
        post.traits |= Trait.FORWARDED if message.message_snapshots else 0
        post.traits |= Trait.POLL if message.poll is not None else 0
    if message.attachments or message.stickers or message.message_snapshots:
        post.attachments = tuple(_names_and_links(message))
        post.files = fingerprints(message)
    addressed, replied = message.mentions, message.reference and message.reference.resolved
    if message.type is _REPLY and isinstance(replied, discord.Message):
        post.reply_author_id, post.reply_text = replied.author.id, replied.content
        addressed = [author_of(replied), *addressed]
    if addressed:
        others = (user.id for user in addressed if not user.bot and user.id != author.id)
        post.addressed = tuple(dict.fromkeys(others))
    if isinstance(author, discord.Member) and author.joined_at:
        post.joined_at = author.joined_at.timestamp()
    return post


def _bot_trait(message: discord.Message) -> int:
    """WEBHOOK or APP, if a person wrote this under a bot's name. 0 if a bot or Discord did."""
    if message.type not in (_DEFAULT, _REPLY, *_ANSWERS):
        return 0
    if (used := message.interaction_metadata) is None:
        # A bot's answers to interactions also come by webhook, under the application's own id.
        return 0 if message.webhook_id in (None, message.application_id) else Trait.WEBHOOK
    guild = message.guild
    if used.is_guild_integration() or guild is None or message.author.id == guild.me.id:
        return 0
    # Whoever only pressed a button on somebody else's app is not its writer.
    return Trait.APP if used.is_user_integration() else Trait.WEBHOOK


def author_of(message: discord.Message) -> discord.User | discord.Member:
    """For a post through a user-installed app, the member who used it."""
    used = message.interaction_metadata
    return used.user if used and _bot_trait(message) == Trait.APP else message.author


def text_of(message: discord.Message) -> str:
    """Everything written or passed on: content, forwards, alt text, polls, embeds, components."""
    parts = [message.content]
    if message.author.bot:  # a member's own embeds are previews of other people's pages
        parts += _embeds_and_components(message)
    for snapshot in message.message_snapshots:
        parts += [snapshot.content, *_embeds_and_components(snapshot)]
    parts += [file.description or "" for file in _attachments(message)]
    if message.poll is not None:
        parts += [message.poll.question, *(answer.text for answer in message.poll.answers)]
    return "\n".join(filter(None, parts))[:MAX_LENGTH]


def _names_and_links(message: discord.Message) -> Iterator[tuple[str, str]]:
    for part in _parts(message):
        yield from ((file.title or file.filename, file.url) for file in part.attachments)
        yield from ((sticker.name, sticker.url) for sticker in part.stickers)


def fingerprints(message: discord.Message) -> tuple[str, ...]:
    files = _attachments(message)
    return tuple(
        fingerprint(each.size, each.width, each.height, each.content_type) for each in files
    )


def _attachments(message: discord.Message) -> list[discord.Attachment]:
    return [file for part in _parts(message) for file in part.attachments]


def _parts(message: discord.Message) -> list[discord.Message | discord.MessageSnapshot]:
    return [message, *message.message_snapshots]


def _embeds_and_components(message: discord.Message | discord.MessageSnapshot) -> Iterator[str]:
    for embed in message.embeds:
        if embed.type == "rich" and not (embed.url and embed.url in message.content):
            fields = (part for field in embed.fields for part in (field.name, field.value))
            head = embed.author.name, embed.title, embed.url, embed.description
            yield from filter(None, (*head, *fields, embed.footer.text))
    yield from _component_texts(message.components)


def _component_texts(components: Iterable[object]) -> Iterator[str]:
    """Every kind of component keeps its text, and its parts, under one of these few names."""
    for component in components:
        for name in ("content", "label", "placeholder", "description", "url"):
            if isinstance(text := getattr(component, name, None), str):
                yield text
        for name in ("children", "options", "items"):
            yield from _component_texts(getattr(component, name, ()))
        if accessory := getattr(component, "accessory", None):
            yield from _component_texts([accessory])
