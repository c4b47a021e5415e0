"""Small pieces of styled text. Whatever a user wrote passes through `printable` on its way here."""

import re
from collections.abc import Iterable

from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.content import Content
from textual.strip import Strip
from textual.widget import Widget

from lamina.core.checks.budget import Level, Meter
from lamina.core.messages import to_translate, tr
from lamina.core.text.display import one_line, printable

LEVEL_STYLES = {Level.FINE: "success", Level.NOTE: "success", Level.WARN: "warning", Level.OVER: "error"}
LEVEL_WORDS = {Level.WARN: " ⚠", Level.OVER: to_translate(", over")}
"""What follows a meter's figure, so that its colour is never the only sign."""


def text(*parts: str | Text | tuple[str, str]) -> Text:
    """Join pieces of plain text, each with an optional style name. Nothing is read as markup."""
    result = Text(end="")
    for part in parts:
        if isinstance(part, Text):
            result.append_text(part)
        else:
            content, style = (part, "") if isinstance(part, str) else part
            result.append(printable(content).expandtabs(4), style or None)
    return result


def filled(sentence: str, style: str = "", /, **fields: str | Text | tuple[str, str]) -> Text:
    """Return a translated sentence with a styled piece in the place of each of these `{fields}`."""
    parts = re.split(rf"\{{({'|'.join(fields)})\}}", sentence)
    return text(*(fields[part] if at % 2 else (part, style) for at, part in enumerate(parts)))


def muted(content: str) -> Text:
    """Return the text in the muted style."""
    return text((content, "muted"))


def title(content: str) -> Content:
    """Return the text as a one-line title for a border."""
    return Content(one_line(content))


def set_border_titles(box: Widget, above: str | None = None, below: str | None = None) -> None:
    """Set the titles on a box's border; None leaves one as it is. An unchanged one is skipped, to save a repaint."""
    if above is not None and (box.border_title or "") != (content := title(above)).markup:
        box.border_title = content or None
    if below is not None and (box.border_subtitle or "") != (content := title(below)).markup:
        box.border_subtitle = content or None


def bar(share: float, style: str, cells: int = 8) -> Text:
    """Return a bar that is filled to the given share."""
    filled = min(cells, round(share * cells) or int(share > 0))
    return text(("▰" * filled, style), ("▱" * (cells - filled), "rule"))


def gauge(meter: Meter, cells: int = 6) -> Text:
    """Return a meter as its figures and a bar."""
    label = f"{meter.used:,}/{meter.limit:,} {tr(meter.unit)}"
    style = LEVEL_STYLES[meter.level]
    label += f"{tr(LEVEL_WORDS.get(meter.level, ''))} "
    return text((label, style if meter.level >= Level.WARN else "muted"), bar(meter.share, style, cells))


def clipped(content: Text, width: int) -> Text:
    """Return a copy cut to the width, with an ellipsis."""
    content = content.copy()
    content.truncate(max(0, width), overflow="ellipsis" if width > 0 else "crop")
    return content


def spread(left: Text, right: Text, width: int) -> Text:
    """Return one line with `right` at its far end. `left` is clipped first, down to half the width."""
    right = clipped(right, max(width // 2, width - left.cell_len - 2)) if right else right
    left = clipped(left, width - right.cell_len - (2 if right else 0))
    return text(left, " " * (width - left.cell_len - right.cell_len), right)


def wrapped(
    content: Text, width: int, console: Console, first: Text | None = None, rest: Text | None = None
) -> list[Text]:
    """Wrap text to `width` cells, each line behind a prefix: `first`, then `rest` or as many spaces."""
    first = first or Text()
    if first.cell_len > width // 2:
        first, rest = first[len(first) - width // 2 :], None
    room = max(2, width - first.cell_len)
    fits = content.cell_len <= room and "\n" not in content.plain
    lines: Iterable[Text] = [content] if fits else content.wrap(console, room, overflow="fold")
    return [text(first if row == 0 else rest or " " * first.cell_len, line) for row, line in enumerate(lines)]


def strip_of(content: Text, width: int, console: Console, base: Style) -> Strip:
    """Render a line as a Textual strip of this width. A style on the whole text also fills the rest of it."""
    fill = base + console.get_style(content.style or "none")
    segments = [Segment(part.text, fill + part.style) for part in content.render(console)]
    return Strip(Segment.adjust_line_length(segments, width, fill), width)
