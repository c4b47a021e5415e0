"""Skills: a SKILL.md and the references that ship with it."""

import os
from pathlib import Path
from typing import NamedTuple

from lamina.core.errors import UserError
from lamina.core.layers.caching import once
from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory
from lamina.core.layers.skill_words import skill_words
from lamina.core.messages import tr
from lamina.core.text.editing import add_items, add_section, bullets
from lamina.core.text.frontmatter import header_lines
from lamina.core.text.markdown import Markdown
from lamina.core.text.regex import regex
from lamina.core.text.splice import join_lines
from lamina.core.text.words import fold, slug
from lamina.core.workspace.layer import Layer, MemoryFile
from lamina.core.workspace.patterns import SKILL_RESOURCES

_RUNS_A_BLOCK = regex(r"((?<!`)`{3,}+|(?<!~)~{3,}+)([ \t]*)!")
_RESOURCES = regex(r"resources|references|recursos|referencias")


class Skill(NamedTuple):
    file: MemoryFile
    references: tuple[MemoryFile, ...]

    @property
    def folder(self) -> Path:
        return self.file.path.parent


@once
def skills(memory: Memory) -> list[Skill]:
    """Return every skill: the project's main one first, then its others, then the user's own."""
    files = memory.files(Layer.SKILL)
    mains = {file.path.parent: file for file in files if file.path.name.lower() == "skill.md"}
    references: dict[Path, list[MemoryFile]] = {folder: [] for folder in mains}
    for file in files:
        folder = next((folder for folder in file.path.parents if folder in mains), None)
        if folder and file is not mains[folder]:
            references[folder].append(file)
    configured = memory.workspace.configured(Layer.SKILL)

    def main_skill_first_key(skill: Skill) -> tuple[bool, bool, bool, bool, str]:
        chosen = configured in (skill.folder, skill.file.path)
        return (
            not chosen,
            skill.file.outside,
            skill.folder != memory.root,
            "tutor" not in skill.folder.name,
            skill.file.name.lower(),
        )

    return sorted((Skill(file, tuple(references[folder])) for folder, file in mains.items()), key=main_skill_first_key)


def skill_name(document: Document) -> str:
    return document.page.meta.get("name") or document.path.parent.name


def skill_named(memory: Memory, name: str | None) -> Skill:
    """Return the skill with this name in its header or as its folder; without a name, the main one."""
    for skill in skills(memory):
        if name in (None, skill.file.name, skill_name(memory.read(skill.file))):
            return skill
    if found := next((skill for skill in skills(memory) if skill.folder.name == name), None):
        return found
    if name and "/" not in name and os.path.isdir(memory.root / ".claude" / "skills" / name):
        raise UserError(tr(".claude/skills/{name} has no SKILL.md.", name=name))
    known = ", ".join(skill_name(memory.read(skill.file)) for skill in skills(memory)[:12])
    hint = tr("There are: {known}.", known=known) if known else tr("`lamina skill new NAME` starts one.")
    raise UserError(
        tr("No skill is called {name!r}.", name=name) if name else tr("This project has no skill."), hint=hint
    )


def references_folder(skill_folder: Path) -> Path:
    return skill_folder / ("referencias" if (skill_folder / "referencias").is_dir() else "references")


def skill_path(memory: Memory) -> Path:
    """Return the SKILL.md that lessons go to, which may not exist yet."""
    usable = {document.file for document in memory.open_documents(Layer.SKILL)}
    if own := next((skill for skill in skills(memory) if skill.file in usable), None):
        return own.file.path
    configured = memory.workspace.configured(Layer.SKILL)
    if configured and configured.name.lower() == "skill.md":
        return configured
    return (configured or memory.root / ".claude" / "skills" / f"{default_skill_stem(memory)}-knowledge") / "SKILL.md"


def default_skill_stem(memory: Memory) -> str:
    """Return the project's name in a form that can start a skill's name."""
    return uploadable(slug(memory.root.name, 40)) or "project"


def uploadable(name: str) -> str:
    """Return a skill name that uploads accept: plain ASCII, without the words `claude` and `anthropic`."""
    words = name.encode("ascii", "ignore").decode().split("-")
    return "-".join(word for word in words if word and "claude" not in word and "anthropic" not in word)


def new_skill_file(memory: Memory, path: Path) -> str:
    """Return the text of a new SKILL.md."""
    description = skill_words(memory.language).description.format(project=memory.root.name)
    return join_lines(
        [*header_lines({"name": path.parent.name, "description": description}), "", f"# {path.parent.name}"]
    )


def ships_with_a_skill(memory: Memory, path: Path) -> bool:
    """True if the path is in a folder that is packaged with a skill."""
    return any(path.parts[: len(folder.parts)] == folder.parts for folder in _folders_that_ship_with_skills(memory))


@once
def _folders_that_ship_with_skills(memory: Memory) -> list[Path]:
    folders = [memory.root / ".claude" / "skills"]
    for skill in skills(memory):
        folders += [skill.folder / name for name in SKILL_RESOURCES] if skill.folder == memory.root else [skill.folder]
    return folders


def inert(text: str) -> str:
    """Defuse what Claude Code would run or fill in within a skill: !`command`, ```! blocks and $ARGUMENTS."""
    return _RUNS_A_BLOCK.sub(r"\1text !", text).replace("!`", "! `").replace("$ARGUMENTS", "$ ARGUMENTS")


def with_pointer(page: Markdown, name: str, line: str, language: str) -> str:
    """Return SKILL.md with a reference listed under Resources, unless it names it. Claude opens no others."""
    if name in page.text:
        return page.text
    section = next((each for each in page.sections if _RESOURCES.search(fold(each.title))), None)
    if section:
        return add_items(page, section, [line])
    return add_section(page, skill_words(language).resources, bullets([line]))
