"""Saving the `[LEARN]` lines that Claude writes. They are queued first, so a busy workspace loses none."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from lamina.core import clock
from lamina.core.changes.apply import plan_and_apply
from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.history import UNASKED_TAG
from lamina.core.changes.lock import locked
from lamina.core.changes.staging import Staging
from lamina.core.checks.gate import checked_change_set
from lamina.core.connect.settings import handlers, settings_in_force
from lamina.core.drafting.tagged_lessons import tagged_lessons
from lamina.core.errors import UserError
from lamina.core.layers.indexes import JSON_INDEX
from lamina.core.layers.lessons.model import split_tag
from lamina.core.layers.lessons.writing import add_lesson, known_lesson
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.writer import Filing, NoteWriter
from lamina.core.layers.sessions import levels_of, quotable
from lamina.core.messages import tr, tr_count
from lamina.core.privacy.credentials import mask
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.sessions.library import Library
from lamina.core.sessions.model import ASIDE, Exchange, Session, Summary
from lamina.core.sessions.readers import reader_for
from lamina.core.text.display import printable
from lamina.core.text.regex import regex
from lamina.core.text.words import fingerprint, plain, shorten
from lamina.core.workspace.connection import QUEUE_FOLDER
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.storage import Record, load_record, save_record
from lamina.core.workspace.workspace import Workspace

_CATEGORY_WORDS = 8
_TEMPLATE = regex(r"(?i)<[^<>]*>\W*|(?:one-line )?rule(?: description)?\W*")
_LONGEST = 4_000
_LOCK_SECONDS = 2
_CAPTURED = "captured.json"


class CapturedLesson(NamedTuple):
    """A `[LEARN]` lesson that was found in one of Claude's replies."""

    category: str | None
    text: str
    """The rule, then any lines of Mistake and Correction."""
    tag: str = ""
    """Its sensitivity, if it was written after reading something that the team may not see."""

    @property
    def rule(self) -> str:
        """The lesson's first line."""
        return self.text.partition("\n")[0]


def worclaude_captures(workspace: Workspace) -> bool:
    """True if Worclaude's own hook already saves `[LEARN]` lines in this project."""
    found = (each for _, settings in settings_in_force(workspace) for each in handlers(settings))
    return any(event == "Stop" and "learn-capture" in str(handler) for event, _, _, handler in found)


def queue_lessons(workspace: Workspace, transcript: tuple[Path, int] | None, last_message: str) -> int:
    """Queue the new `[LEARN]` lines, and return how many must stay private. `transcript` is a file and an offset."""
    exchanges: list[Exchange] = []
    whole: list[Exchange] = []
    if transcript:
        reading = reader_for(transcript[0])(Session(Summary("")), offset=transcript[1])
        reading.read_on(transcript[0])
        exchanges = reading.session.blocks
        whole = Library(workspace).transcript(transcript[0]).blocks
    exchanges = exchanges or [Exchange("", "", 1)]
    exchanges[-1].replies.append(mask(last_message))
    memory, done, private = Memory(workspace), _fingerprints_already_captured(workspace), 0
    latest = {exchange.id for exchange in exchanges}
    earlier = list(takewhile(lambda exchange: exchange.id not in latest, whole))
    for exchange, tag in zip(exchanges, _sensitivity_tags(memory, [*earlier, *exchanges])[len(earlier) :], strict=True):
        for each in _tagged_lessons_in(exchange):
            if (key := _lesson_fingerprint(each)) not in done:
                done |= {key, fingerprint(each.rule)}
                job = each._replace(tag=tag)._asdict() | {"order": time.time_ns()}
                _enqueue(_queue_folder(workspace) / f"{key}.json", job)
                private += bool(tag)
    return private


def _enqueue(path: Path, job: Record) -> None:
    try:
        save_record(path, job, durable=False)
    except FileNotFoundError:  # another hook has just emptied the queue, and removed its folder
        save_record(path, job, durable=False)


def _sensitivity_tags(memory: Memory, exchanges: list[Exchange]) -> list[str]:
    """Return the tag that a lesson from each exchange gets, or "" for one that the team may read."""
    return [
        "" if is_quotable else "SECRET" if level is Sensitivity.SECRET else "PRIVATE"
        for is_quotable, level in zip(quotable(memory, exchanges), levels_of(memory, exchanges), strict=True)
    ]


def store_queued(workspace: Workspace) -> None:
    """Save the queued lessons to the memory, and empty the queue."""
    if not _queue_folder(workspace).exists():
        return
    with ExitStack() as stack:
        try:
            stack.enter_context(locked(workspace, _LOCK_SECONDS))
        except UserError as error:
            raise UserError(error.message, hint=tr("The lessons are queued, and the next reply saves them.")) from None
        jobs = {path: load_record(path) or {} for path in _queue_folder(workspace).glob("*.json")}
        ordered = sorted(jobs, key=lambda path: jobs[path].get("order", 0))
        try:
            _save_queued_lessons(workspace, {path: jobs[path] for path in ordered})
        except UserError as error:
            for path in ordered:  # one file that cannot be written must not hold up the other categories
                with suppress(UserError):
                    _save_queued_lessons(workspace, {path: jobs[path]})
            raise UserError(error.message, hint=tr("The lesson stays queued.")) from None
        with suppress(OSError):
            _queue_folder(workspace).rmdir()


def _save_queued_lessons(workspace: Workspace, jobs: dict[Path, Record]) -> None:
    done = _fingerprints_already_captured(workspace)
    waiting = (
        CapturedLesson(job["category"], job["text"], job.get("tag", "")) for job in jobs.values() if "text" in job
    )
    if fresh := [each for each in waiting if _lesson_fingerprint(each) not in done]:
        plan_and_apply(workspace, lambda: _plan_capture(Memory(workspace), fresh))
        # Remembered apart from the files, so that a lesson which the user took out does not come back.
        keys = {key for each in fresh for key in (_lesson_fingerprint(each), fingerprint(each.rule))}
        save_record(workspace.data / _CAPTURED, {"keys": sorted(done | keys)})
    for path in jobs:
        path.unlink(missing_ok=True)


def _plan_capture(memory: Memory, caught: list[CapturedLesson]) -> ChangeSet:
    staging, unknown = Staging(memory.workspace), [each for each in caught if not _is_known(memory, each)]
    new, private = [each for each in unknown if not each.tag], [each for each in unknown if each.tag]
    if private:
        notes = NoteWriter(staging, memory)
        for each in private:
            text = f"{each.category}: {each.text}" if each.category else each.text
            notes.add(text, Filing(), Sensitivity[each.tag], clock.today())
    index = memory.root / ".claude" / "learnings" / JSON_INDEX
    is_first = not memory.files(Layer.LEARNINGS) and not memory.workspace.configured(Layer.LEARNINGS)
    if new and is_first and memory.folders(Layer.LEARNINGS) in ([], [index.parent]) and not staging.exists(index):
        staging.write(index, '{\n  "learnings": []\n}\n')
    for each in new:
        add_lesson(staging, memory, each.text, each.category, clock.today())
    staging.tags[UNASKED_TAG] = ["capture"]
    return checked_change_set(staging, memory, _title_of_capture(new, len(private)))


def _title_of_capture(new: list[CapturedLesson], private: int) -> str:
    what = tr_count("{count:,} lesson", "{count:,} lessons", len(new))
    if len(new) == 1:
        what = f"“{shorten(plain(new[0].rule), 50)}”"
    if private:
        hidden = tr_count("{count:,} private lesson", "{count:,} private lessons", private)
        what = tr("{first} and {last}", first=what, last=hidden) if new else hidden
    return tr("Capture {what}", what=what)


def _is_known(memory: Memory, caught: CapturedLesson) -> bool:
    """True if the learnings have this lesson. The same rule with another Mistake or Correction is a new one."""
    if not known_lesson(memory, caught.text):
        return False
    details = {fingerprint(line) for line in caught.text.split("\n")[1:]}
    lines = (line for document in memory.documents(Layer.LEARNINGS) for line in document.page.lines)
    return not details or details.issubset(map(fingerprint, lines))


def _tagged_lessons_in(exchange: Exchange) -> Iterator[CapturedLesson]:
    replies = (reply for reply in exchange.replies if "[learn" in reply.lower() and not reply.startswith(ASIDE))
    for lesson in (lesson for reply in replies for lesson in tagged_lessons(reply)):
        first, *details = printable(lesson.text).split("\n")
        category, rule = split_tag(first, _CATEGORY_WORDS)
        if not _TEMPLATE.fullmatch(rule):
            yield CapturedLesson(category, "\n".join(shorten(line, _LONGEST) for line in (rule, *details)))


def _lesson_fingerprint(caught: CapturedLesson) -> str:
    return fingerprint(caught.text)


def _fingerprints_already_captured(workspace: Workspace) -> set[str]:
    return set((load_record(workspace.data / _CAPTURED) or {}).get("keys", []))


def _queue_folder(workspace: Workspace) -> Path:
    return workspace.data / QUEUE_FOLDER / "lessons"
