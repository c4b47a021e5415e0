"""Draw screens of terminal cells as one SVG, which is animated if there are several. It loads no font and no script."""

from html import escape
from typing import NamedTuple

from rich.segment import Segment

CELL_WIDTH, CELL_HEIGHT, BASELINE, MARGIN = 9, 18, 14, 12
BACKGROUND, FOREGROUND = "#15171c", "#e6e6e6"
FONT = "15px ui-monospace,Menlo,Consolas,'DejaVu Sans Mono',monospace"


class Frame(NamedTuple):
    rows: list[list[Segment]]
    seconds: float = 0


def _colours(style):
    ink = style.color.get_truecolor().hex if style and style.color else FOREGROUND
    paper = style.bgcolor.get_truecolor().hex if style and style.bgcolor else BACKGROUND
    return (paper, ink) if style and style.reverse else (ink, paper)


def _row(segments):
    """Draw one row. Each run of text is fitted to its cells, so the columns line up in any font."""
    boxes, texts, x = [], [], 0
    for segment in Segment.simplify(segments):
        text, style, width = segment.text, segment.style, segment.cell_length * CELL_WIDTH
        ink, paper = _colours(style)
        boxes.append(f'<rect x="{x}" width="{width}" height="{CELL_HEIGHT}" fill="{paper}"/>')
        if words := text.strip(" "):
            before, after = (CELL_WIDTH * (len(text) - len(each)) for each in (text.lstrip(" "), text.rstrip(" ")))
            place = f'x="{x + before}" y="{BASELINE}" textLength="{width - before - after}"'
            look = " ".join(name for name in ("bold", "italic", "underline") if style and getattr(style, name))
            texts.append(f'<text {place} fill="{ink}" class="{look}">{escape(words, quote=False)}</text>')
        x += width
    return "".join(boxes + texts).replace(' class=""', "")


def _animation(frames, height):
    """Return the CSS that slides the strip of frames past the picture's window, one frame at a time."""
    total, elapsed, stops = sum(frame.seconds for frame in frames), 0, []
    for number, frame in enumerate(frames):
        stops.append(f"{elapsed / total:.2%}{{transform:translateY({-number * height}px)}}")
        elapsed += frame.seconds
    return (
        f"@keyframes play{{{''.join(stops)}}}"
        f"@media (prefers-reduced-motion:no-preference){{#frames{{animation:play {total:g}s step-end infinite}}}}"
    )


def svg(title, frames):
    width = sum(segment.cell_length for segment in frames[0].rows[0]) * CELL_WIDTH + 2 * MARGIN
    height = len(frames[0].rows) * CELL_HEIGHT + 2 * MARGIN
    row_ids, uses = {}, []  # a row that several frames share is stored once
    for number, frame in enumerate(frames):
        for line, segments in enumerate(frame.rows):
            row_id = row_ids.setdefault(_row(segments), f"r{len(row_ids)}")
            uses.append(f'<use href="#{row_id}" x="{MARGIN}" y="{number * height + MARGIN + line * CELL_HEIGHT}"/>')
    css = (
        f"text{{font:{FONT};white-space:pre}}.bold{{font-weight:bold}}.italic{{font-style:italic}}"
        ".underline{text-decoration:underline}g rect{shape-rendering:crispEdges}"
    )
    size = f'viewBox="0 0 {width} {height}" width="{width}" height="{height}"'
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} xml:space="preserve">',
        f"<title>{escape(title)}</title>",
        f"<style>{css}{_animation(frames, height) if len(frames) > 1 else ''}</style>",
        f'<rect width="{width}" height="{height}" rx="8" fill="{BACKGROUND}"/>',
        "<defs>",
        *(f'<g id="{row_id}">{drawing}</g>' for drawing, row_id in row_ids.items()),
        "</defs>",
        f'<g id="frames">{"".join(uses)}</g>',
        "</svg>",
    ]
    return "\n".join(lines) + "\n"
