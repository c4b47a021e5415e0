"""Words a finding that has one cause and several places, and corrects its lines."""

import re
from collections.abc import Sequence

from lamina.core.checks.finding import FindingPlace
from lamina.core.layers.document import Document
from lamina.core.messages import tr_count
from lamina.core.privacy.credentials import mask
from lamina.core.text.words import shorten

_LISTED = 30


def places_of(lines: Sequence[tuple[Document, int]]) -> tuple[tuple[FindingPlace, ...], str]:
    """Return a finding's places, and an ending for its message that counts them. One line needs neither."""
    if len(distinct := list(dict.fromkeys(lines))) < 2:
        return (), ""
    places = tuple(
        FindingPlace(document.name, line, shorten(mask(document.page.lines[line - 1]).strip(), 120))
        for document, line in distinct[:_LISTED]
    )
    return places, tr_count(" (and {count:,} more line)", " (and {count:,} more lines)", len(distinct) - 1)


def first_few(names: Sequence[str]) -> str:
    """Return the first three names, and a count of the rest."""
    return ", ".join(names[:3]) + (
        tr_count(" and {count:,} other", " and {count:,} others", len(names) - 3) if names[3:] else ""
    )


def with_words_replaced(line: str, old: str, new: str) -> str:
    """Return the line with `new` for `old`, except where that is only part of a longer name."""
    words = re.escape(old).replace(r"\ ", r"\s+")
    return re.sub(rf"(?a)(?<![\w-])(?<!\w/){words}(?![\w-]|\.\d|:[a-z])", lambda _: new, line)
