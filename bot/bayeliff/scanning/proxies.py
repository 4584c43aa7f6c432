"""Proxies such as PluralKit delete a member's message and post it again, less a tag, by webhook."""

from collections import deque

from bayeliff.scanning.post import SECOND, Post
from bayeliff.store.cases import Trait

WINDOW_SECONDS = 10
MOST_HELD = 100
LONGEST_TAG = 16  # characters, before and after the text together


class Originals:
    """A server's last few posts, in memory for some seconds."""

    def __init__(self) -> None:
        self.posts: deque[Post] = deque(maxlen=MOST_HELD)

    def of(self, repost: Post) -> Post | None:
        """The member's post that a webhook's repeats."""
        text, oldest = repost.text.strip(), repost.id - WINDOW_SECONDS * SECOND
        for post in reversed(self.posts):
            if (
                oldest <= post.id < repost.id
                and post.channel_id == repost.channel_id
                and not post.traits & Trait.WEBHOOK
                and len(post.text) - len(text) <= LONGEST_TAG
                and text
                and text in post.text
            ):
                return post
        return None

    def forget_old(self, present_id: int) -> None:
        while self.posts and self.posts[0].id < present_id - WINDOW_SECONDS * SECOND:
            self.posts.popleft()
