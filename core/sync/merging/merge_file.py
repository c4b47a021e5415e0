"""Merging two versions of a memory file, knowing what kind of file it is.

`here` is the version on this disk, and `there` the other. In a `Dispute` they are `theirs` and `ours`.
"""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from lamina.core.changes.conflict import MergeQuestion, is_hidden
from lamina.core.privacy.sensitivity import Sensitivity, sensitivity_of_text
from lamina.core.sync.merging.headers import tagged, with_each_key_once
from lamina.core.sync.merging.markdown import merge_log, merge_prose, merge_sessions
from lamina.core.sync.merging.records import merge_records
from lamina.core.text.decoding import Encoding, decode
from lamina.core.text.markdown import Markdown
from lamina.core.text.merge import Choice, Dispute, Keep, Merged, compare, merge
from lamina.core.text.splice import lines_with_ends
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.workspace import MARKDOWN_SUFFIXES

HERE, THERE = Keep.THEIRS, Keep.OURS


class Style(Enum):
    """How a kind of file is merged."""

    PROSE = auto()
    LOG = auto()
    """It only grows, so all that either side wrote is kept."""
    SESSIONS = auto()
    """A status that each side has folded a session into."""
    COPY = auto()
    """Another tool could not merge it, so each difference is worth a look."""

    @classmethod
    def of(cls, layer: Layer | None) -> "Style":
        """Return the merge style for a layer's files."""
        return cls.LOG if layer in (Layer.JOURNAL, Layer.LEARNINGS, Layer.ARCHIVE) else cls.PROSE


class Merging(NamedTuple):
    """A prepared merge: the question for the user, and a function from the answers to the merged file."""

    question: MergeQuestion
    result: Callable[[Sequence[Choice]], bytes | None]
    """The file, given one choice for each dispute. Where they run out, both sides are kept."""
    is_either_or: bool = False
    """One file cannot hold both, so keeping both takes a second file for the other version."""
    kept_tag: Sensitivity | None = None
    """Set if one side's tag was overruled by the other's stricter one."""


def merge_versions(
    name: str, base: bytes | None, here: bytes | None, there: bytes | None, style: Style, sides: tuple[str, str]
) -> Merging:
    """Prepare the merge of two versions of a file, in the way that suits its format and style."""
    if here is None or there is None:
        survivor = there if here is None else here
        if style in (Style.LOG, Style.SESSIONS):
            return Merging(MergeQuestion(name, (), sides), lambda _: survivor)
        return _choice_of_whole_file(name, sides, base, here, there, survivor)
    ours, theirs, old = decode(here), decode(there), None if base is None else decode(base).text
    if any(side.binary or side.encoding.encode(side.text) != raw for side, raw in ((ours, here), (theirs, there))):
        return _choice_of_whole_file(name, sides, base, here, there, here)._replace(is_either_or=True)
    encoding = ours.encoding if ours.encoding.can_hold(theirs.text) else theirs.encoding
    encoding = encoding if encoding.can_hold(ours.text) else Encoding()
    if name.endswith((".json", ".jsonl", ".toml")) and (record := merge_records(name, old, ours.text, theirs.text)):
        joined = encoding.encode(record.text)
        if record.is_disputed:
            return _choice_of_whole_file(name, sides, base, here, there, joined)
        return Merging(MergeQuestion(name, (), sides), lambda _: joined)
    if name.lower().endswith(MARKDOWN_SUFFIXES) and style is not Style.COPY:
        by_style = {Style.PROSE: merge_prose, Style.LOG: merge_log, Style.SESSIONS: merge_sessions}
        merged = by_style[style](old, ours.text, theirs.text)
    else:
        merged = compare(ours.text, theirs.text) if old is None else merge(old, ours.text, theirs.text)
    return line_by_line(name, sides, merged, encoding, here, there)


def line_by_line(
    name: str, sides: tuple[str, str], merged: Merged, encoding: Encoding, here: bytes, there: bytes
) -> Merging:
    """Prepare a merge of lines. Text keeps its strictest tag, unless the user picks the other and none of that text."""
    laxer, stricter = sorted((decode(side).text for side in (here, there)), key=sensitivity_of_text)
    strictest, guarded = sensitivity_of_text(stricter), _body_lines(stricter) - _body_lines(laxer)
    overruled = sensitivity_of_text(merged.text()) < strictest

    def result(choices: Sequence[Choice]) -> bytes:
        text = with_each_key_once(merged.text(choices), (laxer, stricter))
        is_exposed = sensitivity_of_text(text) < strictest and (overruled or guarded & _body_lines(text))
        return encoding.encode(tagged(text, strictest) if is_exposed else text)

    hidden = is_hidden(here, there)
    disputes = [Dispute((), (), ()) if hidden else dispute for dispute in merged.disputes]
    return Merging(
        MergeQuestion(name, disputes, sides, by_line=not hidden), result, kept_tag=strictest if overruled else None
    )


def _choice_of_whole_file(
    name: str, sides: tuple[str, str], base: bytes | None, here: bytes | None, there: bytes | None, both: bytes | None
) -> Merging:
    def result(choices: Sequence[Choice]) -> bytes | None:
        return here if HERE in choices else there if THERE in choices else both

    shown = (b"", b"", b"") if is_hidden(base, here, there) else (base, here, there)
    dispute = Dispute(*(tuple(lines_with_ends(decode(side or b"").text)) for side in shown))
    return Merging(MergeQuestion(name, [dispute], sides, (here is None, there is None), by_line=False), result)


def _body_lines(text: str) -> set[str]:
    page = Markdown(text)
    return {line.strip() for line in page.lines[page.body_start :]} - {""}
