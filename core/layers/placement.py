"""Choosing the section of a file that a new rule or fact belongs in."""

import re
from collections.abc import Sequence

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
_MEMORY_BLOCK = regex(r"<!-- lamina:begin.*?<!-- lamina:end -->", re.DOTALL)


def is_warning(text: str) -> bool:
    return bool(_WARNS.search(text))


def fitting_section(page: Markdown, text: str, category: str, general: re.Pattern[str]) -> Section | None:
    """A section named after the subject, else one for pitfalls or one matching `general`, else None."""
    own, subject = keywords(text), keywords(category) - keywords("general lessons learnings memory")
    block = _MEMORY_BLOCK.search(page.text)
    laminas = (
        range(page.text.count("\n", 0, block.start()), page.text.count("\n", 0, block.end())) if block else range(0)
    )
    first = page.main_sections[0].start if page.main_sections else len(page.lines)

    def score(section: Section) -> float:
        title, about = fold(section.title), keywords(section.title)
        items = [item for item in page.items(section.body, section.own_stop) if item.marker]
        takes_a_list = bool(items) or not any(page.items(section.body, section.stop))
        if PITFALL_TITLES.search(title):
            fit = 3.0 if is_warning(text) else 1.0
        else:
            fit = 2.0 if general.search(title) else 0.0
        if about and about & subject:
            fit += 2 + 3 * len(about & subject) / len(about)
        elif about and about <= own and takes_a_list:
            fit += 3.5
        shared = max((len(own & keywords(item.text[:300])) for item in items), default=0)
        return fit and fit + 0.5 * takes_a_list + min(shared, 3) * 0.1

    choices = [s for s in page.sections if s.start >= first and s.start not in laminas and score(s) > 0]
    return max(choices, key=score, default=None)


def with_items(page: Markdown, section: Section | None, new_title: str | None, texts: Sequence[str]) -> str:
    """The text with the items in their section. Without one, they go under `new_title`, or at the end."""
    if section is None and new_title:
        return add_section(page, new_title, bullets(texts))
    return add_items(page, section, texts)
