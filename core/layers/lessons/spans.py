"""Finds where each lesson of a Markdown text starts and stops, from the text's own structure.

A heading is one lesson if what is under it are the parts of a story, such as Problem and Fix. Otherwise it only groups
lessons, as it does wherever one unit repeats under it: subsections, titled blocks, dated lines or runs of fields. A
plain list goes as its sibling sections do. A part is known by its name, or by recurring under several headings.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import date
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from lamina.core.layers.lessons import wording
from lamina.core.layers.lessons.blocks import STAMP, Block, Blocks, Form
from lamina.core.layers.lessons.model import LessonShape
from lamina.core.layers.lessons.wording import LONGEST_GROUP_TITLE, is_numbered, label_of, names_a_part
from lamina.core.text.dates.parse import find_date
from lamina.core.text.heading_hints import (
    Hint,
    calls_itself_a_lesson,
    hint_of,
    is_about_experience,
    names_a_fix,
    spaced,
)
from lamina.core.text.markdown import Kind, Markdown, Section
from lamina.core.text.regex import regex
from lamina.core.text.words import count_words

_OPEN_BOX = regex(r"\s*[-*+] \[ \] ")
_MAY_GROUP_LESSONS = (Hint.LESSONS, Hint.DONE, Hint.PROBLEMS, Hint.SOLVED, Hint.DECISIONS)
_MOST_POINTS = 8
"""One lesson is not told in more list items than this."""
_LOGGED_OFTEN = 10
_PARAGRAPHS = (Form.PARAGRAPH, Form.DATED_LINE)
_LISTS = (Form.ITEM, Form.TABLE, Form.DATED_LINE)
_PROSE = (*_PARAGRAPHS, Form.QUOTE)
_SHAPES = {Form.ITEM: LessonShape.BULLET, Form.DATED_LINE: LessonShape.LINE}


class Span(NamedTuple):
    start: int
    stop: int
    shape: LessonShape
    heading: str = ""
    """Its own, or its table's first two lines."""
    day: date | None = None
    """Of the headings above it."""
    is_archived: bool = False
    under: str = ""
    opening: Block | None = None
    """Its first block, if it has no heading."""
    is_a_run: bool = False
    """It is a run of fields, such as Date, Issue and Fix."""
    is_announced: bool = False
    """A heading above it says that it is a lesson."""


class LessonFinder:
    """Splits one text. `shared_headings` are those that many files of its folder have."""

    def __init__(self, page: Markdown, shared_headings: Collection[str] = ()) -> None:
        self._page, self._blocks = page, Blocks(page)
        prose = (line for line, kind in zip(page.lines, page.kinds, strict=True) if kind is Kind.TEXT)
        labels = Counter(label_of(line) for line in prose if ":" in line or "：" in line)
        titles = Counter(spaced(each.title) for each in page.sections if not find_date(each.title))
        self._recurring_labels = {label for label, count in labels.items() if count > 1 and label.strip()}
        self._recurring_titles = {title for title, count in titles.items() if count > 1} | set(shared_headings)

    def is_one_lesson(self) -> bool:
        """True if the text's main sections are the parts of a single lesson."""
        main = self._page.main_sections
        return sum(map(self._is_a_part, main)) > max(1, len(main) // 3) and not any(map(is_numbered, main))

    def in_the_whole_text(self) -> list[Span]:
        """Return the lessons of a text that holds nothing else. A list above its first lesson is about the file."""
        page, main = self._page, self._page.main_sections
        found = _without_a_programs_log(self._in_siblings(main))
        opening = page.sections[0].body if page.sections and page.sections[0] not in main else page.body_start
        loose = list(self._in_a_list(opening, main[0].start if main else len(page.lines), paragraphs=False))
        headed = [span for span in found if span.shape is LessonShape.HEADING]
        lists = {span.under for span in found if span.shape is not LessonShape.HEADING}
        if len(headed) > max(2, len(lists)):  # where lessons have headings, a plain list is about something else
            found = [span for span in found if span.shape is LessonShape.HEADING or _may_stand_among_headed(span)]
        return [*(loose if not found or len(loose) > 2 * len(found) or _are_dated(page, loose) else ()), *found]

    def in_sections(self, sections: Iterable[Section]) -> list[Span]:
        """Return the lessons of these sections, whose headings announce some."""
        found: list[Span] = []
        for section in sections:
            found += [self._whole(section)] if self._announces_only_one(section) else self._in_a_group(section)
        return found

    def sections_on_lessons(self) -> Iterator[Section]:
        """Yield the outermost sections whose headings announce lessons, except inside a guide or a template."""
        stop = 0
        for section in self._page.sections:
            is_the_title = section.level == 1 and section not in self._page.main_sections
            if (
                section.start >= stop
                and not is_the_title
                and (hint := hint_of(section.title)) in (Hint.LESSONS, Hint.GUIDE)
                and (hint is Hint.GUIDE or wording.announces_lessons(section.title))
            ):
                stop = section.stop
                if hint is Hint.LESSONS:
                    yield section

    def with_the_solved_faults(self, known: Sequence[Span]) -> list[Span]:
        """Return the `known` lessons, and the sections that tell a fault and its fix, if the text has that habit."""
        sections = [each for each in self._page.sections if each.level > 1]
        told = [each for each in sections if self._tells_a_solved_fault(each)]
        level, count = max(Counter(each.level for each in told).items(), key=lambda pair: pair[1], default=(0, 0))
        if count < 3 or count * 4 < sum(each.level == level for each in sections):
            return list(known)
        new = (each for each in told if not any(span.start < each.stop and each.start < span.stop for span in known))
        return sorted(
            [*known, *(self._whole(each) for each in new if each.level == level)], key=lambda span: span.start
        )

    def _tells_a_solved_fault(self, section: Section) -> bool:
        if not all(self._is_a_part(each, by_name_only=True) for each in self._subsections(section)):
            return False
        if not wording.name_a_fault_and_its_fix(self._parts_in(section.body - 1, section.stop)):
            return False
        items = self._content(section.body, section.stop)
        is_a_form = self._is_about_the_file(section) or any(
            map(wording.is_from_a_template, (b.text for b in items[:2]))
        )
        return not is_a_form and not self._holds_many(items)

    def stated_points(self) -> list[Span]:
        """Return the list items whose bold title states something."""
        spans = (
            span for each in self._page.sections for span in self._in_a_list(each.body, each.own_stop, paragraphs=False)
        )
        return [span for span in spans if span.opening and wording.opens_with_a_bold_statement(span.opening)]

    def with_the_labelled(self, known: Sequence[Span]) -> list[Span]:
        """Return the `known` lessons, and the sections and items elsewhere that have a label such as "Lesson:"."""
        found = list(known)

        def is_new(start: int) -> bool:
            return calls_itself_a_lesson(self._page.lines[start]) and not any(s.start <= start < s.stop for s in found)

        for section in (each for each in self._page.sections if not self._is_about_the_file(each)):
            if section.level > 1 and is_new(section.start):
                found.append(self._whole(section))
            for block in self._content(section.body, section.own_stop):
                if block.form is not Form.CODE and is_new(block.start) and not wording.is_filler(block):
                    shape = _SHAPES.get(block.form, LessonShape.PARAGRAPH)
                    found.append(Span(block.start, block.stop, shape, day=find_date(section.title), opening=block))
        return sorted(found, key=lambda span: span.start)

    def _announces_only_one(self, section: Section) -> bool:
        """True for a heading such as "Gotcha: the relay sticks" over prose, or for one over a single story."""
        items = self._content(section.body, section.stop)
        if not items or section.own_stop < section.stop or self._holds_many(items):
            return False
        return self._is_a_story(items) or (wording.has_a_subject(section.title) and items[0].form is not Form.ITEM)

    def in_a_log_of_faults(self, *, may_be_open: bool) -> list[Span]:
        """Return the entries that tell a fault in parts, and those beside them. The rest of such a text is a manual.

        Where faults `may_be_open`, an entry counts only if it gives the fix.
        """
        parts = {span: self._parts_in(span.start, span.stop) for span in self.in_the_whole_text()}
        if may_be_open:
            return [span for span, names in parts.items() if any(names_a_fix(name) for name in names)]
        told = [span for span, names in parts.items() if len(names) > 1 or any(map(names_a_fix, names))]
        told = told or [span for span in parts if len(self._recurring_in(span)) > 1]
        groups = {(span.under, span.shape) for span in told}
        return [span for span in parts if (span.under, span.shape) in groups]

    def _recurring_in(self, span: Span) -> set[str]:
        """Return an entry's labels and headings that other entries have too, which are its parts in any language."""
        titles = {spaced(each.title) for each in self._page.sections_in(span.start + 1, span.stop)}
        return (self._labels_in(span.start, span.stop) & self._recurring_labels) | (titles & self._recurring_titles)

    def _parts_in(self, start: int, stop: int) -> set[str]:
        """Return the labels and headings in these lines that name a part of a lesson, such as Cause or Fix."""
        titles = (spaced(each.title) for each in self._page.sections_in(start + 1, stop))
        return {name for name in (*self._labels_in(start, stop), *titles) if names_a_part(name)}

    def _labels_in(self, start: int, stop: int) -> set[str]:
        lines = (self._page.lines[at] for at in range(start, stop) if self._page.kinds[at] is Kind.TEXT)
        return {label for line in lines for label in wording.labels_in(line)}

    def _in_siblings(self, sections: Sequence[Section], *, on_one_subject: bool = False) -> list[Span]:
        strays = [span for each in sections if self._is_about_the_file(each) for span in self._added_under(each)]
        kept = [kept for each in sections for kept in self._unless_about_the_file(each)]
        return sorted([*strays, *self._cut_alike(kept, on_one_subject)], key=lambda span: span.start)

    def _cut_alike(self, sections: Sequence[Section], on_one_subject: bool) -> Iterator[Span]:
        sections = [each for each in sections if each.own_stop < each.stop or not self._is_blank(each)]
        sections = self._without_the_preamble(sections)
        verdicts = [(on_one_subject and self._is_a_short_point(each)) or self._is_one(each) for each in sections]
        usually = sum(verdict is True for verdict in verdicts) > sum(verdict is False for verdict in verdicts)
        are_numbered = all(is_numbered(each) for each, is_one in zip(sections, verdicts, strict=True) if is_one)
        statements = sum(map(wording.is_a_statement, sections))
        usually |= statements > 2 and statements * 3 > len(sections) * 2
        for section, is_one in zip(sections, verdicts, strict=True):
            if is_one or (usually and (is_one is None or self._is_titled_as_one(section, are_numbered))):
                yield self._whole(section)
            else:
                yield from self._in_a_group(section)

    def _without_the_preamble(self, sections: Sequence[Section]) -> list[Section]:
        """Leave out what stands above a run of numbered entries, unless it tells something as they do."""
        entries = [each for each in sections if is_numbered(each) and self._is_one(each)]
        first = entries[0].start if len(entries) > 1 and len(entries) * 2 >= len(sections) else 0
        return [each for each in sections if each.start >= first or self._tells_something(each)]

    def _tells_something(self, section: Section) -> bool:
        is_titled_so = wording.is_a_statement(section) or hint_of(section.title) is Hint.LESSONS
        is_a_group = bool(self._subsections(section)) or self._lists_lessons(section)
        return is_titled_so or is_a_group or bool(self._parts_in(section.start, section.stop))

    def _whole(self, section: Section) -> Span:
        stop = self._page.content_stop(section.body, section.stop)
        return Span(section.start, stop, LessonShape.HEADING, section.title, find_date(section.title))

    def _is_a_short_point(self, section: Section) -> bool:
        """True for a heading of no known kind over one or two plain items, which need it to be understood."""
        items = self._content(section.body, section.stop)
        is_plain = section.own_stop == section.stop and not any(map(self._has_a_bold_lead, items))
        return is_plain and len(items) < 3 and hint_of(section.title) not in _MAY_GROUP_LESSONS

    def _is_blank(self, section: Section) -> bool:
        return all(map(wording.is_filler, self._content(section.body, section.stop)))

    def _is_titled_as_one(self, section: Section, others_are_numbered: bool) -> bool:
        """True if a section that could be a group is titled as its neighbours are, which are one lesson each."""
        words = count_words(spaced(section.title))
        is_specific = words > LONGEST_GROUP_TITLE or (words > 1 and others_are_numbered and is_numbered(section))
        items = self._content(section.body, section.own_stop)
        holds_many = self._holds_many(items) or sum(map(wording.opens_with_a_bold_statement, items)) > 2
        return (
            is_specific and not holds_many and not self._subsections(section) and not is_about_experience(section.title)
        )

    def _unless_about_the_file(self, section: Section) -> list[Section]:
        """Return the section, or if it is about the file, only the entries with a date or an ID under it."""
        if not self._is_about_the_file(section):
            return [section]
        return [each for each in self._subsections(section) if find_date(each.title) or self._is_an_entry(each)]

    def _is_an_entry(self, section: Section) -> bool:
        lines = self._page.lines[section.start : section.stop]
        return wording.has_an_id(section) and not any(map(wording.is_from_a_template, lines))

    def _is_about_the_file(self, section: Section) -> bool:
        own = self._content(section.body, section.own_stop)
        undated = [block for block in own if not wording.is_dated(block)]
        if len(undated) == 1 and wording.is_a_blank_form(own[0]):
            return True
        words = spaced(section.title)
        is_a_subject = count_words(words) > 2 and not hint_of(section.title) and " how to " not in words
        if is_a_subject and not wording.is_from_a_template(section.title) and self._has_fields(section):
            return False  # as "Peak memory usage" is not, with a cause and a fix under it
        return wording.is_titled_for_the_file(section.title)

    def _added_under(self, section: Section) -> list[Span]:
        """Return the dated entries that were appended to a file whose last words were on its format."""
        if not wording.is_on_the_format(section.title):
            return []
        spans = self._in_a_list(section.body, section.own_stop, paragraphs=False)
        return [each for each in spans if each.opening and (wording.is_dated(each.opening) or _is_a_dated_run(each))]

    def _in_a_group(self, section: Section) -> Iterator[Span]:
        inner = self._subsections(section)
        own = self._in_a_list(section.body, section.own_stop, paragraphs=not inner)
        if section in self._sessions:
            inner = [each for each in inner if not wording.reports_on_the_work(each.title)]
        if any(map(self._is_a_part, inner)) and (lists := list(filter(self._lists_lessons, inner))):
            # The other parts, such as "Context", are only the setting of these.
            own, inner = iter(()), [each for each in lists if is_about_experience(each.title)] or lists
        is_archived = hint_of(section.title) is Hint.ARCHIVE and count_words(section.title) <= LONGEST_GROUP_TITLE
        on_one_subject = bool(STAMP.match(section.title)) and not hint_of(section.title)
        for span in (*own, *self._in_siblings(inner, on_one_subject=on_one_subject)):
            yield span._replace(
                day=span.day or find_date(section.title),
                is_archived=span.is_archived or is_archived,
                under=span.under or section.title,
                is_announced=span.is_announced or is_about_experience(section.title),
            )

    @cached_property
    def _sessions(self) -> set[Section]:
        """The entries of a log of sessions: dated ones that tell what was done and what is next, and their like."""
        dated = {each: self._subsections(each) for each in self._page.sections if find_date(each.title)}
        reports = sum(wording.outline_a_session([each.title for each in inner]) for inner in dated.values())
        return {each for each in dated if reports > 1 and not self._tells_a_solved_fault(each)}

    def _is_one(self, section: Section) -> bool | None:
        """Say whether a section is one lesson, or a group that repeats one unit. None leaves it to its siblings."""
        if inner := self._subsections(section):
            return section not in self._sessions and self._are_parts_of(section, inner)
        items, words = self._content(section.body, section.stop), count_words(spaced(section.title))
        is_telling = words >= LONGEST_GROUP_TITLE
        if self._repeats_a_unit(items):
            return None if is_telling and is_numbered(section) else False
        is_generic = hint_of(section.title) is Hint.LESSONS and not is_numbered(section)
        if (is_telling or not is_generic) and (self._has_fields(section) or self._is_a_story(items)):
            return True
        if is_generic or not words:
            return False
        if sum(item.form not in _LISTS for item in items) <= len(items) // _MOST_POINTS:
            return None if is_telling or len(items) == 1 else False
        return True

    def _are_parts_of(self, section: Section, inner: Sequence[Section]) -> bool:
        has_no_subject = count_words(spaced(section.title)) < 2  # under a bare date, the same groups recur each day
        parts = sum(self._is_a_part(each, by_name_only=has_no_subject) for each in inner)
        is_told_in_parts = parts * 2 >= len(inner) or (is_numbered(section) and self._has_fields(section))
        return is_told_in_parts and not any(map(self._lists_lessons, inner))

    def _repeats_a_unit(self, items: Sequence[Block]) -> bool:
        """True if most blocks have a title or a date of their own, or the parts of a lesson come round again."""
        titled = sum(self._has_a_bold_lead(item) or calls_itself_a_lesson(item.text) for item in items)
        return titled > max(1, len(items) * 0.6) or self._is_a_log(items) or self._holds_many(items)

    def _lists_lessons(self, section: Section) -> bool:
        """True for a list in which most items have a title of their own, which states something or is a lesson's."""
        items = self._content(section.body, section.own_stop)
        titled = [each for each in items if each.form is Form.ITEM and self._has_a_bold_lead(each)]
        is_telling = is_about_experience(section.title) or any(map(wording.opens_with_a_bold_statement, titled))
        return len(titled) * 2 > max(4, len(items)) and is_telling

    def _is_a_story(self, items: Sequence[Block]) -> bool:
        """True for a short list in which an item such as "Fix:" goes on from those above it."""
        labels = [label_of(item.text) for item in items]
        parts = [label for label in labels[1:] if count_words(label) < 3 and names_a_part(label)]
        is_a_list = len(items) <= _MOST_POINTS and all(item.form is Form.ITEM for item in items)
        return is_a_list and bool(parts) and all(labels.count(part) == 1 for part in parts)

    def _holds_many(self, items: Sequence[Block]) -> bool:
        """True if the parts of a lesson come round again: in runs of fields, or under several bold titles."""
        prose = [item for item in items if item.form is Form.PARAGRAPH]
        labels = Counter(label_of(line) for item in prose for line in item.text.split("\n"))
        repeats = max((count for label, count in labels.items() if self._is_a_field(label)), default=0)
        return len(self._runs_of_fields(items)) > 1 or min(repeats, sum(map(self._has_a_bold_lead, prose))) > 1

    def _is_a_log(self, items: Sequence[Block]) -> bool:
        """True if most blocks start with a date, and no field such as Fix makes them the history of one lesson."""
        others = [item for item in items if not wording.is_dated(item)]
        has_a_field = any(names_a_part(label_of(item.text)) for item in others)
        return len(items) - len(others) > max(1, len(others)) and not has_a_field

    def _in_a_list(self, start: int, stop: int, *, paragraphs: bool) -> Iterator[Span]:
        """Yield a lesson for each list item, bold paragraph, run of fields or table row, with what belongs to it."""
        blocks = wording.without_the_form(self._blocks.within(start, stop))
        blocks = [block for block in blocks if block.form is Form.RULE or not wording.is_filler(block)]
        items = [block for block in blocks if block.form is not Form.RULE]
        if self._are_instructions(items):
            return
        prose, runs = [item for item in items if item.form in _PARAGRAPHS], self._runs_of_fields(items)
        bold = [item for item in prose if self._has_a_bold_lead(item) and not wording.is_a_caption(item)]
        tables = [item for item in items if item.form is Form.TABLE]
        firsts = runs or (bold if len(bold) > 1 else [item for item in items if item.form is Form.ITEM])
        dated = [item for item in items if wording.is_dated(item)]
        if any(item.form is Form.DATED_LINE for item in dated) and len(dated) > len({*firsts} - {*dated}):
            firsts = [*dated, *(item for item in firsts if item.start < dated[0].start)]  # later items are details
        if not firsts:
            for table in (each for each in tables if paragraphs or wording.has_dated_rows(each)):
                columns = "\n".join(self._page.lines[table.start : table.start + 2])
                yield from (Span(at, at + 1, LessonShape.ROW, columns) for at in range(table.start + 2, table.stop))
            firsts = list(filter(wording.is_prose, prose)) if paragraphs and not tables else []
        starts = {item.start for item in firsts}
        span: Span | None = None
        for block in blocks:
            if (
                block.start in starts
                or block.form is Form.RULE
                or (wording.is_a_caption(block) and not runs and len(bold) < 2)
            ):
                yield from filter(None, [span])
                shape = _SHAPES.get(block.form, LessonShape.PARAGRAPH)
                span = (
                    Span(block.start, block.stop, shape, opening=block, is_a_run=bool(runs))
                    if block.start in starts
                    else None
                )
            elif span:
                span = span._replace(stop=block.stop)
        yield from filter(None, [span])

    def _are_instructions(self, items: Sequence[Block]) -> bool:
        """True for a checklist, or for a short list that is mostly on how lessons are kept."""
        listed = [item for item in items if item.form is Form.ITEM]
        boxes = sum(bool(_OPEN_BOX.match(self._page.lines[item.start])) for item in listed)
        on_keeping = sum(map(wording.is_on_keeping_lessons, listed))
        return boxes == len(items) or on_keeping * 2 > max(2, len(items))

    def _content(self, start: int, stop: int) -> list[Block]:
        return [block for block in self._blocks.within(start, stop) if block.form is not Form.RULE]

    def _runs_of_fields(self, items: Sequence[Block]) -> list[Block]:
        """Return the items that each start a run such as Date, Issue, Fix, if the items are such runs."""
        labels = [label_of(item.text) for item in items]
        fields = [label for label in labels if self._is_a_field(label)]
        inside = (line for item in items if item.form in _PARAGRAPHS for line in item.text.split("\n")[1:])
        names = {*fields, *filter(self._is_a_field, map(label_of, inside))}
        if len(names) < 2 or len(fields) * 2 <= len(items) or not self._is_a_field(labels[0]):
            return []
        return [item for item, label in zip(items, labels, strict=True) if label == labels[0]]

    def _has_fields(self, section: Section) -> bool:
        """True if the section's own text is laid out in fields, rather than being a list whose items have some."""
        page, items = self._page, self._content(section.body, section.own_stop)
        lines = (line for item in items if item.form in _PROSE for line in page.lines[item.start : item.stop])
        listed = [self._is_a_field(label_of(item.text)) for item in items if item.form is Form.ITEM]
        labels = {label_of(item.text) for item in items}
        is_a_form = sum(listed) * 2 > len(listed) and (len(labels) > 1 or len(items) == 1)
        return is_a_form or any(self._is_a_field(label_of(line)) for line in lines)

    def _is_a_field(self, label: str) -> bool:
        return label in self._recurring_labels or names_a_part(label)

    def _has_a_bold_lead(self, item: Block) -> bool:
        return bool(re.match(r"[^\w*`]{0,6}\*\*", item.text)) and not self._is_a_field(label_of(item.text))

    def _is_a_part(self, section: Section, by_name_only: bool = False) -> bool:
        words = spaced(re.split(r"[(（:：]", section.title)[0])
        if count_words(words) > LONGEST_GROUP_TITLE or is_numbered(section):
            return False
        if words != spaced(section.title) and len(self._parts_in(section.body, section.own_stop)) > 1:
            return False  # as "Issue: the relay sticks" is, it has a subject and parts of its own
        return names_a_part(words) or (not by_name_only and words in self._recurring_titles)

    def _subsections(self, section: Section) -> list[Section]:
        top: list[Section] = []
        for each in self._page.sections_in(section.body, section.stop):
            if not top or each.start >= top[-1].stop:
                top.append(each)
        return top


def _without_a_programs_log(spans: Sequence[Span]) -> list[Span]:
    """Leave out what a program keeps adding under one name and the time, to lessons that have titles of their own."""
    names = {title: wording.name_of_a_timed_entry(title) for span in spans for title in (span.heading, span.under)}
    logged = {name for name, count in Counter(names.values()).items() if name and count >= _LOGGED_OFTEN}
    kept = [span for span in spans if logged.isdisjoint((names[span.heading], names[span.under]))]
    return kept if sum(span.shape is LessonShape.HEADING for span in kept) > 2 else list(spans)


def _may_stand_among_headed(span: Span) -> bool:
    is_dated = span.day or (span.opening and find_date(span.opening.text[:40]))
    return bool(is_dated) or span.is_announced or hint_of(span.under) in _MAY_GROUP_LESSONS


def _is_a_dated_run(span: Span) -> bool:
    return span.is_a_run and bool(span.opening and find_date(span.opening.text[:40]))


def _are_dated(page: Markdown, spans: Sequence[Span]) -> bool:
    return any(find_date(page.lines[span.start][:40]) for span in spans)


def is_newest_first(days: Sequence[date]) -> bool:
    """True if these days, in the order of their file, go back in time more often than forward."""
    return sum((above > below) - (above < below) for above, below in pairwise(days)) > 0
