"""`bayeliff retrain`: rebuild a server's counts from its labels."""

import click

from bayeliff.cli import options
from bayeliff.cli.options import Target
from bayeliff.cli.output import print_json


@click.command()
@options.server(required=True)
@options.as_json
def retrain(target: Target, as_json: bool) -> None:
    """Rebuild a server's model and measure it."""
    from bayeliff.cli.database import with_server
    from bayeliff.teaching import retraining

    report = with_server(target, retraining.retrain)
    if not as_json:
        print(*report.lines(), sep="\n")
        return
    measured = report.validation and {
        name: {"precision": side.precision, "recall": side.recall}
        for name, side in [
            ("taught", report.validation.taught),
            ("starter", report.validation.starter),
        ]
    }
    print_json(report._asdict() | {"validation": measured})
