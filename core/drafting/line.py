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
    corrects: bool = False
    """The user said it to put Claude right."""
    is_a_models: bool = False
    quote: str = ""
    """The words that it rests on."""
    supported: bool | None = True
    """None for a model's line that could not be checked."""
    doubt: str = ""
    """Why it is not supported."""
