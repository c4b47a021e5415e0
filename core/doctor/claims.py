"""The sentences and code lines of a file that say how the project is today, and so can be checked against it."""

from collections.abc import Iterator
from typing import NamedTuple

from lamina.core.doctor.relied_on import is_installed, is_relied_on
from lamina.core.layers.caching import once
from lamina.core.layers.document import Document
from lamina.core.layers.marks import generated_lines
from lamina.core.layers.memory import Memory
from lamina.core.layers.status.current import current_status, log_sections
from lamina.core.layers.superseded import superseded_lines
from lamina.core.pace import paced
from lamina.core.text.dates.parse import find_date
from lamina.core.text.headings import Topic, topic_of
from lamina.core.text.markdown import BULLET, Kind
from lamina.core.text.paragraphs import paragraphs
from lamina.core.text.regex import regex
from lamina.core.text.sentences import sentences
from lamina.core.workspace.evidence import is_named_for_lessons
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.patterns import is_of_a_memory_bank

_CHECKED = (Layer.RULES, Layer.FACTS, Layer.NOTES, Layer.SKILL, Layer.LEARNINGS)
_LONGEST = 2_000
_QUOTED = regex(r"`[^`]*`|\]\([^()]*\)|(?<!\S)[^\s/]*+/\S*")
_CHECKABLE = regex(r"[`/\d]| run ")
# These words can only silence a check.
_HEDGE = regex(
    r"(?i)\b(?:e\.g|eg|examples?|such as|like|optional\w*"
    r"|(?:if|when|once|unless) (?:\w+ +){0,3}\s*(?:exists?|present|available|missing)"
    r"|will|would|may|planned|future|todo|never|no|not|\w+n['’]t|avoid|instead|removed|deleted|renamed|moved|migrat(?:e|ed|ing)"
    r"|upgrad\w+|replaced|supersed\w+|formerly|previously|old|was|were|used to|legacy|deprecated"
    r"|ejemplos?|exemplos?|exemples?|beispiel\w*|si|nunca|não|pas|jamais|nicht|kein\w*|wenn|elimin\w+"
    r"|borrad\w+|supprim\w+|gelöscht"
    r"|не|нет|если|например)\b|~~|❌|✗|例|不|勿|禁止|如果|旧|删除|削除|廃止|ない|금지|삭제|예:"
)
_NOT_TODAY = regex(
    r"(?i)\b(?:examples?|planned|future|roadmap|proposed|legacy|deprecated|removed|history|changelog|archive[ds]?"
    r"|ejemplos?|exemplos?|exemples?)\b|示例|计划|예시"
)
_TICK_BOX = regex(r"[-*+] \[[ xX]\]")
_LABEL = regex(r"[:：]\**\s*$")


class Claim(NamedTuple):
    """A sentence, or a line of a code block without its comment."""

    document: Document
    lines: range
    """The indexes of its paragraph's lines."""
    text: str
    heading: str
    label: str
    """The line that introduces its list or code block."""
    language: str | None = None
    """Of its code block: empty if the block names none, and None in prose."""

    @property
    def words(self) -> str:
        """The text without its code spans and paths."""
        return _QUOTED.sub(" ", self.text)

    @property
    def may_be_a_warning(self) -> bool:
        """True under a heading such as "Never do this"."""
        return bool(_HEDGE.search(f"{self.heading} {self.label}"))

    def line_of(self, words: str) -> int:
        """Return the number of the line that has these words."""
        return next((index for index in self.lines if words in self.document.page.lines[index]), self.lines[0]) + 1


@once
def pages_to_check(memory: Memory) -> list[Document]:
    """Return the files that agents rely on for how the project is, and that are its owner's to mend."""
    own = (each for layer in _CHECKED for each in memory.own_documents(layer))
    return [
        each
        for each in (*own, *filter(None, [current_status(memory)]))
        if each.is_current and not each.sensitivity.is_restricted and not memory.is_only_read(each)
        if is_relied_on(memory, each) and not is_installed(memory, each)
    ]


def tells_of_today(document: Document) -> bool:
    """True unless a file is a record of its time: lessons, a log, or a dated or bare note."""
    if document.layer in (Layer.RULES, Layer.SKILL):
        return True
    # No session is sent a memory bank's pages or a note without a header, and nothing says that they are kept up.
    is_bare = document.layer is Layer.NOTES and not document.page.meta and document.path.name.lower() != "memory.md"
    if is_bare or (document.layer is not Layer.STATUS and is_of_a_memory_bank(document.name)):
        return False
    is_a_record = document.layer is Layer.LEARNINGS or is_named_for_lessons(document.name) or find_date(document.name)
    return not (is_a_record or document.is_put_away or _NOT_TODAY.search(document.name) or log_sections(document.page))


@once
def claims(document: Document) -> tuple[Claim, ...]:
    """Return what a file asserts. Examples, plans, denials and talk of the past are left out."""
    return tuple(each for each in _all_claims(document) if not _HEDGE.search(each.words))


def _all_claims(document: Document) -> Iterator[Claim]:
    page, heading, label, language = document.page, "", "", ""
    skipped = generated_lines(page) | superseded_lines(page) | _lines_about_another_time(document)
    for lines in paced(paragraphs(page)):
        kind, text = page.kinds[lines[0]], " ".join(page.lines[index].strip() for index in lines)
        if kind is Kind.HEADING:
            heading, label = text.lstrip("# "), ""
        elif kind is Kind.FENCE:
            language = text.rpartition("`" if "`" in text else "~")[2].strip().lower()
        elif kind is Kind.TEXT and not BULLET.match(text) and text[0] != "|":
            label = _QUOTED.sub(" ", text[-200:]) if _LABEL.search(text[-20:]) else ""
        if lines[0] in skipped or _NOT_TODAY.search(label):
            continue
        if kind is Kind.CODE:
            yield Claim(document, lines, text.partition(" #")[0].strip()[:_LONGEST], heading, label, language)
        elif kind in (Kind.TEXT, Kind.HEADING) and _CHECKABLE.search(text) and not _TICK_BOX.match(text):
            yield from (Claim(document, lines, each, heading, label) for each in sentences(text[:_LONGEST]))


def _lines_about_another_time(document: Document) -> set[int]:
    """Return the lines of the sections that are dated, or are about plans, finished work or examples."""
    topics = (Topic.NEXT,) if document.layer is Layer.RULES else (Topic.NEXT, Topic.SHIPPED, Topic.UNCLEAR)
    return {
        index
        for each in document.page.sections
        if each.level > 1 and (topic_of(each.title) in topics or _NOT_TODAY.search(each.title) or find_date(each.title))
        for index in range(each.start, each.stop)
    }
