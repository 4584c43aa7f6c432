"""One server's posts, in order, against every rule. A harmless one must cost almost nothing."""

from collections import defaultdict

from bayeliff.scanning import crowds, names
from bayeliff.scanning.fragments import LONGEST_FRAGMENT, Fragments
from bayeliff.scanning.judge import Judge, Judgement
from bayeliff.scanning.post import SECOND, Hit, Post
from bayeliff.scanning.proxies import Originals
from bayeliff.scanning.rules import Rules, watched_probability
from bayeliff.scanning.sightings import WINDOW_SECONDS, Sighting, Sightings
from bayeliff.scanning.spot_checks import Sampler
from bayeliff.settings import Settings
from bayeliff.store.cases import Trait
from bayeliff.text.links import addresses

SCORE_BANDS = 20
MOST_NAMES = 20_000

# Plain numbers, since testing an IntFlag takes longer than most of a scan.
_WEBHOOK = int(Trait.WEBHOOK)


class Scanner:
    def __init__(self) -> None:
        # Messages not yet saved, by channel and band of scores. A thread counts as its parent.
        self.tally: defaultdict[tuple[int, int], int] = defaultdict(int)
        self.originals = Originals()
        self.sampler = Sampler()
        self._fragments = Fragments()
        self._sightings = Sightings()
        self._crowds = crowds.Crowds(self._sightings)
        self._names_read: set[int] = set()
        self._settings: Settings | None = None
        self._rules: dict[tuple[int | None, ...], Rules] = {}

    def rules(self, settings: Settings, places: tuple[int | None, ...]) -> Rules:
        if settings is not self._settings:
            self._settings, self._rules = settings, {}
        rules = self._rules.get(places)
        if rules is None:
            rules = self._rules[places] = Rules.of(settings, places)
        return rules

    def scan(self, post: Post, judge: Judge, rules: Rules) -> list[Hit]:
        """What moderators should see because of a new post."""
        hits = self._scan_text(post, judge, rules) if post.text else []
        if not hits and (post.file_names or "<" in post.text):
            hits = _in_names_of_things(post, judge, rules)
        name = hash((post.author_id, post.display_name))
        if name not in self._names_read:
            hits += self._scan_display_name(name, post, judge, rules)
        return hits

    def rescan(self, post: Post, judge: Judge, rules: Rules) -> list[Hit]:
        """The same for text that is no new message: an edit, or a thread's title."""
        judgement = rules.judge(judge, post.text)
        if judgement.kind:
            return [Hit.of(post, judgement)]
        return _in_names_of_things(post, judge, rules)

    def copies(self, post: Post, judge: Judge, rules: Rules, present_id: int) -> list[Hit]:
        """The posts of this text in the last few minutes, if there is any besides this one."""
        judgement, oldest = rules.judge(judge, post.text), present_id - WINDOW_SECONDS * SECOND
        digest = hash((judgement.result.key, *addresses(post.text)))
        others = {each for each in self._sightings.since(digest, oldest) if each.id != post.id}
        hits = [Hit.of(post, judgement), *(_seen(each, judgement) for each in sorted(others))]
        return [hit._replace(reason="copy") for hit in hits] if others else []

    def forget_old(self, present_id: int) -> None:
        """`present_id` is the id that a message sent now would have."""
        for memory in (self._fragments, self.originals, self._sightings, self._crowds):
            memory.forget_old(present_id)
        self._rules = {}

    def _scan_text(self, post: Post, judge: Judge, rules: Rules) -> list[Hit]:
        text = post.text
        judgement = rules.judge(judge, text)
        self.tally[post.places[-2] or 0, int(watched_probability(judgement) * SCORE_BANDS)] += 1
        speaker = post.channel_id, post.author_name if post.traits & _WEBHOOK else post.author_id
        if crowd := self._sight(post, judgement, judge, rules):
            return crowd
        if judgement.kind:
            self._fragments.runs.pop(speaker, None)
            return [Hit.of(post, judgement)]
        if len(text) > LONGEST_FRAGMENT:
            self._fragments.runs.pop(speaker, None)
        elif joined := self._fragments.add(speaker, (post.id, text), judge, rules):
            hit = Hit.of(post, joined.judgement, Trait.SPLIT)
            return [hit._replace(message_ids=joined.message_ids)]
        a_day = rules.spot_checks
        if a_day and (source := self.sampler.pick(a_day, judgement, rules.threshold)):
            return [Hit.of(post, judgement)._replace(source=source)]
        return []

    def _sight(self, post: Post, judgement: Judgement, judge: Judge, rules: Rules) -> list[Hit]:
        """Note the post's text and links. Returns the hits, if it is one of a crowd."""
        words, found = judgement.result.key, addresses(post.text)
        digest = hash((words, *found))
        many = self._sightings.add(digest, post) >= crowds.ACCOUNTS
        if not (many or found):
            return []
        found = [link for link in found if not crowds.is_everyday_link(link)]
        crowded = [x for x in found if self._sightings.add(hash(x), post) >= crowds.ACCOUNTS]
        if "scam" in rules.ignored or _is_cleared(judgement):
            return []
        for link in crowded:
            # The words around the link may have differed, and only this post's are at hand.
            alone = rules.judge(judge, f"https://{link}")
            if not _is_cleared(alone) and (hits := self._crowd(hash(link), post, judgement, alone)):
                return self._with_texts(hits, digest, judgement)
        if many and not found and not crowds.is_everyday_text(post.text, words):
            return self._crowd(digest, post, judgement, judgement)
        return []

    def _crowd(self, digest: int, post: Post, judgement: Judgement, shared: Judgement) -> list[Hit]:
        earlier = self._crowds.joined_by(digest, post)
        if earlier is None:
            return []
        hits = [_seen(each, shared)._replace(reason="crowd") for each in earlier]
        hits.append(Hit.of(post, judgement)._replace(reason=None if judgement.kind else "crowd"))
        return [hit._replace(crowd=digest) for hit in hits]

    def _with_texts(self, hits: list[Hit], digest: int, judgement: Judgement) -> list[Hit]:
        """Give the whole text to those in a link's crowd who posted the same words as well."""
        if len(hits) == 1:
            return hits
        same = {each.id for each in self._sightings.since(digest, hits[0].post.id)}
        return [hit._replace(judgement=judgement) if hit.post.id in same else hit for hit in hits]

    def _scan_display_name(self, name: int, post: Post, judge: Judge, rules: Rules) -> list[Hit]:
        if len(self._names_read) >= MOST_NAMES:
            self._names_read.clear()
        self._names_read.add(name)
        judgement = names.abuse_in(post.display_name, judge, rules)
        return [Hit.of(post, judgement, Trait.NAME)] if judgement else []


def _in_names_of_things(post: Post, judge: Judge, rules: Rules) -> list[Hit]:
    for name in names.of_things(post.text, post.file_names):
        if judgement := names.abuse_in(name, judge, rules):
            # Whoever sends a file or an emoji has seldom named it.
            return [Hit.of(post, judgement, Trait.FILE_NAME | Trait.CARDS_ONLY)]
    return []


def _is_cleared(judgement: Judgement) -> bool:
    return judgement.reason == "label" and not judgement.flagged


def _seen(sighting: Sighting, judgement: Judgement) -> Hit:
    post = Post(sighting.id, (), sighting.channel_id, sighting.author_id, "", "", sighting.traits)
    return Hit.of(post, judgement)
