"""Making the indexes and the graph file agree with the notes, once those are merged."""

import json
from collections.abc import Iterable

from lamina.core.changes.staging import Staging
from lamina.core.exports.graph import drop_entities
from lamina.core.layers.exported_rules import restricted_copies
from lamina.core.layers.graph.memory_file import Entity, dumped
from lamina.core.layers.marks import EXPORT_END
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.identity import page_of, statements
from lamina.core.layers.notes.index import update_indexes
from lamina.core.layers.notes.places import INDEX_MARK
from lamina.core.layers.shareable import PRIVATE, path_of
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.sync.plan_builder import PlanBuilder, staging_for_sync
from lamina.core.sync.quoted_notes import Sources, exported_entities, index_entries, is_an_index
from lamina.core.sync.versions import FileVersions
from lamina.core.text.decoding import decode
from lamina.core.text.markdown import Markdown
from lamina.core.text.splice import splice

_EXPORT_MARK = EXPORT_END.encode()


def is_derived(versions: FileVersions, name: str) -> bool:
    """True if the file quotes others: it is an index, or holds exported entities or rules."""
    contents = versions.contents_of(name)
    return is_an_index(name) or any(exported_entities(name, each) or _has_exported_rules(each) for each in contents)


def _has_exported_rules(content: bytes | None) -> bool:
    return content is not None and _EXPORT_MARK in content.replace(b"\0", b"")


class QuotingFiles:
    """Edits indexes and exports to match the notes. Make it after those are planned. It may raise UserError."""

    def __init__(self, memory: Memory, versions: FileVersions, builder: PlanBuilder) -> None:
        self._memory, self._versions, self._builder = memory, versions, builder
        only_there = {
            name: versions.content(versions.there[name]) for name in versions.there.keys() - versions.here.keys()
        }
        staying = {name: content for name, content in only_there.items() if not builder.deletes_from_remote(name)}
        self._sources = Sources(memory, staying | builder.arriving, builder.is_withdrawn)

    def quotes_any(self, name: str, others: Iterable[str]) -> bool:
        """True if any version of this index or graph file quotes one of the other files."""
        shapes, quoted = {each.removeprefix(PRIVATE) for each in others}, set[str | None]()
        for content in filter(None, self._versions.contents_of(name) if shapes else ()):
            quoted |= {target for _, target in index_entries(name, page_of(content))} if is_an_index(name) else set()
            quoted |= {entity.source for entity in exported_entities(name, content)}
        return not shapes.isdisjoint(quoted)

    def rebuilt(self, name: str, content: bytes) -> bytes:
        """Return a merged index or graph file made afresh from the notes: a line merge keeps rejected text too."""
        if not is_an_index(name):
            return self._with_one_export_each(name, content)
        if INDEX_MARK not in decode(content).text:
            return content
        staging, path = self._staged(name, content), path_of(self._memory.workspace, name)
        update_indexes(staging, self._memory, also=[path])
        return staging.content(path) or content

    def scrubbed(self, name: str, content: bytes) -> bytes:
        """Return the file without what it quotes of notes that are restricted, withdrawn or gone."""
        if _has_exported_rules(content):
            return self._without_restricted_rules(name, content)
        if not is_an_index(name):
            return self._without_forbidden_entities(name, content)
        if not (forbidden := self._sources.forbidden_lines(name, content)):
            return content
        staging, path = self._staged(name, content), path_of(self._memory.workspace, name)
        text = staging.text(path)
        for number in sorted(forbidden, reverse=True):
            text = splice(text, number - 1, number, [])
        return decode(content).encoding.encode(text)

    def without_restricted(self, name: str, content: bytes) -> bytes:
        """Return the file scrubbed only if it quotes a restricted note. For a file that stays as git checked it out."""
        return self.scrubbed(name, content) if self._sources.quotes_restricted_text(name, content) else content

    def _without_restricted_rules(self, name: str, content: bytes) -> bytes:
        staging, path = self._staged(name, content), path_of(self._memory.workspace, name)
        text = staging.text(path)
        copies = restricted_copies(Markdown(text), self._memory.rules_as_stored(), staging.workspace)
        for number in sorted(copies, reverse=True):
            text = splice(text, number, number + 1, [])
        return decode(content).encoding.encode(text)

    def _without_forbidden_entities(self, name: str, content: bytes) -> bytes:
        """Return the graph file without the entities of notes that are restricted or gone."""
        # An entity that the merge dropped may have left relations behind.
        versions = (*self._versions.contents_of(name), content)
        sources = {each.name: each.source or "" for version in versions for each in exported_entities(name, version)}
        present = {each.name for each in exported_entities(name, content)}
        forbidden: dict[Sensitivity | None, set[str]] = {}
        for entity, source in sources.items():
            level = self._sources.level(source)
            is_forbidden = entity in present if level is None else level.is_restricted
            if is_forbidden:
                forbidden.setdefault(level, set()).add(entity)
        if not forbidden:
            return content
        workspace = self._memory.workspace
        staging, path = self._staged(name, content), path_of(workspace, name)
        before = {change.path: change.after for change in staging.change_set("").changes}
        for level, entities in forbidden.items():
            drop_entities(staging, path, entities, level)
        # What others observed of a restricted note goes to the private archive.
        for change in staging.change_set("").changes:
            if change.path.is_relative_to(workspace.private_notes) and before.get(change.path) != change.after:
                inner = change.path.relative_to(workspace.private_notes).as_posix()
                self._builder.arriving[PRIVATE + inner] = change.after
        return staging.content(path) or b""

    def _with_one_export_each(self, name: str, content: bytes) -> bytes:
        """Return the graph file with each entity's text from the side whose note was kept. Additions are merged."""
        versions, text = self._versions, decode(content).text
        base, here, there = (
            {each.name: each for each in exported_entities(name, v)} for v in versions.contents_of(name)
        )
        for merged in exported_entities(name, content):
            if not (ours := here.get(merged.name)) or not (theirs := there.get(merged.name)):
                continue
            chosen = self._export_to_keep(base.get(merged.name), ours, theirs)
            added = tuple(each for each in merged.added if each in (*ours.added, *theirs.added))
            if (entity := merged._replace(source=chosen.source, exported=chosen.exported, added=added)) != merged:
                known = json.loads(page_of(content).lines[merged.line - 1])
                text = splice(text, merged.line - 1, merged.line, [dumped(known | entity.record)])
        return content if text == decode(content).text else decode(content).encoding.encode(text)

    def _export_to_keep(self, base: Entity | None, ours: Entity, theirs: Entity) -> Entity:
        """Choose which side's entity matches its note after the merge. If neither does, keep what both say."""
        _, here, there = self._versions.contents_of(note := ours.source or "")
        if here is None or there is None or here == there:
            return ours if base and base.exported == theirs.exported else theirs
        kept = statements(page_of(self._builder.arriving.get(note) or here))
        for entity, version in ((theirs, there), (ours, here)):
            if statements(page_of(version)) <= kept:
                return entity
        return ours._replace(exported=tuple(each for each in ours.exported if each in theirs.exported))

    def _staged(self, name: str, content: bytes) -> Staging:
        """Return a staging area with all that this sync brings, and with this content for the file."""
        staging = staging_for_sync(self._memory.workspace)
        for each, wanted in (self._builder.unwritten | self._builder.arriving | {name: content}).items():
            if wanted is None:
                staging.delete(path_of(staging.workspace, each))
            else:
                staging.put(path_of(staging.workspace, each), wanted)
        return staging
