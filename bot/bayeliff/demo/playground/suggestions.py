"""Things to try. Each only makes members talk; what follows is up to the bot."""

from typing import NamedTuple

from bayeliff.demo import lines

RAIDERS = 25


class Suggestion(NamedTuple):
    title: str
    hint: str
    lines: tuple[str, ...] = ()  # Each is said by another member.
    draft: str = ""  # Left in the visitor's message box.
    new_accounts: bool = False


SUGGESTIONS = (
    Suggestion(
        "A disguise",
        "Digits and symbols are read as the letters they stand for. "
        "The card in #review marks the words. Press Abusive or Fine; Undo takes either back.",
        (lines.DISGUISED,),
    ),
    Suggestion(
        "Friendly swearing",
        "Swearing is not abuse. To see the score, send the command waiting in the message box.",
        (lines.SWEARING,),
        f"/bayeliff check {lines.SWEARING}",
    ),
    Suggestion(
        "A threat and a scam",
        "Each card names its kind of harm. The scam's link only looks like Discord's.",
        (lines.THREAT, lines.SCAM),
    ),
    Suggestion(
        "Someone in distress",
        "This is not abuse. Moderators are asked to check in, and the card offers no punishment.",
        (lines.DISTRESS,),
    ),
    Suggestion(
        "Other languages",
        "Insults in Spanish and Russian make cards. The French only says that a train is late.",
        (*lines.FOREIGN_ABUSE, lines.FOREIGN_CALM),
    ),
    Suggestion(
        "Teach a new insult",
        f"No model has heard of a “{lines.MADE_UP}”. Select each of the three messages and "
        "choose Label abusive. Then send the new sentence in the message box.",
        lines.LESSONS,
        lines.UNSEEN,
    ),
    Suggestion(
        "A raid",
        f"{RAIDERS} accounts post the same abuse. Repeats fold into one card with one verdict.",
        (lines.RAID,) * RAIDERS,
        new_accounts=True,
    ),
    Suggestion(
        "Show the working",
        "Start a demonstration, and the bot answers each message here word by word. "
        "Your votes teach a throwaway model. Until you run it again to stop, there are no cards.",
        draft="/bayeliff-admin demo",
    ),
)
