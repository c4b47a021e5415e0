"""Keeps the personal file, CLAUDE.local.md, out of git."""

from lamina.core.changes.staging import Staging
from lamina.core.layers.ignored_text import add_rules, is_tracked, literal_ignore_pattern
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.core.workspace import git
from lamina.core.workspace.checkout import checkout_top

PERSONAL_FILE = "CLAUDE.local.md"


def keep_out_of_git(staging: Staging, memory: Memory, name: str = PERSONAL_FILE) -> None:
    """Have git ignore a personal file: by the project's .gitignore, or by the one further down that excepts it."""
    root = memory.root
    if (top := checkout_top(root)) is None:
        return
    real = staging.workspace.writable(root / name)
    if not real.is_relative_to(root):
        return
    if is_tracked(staging.workspace, real):
        staging.warn(
            "sensitivity", root / name, tr("is personal, but git tracks it; run `git rm --cached {name}`", name=name)
        )
    inside = real.relative_to(root).as_posix()
    rule = (git.deciding_rules(root, [inside]) or {}).get(inside)
    if rule is None or not rule.ignores:
        excepting = (top / rule.source).parent if rule else root
        folder = excepting if excepting.is_relative_to(root) and excepting in real.parents else root
        add_rules(staging, folder, [literal_ignore_pattern(real.relative_to(folder))])
