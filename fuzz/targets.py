"""Each parser, with what must hold of it for any input. Only `UserError` may be raised."""

import json
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path
from typing import NamedTuple

import msgspec

from fuzz import seeds
from fuzz.mutations import SEPARATOR
from lamina.core.context.build import build_context
from lamina.core.convert.equations import with_equations_as_text
from lamina.core.convert.pdfs.convert import convert_pdf
from lamina.core.drafting.answer import read_answer
from lamina.core.drafting.tagged_lessons import tagged_lessons
from lamina.core.errors import UserError
from lamina.core.instincts.shell import commands_in
from lamina.core.layers.draft import Draft
from lamina.core.layers.graph import memory_file
from lamina.core.layers.journal import entries
from lamina.core.layers.lessons import reading
from lamina.core.layers.lessons.model import LEARN_TAG
from lamina.core.layers.lessons.placing import with_lesson
from lamina.core.layers.memory import Memory
from lamina.core.layers.status.oldest_parts import oldest_parts
from lamina.core.notes.store_formats import read_export
from lamina.core.pasting.reading import read_pasted
from lamina.core.privacy.sensitivity import sensitivity_of
from lamina.core.review.judging.answer import read_review_answer
from lamina.core.search import syntax
from lamina.core.sessions.claude_ai_projects import exported_projects
from lamina.core.sessions.codex import RolloutReader
from lamina.core.sessions.importing import sessions_in
from lamina.core.sessions.model import Session, Summary
from lamina.core.sessions.reader import TranscriptReader
from lamina.core.sessions.shown_files import shown_by, shown_in
from lamina.core.skills.distil_answer import read_distilled
from lamina.core.sync.merging.markdown import merge_log, merge_prose, merge_sessions
from lamina.core.text import json_splice
from lamina.core.text.conflict_marks import read_marks
from lamina.core.text.dates import periods
from lamina.core.text.dates.parse import find_date, local_time
from lamina.core.text.dates.relative import absolute_dates
from lamina.core.text.decoding import decode
from lamina.core.text.editing import add_items, add_section
from lamina.core.text.frontmatter import header_lines
from lamina.core.text.header_edits import set_key
from lamina.core.text.headings import Topic
from lamina.core.text.links import links_in, moved
from lamina.core.text.markdown import Markdown
from lamina.core.text.merge import Keep, merge
from lamina.core.text.relinking import relink
from lamina.core.text.splice import carry_over, join_lines, lines_with_ends, splice, split_lines
from lamina.core.text.wikilinks import as_words, wikilinks_in
from lamina.core.workspace.config import StatusMode
from lamina.core.workspace.workspace import Workspace
from lamina.core.wrapup.status_text import fold_into_status
from tests.material import pdf, word

TODAY = date(2026, 3, 4)
NEW = "Zebra crossing"


class Target(NamedTuple):
    check: Callable[[bytes], None]
    seeds: Sequence[str]


TARGETS: dict[str, Target] = {}


def target(*examples: str) -> Callable[[Callable[[bytes], None]], None]:
    return lambda check: TARGETS.update({check.__name__: Target(check, examples)})


def _texts(data: bytes, count: int) -> list[str]:
    return [*data.decode("utf-8", "surrogateescape").split(SEPARATOR), *[""] * count][:count]


def _text(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def _said(text: str) -> list[str]:
    return [line.strip() for line in split_lines(text) if line.strip()]


def _keeps(before: str, after: str) -> bool:
    """Every line that says something is still there, in order."""
    remaining = iter(_said(after))
    return all(line in remaining for line in _said(before))


@contextmanager
def _file(name: str, data: bytes) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, name)).write_bytes(data)
        yield path


@target(seeds.STATUS, "\ufeffé漢字")
def decoding(data: bytes) -> None:
    decoded = decode(data)
    assert decoded.problem or decoded.encoding.encode(decoded.text) == data


@target(seeds.STATUS, seeds.NOTE, seeds.JOURNAL)
def markdown(data: bytes) -> None:
    page = Markdown(text := _text(data))
    assert len(page.kinds) == len(page.lines) == len(lines_with_ends(text))
    assert all(0 <= s.start < s.body <= s.own_stop <= s.stop <= len(page.lines) for s in page.sections)
    edges = [edge for item in page.items() for edge in (item.start, item.stop)]
    assert edges == sorted(edges)
    assert Markdown("".join(f"{line}\r\n" for line in page.lines)).sections == page.sections
    for section in (None, *page.sections[:3]):
        edited = add_items(page, section, [NEW])
        assert _keeps(text, edited)
        assert any(NEW in item.text for item in Markdown(edited).items())
    edited = add_section(page, NEW, ["Text"])
    assert _keeps(text, edited)
    assert NEW in [section.title for section in Markdown(edited).sections]


@target(f"{seeds.NOTE}{SEPARATOR}a: b", f"---\n{seeds.HEADER}\n---\n{SEPARATOR}Glaze")
def frontmatter(data: bytes) -> None:
    text, value = _texts(data, 2)
    page, value = Markdown(text), " ".join(value.split())
    assert Markdown(join_lines(header_lines({"title": value}))).meta == {"title": value}
    after = Markdown(set_key(text, "title", value))
    assert _keeps(join_lines(page.lines[page.body_start :]), join_lines(after.lines[after.body_start :]))
    if page.body_start and not page.problems:
        assert after.meta.get("title") == value
        assert sensitivity_of(after) >= sensitivity_of(page) or "sensitivity" in page.meta.get("title", "").lower()


@target(seeds.NOTE)
def links(data: bytes) -> None:
    page = Markdown(text := _text(data))
    assert all(link.written in page.lines[link.line - 1] for link in links_in(page))
    assert all(page.lines[link.line - 1][link.start : link.stop] == link.target for link in wikilinks_in(page))
    assert len(as_words(text)) <= len(text)
    assert len(moved(page.lines, "a", "b/c")) == len(page.lines)
    assert relink(text, "a.md", "a.md", {"unrelated.md": "other.md"}) == text


@target(SEPARATOR.join([seeds.STATUS, seeds.DRAFT]), f"a\r\nb\rc\n\nd{SEPARATOR}\nb\n")
def splices(data: bytes) -> None:
    text, other = _texts(data, 2)
    lines, new = split_lines(text), split_lines(other)
    start, stop = sorted(number % (len(lines) + 1) for number in (len(data), sum(data)))
    spliced, whole = splice(text, start, stop, new), lines_with_ends(text)
    assert split_lines(spliced) == [*lines[:start], *new, *lines[stop:]]
    assert spliced.startswith("".join(whole[:start])) and spliced.endswith("".join(whole[stop:]))
    assert split_lines(carry_over(text, other)) == new
    assert carry_over(text, text) == text


@target(seeds.SETTINGS, '{"a": [], "a": {"b": 1}}')
def json_splices(data: bytes) -> None:
    try:
        value = json.loads(text := _text(data), parse_constant=str)
    except ValueError:
        return
    for key, inner in value.items() if isinstance(value, dict) else ():
        if isinstance(inner, list | dict) and NEW not in inner:
            name, grown = (None, [*inner, [1]]) if isinstance(inner, list) else (NEW, inner | {NEW: [1]})
            added = json_splice.with_value(text, [key], [1], name)
            assert json.loads(added, parse_constant=str) == value | {key: grown}
            removed = json_splice.without_value(added, [key, name or len(inner)])
            assert removed == text if inner else json.loads(removed, parse_constant=str) == value


@target(*(SEPARATOR.join([each, f"{each}- Here\n", f"There\n{each}"]) for each in (seeds.JOURNAL, *seeds.LEARNINGS)))
def merges(data: bytes) -> None:
    base, here, there = _texts(data, 3)
    assert merge(base, here, base).text() == here
    assert split_lines(merge(base, base, there).text()) == split_lines(there)
    assert not merge(base, here, here).disputes
    added = {*_said(here), *_said(there)} - set(_said(base))
    assert added <= set(_said(merge(base, here, there).text()))
    added = {line for line in added if not find_date(line)}  # of two dates for one thing, the later is kept
    assert added <= set(_said(merge_log(base, here, there).text()))
    assert added <= set(_said(merge_sessions(base, here, there).text()))
    assert added <= set(_said(merge_prose(base, here, there).text()))


@target(seeds.CONFLICT)
def conflict_marks(data: bytes) -> None:
    if marked := read_marks(text := _text(data)):
        assert 1 <= marked.line <= len(split_lines(text))
        bases = {line.strip() for dispute in marked.merged.disputes for line in dispute.base}
        own = {line for line in _said(text) if line[:7] not in (7 * mark for mark in "<|=>")}
        assert own - bases <= set(_said(marked.merged.text()))
        assert _keeps(marked.merged.text([Keep.OURS] * len(marked.merged.disputes)), text)


@target(*seeds.DATES, "2026-03-01T10:00:00+01:00")
def dates(data: bytes) -> None:
    day = find_date(text := _text(data))
    assert day is None or find_date(day.isoformat()) == day
    assert absolute_dates(text, TODAY).count("\n") == text.count("\n")
    local_time(text)


@target(seeds.JOURNAL)
def journals(data: bytes) -> None:
    with _file("JOURNAL.md", data) as path:
        for entry in entries.entries(Memory(Workspace.at(path.parent))):
            assert 0 <= entry.start <= entry.stop <= len(entry.document.page.lines)
            assert all(entry.start <= item.start < entry.stop for items in entry.items.values() for item in items)
            assert "\n" not in entry.summary


@target(seeds.STATUS, seeds.JOURNAL)
def context(data: bytes) -> None:
    with _file("HANDOVER.md", data) as path:
        assert build_context(Memory(Workspace.at(path.parent)), 300, "code").tokens <= 300


@target(*seeds.LEARNINGS)
def lessons(data: bytes) -> None:
    with _file("LESSONS.md", data) as path:
        for lesson in reading.lessons(Memory(Workspace.at(path.parent))):
            assert lesson.text and 1 <= lesson.line <= lesson.stop <= len(lesson.document.page.lines)
    assert "Vent the kiln" in with_lesson(_text(data), "Vent the kiln", date(2026, 3, 4))
    assert all(LEARN_TAG.match(finding.text) for finding in tagged_lessons(_text(data)))


@target(seeds.STATUS, seeds.JOURNAL)
def statuses(data: bytes) -> None:
    text, draft = _text(data), Draft(shipped=["Calibrate"], next=[NEW])
    added = fold_into_status(text, draft, StatusMode.ADD, TODAY, "en")
    assert _keeps(text, added) and NEW in added
    assert NEW in fold_into_status(text, draft, StatusMode.REWRITE, TODAY, "en")
    edges = [edge for span in oldest_parts(Markdown(text), 5, newest_on_top=True) for edge in span]
    assert edges == sorted(edges)


@target(seeds.DRAFT, f"Here it is:\n```\n{seeds.DRAFT}```\n", "Shipped\nA timer\nNext\nCalibrate\n")
def drafts(data: bytes) -> None:
    with suppress(UserError):
        draft = read_answer(_text(data), "The draft").draft
        assert all(item and item == item.strip() for item in (*draft.shipped, *draft.next))


@target(seeds.ANSWER, seeds.DRAFT, f"Here it is:\n```\n{seeds.ANSWER}```\n", "Verdicts\n3fa9c2e1 overturned\n")
def answers(data: bytes) -> None:
    with suppress(UserError):
        answer = read_answer(text := _text(data), "The answer")
        draft, items = answer.draft, [(line.topic, line.text) for line in answer.lines]
        assert items == [(topic, item) for topic in Topic for item in draft[topic]]
        assert all(item and item == item.strip() for _, item in items)
        assert all(verdict.id in text.lower() for verdict in answer.verdicts)
        quotes = [*(line.quote for line in answer.lines), *(verdict.quote for verdict in answer.verdicts)]
        if "\ue000" not in text:  # with which the reader marks where a quotation was
            assert all(part in text.replace('\\"', '"') for quote in quotes for part in quote.split(" … "))
            assert "\ue000" not in "".join([draft.title, *draft.other, *draft.other.values(), *(i for _, i in items)])


@target(*seeds.PASTED, seeds.DRAFT, seeds.CHAT)
def pasted_answers(data: bytes) -> None:
    with suppress(UserError):
        pasted = read_pasted(text := _text(data), "The answer")
        items = [entry.text for entries in (*pasted.placed.values(), pasted.lessons) for entry in entries]
        assert all(item.strip() for item in items)
        assert pasted.kinds or not items
        if "\ue000" not in text:
            strays = (part for stray in pasted.strays for part in stray)
            assert "\ue000" not in "".join([pasted.title, *items, *strays, *pasted.dropped])


@target(seeds.DISTILLED)
def distilled_skills(data: bytes) -> None:
    with suppress(UserError):
        for group in read_distilled(text := _text(data), "The answer").groups:
            assert "\n" not in group.title + group.when
            assert all(name.lower() in text.lower() for entry in group.entries for name in entry.ids)


@target(seeds.REVIEW_ANSWER)
def review_answers(data: bytes) -> None:
    with suppress(UserError):
        answer = read_review_answer(_text(data), "The answer")
        assert len(answer.request) in (0, 8)
        assert all(len(name) == 8 for claim in answer.claims for name, _ in claim.quotes)
        msgspec.json.encode(answer)  # a verdict is stored


@target(*seeds.QUERIES)
def queries(data: bytes) -> None:
    request = syntax.parse(_text(data))
    assert all(phrase in request.text for phrase in request.phrases)
    request.filters.has_path("docs/a.md")
    period = periods.period_in(request.text, TODAY)
    assert period is None or period.first <= period.last


@target(*seeds.COMMANDS)
def shell_commands(data: bytes) -> None:
    text = _text(data)
    assert all(command.name and command.text for command in commands_in(text))
    assert all(shown_by(text))
    shown_in(text)


def _reads_the_same_in_two_goes(reader: type[TranscriptReader], data: bytes) -> None:
    whole, resumed = (reader(Session(Summary("id"))) for _ in range(2))
    cut = len(data) // 2
    if data[:cut].rstrip().endswith(b"}") and data[cut : cut + 1] != b"\n":
        return  # a record that was whole when it was read is kept, whatever is added to its line
    with _file("a.jsonl", data[:cut]) as path:
        resumed.read_on(path)
        resumed = msgspec.msgpack.decode(msgspec.msgpack.encode(resumed), type=reader)
        path.write_bytes(data)
        whole.read_on(path)
        resumed.read_on(path)
    msgspec.msgpack.encode(whole)
    assert resumed.session.blocks == whole.session.blocks


@target(*seeds.TRANSCRIPTS)
def transcripts(data: bytes) -> None:
    _reads_the_same_in_two_goes(TranscriptReader, data)


@target(*seeds.ROLLOUTS)
def codex_rollouts(data: bytes) -> None:
    _reads_the_same_in_two_goes(RolloutReader, data)


def _imports(name: str, data: bytes) -> None:
    with _file(name, data) as path:
        for session in sessions_in([path], []):
            assert session.blocks and msgspec.json.decode(msgspec.json.encode(session), type=Session) == session


@target(seeds.CHAT, "> Why?\n⏺ Because\n")
def saved_chats(data: bytes) -> None:
    _imports("chat.md", data)


@target(seeds.EXPORT)
def exports(data: bytes) -> None:
    _imports("conversations.json", data)


@target(seeds.PROJECTS)
def exported_claude_projects(data: bytes) -> None:
    with _file("projects.json", data) as path, suppress(UserError):
        projects = exported_projects([path])
        assert all(project.id and project.name and "\n" not in project.name for project in projects)
        msgspec.json.encode(projects)  # all of it can be written as UTF-8


@target(seeds.GRAPH)
def graphs(data: bytes) -> None:
    lines = split_lines(_text(data))
    found = memory_file.parse(lines)
    assert sum(map(len, (found.entities, found.relations, found.others, found.broken))) == sum(
        map(bool, map(str.strip, lines))
    )
    for each in (*found.entities, *found.relations):
        assert not memory_file.parse(split_lines(memory_file.dumped(each.record))).broken


@target(seeds.STORE)
def store_exports(data: bytes) -> None:
    with suppress(UserError):
        for memo in read_export(data, "export.json"):
            assert (
                isinstance(memo.text, str)
                and "".join([memo.text, memo.title, memo.type, *memo.tags]).encode() is not None
            )


@target(seeds.PAGE)
def pdf_pages(data: bytes) -> None:
    with _file("drawn.pdf", pdf(data, data)) as path:
        converted = convert_pdf(str(path))
    assert len(converted.pages) == 2 and converted.text().encode()
    for number, page in enumerate(converted.pages, 1):
        assert "\ufffd" not in page or any(flag.page == number for flag in converted.flags)


@target(seeds.EQUATION)
def word_equations(data: bytes) -> None:
    with zipfile.ZipFile(with_equations_as_text(word("So", markup=data.decode(errors="replace")))) as archive:
        assert b">So<" in archive.read("word/document.xml")
