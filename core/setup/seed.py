"""Starting a course from a claude.ai Project: its instructions, its documents and what Claude remembers."""

from collections.abc import Sequence
from pathlib import Path

from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.staging import Staging
from lamina.core.checks.gate import checked_change_set
from lamina.core.errors import UserError
from lamina.core.layers.memory import Memory
from lamina.core.layers.personal import PERSONAL_FILE, keep_out_of_git
from lamina.core.layers.rules import project_md_document
from lamina.core.messages import tr
from lamina.core.sessions.claude_ai_projects import ExportedProject
from lamina.core.setup.init import TEMPLATE_LANGUAGES, stage_init
from lamina.core.text.editing import append
from lamina.core.text.language import detect
from lamina.core.text.safe_names import safe_part
from lamina.core.text.splice import join_lines, split_lines
from lamina.core.text.words import fold

_HEADINGS = {
    "en": ("Instructions from claude.ai", "What claude.ai remembers of {name}", "What claude.ai remembers of me"),
    "es": ("Instrucciones de claude.ai", "Lo que claude.ai recuerda de {name}", "Lo que claude.ai recuerda de mí"),
}
_MATERIAL = "material"
# With the prefix, no document is taken for rules or a skill, as one named CLAUDE.md would be.
_DOCUMENT = "doc-{name}.md"


def project_named(projects: Sequence[ExportedProject], name: str | None) -> ExportedProject:
    """Return the Project with this name, ID or part of a name, or the only one. Raises UserError otherwise."""
    wanted = fold(name or "")
    exact = [each for each in projects if wanted in (fold(each.name), fold(each.id))]
    if len(found := exact or [each for each in projects if wanted in fold(each.name)]) == 1:
        return found[0]
    names = ", ".join(f"{each.name} ({each.id})" for each in found or projects)
    raise UserError(tr("Say which Project with --project."), hint=tr("The export has: {names}.", names=names))


def plan_seed(
    memory: Memory, project: ExportedProject, language: str | None = None, *, shares_memory: bool = False
) -> ChangeSet:
    """Plan a course with the Project's content. Memories are personal; `shares_memory` excepts the Project's own."""
    if language is None:
        spoken = detect(f"{project.instructions}\n{project.memory}") if memory.is_empty else memory.language
        language = spoken if spoken in TEMPLATE_LANGUAGES else "en"
    staging, root = Staging(memory.workspace), memory.root
    stage_init(staging, memory, "tutor", language)
    instructions, of_the_project, of_the_person = _HEADINGS[language]
    brief = document.path if (document := project_md_document(memory)) else root / "PROJECT.md"
    _stage_section(staging, brief, instructions, [project.instructions])
    personal = root / PERSONAL_FILE
    _stage_section(
        staging, brief if shares_memory else personal, of_the_project.format(name=project.name), [project.memory]
    )
    _stage_section(staging, personal, of_the_person, project.about_the_person)
    if staging.exists(personal):
        keep_out_of_git(staging, memory)
    for name, text in project.documents:
        _stage_document(staging, root / _MATERIAL, name, text)
    return checked_change_set(staging, memory, tr("Start from {name}", name=project.name))


def _stage_section(staging: Staging, path: Path, heading: str, texts: Sequence[str]) -> None:
    """Add to a file, under a heading, those of the texts that it does not have."""
    before = staging.text(path)
    if fresh := [text for text in texts if text and text not in before.replace("\r\n", "\n")]:
        staging.write(path, append(before, [f"## {heading}", "", *split_lines("\n\n".join(fresh))]))


def _stage_document(staging: Staging, folder: Path, name: str, text: str) -> None:
    path = folder / safe_part(_DOCUMENT.format(name=name.replace("\\", "/").rpartition("/")[2].removesuffix(".md")))
    content = join_lines(split_lines(text))
    if not text:
        staging.warn("unreadable", path, tr("has no text in the export, so it is left out"))
    elif not staging.exists(path) or staging.text(path) != content:
        staging.write(staging.free_path(path), content)
