"""Reports statements that repeat or contradict one another."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from functools import partial
from itertools import permutations

from lamina.core.changes.staging import Staging
from lamina.core.checks.compare import differ, essence, slots
from lamina.core.checks.finding import Finding, FindingPlace, Fix, Severity, quote_unless_restricted
from lamina.core.checks.resolve import remove_statement, supersede
from lamina.core.checks.statements import STATING, Statement, stated_in_the_status, statements
from lamina.core.errors import Check
from lamina.core.layers.caching import once
from lamina.core.layers.document import Document
from lamina.core.layers.lessons.model import LessonShape
from lamina.core.layers.memory import Memory
from lamina.core.layers.rules import always_loaded
from lamina.core.messages import tr, tr_count
from lamina.core.pace import paced
from lamina.core.privacy.credentials import mask
from lamina.core.review.candidates.verdicts import reviewed
from lamina.core.text.markdown import BULLET
from lamina.core.text.regex import regex
from lamina.core.text.words import count_words, fingerprint, keywords
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.patterns import is_of_a_memory_bank

# Only these are sent at every start. Of two that say the same, the one that more sessions read is kept.
_KEPT_FIRST = (Layer.RULES, Layer.FACTS, Layer.LEARNINGS)
_SHOWN = 12
_WORDS_WORTH_REMOVING = 60
"""Fewer than these, repeated, cost a session next to nothing."""
_POINTER = regex(r"(?i)(?:see |ver )|(?:\[|`[^`]*[/.][^`]*`(?:\W*$| [—–-]))")
_ANY_HEADING = keywords(
    "rules conventions stack decisions notes facts state status general critical important reglas convenciones "
    "decisiones"
)


def audit(memory: Memory) -> Iterator[Finding]:
    """Yield findings for statements that contradict or repeat one another."""
    said = [
        each
        for each in statements(memory, STATING)
        if each.document.layer is not Layer.PERSONAL
        and not each.document.sensitivity.is_restricted
        and not each.is_an_example
    ]
    yield from _contradictions([*said, *stated_in_the_status(memory)])
    yield from _duplicates(memory, said)


def _contradictions(said: list[Statement]) -> Iterator[Finding]:
    """Yield a finding for each statement that is made with several values, with a fix for keeping each of them."""
    frames: dict[tuple[tuple[str, ...], str], list[tuple[str, Statement]]] = defaultdict(list)
    for each in paced(said):
        for slot in slots(each.meaning):
            frames[slot.frame, slot.kind].append((slot.value, each))
    for (_, why), members in frames.items():
        disputes: dict[Statement, list[Statement]] = defaultdict(list)
        for (value, one), (its_value, other) in permutations(members[:_SHOWN], 2):
            if differ(value, its_value) and _speak_of_one_thing(one, other):
                disputes[one].append(other)
        if not disputes or _is_a_list_of_things(members):
            continue
        is_one_file = len({each.document for each in disputes}) == 1
        newest_first = sorted(
            disputes, key=lambda each: (each.date or date.min, each.line if is_one_file else 0), reverse=True
        )
        fixes = tuple(keeping(each, disputes[each], f"contradicted by {why}") for each in newest_first)
        one, (other, *_) = next(iter(disputes.items()))
        own, its = (quote_unless_restricted(each.document, each.text) for each in (one, other))
        message = tr("says {own}, but {place} says {its}: {why}", own=own, place=other.place, its=its, why=tr(why))
        yield finding_for_statements("contradiction", Severity.WARNING, list(disputes), message, fixes)


def keeping(kept: Statement, losers: Sequence[Statement], reason: str) -> Fix:
    """Return the fix that keeps one statement, and moves the others to the record of superseded ones."""

    def supersede_the_losers(staging: Staging) -> None:
        for loser in losers:
            supersede(staging, loser, reason, kept.text)

    return Fix(tr("Keep {quote}", quote=quote_unless_restricted(kept.document, kept.text, 60)), supersede_the_losers)


def _is_a_list_of_things(members: Sequence[tuple[str, Statement]]) -> bool:
    """True if one file has three values or more, as a list of versions or steps does."""
    values = {(each.document, value) for value, each in members}
    return max(Counter(document for document, _ in values).values()) > 2


def _speak_of_one_thing(a: Statement, b: Statement) -> bool:
    """True if neither statement depends on its heading, its paragraph or its file for what it is about."""
    is_one_file = a.document is b.document
    if (is_one_file and a.start == b.start) or (not is_one_file and any(_has_a_scope(e.document) for e in (a, b))):
        return False
    own, its = (keywords(each.under) - _ANY_HEADING for each in (a, b))
    names_its_subject = len(keywords(a.text) & keywords(b.text)) > 2
    if own != its and ((own and its) or is_one_file):
        return names_its_subject and not is_one_file and a.is_whole and b.is_whole
    return names_its_subject or (a.is_whole and b.is_whole)


@once
def _has_a_scope(document: Document) -> bool:
    """True if the file applies to only part of the work: a skill, nested rules, or rules with `paths`."""
    is_nested = document.layer is Layer.RULES and "/" in document.name and not document.name.startswith(".claude/")
    return document.layer is Layer.SKILL or is_nested or "paths" in document.page.meta


def _duplicates(memory: Memory, said: list[Statement]) -> Iterator[Finding]:
    """Yield findings for repeats among texts that every session gets. A lesson may repeat its own promotion."""
    promoted, loaded = reviewed(memory).accepted, always_loaded(memory)
    alike: dict[tuple[str, ...], list[Statement]] = defaultdict(list)
    for each in said:
        # Of a memory bank's files and other tools', a session is only told the names.
        is_listed = is_of_a_memory_bank(each.document.name) or memory.is_only_read(each.document)
        is_sent = each.document in loaded or not (is_listed or each.document.layer is Layer.RULES)
        is_promoted = each.lesson and each.lesson.key in promoted
        if is_sent and _stands_alone(each) and not is_promoted:
            alike[essence(each.lesson.rule if each.lesson else each.meaning)].append(each)

    def keeping_order(each: Statement) -> tuple[bool, int]:
        return _has_a_scope(each.document), _KEPT_FIRST.index(each.document.layer)

    by_files: dict[tuple[Document, Document], list[tuple[Statement, Statement]]] = defaultdict(list)
    for group in (group for group in alike.values() if len(group) > 1):
        kept, *others = sorted({(each.document, each.start): each for each in group}.values(), key=keeping_order)
        for copy in (each for each in others if _is_a_needless_copy(kept, each)):
            by_files[copy.document, kept.document].append((copy, kept))
    for pairs in by_files.values():
        if pairs[0][0].lesson or sum(count_words(copy.text) for copy, _ in pairs) >= _WORDS_WORTH_REMOVING:
            yield _finding_for_copies(pairs)


def _finding_for_copies(pairs: list[tuple[Statement, Statement]]) -> Finding:
    """Return one finding for all that a file repeats from another, or from itself."""
    copies, kept = [copy for copy, _ in pairs], pairs[0][1]
    title = (
        tr("Remove the {number} copies", number=len(copies))
        if copies[1:]
        else tr("Keep only the one in {place}", place=kept.place)
    )
    more = (
        tr_count(", and has {count:,} more such line", ", and has {count:,} more such lines", len(copies) - 1)
        if copies[1:]
        else ""
    )
    message = (
        tr("repeats {quote} from {place}", quote=quote_unless_restricted(kept.document, kept.text), place=kept.place)
        + more
    )
    fix = Fix(title, partial(_remove_copies, copies), automatic=kept.lesson is not None)
    return finding_for_statements("duplicate", Severity.NOTE, [*copies, kept], message, (fix,))


def _stands_alone(statement: Statement) -> bool:
    """True for a whole rule, fact or lesson that says enough to count as a duplicate. A pointer never does."""
    is_an_item = statement.lesson or BULLET.match(statement.document.page.lines[statement.start])
    is_sent = statement.document.layer in _KEPT_FIRST
    has_content = len(keywords(statement.text)) > 1 and not _POINTER.match(statement.text)
    return bool(is_an_item) and statement.is_whole and is_sent and has_content


def _is_a_needless_copy(kept: Statement, copy: Statement) -> bool:
    if copy.lesson:  # the context sends a lesson once, however many files have it
        return _is_a_hooks_doing(kept, copy)
    if copy.document is not kept.document:
        # Each file of a folder of rules covers its own subject in full, and shares a few lines with its neighbours.
        are_neighbours = all(each.document.name.startswith(".claude/rules/") for each in (kept, copy))
        return not (are_neighbours or _has_a_scope(copy.document)) and len(keywords(copy.text)) > 2
    return copy.under == kept.under  # under two headings, the same line is usually said of two things


def _is_a_hooks_doing(kept: Statement, copy: Statement) -> bool:
    """True for a lesson that its own file has already, with nothing more to it."""
    if not (copy.lesson and kept.lesson and copy.document is kept.document):
        return False
    is_captured = copy.lesson.shape in (LessonShape.BLOCK, LessonShape.TAGGED)
    is_the_same = (copy.lesson.key, copy.lesson.correction) == (kept.lesson.key, kept.lesson.correction)
    return is_the_same and (is_captured or copy.lesson.text == kept.lesson.text)


def _remove_copies(copies: Sequence[Statement], staging: Staging) -> None:
    for copy in sorted(copies, key=lambda each: -each.start):
        remove_statement(staging, copy)


def finding_for_statements(
    check: Check, severity: Severity, members: Sequence[Statement], message: str, fixes: tuple[Fix, ...]
) -> Finding:
    """Return one finding about several statements, placed at the first."""
    subject = " ".join(sorted({fingerprint(each.text) for each in members}))
    related = tuple(FindingPlace(each.document.name, each.line, mask(each.text)) for each in members[:_SHOWN])
    return Finding(check, severity, members[0].document.name, members[0].line, message, subject, related, fixes)
