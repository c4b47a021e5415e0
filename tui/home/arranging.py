"""Where each pane goes. An empty one takes a line, and the others share what that leaves."""

from collections.abc import Sequence

from textual.geometry import NULL_OFFSET, NULL_SPACING, Region, Size
from textual.layout import ArrangeResult, Layout, WidgetPlacement
from textual.widget import Widget

from lamina.tui.home.panes import Pane

_SMALLEST_BOX = 5


class PaneLayout(Layout):
    name = "panes"

    def arrange(self, parent: Widget, children: list[Widget], size: Size, greedy: bool = True) -> ArrangeResult:
        panes = [each for each in children if isinstance(each, Pane)]
        regions = _stacked(panes, size) if parent.screen.has_class("-narrow") else _in_columns(panes, size)
        return [WidgetPlacement(regions[pane], NULL_OFFSET, NULL_SPACING, pane) for pane in panes]


class Panes(Widget):
    """The box that holds the panes."""

    @property
    def layout(self) -> Layout:
        return PaneLayout()


def _stacked(panes: Sequence[Pane], size: Size) -> dict[Pane, Region]:
    """Give the open pane the screen, and each other its title and any rows that it keeps in view."""
    heights = {pane: 1 + min(pane.rows_while_closed, size.height // 5) for pane in panes}
    for pane in (each for each in panes if each.has_class("-open") and not each.is_empty):
        heights[pane] = max(1, size.height - sum(heights.values()) + heights[pane])
    return _one_below_another(heights, 0, 0, size.width)


def _in_columns(panes: Sequence[Pane], size: Size) -> dict[Pane, Region]:
    """Put the odd panes at the left and the even ones at the right, unless that leaves a column with only lines."""
    columns = [[pane for pane in panes if pane.number % 2 == side] for side in (1, 0)]
    lines: list[Pane] = []
    if any(all(pane.is_empty for pane in column) for column in columns):
        columns = [[pane] for pane in panes if not pane.is_empty]
        lines = [pane for pane in panes if pane.is_empty]
    height = max(0, size.height - len(lines)) if columns else 0
    regions = _one_below_another(dict.fromkeys(lines, 1), 0, height, size.width)
    for index, column in enumerate(columns):
        left, right = (size.width * edge // len(columns) for edge in (index, index + 1))
        regions |= _one_below_another(_shares(column, height), left, 0, right - left)
    return regions


def _shares(column: Sequence[Pane], height: int) -> dict[Pane, int]:
    """Share a column's height by weight. What one pane does not need goes to the other."""
    heights = dict.fromkeys(column, 1)
    boxes = sorted((pane for pane in column if not pane.is_empty), key=lambda pane: pane.height_needed or height)
    room = height - (len(column) - len(boxes))
    if len(boxes) > 1:
        first, second = boxes
        share = room * first.WEIGHT // (first.WEIGHT + second.WEIGHT)
        heights[first] = min(share, max(_SMALLEST_BOX, first.height_needed or share))
        room -= heights[first]
    return heights | {boxes[-1]: max(1, room)}


def _one_below_another(heights: dict[Pane, int], x: int, y: int, width: int) -> dict[Pane, Region]:
    regions = {}
    for pane, height in heights.items():
        regions[pane], y = Region(x, y, width, height), y + height
    return regions
