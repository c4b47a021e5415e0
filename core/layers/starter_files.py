"""Reads a packaged set of files. They ship in one `.txt`, so no tool takes a CLAUDE.md there for a real one."""

import re
from importlib import resources

from lamina.core.text.regex import regex

_MARK = regex(r"^=== (.+) ===\n", re.MULTILINE)


def read_bundle(path: str) -> dict[str, str]:
    """Return the name and text of each file in a bundle. The path starts inside `core`."""
    text = resources.files("lamina.core").joinpath(path).read_text(encoding="utf-8")
    _, *pieces = _MARK.split(text)
    return {name: body.rstrip("\n") + "\n" for name, body in zip(pieces[::2], pieces[1::2], strict=True)}
