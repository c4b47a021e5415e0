"""Orders a status for the next session: next steps and open problems first, finished work and file lists last."""

from collections import Counter
from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise, takewhile, zip_longest

from lamina.core import clock
from lamina.core.context.chunk import BACKGROUND, FINISHED, LISTED_ONLY, Chunk, item_chunks, outline
from lamina.core.layers.document import Document
from lamina.core.layers.log_order import date_and_session_number, log_entries
from lamina.core.layers.status.current import CARRIED_OVER
from lamina.core.text.finished import ends_as_finished, has_a_finished_status
from lamina.core.text.heading_hints import Hint, hint_of, is_a_goal, spaced, subject_of
from lamina.core.text.markdown import BULLET, Kind, Markdown, Section
from lamina.core.text.regex import regex
from lamina.core.text.words import count_words
from lamina.core.workspace.evidence import is_a_hand_off, is_about_its_file
from lamina.core.workspace.layer import Layer


class Need(IntEnum):
    """How much the next session needs a piece of the status, the most first."""

    NEXT = 0
    PROBLEMS = 1
    STATE = 2
    DECISIONS = 3
    OTHER = int(BACKGROUND)
    DONE = int(FINISHED)
    REFERENCE = 6
    PAST = int(LISTED_ONLY)
    SAID = PAST + 1
    """Only the date of the last update, which the context gives anyway."""


_NEEDS = {
    Hint.NEXT: Need.NEXT, Hint.PROBLEMS: Need.PROBLEMS, Hint.STATE: Need.STATE, Hint.DECISIONS: Need.DECISIONS,
    Hint.LESSONS: Need.DECISIONS, Hint.DONE: Need.DONE, Hint.SOLVED: Need.DONE, Hint.REFERENCE: Need.REFERENCE,
    Hint.GUIDE: Need.PAST, Hint.ARCHIVE: Need.PAST,
}  # fmt: skip
_LABEL = regex(r"[\s>|]*+(?:(?:[-*+]|\d+[.)])\s++)?[^\w\n`\[]{0,6}([^:：|*\n`]{2,50})(?:\*\*(?!\w)|[:：])")
_TICKED = regex(
    r"[\s|]*+(?:(?:[-*+]|\d+[.)])\s++)?(?:\[[xX]\]|[(\[](?i:done)[)\]]|~~|\**[✅✔✓☑])"
    r"|\|.*\|\s*\**[✅✔✓]|.*✅[ *]{0,3}(?:已\w\w)?\**$"
)
_OPEN_MARKS = "⬜☐🔲⏳🚧"
_OPEN = regex(rf"\s*+(?:[-*+]|\d+[.)])\s++(?:\[[ ~/>]\]|[{_OPEN_MARKS}])")
_IS_A_GRADE = regex(r"(?i)priori\w*\s*$|优先级|優先度|우선순위")
_IS_A_STAMP = regex(r"(?i)\W*(?:last updated|updated|actualizado)\W+\d{4}-\d\d-\d\d\W*")
_DECORATED = regex(r"[\s=*\[─━═-]*+(\w.{3,100}?)[\s=*─━═-]*$")
# So much of each section, and of each kind, goes before the rest of any.
_FIRST_OF_A_SECTION, _FIRST_OF_A_KIND, _SET_BACK = 6, 16, 2.2
_ENTRIES_FOR_A_NEXT_STEP = 3
_FIRST_OF_ANY_ANNOUNCED = 3
_WORDS_OF_A_PLAIN_HEADING = 3


def ordered_chunks(document: Document, start: int, stop: int) -> list[Chunk]:
    """Return these lines of a status or a journal entry as chunks, with the most needed first."""
    page = _with_entry_headings(document.page)
    start = start or _after_the_title(page)
    entries = _entries_newest_first(page, start, stop)
    past = {line for first, last in entries[1:] for line in range(first, last)}
    found = list(_with_needs(document, page, start, stop, past))
    for newer, (first, last) in pairwise(entries[:_ENTRIES_FOR_A_NEXT_STEP]):
        if CARRIED_OVER in page.lines[slice(*newer)]:
            break
        if all(need is not Need.NEXT for need, _ in found):  # then an earlier entry's steps still stand
            steps = {c.line: (n, c) for n, c in _with_needs(document, page, first, last, set()) if n is Need.NEXT}
            found = [steps.get(chunk.line, (need, chunk)) for need, chunk in found]
    # Open work must be somewhere, whatever the headings say.
    if all(need is not Need.NEXT for need, _ in found) and (
        is_a_hand_off(document.name) or all(need > Need.PROBLEMS for need, _ in found)
    ):
        found = [(Need.DECISIONS if need is Need.OTHER else need, chunk) for need, chunk in found]
    return list(_ranked(sorted((pair for pair in found if pair[0] is not Need.SAID), key=_most_needed_first)))


def _after_the_title(page: Markdown) -> int:
    """Return the line after a page's title, or after several bare `#` lines in a row, which are a comment."""
    if not page.sections or (title := page.sections[0]).level > 1 or any(page.items(0, title.start)):
        return 0
    bare = list(takewhile(lambda it: it.level == 1 and not any(page.items(it.body, it.own_stop)), page.sections))
    if len(bare) > 1 and bare[-1].own_stop < bare[-1].stop:
        return bare[-1].body
    return 0 if title in page.main_sections else title.body


def logged_entries(page: Markdown, start: int, stop: int) -> list[tuple[int, int]]:
    """Return the lines of each entry of a log among these lines, the newest first. Only that one counts as current."""
    return _entries_newest_first(_with_entry_headings(page), start, stop)


def is_ticked(line: str) -> bool:
    """True if a list item or a table's row is marked as done."""
    return bool(_TICKED.match(line))


def has_an_open_box(text: str) -> bool:
    """True if a list item, or one inside it, is marked as still to do."""
    return any(map(_OPEN.match, text.split("\n")))


def _most_needed_first(pair: tuple[Need, Chunk]) -> tuple[Need, bool]:
    """Sort by need, and steps under a heading that announces them before those that are scattered."""
    need, chunk = pair
    return need, need is Need.NEXT and not is_announced(chunk)


def is_announced(chunk: Chunk) -> bool:
    """True if a heading or a label says that this is what comes next, and not only an open box."""
    hints = list(map(subject_of, chunk.headings))
    is_labelled = Hint.DONE not in hints and Need.NEXT in map(need_of_label, (*chunk.above[-1:], chunk.text))
    return Hint.NEXT in hints or is_labelled


def _ranked(found: Sequence[tuple[Need, Chunk]]) -> Iterator[Chunk]:
    counts = Counter[object]()
    for need, chunk in found:
        headings = chunk.headings
        is_surplus = counts[need] >= _FIRST_OF_A_KIND or counts[need, headings] >= _FIRST_OF_A_SECTION
        if (
            need is Need.NEXT
            and counts[need, headings] < _FIRST_OF_ANY_ANNOUNCED
            and counts[need] < 2 * _FIRST_OF_A_KIND
        ):
            is_surplus &= not is_announced(chunk)
        counts.update([] if is_surplus else [need, (need, headings)])
        rank = min(need + _SET_BACK * is_surplus, BACKGROUND - 0.1 if need < Need.OTHER else need + 0.5)
        yield chunk._replace(rank=rank, need=need)


def _with_needs(
    document: Document, page: Markdown, start: int, stop: int, past: set[int]
) -> Iterator[tuple[Need, Chunk]]:
    for path, headings, first, last in outline(page, start, stop):
        of_section = Need.PAST if path and path[-1].start in past else _need_of_section(page, path)
        if not path and stop == len(page.lines) and document.layer is Layer.STATUS and page.main_sections:
            headings = (f"### {document.title}",)  # or it would seem to belong to whatever is put before it
        chunks = list(item_chunks(document, page, first, last, headings))
        if not chunks and path and path[-1].own_stop == path[-1].stop and count_words(path[-1].title) > 3:
            chunks = [Chunk(document, headings[-1], path[-1].start + 1, headings[:-1])]
        labelled: tuple[Need, str] | None = None
        marker = ""  # of the list that the label leads into
        chunks = [part for whole in chunks for part in _split_at_labels(whole)]
        if of_section is Need.NEXT and not _hint_of_section(path[-1]) and _is_ticked_off(chunks):
            of_section = Need.DONE
        for chunk, following in zip_longest(chunks, chunks[1:]):
            is_a_list = bool(BULLET.match(chunk.text)) or len(chunk.above) > len(headings)
            if marker and (not is_a_list or marker == "1" != _marker_of(chunk, headings)):
                labelled = None
            leads_a_list = following and _marker_of(chunk, headings) == "-" and _marker_of(following, headings) == "1"
            is_a_lead_in = not is_a_list and following and _marker_of(following, headings) and _ends_in_a_colon(chunk)
            if is_a_lead_in or ((not is_a_list or leads_a_list) and _is_only_a_label(chunk.text)):
                marker = ""
                labelled = _need_of_a_lead(chunk.text, of_section), chunk.text
                continue
            need = labelled[0] if labelled and of_section is not Need.PAST else of_section
            if not path and page.main_sections and need is Need.STATE and is_about_its_file(chunk.text):
                need = Need.REFERENCE
            above = (*headings, labelled[1], *chunk.above[len(headings) :]) if labelled else chunk.above
            yield _need_of_item(chunk, need), chunk._replace(above=above)
            labelled, marker = (labelled, marker or _marker_of(chunk, headings)) if is_a_list else (None, "")


def _is_ticked_off(chunks: Sequence[Chunk]) -> bool:
    """True if a section opens with a checklist and has nothing left to tick, so that the rest only explains it."""
    ticks = [is_ticked(each.text) for each in takewhile(lambda each: BULLET.match(each.text), chunks)]
    return len(ticks) > 1 and all(ticks) and not any(has_an_open_box(each.text) for each in chunks)


def _marker_of(chunk: Chunk, headings: tuple[str, ...]) -> str:
    """Return "1" for what is in a numbered list, "-" for any other list, and "" for the rest."""
    outermost = (*chunk.above[len(headings) :], chunk.text)[0]
    return "" if not BULLET.match(outermost) else "1" if outermost.lstrip()[0].isdigit() else "-"


def _need_of_a_lead(label: str, around: Need) -> Need:
    """Return the need of the list that a label leads into."""
    if hint_of(label) is Hint.GUIDE and len(label) < 24:
        return Need.PAST
    own = Need.DONE if ends_as_finished(label) else need_of_label(label)
    return around if own is None else own


def _need_of_section(page: Markdown, path: Sequence[Section]) -> Need:
    """Return the need of the innermost section. What is under next steps is one too, unless it is finished."""
    need = Need.OTHER if path else Need.STATE
    for section in path:
        own = _NEEDS.get(hint) if (hint := _hint_of_section(section)) else None
        if section.title.endswith("✅") or ("✅" in section.title and own not in (Need.NEXT, Need.PROBLEMS)):
            own = Need.DONE
        if own is not Need.PAST and _is_finished(page, section, own):
            own = Need.DONE
        is_of_the_design = need in (Need.DECISIONS, Need.REFERENCE) and own in (Need.STATE, Need.PROBLEMS)
        if is_of_the_design and len(spaced(section.title).split()) > _WORDS_OF_A_PLAIN_HEADING:
            own = None
        if own is Need.PAST and any(map(date_and_session_number, path[path.index(section) + 1 :])):
            own = None  # a log's newest entry counts, whatever the log is called
        is_overruled = need is Need.PAST or (need <= Need.PROBLEMS and own not in (Need.DONE, Need.PAST))
        need = need if own is None or is_overruled else own
    return need


def _is_finished(page: Markdown, section: Section, own: Need | None) -> bool:
    """True if a section's heading or status line says so. That the whole project is finished is its state."""
    if own is Need.STATE:
        return False
    lines = page.lines[section.body : section.own_stop] if own is None or own > Need.STATE else ()
    return ends_as_finished(section.title) or has_a_finished_status(lines)


def _hint_of_section(section: Section) -> Hint | None:
    """Return what a heading suggests. A dated one's brackets tell what that day was about, and not what is open."""
    hint = subject_of(section.title)
    if hint in (Hint.NEXT, Hint.PROBLEMS) and date_and_session_number(section):
        return subject_of(section.title.partition("(")[0])
    return hint or (Hint.NEXT if any(mark in section.title for mark in _OPEN_MARKS) else None)


def _need_of_item(chunk: Chunk, around: Need) -> Need:
    """Return an item's need: that of its section, unless its box or label says otherwise."""
    lines = [each for each in chunk.above[-1:] if BULLET.match(each)] + [chunk.text]
    if around is Need.PAST:
        return around
    if _IS_A_STAMP.fullmatch(chunk.text):
        return Need.SAID
    if Need.NEXT in map(need_of_label, lines) and not _TICKED.match(chunk.text):
        return Need.NEXT
    if has_an_open_box(chunk.text) and around is not Need.REFERENCE:
        return around if around <= Need.PROBLEMS else Need.PROBLEMS if around is Need.DONE else Need.NEXT
    is_solved = around is Need.PROBLEMS and "\n" not in chunk.text and ends_as_finished(chunk.text)
    is_a_catalogue = around is not Need.STATE and 2 * chunk.text.count("✅") > max(4, chunk.text.count("\n") + 1)
    if is_solved or is_a_catalogue or any(map(_TICKED.match, lines)):
        return max(around, Need.DONE)
    # Deeper down, a label such as "Problem:" is a part of some story, and not about the project.
    is_loose = around in (Need.OTHER, Need.REFERENCE) and len(chunk.headings) < 2
    own = {_need_of_a_loose_label(line) for line in chunk.text.split("\n")[:6]} if is_loose else ()
    return next((need for need in (Need.PROBLEMS, Need.STATE) if need in own), around)


def _need_of_a_loose_label(line: str) -> Need | None:
    """Return what a label says of the whole project. A goal under some heading is only that section's."""
    need = need_of_label(line)
    return None if need is Need.STATE and is_a_goal(line[:20]) else need


@lru_cache(maxsize=4096)
def need_of_label(text: str) -> Need | None:
    """Return the need that a text's opening label, such as `**Next:**`, gives it."""
    label = _LABEL.match(text[:80])
    hint = subject_of(label[1]) if label and count_words(label[1]) <= 4 and not _IS_A_GRADE.match(label[1]) else None
    return None if hint in (None, Hint.GUIDE, Hint.ARCHIVE) else _NEEDS[hint]


def _is_only_a_label(text: str) -> bool:
    return "\n" not in text and len(text) < 90 and (text.rstrip("*").endswith((":", "：")) or _is_bold(text))


def _ends_in_a_colon(chunk: Chunk) -> bool:
    """True for a single sentence that ends in a colon. It says nothing without what follows it."""
    return chunk.text.endswith((":", "：")) and "\n" not in chunk.text and ". " not in chunk.text


def _is_bold(text: str) -> bool:
    return (
        text.startswith("**")
        and text.endswith("**")
        and text.count("**") == 2
        and count_words(text) < 6
        and ":" not in text
    )


def _split_at_labels(chunk: Chunk) -> Iterator[Chunk]:
    """Split a paragraph where a line announces next steps, or its last line announces the list below."""
    lines = chunk.text.split("\n")
    labelled = ((at, line) for at, line in enumerate(lines) if at and line[:1] not in " \t|")
    steps = [
        at
        for at, line in labelled
        if need_of_label(line) is Need.NEXT
        or (at == len(lines) - 1 and _is_only_a_label(line) and not line[0].islower())
    ]
    if BULLET.match(chunk.text):  # a plain-text log leaves no blank line between a list and the next label
        steps = [at for at in steps if need_of_label(lines[at]) is Need.NEXT and not lines[at][0].islower()]
    if not steps or "```" in chunk.text:
        yield chunk
        return
    for first, last in zip([0, *steps], [*steps, len(lines)], strict=True):
        yield chunk._replace(text="\n".join(lines[first:last]), line=chunk.line + first)


def _entries_newest_first(page: Markdown, start: int, stop: int) -> list[tuple[int, int]]:
    """Return the lines of each entry of the text's log, if it has one. Recurring headings stay with their entry."""
    sections = page.sections_in(start, stop)
    titles = Counter(spaced(each.title) for each in sections)
    aged = [each for each in sections if _is_an_entry(each, titles[spaced(each.title)])]
    levels = Counter(each.level for each in aged)
    level = min((level for level, count in levels.items() if count > 1), default=0)
    aged = [each for each in aged if each.level == level]
    # `## Session 4` and then `## Date: …` are one entry.
    aged = [
        each
        for at, each in enumerate(aged)
        if not (at and aged[at - 1].stop == each.start and _is_empty(page, aged[at - 1]))
    ]
    starts, spans = {each.start for each in aged}, []
    for entry in reversed(log_entries(aged, False)):
        end = entry.stop
        for after in (each for each in sections if each.level == level and each.start >= entry.stop):
            if after.start != end or after.start in starts or titles[spaced(after.title)] < 2:
                break
            end = after.stop
        spans.append((entry.start, min(end, stop)))
    return spans


def _is_an_entry(section: Section, namesakes: int) -> bool:
    """True for a dated or numbered section, unless it lies ahead or is the one section on the state or next steps."""
    age = date_and_session_number(section)
    is_standing = (
        namesakes == 1 and hint_of(section.title) in (Hint.NEXT, Hint.PROBLEMS) and not section.title[:1].isdigit()
    )
    return age is not None and age[0] <= clock.today() and not is_standing


def _is_empty(page: Markdown, section: Section) -> bool:
    return page.content_stop(section.body, section.stop) == section.body


def _with_entry_headings(page: Markdown) -> Markdown:
    """Return a plain-text log with the lines that open its entries as headings. Other text stays as it is."""
    if sum(bool(date_and_session_number(each)) for each in page.sections) > 1 or len(page.sections) > 4:
        return page
    lines, count = list(page.lines), 0
    for index, line in enumerate(page.lines):
        title = _DECORATED.match(line) if page.kinds[index] is Kind.TEXT and len(line) < 160 else None
        opens = (
            title
            and not BULLET.match(line)
            and not line[0].isspace()
            and not any(map(str.isalnum, lines[index - 1] * bool(index)))
        )
        if title and opens and date_and_session_number(Section(title[1], 2, 0, 0, 0, 0)):
            lines[index], count = f"# {title[1].rstrip(']')}", count + 1
    return Markdown("\n".join(lines)) if count > 1 else page
