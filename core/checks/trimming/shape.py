"""Tells reference text from standing rules, by the shape of its lines."""

from collections import Counter
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from lamina.core.messages import to_translate
from lamina.core.text.markdown import BULLET, Kind, Markdown
from lamina.core.text.regex import regex
from lamina.core.text.tokens import estimate


class Need(IntEnum):
    """How much every session needs a text, from least to most."""

    REFERENCE = 0
    FOR_SOME_PATHS = 1
    UNCLEAR = 2
    STANDING = 3


class Shape(NamedTuple):
    """What most of a text looks like."""

    name: str
    need: Need


TABLE = Shape(to_translate("table"), Need.REFERENCE)
TREE = Shape(to_translate("file tree"), Need.REFERENCE)
CODE = Shape(to_translate("code"), Need.REFERENCE)
CATALOGUE = Shape(to_translate("catalogue"), Need.REFERENCE)
COMMANDS = Shape(to_translate("commands"), Need.UNCLEAR)
STEPS = Shape(to_translate("steps"), Need.UNCLEAR)
LIST = Shape(to_translate("list"), Need.UNCLEAR)
PROSE = Shape(to_translate("prose"), Need.UNCLEAR)
RULES = Shape(to_translate("rules"), Need.STANDING)

_REFERENCE_FROM = 0.6
_RULES_FROM, _NO_REFERENCE_FROM = 0.3, 0.15
_LENGTH_OF_AN_ORDER = 160
_ENTRIES_OF_A_CATALOGUE = 6
_SHELLS = ("bash", "sh", "shell", "zsh", "console", "powershell", "pwsh", "ps1", "cmd", "bat")
_BRANCH = regex(r"[├└│┌┐┘]|[|`+]-- |^\s*[\w.@\[\]()-]+/(?:\s|$)")
# A path or a name with what it is; a short label in bold; a feature that is ticked off.
_ENTRY = regex(
    r"\**(?:`[^`]{1,90}`|\[[^\]]{1,90}\]\([^)]*\)|[\w.-]*[./_][\w./-]+)\**\s*[-–—:：→=(（,]|`[^`\s]*[./][^`\s]*` [A-Z`]"
    r"|\*\*[^*]{1,30}(?:[:：]\*\*|\*\*\s*[-–—:：(]).{0,160}$|[✅✓✔☑]"
)
# The one test that goes by words. It only ever keeps a text in the rules.
_ORDER = regex(
    r"(?i)\b(?:must|never|always|should|do not|don['’]t|avoid|prefer|forbidden|mandatory"
    r"|nunca|siempre|sempre|jamais|toujours|debes?|deve|niemals|immer|muss|никогда|всегда|нельзя)\b"
    r"|^[\W\d]*+(?:use|run|keep|write|make|check|read|follow|ask|no|if|when|before|after)\b(?![*`:])"
    r"|必须|必須|禁止|不要|不得|严禁|务必|必ず|しない|こと。?$|반드시|금지|[❌⛔🚫]"
)


def shape_of(page: Markdown, start: int, stop: int) -> Shape:
    """Return the shape that most of these lines' tokens have. A fair share of orders makes it rules."""
    blocks = list(_blocks(page, start, stop))
    is_catalogue = sum(shape is CATALOGUE for shape, _ in blocks) >= _ENTRIES_OF_A_CATALOGUE
    tokens: Counter[Shape] = Counter()
    for shape, text in blocks:
        tokens[LIST if shape is CATALOGUE and not is_catalogue else shape] += estimate(text)
    reference = [shape for shape in tokens if shape.need is Need.REFERENCE]
    if tokens[RULES] > _RULES_FROM * tokens.total():
        return RULES
    has_few_orders = tokens[RULES] <= _NO_REFERENCE_FROM * tokens.total()
    if has_few_orders and sum(tokens[shape] for shape in reference) > _REFERENCE_FROM * tokens.total():
        return max(reference, key=tokens.__getitem__)
    return max((COMMANDS, STEPS, LIST, PROSE), key=lambda shape: (tokens[shape], shape is PROSE))


def _blocks(page: Markdown, start: int, stop: int) -> Iterator[tuple[Shape, str]]:
    """Yield each code block, and each other line of text, with its shape."""
    index, around = start, PROSE
    while index < stop:
        line, end = page.lines[index], index + 1
        if page.kinds[index] is Kind.FENCE:
            end = next((at for at in range(end, stop) if page.kinds[at] is Kind.FENCE), stop - 1) + 1
            yield _shape_of_code(line, page.lines[index + 1 : end - 1]), "\n".join(page.lines[index:end])
        elif page.kinds[index] in (Kind.TEXT, Kind.CODE) and line.strip():
            around = _shape_of_line(line, around)
            # One "never" in a long description does not make all of it an order.
            ordered = _LENGTH_OF_AN_ORDER * len(_ORDER.findall(line))
            yield from ((RULES, line[:ordered]), *([(around, line[ordered:])] if line[ordered:] else []))
        index = end


def _shape_of_code(fence: str, lines: list[str]) -> Shape:
    if sum(bool(_BRANCH.search(line)) for line in lines) * 3 > len(lines):
        return TREE
    return COMMANDS if fence.strip().lstrip("`~ ").lower() in _SHELLS else CODE


def _shape_of_line(line: str, before: Shape) -> Shape:
    bullet = BULLET.match(line)
    text = line[bullet.end() :] if bullet else line.strip()
    if text.startswith("|"):
        return TABLE
    if line[0].isspace() and before is not PROSE and not (bullet and _ENTRY.match(text)):
        return before
    if bullet and bullet[2][0].isdigit():
        return STEPS
    return CATALOGUE if _ENTRY.match(text) or (bullet and bullet[3]) else LIST if bullet else PROSE
