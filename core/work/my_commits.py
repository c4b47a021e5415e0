"""Telling the user's own, lasting work from a team-mate's, and from what was taken back."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, time, timedelta

from lamina.core.layers.caching import once
from lamina.core.layers.journal.entries import JournalEntry, entries
from lamina.core.layers.memory import Memory
from lamina.core.text.headings import Topic
from lamina.core.text.regex import regex
from lamina.core.workspace import git

_ENTRIES_CHECKED = 200
_CO_AUTHOR = regex(r"(?im)^co-authored-by: *([^<\n]*)<([^>\n]*)>")
_REVERTS = regex(r"This reverts commit ([0-9a-f]{7,})")
_REVERTS_SUBJECT = regex(r'^Revert "(.+)"(?: \(#\d+\))?$')
_AMENDS = regex(r"^(?:(?:fixup|squash|amend)! )+(.+)")


@once
def _users_git_names(memory: Memory) -> frozenset[str]:
    return frozenset(name.casefold() for name in git.own_names(memory.root))


def _is_the_user(memory: Memory, names: Sequence[str]) -> bool:
    """True if one of the names is the user's, or if git does not know who the user is."""
    own = _users_git_names(memory)
    return not own or any(name.strip().casefold() in own for name in names)


def is_own_commit(memory: Memory, commit: git.Commit) -> bool:
    """True if the user wrote or co-wrote the commit."""
    co_authors = [name for pair in _CO_AUTHOR.findall(commit.body) for name in pair]
    return _is_the_user(memory, [*commit.author, *co_authors])


@once
def own_entries(memory: Memory) -> list[JournalEntry]:
    """Return the journal's entries, except those that a team-mate committed."""
    recent = entries(memory)[-_ENTRIES_CHECKED:]
    names = sorted({entry.document.name for entry in recent if not entry.document.file.outside})
    if not names or not _users_git_names(memory):
        return entries(memory)
    first_day = recent[0].date
    since = datetime.combine(first_day, time.min).astimezone() - timedelta(days=1) if first_day else None
    added: dict[bool, set[str]] = defaultdict(set)
    for author, lines in git.added_lines(memory.root, names, since=since, limit=2 * _ENTRIES_CHECKED):
        added[_is_the_user(memory, author)].update(line.strip() for line in lines)

    def is_a_team_mates(entry: JournalEntry) -> bool:
        lines = [str(entry.stamp)] if entry.stamp else entry.document.page.lines[entry.start : entry.stop]
        marks = {line.strip() for line in lines if line.strip()}
        return marks <= added[False] and not marks <= added[True]

    return [*entries(memory)[:-_ENTRIES_CHECKED], *(entry for entry in recent if not is_a_team_mates(entry))]


def is_of_another_worktree(memory: Memory, entry: JournalEntry) -> bool:
    """True if the entry was written at a commit that only another checkout has, so it says nothing of this one's."""
    commit, here = entry.stamp.commit if entry.stamp else None, memory.workspace.checkout
    others = [each for each in memory.workspace.place.checkouts() if each != here]
    if not commit or not others or git.is_ancestor(here, commit):
        return False
    return any(git.is_ancestor(each, commit) for each in others)


def commits_not_in_journal(memory: Memory, commits: Sequence[git.Commit]) -> list[git.Commit]:
    """Return the commits that no wrap-up has listed. A rebase or a merge can bring listed ones back."""
    told = {
        item.text: entry.stamp.time
        for entry in (entries(memory) if commits else ())
        if entry.stamp
        for item in entry.items[Topic.SHIPPED]
    }
    return [commit for commit in commits if commit.subject not in told or commit.authored > told[commit.subject]]


def drop_reverted(commits: Sequence[git.Commit]) -> list[git.Commit]:
    """Return the commits without each one that a later one reverts, that revert, and any fixups."""
    by_sha: dict[str, git.Commit] = {}
    by_subject: dict[str, git.Commit] = {}
    undoes: dict[str, str] = {}
    gone: set[str] = set()
    for commit in commits:
        named, quoted = _REVERTS.search(commit.body), _REVERTS_SUBJECT.match(commit.subject)
        target = by_sha.get(named[1][:7]) if named else None
        # A rebase changes the ID, and leaves the subject.
        if target := target or (by_subject.get(quoted[1]) if quoted else None):
            undoes[commit.sha] = target.sha
        if (amended := _AMENDS.match(commit.subject)) and amended[1] in by_subject:
            gone.add(commit.sha)
        by_sha[commit.sha[:7]] = by_subject[commit.subject] = commit
    # Newest first: a revert that was itself reverted takes nothing back.
    for revert, reverted in reversed(undoes.items()):
        if revert not in gone:
            gone |= {revert, reverted}
    return [commit for commit in commits if commit.sha not in gone]
