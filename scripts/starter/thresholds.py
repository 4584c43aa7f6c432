"""Each sum's operating point: the prior at which held-out calm text seldom raises an alarm.

Do not tune these rates by the test sets: that would calibrate on them.
"""

from collections.abc import Sequence

from bayeliff import Classifier
from bayeliff.evaluation.metrics import threshold_at
from bayeliff.model import bayes
from bayeliff.model.weights import Topic
from bayeliff.text.shapes import shapes

# Of the public calm text, which is textbook sentences, polite chat and technical help.
PUBLIC_RATES: dict[Topic, float] = {"abuse": 0.001, "scam": 0.0001, "distress": 0.0001}
# Of the written calm lines, which are fewer and coarser: one in twenty swears.
WRITTEN_RATES: dict[Topic, float] = {"abuse": 0.005, "scam": 0.001, "distress": 0.001}


def prior(
    model: Classifier, language: str, topic: Topic, public: Sequence[str], written: Sequence[str]
) -> float:
    """The strictest of the two rates, and of the prior that fitting found."""
    vocabulary = model.vocabularies[language, topic]

    def score(text: str) -> float:
        terms = model.terms(text, language, topic)
        shaped = (vocabulary.weights.shared(("shape", each.name)) for each in shapes(text))
        return (
            vocabulary.worst_run(terms)[0]
            + sum(shaped)
            - bayes.doubt(len(terms), vocabulary.weights.longest)
            if terms
            else 0
        )

    held_out = (public, PUBLIC_RATES[topic]), (written, WRITTEN_RATES[topic])
    priors = [-threshold_at(list(map(score, texts)), rate) for texts, rate in held_out if texts]
    return min([vocabulary.weights.prior, *priors])
