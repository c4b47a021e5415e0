"""What is already known about the session that is ending: its commits, and an entry that Claude wrote."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from lamina.core import clock
from lamina.core.changes.history import History
from lamina.core.flows.last_session import end_of_day
from lamina.core.layers.draft import Draft
from lamina.core.layers.journal import Entry, Stamp, entries
from lamina.core.layers.journal_writing import entry_as_draft
from lamina.core.layers.memory import Memory
from lamina.core.layers.skill import ships_with_a_skill
from lamina.core.privacy.credentials import mask
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.text.headings import Topic
from lamina.core.text.words import counted, coverage, fold
from lamina.core.workspace import git, patterns

JOURNAL_TAG = "journal"
_COMMITS_READ = 200
_COMMITS_SHOWN = 15
_FILES_SHOWN = 5
_EDITED = {"en": "Edited {files} (not committed yet)", "es": "Editado {files} (aún sin commit)"}


@dataclass(frozen=True)
class Session:
    draft: Draft
    adopted: Entry | None
    source: str
    """Where the draft came from, in a few words."""


def read_session(memory: Memory, *, adopt: bool = True) -> Session:
    adopted = adoptable_entry(memory) if adopt else None
    draft = entry_as_draft(adopted) if adopted else Draft()
    earlier = [entry for entry in entries(memory) if entry is not adopted]
    commits, since = _commits_after(memory, earlier[-1] if earlier else None)
    told = [
        item.text for e in (*earlier[-1:], *filter(None, [adopted])) for item in e.document.page.items(e.start, e.stop)
    ]
    same_day = adopted or (earlier and not earlier[-1].stamp)
    subjects = [
        mask(commit.subject, memory.harmless)
        for commit in commits
        if not (same_day and any(coverage(commit.subject, text) >= 0.7 for text in told))
    ]
    if len(subjects) > _COMMITS_SHOWN:
        subjects[:-_COMMITS_SHOWN] = [f"{counted(len(subjects) - _COMMITS_SHOWN, 'earlier commit')} (see git log)"]
    edited = [] if adopted else _uncommitted(memory, since)
    draft.add(Topic.SHIPPED, *subjects)
    if edited:
        more = f" +{len(edited) - _FILES_SHOWN}" if len(edited) > _FILES_SHOWN else ""
        draft.add(
            Topic.SHIPPED,
            _EDITED.get(memory.language, _EDITED["en"]).format(files=", ".join(edited[:_FILES_SHOWN]) + more),
        )
    sources = [
        f"today's entry in {adopted.document.name}" if adopted else "",
        counted(len(commits), "commit") if subjects else "",
        counted(len(edited), "uncommitted file") if edited else "",
    ]
    return Session(draft, adopted, " and ".join(filter(None, sources)))


def adoptable_entry(memory: Memory) -> Entry | None:
    """Today's latest entry, if it was written by someone else and no wrap-up has closed it."""
    usable = [entry for entry in entries(memory) if not entry.document.path.name.startswith("pre-compact-")]
    entry = usable[-1] if usable else None
    if entry is None or entry.date != clock.today() or entry.stamp:
        return None
    document = entry.document
    if document.sensitivity is not Sensitivity.INTERNAL or ships_with_a_skill(memory, document.path):
        return None
    closed = (
        name
        for past in History(memory.workspace).entries()
        if not past.undone
        for name in past.tags.get(JOURNAL_TAG, [])
    )
    return None if entry_key(entry) in closed else entry


def entry_key(entry: Entry) -> str:
    return f"{entry.document.name}#{entry.title}#{entry.start}"


def stamp_now(memory: Memory) -> Stamp:
    return Stamp(clock.now(), git.head(memory.root))


def _commits_after(memory: Memory, entry: Entry | None) -> tuple[list[git.Commit], datetime | None]:
    since = _time_of(memory, entry) if entry else None
    commit = entry.stamp.commit if entry and entry.stamp else None
    if commit and git.is_ancestor(memory.root, commit):
        commits = git.commits(memory.root, after=commit, limit=_COMMITS_READ)
    else:
        commits = git.commits(memory.root, since=since, limit=_COMMITS_READ)
    # Committing the memory itself is bookkeeping, not work.
    return [c for c in commits if not c.files or not all(_is_memory(memory, name) for name in c.files)], since


def _time_of(memory: Memory, entry: Entry) -> datetime | None:
    if entry.stamp:
        return entry.stamp.time
    committed = git.last_commit_time(memory.root, entry.document.name)
    if entry.date is None:
        return committed or entry.document.modified
    on_its_day = [
        moment for moment in (committed, entry.written) if moment and moment.astimezone().date() == entry.date
    ]
    return min(on_its_day, default=end_of_day(entry))


def _uncommitted(memory: Memory, since: datetime | None) -> list[str]:
    cutoff = (since or clock.now() - timedelta(days=1)).timestamp()
    edited = []
    for name in git.uncommitted_files(memory.root):
        try:
            if not _is_memory(memory, name) and (memory.root / name).lstat().st_mtime >= cutoff + 1:
                edited.append(name)
        except OSError:
            continue  # deleted, so there is no telling when
    return edited


def _is_memory(memory: Memory, name: str) -> bool:
    folder = memory.discovery.exercise_folder
    if folder and (memory.root / name).is_relative_to(folder):
        return True
    is_own = name.startswith(".lamina/") or name.endswith(("/.gitkeep", "learnings/index.json"))
    return (
        is_own or patterns.layer_of(fold(name)) is not None or any(file.name == name for file in memory.discovery.files)
    )
