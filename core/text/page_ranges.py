"""Page numbers as people write them: `1-5, 9`."""

import re
from collections.abc import Iterable
from itertools import groupby

from lamina.core.errors import UserError
from lamina.core.messages import tr

_LAST_PAGE = 100_000


def read_ranges(text: str) -> frozenset[int]:
    """Parse text such as `1-5, 9` into page numbers. `7-` runs to the end."""
    pages: set[int] = set()
    for part in re.sub(r"\s*[-–]\s*", "-", text).replace(",", " ").split() or [""]:
        match = re.fullmatch(r"([0-9]{1,5})(-([0-9]{0,5}))?", part)
        first = int(match[1]) if match else 0
        last = int(match[3] or _LAST_PAGE) if match and match[2] else first
        if not 0 < first <= last:
            raise UserError(tr("{text!r} is not a list of pages.", text=text), hint=tr("Write one like 1-5,9."))
        pages.update(range(first, last + 1))
    return frozenset(pages)


def as_ranges(pages: Iterable[int]) -> str:
    """Format page numbers as ranges, such as `1-5, 9`."""
    runs = ([page for _, page in run] for _, run in groupby(enumerate(sorted(pages)), lambda pair: pair[1] - pair[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
