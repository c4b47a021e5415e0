"""Reports statements that repeat or contradict one another."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from functools import partial

from lamina.core.changes.staging import Staging
from lamina.core.checks.compare.claims import claim_of
from lamina.core.checks.compare.contradiction import contradiction
from lamina.core.checks.compare.neighbours import neighbours
from lamina.core.checks.compare.relation import essence, keywords_of, subject_of
from lamina.core.checks.finding import Finding, FindingPlace, Fix, Severity, quote_unless_restricted
from lamina.core.checks.resolve import remove_statement, supersede
from lamina.core.checks.statements import Statement, stated_in_the_status, statements
from lamina.core.errors import Check
from lamina.core.layers.caching import once
from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory
from lamina.core.layers.rules import always_loaded
from lamina.core.privacy.credentials import mask
from lamina.core.review.candidates.verdicts import reviewed
from lamina.core.text.markdown import BULLET
from lamina.core.text.regex import regex
from lamina.core.text.words import counted, fingerprint
from lamina.core.workspace.layer import Layer

# Of two that say the same, the one that more sessions read is kept.
_KEPT_FIRST = (Layer.RULES, Layer.FACTS, Layer.SKILL, Layer.NOTES, Layer.STATUS, Layer.LEARNINGS)
_SHOWN = 12
_POINTER = regex(r"(?i)(?:see |ver )?(?:\[|`[^`]*[/.][^`]*`(?:\W*$| [—–-]))")
_ANY_HEADING = keywords_of(
    "rules conventions stack decisions notes facts state status general critical important reglas convenciones "
    "decisiones"
)


def audit(memory: Memory) -> Iterator[Finding]:
    """Yield findings for statements that contradict or repeat one another."""
    said = [
        each
        for each in statements(memory)
        if each.document.layer is not Layer.PERSONAL
        and not each.document.sensitivity.is_restricted
        and not each.is_an_example
    ]
    yield from _contradictions([*said, *stated_in_the_status(memory)])
    yield from _duplicates(memory, said)


def _contradictions(said: list[Statement]) -> Iterator[Finding]:
    """Yield one finding for each group of contradicting statements, with a fix for keeping each of them."""
    disputes: dict[int, list[tuple[int, str]]] = defaultdict(list)
    for first, second in neighbours([subject_of(each.meaning) for each in said], 0.4, alone_up_to=5):
        if _speak_of_one_thing(said[first], said[second]) and (
            why := contradiction(said[first].meaning, said[second].meaning)
        ):
            disputes[first].append((second, why))
            disputes[second].append((first, why))
    seen: set[int] = set()
    for start in sorted(disputes):
        if start in seen:
            continue
        cluster = [start]
        seen.add(start)
        for member in cluster:  # it grows as it is walked
            cluster += [other for other, _ in disputes[member] if other not in seen]
            seen.update(cluster[-len(disputes[member]) :])
        newest_first = sorted(cluster, key=lambda index: said[index].date or date.min, reverse=True)
        fixes = tuple(
            Fix(
                f"Keep {quote_unless_restricted(said[kept].document, said[kept].text, 60)}",
                partial(_supersede_losers, said[kept], [(said[i], why) for i, why in disputes[kept]]),
            )
            for kept in newest_first[:_SHOWN]
        )
        one, (other, reason) = said[start], disputes[start][0]
        own, its = (quote_unless_restricted(each.document, each.text) for each in (one, said[other]))
        message = f"says {own}, but {said[other].place} says {its}: {reason}"
        yield _finding_for_statements(
            "contradiction", Severity.WARNING, [said[index] for index in cluster], message, fixes
        )


def _speak_of_one_thing(a: Statement, b: Statement) -> bool:
    """True if two statements are about the same subject, without relying on a heading, paragraph or skill."""
    is_one_file = a.document is b.document
    if (is_one_file and a.start == b.start) or (
        not is_one_file and _has_a_scope(a.document) and _has_a_scope(b.document)
    ):
        return False
    own, its = claim_of(a.meaning).about, claim_of(b.meaning).about
    subjects = [keywords_of(each.under) - _ANY_HEADING for each in (a, b)]
    stand_apart = subjects[0] != subjects[1] and (all(subjects) if is_one_file else any(subjects))
    leans = any(not each.is_whole or _has_a_scope(each.document) for each in (a, b))
    if stand_apart and is_one_file:
        return len(own & its) > 2 and not leans
    if any(each.document.layer is Layer.SKILL for each in (a, b)):
        differ_by_a_swap = len(own - its) == len(its - own) == 1
        return len(own & its) > 2 and (own == its or differ_by_a_swap) and not is_one_file
    if stand_apart and all(subjects):
        return len(own & its) > 2 or (not leans and len(own) == len(its))
    return len(own & its) > 1 or not (stand_apart and leans)


@once
def _has_a_scope(document: Document) -> bool:
    """True if the file applies to only part of the work: a skill, nested rules, or rules with `paths`."""
    is_nested = document.layer is Layer.RULES and "/" in document.name and not document.name.startswith(".claude/")
    return document.layer is Layer.SKILL or is_nested or "paths" in document.page.meta


def _supersede_losers(kept: Statement, losers: Sequence[tuple[Statement, str]], staging: Staging) -> None:
    for loser, why in losers:
        supersede(staging, loser, f"contradicted by {why}", kept.text)


def _duplicates(memory: Memory, said: list[Statement]) -> Iterator[Finding]:
    """Yield findings for repeats among texts that are read together. A lesson may repeat its own promotion."""
    promoted, loaded = reviewed(memory).accepted, always_loaded(memory)
    alike: dict[tuple[str, ...], list[Statement]] = defaultdict(list)
    for each in said:
        is_read_apart = each.document.path.name.lower() == "agents.md" and each.document not in loaded
        is_promoted = each.lesson and each.lesson.key in promoted
        if _stands_alone(each) and not (is_read_apart or is_promoted):
            alike[essence(each.lesson.rule if each.lesson else each.meaning)].append(each)

    def keeping_order(each: Statement) -> tuple[bool, int, bool]:
        return _has_a_scope(each.document), _KEPT_FIRST.index(each.document.layer), each.document not in loaded

    for group in (group for group in alike.values() if len(group) > 1):
        kept, *others = sorted({(each.document, each.start): each for each in group}.values(), key=keeping_order)
        copies = [each for each in others if _is_a_needless_copy(kept, each)]
        if copies:
            is_hooks_doing = all(
                each.lesson and each.document is kept.document and _is_same_lesson_verbatim(kept, each)
                for each in copies
            )
            fix = Fix(f"Keep only the one in {kept.place}", partial(_remove_copies, copies), automatic=is_hooks_doing)
            verb = "does" if len(copies) == 2 else "do"
            more = f", as {verb} {counted(len(copies) - 1, 'other line')}" if copies[1:] else ""
            message = f"repeats {quote_unless_restricted(kept.document, kept.text)} from {kept.place}{more}"
            yield _finding_for_statements("duplicate", Severity.NOTE, [*copies, kept], message, (fix,))


def _stands_alone(statement: Statement) -> bool:
    """True if the statement says enough to count as a duplicate. A pointer to a file never does."""
    is_an_item = statement.is_whole and (
        statement.lesson or BULLET.match(statement.document.page.lines[statement.start])
    )
    return len(keywords_of(statement.text)) > (1 if is_an_item else 3) and not _POINTER.match(statement.text)


def _is_a_needless_copy(kept: Statement, copy: Statement) -> bool:
    if copy.document is not kept.document:
        return not _has_a_scope(kept.document)
    # Under two headings of one file, the same short line is usually said of two things.
    return copy.under == kept.under or (len(keywords_of(copy.text)) > 3 and not _has_a_scope(kept.document))


def _is_same_lesson_verbatim(kept: Statement, copy: Statement) -> bool:
    assert kept.lesson and copy.lesson
    return (kept.lesson.key, kept.lesson.correction) == (copy.lesson.key, copy.lesson.correction)


def _remove_copies(copies: Sequence[Statement], staging: Staging) -> None:
    for copy in sorted(copies, key=lambda each: -each.start):
        remove_statement(staging, copy)


def _finding_for_statements(
    check: Check, severity: Severity, members: Sequence[Statement], message: str, fixes: tuple[Fix, ...]
) -> Finding:
    subject = " ".join(sorted({fingerprint(each.text) for each in members}))
    related = tuple(FindingPlace(each.document.name, each.line, mask(each.text)) for each in members[:_SHOWN])
    return Finding(check, severity, members[0].document.name, members[0].line, message, subject, related, fixes)
