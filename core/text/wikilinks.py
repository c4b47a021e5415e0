"""`[[Links]]` between notes, and the relation that the words before one give it."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from lamina.core.text.markdown import Kind, Markdown
from lamina.core.text.regex import regex
from lamina.core.text.words import fold, word_set

PLAIN = "link"
"""The kind of a link that names no relation."""

# Code spans are matched first, so that they are passed over. So are `xs[[1]]`, `[[ -f x ]]` and `[[1]](url)`.
_LINK = regex(
    r"(?P<ticks>`{1,8})[^`]*+(?P=ticks)"
    r"|(?<![A-Za-z0-9\])\\\[])\[\[(?P<target>[^\s\[\]|#\"'$:](?:[^\[\]|#$]{0,200}?[^\s\[\]|#$\\])??) ?"
    r"(?:#[^\[\]|]{0,200}?)?(?:\\?\|(?P<label>[^\[\]]{0,200}))?\]\](?![(\]])"
)
_NO_NOTE = regex(r"(?i)[\d\s.,+-]*,[\d\s.,+-]*$|\d{1,3}$|\W*$|.*\.(?:png|jpe?g|gif|svg|webp|pdf|mp[34]|mov|canvas)$")
_WORD = regex(r"[^\W_]+\+*")
_FIELD = regex(r"[\s>]*(?:[-*+]\s+)?\**([^\W\d][\w -]{0,28}?)\**(::?\**|(?=\s))\s*(?=\[\[)")
_KEY = regex(r"""["']?([^\W\d][\w -]*+)["']?\s*:""")
_BETWEEN = regex(r"""(?:[\s,;&"']|\band\b|\by\b)*$""")
_VERB = regex(
    r"(?i)(?P<not>(?:\bnot|n't|\bnever|\bno longer|\bno) (?:\w+ )?)?\b(?P<verb>depends? on|depende de|rel(?:y|ies) on"
    r"|requires|needs|uses|calls|reads|imports|extends|implements|supersedes|replaces|blocks|owns|runs on|part of"
    r"|belongs to|works (?:on|at|with)|(?:used|required|needed|called|owned|blocked|superseded|replaced) by)"
    r"(?: (?:the|a|an|our|el|la))? $"
)
_SAME = {"depend_on": "depends_on", "depende_de": "depends_on", "rely_on": "relies_on"}
_NO_RELATION = word_set(
    "see see_also also link links ver note notes todo example title name description summary tags relations"
)


class WikiLink(NamedTuple):
    line: int
    start: int
    stop: int
    """Where its target stands in the line."""
    target: str
    kind: str = PLAIN


def name_key(name: str) -> str:
    """Normalise a note's name, so that `Glaze stock`, `glaze_stock` and `glaze-stock` are equal."""
    return "-".join(_WORD.findall(fold(name))) or name


def relation_name(words: str) -> str:
    """Normalise a relation's words, such as "Depends on", to `depends_on`, or to `link` if they name none."""
    name = "_".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", words).lower()))
    return PLAIN if not name or name in _NO_RELATION else _SAME.get(name, name)


def wikilinks_in(page: Markdown) -> Iterator[WikiLink]:
    key = ""
    for index, line in enumerate(page.lines if "[[" in page.text else ()):
        kind = page.kinds[index]
        if kind is Kind.HEADER and (named := _KEY.match(line.lstrip())):
            key = named[1]
        if "[[" in line and kind in (Kind.TEXT, Kind.HEADING, Kind.HEADER):
            for link in links_on(line, index + 1):
                yield link._replace(kind=relation_name(key)) if kind is Kind.HEADER else link


def links_on(line: str, number: int = 1) -> Iterator[WikiLink]:
    """Yield the wikilinks on one line, each with its relation."""
    kind, position, spaced = PLAIN, 0, line.replace("\xa0", " ")
    for match in _find_note_links(line):
        if not position or not _BETWEEN.match(line, position, match.start()):  # a list shares its first link's kind
            kind = _relation_before(spaced, match.start())
        position = match.end()
        yield WikiLink(number, match.start("target"), match.end("target"), match["target"], kind)


def as_words(text: str, is_hidden: Callable[[str], bool] = lambda _: False) -> str:
    """Replace each wikilink in a text by its label, or by "…" if its target is hidden."""
    for match in reversed(list(_find_note_links(text))) if "[[" in text else ():
        words = "…" if is_hidden(match["target"]) else match["label"] or match["target"]
        text = text[: match.start()] + words + text[match.end() :]
    return text


def _find_note_links(line: str) -> Iterator[re.Match[str]]:
    return (match for match in _LINK.finditer(line) if match["target"] and not _NO_NOTE.match(match["target"]))


def _relation_before(line: str, start: int) -> str:
    """Return the relation that the words before a link give it: `depends_on`, `Owner:`, `owner::` or a verb."""
    field = _FIELD.match(line)
    if field and field.end() == start and ("_" in field[1] or (field[2] and field[1].count(" ") < 3)):
        return relation_name(field[1])
    verb = _VERB.search(line, max(0, start - 50), start)
    return relation_name(verb["verb"]) if verb and not verb["not"] else PLAIN
