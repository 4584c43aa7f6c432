"""One server's posts, in order, against every rule. A harmless one must cost almost nothing."""

from collections import defaultdict

from bayeliff.scanning.conversations import Conversations
from bayeliff.scanning.crowds import Crowds, Group
from bayeliff.scanning.fragments import LONGEST_FRAGMENT, Fragments
from bayeliff.scanning.judge import Judge, Judgement
from bayeliff.scanning.memory import RECENT_SECONDS, Cache, Recent
from bayeliff.scanning.names import in_attachments_and_emoji, in_display_name
from bayeliff.scanning.post import SECOND, Hit, Post
from bayeliff.scanning.rules import Rules, Sampler
from bayeliff.settings import Settings
from bayeliff.store.cases import NEWCOMER_SECONDS, Trait
from bayeliff.text.links import SITES, find_links

SCORE_BANDS = 20
MOST_NAMES = 20_000
MOST_NEWCOMERS = 2000
POSTS_A_NEWCOMER = 5

_FIRST_DAY = NEWCOMER_SECONDS * SECOND


class Scanner:
    def __init__(self) -> None:
        # Messages not yet saved, by channel and band of scores. A thread counts as its parent.
        self.tally: defaultdict[tuple[int, int], int] = defaultdict(int)
        self.recent = Recent()
        # Where members posted on their first day, without their words, so a raid can be listed.
        self.newcomers = Cache[int, list[Post]](MOST_NEWCOMERS, _FIRST_DAY, lambda own: own[0].id)
        self.sampler = Sampler()
        self.names_read: set[int] = set()  # a hash of each member and their display name
        self.conversations = Conversations(self.recent)
        self._fragments = Fragments()
        self._crowds = Crowds(self.recent)
        self._settings: Settings | None = None
        self._rules: dict[tuple[int | None, ...], Rules] = {}

    def rules(self, settings: Settings, places: tuple[int | None, ...]) -> Rules:
        if settings is not self._settings:
            self._settings, self._rules = settings, {}
        rules = self._rules.get(places)
        if rules is None:
            rules = self._rules[places] = Rules.of(settings, places)
        return rules

    def scan(
        self, post: Post, judge: Judge, rules: Rules, judgement: Judgement | None = None
    ) -> list[Hit]:
        """What moderators should see because of a new post. A caller may have judged it already."""
        if trapped := rules.trap and not post.traits & Trait.WEBHOOK:
            post.traits |= Trait.TRAP
        self.recent.add(post)
        if post.joined_at and post.tenure < NEWCOMER_SECONDS:
            self._note_newcomer(post)
        judgement = judgement or rules.judge_post(judge, post)
        if post.text:
            band = int(judgement.watched_probability * SCORE_BANDS)
            self.tally[post.places[-2] or 0, band] += 1
        if group := self._group(post, judgement, judge, rules):
            hits = _hits_of(group, post, judge, rules)
        elif trapped:
            hits = [Hit.of(post, judgement)._replace(reason="trap")]
        else:
            hits = self._in_text(post, judgement, judge, rules)
        if not hits and (post.attachments or "<" in post.text):
            hits = in_attachments_and_emoji(post, judge, rules)
        talking = post.addressed or post.author_id in self.conversations.partners
        if (talking or judgement.flagged) and not post.traits & Trait.WEBHOOK:
            hits += self.conversations.scan(post, judgement, judge, rules)
        if (name := hash((post.author_id, post.display_name))) not in self.names_read:
            self.names_read.add(name)
            hits += in_display_name(post, judge, rules)
        return hits

    def rescan(self, post: Post, judge: Judge, rules: Rules) -> list[Hit]:
        """The same for text that is no new message: an edit, or a thread's title."""
        judgement = rules.judge_post(judge, post)
        if post.traits & Trait.EDITED and (group := self._group(post, judgement, judge, rules)):
            return _hits_of(group, post, judge, rules)
        if judgement.kind:
            return [Hit.of(post, judgement)]
        return in_attachments_and_emoji(post, judge, rules)

    def copies(self, post: Post, judge: Judge, rules: Rules, present_id: int) -> list[Hit]:
        """The posts of this text, or these files, in the last few minutes, if it has company."""
        judgement, oldest = rules.judge_post(judge, post), present_id - RECENT_SECONDS * SECOND
        digest = hash(judgement.key or post.id)
        same = (each for each in self.recent.posts if each.digest == digest and each.id >= oldest)
        posts = {each.id: each for each in (*same, post)}
        hits = [Hit.of(posts[each], judgement)._replace(reason="copy") for each in sorted(posts)]
        return hits if len(hits) > 1 else []

    def forget_old(self, present_id: int) -> None:
        """`present_id` is the id that a message sent now would have."""
        caches = self.newcomers, self._fragments, self._crowds.ends
        for memory in (self.recent, self.conversations, *caches):
            memory.forget_old(present_id)
        self._rules = {}
        if len(self.names_read) > MOST_NAMES:
            self.names_read.clear()

    def _note_newcomer(self, post: Post) -> None:
        where = post.id, post.places, post.channel_id
        bare = Post(*where, post.author_id, post.author_name, "", joined_at=post.joined_at)
        earlier = self.newcomers.get(post.author_id, [])
        self.newcomers.keep(post.author_id, [*earlier[1 - POSTS_A_NEWCOMER :], bare])

    def _group(self, post: Post, judgement: Judgement, judge: Judge, rules: Rules) -> Group | None:
        """Note what the post holds. Returns the crowd or the spree that it belongs to, if any."""
        words = key = judgement.key
        post.digest = hash(key)
        if "scam" in rules.ignored or judgement.cleared:
            return None
        if "<" in key or post.files:  # Without links and files, a key is the post's words.
            words, links = judgement.result.normalised, find_links(post.text)
            urls = {f"https://{x.address}" for x in links if not x.is_under(SITES["everyday"])}
            unsettled = [url for url in sorted(urls) if not rules.judge(judge, url).cleared]
            if group := self._crowds.of_links_and_files([*unsettled, *post.files], post):
                return group
        return self._crowds.of_text(words, post)

    def _in_text(self, post: Post, judgement: Judgement, judge: Judge, rules: Rules) -> list[Hit]:
        speaker = (
            post.channel_id,
            post.author_name if post.traits & Trait.WEBHOOK else post.author_id,
        )
        if judgement.kind:
            self._fragments.pop(speaker, None)
            return [Hit.of(post, judgement)]
        if len(post.text) > LONGEST_FRAGMENT:
            self._fragments.pop(speaker, None)
        elif post.text and (split := self._fragments.add(speaker, post, judge, rules)):
            return [split]
        a_day = rules.spot_checks
        if a_day and (source := self.sampler.pick(a_day, judgement, rules.threshold)):
            return [Hit.of(post, judgement)._replace(source=source)]
        return []


def _hits_of(group: Group, latest: Post, judge: Judge, rules: Rules) -> list[Hit]:
    hits = []
    for post in (*group.earlier, latest):
        judgement = rules.judge_post(judge, post)
        # One of a crowd that is flagged by itself keeps that reason.
        reason = None if group.reason == "crowd" and judgement.kind else group.reason
        hits.append(Hit.of(post, judgement)._replace(reason=reason, crowd=group.id))
    return hits
