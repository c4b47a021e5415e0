"""Keeping the settings of this machine out of git, through git's own list for that, which is never committed."""

import re
from collections.abc import Iterable
from pathlib import Path

from lamina.core.changes.staging import Staging
from lamina.core.text.decoding import decode
from lamina.core.text.splice import splice, split_lines
from lamina.core.workspace import git
from lamina.core.workspace.checkout import checkout_top
from lamina.core.workspace.workspace import Workspace


def exclude(staging: Staging, names: Iterable[str]) -> None:
    """Add these files to git's local exclude list, unless git ignores them already."""
    workspace = staging.workspace
    if (path := workspace.git_excludes) is None:
        return
    lines = split_lines(text := staging.text(path))
    wanted = [pattern_for(workspace, name) for name in names if not git.would_ignore(workspace.root, name)]
    if new := [pattern for pattern in wanted if pattern not in lines]:
        staging.write(path, splice(text, len(lines), len(lines), new))


def remove_patterns(staging: Staging, path: Path, patterns: Iterable[str], original: bytes | None) -> None:
    """Take these patterns out of an ignore file, except those that it had to begin with."""
    text, was = staging.text(path), decode(original or b"").text
    for pattern in patterns:
        if pattern in (lines := split_lines(text)) and pattern not in split_lines(was):
            text = splice(text, lines.index(pattern), lines.index(pattern) + 1, [])
    if text == staging.text(path):
        return
    if not text and original is None:
        staging.delete(path)
    else:
        staging.write(path, was if split_lines(text) == split_lines(was) else text)


def pattern_for(workspace: Workspace, name: str) -> str:
    """Return the gitignore pattern that matches exactly this file."""
    from_the_top = (workspace.root / name).relative_to(checkout_top(workspace.root) or workspace.root)
    return "/" + re.sub(r"[\\*?\[]", r"\\\g<0>", from_the_top.as_posix())
