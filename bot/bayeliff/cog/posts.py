"""Reading a Discord message."""

import discord


def text_of(message: discord.Message) -> str:
    """Everything a member wrote or passed on: content, forwarded text and a poll."""
    parts = [message.content, *(snapshot.content for snapshot in message.message_snapshots)]
    if message.poll:
        parts += [message.poll.question, *(answer.text for answer in message.poll.answers)]
    return "\n".join(filter(None, parts))
