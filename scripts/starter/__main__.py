"""Download the training sources, and build the starter model from them and the written examples."""

import argparse
import logging
import shutil
import sys
import tempfile
from pathlib import Path

from bayeliff.errors import BayeliffError
from bayeliff.model.starter import PATH
from scripts.starter import corpora, sources
from scripts.starter.build import build


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.starter", description=__doc__)
    parser.add_argument(
        "--corpora", type=Path, default=Path("build/corpora"), help="where the sources are kept"
    )
    parser.add_argument("--clones", type=Path, help="read local git clones, and download nothing")
    parser.add_argument("--out", type=Path, default=PATH, help="default: the package's own file")
    parser.add_argument("--plain", action="store_true", help="count abuse plainly, to compare")
    options = parser.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s", datefmt="%X")
    with tempfile.TemporaryDirectory() as folder:
        draft = Path(folder) / PATH.name
        try:
            sources.prepare(options.corpora, corpora.names(), options.clones)
            build(options.corpora, draft, plain=options.plain)
        except BayeliffError as error:
            sys.exit(str(error))
        shutil.copyfile(draft, options.out)
    print(f"Wrote {options.out}.")


if __name__ == "__main__":
    main()
