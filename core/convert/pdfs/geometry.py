"""What stands on a page, and where. Lengths are in points, and `y` grows upwards."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple


class Box(NamedTuple):
    """An upright rectangle."""

    left: float
    bottom: float
    right: float
    top: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def area(self) -> float:
        return self.width * self.height

    def touches(self, other: "Box", slack: float = 0) -> bool:
        return (
            self.left - slack <= other.right
            and other.left - slack <= self.right
            and self.bottom - slack <= other.top
            and other.bottom - slack <= self.top
        )

    def contains(self, other: "Box", slack: float = 0) -> bool:
        """True if another box is inside this one, once this is widened by `slack`."""
        return (
            self.left - slack <= other.left
            and other.right <= self.right + slack
            and self.bottom - slack <= other.bottom
            and other.top <= self.top + slack
        )

    def holds(self, run: "Run") -> bool:
        """True if the middle of a run of text is inside."""
        return self.bottom <= run.middle <= self.top and self.left <= (run.left + run.right) / 2 <= self.right


def around(boxes: Iterable[Box]) -> Box:
    """Return the smallest box that holds all these."""
    lefts, bottoms, rights, tops = zip(*boxes, strict=True)
    return Box(min(lefts), min(bottoms), max(rights), max(tops))


@dataclass(slots=True)
class Run:
    """Text in one font on one baseline, with no wide gap in it."""

    text: str
    start: int
    """Its offset in the page's text."""
    before: str
    """The white space before it in the page's text."""
    left: float
    right: float
    y: float
    size: float
    font: str
    is_upright: bool
    marked: str = ""
    """Its text with `<mark>` around what is highlighted, if anything is."""

    @property
    def middle(self) -> float:
        return self.y + 0.3 * self.size


class Picture(NamedTuple):
    """An image, or a drawn shape with curves or slopes."""

    box: Box
    weight: int
    """An image's bytes or a shape's points, which tells it from another in the same place."""
    is_an_image: bool


@dataclass
class Shapes:
    """What is drawn on a page."""

    across: list[Box] = field(default_factory=list)
    """Horizontal rules."""
    down: list[Box] = field(default_factory=list)
    """Vertical rules."""
    panels: list[Box] = field(default_factory=list)
    """Rectangles, square or rounded, that are too thick to be rules."""
    pictures: list[Picture] = field(default_factory=list)
    colours: list[Box] = field(default_factory=list)
    """Patches in a highlighter's colours."""
    texts: list[Any] = field(default_factory=list)
    """pdfium's text objects, in the order of printing. They last only while the page is open."""
    covers: list[tuple[Box, int]] = field(default_factory=list)
    """Opaque rectangles, each with how many of `texts` were printed before it."""
