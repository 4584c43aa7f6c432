"""Measure the starter model beside its peers, on data that it never saw."""

import argparse
from pathlib import Path

from bayeliff import Classifier
from bayeliff.model.starter import PATH
from scripts.benchmarks.detection import english, kinds, languages
from scripts.benchmarks.detection.sets import Sets

PARTS = {"english": english.report, "kinds": kinds.report, "languages": languages.report}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--corpora", type=Path, required=True, help="holds eval/ and languages/")
    parser.add_argument("--model", type=Path, default=PATH, help="another starter file")
    parser.add_argument("--only", choices=PARTS, action="append", help="measure only this part")


def run(options: argparse.Namespace) -> None:
    sets = Sets(options.corpora, Classifier(options.model))
    for part in options.only or PARTS:
        PARTS[part](sets)
