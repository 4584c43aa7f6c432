"""Lines of the demonstration's scenes, by name."""

from bayeliff.demo.community import SCENES


def texts(scene):
    return [line.text for line in SCENES[scene].lines]


CALM = texts("calm")
(ABUSIVE,) = texts("abuse")
(SWEARING,) = texts("swearing")
(DISTRESS,) = texts("distress")
(RAID,) = texts("raid")
THREAT, SCAM = texts("threat_and_scam")
LESSONS = texts("lesson")
UNSEEN = SCENES["lesson"].draft
MADE_UP = "snorfwaggle"
