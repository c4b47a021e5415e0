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
from lamina.core.sync.fetch import Fetched, before_undone_syncs
from lamina.core.sync.indexes import QuotingFiles, is_derived
from lamina.core.sync.merging.merge_file import HERE, THERE, Style, merge_versions
from lamina.core.sync.moves import FileNames, is_a_note, trails
from lamina.core.sync.plan_builder import PlanBuilder, SyncPlan
from lamina.core.sync.versions import FileVersions
from lamina.core.sync.withdrawals import Withdrawals
from lamina.core.text.decoding import decode
from lamina.core.text.merge import Choice, Keep
from lamina.core.text.words import counted
from lamina.core.workspace.git_process import blob_id
from lamina.core.workspace.layer import Layer

_SIDES = ("this machine's", "the remote's")


@dataclass(frozen=True)
class Decisions:
    answers: Mapping[str, tuple[MergeQuestion, Sequence[Choice]]] = field(default_factory=dict)
    """An answer holds only while its question is the same."""
    otherwise: Keep | None = None
    """For every conflict without an answer. None leaves the file as it is on both sides."""
    delete_missing: bool = False
    bring_back: bool = False
    """Write the shared version of each file that git has checked out in another."""


def plan_sync(memory: Memory, fetched: Fetched, decisions: Decisions | None = None) -> SyncPlan:
    fetched = replace(fetched, ledger=before_undone_syncs(memory.workspace, fetched.ledger))
    return _Planner(memory, fetched, decisions or Decisions()).plan()


def _retitled(here: bytes, there: bytes, folder: str) -> bytes:
    """A new file is titled after the project's folder, which may have another name on each machine."""
    ours, theirs = (side.partition(b"\n")[0].rstrip() for side in (here, there))
    is_the_folders = ours == f"# {folder}".encode("utf-8", "replace") and theirs.startswith(b"# ")
    return theirs + here[len(ours) :] if is_the_folders else here


class _Planner:
    def __init__(self, memory: Memory, fetched: Fetched, decisions: Decisions) -> None:
        self._memory, self._fetched, self._decisions = memory, fetched, decisions
        self._sides = FileVersions(memory, fetched, delete_missing=decisions.delete_missing)
        self._builder = PlanBuilder(
            memory, fetched, self._sides, bring_back=decisions.bring_back or self._is_another_folder()
        )
        self._withdrawals = Withdrawals(memory, fetched, self._sides, self._builder)
        self._both_wrapped_up = self._has_new_entry(self._sides.here) and self._has_new_entry(self._sides.there)
        self._has_merged_notes = False
        self._disputed: set[str] = set()
        """Every name of the files whose conflict waits."""

    def plan(self) -> SyncPlan:
        sides, withdrawals = self._sides, self._withdrawals
        moved = list(trails(self._memory, sides, set(withdrawals.held), withdrawals.secret_there))
        apart = withdrawals.settle(moved)
        self._builder.agree_on(set(sides.names) - sides.differing - apart)
        followed = [trail for trail in moved if apart.isdisjoint(trail) and self._is_to_follow(trail)]
        unmoved = set(sides.names) - apart - {name for trail in followed for name in trail}
        restored = self._vanished_by_accident(unmoved & sides.differing)
        self._tell_of(restored)
        originals, derived = self._in_order(followed, unmoved)
        for trail in originals:
            self._builder.settle(self._wanted(trail, restored))
        quoting = QuotingFiles(self._memory, sides, self._builder)
        for trail in derived:
            self._settle_derived(trail, restored, quoting)
        return self._builder.result(len(restored))

    def _in_order(self, followed: list[FileNames], unmoved: set[str]) -> tuple[list[FileNames], list[FileNames]]:
        """The files to merge, and then the indexes and graph files, which are checked even if both sides agree."""
        sides = self._sides
        derived = {name for name in unmoved.union(*followed) if is_derived(sides, name)}
        every = [*followed, *map(FileNames.unmoved, sorted(unmoved & (sides.differing | derived)))]
        return [each for each in every if derived.isdisjoint(each)], [each for each in every if derived & {*each}]

    def _settle_derived(self, trail: FileNames, restored: set[str], derived: QuotingFiles) -> None:
        """It waits with any note that it quotes. Even then, neither side keeps what is restricted."""
        waits = any(derived.quotes_any(name, self._disputed) for name in set(trail))
        wanted = {} if waits else self._wanted(trail, restored)
        base, here, there = self._blobs(trail)
        is_merged = self._has_merged_notes or (here != there and base not in (here, there))
        try:
            for name, content in wanted.items():
                if content is not None:
                    wanted[name] = derived.scrubbed(name, derived.rebuilt(name, content) if is_merged else content)
            self._builder.settle(wanted)
            for name in self._builder.unwritten.keys() & self._sides.here.keys() & {*trail}:
                _, ours, theirs = self._sides.versions(name)
                self._builder.amend(name, ours and derived.without_restricted(name, ours), theirs)
            for name in () if wanted else set(trail):
                self._builder.amend(
                    name, *(each and derived.scrubbed(name, each) for each in self._sides.versions(name)[1:])
                )
        except UserError as error:
            self._builder.tell("unreadable", trail.here, f"is not synced: {error.message}")

    def _is_to_follow(self, trail: FileNames) -> bool:
        """Where one side deleted the file, the other's move matters only if it came with a change."""
        base, here, there = self._blobs(trail)
        if here and there:
            return here != there or trail.here != trail.there
        return base not in (here, there) and not self._is_another_folder()

    def _is_another_folder(self) -> bool:
        """Such as a fresh clone in the place of the one that was synced."""
        return self._fetched.ledger.folder != self._memory.root.stat().st_ino

    def _vanished_by_accident(self, names: set[str]) -> set[str]:
        sides = self._sides
        gone = [name for name in names if name in sides.base and name not in sides.here]
        if not gone or self._decisions.delete_missing:
            return set()
        return self._withdrawals.departures.by_accident(gone, sides.base, is_another_folder=self._is_another_folder())

    def _tell_of(self, restored: set[str]) -> None:
        if restored:
            files = counted(len(restored), "synced file")
            self._builder.tell(
                "setup", "", f"{files} vanished from this machine, perhaps by accident. They are brought back."
            )

    def _blobs(self, trail: FileNames) -> list[str | None]:
        sides = self._sides
        return [side.get(name) for side, name in zip((sides.base, sides.here, sides.there), trail, strict=True)]

    def _wanted(self, trail: FileNames, restored: set[str]) -> dict[str, bytes | None]:
        """What both sides should have. Nothing, while a conflict waits."""
        base_id, here_id, there_id = self._blobs(trail)
        base, here, there = map(self._sides.content, (base_id, here_id, there_id))
        if trail.base in restored:
            return {trail.base: there}
        if here_id == base_id:
            return self._placed(trail, there)
        if there_id in (base_id, here_id):
            return self._placed(trail, here)
        name = trail.destination(None)
        layer, is_note = layer_for(self._memory, name.removeprefix(PRIVATE)), is_a_note(self._memory, name)
        self._has_merged_notes |= is_note
        style = Style.SESSIONS if layer is Layer.STATUS and self._both_wrapped_up else Style.of(layer)
        if base is None and here is not None and there is not None and len(set(trail)) == 1:
            if is_note and are_unrelated(page_of(here), page_of(there)):
                path = PurePosixPath(name)
                numbered = (str(path.with_stem(f"{path.stem}-{number}")) for number in count(2))
                return self._kept_apart(name, here, there, "note", numbered)
            here = _retitled(here, there, self._memory.root.name)
            if layer is Layer.JOURNAL and not holds_several_entries(path_of(self._memory.workspace, name)):
                ours, theirs = (set(decode(side).text.splitlines()) for side in (here, there))
                if ours <= theirs or theirs <= ours:  # one entry, which one side has added to
                    return {name: there if ours <= theirs else here}
                return self._kept_apart(name, here, there, "entry", twin_names(name))
        merging = merge_versions(self._builder.shown(name), base, here, there, style, _SIDES)
        choices = self._choices(merging.question)
        if choices is None:
            self._disputed |= {*trail}
            if trail.base in self._sides.base and trail.base not in self._sides.behind:
                self._builder.base[trail.base] = self._sides.base[trail.base]
            return {}
        if merging.is_either_or and here is not None and not {HERE, THERE} & set(choices):
            return self._placed(trail, there) | {self._twin(here, twin_names(name)): here}
        if merging.kept_tag:
            self._builder.tell(
                "sensitivity", name, f"keeps the stricter tag, {merging.kept_tag.name}: both sides changed it"
            )
        return self._placed(trail, merging.result(choices))

    def _placed(self, trail: FileNames, content: bytes | None) -> dict[str, bytes | None]:
        name = trail.destination(content)
        for former in (trail.there, trail.here) if content is not None else ():
            self._builder.moved |= {} if former == name else {name: former, former: name}
        return {**dict.fromkeys(trail), name: content}

    def _kept_apart(
        self, name: str, here: bytes, there: bytes, kind: str, other_names: Iterable[str]
    ) -> dict[str, bytes | None]:
        """Two machines took one name. The file that was shared first keeps it."""
        twin = self._twin(here, other_names)
        self._builder.tell(
            "duplicate", name, f"was written on two machines; this one's {kind} moves to {PurePosixPath(twin).name}"
        )
        return {name: there} if twin in self._sides.there else {name: there, twin: here}

    def _twin(self, content: bytes, names: Iterable[str]) -> str:
        sides, blob = self._sides, blob_id(content)
        taken = (sides.here, sides.there, sides.base, sides.aside, self._builder.arriving)
        return next(name for name in names if sides.there.get(name) == blob or not any(name in each for each in taken))

    def _choices(self, question: MergeQuestion) -> Sequence[Choice] | None:
        if not question.disputes:
            return ()
        self._builder.conflicts.append(question)
        asked, answer = self._decisions.answers.get(question.name, (None, ()))
        if asked == question:
            return answer
        if self._decisions.otherwise:
            return [self._decisions.otherwise] * len(question.disputes)
        self._builder.waiting.append(question.name)
        what = "deleted on one side and changed on the other" if any(question.missing) else "changed on both sides"
        self._builder.notices.append(
            Notice("conflict", question.name, 1, f"was {what}; both stay as they are until it is merged")
        )
        return None

    def _has_new_entry(self, side: Mapping[str, str]) -> bool:
        sides = self._sides
        changed = (name for name, blob in side.items() if blob != sides.base.get(name) and name not in sides.aside)
        return any(
            sides.here.get(name) != sides.there.get(name) and layer_for(self._memory, name) is Layer.JOURNAL
            for name in changed
        )
