"""Which files are a skill's own, and so go into its copies."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lamina.core.changes import disk
from lamina.core.errors import Notice
from lamina.core.layers.memory import Memory
from lamina.core.layers.skill import Skill
from lamina.core.privacy.policy import Exit, may_leave
from lamina.core.privacy.sensitivity import Sensitivity, sensitivity_of
from lamina.core.text.decoding import decode
from lamina.core.text.markdown import Markdown
from lamina.core.text.safe_names import is_litter
from lamina.core.text.words import fold
from lamina.core.workspace import patterns
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.workspace import is_same_kind

MAIN = "SKILL.md"
NEVER_SHIPPED = ("origin", "origen", "skill_desktop", "sessions", "sesiones", "journal", *patterns.BESIDE_SKILL)


class SkillFile(NamedTuple):
    name: str
    """Within the skill."""
    path: Path
    content: bytes
    is_a_program: bool = False


class Contents(NamedTuple):
    files: list[SkillFile]
    left_out: list[Notice]


def contents_of(memory: Memory, skill: Skill) -> Contents:
    """SKILL.md and its resource folders. In a folder of its own, also what SKILL.md names."""
    files, left_out = [], []
    for name, path in own_paths(memory, skill):
        shown = memory.workspace.name_of(path)
        if problem := _link_problem(memory, skill, path):
            left_out.append(Notice("link", shown, 1, f"is left out: {problem}"))
        elif (content := disk.read(path, shown)) is None:
            continue
        elif problem := _privacy_problem(memory, path, content):
            left_out.append(Notice("sensitivity", shown, 1, f"is left out: {problem}"))
        else:
            files.append(SkillFile(name, path, content, bool(path.stat().st_mode & 0o100)))
    return Contents(files, left_out)


def own_paths(memory: Memory, skill: Skill) -> Iterator[tuple[str, Path]]:
    yield MAIN, skill.file.path
    for top in sorted(skill.folder.iterdir()):
        if top != skill.file.path and is_shipped(memory, skill, top.name):
            yield from ((path.relative_to(skill.folder).as_posix(), path) for path in files_under(top))


def is_shipped(memory: Memory, skill: Skill, top: str) -> bool:
    if fold(top) in patterns.SKILL_RESOURCES:
        return True
    if skill.folder == memory.root or fold(top) in NEVER_SHIPPED or top.startswith("."):
        return False
    return (f"{top}/" if (skill.folder / top).is_dir() else top) in memory.read(skill.file).page.text


def files_under(top: Path) -> Iterator[Path]:
    """Without hidden files and litter. A link to a folder is listed, not followed."""
    if top.name.startswith(".") or is_litter(top.name):
        return
    if top.is_dir() and not top.is_symlink():
        for entry in sorted(top.iterdir()):
            yield from files_under(entry)
    elif os.path.lexists(top):
        yield top


def _link_problem(memory: Memory, skill: Skill, path: Path) -> str:
    if not path.is_symlink():
        return "" if path.is_file() else "it is not an ordinary file"
    if not skill.file.outside and not memory.workspace.holds(path):
        return "it is a link that leads outside the workspace"
    return "" if path.is_file() and is_same_kind(path, path.resolve()) else "it is a link to something else"


def _privacy_problem(memory: Memory, path: Path, content: bytes) -> str:
    tag = sensitivity_of(Markdown(decode(content).text)) if _may_be_tagged(content) else Sensitivity.INTERNAL
    is_personal = patterns.layer_of(fold(memory.workspace.name_of(path.resolve()))) is Layer.PERSONAL
    if may_leave(Exit.SKILL_PACKAGE, tag, personal=is_personal):
        return ""
    return "it is personal" if is_personal else f"it is tagged {tag.name}"


def _may_be_tagged(content: bytes) -> bool:
    return b"sensitivity" in content.replace(b"\0", b"").lower()  # also in UTF-16
