import pytest

from bayeliff.cog.listening.cases import is_quoted
from bayeliff.model import Evidence


@pytest.mark.parametrize(
    ("text", "quoted"),
    [
        ("> fool\nlook at this", True),
        (">>> he said\nfool", True),
        ('he wrote "you fool" to me', True),
        ("she said 'you're a fool' again", True),
        ("il a dit «you fool» hier", True),
        ("他说「fool」了", True),
        ("the log has `you fool` in it", True),
        ("he sent this\n```\nyou fool\n```", True),
        ('"you fool', False),
        ("> hello\nfool", False),
        ('"hello" you fool "bye"', False),
        ("you're a fool and it's sad", False),
        (">fool", False),
        ("2 > 1 you fool", False),
    ],
)
def test_is_quoted(text, quoted):
    start = text.index("fool")
    assert is_quoted(text, [Evidence("fool", start, start + 4, 1.0)]) == quoted
