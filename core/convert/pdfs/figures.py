"""Telling a page's figures from its ornaments, and a scan from a page with a figure."""

from collections.abc import Sequence

from lamina.core.convert.pdfs.geometry import Box, Picture, Run, around
from lamina.core.convert.pdfs.page import Page

_ENOUGH_TEXT = 12
_LARGEST_BULLET = 17
_NEAR = 20
_MOST_FIGURES = 12
_FEWEST_PANELS = 3


def is_a_scan(page: Page) -> bool:
    """True if a page has images and next to no text, or images fill it and have little text on them."""
    images = [picture.box for picture in page.shapes.pictures if picture.is_an_image]
    if not images:
        return False
    runs = page.runs
    if sum(len(run.text) for run in runs) < _ENOUGH_TEXT:
        return True
    is_filled = sum(image.area for image in images) > 0.7 * page.box.area
    return is_filled and sum(len(run.text) for run in runs if around(images).holds(run)) < 4 * _ENOUGH_TEXT


def figures(page: Page) -> list[Box]:
    """Return the place of each image, drawing or chart."""
    if not (page.shapes.pictures or page.shapes.panels):
        return []
    runs = page.runs
    parts = [
        each.box for each in page.shapes.pictures if each.box.touches(page.box) and not _is_a_bullet(each, page, runs)
    ]
    # The bars of a chart and the boxes of a diagram are narrow, unlike the shading behind a title or a listing.
    panels = [
        box
        for box in set(page.shapes.panels)
        if max(box.width, box.height) > _LARGEST_BULLET
        and not any(table.box.contains(box, 3) for table in page.tables)
        and not any(run.left < box.right and box.left < run.right and box.bottom < run.middle < box.top for run in runs)
    ]
    bars = [box for box in panels if box.width < page.box.width / 2 and min(box.width, box.height) > 6]
    if len({round(box.area / 50) for box in bars}) >= _FEWEST_PANELS:
        parts += bars
    return _gathered(parts)


def _is_a_bullet(picture: Picture, page: Page, runs: Sequence[Run]) -> bool:
    """True of a small mark just before a line of text."""
    box = picture.box
    if max(box.width, box.height) > _LARGEST_BULLET:
        return False
    beside = [run for run in runs if box.bottom - 0.5 * run.size < run.middle < box.top + 0.5 * run.size]
    if any(box.left - 2 * run.size < run.right < box.left + 1 for run in beside):
        return False
    others = (each.box for each in page.shapes.pictures if each is not picture and each.box.width < _LARGEST_BULLET)
    return any(-2 < run.left - box.right < 2.5 * run.size for run in beside) and not any(
        other.touches(box, 3) and abs(other.left - box.left) > 3 for other in others
    )


def _gathered(parts: Sequence[Box]) -> list[Box]:
    """Join the boxes that are near one another."""
    groups: list[Box] = []
    for part in sorted(parts, key=lambda box: (-box.area, box)):
        near = [group for group in groups if group.touches(part, _NEAR)]
        groups = [group for group in groups if group not in near] + [around([part, *near])]
        if len(groups) > 4 * _MOST_FIGURES:
            break
    return groups if len(groups) <= _MOST_FIGURES else [around(parts)]
