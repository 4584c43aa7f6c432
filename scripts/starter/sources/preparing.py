"""From a source's pinned files to one file of training examples."""

import gzip
from collections.abc import Iterable
from pathlib import Path

import msgspec

from bayeliff.errors import BayeliffError
from scripts.starter.sources import held_out, manifest
from scripts.starter.sources.examples import Example, digest, tidied
from scripts.starter.sources.fetching import fetch
from scripts.starter.sources.readers import reader_named


def prepare(folder: Path, names: Iterable[str], clones: Path | None = None) -> None:
    """Write folder/train/NAME.jsonl.gz for each named source that is not there yet.

    With `clones`, nothing is downloaded: it holds each git clone at OWNER/NAME, and each wheel.
    """
    sources = manifest.load()
    missing = {
        name: path for name in names if not (path := folder / "train" / f"{name}.jsonl.gz").exists()
    }
    if unknown := sorted(missing.keys() - sources.keys()):
        raise BayeliffError(f"{manifest.PATH} has no source named {', '.join(unknown)}.")
    withheld = held_out.load()
    for name, path in missing.items():
        examples = read(name, sources[name], clones)
        kept = [each for each in examples if digest(name, each.text) not in withheld]
        _write(path, _capped(name, kept, sources[name].cap))


def read(name: str, source: manifest.Source, clones: Path | None) -> list[Example]:
    """All of a source's examples, before any is held out or capped."""
    try:
        examples = reader_named(source.reader)(fetch(source, clones), source.language)
    except BayeliffError as error:
        raise BayeliffError(f"Cannot prepare {name}. {error}") from error
    if source.tidy:
        examples = tidied(examples)
    return [each._replace(text=text) for each in examples if (text := each.text.strip())]


def _capped(name: str, examples: list[Example], cap: int | None) -> list[Example]:
    if cap is None:
        return examples
    # A draw by digest, unlike one by `random`, cannot change with Python's version.
    return sorted(examples, key=lambda each: digest(name, each.text))[:cap]


def _write(path: Path, examples: list[Example]) -> None:
    records = [
        {"text": text, "label": int(abusive), **({"tag": tag} if tag else {})}
        for text, abusive, tag in examples
    ]
    packed = gzip.compress(msgspec.json.Encoder().encode_lines(records), compresslevel=6, mtime=0)
    path.parent.mkdir(parents=True, exist_ok=True)
    # A file cut short must not pass for a prepared one.
    unfinished = path.with_suffix(".part")
    unfinished.write_bytes(packed)
    unfinished.replace(path)
