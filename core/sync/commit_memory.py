"""Committing the memory in the project's own git, for teams that keep it with their code."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from lamina.core import clock
from lamina.core.changes import disk
from lamina.core.changes.changeset import ChangeSet
from lamina.core.errors import Notice, UserError
from lamina.core.layers.held_back.files import HeldBack
from lamina.core.layers.ignored_text import literal_ignore_pattern
from lamina.core.layers.memory import Memory
from lamina.core.layers.rules import agents_file, restricted_in_the_export
from lamina.core.layers.shareable import is_safe, shareable_files, would_be_memory
from lamina.core.messages import tr, tr_count
from lamina.core.privacy.credentials import find_credentials
from lamina.core.privacy.policy import Exit
from lamina.core.privacy.sensitivity import sensitivity_of_text
from lamina.core.sync.quoted_notes import Sources
from lamina.core.text.conflict_marks import read_marks
from lamina.core.text.decoding import decode
from lamina.core.text.splice import split_lines
from lamina.core.workspace import git as reading
from lamina.core.workspace.git_process import Git, GitFailed, checkout_at
from lamina.core.workspace.ignoring import RULES_FILE
from lamina.core.workspace.storage import load_record, save_record
from lamina.core.workspace.workspace import Workspace

_PREFERENCE_FILE = "committing.json"


class MemoryCommit(NamedTuple):
    """A planned git commit of memory files, with those that are left out."""

    names: tuple[str, ...] = ()
    branch: str = ""
    left_out: tuple[Notice, ...] = ()
    obstacle: str = ""
    """Why nothing can be committed now."""

    def __str__(self) -> str:
        return tr_count(
            "{count:,} memory file on {branch}",
            "{count:,} memory files on {branch}",
            len(self.names),
            branch=self.branch,
        )


def commits_its_memory(memory: Memory) -> bool:
    """True if the project's git tracks any memory file."""
    return not shareable_files(memory).keys().isdisjoint(reading.tracked_files(memory.root))


def commits_after_wrap_up(workspace: Workspace) -> bool:
    """True if the user has chosen to commit the memory with each wrap-up."""
    return (load_record(workspace.data / _PREFERENCE_FILE) or {}).get("commits") is True


def set_commits_after_wrap_up(workspace: Workspace, commits: bool) -> None:
    """Store whether the user commits the memory with each wrap-up."""
    workspace.register()
    save_record(workspace.data / _PREFERENCE_FILE, {"commits": commits})


def plan_commit(memory: Memory, change_set: ChangeSet) -> MemoryCommit:
    """Plan a commit of the memory files that will differ from the last commit once this change set is applied."""
    if (git := checkout_at(memory.root)) is None:
        return MemoryCommit(obstacle=tr("{name} is not in a git repository.", name=memory.root.name))
    try:
        return _plan_commit(git, memory, change_set)
    except GitFailed as failure:
        return MemoryCommit(obstacle=str(failure))


def commit_memory(workspace: Workspace, planned: MemoryCommit) -> str | None:
    """Commit the planned files. Return the short ID, or None if they turn out to be unchanged."""
    if not planned.names or (git := checkout_at(workspace.root)) is None:
        return None
    new = [name for name in set(planned.names) - set(git.names("ls-files", "-z")) if (workspace.root / name).exists()]
    from_input = ("--pathspec-from-file=-", "--pathspec-file-nul")
    try:
        if new:
            git.names("add", "--intent-to-add", *from_input, given=new)
        if not (names := set(planned.names) & set(_git_status_codes(git))):
            return None
        git.names(
            "commit", "--quiet", "--only", "--message", f"Update the memory, {clock.today()}", *from_input, given=names
        )
    except GitFailed as failure:
        with suppress(GitFailed):
            git.names("update-index", "--force-remove", "-z", "--stdin", given=new)
        raise UserError(tr("The wrap-up is written, but git did not commit it: {failure}", failure=failure)) from None
    return reading.head(workspace.root)


def _plan_commit(git: Git, memory: Memory, change_set: ChangeSet) -> MemoryCommit:
    """Sort the changed memory files into those to commit and those to leave out, with the reason."""
    if busy := git.operation_under_way():
        return MemoryCommit(obstacle=tr("A git {busy} is under way.", busy=busy))
    if (branch := git.answer("symbolic-ref", "--short", "HEAD")) is None:
        return MemoryCommit(obstacle=tr("No branch is checked out."))
    real = {change_set.name_of(memory.workspace.writable(change.path)): change.after for change in change_set.changes}
    written = {name: content for name, content in real.items() if not os.path.isabs(name) and is_safe(name)}
    status = _git_status_codes(git)
    changed = sorted(_changed_memory_files(memory, status, set(written)) - _ignored_once_applied(memory, change_set))
    changed = sorted(set(changed) - reading.ignored(memory.root, [name for name in changed if name not in status]))
    reasons, filtered, sources = {}, _names_with_git_filter(git, changed), Sources(memory)
    held = HeldBack(memory, Exit.CLAUDE)  # the project's repository may be public, and takes what an agent may have
    for name in changed:
        content = written[name] if name in written else disk.read(memory.root / name, name)
        if status.get(name, " ")[0] not in " ?":
            reasons[name] = tr("it has staged changes")
        elif name in filtered:
            reasons[name] = tr("git filters it, and Lamina runs no filter")
        elif reason := _reason_not_to_commit(decode(content or b"").text, memory):
            reasons[name] = reason
        elif content and (held.is_a_record_of_titles(name) or memory.is_named_after_restricted(name)):
            reasons[name] = tr("it has the title of a restricted exercise")
        elif content and sources.quotes_restricted_text(name, content):
            reasons[name] = tr("it quotes a restricted note, which `lamina doctor --fix` takes out")
        elif name == agents_file(memory) and restricted_in_the_export(memory):
            reasons[name] = tr("it quotes restricted rules, which `lamina doctor --fix` takes out")
    left_out = tuple(Notice("setup", name, 1, tr("is not committed: {why}", why=why)) for name, why in reasons.items())
    return MemoryCommit(tuple(name for name in changed if name not in reasons), branch, left_out)


def _changed_memory_files(memory: Memory, status: dict[str, str], written: set[str]) -> set[str]:
    known = {memory.workspace.name_of(path.resolve()) for path in shareable_files(memory).values()}
    deleted = [name for name, code in status.items() if "D" in code]
    exercise = memory.discovery.exercise_folder
    # A wrap-up may also write a personal file, or .gitignore.
    ours = known | would_be_memory(memory.workspace, [*written - known, *deleted], {})
    ours |= {name for name in deleted if exercise and (memory.root / name).is_relative_to(exercise)}
    return ours & {*status, *written}


def _ignored_once_applied(memory: Memory, change_set: ChangeSet) -> set[str]:
    """Return the files that a .gitignore in this change will hide, and those rule files themselves."""
    names = set[Path]()
    for rules in (change for change in change_set.changes if change.path.name == RULES_FILE and change.after):
        folder, lines = rules.path.parent, split_lines(os.fsdecode(rules.after or b""))
        inside = (change.path for change in change_set.changes if change.path.is_relative_to(folder))
        names |= {
            path for path in inside if "*" in lines or f"/{literal_ignore_pattern(path.relative_to(folder))}" in lines
        }
    return set(map(memory.workspace.name_of, names))


def _names_with_git_filter(git: Git, names: list[str]) -> set[str]:
    given = b"".join(os.fsencode(name) + b"\0" for name in names)
    fields = os.fsdecode(git.run("check-attr", "-z", "--stdin", "filter", given=given)).split("\0")
    filters = zip(fields[::3], fields[2::3], strict=False)
    return {name for name, value in filters if value not in ("unspecified", "unset", "")}


def _reason_not_to_commit(text: str, memory: Memory) -> str:
    if sensitivity_of_text(text).is_restricted:
        return tr("its tag restricts it")
    if find_credentials(text, memory.harmless):
        return tr("it holds what looks like a credential")
    return tr("it has conflict marks") if read_marks(text) else ""


def _git_status_codes(git: Git) -> dict[str, str]:
    options = ("--porcelain", "-z", "--no-renames", "--ignore-submodules=all", "--untracked-files=all")
    prefix = git.text("rev-parse", "--show-prefix")
    return {entry[3:].removeprefix(prefix): entry[:2] for entry in git.names("status", *options, "--", ".")}
