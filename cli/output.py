"""Printing. Results go to stdout, diagnostics to stderr, and users' text never as control codes."""

import json
import os
import sys
from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, Literal, TextIO

import click

from lamina.cli.audience import held_back_in_workspace, workspace_here
from lamina.cli.progress import out_of_the_way
from lamina.core.messages import tr, tr_count
from lamina.core.privacy.credentials import find_credentials, mask
from lamina.core.privacy.policy import Exit, exit_of_output
from lamina.core.text.display import one_line, printable
from lamina.core.text.regex import regex

_SAID_JSON = "lamina said JSON"
_FILE_NAME = regex(r"\w\.[A-Za-z]\w{1,7}\b")
_ID_OF_A_MATCH = regex(r"(?:--not-a-credential |\(|\[)[0-9a-f]{8,12}\b")

HeldKind = Literal["commit", "diff", "exchange", "file", "instinct", "lesson", "node", "note", "title"]
_HELD_COUNTS: dict[HeldKind, Callable[[int], str]] = {
    "commit": lambda count: tr_count("{count:,} commit", "{count:,} commits", count),
    "diff": lambda count: tr_count("{count:,} diff", "{count:,} diffs", count),
    "exchange": lambda count: tr_count("{count:,} exchange", "{count:,} exchanges", count),
    "file": lambda count: tr_count("{count:,} file", "{count:,} files", count),
    "instinct": lambda count: tr_count("{count:,} instinct", "{count:,} instincts", count),
    "lesson": lambda count: tr_count("{count:,} lesson", "{count:,} lessons", count),
    "node": lambda count: tr_count("{count:,} node", "{count:,} nodes", count),
    "note": lambda count: tr_count("{count:,} note", "{count:,} notes", count),
    "title": lambda count: tr_count("{count:,} title", "{count:,} titles", count),
}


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
    """Print a result to stdout, with credentials masked unless it is a person's terminal."""
    emit(styled(masked(text, sys.stdout), **style))


def note(*texts: str) -> None:
    """Print diagnostics to stderr, a line for each, without what its reader may not have."""
    for text in _safe_messages(texts, sys.stderr):
        emit(printable(text), err=True)


def note_held_back(*counts: tuple[int, HeldKind]) -> None:
    """Say how many of each kind of thing were held back, if any were. It names no way to see them."""
    if parts := [_HELD_COUNTS[kind](number) for number, kind in counts if number]:
        what = reduce(lambda first, last: tr("{first} and {last}", first=first, last=last), parts)
        note(tr("Private, and held back: {what}.", what=what))


def safe_message(message: str, stream: TextIO) -> str:
    """Return a message without the file names and credentials that this stream's reader may not have."""
    return _safe_messages([message], stream)[0]


def _safe_messages(messages: Sequence[str], stream: TextIO) -> list[str]:
    """Make several messages safe with one look at the workspace, which is the slow part."""
    held = held_back_in_workspace(stream) if any(map(_FILE_NAME.search, messages)) else None
    return [masked(held.without_names(each) if held else each, stream) for each in messages]


def masked(text: str, stream: TextIO) -> str:
    """Return the text with its credentials masked, unless the stream is a person's terminal."""
    if exit_of_output(stream) is Exit.SCREEN or not (found := find_credentials(text)):
        return text
    from lamina.core.workspace.allowed_secrets import harmless_matches

    ids = [match.span() for match in _ID_OF_A_MATCH.finditer(text)]  # a script needs these to answer a refusal
    kept = {each.fingerprint for each in found if any(start <= each.start and each.stop <= stop for start, stop in ids)}
    return mask(text, kept.union(harmless_matches(workspace) if (workspace := workspace_here()) else ()))


def _masked_values(value: object) -> object:
    """Mask the credentials in every string of a JSON value."""
    if isinstance(value, dict):
        return {key: _masked_values(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_masked_values(each) for each in value]
    return masked(value, sys.stdout) if isinstance(value, str) else value


def styled(text: str, **style: Any) -> str:
    """Return printable text with colour or weight. click takes that off again if the output is no terminal."""
    is_plain = not style or os.environ.get("NO_COLOR") or os.environ.get("TERM") == "dumb"
    return printable(text) if is_plain else click.style(printable(text), **style)


def say_json(value: object) -> bool:
    """Print a value as one line of masked JSON, and return True if the reader is still there."""
    click.get_current_context().meta[_SAID_JSON] = True
    text = json.dumps(value := _masked_values(value), ensure_ascii=False)
    return emit(text if text.isprintable() else json.dumps(value))


def has_said_json() -> bool:
    """True if this command has already printed its JSON."""
    return _SAID_JSON in click.get_current_context().meta


def say_table(rows: Sequence[Sequence[str]], right: Sequence[int] = ()) -> None:
    """Print rows in aligned columns. The columns in `right` are aligned right."""
    cells = [[one_line(cell) for cell in row] for row in rows]
    widths = [max(map(_display_width, column)) for column in zip(*cells, strict=True)]
    lines = []
    for row in cells:
        gaps = (" " * (width - _display_width(cell)) for cell, width in zip(row, widths, strict=True))
        lines.append("  ".join(gap + row[at] if at in right else row[at] + gap for at, gap in enumerate(gaps)).rstrip())
    if lines:
        say("\n".join(lines))


def _display_width(cell: str) -> int:
    if cell.isascii():
        return len(cell)
    from rich.cells import cell_len

    return cell_len(cell)
