"""Reads a file's sensitivity tag, in the forms that people type. A doubtful tag never makes a file more public."""

import re
from collections.abc import Iterator
from enum import IntEnum
from typing import NamedTuple

from lamina.core.text.markdown import Kind, Markdown
from lamina.core.text.regex import regex


class Sensitivity(IntEnum):
    PUBLIC = 0
    INTERNAL = 1
    SENSITIVE = 2
    PRIVATE = 3
    UNREADABLE = 4
    SECRET = 5

    @property
    def is_restricted(self) -> bool:
        return self > Sensitivity.INTERNAL


class Tag(NamedTuple):
    """One tag in a text, with the place of the word that gives its level."""

    level: Sensitivity
    line: int
    start: int
    stop: int
    form: str = "value"
    """`value` as in `sensitivity: PRIVATE`, `flag` as in `private: true`, `item` as in `tags: [private]`."""


TAGS = tuple(level.name for level in Sensitivity if level is not Sensitivity.UNREADABLE)
STEMS = ("sensi", "priv", "secret", "confiden", "restri", "vertraulich", "geheim", "sensív", "classif", "clasif")
"""Every tag has one of these, in any case."""

_LEVELS = {
    Sensitivity.SECRET: "secret[oae]?|geheim",
    Sensitivity.PRIVATE: "privat[eoa]?|privad[oa]|privée?",
    Sensitivity.SENSITIVE: "sensitive|sensible|sensível|confiden[tc]ial|confidentiel(?:le)?|vertraulich|restricted"
    "|restringid[oa]",
}
_WORD = rf"(?:(?:top|strictly|highly|company|muy|estrictamente|streng)[ _-])?(?:{'|'.join(_LEVELS.values())})(?![^\W_])"
_NAMES_THE_TAG = (
    r"(?:(?:data|nivel de)[ _-])?(?:sensitivity|sensibilidade?|sensibilit[éeà]|confidentiality|confidencialidade?"
    r"|confidentialité|vertraulichkeit)(?:[ _-](?:level|label|tag))?"
)
_MAY_NAME_IT = r"(?:(?:data|security)[ _-])?(?:classification|clasificaci[oó]n|privacy|privacidad)(?:[ _-]level)?"
_KEYS = {
    "tag": _NAMES_THE_TAG,
    "like": _MAY_NAME_IT,
    "access": "visibility|visibilidad|access|acceso|security",
    "list": "tags?|labels?|etiquetas?",
    "flag": rf"(?:is[_-]?)?{_WORD}",
}
_KEY = "|".join(f"(?P<{name}>{pattern})" for name, pattern in _KEYS.items())
_FIELD = regex(rf"""(?i)(?:^\W*?|<!--\s*+|[{{,|·]\s*+\W{{0,3}}?)_{{0,2}}(?:{_KEY})["'*_`]*+\s*+(?:::?|[=：|]|[-–—] )""")
_LABEL = regex(rf"(?i)\W*+(?:{_NAMES_THE_TAG}|{_MAY_NAME_IT})\W*+")
_FIRST = regex(rf"(?i)[\W_]*+({_WORD})")
_ALONE = regex(rf"(?i)[\W_]*+({_WORD})[\"'*_`\]]*+\s*+(?:$|[|(,.·–—#]|-[ -])")
_ITEM = regex(rf"(?i)(?:^|[\s,\[])[\"'`]?(#?(?:\w+[/:])?{_WORD})[\"'`]?(?=$|[\s,\]])")
_YES = regex(r"(?i)[\s\"'*_`]*+(true|yes|on|1|s[ií]|oui|ja)[\"'*_`]*+\s*+(?:$|[|,}#]|-->)")
_BANNER = regex(rf"[\W_]*+((?i:{_WORD}))[*_\])]*+(?:[\W_]*$|\s*+[-–—:,.]\s++\W*(?i:do not|don't|not for|no |internal))")
_IN_A_TITLE = regex(rf"[(\[]((?i:{_WORD}))[)\]]")
_HASHTAGS = regex(r"(?:#[\w/-]++\s*+)++")
_OPEN = regex(r"(?i)intern[oa]l?|interne?|p[úu]blic[oa]|publique|öffentlich")
_OPENING_LINES = 10
_PREAMBLE_LINES = 40
_BROKEN_HEADER_LINES = 400


def may_be_tagged(text: str) -> bool:
    """True if the text has a word that a tag could be made of. This quick check spares parsing most texts."""
    return any(map(text.lower().__contains__, STEMS))


def sensitivity_of(page: Markdown) -> Sensitivity:
    """Return the strictest tag in a file, or INTERNAL if it has none."""
    return max((tag.level for tag in tags_in(page)), default=Sensitivity.INTERNAL)


def sensitivity_of_text(text: str) -> Sensitivity:
    """Return the strictest tag in a text. One with no word of a tag is not even parsed."""
    return sensitivity_of(Markdown(text)) if may_be_tagged(text) else Sensitivity.INTERNAL


def with_its_own_tag(text: str, level: Sensitivity) -> Sensitivity:
    """Return the level to store a text at: the one that was asked for, unless the text has a stricter tag."""
    own = sensitivity_of(Markdown(text.strip()))
    return max(level, Sensitivity.PRIVATE if own is Sensitivity.UNREADABLE else own) if own.is_restricted else level


def level_named(word: str) -> Sensitivity | None:
    """Return the level that a word such as `confidential` or `privado` stands for."""
    if not re.fullmatch(_WORD, word, re.IGNORECASE):
        return None
    return next(level for level, words in _LEVELS.items() if re.search(f"(?:{words})$", word, re.IGNORECASE))


def tags_in(page: Markdown) -> Iterator[Tag]:
    """Yield the tags in any header, in the lines around the title, and on a line of their own outside code.

    Lines are read directly, not through YAML, so that a broken header or a repeated key still counts.
    """
    if not may_be_tagged(page.text):
        return
    damaged, first = _damaged_header(page), _first_nonblank_line(page, page.body_start)
    is_json = bool(damaged) and page.lines[first].lstrip().startswith("{")
    # What follows the title's own text is about the subject, where `Private: yes` describes something else.
    body = next((each.start for each in page.sections if each.start > first), len(page.lines))
    preamble = range(first, min(body, first + _PREAMBLE_LINES))
    for index, (line, kind) in enumerate(zip(page.lines, page.kinds, strict=True)):
        if kind is Kind.HEADER:
            yield from _tags_in_header_line(page, index)
        elif index in damaged:
            found = _tags_in_header_line(page, index, only_by_name=is_json)
            yield from (tag._replace(level=max(tag.level, Sensitivity.INTERNAL)) for tag in found)
        elif not page.is_fenced(index) and may_be_tagged(line):
            yield from _tags_in_text_line(page, index, index < first + _OPENING_LINES, index in preamble)


def _tags_in_header_line(page: Markdown, index: int, *, only_by_name: bool = False) -> Iterator[Tag]:
    line = page.lines[index]
    for field in _FIELD.finditer(line):
        if field["tag"] and field[0][-1] in ":=：":
            value = line[field.end() :].strip() or " ".join(page.lines[index + 1 : index + 2])
            yield Tag(_level_of_header_value(value), index, field.end(), len(line))
        elif not only_by_name and not field.start() and not line.lstrip().startswith("#"):
            yield from _tags_by_other_key(page, index, field)


def _tags_in_text_line(page: Markdown, index: int, is_opening: bool, is_preamble: bool) -> Iterator[Tag]:
    line, is_heading = page.lines[index], page.kinds[index] is Kind.HEADING
    for field in _FIELD.finditer(line):
        if field["tag"] and (is_opening or is_preamble):
            yield from _tag_from_match(_FIRST.match(line, field.end()), index)
        elif field["tag"] or field["like"]:
            # Further down, an item or a row is one of many things that the file describes.
            stands_alone = field["tag"] and not field.start() and not re.match(r"\s|[-*+] |[|`]", line)
            if is_preamble or stands_alone or (is_heading and is_opening):
                yield from _tag_from_match(_ALONE.match(line, field.end()), index)
        elif is_preamble and not field["access"] and not field.start() and line[0] not in " \t\"'`":
            yield from _tags_by_other_key(page, index, field)
    if is_opening or is_preamble:
        yield from _tags_under_label(page, index)
    if is_preamble and is_heading:
        yield from (
            tag for tag in _tag_from_match(_IN_A_TITLE.search(line), index) if line[tag.start : tag.stop].isupper()
        )
    elif is_preamble and _HASHTAGS.fullmatch(line):
        yield from _tags_in_list(line, index, 0)
    elif is_preamble and (banner := _BANNER.match(line)) and not re.match(r"\s|[-*+] |[|`]", line):
        yield from _tag_from_match(banner if banner[1].isupper() or line.startswith(("**", "> **")) else None, index)


def _tags_by_other_key(page: Markdown, index: int, field: re.Match[str]) -> Iterator[Tag]:
    """Yield the tags under keys such as `private:`, `tags:` or `visibility:`. Only a restricting word counts."""
    line = page.lines[index]
    if field["flag"]:
        level = level_named(re.sub(r"(?i)^is[_-]?", "", field["flag"]))
        if level and (yes := _YES.match(line, field.end())):
            yield Tag(level, index, *yes.span(1), "flag")
    elif field["list"]:
        yield from _tags_in_list(line, index, field.end())
        for below in range(index + 1, len(page.lines)) if not line[field.end() :].strip() else ():
            if not page.lines[below].lstrip().startswith("- "):
                break
            yield from _tags_in_list(page.lines[below], below, page.lines[below].index("-") + 1)
    else:
        yield from _tag_from_match(_ALONE.match(line, field.end()), index)


def _tags_in_list(line: str, index: int, start: int) -> Iterator[Tag]:
    """Yield a tag for each list item that is a restricting word and no more: `private`, but not `private equity`."""
    rest = line[start:]
    for item in _ITEM.finditer(rest):
        before, after = rest[: item.start(1)].rstrip(" \t\"'`*"), rest[item.end(1) :].lstrip(" \t\"'`")
        if item[1].startswith("#") or (before[-1:] in ",[" and after[:1] in ",]#|"):
            level = level_named(re.split("[#/:]", item[1])[-1]) or Sensitivity.UNREADABLE
            yield Tag(level, index, start + item.start(1), start + item.end(1), "item")


def _tags_under_label(page: Markdown, index: int) -> Iterator[Tag]:
    """Yield the tag under the heading `Sensitivity`, or in that column of a table with one row."""
    label, lines = page.lines[index], page.lines
    if "|" not in label:
        below = _first_nonblank_line(page, index + 1)
        if _LABEL.fullmatch(label) and below < len(lines) and not lines[below].startswith(("- ", "* ")):
            yield from _tag_from_match(_ALONE.match(lines[below]), below)
    elif ["|" in line for line in [*lines[index + 1 : index + 4], ""]][:3] == [True, True, False]:
        cells = zip(label.split("|"), re.finditer(r"(?:^|(?<=\|))[^|]*", lines[index + 2]), strict=False)
        for cell in (cell for name, cell in cells if _LABEL.fullmatch(name)):
            yield from _tag_from_match(_ALONE.match(lines[index + 2], *cell.span()), index + 2)


def _tag_from_match(found: re.Match[str] | None, index: int) -> Iterator[Tag]:
    if found:
        yield Tag(level_named(found[1]) or Sensitivity.UNREADABLE, index, *found.span(1))


def _level_of_header_value(value: str) -> Sensitivity:
    bare = re.sub(r"\s#.*", "", value).strip(" \t\"'*,}")
    if bare.upper() in TAGS:
        return Sensitivity[bare.upper()]
    if _OPEN.fullmatch(bare):
        return Sensitivity.INTERNAL
    is_secret = re.search(rf"(?i)\b(?:{_LEVELS[Sensitivity.SECRET]})\b", bare)
    return Sensitivity.SECRET if is_secret else _level_of_synonym(bare)


def _level_of_synonym(word: str) -> Sensitivity:
    """Return the level for a synonym in a header. `confidential` is ambiguous, so it is left for the doctor."""
    level = level_named(word)
    return level if level and not word.lower().startswith("confiden") else Sensitivity.UNREADABLE


def _first_nonblank_line(page: Markdown, start: int) -> int:
    return next((index for index in range(start, len(page.lines)) if page.lines[index].strip()), start)


def _damaged_header(page: Markdown) -> range:
    """Return the lines of something that opens like a header at the top of the file, but does not parse as one."""
    first = _first_nonblank_line(page, 0)
    if page.kinds[first] is Kind.HEADER or not page.lines[first].strip().startswith(("---", "+++", "{")):
        return range(0)
    limit = min(len(page.lines), first + _BROKEN_HEADER_LINES)
    closing = (i for i in range(first + 1, limit) if page.lines[i].strip() in ("---", "+++", "}"))
    return range(first, next(closing, limit))
