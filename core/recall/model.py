"""One thing that can be recalled."""

from collections.abc import Mapping
from typing import NamedTuple

LESSON, GLOBAL_LESSON, FACT, NOTE, DECISION, RULE = "lesson", "global lesson", "fact", "note", "decision", "rule"
LONGEST_QUOTED = 1_200
"""The most characters that fit with one prompt, beside the opening words and a source."""

Postings = Mapping[str, Mapping[int, float]]
"""For each term, its weight in each recallable that has it, by that one's number."""


class Recallable(NamedTuple):
    """A lesson, fact, note, decision or rule, with its credentials masked."""

    key: str
    """A fingerprint of what it says, which stays the same when it moves."""
    kind: str
    title: str
    text: str
    """All of it."""
    name: str
    """Its file: relative to the project, or absolute for a global lesson."""
    line: int
    stop: int
    """Its last line."""
    day: str
    """Its ISO date, if it has one."""
    is_reviewed: bool
    """It is in a place that a person keeps, and not in one that an agent writes to unasked."""

    @property
    def is_quoted(self) -> bool:
        """False if it is too long to be sent whole, with a quotation mark before each line."""
        return len(self.text) + 2 * self.text.count("\n") <= LONGEST_QUOTED

    @property
    def place(self) -> str:
        return f"{self.name}:{self.line}"

    @property
    def label(self) -> str:
        """Its name in the history. It has none of its words, which would outlast a tag that the file gets later."""
        return f"the {self.kind} at {self.place}"
