"""The parts that tell how far the work has got: the status, other live files, and the journal's last entry."""

from collections.abc import Iterator
from datetime import timedelta

from lamina.core import clock
from lamina.core.context import resuming
from lamina.core.context.chunk import BACKGROUND, LISTED_ONLY, Chunk, without_its_lessons
from lamina.core.context.loaded import loaded_by_claude_code
from lamina.core.context.status import Need, ordered_chunks
from lamina.core.layers.document import Document
from lamina.core.layers.exercise import entries_of_finished_exercises
from lamina.core.layers.journal.entries import entries
from lamina.core.layers.memory import Memory
from lamina.core.layers.status.current import Status, is_laminas, status_documents, status_in_use
from lamina.core.text.dates.parse import days_ago, find_date
from lamina.core.text.headings import Topic
from lamina.core.text.words import count_words, counted, shorten
from lamina.core.workspace.ages import commits_since, unchanged_lines
from lamina.core.workspace.evidence import is_a_hand_off
from lamina.core.workspace.layer import Layer, MemoryFile
from lamina.core.workspace.status_choice import companion_of

_STILL_CURRENT = timedelta(7)
_OVERTAKEN_AFTER, _LONG_OVERTAKEN_AFTER = 10, 30
"""In commits."""
_SUBJECTS_READ, _SUBJECTS, _SUBJECTS_IF_OVERTAKEN, _LONGEST_SUBJECT = 30, 5, 8, 140
_OTHER_FILES, _WORDS_OF_A_SUBJECT = 2, 3


def status_chunks(memory: Memory, for_code: bool) -> Iterator[Chunk]:
    """Yield the status's age, then its text by need. From other live files come only the open items."""
    if (status := status_in_use(memory)) is None:
        if for_code and (latest := _latest_commits(memory)):
            unwritten = Document(MemoryFile(Layer.STATUS, memory.root, "", 0, 0, 0))
            yield Chunk(unwritten, f"No status was found.{latest}", is_lamina_speaking=True)
        return
    document = status.document
    own = without_its_lessons(memory, document, ordered_chunks(document, status.start, status.stop))
    count, subjects = commits_since(memory.workspace, status.commit, _SUBJECTS_READ) if status.commit else (0, [])
    wrap_ups = [each for each in entries(memory)[-1:] if each.stamp and not each.document.sensitivity.is_restricted]
    # What the last session left open goes first, however long the list that it was added to.
    newest = tuple(item.text for each in wrap_ups for item in (*each.items[Topic.NEXT], *each.items[Topic.UNCLEAR]))
    own = [each._replace(rank=-1) if each.text.endswith(newest) and each.need < Need.DONE else each for each in own]
    shipped = tuple(item.text for each in entries_of_finished_exercises(memory) for item in each.items[Topic.SHIPPED])
    own = [each for each in own if not (each.need == Need.DONE and each.text.endswith(shipped))]
    if for_code:
        rooms = _rooms_for(document, count, is_wrapped_up=bool(wrap_ups))
        own = resuming.for_resuming(own, rooms, () if rooms is resuming.REVIEWED else _left_behind(memory, status, own))
    has_steps = any(each.need == Need.NEXT for each in own)
    others = list(_of_other_files(memory, status, has_steps, count >= _OVERTAKEN_AFTER, for_code))
    is_loaded = for_code and document.name in loaded_by_claude_code(memory)
    if own and (count or any(each.rank < LISTED_ONLY for each in (*([] if is_loaded else own), *others))):
        has_open_work = any(each.need <= Need.PROBLEMS and each.rank < LISTED_ONLY for each in (*own, *others))
        is_silent = for_code and status.commit and not (count or has_open_work or wrap_ups)
        age = _age_of(status, count, subjects) + (_latest_commits(memory) if is_silent else "")
        yield Chunk(document, age, rank=0.5, is_lamina_speaking=True)
    # Text without a heading of its own would seem to be the other file's.
    with_open_work = {each.headings[:1] for each in own if each.need <= Need.PROBLEMS and for_code}
    later = (
        at
        for at, each in enumerate(own)
        if each.need > Need.PROBLEMS and each.headings and each.headings[:1] not in with_open_work
    )
    urgent = next(later, len(own))
    steps, rest = ([each for each in others if (each.need <= Need.PROBLEMS) is wanted] for wanted in (True, False))
    yield from (*own[:urgent], *steps, *own[urgent:], *rest)


def last_entry_chunks(memory: Memory, for_code: bool) -> Iterator[Chunk]:
    """Yield the journal's last entry, unless the status is much newer or the entry's exercise is finished."""
    status = status_in_use(memory)
    for entry in [entry for entry in entries(memory) if not entry.document.sensitivity.is_restricted][-1:]:
        is_outdated = status and entry.date and entry.date < status.day - _STILL_CURRENT
        if entry in entries_of_finished_exercises(memory):
            return
        heading = entry.heading.body if entry.heading else entry.start
        chunks = ordered_chunks(entry.document, heading, entry.stop)
        if for_code and not entry.stamp:
            is_news = not (status and entry.date and entry.date <= status.day)
            chunks = resuming.for_resuming(chunks, resuming.NEWS if is_news else resuming.ONLY_OPEN_WORK)
        for chunk in chunks:
            # What the last session did is news, even though it is finished.
            is_sent = chunk.need <= Need.DONE and chunk.rank < LISTED_ONLY
            rank = LISTED_ONLY if is_outdated else min(chunk.rank, BACKGROUND) if is_sent else chunk.rank
            yield chunk._replace(above=_under(f"### {entry.title}", chunk.above), rank=rank)


def _rooms_for(status: Document, commits_behind: int, *, is_wrapped_up: bool) -> resuming.Rooms:
    """The more a status can be trusted to be current, the more of it is sent."""
    if is_wrapped_up or is_laminas(status.page):
        return resuming.REVIEWED
    if commits_behind >= _OVERTAKEN_AFTER:
        return resuming.OVERTAKEN if commits_behind < _LONG_OVERTAKEN_AFTER else resuming.LONG_OVERTAKEN
    return resuming.HAND_OFF if is_a_hand_off(status.name) else resuming.CURRENT


def _left_behind(memory: Memory, status: Status, chunks: list[Chunk]) -> set[int]:
    """Return the lines of the chunks in sections that the status's latest updates have passed by, as git shows."""
    document, commit = status.document, status.commit or "HEAD"
    old = unchanged_lines(memory.workspace, document.name, document.page.lines, commit, _OVERTAKEN_AFTER)
    touched = {
        each.headings for each in chunks if not old.issuperset(range(each.line, each.line + each.text.count("\n") + 1))
    }
    return {each.line for each in chunks if each.headings not in touched}


def _of_other_files(
    memory: Memory, status: Status, has_steps: bool, is_overtaken: bool, for_code: bool
) -> Iterator[Chunk]:
    """Yield the other status files. Those that are not live are only listed."""
    considered, quoted = memory.discovery.statuses, 0
    companion = memory.find(other.name) if (other := companion_of(considered)) else None
    # A status without steps may have them in a file that is kept as something else, such as an index of notes.
    likely = [memory.find(each.name) for each in considered if each.is_plausible and not (has_steps or each.is_section)]
    files = dict.fromkeys(filter(None, [companion, *status_documents(memory), *(likely if for_code else ())]))
    for file in (each for each in files if each is not status.document and each.layer is not Layer.JOURNAL):
        is_spare = for_code and quoted >= _OTHER_FILES
        is_spare |= has_steps and _is_replaced(memory, status, file, is_overtaken)
        if is_spare or not _is_live(memory, status, file, file is companion or not (has_steps or quoted)):
            yield Chunk(file, file.page.text, rank=LISTED_ONLY, need=Need.PAST)
            continue
        chunks = [
            each._replace(rank=each.rank + 2.1 if each.rank <= Need.PROBLEMS else max(each.rank, Need.DONE))
            for each in without_its_lessons(memory, file, ordered_chunks(file, 0, len(file.page.lines)))
        ]
        chunks = resuming.steps_of_another(chunks, briefly=has_steps or bool(quoted)) if for_code else chunks
        quoted += any(each.rank < LISTED_ONLY for each in chunks)
        yield from (each._replace(above=_under(f"### From {file.name}", each.above)) for each in chunks)


def _is_replaced(memory: Memory, status: Status, other: Document, is_overtaken: bool) -> bool:
    """True for a hand-off that is no newer than the one in use, or any file older than an overtaken status."""
    weighed = {each.name: each for each in memory.discovery.statuses}
    if not ((own := weighed.get(status.document.name)) and (theirs := weighed.get(other.name))):
        return False
    if is_a_hand_off(own.name) and is_a_hand_off(theirs.name):
        return not theirs.is_newer_than(own)
    return is_overtaken and own.is_newer_than(theirs)


def _is_live(memory: Memory, status: Status, other: Document, anywhere: bool) -> bool:
    """True if a file is about as recent as the status, and beside it as in a memory bank, unless `anywhere` will do."""
    if (known := next((each for each in memory.discovery.statuses if each.name == other.name), None)) is None:
        return False
    is_of_the_day = find_date(other.name) in (None, find_date(status.document.name))
    is_beside = other.path.parent == status.document.path.parent and is_of_the_day
    return (is_beside or (anywhere and known.has_steps)) and known.day >= status.day - _STILL_CURRENT


def _under(heading: str, above: tuple[str, ...]) -> tuple[str, ...]:
    return heading, *(f"#{each}" if each.startswith("#") and not each.startswith("######") else each for each in above)


def _age_of(status: Status, count: int, subjects: list[str]) -> str:
    """Say when the status was last changed, and what has been committed since."""
    text = f"Last updated {status.day} ({days_ago(status.day, clock.today())})."
    if not count:
        return text
    is_overtaken = count >= _OVERTAKEN_AFTER
    remark = ", so it may be out of date. The latest" if is_overtaken else ", the latest first" * (count > 1)
    latest = _commit_lines(subjects, _SUBJECTS_IF_OVERTAKEN if is_overtaken else _SUBJECTS)
    return f"{text} {counted(count, 'commit')} since then{remark}:{latest}"


def _latest_commits(memory: Memory) -> str:
    """Say what was committed last, for where no status tells what comes next. Empty if nothing was."""
    _, subjects = commits_since(memory.workspace, "", _SUBJECTS_READ)
    return f" The latest commits:{_commit_lines(subjects, _SUBJECTS_IF_OVERTAKEN)}" if subjects else ""


def _commit_lines(subjects: list[str], most: int) -> str:
    """List the newest subjects that are long enough to tell something, if any is."""
    # Of subjects that differ only in their numbers, as a scheduled job's do, the newest stands for all.
    distinct: dict[str, str] = {}
    for subject in [each for each in subjects if count_words(each) >= _WORDS_OF_A_SUBJECT] or subjects:
        distinct.setdefault("".join(filter(str.isalpha, subject)), subject)
    return "".join(f"\n- {shorten(subject, _LONGEST_SUBJECT)}" for subject in list(distinct.values())[:most])
