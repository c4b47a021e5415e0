"""Notes: one tagged fact per file. A restricted one is stored outside the project."""

from datetime import date
from pathlib import Path

from lamina.core.changes.staging import Staging
from lamina.core.layers.memory import Memory
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.text.frontmatter import header_lines
from lamina.core.text.splice import join_lines
from lamina.core.text.words import plain, shorten, slug
from lamina.core.workspace.layer import Layer

_PRIVATE_FOLDERS = {Layer.FACTS: "facts", Layer.LEARNINGS: "learnings", Layer.NOTES: "memory/knowledge"}
TAGGABLE_LAYERS = tuple(_PRIVATE_FOLDERS)


def add_note(
    staging: Staging, memory: Memory, text: str, layer: Layer, title: str | None, sensitivity: Sensitivity, today: date
) -> Path:
    # A SECRET note is listed by its title, so the title cannot be taken from its text.
    secret = sensitivity is Sensitivity.SECRET
    title = title or (f"Secret note of {today}" if secret else shorten(plain(text.partition("\n")[0]), 80))
    folder = memory.workspace.private_notes / _PRIVATE_FOLDERS[layer] if sensitivity.is_restricted else _home(memory)
    path = staging.free_path(folder / f"{slug(title) or 'note'}.md")
    header = {"title": title, "sensitivity": sensitivity.name, "created": str(today), "type": "reference"}
    staging.write(path, join_lines([*header_lines(header), "", text]))
    return path


def _home(memory: Memory) -> Path:
    folders = memory.folders(Layer.NOTES)
    knowledge = next((folder for folder in folders if folder.name.lower().startswith("knowledge")), None)
    index = next((doc.path.parent for doc in memory.own_documents(Layer.NOTES) if doc.path.name == "MEMORY.md"), None)
    beside_index = index if index in folders else None
    return memory.workspace.configured(Layer.NOTES) or knowledge or beside_index or memory.root / "memory" / "knowledge"
