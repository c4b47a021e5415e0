"""Putting the originals of a PDF's flagged pages into the exercise, as a small PDF that git does not see."""

from pathlib import Path

from lamina.core.changes.staging import Staging
from lamina.core.convert.collect import Piece
from lamina.core.convert.pdf_pages import original_pages
from lamina.core.layers.exercise import ORIGINAL_PAGE_TOKENS, Originals
from lamina.core.layers.ignored_text import add_rules
from lamina.core.messages import tr
from lamina.core.privacy.credentials import MASK
from lamina.core.text.page_ranges import as_ranges
from lamina.core.workspace.ignoring import RULES_FILE
from lamina.core.workspace.patterns import ORIGINALS_SUFFIX


def pages_to_copy(piece: Piece) -> list[int]:
    """Return the flagged pages, except those whose original would show a credential that the text has masked."""
    return [page for page in piece.flagged_pages if MASK not in piece.converted.pages[page - 1]]


def tokens_of(piece: Piece, *, originals: bool = True) -> int:
    """Return what a file adds to the exercise: its text, and the pictures of its flagged pages."""
    return piece.tokens + originals * len(pages_to_copy(piece)) * ORIGINAL_PAGE_TOKENS


def stage_originals(staging: Staging, folder: Path, target: Path, piece: Piece) -> list[Originals]:
    """Stage the originals of a file's flagged pages beside its text, which is at `target`."""
    pages = pages_to_copy(piece)
    if masked := set(piece.flagged_pages) - set(pages):
        message = tr("has pages with a credential, whose originals are left out: {pages}", pages=as_ranges(masked))
        staging.warn("secret", target, message)
    if not pages:
        return []
    path = target.with_name(target.stem + ORIGINALS_SUFFIX)
    staging.put(path, original_pages(piece.source, pages))
    keep_originals_out_of_git(staging, folder)
    return [Originals(path.relative_to(folder).as_posix(), as_ranges(pages), len(pages))]


def keep_originals_out_of_git(staging: Staging, folder: Path) -> None:
    """Have git ignore every PDF of original pages in this folder, even if the repository is made later."""
    hides_itself = [] if staging.exists(folder / RULES_FILE) else [f"/{RULES_FILE}"]
    add_rules(staging, folder, [*hides_itself, f"*{ORIGINALS_SUFFIX}"])
