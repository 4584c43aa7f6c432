"""`bayeliff run`: the stand-alone bot."""

import click

from bayeliff.cli import options
from bayeliff.cli.options import Target
from bayeliff.errors import BayeliffError

LOG_FORMAT = "%(asctime)s %(levelname)s %(name)s: %(message)s"
MAX_SHARDS = 2**16


@click.command()
@options.database
@click.option("--shard-ids", multiple=True, metavar="IDS", help="This process's: 0,1 or 0-3.")
@click.argument("more_ids", nargs=-1, metavar="")  # as in `--shard-ids 0 1`
@click.option(
    "--shard-count", type=int, metavar="N", help="Of all processes. Default: Discord's advice."
)
def run(
    target: Target, shard_ids: tuple[str, ...], more_ids: tuple[str, ...], shard_count: int | None
) -> None:
    """Run the bot, with the token in DISCORD_TOKEN."""
    import asyncio

    from bayeliff.cli.database import read_config
    from bayeliff.cog.standalone.bot import StandAloneBot
    from bayeliff.cog.standalone.running import read_token, serve

    if more_ids and not shard_ids:
        raise click.UsageError("This command takes only options.")
    shards = _checked({n for text in shard_ids + more_ids for n in _shards(text)}, shard_count)
    config, token = read_config(target), read_token()
    _start_logging(config.log_level)
    asyncio.run(serve(StandAloneBot(config, shard_ids=shards, shard_count=shard_count), token))


def _start_logging(level: str) -> None:
    import logging

    # Libraries stay at warnings: their debug lines would hold members' messages.
    logging.basicConfig(level=logging.WARNING, format=LOG_FORMAT)
    logging.getLogger("bayeliff").setLevel(level.upper())


def _shards(text: str) -> list[int]:
    ranges = [part.split("-", 1) for part in text.split(",") if part]
    ends = [end for part in ranges for end in part]
    if all(end.isdecimal() and int(end) < MAX_SHARDS for end in ends):
        spans = [range(int(part[0]), int(part[-1]) + 1) for part in ranges]
        if spans and all(spans):
            return [shard for span in spans for shard in span]
    raise click.UsageError("For --shard-ids, give numbers or ranges, such as 0,1 or 0-3.")


def _checked(shards: set[int], count: int | None) -> list[int] | None:
    if count is not None and not 1 <= count <= MAX_SHARDS:
        raise BayeliffError(f"--shard-count must be from 1 to {MAX_SHARDS:,}.")
    if shards and max(shards) >= (count or 0):
        raise BayeliffError(f"--shard-ids needs a --shard-count above {max(shards)}.")
    return sorted(shards) or None
