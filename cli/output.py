"""Printing. Results go to stdout, diagnostics to stderr, and users' text never as control codes."""

import json
import os
from collections.abc import Sequence
from typing import Any

import click

from lamina.core.text.display import one_line, printable


def say(text: str = "", **style: Any) -> None:
    click.echo(styled(text, **style))


def note(text: str) -> None:
    click.echo(printable(text), err=True)


def styled(text: str, **style: Any) -> str:
    """click takes the style off again when the output is not a terminal."""
    return click.style(printable(text), **style) if style and not os.environ.get("NO_COLOR") else printable(text)


def say_json(value: object) -> None:
    text = json.dumps(value, ensure_ascii=False)
    click.echo(text if text.isprintable() else json.dumps(value))


def say_table(rows: Sequence[Sequence[str]], right: Sequence[int] = ()) -> None:
    """Columns as wide as their widest cell. Those in `right` are numbers."""
    cells = [[one_line(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (cell.rjust(widths[i]) if i in right else cell.ljust(widths[i]) for i, cell in enumerate(row))
        say("  ".join(padded).rstrip())
