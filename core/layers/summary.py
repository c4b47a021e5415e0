"""An exercise's summary: what it taught, in three parts, which become one topic of the skill."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from enum import StrEnum
from pathlib import Path

from lamina.core.layers.skill import references_folder
from lamina.core.layers.skill_words import skill_words
from lamina.core.text.editing import bullets
from lamina.core.text.markdown import Markdown
from lamina.core.text.safe_names import safe_part
from lamina.core.text.splice import join_lines
from lamina.core.text.words import fold


class SummaryPart(StrEnum):
    CONCEPTS = "concepts"
    ERRORS = "errors"
    PATTERNS = "patterns"


Summary = Mapping[SummaryPart, Sequence[str]]

_TITLES = {
    SummaryPart.ERRORS: "red flag|banderas rojas|error|mistake|pitfall|gotcha|trampa|alerta|fallo",
    SummaryPart.PATTERNS: "pattern|approach|technique|patron|enfoque|tecnica",
    SummaryPart.CONCEPTS: "concept|knowledge|conocimiento",
}


def heading(part: SummaryPart, language: str) -> str:
    """Return the heading of one part of a summary, in this language."""
    words = skill_words(language)
    return (words.concepts, words.errors, words.patterns)[list(SummaryPart).index(part)]


def summary_path(skill_folder: Path, title: str) -> Path:
    references = references_folder(skill_folder)
    is_spanish = (references / "sesiones").is_dir() or (
        references.name == "referencias" and not (references / "sessions").is_dir()
    )
    folder, prefix = ("sesiones", "Tema") if is_spanish else ("sessions", "Topic")
    return references / folder / safe_part(f"{prefix}_{title.replace('/', ' ')}.md")


def summary_text(title: str, summary: Summary, language: str, day: date) -> str:
    """Format an exercise's summary as Markdown."""
    lines = [f"# {title}", "", f"{skill_words(language).date}: {day}"]
    for part in (part for part in SummaryPart if summary.get(part)):
        lines += ["", f"## {heading(part, language)}", "", *bullets(summary[part])]
    return join_lines(lines)


def summary_in(page: Markdown) -> dict[SummaryPart, list[str]]:
    """Return the items under each of a summary's headings."""
    found: dict[SummaryPart, list[str]] = {part: [] for part in SummaryPart}
    for section in page.main_sections:
        if part := _part_for_heading(section.title):
            found[part] += [item.text for item in page.items(section.body, section.stop)]
    return found


def _part_for_heading(title: str) -> SummaryPart | None:
    return next((part for part, names in _TITLES.items() if re.search(names, fold(title))), None)
