"""What to load as an exercise, before it is converted."""

from dataclasses import replace
from itertools import accumulate, takewhile
from pathlib import Path
from typing import NamedTuple

from lamina.core.convert.collect import Material, Piece
from lamina.core.exercises.originals import tokens_of
from lamina.core.privacy.credentials import MASK
from lamina.core.text.page_ranges import as_ranges
from lamina.core.text.safe_names import safe_part


class Pick(NamedTuple):
    """Files or folders, or some pages of one PDF."""

    paths: tuple[Path, ...]
    title: str = ""
    """Empty for the brief's title, or the file's name."""
    pages: range | None = None
    is_a_chapter: bool = False
    is_the_rest: bool = False
    """An earlier exercise took the pages before these."""
    queued: str = ""
    """The ID that it has in the queue."""

    def narrowed(self, material: Material) -> Material:
        """Return the part of the converted files that is meant. A chapter's file is named after it."""
        if self.pages:
            material = material.only_pages(self.pages)
            if all(MASK not in piece.text for piece in material.pieces):  # a credential is on other pages
                material = material._replace(notices=[each for each in material.notices if each.check != "secret"])
        if self.is_a_chapter:
            name = safe_part(f"{self.title}.md".replace("/", " "))
            return material._replace(pieces=[replace(piece, name=name) for piece in material.pieces])
        return material

    def titled(self, material: Material) -> Material:
        """Give the material its title. That of a part of a chapter names its pages."""
        taken = material.pieces[0].page_numbers
        is_a_part = self.is_a_chapter and (self.is_the_rest or taken != list(self.pages or ()))
        return material.titled(f"{self.title} ({as_ranges(taken)})" if is_a_part else self.title)


def pages_that_fit(piece: Piece, tokens: int, *, originals: bool) -> list[int]:
    """Return as many of a PDF's picked pages as fit in this many tokens, from the first: at least one."""
    pages = piece.page_numbers
    totals = accumulate(tokens_of(replace(piece, pages={page}), originals=originals) + 1 for page in pages)
    return pages[: max(1, len(list(takewhile(lambda total: total <= tokens, totals))))]
