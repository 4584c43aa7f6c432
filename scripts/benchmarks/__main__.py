"""Measure Bayeliff: python -m scripts.benchmarks NAME [--help]"""

import argparse
import importlib
import sys

from bayeliff.errors import BayeliffError

NAMES = ("detection", "conversations", "learning", "speed", "phrases", "raids", "kills")


def main(arguments: list[str]) -> None:
    chooser = argparse.ArgumentParser(prog="python -m scripts.benchmarks", description=__doc__)
    chooser.add_argument("name", choices=NAMES)
    name = chooser.parse_args(arguments[:1]).name
    # Only the chosen one is imported, since each needs its own peers installed.
    benchmark = importlib.import_module(f"scripts.benchmarks.{name}")
    parser = argparse.ArgumentParser(prog=f"{chooser.prog} {name}", description=benchmark.__doc__)
    benchmark.add_arguments(parser)
    try:
        benchmark.run(parser.parse_args(arguments[1:]))
    except BayeliffError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main(sys.argv[1:])
