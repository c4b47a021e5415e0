"""Printing. Results go to stdout, diagnostics to stderr, and users' text never as control codes."""

import json
import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Protocol

import click

from lamina.core.text.display import one_line, printable

_PROGRESS_DELAY = 0.4
_PROGRESS_INTERVAL = 0.1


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


class Progress(Protocol):
    def __call__(self, done: int, total: int, label: str = "") -> None: ...


@contextmanager
def progress_bar(first_label: str) -> Iterator[Progress | None]:
    """Drawn on a terminal only, and only once the work has taken long enough to need it."""
    due, drawn = time.monotonic() + _PROGRESS_DELAY, False

    def draw(done: int, total: int, label: str = "") -> None:
        nonlocal due, drawn
        if time.monotonic() >= due:
            due, drawn, share = time.monotonic() + _PROGRESS_INTERVAL, True, done / max(1, total)
            click.echo(f"\r\x1b[K{label or first_label} {'▰' * round(share * 20):▱<20} {share:.0%}", err=True, nl=False)

    try:
        yield draw if sys.stderr.isatty() else None
    finally:
        if drawn:
            click.echo("\r\x1b[K", err=True, nl=False)
