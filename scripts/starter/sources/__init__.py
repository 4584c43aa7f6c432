"""The public corpora behind the starter model: pinned, downloaded and put in one format.

manifest.toml lists them, and docs/sources.md explains it.
"""

from scripts.starter.sources.preparing import prepare

__all__ = ["prepare"]
