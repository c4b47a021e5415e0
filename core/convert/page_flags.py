"""Why a converted page may differ from its original, in words for a model and for a person."""

from collections.abc import Collection, Iterable
from typing import Literal, NamedTuple

from lamina.core.messages import to_translate, tr
from lamina.core.text.page_ranges import as_ranges

Reason = Literal["maths", "table", "figure", "symbols", "scan", "ocr"]
"""`scan` is a picture of a page that nothing has read, and `ocr` is one whose text a program has guessed."""

SCANNED: tuple[Reason, ...] = ("scan", "ocr")
_IN_THE_TEXT: dict[Reason, str] = {
    "maths": "its formulas may be garbled",
    "table": "a table or columns may be out of place",
    "figure": "it has a figure that the text lacks",
    "symbols": "some symbols could not be read",
    "scan": "it is a scan, and its text was not read",
    "ocr": "it is a scan read by OCR, so words and numbers may be wrong",
}
_NAMES: dict[Reason, str] = {
    "maths": to_translate("maths"),
    "table": to_translate("an uncertain table"),
    "figure": to_translate("a figure"),
    "symbols": to_translate("unreadable symbols"),
    "scan": to_translate("a scan, not read"),
    "ocr": to_translate("a scan, read by OCR"),
}


class PageFlag(NamedTuple):
    """One reason not to trust the text of a page, which is counted from 1. A page can have several."""

    page: int
    reason: Reason


def warning_line(reasons: Iterable[Reason]) -> str:
    """Return the line that stands above a flagged page's text."""
    return f"> Flagged: {'; '.join(_IN_THE_TEXT[reason] for reason in reasons)}. Trust only the original page."


def reason_name(reason: Reason) -> str:
    """Return a reason in a word or two, for a person."""
    return tr(_NAMES[reason])


def describe_flags(flags: Collection[PageFlag]) -> str:
    """Return each reason with its pages, for a person: `maths: 2-4; a figure: 7`."""
    pages = {reason: [flag.page for flag in flags if flag.reason == reason] for reason in _NAMES}
    return "; ".join(f"{reason_name(reason)}: {as_ranges(numbers)}" for reason, numbers in pages.items() if numbers)
