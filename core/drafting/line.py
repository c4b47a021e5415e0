"""A line of a draft, with where it came from."""

from typing import NamedTuple

from lamina.core.text.headings import Topic


class DraftLine(NamedTuple):
    topic: Topic
    text: str
    session: str | None = None
    block: int | None = None
    """Counted from 1."""
    commit: str | None = None
    weight: int = 1
    """When there are too many lines, those that weigh least go first."""
    corrects: bool = False
    """The user said it to put Claude right."""
    proposal: str = ""
    """The draft in the inbox that it is from."""
