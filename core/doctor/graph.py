"""Checks a graph file against the notes: entities that are missing or whose file is gone, and dangling relations."""

import posixpath
from collections.abc import Iterator
from functools import partial

from lamina.core.checks.finding import Finding, FindingPlace, Fix, Severity
from lamina.core.doctor.project_files import project_files
from lamina.core.exports.graph import drop_entities, graph_path, retire_line, stage_export
from lamina.core.layers.document import Document
from lamina.core.layers.graph.building import file_of_entity
from lamina.core.layers.graph.exported import exported_graph
from lamina.core.layers.graph.memory_file import Entity, GraphFile, graph_files
from lamina.core.layers.memory import Memory
from lamina.core.messages import to_translate, tr, tr_count
from lamina.core.privacy.credentials import mask
from lamina.core.text.regex import regex
from lamina.core.text.words import shorten
from lamina.core.workspace import git

_ONE_BY_ONE = 10
_LOCATED = regex(
    r"(?i)^\W*(?:(?:source|file|path|location|note)(?:[ _](?:file|path))?\s*[:=]|"
    r"(?:(?:is )?(?:located|defined|stored|kept|documented|implemented)|lives) (?:at|in):?)?\s*"
    r"`?(?:\./)?(?P<name>[\w.][\w./-]*/[\w.-]*\.[a-z]{1,5}|[\w-]+\.md)`?\.?$"
)


def audit(memory: Memory) -> Iterator[Finding]:
    """Yield findings for graph files that are broken, or that disagree with the notes."""
    for document, contents in graph_files(memory).items():
        if contents.newer:
            yield Finding("unreadable", Severity.ERROR, document.name, 1, tr("was written by a newer Lamina"))
            continue
        for line, text in contents.broken:
            fix = Fix(tr("Move the line to the archive"), partial(retire_line, path=document.path, line=text))
            message = tr(
                "has a line that is no entity or relation in JSON, which stops the memory server from loading it"
            )
            yield Finding("unreadable", Severity.ERROR, document.name, line, message, text, fixes=(fix,))
        for entity in contents.entities:
            yield from _entity_findings(memory, document, entity)
        yield from _compare_with_notes(memory, document, contents)


def _entity_findings(memory: Memory, document: Document, entity: Entity) -> Iterator[Finding]:
    """Yield a finding if the entity's file is gone, or is now restricted."""
    place, file = (document.name, entity.line), file_of_entity(memory, entity) if entity.source else None
    if file and (level := memory.read(file).sensitivity).is_restricted:
        stage = partial(drop_entities, path=document.path, names={entity.name}, level=level)
        fix = Fix(tr("Take the restricted note out of the graph file"), stage, automatic=True)
        yield Finding(
            "sensitivity", Severity.ERROR, *place, tr("holds the text of a restricted note"), entity.name, fixes=(fix,)
        )
    elif entity.source and not file:
        # The file's text may have no other copy now, so taking it out is for a person to decide.
        stage = partial(drop_entities, path=document.path, names={entity.name}, level=None)
        fix = Fix(tr("Take it out of the graph file"), stage)
        message = tr(
            "has the entity {name}, whose file {source} is gone",
            name=_masked_in_quotes(entity.name),
            source=entity.source,
        )
        yield Finding("ghost", Severity.WARNING, *place, message, entity.name, fixes=(fix,))
    elif not entity.source and (name := _missing_file(memory, entity)):
        stage = partial(retire_line, path=document.path, line=document.page.lines[entity.line - 1])
        fix = Fix(tr("Move the entity to the archive"), stage)
        message = tr(
            "has the entity {name}, whose file {source} is gone", name=_masked_in_quotes(entity.name), source=name
        )
        yield Finding("ghost", Severity.WARNING, *place, message, entity.name, fixes=(fix,))


def _missing_file(memory: Memory, entity: Entity) -> str | None:
    """Return the missing file that someone else's entity names in an observation such as `Path: src/kiln.py`."""
    for match in filter(None, map(_LOCATED.match, (each[:300] for each in entity.added))):
        name, files = posixpath.normpath(match["name"]), project_files(memory)
        is_elsewhere = name.startswith("..") or "." in name.partition("/")[0][1:].removesuffix(".md")
        is_there = files.exists(name) or files.ending_in(name) or (memory.workspace.private_notes / name).is_file()
        if not is_elsewhere and not is_there and not git.ignores(memory.root, name):
            return name
    return None


def _compare_with_notes(memory: Memory, document: Document, contents: GraphFile) -> Iterator[Finding]:
    """Yield findings for dangling relations, and for entities that are missing or older than their notes."""
    wanted, _ = exported_graph(memory, contents)
    present, is_exported = {each.name: each for each in contents.entities}, any(e.source for e in contents.entities)
    # An export also drops entities whose file is gone and lines that are broken, and each of those takes judgement.
    is_safe = is_exported and not contents.broken and all(e.name in wanted for e in contents.entities if e.source)
    export = (Fix(tr("Export the graph again"), partial(stage_export, memory=memory, path=document.path), is_safe),)
    for relation in contents.relations:
        if ends := [name for name in dict.fromkeys(relation[:2]) if name not in present]:
            stage = partial(retire_line, path=document.path, line=document.page.lines[relation.line - 1])
            archive = Fix(tr("Move the relation to the archive"), stage)
            fixes = (*export, archive) if all(name in wanted for name in ends) else (archive,)
            said = _masked_in_quotes(f"{relation.source} {relation.kind} {relation.target}")
            message = tr(
                "has the dangling relation {said}: there is no entity {names}",
                said=said,
                names=tr(" or ").join(map(_masked_in_quotes, ends)),
            )
            yield Finding(
                "link", Severity.WARNING, document.name, relation.line, message, repr(relation[:3]), fixes=fixes
            )
    if document.path != graph_path(memory):
        return
    missing = [entity for entity in wanted.values() if entity.name not in present]
    for entity in missing if len(missing) <= _ONE_BY_ONE else ():
        message = tr("is missing an entity for the note {source}", source=entity.source)
        related = (FindingPlace(entity.source or "", 1),)
        yield Finding("drift", Severity.NOTE, document.name, 1, message, entity.source or "", related, export)
    if len(missing) > _ONE_BY_ONE:
        yield _finding_for_several_notes(document, missing, to_translate("is missing the entities of {}"), export)
    if stale := [e for e in wanted.values() if e.name in present and present[e.name].source and e != present[e.name]]:
        yield _finding_for_several_notes(document, stale, to_translate("is older than {}"), export)


def _finding_for_several_notes(
    document: Document, entities: list[Entity], template: str, fixes: tuple[Fix, ...]
) -> Finding:
    related = tuple(FindingPlace(entity.source or "", 1) for entity in entities[:12])
    notes = ", ".join(each.path for each in related[:3])
    if len(entities) > 3:
        notes += tr_count(" and {count:,} other note", " and {count:,} other notes", len(entities) - 3)
    return Finding(
        "drift",
        Severity.NOTE,
        document.name,
        entities[0].line or 1,
        tr(template).format(notes),
        template,
        related,
        fixes,
    )


def _masked_in_quotes(name: str) -> str:
    return tr("“{text}”", text=shorten(mask(name), 90))
