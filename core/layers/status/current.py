"""The status: which file it is, and what kind of file that is."""

from datetime import date
from pathlib import Path

from lamina.core.layers.caching import once
from lamina.core.layers.document import Document
from lamina.core.layers.journal.entries import SESSION_TITLE
from lamina.core.layers.memory import Memory
from lamina.core.text.dates.parse import find_date
from lamina.core.text.headings import topic_of
from lamina.core.text.markdown import Markdown, Section
from lamina.core.text.regex import regex
from lamina.core.workspace.config import StatusMode
from lamina.core.workspace.layer import Layer

MARKER = "<!-- lamina: status. Rewritten at each wrap-up; removed text goes to .lamina/archive. -->"
_NAMES = ("status", "estado", "activecontext", "progress", "handoff", "compact", "task")
_GENERATED = regex(
    r"(?i)\b(?:auto-?generated|generated (?:by|from|file|automatically)|(?:is|automatically) generated|generated:"
    r"|do not (?:hand[- ])?(?:edit|modify)|don't edit|generado (?:por|autom)|autogenerado|no editar|ne pas modifier)"
    r"|@generated|自动生成|禁止手改|请勿手动|自動生成|자동 생성"
)


@once
def status_documents(memory: Memory) -> list[Document]:
    """Return every file that could be the status, the likeliest first."""
    configured = memory.workspace.configured(Layer.STATUS)

    def likeliest_first_key(document: Document) -> tuple[bool, int, int, int]:
        stem = document.path.stem.lower()
        kind = next((index for index, name in enumerate(_NAMES) if name in stem), _NAMES.index("handoff"))
        newest = -(find_date(document.name) or date.min).toordinal()
        return document.path != configured, kind, newest, document.name.count("/")

    return sorted(memory.own_documents(Layer.STATUS), key=likeliest_first_key)


def current_status(memory: Memory) -> Document | None:
    return next(iter(status_documents(memory)), None)


def status_path(memory: Memory) -> Path:
    document = current_status(memory)
    return memory.workspace.configured(Layer.STATUS) or (document.path if document else memory.root / "STATUS.md")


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
