"""Abuse in a name: a member's, a file's, a sticker's or an emoji's."""

import re

import regex

from bayeliff.model import Classifier
from bayeliff.model.bayes import THRESHOLD
from bayeliff.scanning.judge import Judge, Judgement
from bayeliff.scanning.post import Hit, Post
from bayeliff.scanning.rules import Rules
from bayeliff.store.cases import Trait

# People call themselves TheVillageIdiot, so an insult in a name must be surer than in a message.
SURE_INSULT = 0.97
_INSULTS = {"insult", "jibe", "stupid"}

_EMOJI = re.compile(r"<a?:(\w{2,32}):\d+>")
_EXTENSION = re.compile(r"\.\w{2,4}$")
_GAP = regex.compile(
    r"[\s_.-]+ | (?<=\p{Ll})(?=\p{Lu}) | (?<=\p{Lu})(?=\p{Lu}\p{Ll}{2}) | (?<=\p{L})(?=\d{2,}$)",
    regex.VERBOSE,
)


def in_display_name(post: Post, judge: Judge, rules: Rules) -> list[Hit]:
    judgement = abuse_in(post.display_name, judge, rules)
    return [Hit.of(post, judgement, Trait.NAME)] if judgement else []


def in_attachments_and_emoji(post: Post, judge: Judge, rules: Rules) -> list[Hit]:
    of_files = [_EXTENSION.sub("", name) for name, _ in post.attachments]
    for name in dict.fromkeys(of_files + _EMOJI.findall(post.text)):
        if judgement := abuse_in(name, judge, rules):
            # Whoever sends a file or an emoji has seldom named it.
            return [Hit.of(post, judgement, Trait.FILE_NAME | Trait.CARDS_ONLY)]
    return []


def spaced(name: str) -> str:
    """`Sad_NoobSlayer99` as `Sad Noob Slayer 99`."""
    return " ".join(_GAP.sub(" ", name).split())


def abuse_in(name: str, judge: Judge, rules: Rules) -> Judgement | None:
    """Read with gaps and as written, since capitals may part words or only disguise one."""
    for reading in dict.fromkeys((spaced(name), name)):
        judgement = rules.judge(judge, reading)
        if judgement.cleared:
            return None
        if judgement.flagged and _is_clear_abuse(judgement):
            return judgement
    return None


def _is_clear_abuse(judgement: Judgement) -> bool:
    """A name is the same in every channel, so a strict one does not lower its threshold."""
    strongest_first = " ".join(each.word for each in judgement.result.evidence)
    worst = next(filter(None, Classifier.starter().classes(strongest_first)), "")
    # A nationality beside an insult scores as hate, but in a name it is the member's own.
    grave = judgement.kind != "insult" and judgement.kind in judgement.result.topics
    mild = not grave or worst in _INSULTS
    return judgement.is_surer_than(SURE_INSULT if mild else THRESHOLD)
