"""The status: which file it is, and what kind of file that is."""

from datetime import date
from pathlib import Path
from typing import NamedTuple

from lamina.core.layers.caching import once
from lamina.core.layers.document import Document
from lamina.core.layers.log_order import SESSION_TITLE
from lamina.core.layers.memory import Memory
from lamina.core.text.dates.parse import find_date
from lamina.core.text.headings import topic_of
from lamina.core.text.markdown import Markdown, Section
from lamina.core.text.regex import regex
from lamina.core.workspace.config import StatusMode
from lamina.core.workspace.evidence import status_section
from lamina.core.workspace.layer import Layer

MARKER = "<!-- lamina: status. Rewritten at each wrap-up; removed text goes to .lamina/archive. -->"
CARRIED_OVER = "<!-- lamina: this entry has all that is still open. -->"
_GENERATED = regex(
    r"(?i)\b(?:auto-?generated|generated (?:by|from|file|automatically)|(?:is|automatically) generated|generated:"
    r"|do not (?:hand[- ])?(?:edit|modify)|don't edit|generado (?:por|autom)|autogenerado|no editar|ne pas modifier)"
    r"|@generated|自动生成|禁止手改|请勿手动|自動生成|자동 생성"
)


class Status(NamedTuple):
    """The status in use: a file, or one section of a rules file."""

    document: Document
    start: int
    stop: int
    day: date
    """When it was last changed."""
    commit: str = ""
    """The last that changed it, unless it has been edited since."""

    @property
    def is_section(self) -> bool:
        return self.document.layer is not Layer.STATUS


@once
def status_documents(memory: Memory) -> list[Document]:
    """Return every file of the status layer, the one that is written to first."""
    configured = memory.workspace.configured(Layer.STATUS)
    order = {each.name: position for position, each in enumerate(memory.discovery.statuses)}
    own = memory.own_documents(Layer.STATUS)
    return sorted(own, key=lambda each: (each.path != configured, order.get(each.name, len(order))))


@once
def status_in_use(memory: Memory) -> Status | None:
    """Return the configured status, or else the likeliest."""
    weighed = {each.name: each for each in memory.discovery.statuses if each.is_plausible}
    configured = memory.workspace.configured(Layer.STATUS)
    first = memory.at(configured) if configured else memory.find(next(iter(weighed), ""))
    span = status_section(first.page) if first and first.layer is Layer.RULES else None
    if (document := first if span else next(iter(status_documents(memory)), None)) is None:
        return None
    known = weighed.get(document.name)
    day, commit = (known.day, known.commit) if known else (document.stated_date or document.modified.date(), "")
    return Status(document, *(span or (0, len(document.page.lines))), day, commit)


def current_status(memory: Memory) -> Document | None:
    """Return the status in use, if it has a file to itself."""
    status = status_in_use(memory)
    return status.document if status and not status.is_section else None


def status_path(memory: Memory) -> Path:
    """Return the file that a wrap-up writes the status to, which may not exist yet."""
    status = status_in_use(memory)
    return memory.workspace.configured(Layer.STATUS) or (status.document.path if status else memory.root / "STATUS.md")


def is_laminas(page: Markdown) -> bool:
    """True if the status has Lamina's marker, and so is Lamina's to rewrite."""
    return "<!-- lamina: status" in page.text


def is_generated(page: Markdown) -> bool:
    """True if a notice above the first section says that a program generates this file."""
    first = next((section.start for section in page.sections if section.level > 1), len(page.lines))
    return any(_GENERATED.search(line) for line in page.lines[: min(first, 20)])


def default_mode(page: Markdown) -> StatusMode:
    """Return what a wrap-up does to this status until the user has said otherwise: rewrite, add or leave."""
    if is_laminas(page) or not page.text.strip():
        return StatusMode.REWRITE
    return StatusMode.LEAVE if is_generated(page) else StatusMode.ADD


def log_sections(page: Markdown) -> list[Section]:
    """Return the dated sections of a status that is really a log, and none for any other."""
    main = page.main_sections
    dated = [section for section in main if find_date(section.title) or SESSION_TITLE.search(section.title)]
    undated_topics = [section for section in set(main) - set(dated) if topic_of(section.title)]
    is_log = len(dated) * 2 >= len(main) and (len(dated) > 1 or (dated == main and not _has_a_topic_title(dated)))
    return dated if is_log and not undated_topics else []


def _has_a_topic_title(sections: list[Section]) -> bool:
    """True if a title names a topic, as `Current status (2026-03-02)` does: a state, not a log entry."""
    return any(topic_of(section.title) for section in sections)
