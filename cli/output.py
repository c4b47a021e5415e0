"""Printing. Results go to stdout, diagnostics to stderr, and users' text never as control codes."""

import json
import os
import sys
from collections.abc import Sequence
from typing import Any

import click

from lamina.cli.progress import out_of_the_way
from lamina.core.text.display import one_line, printable

_SAID_JSON = "lamina said JSON"


def emit(text: str, *, err: bool = False, nl: bool = True) -> bool:
    """Print text that is safe already, and say whether its reader is still there.

    A reader that leaves, as `head` does, stops nothing: the command may be halfway through its work.
    """
    try:
        with out_of_the_way():
            click.echo(text, err=err, nl=nl)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), (sys.stderr if err else sys.stdout).fileno())
        if err or isinstance(error, BrokenPipeError):
            return False
        raise OSError(error.errno, error.strerror, "stdout") from None
    return True


def say(text: str = "", **style: Any) -> None:
    emit(styled(text, **style))


def note(text: str) -> None:
    emit(printable(text), err=True)


def styled(text: str, **style: Any) -> str:
    """click takes the style off again when the output is not a terminal."""
    is_plain = not style or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return printable(text) if is_plain else click.style(printable(text), **style)


def say_json(value: object) -> bool:
    click.get_current_context().meta[_SAID_JSON] = True
    text = json.dumps(value, ensure_ascii=False)
    return emit(text if text.isprintable() else json.dumps(value))


def has_said_json() -> bool:
    return _SAID_JSON in click.get_current_context().meta


def say_table(rows: Sequence[Sequence[str]], right: Sequence[int] = ()) -> None:
    """Columns as wide as their widest cell. Those in `right` are numbers."""
    cells = [[one_line(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    lines = []
    for row in cells:
        gaps = (" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True))
        lines.append("  ".join(gap + row[at] if at in right else row[at] + gap for at, gap in enumerate(gaps)).rstrip())
    if lines:
        say("\n".join(lines))


def _width(cell: str) -> int:
    if cell.isascii():
        return len(cell)
    from rich.cells import cell_len

    return cell_len(cell)
