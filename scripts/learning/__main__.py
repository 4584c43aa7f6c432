"""Try each constant of a server's layer lower and higher, and keep what is clearly better."""

import argparse
from pathlib import Path

from bayeliff.model import counts, layer
from scripts.benchmarks.learning.bench import Corpora
from scripts.learning.objective import Objective

CONSTANTS = {
    "EMPHASIS": layer,
    "SMOOTHING": layer,
    "FINE_SMOOTHING": layer,
    "PRIOR_WORDS": layer,
    "FLOOR": layer,
    "PRIOR_LABELS": layer,
    "KNOWN_SHARE": counts,
    "PART_SHARE": counts,
    "HALVING_ZIPF": counts,
}
LEAST_GAIN = 0.0005  # anything less is noise


def _set(name: str, value: float) -> None:
    for module in (counts, layer):
        if hasattr(module, name):
            setattr(module, name, value)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.learning", description=__doc__)
    parser.add_argument("--corpora", type=Path, required=True, help="holds servers/ and train/")
    parser.add_argument("--step", type=float, default=1.3, help="the factor to try, each way")
    parser.add_argument("--only", choices=CONSTANTS, action="append", help="try only this one")
    options = parser.parse_args()
    objective = Objective(Corpora(options.corpora))
    best = objective.measure()
    print(f"{'as they are':<27}{best}", flush=True)
    for name in options.only or CONSTANTS:
        kept = start = getattr(CONSTANTS[name], name)
        for value in (start / options.step, start * options.step):
            _set(name, value)
            found = objective.measure()
            if better := found.worth > best.worth + LEAST_GAIN:
                best, kept = found, value
            print(f"{name:<18}{value:<9.3g}{found}{'  kept' * better}", flush=True)
        _set(name, kept)


if __name__ == "__main__":
    main()
