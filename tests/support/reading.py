"""A small lexicon, built the real way from model-written lines, for the reader's tests."""

from functools import cache

from bayeliff.text import Lexicon, read_words
from scripts.starter.lexicon import build_lexicon

ABUSIVE = [
    "you are a worthless idiot",
    "you are an idiot",
    "shut up you stupid loser",
    "fuck off you asshole",
    "go kill yourself bitch",
    "you suck you fucking moron",
    "kiss my ass",
    "eat shit",
    "penis",
]
FINE = [
    "i am not sure that you are in the good area",
    "so as you say it is worth less than a book",
    "the pen is on my desk and the tone is good",
    "dont shut the white door or go up the hole",
    "youre dead or dying so go and hit it yourself",
    "you can kiss it or eat it as an idea",
    "i plan to kill the boss off",
]
RARE_BUT_FINE = ["a batch of looser screws"]
MARKED = ["he'll", "who're", "bạn", "học"]


@cache
def lexicon() -> Lexicon:
    rows = [(text, True) for text in ABUSIVE] * 150 + [(text, False) for text in FINE] * 400
    return build_lexicon(rows + [(text, False) for text in RARE_BUT_FINE], MARKED)


def reading(text: str) -> str:
    return " ".join(word.text for word in read_words(text, lexicon()))
