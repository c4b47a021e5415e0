"""One thing that can be recalled."""

import zlib
from typing import NamedTuple

from lamina.core.messages import to_translate, tr

LESSON, GLOBAL_LESSON, FACT, NOTE, DECISION, RULE = "lesson", "global lesson", "fact", "note", "decision", "rule"
PASSAGE = "passage"
"""A section with a heading such as "Gotchas", in a document that is about something else."""
_AT_A_PLACE = {
    LESSON: to_translate("the lesson at {place}"),
    GLOBAL_LESSON: to_translate("the global lesson at {place}"),
    FACT: to_translate("the fact at {place}"),
    NOTE: to_translate("the note at {place}"),
    DECISION: to_translate("the decision at {place}"),
    RULE: to_translate("the rule at {place}"),
    PASSAGE: to_translate("the passage at {place}"),
}
_KINDS = {
    LESSON: to_translate("lesson"),
    GLOBAL_LESSON: to_translate("global lesson"),
    FACT: to_translate("fact"),
    NOTE: to_translate("note"),
    DECISION: to_translate("decision"),
    RULE: to_translate("rule"),
    PASSAGE: to_translate("passage"),
}
LONGEST_QUOTED = 1_200
"""The most characters that fit with one prompt, beside the opening words and a source."""


class Weights(NamedTuple):
    """What one term adds to the score of whatever has it."""

    in_texts: dict[int, float]
    """By each recallable's number."""
    in_files: dict[int, float]
    """By each recallable's `file_number`."""


class Recallable(NamedTuple):
    """A lesson, fact, note, decision, rule or passage, with its credentials masked."""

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
    def file_number(self) -> int:
        """A checksum of its file's name."""
        return zlib.crc32(self.name.encode("utf-8", "replace"))

    @property
    def place(self) -> str:
        return f"{self.name}:{self.line}"

    @property
    def kind_label(self) -> str:
        """Its kind, in the user's language."""
        return tr(_KINDS[self.kind])

    @property
    def label(self) -> str:
        """Its name in the history. It has none of its words, which would outlast a tag that the file gets later."""
        return tr(_AT_A_PLACE[self.kind], place=self.place)
