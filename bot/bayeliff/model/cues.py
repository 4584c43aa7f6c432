"""Cues decide whether a message is worth the scam or the distress sum. Most are not."""


def cue(weight: float) -> float:
    """What a word adds to the reason for taking a topic's sum. Many weak words add little."""
    return weight * weight if weight > 0 else 0.0


def cue_scale(terms: int) -> int:
    """A longer message needs more cues, up to a point, since they also add up by chance."""
    return 6 + terms if terms < 25 else 31
