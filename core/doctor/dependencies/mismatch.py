"""One thing that the memory says and a manifest contradicts."""

from typing import NamedTuple


class Mismatch(NamedTuple):
    message: str
    subject: str
    old: str = ""
    new: str = ""
    """What to write in place of `old`, if the manifest tells."""
    cause: str = ""
    """What it shares with mismatches of other subjects, such as a Makefile that was rewritten."""
