"""What was lately posted, and what is posted again and again, whatever its score.

A crowd is many accounts posting one link, file or text within a minute. A spree is one account
posting it in several channels, as a stolen account does. All of this is in memory, and bounded.
"""

from collections.abc import Iterable, Iterator
from itertools import chain, islice, takewhile
from typing import NamedTuple

from bayeliff.scanning.post import SECOND, Post
from bayeliff.store.cases import NEWCOMER_SECONDS, Trait
from bayeliff.text.characters import FIRST_SYLLABLE

RECENT_SECONDS = 5 * 60
MOST_POSTS = 5000  # in each of two generations
CHARACTERS_A_POST = 250  # a longer one counts as several

PROXY_SECONDS = 10
LAST_POSTS = 100  # how far back `before` looks
LONGEST_PROXY_TAG = 16  # characters, before and after the text together

MOST_NEWCOMERS = 2000
POSTS_A_NEWCOMER = 5

CROWD_ACCOUNTS = 5
CROWD_SECONDS = 60
SPREE_CHANNELS = 3
SPREE_SECONDS = 120
# One account repeating itself must not make each of its messages dearer than the last.
MOST_EXAMINED = 50

# Lengths in different words. Anyone may repeat a greeting or a chant, so a sentence counts only
# from new members, and nothing shorter counts at all.
SENTENCE_WORDS = 7
LONG_WORDS = 13
LONG_CHARACTERS = 200
NEW_MEMBER_SECONDS = 7 * 24 * 3600
# Chinese, Japanese and Korean are read by the character, and each is about half a word.
SYLLABLE = 0.5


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


class Group(NamedTuple):
    reason: str  # "crowd" or "spree"
    id: int
    earlier: list[Post]  # if the latest post has just completed it; the oldest first


class Crowds:
    def __init__(self, recent: Recent) -> None:
        self._recent = recent
        self._ends: dict[int, int] = {}  # for each group, the last message id that could join it

    def of_text(self, words: str, post: Post) -> Group | None:
        """Note the post's normalised words, whatever its links. Returns its group, if any."""
        digest = hash(words or post.text)
        if self._recent.index(digest, post) < SPREE_CHANNELS:
            return None
        length = sum(SYLLABLE if word >= FIRST_SYLLABLE else 1 for word in set(words.split()))
        pings = "@everyone" in post.text or "@here" in post.text
        if length >= LONG_WORDS or len(words) >= LONG_CHARACTERS or pings:
            return self._crowd(digest, post) or self._spree(digest, post)
        return self._crowd(digest, post, NEW_MEMBER_SECONDS) if length >= SENTENCE_WORDS else None

    def of_links_and_files(self, contents: Iterable[str], post: Post) -> Group | None:
        """The same for its addresses and fingerprints. The first of them in a group decides."""
        digests = dict.fromkeys(map(hash, contents))
        repeated = [each for each in digests if self._recent.index(each, post) >= SPREE_CHANNELS]
        groups = (self._crowd(each, post) or self._spree(each, post) for each in repeated)
        return next(filter(None, groups), None)

    def forget_old(self, present_id: int) -> None:
        self._ends = {group: end for group, end in self._ends.items() if end >= present_id}

    def _crowd(self, digest: int, post: Post, tenure: float = float("inf")) -> Group | None:
        """Only accounts that have been members for less than `tenure` can start it."""
        posts: Iterable[Post] = ()
        if self._ends.get(digest, 0) <= post.id:
            oldest = post.id - CROWD_SECONDS * SECOND
            newest = islice(self._recent.holding(digest, oldest), MOST_EXAMINED)
            if len({each.author_id for each in newest if each.tenure < tenure}) < CROWD_ACCOUNTS:
                return None
            posts = self._recent.holding(digest, oldest)
        self._ends[digest] = post.id + CROWD_SECONDS * SECOND
        return Group("crowd", digest, _before(post, posts))

    def _spree(self, digest: int, post: Post) -> Group | None:
        """A thread counts as its channel: a helper may give one link in three forum posts."""
        group_id, own = hash((digest, post.author_id)), []
        if self._ends.get(group_id, 0) <= post.id:
            held = self._recent.holding(digest, post.id - RECENT_SECONDS * SECOND)
            own = [each for each in islice(held, MOST_EXAMINED) if each.author_id == post.author_id]
            oldest = post.id - SPREE_SECONDS * SECOND
            if len({each.places[-2] for each in own if each.id >= oldest}) < SPREE_CHANNELS:
                return None
        self._ends[group_id] = post.id + RECENT_SECONDS * SECOND
        return Group("spree", group_id, _before(post, own))


def _before(post: Post, posts: Iterable[Post]) -> list[Post]:
    """The others, each once though Discord may have sent it twice."""
    others = {each.id: each for each in posts if each.id != post.id}
    return [others[each] for each in sorted(others)]
