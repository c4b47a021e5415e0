"""The list of a search's hits. A hit is styled only when it comes on screen."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from lamina.core.messages import tr
from lamina.core.search.highlight import Highlighter, Span
from lamina.core.search.hits import Hit, grouped
from lamina.core.text.dates.parse import local_time
from lamina.core.text.display import one_line
from lamina.core.text.words import plain
from lamina.tui.widgets import paint
from lamina.tui.widgets.lazy_view import LazyView
from lamina.tui.widgets.paths import fit_path
from lamina.tui.widgets.rows import Row

_SHOWN_OF_A_SESSION = 3
_LEAD_IN = 12


class HitRow(NamedTuple):
    """A hit's matching line. The first of a file or a session has a quiet line above it that says where it is from."""

    hit: Hit
    highlight: Highlighter
    is_marked: bool
    group: int
    """For the first hit of a group, how many it has. Otherwise 0."""

    @property
    def selectable(self) -> bool:
        return True

    def lines(self, width: int, console: Console) -> list[Text]:
        snippet = one_line(plain(self.hit.snippet)).lstrip("#-*>| ") or one_line(self.hit.title)
        snippet = _from_near_the_match(snippet, self.highlight, width - 2)
        mark = ("✓ " if self.is_marked else "  ", "success")
        match = paint.clipped(paint.text(mark, _highlighted(snippet, "", self.highlight(snippet))), width)
        return [self._where_from(width), match] if self.group else [match]

    def _where_from(self, width: int) -> Text:
        hit = self.hit
        badge = paint.text(
            (f"{one_line(Path(hit.workspace).name)} " if hit.workspace else "", "accent"),
            (tr("{number} hits", number=self.group) + " · " if self.group > 1 else "", "muted"),
            (local_time(hit.time or "")[:11], "muted"),
            (f"⇄ {one_line(Path(hit.related_to).stem)} " if hit.related_to else "", "muted"),
            (tr("superseded"), "warning") if hit.superseded else (tr(hit.layer), "secondary"),
        )
        if hit.session or hit.commit:
            is_said_below = hit.commit and hit.line == 1
            name = (hit.commit or "")[:8] if is_said_below else one_line(hit.title)
        else:
            path = hit.path.removeprefix(f"{Path(hit.workspace).as_posix()}/") if hit.workspace else hit.path
            name = fit_path(path, max(width // 2, width - badge.cell_len - 2))
        is_why = not (hit.commit or self.highlight(hit.snippet))  # otherwise only the match stands out
        return paint.spread(_highlighted(name, "muted", self.highlight.in_name(name) if is_why else []), badge, width)


class HitList(LazyView[HitRow | Row[str]]):
    """The list of hits. Without hits it shows rows of text, of which a recent query can be chosen."""

    @property
    def hit(self) -> Hit | None:
        return self.current.hit if isinstance(self.current, HitRow) else None

    @property
    def recent_query(self) -> str | None:
        return self.current.value if isinstance(self.current, Row) else None

    def show(
        self, hits: Sequence[Hit], highlight: Highlighter, marked: Collection[object], *, stay: bool, whole: bool
    ) -> None:
        """Show the hits, those of a session together: all if `whole`, or else its best few.

        With `stay`, a cursor that was moved keeps to its hit if that is still there.
        """
        rows = [
            HitRow(hit, highlight, key_of(hit) in marked, 0 if place else len(group))
            for group in grouped(hits)
            for place, hit in enumerate(group if whole else group[:_SHOWN_OF_A_SESSION])
        ]
        before = self.hit if stay and self.cursor else None
        places = ((row.hit.path, row.hit.block) for row in rows)
        same = (index for index, place in enumerate(places) if before and place == (before.path, before.block))
        self.cursor = next(same, 0)
        self.set_items(rows, None if self.cursor else 0)


def key_of(hit: Hit) -> object:
    """Return what identifies a hit's passage, so that its mark lasts across queries."""
    return hit.workspace, hit.path, hit.block, hit.text


def _from_near_the_match(snippet: str, highlight: Highlighter, width: int) -> str:
    """Drop words from the start of a snippet, if that brings more of its matches into this width."""
    spans = highlight(snippet) if cell_len(snippet) > width else []

    def words_in_view(start: int) -> int:
        seen = (span for span in spans if span[0] >= start and cell_len(snippet[start : span[1]]) < width - 1)
        return len({snippet[first:stop].lower() for first, stop in seen})

    starts = [snippet.find(" ", at - _LEAD_IN, at) + 1 or at for at, _ in spans if at > _LEAD_IN]
    # Starting any later than this would leave the end of the line empty.
    latest = snippet.find(" ", max(0, len(snippet) - width + 1)) + 1 if cell_len(snippet) == len(snippet) else 0
    start = max([0, *(min(start, latest or start) for start in starts)], key=words_in_view)
    return f"…{snippet[start:]}" if start else snippet


def _highlighted(content: str, style: str, spans: list[Span]) -> Text:
    line = paint.text((content, style))
    for start, stop in spans:
        line.stylize("match", start, stop)
    return line
