"""One message as the rules see it, and what they make of it."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec

from bayeliff.scanning.judge import Judgement
from bayeliff.store.cases import Line, Source, Trait

# A message's id holds its time in milliseconds above the low 22 bits, so no rule needs a clock.
SECOND = 1000 << 22  # as a difference between ids
DISCORD_EPOCH = 1_420_070_400  # the time of id 0


def time_of(snowflake: int) -> float:
    return DISCORD_EPOCH + snowflake / SECOND


def id_at(timestamp: float) -> int:
    """The id that a message sent then would have."""
    return int((timestamp - DISCORD_EPOCH) * SECOND)


class Post(msgspec.Struct, gc=False):
    id: int
    places: tuple[int | None, ...]  # a thread, if any; then [-2] its channel, [-1] the category
    channel_id: int
    author_id: int
    author_name: str
    text: str
    traits: int = 0
    display_name: str = ""
    attachments: tuple[tuple[str, str], ...] = ()  # the name and link of each file and sticker
    files: tuple[str, ...] = ()  # a `fingerprint` for each attachment
    addressed: tuple[int, ...] = ()  # whom it replies to or mentions; never its author or a bot
    joined_at: float | None = None  # when the author joined the server, if the message says
    reply_author_id: int | None = None  # of the message that it answers, unless that is deleted
    reply_text: str = ""
    digest: int = 0  # the same for every copy; the scanner sets it

    @property
    def tenure(self) -> float:
        """For how many seconds its author had been a member. 0 if that is unknown."""
        return time_of(self.id) - self.joined_at if self.joined_at else 0.0


def fingerprint(size: int, width: int | None, height: int | None, content_type: str | None) -> str:
    """A file's identity, without downloading it. Its name is left out, since names change."""
    return f"{size}:{width or 0}x{height or 0}:{content_type or ''}"


class Hit(NamedTuple):
    """Something for moderators to see. The judgement holds the text in question."""

    post: Post
    judgement: Judgement
    message_ids: Sequence[int]
    traits: int
    source: Source = "flag"
    reason: str | None = None  # such as "crowd" or "trap", where the judgement is not the reason
    crowd: int | None = None  # the same for all hits of one crowd, spree or pattern
    target_id: int | None = None  # whom a pattern is aimed at
    exchange: Sequence[Line] = ()  # what was said around it

    @classmethod
    def of(cls, post: Post, judgement: Judgement, traits: int = 0) -> "Hit":
        # Without a picture's dimensions, two files of one size and type may well be unrelated.
        if judgement.flagged and any(":0x0:" in file for file in judgement.files):
            traits |= Trait.CARDS_ONLY
        return cls(post, judgement, [post.id], post.traits | traits)
