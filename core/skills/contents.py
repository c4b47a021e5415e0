"""Which files are a skill's own, and so go into its copies."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lamina.core.changes import disk
from lamina.core.changes.staging import Staging
from lamina.core.errors import Notice
from lamina.core.layers.memory import Memory
from lamina.core.layers.skill import Skill
from lamina.core.messages import tr
from lamina.core.privacy.policy import Exit, may_leave
from lamina.core.privacy.sensitivity import Sensitivity, sensitivity_of
from lamina.core.text.markdown import Markdown
from lamina.core.text.safe_names import is_litter
from lamina.core.text.words import fold
from lamina.core.workspace import patterns
from lamina.core.workspace.allowed_files import Allowed
from lamina.core.workspace.decode_cache import decode_cached
from lamina.core.workspace.ignoring import Ignores
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.workspace import MARKDOWN_SUFFIXES, is_same_kind

MAIN = "SKILL.md"
NEVER_SHIPPED = ("origin", "origen", "skill_desktop", "sessions", "sesiones", "journal", *patterns.BESIDE_SKILL)


class SkillFile(NamedTuple):
    name: str
    """Within the skill."""
    path: Path
    content: bytes
    is_a_program: bool = False


class SkillContents(NamedTuple):
    """The files that go into a skill's copies, and a notice for each that is left out."""

    files: list[SkillFile]
    left_out: list[Notice]


def contents_of(memory: Memory, skill: Skill) -> SkillContents:
    """Read the files that belong to a skill: SKILL.md, its resource folders, and what SKILL.md names."""
    files, left_out, ignored = [], [], ignored_parts(memory, skill)
    for name, path in own_paths(memory, skill):
        shown = memory.workspace.name_of(path)
        if problem := _link_problem(memory, skill, path):
            left_out.append(Notice("link", shown, 1, tr("is left out: {problem}", problem=problem)))
        elif path in ignored:
            message = (
                tr("is left out: git ignores it. `lamina allow {name}`, or the doctor, lets it go along", name=shown)
                if ignored[path] == shown
                else tr(
                    "is left out: git ignores {name}, where it leads. "
                    "`lamina allow {name}`, or the doctor, lets it go along",
                    name=ignored[path],
                )
            )
            left_out.append(Notice("sensitivity", shown, 1, message))
        elif (content := disk.read(path, shown)) is None:
            continue
        elif problem := _privacy_problem(memory, path, content):
            left_out.append(Notice("sensitivity", shown, 1, tr("is left out: {problem}", problem=problem)))
        else:
            files.append(SkillFile(name, path, content, bool(path.stat().st_mode & 0o100)))
    return SkillContents(files, left_out)


def contents_once_applied(memory: Memory, skill: Skill, staging: Staging) -> SkillContents:
    """Return the skill's files as a planned change leaves them. A file that is left out now stays out."""
    now = contents_of(memory, skill)
    files = {file.path: file for file in now.files}
    for change in staging.change_set("").changes:
        if not change.path.is_relative_to(skill.folder) or change.path.name.startswith("."):
            continue
        name, old = change.path.relative_to(skill.folder).as_posix(), files.get(change.path)
        is_new = change.before is None and fold(name.partition("/")[0]) in patterns.SKILL_RESOURCES
        if change.after is None or _privacy_problem(memory, change.path, change.after):
            files.pop(change.path, None)
        elif old or is_new:
            files[change.path] = (
                old._replace(content=change.after) if old else SkillFile(name, change.path, change.after)
            )
    return now._replace(files=list(files.values()))


def ignored_parts(memory: Memory, skill: Skill) -> dict[Path, str]:
    """Find the files that stay behind because git ignores them, each with the name under which it can be allowed."""
    workspace, allowed = memory.workspace, Allowed(memory.workspace)
    paths = [path for _, path in own_paths(memory, skill) if not _link_problem(memory, skill, path)]
    ignores = Ignores(skill.folder if skill.file.outside else memory.root)
    ignored, found = ignores.files(paths), {}
    for path in paths:
        name = workspace.name_of(Path(os.path.realpath(path)))
        if path == skill.file.path or not (path in ignored or ignores.failed):
            continue
        if path.is_symlink():
            is_its_own = allowed.by_the_user(name)
        else:
            is_its_own = name in allowed or (path.suffix.lower() in MARKDOWN_SUFFIXES and memory.at(path) is not None)
        if not is_its_own:
            found[path] = name
    return found


def own_paths(memory: Memory, skill: Skill) -> Iterator[tuple[str, Path]]:
    """Yield (name within the skill, path) for SKILL.md and each file that goes along with it."""
    yield MAIN, skill.file.path
    for top in shipped_parts(memory, skill, skill.folder):
        yield from ((path.relative_to(skill.folder).as_posix(), path) for path in files_under(top))


def shipped_parts(memory: Memory, skill: Skill, folder: Path) -> list[Path]:
    """Return the top-level files and folders that go along with SKILL.md, in this copy of the skill."""
    tops = [top for top in sorted(folder.iterdir()) if not top.name.startswith(".")] if folder.is_dir() else []
    shipped = [top for top in tops if fold(top.name) in patterns.SKILL_RESOURCES]
    others = [top for top in tops if top not in shipped and fold(top.name) not in ("skill.md", *NEVER_SHIPPED)]
    unread = [top for top in tops if top.name.lower() == "skill.md" and skill.folder != memory.root]
    while unread:  # a file that is named may name others
        path = unread.pop()
        text = decode_cached(disk.read(path, str(path)) or b"").text if path.is_file() and not path.is_symlink() else ""
        named = [top for top in others if top not in shipped and _is_mentioned_in(top, text)]
        shipped += named
        unread += named
    return sorted(shipped)


def _is_mentioned_in(path: Path, text: str) -> bool:
    if path.suffix == ".py" and re.search(rf"\b(?:import|from) \.?{re.escape(path.stem)}\b", text):
        return True
    return (f"{path.name}/" if path.is_dir() else path.name) in text or path.stem.upper() in ("LICENSE", "LICENCE")


def files_under(top: Path) -> Iterator[Path]:
    """Yield the files under a path, without hidden files and litter. A link to a folder is listed, not followed."""
    if top.name.startswith(".") or is_litter(top.name):
        return
    if top.is_dir() and not top.is_symlink():
        for entry in sorted(top.iterdir()):
            yield from files_under(entry)
    elif os.path.lexists(top):
        yield top


def _link_problem(memory: Memory, skill: Skill, path: Path) -> str:
    """Return why a link or special file cannot go into the skill's copies, or ""."""
    if not path.is_symlink():
        return "" if path.is_file() else tr("it is not an ordinary file")
    if not skill.file.outside and not memory.workspace.holds(path):
        return tr("it is a link that leads outside the workspace")
    if not path.is_file() or not is_same_kind(path, path.resolve()):
        return tr("it is a link to something else")
    return tr("it is a link to a hidden file") if path.resolve().name.startswith(".") else ""


def _privacy_problem(memory: Memory, path: Path, content: bytes) -> str:
    """Return why a personal or restricted file cannot go into the skill's copies, or ""."""
    tag = (
        sensitivity_of(Markdown(decode_cached(content).text))
        if path.suffix.lower() in MARKDOWN_SUFFIXES or _may_have_sensitivity_tag(content)
        else Sensitivity.INTERNAL
    )
    is_personal = patterns.layer_of(fold(memory.workspace.name_of(path.resolve()))) is Layer.PERSONAL
    if may_leave(Exit.SKILL_PACKAGE, tag, personal=is_personal):
        return ""
    return tr("it is personal") if is_personal else tr("it is tagged {name}", name=tag.name)


def _may_have_sensitivity_tag(content: bytes) -> bool:
    return b"sensitivity" in content.replace(b"\0", b"").lower()  # also in UTF-16
