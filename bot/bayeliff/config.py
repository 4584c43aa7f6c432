"""The operator's settings: defaults, then a TOML file, then the environment."""

import difflib
import os
import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import platformdirs

from bayeliff.errors import BayeliffError

ENV_PREFIX = "BAYELIFF_"
FILE_VARIABLE = "BAYELIFF_CONFIG"

Days = Annotated[int, msgspec.Meta(ge=1, le=3650)]


class Config(msgspec.Struct, frozen=True):
    """What the operator decides for every server. The token is never part of it."""

    db: Annotated[str, msgspec.Meta(min_length=1)] = str(
        platformdirs.user_data_path("bayeliff", appauthor=False) / "bayeliff.db"
    )
    allow_learning: bool = True
    retention_days: Days = 30
    departed_days: Days = 30
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    @property
    def db_path(self) -> Path:
        return Path(os.path.expanduser(self.db))  # noqa: PTH111 - Path's raises on "~nobody-here"


def load_config(path: Path | None = None) -> Config:
    """Read `path` (else the file that BAYELIFF_CONFIG names), then BAYELIFF_* variables."""
    if path is None and os.environ.get(FILE_VARIABLE):
        path = Path(os.environ[FILE_VARIABLE])
    values = _from_file(path) if path else {}
    return Config(**values | _from_environment())


def _from_file(path: Path) -> dict[str, Any]:
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise BayeliffError(f"Cannot read the settings file {path}: {error.strerror}.") from error
    except ValueError as error:
        raise BayeliffError(f"The settings file {path} is not valid TOML: {error}.") from error
    values = {name: _checked(name, value, f"{name} in {path}") for name, value in table.items()}
    if "db" in values:
        # Otherwise a start from another folder would quietly open an empty database.
        values["db"] = str(path.resolve().parent / Config(db=values["db"]).db_path)
    return values


def _from_environment() -> dict[str, Any]:
    values = {}
    for variable, value in os.environ.items():
        if variable.startswith(ENV_PREFIX) and variable != FILE_VARIABLE and value:
            name = variable.removeprefix(ENV_PREFIX).lower()
            values[name] = _checked(name, value if name == "db" else value.lower(), variable)
    return values


def _checked(name: str, value: object, where: str) -> Any:
    types = {field.name: field.type for field in msgspec.structs.fields(Config)}
    if name not in types:
        raise BayeliffError(f"Unknown setting {where}. {_hint(name, list(types))}")
    try:
        return msgspec.convert(value, types[name], strict=False)
    except msgspec.ValidationError as error:
        example = msgspec.json.encode(getattr(Config(), name)).decode()
        raise BayeliffError(f"Cannot use {where}: {error}. The default is {example}.") from error


def _hint(name: str, known: list[str]) -> str:
    if "token" in name.lower():
        return "Give the token in the DISCORD_TOKEN environment variable."
    if close := difflib.get_close_matches(name.lower(), known, n=1):
        return f"Did you mean {close[0]}?"
    return f"The settings are {', '.join(known)}."
