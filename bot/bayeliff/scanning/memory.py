"""What scanning keeps in memory for a while. All of it is bounded, and times are message ids."""

from collections import OrderedDict
from collections.abc import Callable, Iterator
from itertools import chain, takewhile
from typing import TypeVar

from bayeliff.scanning.post import SECOND, Post
from bayeliff.store.cases import Trait

RECENT_SECONDS = 5 * 60
MOST_POSTS = 5000  # in each of two generations
CHARACTERS_A_POST = 250  # a longer one counts as several
LAST_POSTS = 100  # how far back `before` looks

PROXY_SECONDS = 10
LONGEST_PROXY_TAG = 16  # characters, before and after the text together

Key = TypeVar("Key")
Value = TypeVar("Value")


class Cache(OrderedDict[Key, Value]):
    """Drops its stalest value when it is full, and any whose `time` is a lifetime ago."""

    def __init__(self, most: int, lifetime: int, time: Callable[[Value], int]) -> None:
        self._most, self._lifetime, self._time = most, lifetime, time

    def keep(self, key: Key, value: Value) -> None:
        self[key] = value
        self.move_to_end(key)
        if len(self) > self._most:
            self.popitem(last=False)

    def forget_old(self, present_id: int) -> None:
        oldest = present_id - self._lifetime
        for key in [key for key, value in self.items() if self._time(value) <= oldest]:
            del self[key]


class Recent:
    """Two generations of posts, so that forgetting the old one costs nothing for each message."""

    def __init__(self) -> None:
        self.posts: list[Post] = []  # both generations, the oldest first
        self._new: dict[int, list[Post]] = {}  # by the hash of a text, a link or a file
        self._old: dict[int, list[Post]] = {}
        self._old_posts = self._size = self._rotated_at = 0

    def add(self, post: Post) -> None:
        if self._size >= MOST_POSTS:
            self._rotate(post.id)
        self._size += 1 + len(post.text) // CHARACTERS_A_POST
        self.posts.append(post)

    def index(self, digest: int, post: Post) -> int:
        """Note that the post holds this content. Returns how many recent posts do."""
        holding = self._new.setdefault(digest, [])
        holding.append(post)
        return len(holding) + len(self._old.get(digest, ()))

    def holding(self, digest: int, oldest_id: int) -> Iterator[Post]:
        """The newest first."""
        posts = chain(reversed(self._new.get(digest, ())), reversed(self._old.get(digest, ())))
        return takewhile(lambda post: post.id >= oldest_id, posts)

    def before(self, post: Post, seconds: int = RECENT_SECONDS) -> Iterator[Post]:
        """The last few, the newest first."""
        oldest, last = post.id - seconds * SECOND, reversed(self.posts[-LAST_POSTS:])
        return (each for each in takewhile(lambda x: x.id >= oldest, last) if each.id < post.id)

    def original_of(self, repost: Post) -> Post | None:
        """Proxies such as PluralKit post a member's message again, less a tag, by webhook."""
        text = repost.text.strip()
        for post in self.before(repost, PROXY_SECONDS):
            if (
                post.channel_id == repost.channel_id
                and not post.traits & Trait.WEBHOOK
                and len(post.text) - len(text) <= LONGEST_PROXY_TAG
                and text
                and text in post.text
            ):
                return post
        return None

    def forget_old(self, present_id: int) -> None:
        if present_id - self._rotated_at >= RECENT_SECONDS * SECOND:
            self._rotate(present_id)

    def _rotate(self, present_id: int) -> None:
        del self.posts[: self._old_posts]
        self._new, self._old, self._old_posts = {}, self._new, len(self.posts)
        self._size, self._rotated_at = 0, present_id
