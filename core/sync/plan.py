"""Planning a sync: what arrives, what is sent, and what has to wait."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import PurePosixPath

from lamina.core.changes.conflict import MergeQuestion
from lamina.core.checks.gate import layer_for
from lamina.core.errors import Notice, UserError
from lamina.core.layers.journal.naming import holds_several_entries, twin_names
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.identity import are_unrelated, page_of
from lamina.core.layers.shareable import PRIVATE, path_of
from lamina.core.messages import to_translate, tr, tr_count
from lamina.core.sync.fetch import Fetched, before_undone_syncs
from lamina.core.sync.indexes import QuotingFiles, is_derived
from lamina.core.sync.merging.merge_file import HERE, THERE, Merging, Style, merge_versions
from lamina.core.sync.moves import FileNames, is_a_note, moved_files
from lamina.core.sync.plan_builder import Contents, PlanBuilder, SyncPlan
from lamina.core.sync.versions import FileVersions
from lamina.core.sync.withdrawals import Withdrawals
from lamina.core.text.decoding import decode
from lamina.core.text.merge import Choice, Keep
from lamina.core.workspace.git_process import blob_id
from lamina.core.workspace.layer import Layer

_NOTE_MOVES = to_translate("was written on two machines; this one's note moves to {name}")
_ENTRY_MOVES = to_translate("was written on two machines; this one's entry moves to {name}")


@dataclass(frozen=True)
class Decisions:
    """The user's answers and options for a sync."""

    answers: Mapping[str, tuple[MergeQuestion, Sequence[Choice]]] = field(default_factory=dict)
    """An answer holds only while its question is the same."""
    otherwise: Keep | None = None
    """For every conflict without an answer. None leaves the file as it is on both sides."""
    delete_missing: bool = False
    bring_back: bool = False
    """Write the shared version of each file that git has checked out in another."""
    personal: bool | None = None
    """Whether the user's own memory travels, from now on. None keeps what they chose for this remote."""


def plan_sync(memory: Memory, fetched: Fetched, decisions: Decisions | None = None) -> SyncPlan:
    """Work out what a sync would change here and on the remote, without changing either."""
    fetched = replace(fetched, ledger=before_undone_syncs(memory.workspace, fetched.ledger))
    return _Planner(memory, fetched, decisions or Decisions()).plan()


def _carries_personal(fetched: Fetched, chosen: bool | None) -> bool:
    """True if the user's own memory takes part. The choice holds for one remote, and never for the project's own."""
    if fetched.is_the_projects and chosen:
        raise UserError(
            tr("Your own memory is not sent to this remote, because the project's code goes there too."),
            hint=tr("Sync through a private repository of your own."),
        )
    as_before = fetched.stored.personal and fetched.stored.remote == fetched.mirror.address
    return not fetched.is_the_projects and (as_before if chosen is None else chosen)


def _with_remote_title(here: bytes, there: bytes, folder: str) -> bytes:
    """Return our file with the remote's title, if ours is only the folder's name, which may differ by machine."""
    ours, theirs = (side.partition(b"\n")[0].rstrip() for side in (here, there))
    is_the_folders = ours == f"# {folder}".encode("utf-8", "replace") and theirs.startswith(b"# ")
    return theirs + here[len(ours) :] if is_the_folders else here


class _Planner:
    """Decides, file by file, what both sides should have, and hands each decision to a PlanBuilder."""

    def __init__(self, memory: Memory, fetched: Fetched, decisions: Decisions) -> None:
        self._memory, self._decisions = memory, decisions
        # Such as a fresh clone in the place of the one that was synced.
        self._is_another_folder = fetched.ledger.folder != memory.root.stat().st_ino
        self._personal = _carries_personal(fetched, decisions.personal)
        self._versions = versions = FileVersions(
            memory, fetched, delete_missing=decisions.delete_missing, personal=self._personal
        )
        self._builder = PlanBuilder(
            memory, fetched, versions, bring_back=decisions.bring_back or self._is_another_folder
        )
        self._withdrawals = Withdrawals(memory, fetched, versions, self._builder)
        self._both_wrapped_up = all(map(self._has_new_journal_entry, (versions.here, versions.there)))
        self._has_merged_notes = False
        self._disputed: set[str] = set()
        """Every name of the files whose conflict waits."""

    def plan(self) -> SyncPlan:
        """Plan in order: withdrawals, moves, files to restore, ordinary files, and last the files that quote them."""
        versions, withdrawals = self._versions, self._withdrawals
        moved = list(moved_files(self._memory, versions, set(withdrawals.withheld), withdrawals.secret_there))
        unshared = withdrawals.plan(moved)
        self._builder.agree_on(set(versions.names) - versions.differing - unshared)

        followed = [trail for trail in moved if unshared.isdisjoint(trail) and self._should_follow_move(trail)]
        unmoved = set(versions.names) - unshared - {name for trail in followed for name in trail}
        restored = self._deleted_by_accident(unmoved & versions.differing)
        self._report_restored(restored)

        originals, derived = self._originals_and_derived(followed, unmoved)
        for trail in originals:
            self._builder.bring_both_sides_to(self._merge_file(trail, restored))
        quoting = QuotingFiles(self._memory, versions, self._builder)
        for trail in derived:
            self._plan_derived_file(trail, restored, quoting)
        return self._builder.build(len(restored), personal=self._personal)

    # Questions. None of these changes the plan.

    def _blobs(self, trail: FileNames) -> list[str | None]:
        """Return the file's blob IDs in the base, here and on the remote."""
        versions = self._versions
        return [
            side.get(name) for side, name in zip((versions.base, versions.here, versions.there), trail, strict=True)
        ]

    def _should_follow_move(self, trail: FileNames) -> bool:
        """True if the move needs merging. Where one side deleted the file, only a move with an edit does."""
        base, here, there = self._blobs(trail)
        if here and there:
            return here != there or trail.here != trail.there
        return base not in (here, there) and not self._is_another_folder

    def _deleted_by_accident(self, names: set[str]) -> set[str]:
        """Return the missing files that are to be restored here, and not deleted from the remote."""
        versions = self._versions
        gone = [name for name in names if name in versions.base and name not in versions.here]
        if not gone or self._decisions.delete_missing:
            return set()
        return self._withdrawals.deletions.accidental(gone, versions.base, is_another_folder=self._is_another_folder)

    def _originals_and_derived(
        self, followed: list[FileNames], unmoved: set[str]
    ) -> tuple[list[FileNames], list[FileNames]]:
        """Return the ordinary files to merge, and the indexes and graph files, which are checked even if unchanged."""
        versions = self._versions
        derived = {name for name in unmoved.union(*followed) if is_derived(versions, name)}
        every = [*followed, *map(FileNames.unmoved, sorted(unmoved & (versions.differing | derived)))]
        return [each for each in every if derived.isdisjoint(each)], [each for each in every if derived & {*each}]

    def _has_new_journal_entry(self, side: Mapping[str, str]) -> bool:
        """True if this side has changed a journal file in a way that the other has not."""
        versions = self._versions
        changed = (
            name for name, blob in side.items() if blob != versions.base.get(name) and name not in versions.skipped
        )
        return any(
            versions.here.get(name) != versions.there.get(name) and layer_for(self._memory, name) is Layer.JOURNAL
            for name in changed
        )

    def _answer_to(self, question: MergeQuestion) -> Sequence[Choice] | None:
        """Return the user's choice for each dispute in a merge, or None if they have not answered."""
        if not question.disputes:
            return ()
        asked, answer = self._decisions.answers.get(question.name, (None, ()))
        if asked == question:
            return answer
        return [self._decisions.otherwise] * len(question.disputes) if self._decisions.otherwise else None

    def _free_name(self, content: bytes, names: Iterable[str]) -> str:
        """Return the first of these names that is unused, or under which the remote already has this content."""
        versions, blob = self._versions, blob_id(content)
        taken = (versions.here, versions.there, versions.base, versions.skipped, self._builder.arriving)
        return next(
            name for name in names if versions.there.get(name) == blob or not any(name in each for each in taken)
        )

    # Steps. These add to the plan.

    def _report_restored(self, restored: set[str]) -> None:
        if restored:
            message = tr_count(
                "{count:,} synced file vanished from this machine, perhaps by accident. They are brought back.",
                "{count:,} synced files vanished from this machine, perhaps by accident. They are brought back.",
                len(restored),
            )
            self._builder.add_notice("setup", "", message)

    def _merge_file(self, trail: FileNames, restored: set[str]) -> Contents:
        """Merge one file, and return what both sides should have. A change on one side wins, even a deletion."""
        base, here, there = self._blobs(trail)
        if trail.base in restored:
            return {trail.base: self._versions.content(there)}
        if here == base:
            return self._place(trail, self._versions.content(there))
        if there in (base, here):
            return self._place(trail, self._versions.content(here))
        return self._merge_changes_of_both(trail)

    def _merge_changes_of_both(self, trail: FileNames) -> Contents:
        """Merge a file that both sides changed or created. Unrelated files of one name are both kept."""
        base, here, there = map(self._versions.content, self._blobs(trail))
        name = trail.destination(None)
        layer, is_note = layer_for(self._memory, name.removeprefix(PRIVATE)), is_a_note(self._memory, name)
        self._has_merged_notes |= is_note
        if base is None and here is not None and there is not None and len(set(trail)) == 1:
            if is_note and are_unrelated(page_of(here), page_of(there)):
                path = PurePosixPath(name)
                numbered = (str(path.with_stem(f"{path.stem}-{number}")) for number in count(2))
                return self._keep_both_files(name, here, there, _NOTE_MOVES, numbered)
            here = _with_remote_title(here, there, self._memory.root.name)
            if layer is Layer.JOURNAL and not holds_several_entries(path_of(self._memory.workspace, name)):
                ours, theirs = (set(decode(side).text.splitlines()) for side in (here, there))
                if ours <= theirs or theirs <= ours:  # one entry, which one side has added to
                    return {name: there if ours <= theirs else here}
                return self._keep_both_files(name, here, there, _ENTRY_MOVES, twin_names(name))
        style = Style.SESSIONS if layer is Layer.STATUS and self._both_wrapped_up else Style.of(layer)
        sides = (tr("this machine's"), tr("the remote's"))
        merging = merge_versions(self._builder.display_name(name), base, here, there, style, sides)
        return self._finish_merge(trail, merging, here, there)

    def _finish_merge(self, trail: FileNames, merging: Merging, here: bytes | None, there: bytes | None) -> Contents:
        """Apply the user's answers to a prepared merge. While a conflict has no answer, nothing is wanted."""
        name, choices = trail.destination(None), self._answer_to(merging.question)
        if merging.question.disputes:
            self._builder.conflicts.append(merging.question)
        if choices is None:
            self._postpone_conflict(trail, merging.question)
            return {}
        if merging.is_either_or and here is not None and not {HERE, THERE} & set(choices):
            return self._place(trail, there) | {self._free_name(here, twin_names(name)): here}
        if merging.kept_tag:
            self._builder.add_notice(
                "sensitivity",
                name,
                tr("keeps the stricter tag, {name}: both sides changed it", name=merging.kept_tag.name),
            )
        return self._place(trail, merging.result(choices))

    def _postpone_conflict(self, trail: FileNames, question: MergeQuestion) -> None:
        """Report an unanswered conflict, and keep the file's base so that the next sync asks again."""
        if any(question.missing):
            message = tr("was deleted on one side and changed on the other; both stay as they are until it is merged")
        else:
            message = tr("was changed on both sides; both stay as they are until it is merged")
        self._builder.waiting.append(question.name)
        self._builder.notices.append(Notice("conflict", question.name, 1, message))
        self._disputed |= {*trail}
        if trail.base in self._versions.base and trail.base not in self._versions.behind:
            self._builder.base[trail.base] = self._versions.base[trail.base]

    def _place(self, trail: FileNames, content: bytes | None) -> Contents:
        """Want the content under the file's final name and its other names deleted, and record that as a move."""
        name = trail.destination(content)
        for former in (trail.there, trail.here):
            if content is not None and former != name:
                self._builder.moved |= {name: former, former: name}
        return {**dict.fromkeys(trail), name: content}

    def _keep_both_files(
        self, name: str, here: bytes, there: bytes, notice: str, other_names: Iterable[str]
    ) -> Contents:
        """Rename this machine's file, where two machines took one name. The file that was shared first keeps it."""
        twin = self._free_name(here, other_names)
        self._builder.add_notice("duplicate", name, tr(notice, name=PurePosixPath(twin).name))
        return {name: there} if twin in self._versions.there else {name: there, twin: here}

    def _plan_derived_file(self, trail: FileNames, restored: set[str], quoting: QuotingFiles) -> None:
        """Merge an index or graph file, unless a note it quotes has a conflict. Restricted text goes either way."""
        waits = any(quoting.quotes_any(name, self._disputed) for name in set(trail))
        wanted = {} if waits else self._merge_file(trail, restored)
        base, here, there = self._blobs(trail)
        is_merged = self._has_merged_notes or (here != there and base not in (here, there))
        try:
            for name, content in wanted.items():
                if content is not None:
                    wanted[name] = quoting.scrubbed(name, quoting.rebuilt(name, content) if is_merged else content)
            self._builder.bring_both_sides_to(wanted)
            for name in self._builder.unwritten.keys() & self._versions.here.keys() & {*trail}:
                _, ours, theirs = self._versions.contents_of(name)
                self._builder.edit_each_side(name, ours and quoting.without_restricted(name, ours), theirs)
            for name in () if wanted else set(trail):
                self._builder.edit_each_side(
                    name, *(each and quoting.scrubbed(name, each) for each in self._versions.contents_of(name)[1:])
                )
        except UserError as error:
            self._builder.add_notice("unreadable", trail.here, tr("is not synced: {message}", message=error.message))
