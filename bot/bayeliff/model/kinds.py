"""The kinds of harm."""

from typing import Literal, get_args

Kind = Literal["insult", "hate", "threat", "sexual", "scam", "distress"]
KINDS: tuple[Kind, ...] = get_args(Kind)
HARMS = KINDS[:5]
# These share one score, and only then are told apart. Scam and distress each have their own.
ABUSES = KINDS[:4]
