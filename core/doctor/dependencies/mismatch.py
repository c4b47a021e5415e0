"""One thing that the memory says and a manifest contradicts."""

from typing import NamedTuple


class Mismatch(NamedTuple):
    message: str
    subject: str
    """Mismatches with one subject have one cause."""
    old: str = ""
    new: str = ""
    """What to write in place of `old`, if the manifest tells."""
