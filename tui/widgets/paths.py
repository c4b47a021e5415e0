"""Fitting a path into a width. Its end says most, so it is the start that gives way."""

import os

from rich.cells import cell_len

from lamina.core.text.display import one_line


def fit_path(path: str, width: int) -> str:
    """Shorten a path to a width, with `~` for the home folder and an ellipsis for its start."""
    home = os.path.join(os.path.expanduser("~"), "")
    path = one_line(f"~{os.sep}{path.removeprefix(home)}" if path.startswith(home) else path)
    if cell_len(path) <= width:
        return path
    tail = path[-width:] if width > 1 else ""
    while tail and cell_len(tail) >= width:
        tail = tail[1:]
    # Whole names read better than a part of one.
    whole = min((at for at in (tail.find("/"), tail.find(os.sep)) if 0 <= at < len(tail) - 1), default=0)
    return f"…{tail[whole:]}"
