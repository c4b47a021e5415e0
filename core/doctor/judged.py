"""Reports the conflicts, overturned facts and repeats that a model has found. No first fix deletes anything."""

from collections.abc import Iterator
from functools import partial

from lamina.core.checks.finding import Finding, FindingPlace, Fix, Severity, quote_unless_restricted
from lamina.core.checks.resolve import supersede
from lamina.core.checks.statements import Statement
from lamina.core.doctor.dismissals import stage_dismissal
from lamina.core.doctor.duplicates import finding_for_statements, keeping
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.core.review.candidates.verdicts import reviewed
from lamina.core.review.judging.record import Judgement, Kind, judgements
from lamina.core.text.words import plain, shorten


def audit(memory: Memory) -> Iterator[Finding]:
    """Yield a finding for each of a model's verdicts that is about rules, facts or lessons."""
    promoted = reviewed(memory).accepted
    for judgement in judgements(memory):
        said = [each.statement for each in judgement.passages if each.statement]
        if judgement.kind is Kind.REPEAT:
            said = [each for each in said if not (each.lesson and each.lesson.key in promoted)]
            # A lesson beside the rule that was drawn from it is as it should be.
            said = [each.statement for each in judgement.passages if each.statement and each.is_permanent] or said
        if finding := _finding(judgement, said):
            leave = Fix(
                tr("Leave it as it is, and do not report it again"), partial(stage_dismissal, findings=[finding])
            )
            places = (FindingPlace(e.evidence.path, e.evidence.line, e.text) for e in judgement.passages)
            yield finding._replace(related=tuple(places), fixes=(leave, *finding.fixes), is_a_models=True)


def _finding(judgement: Judgement, said: list[Statement]) -> Finding | None:
    if judgement.kind is Kind.KEEP or len(said) < (2 if judgement.kind is Kind.REPEAT else 1):
        return None
    first, why = said[0], shorten(plain(judgement.text), 240).rstrip(".。")
    quote = quote_unless_restricted(first.document, first.text)
    if judgement.kind is Kind.OVERTURNED or len(said) == 1:
        retire = Fix(
            tr("Move {quote} to the archive", quote=quote), partial(supersede, old=first, reason=why, replacement="")
        )
        message = tr("says {quote}, which a model finds overturned: {why}", quote=quote, why=why)
        return finding_for_statements("stale", Severity.WARNING, [first], message, (retire,))
    reason = "said elsewhere" if judgement.kind is Kind.REPEAT else why
    fixes = tuple(keeping(each, [other for other in said if other is not each], reason) for each in said)
    if judgement.kind is Kind.REPEAT:
        message = tr(
            "says {quote}, and a model finds the same in {places}",
            quote=quote,
            places=", ".join(each.place for each in said[1:]),
        )
        return finding_for_statements("duplicate", Severity.NOTE, said, message, fixes)
    message = tr(
        "says {quote}, and a model finds that {place} conflicts with it: {why}",
        quote=quote,
        place=said[1].place,
        why=why,
    )
    return finding_for_statements("contradiction", Severity.WARNING, said, message, fixes)
