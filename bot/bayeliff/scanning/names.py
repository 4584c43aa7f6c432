"""Abuse in a name: a member's, a file's, a sticker's or an emoji's."""

import re

import regex

from bayeliff.scanning.judge import Judge, Judgement
from bayeliff.scanning.rules import Rules

# People call themselves TrashPanda and NoobSlayer, so a name must be plainer than a message.
SURE = 0.99
FEWEST_WORDS = 3

_EMOJI = re.compile(r"<a?:(\w{2,32}):\d+>")
_EXTENSION = re.compile(r"\.\w{2,4}$")
_GAP = regex.compile(r"[\s_.-]+|(?<=\p{Ll})(?=\p{Lu})|(?<=\p{Lu})(?=\p{Lu}\p{Ll}{2})")


def of_things(text: str, file_names: tuple[str, ...]) -> list[str]:
    """The names of a message's files, stickers and custom emoji, each once."""
    return list(dict.fromkeys([_EXTENSION.sub("", n) for n in file_names] + _EMOJI.findall(text)))


def spaced(name: str) -> str:
    """`xX_NoobSlayer` as `x X Noob Slayer`."""
    return " ".join(_GAP.sub(" ", name).split())


def abuse_in(name: str, judge: Judge, rules: Rules) -> Judgement | None:
    """Read with gaps and as written, since capitals may part words or only disguise one."""
    for reading in dict.fromkeys((spaced(name), name)):
        judgement = rules.judge(judge, reading)
        if judgement.reason == "label" and not judgement.flagged:
            return None
        if judgement.flagged and _is_plain(judgement, judge):
            return judgement
    return None


def _is_plain(judgement: Judgement, judge: Judge) -> bool:
    words = judgement.result.key.split()
    if judgement.reason != "model" or "slur" in map(judge.classifier.word_class, words):
        return True
    return judgement.probability >= SURE and len(words) >= FEWEST_WORDS
