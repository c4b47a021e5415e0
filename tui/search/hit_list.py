"""The list of a search's hits. A hit is styled only when it comes on screen."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from rich.console import Console
from rich.text import Text

from lamina.core.search.highlight import Highlighter, Span
from lamina.core.search.hits import Hit
from lamina.core.text.dates.parse import local_time
from lamina.core.text.display import one_line
from lamina.core.text.words import plain
from lamina.tui.widgets import paint
from lamina.tui.widgets.lazy_view import LazyView
from lamina.tui.widgets.rows import Row


class HitRow(NamedTuple):
    hit: Hit
    highlight: Highlighter
    is_marked: bool

    @property
    def selectable(self) -> bool:
        return True

    def lines(self, width: int, console: Console) -> list[Text]:
        hit = self.hit
        title, snippet = one_line(hit.title), one_line(plain(hit.snippet)).lstrip("#-*> ")
        in_title, in_snippet = self.highlight.in_name(title), self.highlight(snippet)
        path = one_line(hit.path if hit.path.count("/") < 5 else "…/" + "/".join(hit.path.split("/")[-4:]))
        if not (in_title or in_snippet or hit.session) and (in_path := self.highlight.in_name(path)):
            snippet, in_snippet = path, in_path  # the path is why it is here
        badge = paint.text(
            (f"{one_line(Path(hit.workspace).name)} " if hit.workspace else "", "accent"),
            (local_time(hit.time or "")[:11], "muted"),
            (f"⇄ {one_line(Path(hit.related_to).stem)} " if hit.related_to else "", "muted"),
            ("superseded", "warning") if hit.superseded else (hit.layer, "secondary"),
        )
        left = paint.text(("✓ " if self.is_marked else "", "success"), _highlighted(title, "bold", in_title))
        below = paint.text("  ", _highlighted(snippet, "muted", in_snippet))
        return [paint.spread(left, badge, width), paint.clipped(below, width)]


class HitList(LazyView[HitRow | Row[str]]):
    """The list of hits. Without hits it shows rows of text, of which a recent query can be chosen."""

    @property
    def hit(self) -> Hit | None:
        return self.current.hit if isinstance(self.current, HitRow) else None

    @property
    def recent_query(self) -> str | None:
        return self.current.value if isinstance(self.current, Row) else None

    def show(self, hits: Sequence[Hit], highlight: Highlighter, marked: Collection[object], *, stay: bool) -> None:
        """Show the hits. With `stay`, a cursor that was moved keeps to its hit if that is still there."""
        before = self.hit if stay and self.cursor else None
        same = (
            index for index, hit in enumerate(hits) if before and (hit.path, hit.block) == (before.path, before.block)
        )
        self.cursor = next(same, 0)
        self.set_items([HitRow(hit, highlight, key_of(hit) in marked) for hit in hits], None if self.cursor else 0)


def key_of(hit: Hit) -> object:
    """Return what identifies a hit's passage, so that its mark lasts across queries."""
    return hit.workspace, hit.path, hit.block, hit.text


def _highlighted(content: str, style: str, spans: list[Span]) -> Text:
    line = paint.text((content, style))
    for start, stop in spans:
        line.stylize("match", start, stop)
    return line
