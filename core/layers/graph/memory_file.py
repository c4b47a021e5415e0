"""The JSON Lines file of the MCP memory server.

The server drops keys that it does not know, and appends new observations. So an exported entity names its file in
an observation: those before that one are the note's, and those after it were added by someone else.
"""

import json
from collections.abc import Iterable
from typing import NamedTuple

from lamina.core.errors import UserError
from lamina.core.layers.caching import once
from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.places import is_a_page
from lamina.core.messages import tr
from lamina.core.text.regex import regex
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.storage import FORMAT_VERSION

_SOURCE = regex(r"(?s)File: (.+) \(exported by Lamina, format (\d{1,4})\)$")


class Entity(NamedTuple):
    name: str
    type: str
    added: tuple[str, ...] = ()
    """The observations that no note holds."""
    source: str | None = None
    exported: tuple[str, ...] = ()
    line: int = 0

    @property
    def record(self) -> dict[str, object]:
        """The entity as a JSON object of the memory file."""
        origin = [f"File: {self.source} (exported by Lamina, format {FORMAT_VERSION})"] if self.source else []
        observations = [*self.exported, *origin, *self.added]
        return {"type": "entity", "name": self.name, "entityType": self.type, "observations": observations}


class GraphRelation(NamedTuple):
    source: str
    target: str
    kind: str
    line: int = 0

    @property
    def record(self) -> dict[str, object]:
        """The relation as a JSON object of the memory file."""
        return {"type": "relation", "from": self.source, "to": self.target, "relationType": self.kind}

    @property
    def observation(self) -> str:
        """The relation as an observation of its exported entity, which tells it from those added later."""
        return f"{self.kind} → {self.target}"


class GraphFile(NamedTuple):
    entities: list[Entity]
    relations: list[GraphRelation]
    others: list[tuple[int, str]]
    """Lines of valid JSON that are neither."""
    broken: list[tuple[int, str]]
    newer: bool = False

    @property
    def added_relations(self) -> list[GraphRelation]:
        """The relations that were not exported from any note."""
        exported = {(entity.name, each) for entity in self.entities for each in entity.exported}
        return [each for each in self.relations if (each.source, each.observation) not in exported]

    def require_known_format(self, name: str) -> None:
        if self.newer:
            raise UserError(
                tr("{name} was written by a newer Lamina.", name=name), hint=tr("Upgrade Lamina to change it.")
            )


@once
def graph_files(memory: Memory) -> dict[Document, GraphFile]:
    """Parse each MCP memory file among the notes."""
    documents = (memory.read(file) for file in memory.files(Layer.NOTES) if not is_a_page(file))
    return {document: parse(document.page.lines) for document in documents}


def parse(lines: Iterable[str]) -> GraphFile:
    """Parse an MCP memory file's lines into entities, relations, other records and broken lines."""
    found = GraphFile([], [], [], [])
    for number, line in enumerate(lines, 1):
        try:
            record = json.loads(line) if line.strip() else {}
            if record.get("type") == "entity":
                entity, version = _parse_entity(record, number)
                found.entities.append(entity)
                found = found._replace(newer=True) if version > FORMAT_VERSION else found
            elif record.get("type") == "relation":
                kind = str(record.get("relationType") or "relates_to")
                found.relations.append(
                    GraphRelation(_require_name(record["from"]), _require_name(record["to"]), kind, number)
                )
            elif line.strip():
                found.others.append((number, line))
        except (ValueError, KeyError, AttributeError, RecursionError):
            found.broken.append((number, line))
    return found


def is_a_source_line(observation: str) -> bool:
    """True if this observation is the one that names the file an entity was exported from."""
    return bool(_SOURCE.match(observation))


def _parse_entity(record: dict[str, object], line: int) -> tuple[Entity, int]:
    stated = record.get("observations") or []
    said = [
        each if isinstance(each, str) else dumped(each) for each in (stated if isinstance(stated, list) else [stated])
    ]
    entity = Entity(_require_name(record["name"]), str(record.get("entityType") or "entity"), tuple(said), line=line)
    for at, observation in enumerate(said):
        if origin := _SOURCE.match(observation):
            exported, added = tuple(said[:at]), tuple(said[at + 1 :])
            return entity._replace(added=added, source=origin[1], exported=exported), int(origin[2])
    return entity, FORMAT_VERSION


def _require_name(value: object) -> str:
    if not isinstance(value, str) or not value:
        raise ValueError("not a name")
    return value


def dumped(value: object) -> str:
    """Return a value as compact JSON on one line."""
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return text if text.isprintable() else json.dumps(value, separators=(",", ":"))
