"""Chooses the section of a file that a new rule or fact belongs in."""

import re
from collections.abc import Sequence
from functools import lru_cache

from lamina.core.layers.marks import generated_lines
from lamina.core.text.editing import add_items, add_section, bullets
from lamina.core.text.markdown import Markdown, Section
from lamina.core.text.regex import regex
from lamina.core.text.words import fold, keywords

_WARNS = regex(
    r"(?i)\b(?:never|don'?t|do not|avoid|beware|careful|fails?|breaks?|bugs?|errors?|mistakes?|wrong|crash\w*|silently"
    r"|nunca|no|evita\w*|cuidado|falla|rompe)\b"
)
PITFALL_TITLES = regex(r"gotcha|pitfall|red flag|mistake|trap|warning|caveat|avoid|errores|trampa|alerta|evitar")
RULE_TITLES = regex(
    r"\brules?\b|convention|guideline|principle|non-negotiable|standard|reglas|convenci|norma|约定|规则|规范"
)
KNOWLEDGE_TITLES = regex(r"knowledge|concept|conocimiento|lessons|learn|notes")


_FIRM_TITLES = regex(r"critical|hard rules|non-negotiable|golden|criticas|innegociables")
_FORBIDS = regex(r"(?i)\W*(?:never|don'?t|do not|avoid|beware|watch out|nunca|no |evita|cuidado)")
_DEMANDS = regex(r"(?i)\W*(?:never|always|nunca|siempre)\b")
_NO_SUBJECT = keywords(
    "general lessons learnings memory rules conventions guidelines standards notes project key important critical "
    "common "
    "reglas convenciones notas proyecto"
)


def is_warning(text: str) -> bool:
    """True if the text warns against something, by words such as "never" or "fails" in it."""
    return bool(_WARNS.search(text))


def fitting_section(page: Markdown, text: str, category: str, general: re.Pattern[str]) -> Section | None:
    """Return the best section: one named after the subject, else one for pitfalls or matching `general`."""
    own, subject = keywords(text), keywords(category) - _NO_SUBJECT
    laminas = generated_lines(page)
    first = page.main_sections[0].start if page.main_sections else len(page.lines)

    def how_well_section_fits(section: Section) -> float:
        title, about = fold(section.title), keywords(section.title)
        items = [item for item in page.items(section.body, section.own_stop) if item.marker]
        takes_a_list = bool(items) or not any(page.items(section.body, section.stop))
        if _FIRM_TITLES.search(title) and _DEMANDS.match(text):
            fit = 3.4
        elif PITFALL_TITLES.search(title):
            fit = 3.0 if is_warning(text) else 1.0
        else:
            fit = 2.0 if general.search(title) else 0.0
        if about and about & subject:
            fit += 2 + 3 * len(about & subject) / len(about)
        elif about and about <= own and takes_a_list:
            fit += 3.5
        shared = max((len(own & keywords(item.text[:300])) for item in items), default=0)
        return fit and fit + 0.5 * takes_a_list + min(shared, 3) * 0.1

    choices = [s for s in page.sections if s.start >= first and s.start not in laminas and how_well_section_fits(s) > 0]
    return max(choices, key=how_well_section_fits, default=None)


def section_about(page: Markdown, text: str, category: str) -> Section | None:
    """Return a section that clearly fits: one named after the subject, or for pitfalls or firm rules."""
    own = keywords(text)
    subject = keywords(category) - _NO_SUBJECT
    for section, about in _list_sections(page):
        title = fold(section.title)
        if (about and (about & subject if len(about) < 3 else about <= subject)) or (about and about <= own):
            return section
        if (PITFALL_TITLES.search(title) and _FORBIDS.match(text)) or (
            _FIRM_TITLES.search(title) and _DEMANDS.match(text)
        ):
            return section
    return None


@lru_cache(maxsize=8)
def _list_sections(page: Markdown) -> list[tuple[Section, frozenset[str]]]:
    """Return the sections that hold a list or nothing yet, each with the subject words of its title."""
    first, laminas = page.main_sections[0].start if page.main_sections else 0, generated_lines(page)
    return [
        (section, keywords(section.title) - _NO_SUBJECT)
        for section in page.sections
        if section.start >= first and section.start not in laminas
        if any(item.marker for item in page.items(section.body, section.own_stop))
        or not any(page.items(section.body, section.stop))
    ]


def with_items(page: Markdown, section: Section | None, new_title: str | None, texts: Sequence[str]) -> str:
    """Return the text with the items added to their section; without one, under `new_title` or at the end."""
    if section is None and new_title:
        return add_section(page, new_title, bullets(texts))
    return add_items(page, section, texts)
