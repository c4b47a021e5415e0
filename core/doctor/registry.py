"""Reports IDs that are cited but do not exist, IDs that two files claim, and blocks that are still to be written."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import partial

from lamina.core.changes.staging import Staging
from lamina.core.checks.finding import Finding, FindingPlace, Fix, Severity
from lamina.core.layers.memory import Memory
from lamina.core.layers.registry import NEEDS, Citation, Registry, registry
from lamina.core.layers.registry_sources import Registered
from lamina.core.layers.retiring import replace_lines
from lamina.core.messages import tr
from lamina.core.notes.find import nearest
from lamina.core.privacy.credentials import mask
from lamina.core.text.header_edits import listed, set_key
from lamina.core.text.wikilinks import name_key


def audit(memory: Memory) -> Iterator[Finding]:
    """Yield findings for IDs that are unknown, still to be written, or claimed twice."""
    known = registry(memory)
    needed = {(each.document, name_key(each.id)) for each in known.needed}
    for each in known.citations:
        if not known.find(each.id) and (each.document, name_key(each.id)) not in needed:
            yield _unknown_id_finding(memory, known, each)
    for each in known.needed:
        entry = known.find(each.id)
        outcome = (
            tr("which now exists in {path}, so it can be cited", path=entry.path)
            if entry
            else tr("which is still to be written")
        )
        yield Finding(
            "registry",
            Severity.NOTE,
            each.document.name,
            each.line,
            tr("needs {each}, {outcome}", each=_shown(each), outcome=outcome),
            each.id,
        )
    yield from _claimed_twice(known)


def _unknown_id_finding(memory: Memory, known: Registry, cited: Citation) -> Finding:
    document = cited.document
    # A restricted note's name must not reach a log, or an open file.
    entries = [each for each in known.entries if each.path != document.name and not _is_restricted(memory, each)]
    near = nearest(cited.id, (each.id for each in entries if each.kind == cited.kind), 50)
    near = near or nearest(cited.id, (each.id for each in entries))
    message = tr("cites {cited} under `{key}`, but no such ID exists", cited=_shown(cited), key=cited.key)
    fixes = [Fix(tr("List it under needs-blocks, as work to do"), partial(_add_to_needs_blocks, cited))]
    if near:
        message += tr("; the nearest is `{near}`", near=near)
        line = re.sub(
            rf"(?<![\w./-]){re.escape(cited.id)}(?![\w./-])", lambda _: near, document.page.lines[cited.line - 1]
        )
        stage = partial(replace_lines, document=document, start=cited.line - 1, stop=cited.line, new=[line])
        fixes.insert(0, Fix(tr("Cite {near} instead", near=near), stage))
    return Finding("registry", Severity.ERROR, document.name, cited.line, message, cited.id, fixes=tuple(fixes))


def _add_to_needs_blocks(cited: Citation, staging: Staging) -> None:
    page = staging.page(cited.document.path)
    key = next((key for key in NEEDS if key in page.meta), NEEDS[0])
    staging.write(cited.document.path, set_key(page.text, key, [*listed(page.meta.get(key, "")), cited.id]))


def _claimed_twice(known: Registry) -> Iterator[Finding]:
    """Yield a finding for each ID that two files claim. A bare number counts only within its folder."""
    claims: dict[tuple[str, str, str], list[Registered]] = defaultdict(list)
    for entry in (entry for entry in known.entries if entry.is_stated):
        folder = entry.path.rpartition("/")[0] if entry.id[-1:].isdigit() else ""
        claims[entry.kind, name_key(entry.id), folder].append(entry)
    for first, *others in (each for each in claims.values() if len(each) > 1):
        places = tuple(FindingPlace(each.path, each.line) for each in (first, *others[:11]))
        message = tr("has the ID `{id}`, which {path} has too", id=mask(first.id), path=first.path)
        yield Finding("registry", Severity.WARNING, others[0].path, others[0].line, message, first.id, places)


def _is_restricted(memory: Memory, entry: Registered) -> bool:
    document = memory.find(entry.path)
    return document is not None and document.sensitivity.is_restricted


def _shown(cited: Citation) -> str:
    """Return the cited ID for a message, or just "an ID" if its file is restricted."""
    return tr("an ID") if cited.document.sensitivity.is_restricted else f"`{mask(cited.id)}`"
