"""Telling which file, and which pages of it, an exercise came from."""

import hashlib
import os
from pathlib import Path

from lamina.core.convert.collect import Piece
from lamina.core.errors import UserError
from lamina.core.layers.exercise import Source
from lamina.core.text.page_ranges import as_ranges, read_ranges
from lamina.core.workspace.workspace import Workspace


def source_id(workspace: Workspace, path: Path) -> str:
    """Return a hash of the path within the project or the user's home, which is the same on their other machines."""
    real, name = os.path.realpath(path), None
    for mark, top in ((".", workspace.root), ("~", Path.home())):
        if name is None and real.startswith(os.path.join(top, "")):
            name = mark + real.removeprefix(str(top)).replace(os.sep, "/")
    return hashlib.sha256(os.fsencode(name or real)).hexdigest()[:12]


def source_of(workspace: Workspace, piece: Piece) -> Source:
    """Return what the exercise's record keeps of a loaded file."""
    name, count = source_id(workspace, piece.source), len(piece.converted.pages)
    return Source(name) if len(piece.page_numbers) == count else Source(name, as_ranges(piece.page_numbers), count)


def last_page_taken(source: Source, among: range) -> int:
    """Return the last of these pages that an exercise took, or 0."""
    if not source.pages:
        return among[-1]
    try:
        return max(read_ranges(source.pages).intersection(among), default=0)
    except UserError:
        return 0
