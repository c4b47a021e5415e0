"""An exercise's summary: what it taught, in three parts, each of which feeds one section of the skill."""

import re
from collections.abc import Mapping, Sequence
from datetime import date
from enum import StrEnum
from pathlib import Path

from lamina.core.layers.skill import references_folder
from lamina.core.text.editing import bullets
from lamina.core.text.markdown import Markdown, Section
from lamina.core.text.safe_names import safe_part
from lamina.core.text.splice import join_lines
from lamina.core.text.words import fold


class SummaryPart(StrEnum):
    CONCEPTS = "concepts"
    ERRORS = "errors"
    PATTERNS = "patterns"


Summary = Mapping[SummaryPart, Sequence[str]]

_HEADINGS = {
    "en": ("Key concepts", "Errors found", "Patterns learned"),
    "es": ("Conceptos clave", "Errores encontrados", "Patrones aprendidos"),
}
_SKILL_HEADINGS = {
    "en": ("Core Knowledge", "Red Flags", "Teaching Patterns"),
    "es": ("Conocimiento esencial", "Señales de alerta", "Patrones de enseñanza"),
}
# The first of each is the usual name, which wins over the others.
_TITLES = {
    SummaryPart.ERRORS: (
        "red flag|senales de alerta|banderas rojas",
        "error|mistake|pitfall|gotcha|trampa|alerta|fallo",
    ),
    SummaryPart.PATTERNS: (
        "teaching pattern|patrones de ensenanza",
        "pattern|approach|technique|patron|enfoque|tecnica",
    ),
    SummaryPart.CONCEPTS: (
        "core knowledge|conocimientos? (?:esencial|clave|central)",
        "concept|knowledge|conocimiento",
    ),
}


def heading(part: SummaryPart, language: str) -> str:
    """Return the heading of one part of a summary, in this language."""
    return _HEADINGS.get(language, _HEADINGS["en"])[list(SummaryPart).index(part)]


def skill_heading(part: SummaryPart, language: str) -> str:
    """Return the heading of the skill's section that this part of a summary feeds."""
    return _SKILL_HEADINGS.get(language, _SKILL_HEADINGS["en"])[list(SummaryPart).index(part)]


def section_for(page: Markdown, part: SummaryPart) -> Section | None:
    """Return the section of a skill that this part of a summary feeds, or None."""
    usual = [section for section in page.sections if re.search(_TITLES[part][0], fold(section.title))]
    return next(iter(usual or [each for each in page.main_sections if _part_for_heading(each.title) is part]), None)


def summary_path(skill_folder: Path, title: str) -> Path:
    references = references_folder(skill_folder)
    is_spanish = (references / "sesiones").is_dir() or (
        references.name == "referencias" and not (references / "sessions").is_dir()
    )
    folder, prefix = ("sesiones", "Tema") if is_spanish else ("sessions", "Topic")
    return references / folder / safe_part(f"{prefix}_{title.replace('/', ' ')}.md")


def summary_text(title: str, summary: Summary, language: str, day: date) -> str:
    """Format an exercise's summary as Markdown."""
    lines = [f"# {title}", "", f"{'Fecha' if language == 'es' else 'Date'}: {day}"]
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
    return next((part for part, names in _TITLES.items() if re.search("|".join(names), fold(title))), None)
