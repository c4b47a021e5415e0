"""What an index says of a note: its title and a few words."""

from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import NamedTuple

from lamina.core.layers.caching import once
from lamina.core.layers.document import Document
from lamina.core.layers.superseded import has_a_past_status
from lamina.core.privacy.sensitivity import Sensitivity, tags_in
from lamina.core.text.dates.parse import find_date
from lamina.core.text.display import one_line
from lamina.core.text.markdown import Markdown
from lamina.core.text.regex import regex
from lamina.core.text.wikilinks import as_words
from lamina.core.text.words import plain, shorten, words

_TITLE = 80
_SUMMARY = 90
_OPENING = 40
_SENTENCE_END = regex(r"(?<=[^\W\d][\w)\]]{2})[.!?](?= [^a-z]|$)|[。！？]")


class Card(NamedTuple):
    """What an index says of one note."""

    path: Path
    title: str
    opening: str
    """Its description, or else its first words."""
    type: str
    day: date | None
    sensitivity: Sensitivity
    is_current: bool = True

    def summary(self, is_hidden: Callable[[str], bool] = lambda _: False) -> str:
        """Return the few words that follow the title in an index, or "" where the title says it all."""
        said, title = plain(as_words(self.opening, is_hidden)), self.title.removesuffix("…")
        if said.startswith(title) and title_from(self.opening) == self.title:
            said = "" if title != self.title else said.removeprefix(title).lstrip(".!?。！？ ")
        return "" if words(said) == words(self.title) else shorten(one_line(said), _SUMMARY)


@once
def card_of(document: Document) -> Card:
    """Return a note's index card: its title, opening words, type and date."""
    return _build_card(document.path, document.page, document.title, document.sensitivity)


def staged_card(path: Path, page: Markdown, sensitivity: Sensitivity) -> Card:
    """Return the index card of a note that is planned and not yet written."""
    heading = page.sections[0].title if page.sections and page.sections[0].level == 1 else ""
    title = page.meta.get("title") or page.meta.get("name") or heading
    return _build_card(path, page, shorten(plain(title[:1000]), 120) or path.stem, sensitivity)


def title_from(text: str) -> str:
    """Make a title for a note that was given none, from its first sentence."""
    page = Markdown(text[:4000])
    skipped = {*range(page.body_start), *(tag.line for tag in tags_in(page))}
    lines = (line for index, line in enumerate(page.lines) if index not in skipped and words(line))
    first = plain(as_words(next(lines, "")[:1000])).lstrip("#>-* ")
    return shorten(_SENTENCE_END.split(first)[0].rstrip(".:") or "Note", _TITLE)


def body_of(page: Markdown) -> str:
    """Return a page's text below its header."""
    return "\n".join(page.lines[page.body_start :]).strip("\n")


def first_line(page: Markdown) -> int:
    """Return the number of the first line below the header that is not blank."""
    return next((index for index in range(page.body_start, len(page.lines)) if page.lines[index].strip()), 0) + 1


def title_repeats_the_text(title: str, page: Markdown) -> bool:
    """True if the title was made from the note's first words, and so gives them away."""
    body = body_of(page)
    if body.startswith("#"):
        return False
    return (title == title_from(body) or title == shorten(plain(body.partition("\n")[0]), _TITLE)) and bool(words(body))


def _build_card(path: Path, page: Markdown, title: str, sensitivity: Sensitivity) -> Card:
    meta, stop = page.meta, min(len(page.lines), page.body_start + _OPENING)
    items = (item.text for item in page.items(page.body_start, stop) if not item.text.startswith(("|", "```", "~~~")))
    opening = (meta.get("description") or next(items, ""))[:1000].lstrip("> ")
    day = find_date(meta.get("updated") or meta.get("modified") or meta.get("created") or "")
    return Card(path, title, opening, meta.get("type", "").lower(), day, sensitivity, not has_a_past_status(page))
