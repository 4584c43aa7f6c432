"""`bayeliff export`: a server's labels or phrases as a file."""

from pathlib import Path

import click

from bayeliff.cli import options
from bayeliff.cli.options import Target
from bayeliff.cli.output import print_json, printable
from bayeliff.files import STANDARD_STREAM
from bayeliff.files.writer import write_file


@click.command()
@options.file
@click.option(
    "--as",
    "what",
    type=click.Choice(["labels", "phrases"]),
    default="labels",
    help="What to write. Default: labels.",
)
@options.server(required=True)
@options.as_json
def export(file: Path, what: str, target: Target, as_json: bool) -> None:
    """Write a server's labels or phrases to a file.

    FILE ends in .jsonl or .csv, and perhaps .gz; - is standard output.
    """
    from bayeliff.cli.database import with_server
    from bayeliff.teaching import exports

    table = with_server(target, exports.phrases if what == "phrases" else exports.labels)
    count = write_file(file, table)
    if file == STANDARD_STREAM:
        return
    if as_json:
        print_json({"file": str(file), what: count})
    else:
        print(f"{what.capitalize()} written to {printable(str(file))}: {count:,}")
