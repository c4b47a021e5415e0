"""Setting a project up: what is missing is created, and nothing is overwritten."""

from pathlib import Path
from string import Template

from lamina.core import clock
from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.staging import Staging
from lamina.core.checks.budget import Level, rules_meter
from lamina.core.checks.gate import checked_change_set
from lamina.core.exercises.load_clear import free_folder
from lamina.core.layers import facts
from lamina.core.layers.draft import Draft
from lamina.core.layers.edit_config import stage_settings
from lamina.core.layers.journal.naming import place_for
from lamina.core.layers.memory import Memory
from lamina.core.layers.rules import new_rules_file, project_md_document, rules_path
from lamina.core.layers.skill import default_skill_stem, skill_name, skills
from lamina.core.layers.starter_files import read_bundle
from lamina.core.layers.status.current import status_path
from lamina.core.messages import tr
from lamina.core.text.editing import append
from lamina.core.text.splice import split_lines
from lamina.core.workspace.config import CONFIG_FILE
from lamina.core.workspace.layer import Layer
from lamina.core.wrapup.status_text import new_status

TEMPLATE_LANGUAGES = ("en", "es")
_BLOCK_MARK = "<!-- lamina:begin"


def plan_init(memory: Memory, preset: str | None = None, language: str | None = None) -> ChangeSet:
    staging = Staging(memory.workspace)
    stage_init(staging, memory, preset, language)
    return checked_change_set(staging, memory, tr("Set up {name}", name=memory.root.name))


def stage_init(staging: Staging, memory: Memory, preset: str | None, language: str | None) -> None:
    workspace, root = memory.workspace, memory.root
    preset = preset or workspace.config.preset
    language = language or (memory.language if memory.language in TEMPLATE_LANGUAGES else "en")
    journal = place_for(memory, clock.now(), Draft()).path
    own_skill = next((skill for skill in skills(memory) if not skill.file.outside), None)
    values = {
        "project": root.name,
        "status": workspace.name_of(status_path(memory)),
        "journal": workspace.name_of(journal) if journal.parent == root else f"{workspace.name_of(journal.parent)}/",
        "skill": skill_name(memory.read(own_skill.file)) if own_skill else f"{default_skill_stem(memory)}-tutor",
        "exercise": f"{workspace.name_of(free_folder(memory))}/",
    }
    templates = {
        name: Template(text).safe_substitute(values)
        for name, text in read_bundle(f"layers/templates/{language}.txt").items()
    }

    def create_if_missing(path: Path, text: str) -> None:
        if not workspace.holds(path):
            staging.warn("link", path, tr("leads outside the workspace, so it is left out"))
        elif not staging.exists(path):
            staging.write(path, text)

    create_if_missing(status_path(memory), new_status(root.name, language, clock.today()))
    if not memory.own_documents(Layer.JOURNAL) and not journal.parent.is_dir():
        create_if_missing(journal.parent / ".gitkeep", "")
    if _layer_is_missing(memory, Layer.LEARNINGS):
        create_if_missing(root / ".claude" / "learnings" / ".gitkeep", "")
    if not memory.own_documents(Layer.FACTS):
        for topic in facts.TOPICS:
            create_if_missing(facts.facts_path(memory, "", topic), templates[topic])
    _stage_instructions(staging, memory, templates["instructions"])
    settings = {}
    if preset == "tutor":
        if own_skill is None:
            create_if_missing(root / ".claude" / "skills" / values["skill"] / "SKILL.md", templates["skill"])
        if project_md_document(memory) is None:
            create_if_missing(root / "PROJECT.md", templates["bootstrap"])
        if memory.discovery.exercise_folder is None:
            settings["paths.exercise"] = values["exercise"].rstrip("/")
            create_if_missing(free_folder(memory) / ".gitkeep", "")
    if preset != workspace.config.preset or not staging.exists(root / CONFIG_FILE):
        settings["preset"] = preset
    if workspace.config.language is None and language != "en":
        settings["language"] = language
    if settings:
        stage_settings(staging, settings)
    create_if_missing(root / ".lamina" / ".gitignore", "inbox/\n")


def _layer_is_missing(memory: Memory, layer: Layer) -> bool:
    return not (memory.own_documents(layer) or memory.folders(layer) or memory.workspace.configured(layer))


def _stage_instructions(staging: Staging, memory: Memory, block: str) -> None:
    """Add Lamina's instructions for Claude to the rules, unless they are there already."""
    if any(_BLOCK_MARK in document.page.text for document in memory.documents(Layer.RULES)):
        return
    path = rules_path(memory)
    if memory.workspace.holds(path):
        text = append(staging.text(path) or new_rules_file(memory, path), split_lines(block))
        if rules_meter(text, memory.workspace.config.budgets).level is not Level.OVER:
            staging.write(path, text)
            return
    # CLAUDE.md is full or out of reach, and Claude Code loads this folder as well.
    staging.write(staging.free_path(memory.root / ".claude" / "rules" / "memory.md"), block)
