"""Exporting the graph as a file that the MCP memory server loads. What others added to that file is kept."""

import json
from collections.abc import Iterable
from pathlib import Path

from lamina.core import clock
from lamina.core.changes import disk
from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.staging import Staging
from lamina.core.checks.gate import checked_change_set
from lamina.core.errors import UserError
from lamina.core.layers.archive import add_to_archive
from lamina.core.layers.document import Document
from lamina.core.layers.graph.building import file_of_entity
from lamina.core.layers.graph.exported import exported_graph
from lamina.core.layers.graph.memory_file import Entity, GraphFile, GraphRelation, dumped, graph_files, parse
from lamina.core.layers.ignored_text import exposed
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr, tr_count
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.text.decoding import Encoding, decode
from lamina.core.text.splice import line_end, splice, split_lines
from lamina.core.text.words import slug
from lamina.core.workspace import patterns
from lamina.core.workspace.layer import Layer

DEFAULT_NAME = "memory.jsonl"


def graph_path(memory: Memory) -> Path:
    """Return the file to export to: the one exported before, or else the project's graph file, or else a new one."""
    files = {doc: contents for doc, contents in graph_files(memory).items() if not doc.file.outside}
    ours = (doc for doc, contents in files.items() if any(entity.source for entity in contents.entities))
    return next((document.path for document in (*ours, *files)), memory.root / DEFAULT_NAME)


def plan_export_graph(memory: Memory, path: Path | None = None) -> ChangeSet:
    staging, path = Staging(memory.workspace), path or graph_path(memory)
    if path.suffix.lower() not in (".jsonl", ".json"):
        raise UserError(tr("{name} is not a .jsonl file.", name=memory.workspace.name_of(path)))
    stage_export(staging, memory, path)
    if not memory.has(name := memory.workspace.name_of(path)) and not patterns.may_be_a_graph(name.lower()):
        message = tr("is followed by the doctor, and by forgetting, only if .mcp.json names it in MEMORY_FILE_PATH")
        staging.warn("setup", path, message)
    return checked_change_set(staging, memory, tr("Export the graph to {name}", name=name))


def stage_export(staging: Staging, memory: Memory, path: Path) -> None:
    """Stage the notes' entities and relations into the graph file, keeping what others added."""
    if why := memory.why_passed_over(path):
        raise UserError(tr("{name} is left as it is. {why}", name=memory.workspace.name_of(path), why=why))
    old, name = _read_graph_file(staging, path), memory.workspace.name_of(path)
    if (old.others or old.broken) and not (old.entities or old.relations):
        raise UserError(
            tr("{name} holds something other than a graph, so it is left as it is.", name=name),
            hint=tr("Name another file with --out."),
        )
    ignored = set(exposed(memory.workspace, [file.path for file in memory.files()], path))
    if left_out := [file for file in memory.files(Layer.NOTES) if file.path in ignored and file.path != path]:
        message = tr_count(
            "is not ignored by git, so it leaves out {count:,} note that git ignores",
            "is not ignored by git, so it leaves out {count:,} notes that git ignores",
            len(left_out),
        )
        staging.warn("sensitivity", path, message)
    entities, relations = exported_graph(memory, old, ignored)
    kept = [each for each in old.entities if each.source is None and each.name not in entities]
    left = [each for each in old.entities if each.source and each.name not in entities]
    for entity in left:
        file = file_of_entity(memory, entity)
        kept += _keep_others_observations(staging, path, entity, memory.read(file).sensitivity if file else None)
    gone = {each.name for each in left} - {each.name for each in kept}
    added = [each for each in old.added_relations if not gone & {each.source, each.target}]
    known = {each[:3]: each for each in old.relations}
    relations = [known.get(each[:3], each) for each in relations]
    if old.broken:
        _archive_lines(staging, path, [line for _, line in old.broken], Sensitivity.INTERNAL)
        message = tr_count(
            "has {count:,} line that the server could not load, which the archive gets",
            "has {count:,} lines that the server could not load, which the archive gets",
            len(old.broken),
        )
        staging.warn("unreadable", path, message, old.broken[0][0])
    if entities or staging.exists(path):
        _write_graph_file(staging, path, [*kept, *entities.values()], [*added, *relations], old.others)
    else:
        staging.warn("setup", path, tr("is not written: there are no notes that may go to Claude"))


def withdraw_entity(staging: Staging, memory: Memory, note: Document, level: Sensitivity | None) -> None:
    """Take what was exported from a note out of each graph file. `level` is its new tag, or None if it is forgotten."""
    for document, contents in graph_files(memory).items():
        names = {each.name for each in contents.entities if each.source and file_of_entity(memory, each) == note.file}
        if names and not document.file.outside:
            drop_entities(staging, document.path, names, level)


def drop_entities(staging: Staging, path: Path, names: set[str], level: Sensitivity | None) -> None:
    """Stage the removal of these exported entities, and their relations, from a graph file."""
    old, entities = _read_graph_file(staging, path), []
    stated = {each for each in old.relations if names & {each.source, each.target}}
    stale = {each.observation for each in stated if each.target in names}
    for entity in old.entities:
        if entity.name in names:
            entities += _keep_others_observations(staging, path, entity, level)
        else:
            entities.append(entity._replace(exported=tuple(each for each in entity.exported if each not in stale)))
    if names & {each.name for each in entities}:
        stated -= set(old.added_relations)
    _write_graph_file(
        staging, path, entities, [each for each in old.relations if each not in stated], [*old.others, *old.broken]
    )


def retire_line(staging: Staging, path: Path, line: str) -> None:
    """Move one line of a graph file to the archive."""
    if line in (lines := split_lines(text := staging.text(path))):
        staging.write(path, splice(text, lines.index(line), lines.index(line) + 1, []))
        _archive_lines(staging, path, [line], Sensitivity.INTERNAL)


def _keep_others_observations(staging: Staging, path: Path, entity: Entity, level: Sensitivity | None) -> list[Entity]:
    """Return what is left of an entity once its note goes. For a restricted note, archive that privately instead."""
    rest = entity._replace(source=None, exported=())
    if entity.added and level is not None and level.is_restricted:
        _archive_lines(staging, path, [json.dumps(rest.record, ensure_ascii=False)], level)
        return []
    return [rest] if entity.added else []


def _archive_lines(staging: Staging, path: Path, lines: list[str], level: Sensitivity) -> None:
    block, name = [f"## {clock.today()}", "", "````text", *lines, "````"], staging.workspace.name_of(path)
    add_to_archive(staging, f"retired/{slug(path.name)}", f"Retired from {name}", level, block, path)


def _read_graph_file(staging: Staging, path: Path) -> GraphFile:
    contents = parse(split_lines(staging.text(path)))
    contents.require_known_format(staging.workspace.name_of(path))
    return contents


def _write_graph_file(
    staging: Staging, path: Path, entities: list[Entity], relations: list[GraphRelation], others: list[tuple[int, str]]
) -> None:
    """Stage the graph file. Unchanged lines keep their order, their bytes and their unknown keys."""
    old = split_lines(text := staging.text(path))

    def line_of(each: Entity | GraphRelation) -> str:
        known = json.loads(old[each.line - 1]) if each.line else {}
        return old[each.line - 1] if known | each.record == known else dumped(known | each.record)

    def in_order(items: Iterable[Entity | GraphRelation]) -> list[str]:
        return [line_of(each) for each in sorted(items, key=lambda each: each.line or len(old) + 1)]

    distinct = {each[:3]: each for each in relations}.values()
    lines = [*in_order(entities), *in_order(distinct), *(line for _, line in sorted(others))]
    if not path.is_symlink():  # the server reads only UTF-8, and no byte order mark
        content = disk.read(path, staging.workspace.name_of(path)) or b""
        if decode(content).encoding != Encoding():
            staging.delete(path)
            old = []
    if lines != old:
        staging.write(path, "".join(line + line_end(text) for line in lines))
