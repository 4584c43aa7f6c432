"""Telling whose words they are must never cost a case."""

from hypothesis import given, settings
from hypothesis import strategies as st

from bayeliff.model import Classifier
from bayeliff.review.evidence import with_evidence
from bayeliff.review.voice import with_voice
from bayeliff.scanning.judge import Judge
from bayeliff.store.cases import Case, Trait
from tests.support.community import ABUSE

PIECES = [
    "i ",
    "am ",
    "said ",
    "他",
    "傻逼",
    "f u c k ",
    "https://a.example/x ",
    ". ",
    "\n",
    "<@1> ",
]
NOISE = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=8).map("".join)


@settings(max_examples=40)
@given(NOISE, NOISE)
def test_any_text_gains_only_the_two_traits(before, after):
    text = f"{before} {ABUSE} {after}"
    case = with_evidence(
        Case(1, 2, 3, 4, "", 0, text), Judge(Classifier.starter()).judge(text, 0.5)
    )
    voiced = with_voice(case)
    assert voiced._replace(traits=voiced.traits & ~(Trait.RETOLD | Trait.ABOUT_SELF)) == case
