"""Starting a skill, and filing its references."""

import os
import posixpath
from collections.abc import Iterator
from pathlib import PurePosixPath
from string import Template

from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.staging import Staging
from lamina.core.checks.finding import Severity
from lamina.core.checks.gate import checked_change_set
from lamina.core.convert.collect import Material
from lamina.core.errors import UserError
from lamina.core.layers.ignored_text import ignore_each_like_its_source
from lamina.core.layers.memory import Memory
from lamina.core.layers.skill import Skill, references_folder, skill_name, skills, with_pointer
from lamina.core.layers.skill_words import skill_language
from lamina.core.layers.starter_files import read_bundle
from lamina.core.messages import tr, tr_count
from lamina.core.skills.contents import MAIN, own_paths
from lamina.core.skills.header_rules import header_faults, name_problems
from lamina.core.text.frontmatter import header_lines
from lamina.core.text.language import detect
from lamina.core.text.markdown import Markdown
from lamina.core.text.relinking import relink
from lamina.core.text.safe_names import safe_names, safe_part
from lamina.core.text.splice import splice
from lamina.core.text.words import slug
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.workspace import MARKDOWN_SUFFIXES

_POINTERS = 5


def plan_new_skill(memory: Memory, name: str, description: str = "") -> ChangeSet:
    if problem := next(name_problems(name), None):
        better = slug(safe_part(name.replace("/", " ")), 64)
        hint = "" if not name or any(name_problems(better)) else tr("{better} would do.", better=better)
        raise UserError(
            tr("A skill's name {problem}.", problem=problem) if name else tr("A skill needs a name."), hint=hint
        )
    if twin := next(
        (s for s in skills(memory) if not s.file.outside and skill_name(memory.read(s.file)) == name), None
    ):
        raise UserError(tr("{path} is already called {name}.", path=twin.file.name, name=name))
    templates = read_bundle(f"layers/templates/{skill_language(memory.language)}.txt")
    template = templates["skill" if memory.workspace.config.preset == "tutor" else "plain-skill"]
    text = Template(template).substitute(skill=name, subject=name.replace("-", " "))
    if description := " ".join(description.split()):
        text = splice(text, 0, Markdown(text).body_start, header_lines({"name": name, "description": description}))
    staging, path = Staging(memory.workspace), memory.root / ".claude" / "skills" / name / MAIN
    for fault in header_faults(text, name):
        if fault.severity is Severity.ERROR:
            raise UserError(tr("{name} could not be uploaded: {message}.", name=name, message=fault.message))
        staging.warn("frontmatter", path, fault.message, fault.line)
    staging.create(path, text.encode("utf-8", "replace"))
    return checked_change_set(staging, memory, tr("Start the skill {name}", name=name))


def plan_add_references(memory: Memory, skill: Skill, material: Material) -> ChangeSet:
    """Plan to add files to a skill's references. Exact copies are skipped, and a taken name gets a number."""
    staging, folder = _staging_that_reaches_skill(memory, skill), references_folder(skill.folder)
    for notice in (*material.notices, *material.flag_notices()):
        staging.warn(notice.check, memory.workspace.locate(notice.path), notice.message, notice.line)
    present = {
        path.relative_to(folder).as_posix(): path for _, path in own_paths(memory, skill) if path.is_relative_to(folder)
    }
    known = {
        (posixpath.dirname(name), staging.content(path)) for name, path in present.items() if not path.is_symlink()
    }
    fresh = [piece for piece in material.pieces if (posixpath.dirname(piece.name), piece.content) not in known]
    if skipped := len(material.pieces) - len(fresh):
        staging.warn(
            "duplicate",
            folder,
            tr_count("already has {count:,} file of these", "already has {count:,} files of these", skipped),
        )
    names = safe_names((piece.name for piece in fresh), present)
    for piece, name in zip(fresh, names, strict=True):
        staging.create(folder / name, piece.content)
    ignore_each_like_its_source(
        staging, {folder / name: piece.source for piece, name in zip(fresh, names, strict=True)}
    )
    tops = list(dict.fromkeys(f"{folder.name}/{''.join(name.partition('/')[:2])}" for name in names))
    for top in tops if len(tops) <= _POINTERS else [f"{folder.name}/"]:
        page = staging.page(skill.file.path)
        if len(page.lines) + 4 <= memory.workspace.config.budgets.skill_lines:
            line = f"`{top}`" if top.endswith("/") else f"[{posixpath.basename(top)}]({top})"
            staging.write(skill.file.path, with_pointer(page, top, line, detect(page.text) or memory.language))
    return checked_change_set(
        staging,
        memory,
        tr_count(
            "Add {count:,} reference to {file}",
            "Add {count:,} references to {file}",
            len(fresh),
            file=skill_name(memory.read(skill.file)),
        ),
    )


def plan_safe_names(memory: Memory, skill: Skill) -> ChangeSet:
    """Plan to rename a skill's files to names that an upload accepts. Links follow, except in journals and lessons."""
    staging, workspace = _staging_that_reaches_skill(memory, skill), memory.workspace
    paths = {name: path for name, path in own_paths(memory, skill) if not path.is_symlink()}
    files = dict(zip(paths, safe_names(paths), strict=True))
    renamed = {old: new for old, new in (*files.items(), *_old_and_new_folders(files)) if old != new}
    for old, new in files.items():
        path = paths[old] if old == new else skill.folder / new
        if old != new:
            staging.move(paths[old], path)
        if path.suffix.lower() in MARKDOWN_SUFFIXES:
            staging.write(path, relink(staging.text(path), old, new, renamed))
        elif named := next(
            (name for name in renamed if os.fsencode(posixpath.basename(name)) in (staging.content(path) or b"")), ""
        ):
            staging.warn(
                "link",
                path,
                tr("names {named}, which is renamed; Lamina does not edit code", named=posixpath.basename(named)),
            )
    from_the_root = {
        workspace.name_of(skill.folder / a): workspace.name_of(skill.folder / b) for a, b in renamed.items()
    }
    layers = (Layer.STATUS, Layer.RULES, Layer.FACTS, Layer.NOTES)
    others = [document.path for layer in layers for document in memory.own_documents(layer) if not document.notices]
    for path in (*others, *(each for each in memory.root.glob("README*.md") if not each.is_symlink())):
        name = workspace.name_of(path)
        staging.write(path, relink(staging.text(path), name, name, from_the_root))
    return checked_change_set(
        staging,
        memory,
        tr_count(
            "Give {count:,} file a safe name",
            "Give {count:,} files a safe name",
            sum((a != b for a, b in files.items())),
        ),
    )


def _old_and_new_folders(files: dict[str, str]) -> Iterator[tuple[str, str]]:
    for old, new in files.items():
        yield from zip(*(map(str, PurePosixPath(name).parents) for name in (old, new)), strict=True)


def _staging_that_reaches_skill(memory: Memory, skill: Skill) -> Staging:
    staging = Staging(memory.workspace)
    staging.reach(skill.folder)
    return staging
