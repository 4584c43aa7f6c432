"""Regenerates what follows from the manifest: the docs' table, and the held-out list."""

from itertools import chain
from pathlib import Path

import click

from bayeliff.errors import BayeliffError
from scripts.starter import written
from scripts.starter.sources import held_out, manifest, table
from scripts.starter.sources.examples import Example
from scripts.starter.sources.preparing import read


def written_examples() -> list[Example]:
    files = (*written.HARM_FILES, *written.CONVERSATION_FILES)
    return [Example(each.text) for code in written.covered() for each in written.drawn(code, files)]


@click.command()
@click.argument("tests", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--clones", type=click.Path(path_type=Path), help="Read clones; download nothing.")
def main(tests: tuple[Path, ...], clones: Path | None) -> None:
    """Rewrite the table in docs/sources.md and, given all the test sets, held_out.txt."""
    try:
        sources = manifest.load()
        table.PAGE.write_text(table.page_for(sources), encoding="utf-8")
        if tests:
            examples = ((name, read(name, source, clones)) for name, source in sources.items())
            held_out.record(chain(examples, [(held_out.WRITTEN, written_examples())]), tests)
    except BayeliffError as error:
        raise click.ClickException(str(error)) from error


if __name__ == "__main__":
    main()
