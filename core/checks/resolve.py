"""The gate for new text: a repeat is merged, and a contradiction is resolved by a person."""

import re
from collections.abc import Callable, Sequence
from enum import StrEnum
from textwrap import dedent

from lamina.core import clock
from lamina.core.changes.staging import Staging
from lamina.core.checks.clashes import Clash
from lamina.core.checks.statements import Statement, statements_in
from lamina.core.errors import UserError
from lamina.core.layers.facts import states_its_fact_in_the_title
from lamina.core.layers.marks import exported_lines
from lamina.core.layers.retiring import replace_lines, retire_file, retire_lesson, retire_lines
from lamina.core.layers.skill import inert
from lamina.core.layers.superseded_record import record_superseded
from lamina.core.messages import tr
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.text.markdown import BULLET, Markdown
from lamina.core.text.regex import regex
from lamina.core.text.splice import join_lines, splice, split_lines
from lamina.core.text.words import coverage, plain
from lamina.core.workspace.layer import Layer

_EXPLAINS = regex(
    r"(?i)[\w ]{2,20}:|(?:because|since|so|it|its|this|that|which|see|e\.g|for example|porque|ver|por ejemplo)\b"
)


class Resolution(StrEnum):
    MERGE = "merge"
    """The stored text stands for both."""
    SUPERSEDE = "supersede"
    KEEP_BOTH = "keep-both"


class UnresolvedClash(UserError):
    """New text contradicts what is stored, and the user has not said which should stand."""

    def __init__(self, clashes: Sequence[Clash]) -> None:
        self.clashes = list(clashes)
        first = clashes[0].notice
        super().__init__(
            tr(
                "{path}, line {line}, {message}. Nothing was written.",
                path=first.path,
                line=first.line,
                message=first.message,
            )
        )


def clashes_to_supersede(clashes: Sequence[Clash]) -> list[Clash]:
    """Return the clashes that superseding would replace: all contradictions, or else the one closest statement."""
    return [clash for clash in clashes if clash.check == "contradiction"] or list(clashes[:1])


def resolve_clashes(
    staging: Staging,
    text: str,
    clashes: Sequence[Clash],
    resolution: Resolution | None,
    may_take_the_place_of: Callable[[Statement], bool],
) -> bool:
    """Stage the resolution of new text's clashes, and return True if the text has still to be stored."""
    if not clashes:
        return True
    disputed = clashes_to_supersede(clashes)
    if clashes[0].check == "contradiction" and resolution not in (Resolution.SUPERSEDE, Resolution.KEEP_BOTH):
        raise UnresolvedClash(disputed)
    if resolution is Resolution.SUPERSEDE and clashes[0].check == "duplicate" and clashes[0].stored.text == text:
        resolution = Resolution.MERGE
    is_stored = any(clash.check == "duplicate" and clash not in disputed for clash in clashes)
    if resolution is Resolution.SUPERSEDE:
        for clash in disputed:
            lasts = clash.stored.document.layer is not Layer.STATUS
            in_place = not is_stored and lasts and may_take_the_place_of(clash.stored)
            is_stored |= supersede(staging, clash.stored, _reason_for_superseding(clash), text, in_place=in_place)
        return not is_stored
    merges = resolution is Resolution.MERGE or (resolution is None and clashes[0].check == "duplicate")
    for clash in disputed if merges else clashes[:3]:
        notice = clash.notice
        outcome = tr("so it is not added again") if merges else tr("and both are kept")
        staging.warn(notice.check, clash.stored.document.path, f"{notice.message}, {outcome}", notice.line)
    return not merges and not (is_stored and clashes[0].check == "contradiction")


def supersede(staging: Staging, old: Statement, reason: str, replacement: str, *, in_place: bool = False) -> bool:
    """Move a statement to the record of superseded ones. True if the replacement now stands where it stood."""
    text = old.lesson.rule if old.lesson else old.text
    record_superseded(staging, old.document, text, reason, replacement, clock.today(), old.date)
    can_stand_there = old.document.sensitivity is Sensitivity.INTERNAL and len(split_lines(replacement)) == 1
    if old.lesson or _is_its_whole_file(old) or not (in_place and can_stand_there):
        remove_statement(staging, old, archived=True)
        return False
    _update_agents_md(staging, old, replacement)
    return _replace_sentence(staging, old, inert(replacement) if old.document.layer is Layer.SKILL else replacement)


def remove_statement(staging: Staging, old: Statement, *, archived: bool = False) -> None:
    """Take a statement out of its file. `archived` says that the archive has its words already."""
    _update_agents_md(staging, old, "")
    if old.lesson:
        retire_lesson(staging, old.lesson)
    elif _is_its_whole_file(old):
        retire_file(staging, old.document.path)
    elif not old.is_whole:
        _replace_sentence(staging, old, "")
    elif (stop := _end_of_nested_items(old)) == old.stop and archived:
        replace_lines(staging, old.document, old.start, stop)
    else:
        retire_lines(staging, old.document, old.start, stop, _children_that_stand_alone(old, stop))


def _update_agents_md(staging: Staging, old: Statement, new: str) -> None:
    """Replace or remove a rule's copy in AGENTS.md, so that other agents do not read the old words."""
    if old.document.layer is not Layer.RULES:
        return
    copies = staging.workspace.root.glob("[Aa][Gg][Ee][Nn][Tt][Ss].[Mm][Dd]")
    # Only as a whole sentence, not as part of a longer rule.
    said = re.compile(rf"(?:^\W*?(?:\d+[.)] +)?|[.!?;]\** +)({re.escape(old.text)})(?=\W*$|(?<=[.!?;*]) )")
    for path in (path for path in copies if path.is_file() and not path.is_symlink()):
        page = staging.page(path)
        for index in (index for index in reversed(exported_lines(page)) if said.search(page.lines[index])):
            line = said.sub(lambda match: match[0].removesuffix(match[1]) + new, page.lines[index])
            staging.write(path, splice(staging.text(path), index, index + 1, [line] if line.strip(" -*+.") else []))


def _children_that_stand_alone(old: Statement, stop: int) -> list[str]:
    """Return the lines of nested items that are rules of their own, moved out a level."""
    lines = old.document.page.lines
    margin = lines[old.start][: len(lines[old.start]) - len(lines[old.start].lstrip())]
    children = Markdown(dedent(join_lines(lines[old.stop : stop])))
    return [
        f"{margin}{line}".rstrip()
        for item in children.items()
        if item.marker and not _EXPLAINS.match(plain(item.text)) and coverage(item.text, old.text) < 0.5
        for line in children.lines[item.start : item.stop]
    ]


def _replace_sentence(staging: Staging, old: Statement, new: str) -> bool:
    """Replace or remove one sentence, leaving the rest of its item. True if new text now stands there."""
    source = "\n".join(old.document.page.lines[old.start : old.stop])
    match = re.search(r"[\s>]+".join(map(re.escape, old.text.split())), source)
    if match is None:
        raise UserError(tr("{place} cannot be edited safely.", place=old.place), hint=tr("Change it in your editor."))
    head, tail = source[: match.start()], source[match.end() :]
    if new and tail.strip() and new[-1] not in ".!?;。":
        new += "."
    if not new and tail.strip():
        tail = tail.lstrip()
    elif not new:
        head = re.sub(r";$", ".", head.rstrip())
    if not replace_lines(staging, old.document, old.start, old.stop, split_lines(head + new + tail)):
        staging.warn("superseded", old.document.path, tr("has a line that this change edits twice; check it"), old.line)
        return False
    return bool(new)


def _is_its_whole_file(old: Statement) -> bool:
    """True if the statement is all that its note or fact file says."""
    document = old.document
    if states_its_fact_in_the_title(document):
        return old.text == document.title
    is_note_or_fact = bool(document.page.headers) and document.layer in (Layer.NOTES, Layer.FACTS)
    return is_note_or_fact and len(statements_in(document)) == 1


def _end_of_nested_items(old: Statement) -> int:
    page = old.document.page
    return max(old.stop, next(page.items(old.start)).stop) if BULLET.match(page.lines[old.start]) else old.stop


def _reason_for_superseding(clash: Clash) -> str:
    if clash.check == "contradiction":
        return f"contradicted by {clash.relation.reason}"
    return "reworded" if clash.check == "duplicate" else "replaced by a similar, newer statement"
