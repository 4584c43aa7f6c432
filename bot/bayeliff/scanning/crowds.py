"""What is posted again and again, whatever its score.

A crowd is many accounts posting one link, file or text within a minute. A spree is one account
posting it in several channels, as a stolen account does.
"""

from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from bayeliff.scanning.memory import MOST_POSTS, RECENT_SECONDS, Cache, Recent
from bayeliff.scanning.post import SECOND, Post
from bayeliff.text.characters import FIRST_SYLLABLE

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


class Group(NamedTuple):
    reason: str  # "crowd" or "spree"
    id: int
    earlier: list[Post]  # if the latest post has just completed it; the oldest first


class Crowds:
    def __init__(self, recent: Recent) -> None:
        self._recent = recent
        self.ends = Cache[int, int](MOST_POSTS, 0, int)  # the last id that could join each group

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

    def _crowd(self, digest: int, post: Post, tenure: float = float("inf")) -> Group | None:
        """Only accounts that have been members for less than `tenure` can start it."""
        posts: Iterable[Post] = ()
        if self.ends.get(digest, 0) <= post.id:
            oldest = post.id - CROWD_SECONDS * SECOND
            newest = islice(self._recent.holding(digest, oldest), MOST_EXAMINED)
            if len({each.author_id for each in newest if each.tenure < tenure}) < CROWD_ACCOUNTS:
                return None
            posts = self._recent.holding(digest, oldest)
        self.ends.keep(digest, post.id + CROWD_SECONDS * SECOND)
        return Group("crowd", digest, _before(post, posts))

    def _spree(self, digest: int, post: Post) -> Group | None:
        """A thread counts as its channel: a helper may give one link in three forum posts."""
        group_id, own = hash((digest, post.author_id)), []
        if self.ends.get(group_id, 0) <= post.id:
            held = self._recent.holding(digest, post.id - RECENT_SECONDS * SECOND)
            own = [each for each in islice(held, MOST_EXAMINED) if each.author_id == post.author_id]
            oldest = post.id - SPREE_SECONDS * SECOND
            if len({each.places[-2] for each in own if each.id >= oldest}) < SPREE_CHANNELS:
                return None
        self.ends.keep(group_id, post.id + RECENT_SECONDS * SECOND)
        return Group("spree", group_id, _before(post, own))


def _before(post: Post, posts: Iterable[Post]) -> list[Post]:
    """The others, each once though Discord may have sent it twice."""
    others = {each.id: each for each in posts if each.id != post.id}
    return [others[each] for each in sorted(others)]
