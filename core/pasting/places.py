"""The places that a pasted answer can fill, and the headings that name them."""

import re
from enum import StrEnum

from lamina.core.layers.summary import SummaryPart
from lamina.core.text.headings import Topic, topic_of
from lamina.core.text.regex import regex
from lamina.core.text.words import fold


class Extra(StrEnum):
    VERDICTS = "verdicts"


Place = Topic | SummaryPart | Extra

_NOUNS: dict[Place, str] = {
    SummaryPart.CONCEPTS: "concepts?|conceptos?|knowledge|conocimientos?|ideas",
    SummaryPart.ERRORS: "errors|errores|mistakes|pitfalls|gotchas|red flags|trampas|fallos|senales de alerta",
    SummaryPart.PATTERNS: "patterns?|patrones|approaches|techniques|strategies|enfoques|tecnicas|estrategias",
    Extra.VERDICTS: "verdicts?|veredictos?",
}
_BEFORE = r"(?:(?:key|core|main|common|my|your|the|useful|teaching|learned|mis|tus|los|las|principales) )*"
_AFTER = (
    r"(?: (?:found|made|learned|learnt|encountered|covered|i|you|we|to avoid|that worked|claves?|esencial(?:es)?"
    r"|(?:encontrad|aprendid|cometid|detectad)[oa]s|comunes|frecuentes|principales|utiles|que cometi(?:ste)?"
    r"|de ensenanza))*"
)
_NAMES = {place: regex(f"{_BEFORE}(?:{nouns}){_AFTER}") for place, nouns in _NOUNS.items()}
_ASIDE = regex(r"[(\[/&,|:]|\s[—–·-]|\s(?:and|y)\s")


def place_named(title: str) -> Place | None:
    """Return the place whose name this title is, apart from numbering, decoration and an afterthought."""
    name = " ".join(re.findall(r"[^\W\d_]+", _ASIDE.split(fold(title[:200]))[0]))
    return next((place for place, names in _NAMES.items() if names.fullmatch(name)), None) or topic_of(title)


def part_mentioned(title: str) -> Place | None:
    """Return the part of a summary that a longer heading speaks of first, as "Mistakes with signs" does."""
    folded = fold(title[:200])
    found = [(at.start(), part) for part in SummaryPart if (at := re.search(rf"\b(?:{_NOUNS[part]}|error)\b", folded))]
    return min(found)[1] if found else None
