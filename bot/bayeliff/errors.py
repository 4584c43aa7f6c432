"""The one kind of error that is meant for people."""


class BayeliffError(Exception):
    """A problem the user can act on. Every interface shows its message as it is."""
