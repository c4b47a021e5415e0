"""Keeps text that comes from a git-ignored file out of git, wherever a change takes it."""

import os
import re
from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from lamina.core.changes.staging import Staging
from lamina.core.errors import UserError
from lamina.core.messages import tr
from lamina.core.text.decoding import decode
from lamina.core.text.regex import regex
from lamina.core.text.splice import line_end, split_lines
from lamina.core.workspace import git
from lamina.core.workspace.ignoring import RULES_FILE, Ignores
from lamina.core.workspace.workspace import Workspace

_FOR_ONE_FILE = regex(r"/(?:\\.|[^/*?\[\\])+$")


def ignored_among(workspace: Workspace, paths: Iterable[Path]) -> set[Path]:
    """Return those of the paths that git ignores."""
    return Ignores(workspace.root).files(paths)


def is_ignored(workspace: Workspace, path: Path) -> bool:
    return bool(ignored_among(workspace, [path]))


def ignore_if_sources_are(staging: Staging, sources: Collection[Path], target: Path) -> None:
    """Have git ignore a file that is made from these sources, if it ignores any. A tracked file gets a warning."""
    if exposed(staging.workspace, sources, target):
        if is_tracked(staging.workspace, target):
            warn_if_exposed(staging, sources, target)
        else:
            ignore(staging, target)


def ignore_each_like_its_source(staging: Staging, sources: dict[Path, Path]) -> None:
    """Have git ignore each new file whose source it ignores. `sources` has the source of each."""
    ignored = ignored_among(staging.workspace, [*sources, *sources.values()])
    rewritten = {each.path.parent for each in staging.change_set("").changes if each.path.name == RULES_FILE}
    for target, source in sources.items():
        is_covered = target in ignored and not (target.parent in rewritten and (target.parent / RULES_FILE).exists())
        if source in ignored and not is_covered and _is_inside_the_project(staging.workspace, target):
            ignore(staging, target)


def keep_moved_files_ignored(staging: Staging) -> None:
    """Have git ignore the new path of each ignored file that the plan moves."""
    changes = staging.change_set("").changes
    ignore_each_like_its_source(
        staging, {each.path: each.partner for each in changes if each.partner and each.after is not None}
    )


def ignored_once_applied(staging: Staging, paths: Collection[Path]) -> set[Path]:
    """Return the paths that git ignores, or will by a rule that this change adds for them."""
    keep_moved_files_ignored(staging)
    changes = {each.path: each.after for each in staging.change_set("").changes}
    rules = {path.parent: split_lines(os.fsdecode(changes[path] or b"")) for path in changes if path.name == RULES_FILE}
    new = (
        path
        for path in paths
        if path.parent in rules and f"/{literal_ignore_pattern(Path(path.name))}" in rules[path.parent]
    )
    return {*ignored_among(staging.workspace, paths), *new}


def exposed(workspace: Workspace, sources: Collection[Path], target: Path) -> list[Path]:
    """Return the ignored sources whose text git would see in this target."""
    ignored = (
        ignored_among(workspace, [*sources, target]) if sources and _is_inside_the_project(workspace, target) else set()
    )
    return [] if target in ignored else sorted(ignored)


def warn_if_exposed(staging: Staging, sources: Collection[Path], target: Path) -> None:
    """Warn if a file that can be committed gets text from one that git ignores."""
    for source in exposed(staging.workspace, sources, target)[:1]:
        name = staging.workspace.name_of(source)
        staging.warn(
            "sensitivity", target, tr("can be committed, and gets text from {name}, which git ignores", name=name)
        )


def is_tracked(workspace: Workspace, path: Path) -> bool:
    return workspace.name_of(workspace.writable(path)) in git.tracked_files(workspace.root)


def ignore(staging: Staging, path: Path) -> None:
    """Add a rule for one file to the nearest .gitignore, which has the last word."""
    workspace, real = staging.workspace, staging.workspace.writable(path)
    shelves = workspace.archive / "exercises"
    folder = next((each for each in real.parents if each.parent == shelves), real.parent)
    # A new .gitignore hides itself: the names in it are made from the text, and no checkout should take it away.
    is_own = folder not in (workspace.root, workspace.archive.parent) and not staging.exists(folder / RULES_FILE)
    add_rules(
        staging,
        folder,
        [*([f"/{RULES_FILE}"] if is_own else []), f"/{literal_ignore_pattern(real.relative_to(folder))}"],
    )


def drop_unused_rules(staging: Staging, top: Path) -> None:
    """Take the rules for files that are gone out of Lamina's own .gitignore files under a folder.

    Otherwise a later file of the same name would be ignored too.
    """
    for path in (each for each in top.rglob(RULES_FILE) if each.is_file() and not each.is_symlink()):
        lines = os.fsdecode(staging.content(path) or b"").splitlines(keepends=True)
        if lines and lines[0].strip() == f"/{RULES_FILE}":
            staying = (each for each in path.parent.iterdir() if each.is_dir() or staging.exists(each))
            used = {f"/{literal_ignore_pattern(Path(each.name))}" for each in staying}
            kept = [line for line in lines if not _FOR_ONE_FILE.match(line) or line.rstrip("\r\n") in used]
            if len(kept) > 1:
                staging.put(path, os.fsencode("".join(kept)))
            else:
                staging.delete(path)


def literal_ignore_pattern(name: Path) -> str:
    """Write a path as a pattern that matches only itself."""
    return re.sub(r"[\r\n]", "?", re.sub(r"[\\*?\[]| $|^[#!]", r"\\\g<0>", name.as_posix()))


def add_rules(staging: Staging, folder: Path, rules: Sequence[str]) -> None:
    """Append rules to a folder's .gitignore, in a form that git reads."""
    path = folder / RULES_FILE
    if path.is_symlink():
        name = staging.workspace.name_of(path)
        raise UserError(
            tr("{name} is a link, and git reads no rules through one. Nothing was written.", name=name),
            hint=tr("Replace it with a copy of the file."),
        )
    content = staging.content(path) or b""
    if b"\0" in content and not (decoded := decode(content)).binary and not decoded.problem:
        staging.warn(
            "unreadable",
            path,
            tr("is converted to UTF-8, because git cannot read {codec}", codec=decoded.encoding.codec),
        )
        content = decoded.text.encode()
    text = os.fsdecode(content)
    lines = split_lines(text)
    # A rule counts only if no exception comes after it.
    standing = lines[max((index for index, line in enumerate(lines) if line.startswith("!")), default=-1) + 1 :]
    added = "".join(rule + line_end(text) for rule in rules if rule not in standing)
    staging.put(path, content + os.fsencode((line_end(text) if added and text[-1:] not in "\n" else "") + added))


def _is_inside_the_project(workspace: Workspace, path: Path) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(workspace.root)
