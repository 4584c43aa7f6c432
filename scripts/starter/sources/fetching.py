"""Gets a source's pinned files, and refuses any that is not what the manifest says."""

import subprocess
import sys
from hashlib import sha256
from http.client import HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote
from urllib.request import urlopen

from bayeliff.errors import BayeliffError
from scripts.starter.sources.manifest import Package, Repository, Source

RAW_FILES = "https://raw.githubusercontent.com"
TIMEOUT_SECONDS = 60


def fetch(source: Source, clones: Path | None) -> dict[str, bytes]:
    """The files by path, in the manifest's order, the wheel first."""
    files = {}
    if package := source.package:
        data = _download_wheel(package) if clones is None else _read_wheel(package, clones)
        files[package.wheel] = _checked(data, package.sha256, package.wheel)
    for repository in source.repositories:
        for path, pinned in repository.files.items():
            data = (
                _download(repository, path) if clones is None else _read(repository, path, clones)
            )
            files[path] = _checked(data, pinned, f"{path} in {repository.name}")
    return files


def _checked(data: bytes, pinned: str, what: str) -> bytes:
    found = sha256(data).hexdigest()
    if found != pinned:
        raise BayeliffError(f"{what} has the SHA-256 {found}, but the manifest pins {pinned}.")
    return data


def _download(repository: Repository, path: str) -> bytes:
    url = f"{RAW_FILES}/{repository.name}/{repository.commit}/{quote(path)}"
    try:
        with urlopen(url, timeout=TIMEOUT_SECONDS) as response:
            return bytes(response.read())
    except (OSError, HTTPException) as error:
        raise BayeliffError(f"Could not download {url}: {error}") from error


def _read(repository: Repository, path: str, clones: Path) -> bytes:
    clone = clones / repository.name
    command = ["git", "-C", str(clone), "cat-file", "blob", f"{repository.commit}:{path}"]
    return _run(command, f"Could not read {path} at {repository.commit} from {clone}")


def _download_wheel(package: Package) -> bytes:
    requirement = f"{package.name}=={package.version}"
    # Wheels only, because pip would run a source distribution's build script.
    options = ["--no-deps", "--only-binary=:all:", "--disable-pip-version-check", "--quiet"]
    with TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "pip", "download", *options, "--dest", folder, requirement]
        _run(command, f"pip could not download {requirement}")
        return _read_wheel(package, Path(folder))


def _read_wheel(package: Package, folder: Path) -> bytes:
    try:
        return (folder / package.wheel).read_bytes()
    except OSError as error:
        raise BayeliffError(f"Could not read the wheel of {package.name}: {error}") from error


def _run(command: list[str], failure: str) -> bytes:
    try:
        return subprocess.run(command, capture_output=True, check=True).stdout
    except subprocess.CalledProcessError as error:
        raise BayeliffError(
            f"{failure}: {error.stderr.decode(errors='replace').strip()}"
        ) from error
    except OSError as error:
        raise BayeliffError(f"{failure}: {error}") from error
