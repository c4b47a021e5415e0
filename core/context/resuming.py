"""Chooses what a reader who can open files needs of a status or a journal entry in order to carry on.

What is not needed keeps its place, and is ranked as only listed.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import groupby, islice
from math import inf
from typing import NamedTuple

from lamina.core.context.arranging import arranged
from lamina.core.context.chunk import DETAIL, LISTED_ONLY, Chunk
from lamina.core.context.status import Need, has_an_open_box, is_announced, is_ticked, need_of_label
from lamina.core.text.dates.parse import find_date
from lamina.core.text.heading_hints import Hint, has_cue, is_put_off, spaced, subject_of, without_its_aside
from lamina.core.text.markdown import BULLET
from lamina.core.text.placeholders import is_a_placeholder
from lamina.core.text.regex import regex
from lamina.core.text.tokens import estimate
from lamina.core.text.words import count_words


class Room(NamedTuple):
    """The most tokens for each kind of text besides the open work."""

    state: float = 0
    decisions: float = 0
    background: float = 0
    finished: float = 0


class Rooms(NamedTuple):
    """A text without steps gets more room, since steps that no known word announces may stand anywhere."""

    with_steps: Room
    without_steps: Room
    steps: float = inf
    """No further item of a list of steps is begun after so many tokens."""
    problems: float = inf
    lists: int | None = None
    """So many lists of steps are begun."""


REVIEWED = Rooms(Room(inf, inf), Room(inf, inf, 220))
HAND_OFF = Rooms(Room(160, 80), Room(330, 600), steps=400, lists=5)
CURRENT = Rooms(Room(160), Room(330, 80, 120), steps=400, lists=5)
OVERTAKEN = Rooms(Room(), Room(90), steps=60, problems=40, lists=3)
LONG_OVERTAKEN = Rooms(Room(), Room(), steps=30, problems=0, lists=1)
NEWS = Rooms(Room(120, 80, 0, 80), Room(160, 80, 200, 160))
ONLY_OPEN_WORK = Rooms(Room(), Room())

_LOOSE_STEPS, _LOOSE_BESIDE_ANNOUNCED, _STEPS_OF_ANOTHER = 12, 6, 6
# No further section of open work is begun after so many items or tokens.
_NEAR_ITEMS, _NEAR_TOKENS = 8, 300
_PUT_OFF_TOKENS, _OLD_PROBLEM_TOKENS, _LAST_CHARACTERS = 80, 100, 300
_STATE_SECTIONS, _LONG_PROSE, _FEW_WORDS = 3, 100, 12
_AN_ASIDE = regex(r"(?:[_*]?[(（][^\n]*[)）][_*]?|_[^_\n]+_|\*[^*\n]+\*)\.?")
_BEFORE_A_LABEL = regex(r"(?:[.;。；] ++|\n *+)(?=\**[^\W\d_][^\n:：.;]{1,30}[:：])")
_THE_CURRENT_PHASE = regex(r"[^:\n]{2,40}:[ *]*(\w+) (\d\d?)\b")
_MARKS_AND_REMARK = regex(r"^(?:[-*+]|\d+[.)]) (?:\[ \] )?| \([^()\n]*\)$")
_END_OF_A_CLAUSE = regex(r"[.;。] | [—–-] ")
_A_COMMIT = regex(r"\b(?=\d*[a-f])(?=[a-f]*\d)[\da-f]{7,40}\b")
_A_PHASE = regex(r"\w+ \d+")
_DRAWN = frozenset("↓↑▼│├└┌─")
_OF_THE_SESSION = """date., updated., author., model., instance., agent., session., trigger., fecha., actualizacion.,
    autor., sesion., datum., aktualisiert., дата., 更新, 日期, 日付, 날짜"""
_A_LEGEND_OR_POINTER = regex(r"\[ \]|[⬜☐🔲]|\w\.md\b")


def for_resuming(chunks: Sequence[Chunk], rooms: Rooms, left_behind: Collection[int] = ()) -> list[Chunk]:
    """Keep the open work that is near, and of the rest as much as there is room for.

    `left_behind` are the lines of the chunks in sections that the text's latest updates did not touch.
    """
    chunks = _without_filler(chunks)
    live = _without_the_outdated(chunks, left_behind)
    of_need = {need: [each for each in live if each.need == need] for need in Need}
    room = rooms.with_steps if of_need[Need.NEXT] else rooms.without_steps
    rest = {
        *_first_within(_of_the_first_sections(of_need[Need.STATE], rooms is REVIEWED), room.state),
        *_first_within(of_need[Need.DECISIONS], room.decisions),
        *_first_within(of_need[Need.OTHER], room.background),
        *_first_within(of_need[Need.DONE], room.finished),
    }
    near = dict.fromkeys(_within_the_rooms(list(_near_work(live)), rooms))
    repeats = set() if rooms is REVIEWED else _repeats([*near, *(each for each in live if each in rest)])

    def rank(chunk: Chunk) -> float:
        # Being little, the rest need not compete with the details of other parts.
        return chunk.rank if chunk in near else min(chunk.rank, DETAIL - 0.1) if chunk in rest else LISTED_ONLY

    in_order = [*near, *(each for each in chunks if each not in near)]
    in_order = [each._replace(need=Need.REFERENCE) if each in repeats else each for each in in_order]
    return arranged(_with_a_step_in_passing([each._replace(rank=rank(each)) for each in in_order]))


def steps_of_another(chunks: Sequence[Chunk], *, briefly: bool) -> list[Chunk]:
    """Keep the open items of a second status file, if it has steps. Its code and its long prose do not count."""
    chunks = _without_filler(chunks)
    items = [
        each
        for each in _near_work(chunks)
        if BULLET.match(each.text) or (estimate(each.text) <= _LONG_PROSE and "```" not in each.text)
    ]
    has_steps = any(each.need == Need.NEXT for each in items)
    sent = set(items[: _STEPS_OF_ANOTHER * has_steps] if briefly else items)
    kept = [each if each in sent else each._replace(rank=LISTED_ONLY) for each in chunks]
    return arranged(kept if briefly else _with_a_step_in_passing(kept))


def _without_the_outdated(chunks: Sequence[Chunk], old_lines: Collection[int]) -> list[Chunk]:
    """Leave out old sections that the text has newer ones in place of, and those about some part of an old task."""
    new = (each for each in chunks if each.line not in old_lines)
    renewed = {each.need for each in new if each.need != Need.NEXT or _is_plainly_next(each)} - {Need.PROBLEMS}
    old = [each for each in chunks if each.line in old_lines]
    outdated = {each for each in old if each.need in renewed or _is_incidental(each)}
    problems = [each for each in old if each.need == Need.PROBLEMS and each not in outdated]
    outdated |= {*problems} - {*_first_within(problems, _OLD_PROBLEM_TOKENS)}  # a problem can stay open for long
    return [each for each in chunks if each not in outdated]


def _is_incidental(chunk: Chunk) -> bool:
    """True for what is no step, and stands in a subsection or in the file's opening."""
    return chunk.need != Need.NEXT and (len(chunk.headings) > 1 or _is_the_opening(chunk))


def _is_plainly_next(step: Chunk) -> bool:
    return is_announced(step) and not (step.headings and _is_a_design_note(step))


def _within_the_rooms(work: Sequence[Chunk], rooms: Rooms) -> list[Chunk]:
    """Return the start of each list of steps, since any of them may be the live one, and the first problems."""
    steps, problems = ([each for each in work if (each.need == Need.NEXT) is wanted] for wanted in (True, False))
    sent = set(_first_within(problems, rooms.problems if steps else 2 * rooms.problems))
    for _, of_a_list in islice(groupby(steps, key=_announcing_headings), rooms.lists):
        spent = 0
        for step in of_a_list:
            if spent < rooms.steps:
                sent.add(step)
            spent += estimate(step.text)
    return [each for each in work if each in sent]


def _repeats(sent: Sequence[Chunk]) -> set[Chunk]:
    """Return the items that an earlier section has too: the same words, the same commit, or a wish already planned."""
    first: dict[str, tuple[str, ...]] = {}
    repeats = set()
    for at, chunk in enumerate(sent):
        text = _MARKS_AND_REMARK.sub("", chunk.text).casefold().rstrip(".")
        commits = _A_COMMIT.findall(text) if chunk.need == Need.STATE and count_words(text) <= _FEW_WORDS else []
        said = [*commits, *[text] * (count_words(text) > 2)]
        is_a_wish = count_words(text) > 1 and any(map(is_put_off, chunk.headings))
        earlier = (each.text.casefold() for each in sent[:at] if each.headings != chunk.headings)
        sections = {first.setdefault(each, chunk.headings) for each in said}
        if sections - {chunk.headings} or (is_a_wish and any(text in each for each in earlier)):
            repeats.add(chunk)
    return repeats


def _with_a_step_in_passing(chunks: list[Chunk]) -> list[Chunk]:
    """Where no heading or box gives a step, add the last that an unsent item closes with: "… done. Next: the lid"."""
    steps = (each for each in chunks if each.need == Need.NEXT)
    if any(has_an_open_box(each.text) or Hint.NEXT in map(subject_of, each.headings) for each in steps):
        return chunks
    unsent = (each for each in chunks if each.rank >= LISTED_ONLY and each.need <= Need.DONE)
    for chunk in sorted(unsent, key=lambda each: -each.line):
        for found in reversed(list(_BEFORE_A_LABEL.finditer(chunk.text, max(0, len(chunk.text) - _LAST_CHARACTERS)))):
            step = chunk.text[found.end() :]
            if need_of_label(step) is Need.NEXT and "```" not in step:
                return [chunk._replace(text=step, above=chunk.headings, rank=0, need=Need.NEXT), *chunks]
    return chunks


def _near_work(chunks: Sequence[Chunk]) -> Iterator[Chunk]:
    """Yield the steps and the problems, without the later phases of a plan, or much of a backlog beside other steps."""
    announced: list[Chunk] = []
    loose: list[Chunk] = []
    problems: list[Chunk] = []
    put_off: list[Chunk] = []
    passed = _passed_phases(chunks)
    for each in (each for each in chunks if each.need <= Need.PROBLEMS and each not in passed):
        if each.rank < 0:
            yield each
        elif each.need == Need.NEXT and any(map(is_put_off, each.headings)):
            put_off.append(each)
        elif each.need == Need.NEXT:
            (announced if is_announced(each) else loose).append(each)
        else:
            is_left_over = has_an_open_box(each.text) and Hint.PROBLEMS not in map(subject_of, each.headings)
            (loose if is_left_over else problems).append(each)
    if plain := [each for each in announced if not _is_announced_aside(each)]:
        announced = plain + [each for each in announced if _is_announced_aside(each) and not _is_a_design_note(each)]
    for _, steps in groupby(announced, key=_announcing_headings):
        yield from _of_the_near_sections(list(steps))
    yield from loose[: _LOOSE_BESIDE_ANNOUNCED if len(announced) >= _LOOSE_BESIDE_ANNOUNCED else _LOOSE_STEPS]
    yield from _first_within(put_off, _PUT_OFF_TOKENS) if announced or loose else _of_the_near_sections(put_off)
    yield from _of_the_near_sections(problems)


def _is_announced_aside(step: Chunk) -> bool:
    """True if only a heading's bracket announces a step, as in "The lid (in progress)"."""
    announcing = [each for each in step.headings if subject_of(each) is Hint.NEXT]
    return bool(announcing) and all(subject_of(without_its_aside(each)) is not Hint.NEXT for each in announcing)


def _is_a_design_note(step: Chunk) -> bool:
    """True for a piece of a subsection that says nothing of being open, by a heading, a label or a box."""
    is_labelled = Need.NEXT in map(need_of_label, (step.above[-1], step.text))
    return subject_of(step.headings[-1]) is not Hint.NEXT and not is_labelled and not has_an_open_box(step.text)


def _passed_phases(chunks: Sequence[Chunk]) -> set[Chunk]:
    """Return the boxes of the phases before the current one, in a checklist that nobody ticks."""
    stated = (_THE_CURRENT_PHASE.match(each.text) for each in chunks if each.need == Need.STATE)
    if (current := next((each for each in stated if each and need_of_label(each[0]) is Need.STATE), None)) is None:
        return set()
    kept_up = {each.headings[:1] for each in chunks if is_ticked(each.text) or "[x]" in each.text}
    boxes = [each for each in chunks if has_an_open_box(each.text) and each.headings[:1] not in kept_up]
    earlier = {f"{current[1]} {number}" for number in range(int(current[2]))}
    return {
        box
        for box in boxes
        if any(earlier.intersection(_A_PHASE.findall(each[:30])) for each in (*box.above, box.text))
    }


def _of_the_near_sections(chunks: Sequence[Chunk]) -> list[Chunk]:
    """Return whole sections from the start, until there is enough to go on with."""
    near: list[Chunk] = []
    for _, section in groupby(chunks, key=lambda each: each.headings):
        if len(near) < _NEAR_ITEMS and sum(estimate(each.text) for each in near) < _NEAR_TOKENS:
            near += section
    return near


def _of_the_first_sections(chunks: Sequence[Chunk], all_of_them: bool) -> list[Chunk]:
    """Return the first sections on the state. One that lies deeper than they do is about some part of the work."""
    sections = list(dict.fromkeys(each.headings for each in chunks))
    depth = min((len(each.headings) for each in chunks if not _is_the_opening(each)), default=1)
    first = [each for each in sections if len(each) <= depth or each[:depth] in sections][:_STATE_SECTIONS]
    return [each for each in chunks if all_of_them or each.headings in first]


def _first_within(chunks: Sequence[Chunk], tokens: float) -> Iterator[Chunk]:
    """Yield the chunks from the start while they fit. One that is too long ends its section."""
    ended = set[tuple[str, ...]]()
    for chunk in chunks:
        if chunk.above not in ended and (cost := estimate(chunk.text)) <= tokens:
            tokens -= cost
            yield chunk
        else:
            ended.add(chunk.above)


def _announcing_headings(step: Chunk) -> tuple[str, ...]:
    """Return a step's headings, down to the first that announces steps."""
    headings = step.headings
    return next((headings[:at] for at, each in enumerate(headings, 1) if subject_of(each) is Hint.NEXT), headings)


def _without_filler(chunks: Sequence[Chunk]) -> list[Chunk]:
    """Count as mere reference placeholders, diagrams, a session's particulars, and an opening about the file."""
    has_a_state = any(each.need == Need.STATE and not _is_the_opening(each) for each in chunks)

    has_a_state_in_words = any(each.need == Need.STATE and not each.text.startswith("```") for each in chunks)

    def is_filler(chunk: Chunk) -> bool:
        text, is_short = chunk.text, count_words(chunk.text) <= _FEW_WORDS
        opening = _END_OF_A_CLAUSE.split(BULLET.sub("", text, 1), maxsplit=1)[0]
        if need_of_label(opening) is Need.PROBLEMS:
            opening = opening.partition(":")[2] or opening
        if count_words(text) <= 2 * _FEW_WORDS and "\n" not in text and is_a_placeholder(opening):
            return True
        if is_short and _AN_ASIDE.fullmatch(text) and not BULLET.match(text):  # "_Nobody is waiting._" in any language
            return True
        if chunk.need == Need.STATE and text.startswith("```") and has_a_state_in_words:
            return True
        if chunk.need > Need.STATE and "```" in text and sum(map(text.count, _DRAWN)) > 1:
            return True
        if chunk.need >= Need.STATE and not BULLET.match(text) and _is_about_the_session(text):
            return True
        if chunk.need != Need.STATE or not _is_the_opening(chunk):
            return False
        if has_a_state and any(map(_is_a_stamp, text.split("\n"))):
            return True
        if any(map(str.isdigit, BULLET.sub("", text, 1))):
            return count_words(text) <= _FEW_WORDS // 2 and find_date(text) is not None  # the age is given anyway
        is_about_the_file = has_a_state or text[0] == ">" or not is_short
        return bool(_A_LEGEND_OR_POINTER.search(text)) or (is_about_the_file and need_of_label(text) is not Need.STATE)

    return [
        each._replace(need=Need.REFERENCE) if each.need <= Need.DONE and each.rank >= 0 and is_filler(each) else each
        for each in chunks
    ]


def _is_about_the_session(text: str) -> bool:
    """True for a dated block in which most lines only say when and by whom it was written, and none is the state."""
    lines = text.replace("：", ":").split("\n")
    labels = [line.partition(":")[0] for line in lines if ":" in line[:30] and count_words(line) <= _FEW_WORDS // 2]
    is_mostly = 2 * sum(has_cue(spaced(each), _OF_THE_SESSION) for each in labels) > len(lines)
    return is_mostly and Need.STATE not in map(need_of_label, lines) and find_date(text) is not None


def _is_a_stamp(line: str) -> bool:
    """True for a field that has the date, such as "Changed: 2026-03-01", unless it gives the state."""
    label, _, value = line.replace("：", ":").partition(":")
    return count_words(label) <= 4 and find_date(value[:30]) is not None and need_of_label(line) is not Need.STATE


def _is_the_opening(chunk: Chunk) -> bool:
    sections = chunk.document.page.main_sections
    return bool(sections) and chunk.line <= sections[0].start
