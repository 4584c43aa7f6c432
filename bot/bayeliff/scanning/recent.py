"""What a server's members have lately posted. It is kept in memory only, and bounded."""

from collections.abc import Iterator
from itertools import chain, takewhile

from bayeliff.scanning.post import SECOND, Post
from bayeliff.store.cases import Trait

WINDOW_SECONDS = 5 * 60
MOST_POSTS = 5000  # in each of two generations
CHARACTERS_A_POST = 250  # a longer one counts as several

PROXY_SECONDS = 10
PROXY_POSTS = 100  # how far back an original is looked for
LONGEST_PROXY_TAG = 16  # characters, before and after the text together

NEWCOMER_SECONDS = 24 * 3600
MOST_NEWCOMERS = 2000
POSTS_A_NEWCOMER = 5


class Recent:
    """Two generations of posts, so that forgetting the old one costs nothing for each message."""

    def __init__(self) -> None:
        self.posts: list[Post] = []  # both generations, the oldest first
        self._new: dict[int, list[Post]] = {}  # by the hash of a text, a link or a file
        self._old: dict[int, list[Post]] = {}
        self._old_posts = self._size = self._turned_at = 0

    def add(self, post: Post) -> None:
        if self._size >= MOST_POSTS:
            self._turn(post.id)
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

    def original_of(self, repost: Post) -> Post | None:
        """Proxies such as PluralKit post a member's message again, less a tag, by webhook."""
        text, oldest = repost.text.strip(), repost.id - PROXY_SECONDS * SECOND
        for post in takewhile(lambda post: post.id >= oldest, reversed(self.posts[-PROXY_POSTS:])):
            if (
                post.id < repost.id
                and post.channel_id == repost.channel_id
                and not post.traits & Trait.WEBHOOK
                and len(post.text) - len(text) <= LONGEST_PROXY_TAG
                and text
                and text in post.text
            ):
                return post
        return None

    def forget_old(self, present_id: int) -> None:
        if present_id - self._turned_at >= WINDOW_SECONDS * SECOND:
            self._turn(present_id)

    def _turn(self, present_id: int) -> None:
        del self.posts[: self._old_posts]
        self._new, self._old, self._old_posts = {}, self._new, len(self.posts)
        self._size, self._turned_at = 0, present_id


class Newcomers:
    """Where members posted on their first day, without what they said, so a raid can be listed."""

    def __init__(self) -> None:
        self._posts: dict[int, list[Post]] = {}  # by author, in the order of first speaking

    def add(self, post: Post) -> None:
        own = self._posts.setdefault(post.author_id, [])
        where = post.id, post.places, post.channel_id
        own.append(Post(*where, post.author_id, post.author_name, "", joined_at=post.joined_at))
        del own[:-POSTS_A_NEWCOMER]
        if len(self._posts) > MOST_NEWCOMERS:
            del self._posts[next(iter(self._posts))]

    def posts(self, joined_from: float, joined_to: float) -> list[Post]:
        every = chain.from_iterable(self._posts.values())
        return [post for post in every if joined_from <= (post.joined_at or 0) <= joined_to]

    def forget_old(self, present_id: int) -> None:
        oldest = present_id - NEWCOMER_SECONDS * SECOND
        self._posts = {who: own for who, own in self._posts.items() if own[0].id >= oldest}
