"""A lesson: its title, its whole body, its date and its place."""

from datetime import date
from enum import Enum, auto
from typing import NamedTuple

from lamina.core.layers.document import Document
from lamina.core.text.markdown import Kind, Markdown
from lamina.core.text.regex import regex
from lamina.core.text.words import count_words, fingerprint, plain, shorten
from lamina.core.workspace.layer import Layer

LEARN_TAG = regex(r"(?is)\s*(?:[-*]\s+)?\**\[LEARN(?::\s*(?P<inside>[^\]]{1,60}))?\]\**:?\s*(?P<text>.*)")
_CATEGORY = regex(
    r"(?s)\**+(?P<category>(?:`[^`\n]+`|:(?=\S)|[^:：`\n]){1,100}?)\**+(?::\**+\s++|：\s*+)(?P<text>\S.*)"
)
_CORRECTION_LABEL = regex(
    r"(?i)^\W*(?:(?:the )?user correct(?:ed(?: me)?|ion)|correction|corrected|correcci[oó]n"
    r"|el usuario (?:me )?corrigi[oó])\**[:\]][\s*]*(?=\w|`)"
)
_SUMMARY_UNDER_AN_ID = regex(r"\W*[A-Z]{1,5}-[\w-]+\W*\w*\n(?:.*\n){0,12}?#+ Summary\s*\n(.+)")
_LANGUAGE = regex(r"(?<=[`~])[^`~]+$")
_CLOSED = ("applied", "promoted", "accepted", "adopted", "resolved", "rejected", "done", "aplicado", "aplicada")
_TITLE_CHARACTERS = 120


class LessonShape(Enum):
    BLOCK = auto()
    """Worclaude: a frontmatter block and a `**Rule:**` line for each."""
    TAGGED = auto()
    HEADING = auto()
    BULLET = auto()
    PARAGRAPH = auto()
    LINE = auto()
    """A line that starts with its date, and is no list item."""
    ROW = auto()
    FILE = auto()


class Lesson(NamedTuple):
    rule: str
    """What it teaches: its `Rule:` line, or else its heading, or else all of it. Lessons are compared by this."""
    text: str
    """All of it, with its heading's words, its code and its tables."""
    document: Document
    line: int
    stop: int
    """Its last line."""
    shape: LessonShape
    category: str
    date: date | None
    correction: str | None = None
    """What the user said to do instead; empty if the lesson is itself the correction."""
    is_archived: bool = False
    """It stands under a heading such as "Archive"."""

    @property
    def title(self) -> str:
        """Its first line. Where that is only an ID, a date or the first of several fields, its summary or its rule."""
        summary = _SUMMARY_UNDER_AN_ID.match(self.text)
        first = summary[1] if summary else self.text.partition("\n")[0]
        is_telling = any(map(str.isalpha, first)) and (
            self.shape is LessonShape.HEADING or first.startswith(self.rule[:9])
        )
        lines = [first] if is_telling or self.shape is LessonShape.FILE else self.rule.split("\n")
        return shorten(plain(next((each for each in lines if any(map(str.isalpha, each))), first)), _TITLE_CHARACTERS)

    @property
    def item(self) -> str:
        """The whole lesson as the text of one list item: its headings become bold lines."""
        page = Markdown(self.text)
        bold = {section.start: f"**{plain(section.title)}**" for section in page.sections}
        lines = [bold.get(index, line) for index, line in enumerate(page.lines)]
        if self.shape in (LessonShape.HEADING, LessonShape.FILE) and len(lines) > 1:
            lines[0] = f"**{lines[0].replace('**', '')}**"
        fences = [index for index, kind in enumerate(page.kinds) if kind is Kind.FENCE]
        kept = [line for index, line in enumerate(lines) if line.strip() or page.is_fenced(index)]
        if len(fences) % 2:  # code that is left open would take in whatever follows the item
            opening = lines[fences[-1]]
            kept = kept[:-1] if fences[-1] == len(lines) - 1 else [*kept, _LANGUAGE.sub("", opening)]
        return "\n".join(kept)

    @property
    def is_raw(self) -> bool:
        """True if it is in the learnings, and so has not been made permanent."""
        return self.document.layer is Layer.LEARNINGS

    @property
    def is_closed(self) -> bool:
        """True if the lesson's own header or place says that it has been dealt with."""
        status = self.document.page.meta.get("status", "").lower()
        return self.is_archived or (self.shape is LessonShape.FILE and status in _CLOSED)

    @property
    def key(self) -> str:
        """A fingerprint of the lesson's rule, the same for its repeats."""
        return fingerprint(self.rule)


def split_tag(text: str, most_words: int = 4) -> tuple[str | None, str]:
    """Split `[LEARN:tests] …` or `[LEARN] Tests: …` into category and rule. Other text has no category."""
    tagged = LEARN_TAG.match(text)
    if not tagged:
        return None, text
    if tagged["inside"]:
        return tagged["inside"].strip(), tagged["text"]
    named = _CATEGORY.match(tagged["text"])
    if named and count_words(named["category"]) <= most_words:
        return named["category"].replace("`", "").strip(), named["text"]
    return None, tagged["text"]


def without_correction_label(text: str) -> str:
    """Strip a leading label such as `Correction:` or `User corrected me:` from the text."""
    return _CORRECTION_LABEL.sub("", text)
