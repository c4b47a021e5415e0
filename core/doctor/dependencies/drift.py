"""Reports rules and facts that no longer agree with the project's manifests."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from lamina.core.changes.staging import Staging
from lamina.core.checks.finding import Finding, Fix, Severity
from lamina.core.doctor.claims import Claim, claims, pages_to_check, tells_of_today
from lamina.core.doctor.dependencies.commands import command_mismatches
from lamina.core.doctor.dependencies.mismatch import Mismatch
from lamina.core.doctor.dependencies.versions import version_mismatches
from lamina.core.doctor.places import first_few, places_of, with_words_replaced
from lamina.core.errors import UserError
from lamina.core.layers.agents_export import stage_export
from lamina.core.layers.document import Document
from lamina.core.layers.marks import exported_lines
from lamina.core.layers.memory import Memory
from lamina.core.layers.retiring import replace_lines
from lamina.core.layers.rules import agents_file
from lamina.core.messages import tr
from lamina.core.workspace.layer import Layer


def audit(memory: Memory) -> Iterator[Finding]:
    """Yield a finding for each script and version that the manifests contradict, and for a stale export."""
    by_cause: dict[str, list[tuple[Claim, Mismatch]]] = defaultdict(list)
    for document in (each for each in pages_to_check(memory) if each.layer is not Layer.SKILL and tells_of_today(each)):
        for claim in claims(document):
            for mismatch in (*command_mismatches(memory, claim), *version_mismatches(memory, claim)):
                by_cause[mismatch.cause or mismatch.subject].append((claim, mismatch))
    yield from map(_finding, by_cause.values())
    yield from _outdated_rules_export(memory)


def _finding(found: Sequence[tuple[Claim, Mismatch]]) -> Finding:
    claim, first = found[0]
    new = list(dict.fromkeys(each.new for _, each in found))
    fix = Fix(tr("Write “{new}” instead", new=first_few(new)), partial(_stage_corrections, found))
    related, others = places_of([(at.document, at.line_of(each.old)) for at, each in found])
    place = claim.document.name, claim.line_of(first.old)
    _, *rest = subjects = dict.fromkeys(each.subject for _, each in found)
    message = first.message + (tr("; the same goes for {rest}", rest=first_few(rest)) if rest else others)
    return Finding("drift", Severity.WARNING, *place, message, " ".join(subjects), related, (fix,) if all(new) else ())


def _stage_corrections(found: Sequence[tuple[Claim, Mismatch]], staging: Staging) -> None:
    lines: dict[tuple[Document, int], str] = {}
    for claim, each in found:
        document, line = claim.document, claim.line_of(each.old)
        text = lines.get((document, line), document.page.lines[line - 1])
        lines[document, line] = with_words_replaced(text, each.old, each.new)
    for (document, line), text in lines.items():
        replace_lines(staging, document, line - 1, line, [text])


def _outdated_rules_export(memory: Memory) -> Iterator[Finding]:
    agents = memory.find(agents_file(memory))
    if agents and (block := exported_lines(agents.page)):
        staging = Staging(memory.workspace)
        try:
            stage_export(staging, memory)
        except UserError:
            return
        if staging.change_set("").changes:
            fix = Fix(
                tr("Export the rules to {name} again", name=agents.name),
                partial(stage_export, memory=memory),
                automatic=True,
            )
            message = tr("has an export that is older than the rules")
            yield Finding("drift", Severity.NOTE, agents.name, block.start + 1, message, fixes=(fix,))
