import pytest

from bayeliff import Classifier
from bayeliff.scanning.judge import Judge
from bayeliff.scanning.quotations import own_words


def judged(text):
    return Judge(Classifier.starter()).judge(text, 0.5)


@pytest.mark.parametrize(
    ("text", "quoted"),
    [
        ("> fool\nlook at this", True),
        (">fool", True),
        (">>> he said\nfool", True),
        ('he wrote "you fool" to me', True),
        ('he wrote"hello\nyou fool"', True),
        ('he wrote "' + "so " * 300 + 'fool"', True),
        ('he wrote "stop whinin\' you fool"', True),
        ("she said 'you're a fool' again", True),
        ("il a dit « you fool » hier", True),
        ("他说「fool」了", True),
        ("the log has ` you fool ` in it", True),
        ("he sent this\n```\nyou fool\n```", True),
        ("he sent\n```\ntype ` you fool\n```", True),
        ('he wrote "what a "fool" you are" again', True),
        (":'( she said 'go away fool'", True),
        (">**fool**", True),
        (">_> fool", False),
        ('"you fool', False),
        ("> hello\nfool", False),
        ('"hello" you fool "bye"', False),
        ("you're a fool and it's sad", False),
        ("talkin' like a fool and sayin' nothing", False),
        ("you're 5'3 you fool, and I'm 6'2", False),
        ('it is 15" you fool, not 17"', False),
        (">:( fool", False),
        ("2 > 1 you fool", False),
    ],
)
def test_what_counts_as_a_quotation(text, quoted):
    assert ("fool" not in own_words(text)) == quoted


@pytest.mark.parametrize(
    ("text", "is_quotation"),
    [
        ('he told me "you are a stupid ugly moron" in a DM', True),
        ('"you are a stupid ugly moron"', True),
        ('you are a stupid ugly "moron"', False),
        ("> nice drawing\nyou are a stupid ugly moron", False),
        ("you are a stupid ugly moron", False),
    ],
)
def test_a_quotation_excuses_only_what_it_holds(text, is_quotation):
    assert judged(text).flagged
    assert judged(text).is_quotation == is_quotation
