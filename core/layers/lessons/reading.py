"""Reads the lessons of a memory: in the learnings, and in sections of the other layers."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from datetime import date
from itertools import chain, groupby

from lamina.core.layers.caching import once
from lamina.core.layers.document import Document
from lamina.core.layers.journal.entries import entries
from lamina.core.layers.lessons.blocks import STAMP
from lamina.core.layers.lessons.in_docs import docs_with_lessons, spans_in_a_doc
from lamina.core.layers.lessons.model import LEARN_TAG, Lesson, LessonShape, split_tag, without_correction_label
from lamina.core.layers.lessons.spans import LessonFinder, Span, is_newest_first
from lamina.core.layers.lessons.units import spans_by_unit
from lamina.core.layers.lessons.wording import (
    LONGEST_GROUP_TITLE,
    label_of,
    names_a_part,
    only_points_at_lessons,
    sums_up_a_study,
)
from lamina.core.layers.memory import Memory
from lamina.core.layers.superseded import is_marked_superseded, superseded_lines
from lamina.core.text.dates.parse import find_date
from lamina.core.text.heading_hints import Hint, calls_itself_a_lesson, has_cue, hint_of, is_about_experience, spaced
from lamina.core.text.markdown import BULLET, Kind, Markdown, Section
from lamina.core.text.regex import regex
from lamina.core.text.words import count_words, fold, keywords, plain
from lamina.core.workspace.config import LessonUnit
from lamina.core.workspace.evidence import (
    has_several_fixes,
    is_a_log_of_faults,
    is_named_for_faults,
    is_named_for_lessons,
)
from lamina.core.workspace.layer import Layer

_FIELD = regex(r"\s*(?:[-*]\s+)?\**([^\W\d_][\w ]{0,24})\**[:：]\**\s*(.*)")
_NUMBER_OR_DATE = regex(r"^\d+[.)]\s*|\((?=[^()]*?\d{4})[^()]*\)$|^\[?\d{4}-\d\d-\d\d\]?\W*")
_RULE_FIELDS = ("rule", "learning", "lesson", "regla", "leccion", "aprendizaje")
_CORRECTS = regex(r"(?i)correc(?:tion|ci[oó]n)|mistake")
_COLLECTIONS = (
    "lessons, learnings, corrections, lecciones, aprendizajes, memory, log., gotchas, pitfalls, mistakes, errors"
)
_NOT_YET_ACCEPTED = "candidates., candidats., candidatos., kandidaten., unreviewed, кандидаты, 候选, 候補, 후보"
"""In the title of a note in which a script collects scraps for its owner to sort."""
_TELLING_OF_FAULTS = (Layer.RULES, Layer.FACTS, Layer.NOTES, Layer.JOURNAL)
_WITH_SECTIONS = (Layer.RULES, Layer.STATUS, Layer.FACTS, Layer.NOTES, Layer.SKILL)
LAYERS_WITH_LESSONS = (Layer.LEARNINGS, *_WITH_SECTIONS)


@once
def lessons(memory: Memory) -> list[Lesson]:
    """Return every current lesson in file order, repeats included: those in the learnings, then those in sections."""
    found = (lessons_by_unit(memory, doc, _chosen_unit(memory, doc)) for doc in _others(memory) if doc.is_current)
    return [*raw_lessons(memory), *chain.from_iterable(found)]


@once
def listed_lessons(memory: Memory) -> list[Lesson]:
    """Return the lessons that a person is shown: those that are kept as such, then the journal's and the docs'."""
    return [*lessons(memory), *_in_the_journal(memory), *_in_the_docs(memory)]


@once
def raw_lessons(memory: Memory) -> list[Lesson]:
    """Return the current lessons of the learnings, which are the ones that a review can make permanent."""
    current = (doc for doc in _learnings(memory) if doc.is_current)
    return [each for doc in current for each in lessons_by_unit(memory, doc, _chosen_unit(memory, doc))]


def lessons_by_unit(memory: Memory, document: Document, unit: LessonUnit | None) -> list[Lesson]:
    """Return a file's lessons, cut by this unit, or without one by the file's own structure.

    In a file that has other things too, a unit applies to its sections on lessons. Facts or notes may have none.
    """
    page, form = document.page, _form_of_its_kind(memory, document)
    if unit is None:
        return _in_sections_of(document) if form is None else _in_a_whole_file(memory, document, form)
    places = [(each.start, each.stop) for each in LessonFinder(page).sections_on_lessons()] if form is None else []
    if not places and (form is not None or document.layer in (Layer.FACTS, Layer.NOTES)):
        if unit is LessonUnit.FILE:
            return _current([_whole_file_as_a_lesson(document)])
        places = [(0, len(page.lines))]
    spans = (span for lines in places for span in spans_by_unit(page, unit, *lines))
    return _current([_lesson_at(document, span) for span in spans])


def newest_distinct(found: Sequence[Lesson]) -> list[Lesson]:
    """Return the lessons newest first and without repeats. Undated ones keep their order; archived go last."""
    keyed = []
    for number, (_, group) in enumerate(groupby(found, key=lambda lesson: lesson.document)):
        own = list(group)
        own = own[::-1] if grows_at_the_top(own) else own
        day = date.min
        for position, lesson in enumerate(own):
            day = lesson.date or day  # an undated lesson is no older than the one before it
            keyed.append(((not lesson.is_archived, day, -number, position), lesson))
    first_seen: dict[str, Lesson] = {}
    for _, lesson in sorted(keyed, key=lambda pair: pair[0], reverse=True):
        first_seen.setdefault(lesson.key, lesson)
    return list(first_seen.values())


def grows_at_the_top(own: Sequence[Lesson]) -> bool:
    """True if one file's lessons have the newest first. Archived ones do not count."""
    return is_newest_first([lesson.date for lesson in own if lesson.date and not lesson.is_archived])


def _chosen_unit(memory: Memory, document: Document) -> LessonUnit | None:
    return memory.workspace.config.lessons.get(document.name)


def _learnings(memory: Memory) -> list[Document]:
    documents = [doc for doc in memory.documents(Layer.LEARNINGS) if not doc.describes_its_folder]
    return [doc for doc in documents if doc.path.parent.name.lower() not in ("rejected", "archive")]


def _others(memory: Memory) -> list[Document]:
    files = (file for layer in _WITH_SECTIONS for file in memory.files(layer) if not file.outside)
    return [memory.read(f) for f in files if f.layer is not Layer.SKILL or f.path.name.lower() == "skill.md"]


def _form_of_its_kind(memory: Memory, document: Document) -> frozenset[str] | None:
    """Return the form that a file of nothing but lessons shares with its like. None for any other file."""
    if document.layer is Layer.LEARNINGS:
        return _form_of_the_learnings(memory)
    return _form_of_other_pages(memory) if _is_all_lessons(document) else None


@once
def _form_of_the_learnings(memory: Memory) -> frozenset[str]:
    return _form_of(_learnings(memory))


@once
def _form_of_other_pages(memory: Memory) -> frozenset[str]:
    return _form_of(list(filter(_is_all_lessons, _others(memory))))


def _in_the_journal(memory: Memory) -> Iterator[Lesson]:
    """Yield the lessons of the entries that no wrap-up wrote. A wrap-up puts its own in the learnings."""
    for entry in entries(memory):
        found = _in_sections_of(entry.document) if not entry.stamp and entry.document.is_current else ()
        own = (each for each in found if entry.start < each.line <= entry.stop)
        yield from (each._replace(date=each.date or entry.date) for each in own)


def _in_the_docs(memory: Memory) -> Iterator[Lesson]:
    for document in docs_with_lessons(memory):
        if document.is_current:
            yield from _among_other_things(document, spans_in_a_doc(document))


def _is_all_lessons(document: Document) -> bool:
    """True for a page of the notes, the facts or the rules that is named for lessons, as `memory/gotchas.md` is."""
    is_a_page = document.layer in (Layer.NOTES, Layer.FACTS, Layer.RULES) and not document.describes_its_folder
    is_named = is_named_for_lessons(document.path.name) or is_a_log_of_faults(document.name)
    is_in_their_folder = is_named_for_lessons(f"{document.path.parent.name}/_")
    if not (is_a_page and is_named):
        return is_a_page and is_in_their_folder
    page = document.page  # a note with a header and no sections is on one matter
    return is_in_their_folder or bool(page.main_sections) or not page.headers


def _form_of(documents: Sequence[Document]) -> frozenset[str]:
    """Return the headings that many of these files share, which are the form of a lesson, in whatever language."""
    titles = Counter(title for doc in documents for title in _undated_headings(doc))
    return frozenset(title for title, files in titles.items() if files > 2)


def _undated_headings(document: Document) -> set[str]:
    return {spaced(each.title) for each in document.page.sections if each.level > 1 and not find_date(each.title)}


@once
def _in_sections_of(document: Document) -> list[Lesson]:
    if document.layer is Layer.NOTES and has_cue(spaced(document.title), _NOT_YET_ACCEPTED):
        return []
    page, is_a_skill = document.page, document.layer is Layer.SKILL
    has_labelled = not is_a_skill and any(map(calls_itself_a_lesson, page.lines))
    # In a status, a problem with a fix under it may well be open, and the fix only a plan.
    has_fixes = document.layer in _TELLING_OF_FAULTS and has_several_fixes(page.text)
    if not (has_labelled or has_fixes or any(hint_of(section.title) is Hint.LESSONS for section in page.sections)):
        return []
    finder = LessonFinder(page)
    spans = finder.in_sections(each for each in finder.sections_on_lessons() if _is_of_this_work(document, each))
    spans = finder.with_the_solved_faults(spans) if has_fixes else spans
    return _among_other_things(document, finder.with_the_labelled(spans) if has_labelled else spans)


def _among_other_things(document: Document, spans: Sequence[Span]) -> list[Lesson]:
    """Return the current lessons in these spans, without the lines that only say where the lessons are kept."""
    told = (span for span in spans if not (span.opening and only_points_at_lessons(span.opening)))
    return _current([_lesson_at(document, span) for span in told])


def _is_of_this_work(document: Document, section: Section) -> bool:
    """False for what a study found, and for the pitfalls that a skill lists as any manual would."""
    if document.layer is not Layer.SKILL:
        return not sums_up_a_study(section.title)
    is_main = section in document.page.main_sections and count_words(section.title) <= LONGEST_GROUP_TITLE
    return is_main and is_about_experience(section.title)


def _in_a_whole_file(memory: Memory, document: Document, form: frozenset[str]) -> list[Lesson]:
    """Return a file's lessons. Where its place or the config makes it learnings, no name makes it a log of faults."""
    is_a_guess = document.layer is not Layer.LEARNINGS or document.name in memory.discovery.unconfirmed
    is_a_log = is_a_guess and is_named_for_faults(document.name) and "[LEARN" not in document.page.text
    return _in_a_log_of_faults(document) if is_a_log else _in_a_learnings_file(document, form)


@once
def _in_a_log_of_faults(document: Document) -> list[Lesson]:
    may_be_open = has_cue(spaced(document.path.stem), "blockers., known")
    spans = LessonFinder(document.page).in_a_log_of_faults(may_be_open=may_be_open)
    return _current([_lesson_at(document, span) for span in spans])


@once
def _in_a_learnings_file(document: Document, form: frozenset[str]) -> list[Lesson]:
    return _current(_lessons_in(document, form))


def _current(found: Sequence[Lesson]) -> list[Lesson]:
    """Leave out superseded lessons, and take a `Correction:` label off the others."""
    kept = []
    for lesson in found:
        if lesson.rule and not is_marked_superseded(lesson.rule):
            if (rule := without_correction_label(lesson.rule)) != lesson.rule:
                text = without_correction_label(lesson.text)
                lesson = lesson._replace(rule=rule, text=text, correction=lesson.correction or "")
            if lesson.line - 1 not in superseded_lines(lesson.document.page):
                kept.append(lesson)
    return kept


def _lessons_in(document: Document, form: Collection[str]) -> list[Lesson]:
    """Parse one file's lessons, in whichever shape it keeps them."""
    page, marked = document.page, list(_marked(document))
    is_tagged = any(lesson.shape is LessonShape.TAGGED for lesson in marked)
    if is_tagged or (marked and page.headers and (not page.main_sections or "category" in page.meta)):
        return marked
    finder, is_collection = LessonFinder(page, form), has_cue(spaced(document.path.stem), _COLLECTIONS)
    is_one = "id" in page.meta or (finder.is_one_lesson() and (not is_collection or not form))
    # Where most files are one lesson each, so is any other whose title is a sentence.
    is_one |= len(form) > 1 and count_words(document.title) > 3 and not is_collection
    if has_cue(spaced(document.path.stem), "retro"):
        spans = finder.in_sections(finder.sections_on_lessons()) or finder.stated_points()
        return [_lesson_at(document, span) for span in spans]
    if spans := [] if is_one else finder.in_the_whole_text():
        return [_lesson_at(document, span) for span in spans]
    said = [item.text for item in page.items(page.body_start)]
    is_blank = all(each[:1] + each[-1:] == "()" for each in said)
    says_something = not is_blank if said else bool(page.headers and page.sections)
    if (
        (marked and not is_one)
        or not says_something
        or (is_collection and not is_one and (page.main_sections or not page.headers))
    ):
        return marked
    return [_whole_file_as_a_lesson(document)]


def _whole_file_as_a_lesson(document: Document) -> Lesson:
    page, rule = document.page, re.sub(r"^[A-Z]*-?\d+\s*[—–:-]\s*", "", document.title)
    if rule == document.path.stem or (count_words(rule) < 3 and names_a_part(spaced(rule))):  # as "The lesson" does
        rule = re.sub(r"[-_]+", " ", document.path.stem).capitalize()
    has_a_title = bool(page.sections) and page.sections[0].level == 1 and not any(page.items(0, page.sections[0].start))
    start, body = (page.sections[0].start, page.sections[0].body) if has_a_title else (page.body_start,) * 2
    correction = "" if _CORRECTS.search(f"{page.meta.get('source', '')} {document.name}") else None
    text, stop = _joined(rule, page, body, len(page.lines)), len(page.lines)
    return Lesson(
        rule, text, document, start + 1, stop, LessonShape.FILE, document.path.stem, document.stated_date, correction
    )


def _lesson_at(document: Document, span: Span) -> Lesson:
    page = document.page
    if span.shape is LessonShape.HEADING:
        body = page.sections_in(span.start, span.start + 1)[0].body
        text, own = _joined(span.heading, page, body, span.stop), page.visible_lines(body, span.stop)
        title = plain(_NUMBER_OR_DATE.sub("", span.heading))
        rule = _stated_rule(own) or title or text
        day = span.day or next(filter(None, (find_date(line[:80]) for line in own[:6] if label_of(line))), None)
    elif (first := span.opening) is None:  # a table's row
        names, cells = (_cells(line) for line in (span.heading.partition("\n")[0], page.lines[span.start]))
        rule = text = "; ".join(f"{name}: {cell}" for name, cell in zip(names, cells, strict=False) if cell)
        day = find_date(text) or span.day
    else:
        rest = "\n".join(page.visible_lines(first.stop, span.stop)).rstrip()
        rule = text = f"{first.text}\n{rest}" if rest else first.text
        rule = (span.is_a_run and _stated_rule(text.split("\n"))) or rule
        rule = STAMP.sub("", rule, 1) if span.shape is LessonShape.LINE else rule
        day = span.day or find_date(first.text)
    corrects = "" if _CORRECTS.search(f"{document.name} {span.under} {span.heading}") else None
    return Lesson(
        rule, text, document, span.start + 1, span.stop, span.shape, document.path.stem, day, corrects, span.is_archived
    )


def _stated_rule(lines: Sequence[str]) -> str:
    """Return the value of a `Rule:` or `Lesson:` field in these lines, if it stands alone."""
    fields = _fields_in(lines)
    return next((fields[name] for name in _RULE_FIELDS if _is_whole(fields.get(name, ""))), "")


def _fields_in(lines: Sequence[str]) -> dict[str, str]:
    """Return the value of each `Label:` line by its folded label, with the lines that a long one is wrapped over."""
    fields, name = dict[str, str](), ""
    for line in lines:
        if (field := _FIELD.match(line)) and (not name or line.lstrip()[0].isupper() or line.lstrip()[0] in "*-"):
            fields[name := fold(field[1]).strip()] = field[2]
        elif name and line.strip() and not BULLET.match(line) and not line.lstrip().startswith(("```", "|", "#")):
            fields[name] = f"{fields[name]} {line.strip()}".strip()
        else:
            name = ""
    return fields


def _is_whole(value: str) -> bool:
    """True if a field's value stands alone, and does not lead into a list or code."""
    return bool(value) and not value.rstrip("* ").endswith((":", "：", ","))


def _cells(row: str) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", row.strip().strip("|"))]


def _joined(title: str, page: Markdown, start: int, stop: int) -> str:
    body = "\n".join(page.visible_lines(start, page.content_stop(start, stop))).strip("\n")
    return f"{title}\n\n{body}" if body and body != title else title


def _marked(document: Document) -> Iterator[Lesson]:
    """Yield the lessons that a `[LEARN]` tag or a `**Rule:**` line marks, each with the lines that follow it."""
    page = document.page
    headers = {header.start: header for header in page.headers}
    values: dict[str, str] = {}
    for index, line in enumerate(page.lines):
        values = dict(headers[index].values) if index in headers else values
        if page.kinds[index] is not Kind.TEXT or not _is_marked(line):
            continue
        if LEARN_TAG.match(line):
            (category, rule), shape, day = split_tag(line), LessonShape.TAGGED, None
        else:
            category, rule = values.get("category"), line.replace("：", ":").partition(":")[2].lstrip("* ")
            shape, day = LessonShape.BLOCK, find_date(values.get("created", ""))
        category, stop = category or document.path.stem, _end_of_marked(page, index, shape)
        text = "\n".join([rule.strip(), *page.lines[index + 1 : stop]])
        correction = _correction(document, index + 1, f"{category} {values.get('source', '')}")
        rule = rule.strip() if _is_whole(rule.strip()) else text.strip()
        yield Lesson(rule, text.strip(), document, index + 1, stop, shape, category, day, correction)


def _is_marked(line: str) -> bool:
    field = _FIELD.match(line) if "**" in line else None
    return bool(LEARN_TAG.match(line) or (field and fold(field[1]) in ("rule", "regla")))


def _end_of_marked(page: Markdown, start: int, shape: LessonShape) -> int:
    """Return where a marked lesson stops. After a tag, a gap ends it unless code or an indented line follows."""
    stop = start + 1
    for index in range(start + 1, len(page.lines)):
        line, kind = page.lines[index], page.kinds[index]
        if kind not in (Kind.TEXT, Kind.FENCE, Kind.CODE) or (kind is Kind.TEXT and _is_marked(line)):
            break
        if line.strip():
            is_apart = kind is Kind.TEXT and not line[0].isspace() and (index > stop or line[:2] in ("- ", "* "))
            if is_apart and shape is LessonShape.TAGGED and _is_whole(page.lines[stop - 1]):
                break
            stop = index + 1
    return page.content_stop(start + 1, stop)


def _correction(document: Document, after: int, category: str) -> str | None:
    """Return the `Correction:` text under a lesson; "" if the lesson is itself one, None if there is none."""
    fields = {}
    for line in document.page.lines[after : after + 2]:
        if not (field := _FIELD.match(line)) or not _CORRECTS.fullmatch(field[1]):
            break
        fields[fold(field[1])[:4]] = field[2].strip()
    if fields or _CORRECTS.search(f"{category} {document.name}"):
        return fields.get("corr", "")
    return None


def lessons_about(found: Sequence[Lesson], topic: str) -> list[Lesson]:
    """Return the lessons that share words with a topic. Rare words count most, and words of a title double."""
    shared = [(lesson, keywords(topic) & keywords(lesson.text)) for lesson in found]
    uses = Counter(word for _, words in shared for word in words)
    scored = [
        (sum((1 + (w in keywords(each.title))) / uses[w] for w in words), each) for each, words in shared if words
    ]
    return [lesson for _, lesson in sorted(scored, key=lambda pair: -pair[0])]
