"""Planning a sync: what arrives, what is sent, and what has to wait."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import PurePosixPath

from lamina.core.changes.conflict import Question
from lamina.core.checks.gate import layer_for
from lamina.core.errors import Notice, UserError
from lamina.core.flows.carried import PRIVATE, path_of
from lamina.core.flows.merging.versions import HERE, THERE, Style, merge_versions
from lamina.core.flows.sync.departures import Departures, level_of
from lamina.core.flows.sync.derived import Derived, is_derived
from lamina.core.flows.sync.fetching import Fetched, before_undone_syncs
from lamina.core.flows.sync.manifest import hashed
from lamina.core.flows.sync.moves import Trail, is_a_note, trails
from lamina.core.flows.sync.sides import Sides
from lamina.core.flows.sync.tally import STILL_THERE, SyncPlan, Tally
from lamina.core.layers.journal_place import holds_several_entries, twin_names
from lamina.core.layers.memory import Memory
from lamina.core.layers.note_identity import are_unrelated, page_of
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.text.decoding import decode
from lamina.core.text.merge import Choice, Keep
from lamina.core.text.words import counted
from lamina.core.workspace.git_process import blob_id
from lamina.core.workspace.layer import Layer

_SIDES = ("this machine's", "the remote's")


@dataclass(frozen=True)
class Decisions:
    answers: Mapping[str, tuple[Question, Sequence[Choice]]] = field(default_factory=dict)
    """An answer holds only while its question is the same."""
    otherwise: Keep | None = None
    """For every conflict without an answer. None leaves the file as it is on both sides."""
    delete_missing: bool = False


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
        self._sides = Sides(memory, fetched)
        self._tally = Tally(memory, fetched, self._sides)
        self._both_wrapped_up = self._has_new_entry(self._sides.here) and self._has_new_entry(self._sides.there)
        self._has_merged_notes = False
        self._disputed: set[str] = set()
        """Every name of the files whose conflict waits."""

    def plan(self) -> SyncPlan:
        sides = self._sides
        differing = {name for name in sides.names if sides.here.get(name) != sides.there.get(name)}
        secret = {name for name in differing if self._is_secret(name, sides.here)}
        departures = Departures(self._memory, secret)
        moved = list(trails(self._memory, sides, secret, {n for n in differing if self._is_secret(n, sides.there)}))
        apart = {name for trail in moved if self._moved_apart(trail, secret, departures) for name in trail}
        for name in set(sides.names) - differing - apart:
            self._tally.base[name] = sides.there.get(name, "")
        apart |= {name for name in sorted(differing - apart) if self._stays_apart(name, secret, departures)}
        moved = [trail for trail in moved if apart.isdisjoint(trail) and self._is_to_follow(trail)]
        followed = {name for trail in moved for name in trail}
        free = differing - apart - followed
        restored = self._restorable(free, departures)
        derived = {name for name in sides.names if name not in apart and is_derived(sides, name)}
        every = [*moved, *map(Trail.unmoved, sorted(free | (derived - differing - followed)))]
        for trail in (trail for trail in every if derived.isdisjoint(trail)):
            self._tally.settle(self._wanted(trail, restored))
        quoting = Derived(self._memory, sides, self._tally)
        for trail in (trail for trail in every if not derived.isdisjoint(trail)):
            self._settle_derived(trail, restored, quoting)
        return self._tally.result(len(restored))

    def _settle_derived(self, trail: Trail, restored: set[str], derived: Derived) -> None:
        """It waits with any note that it quotes. Even then, neither side keeps what is restricted."""
        waits = any(derived.quotes_any(name, self._disputed) for name in set(trail))
        wanted = {} if waits else self._wanted(trail, restored)
        base, here, there = self._blobs(trail)
        is_merged = self._has_merged_notes or (here != there and base not in (here, there))
        try:
            for name, content in wanted.items():
                if content is not None:
                    wanted[name] = derived.scrubbed(name, derived.rebuilt(name, content) if is_merged else content)
            self._tally.settle(wanted)
            for name in () if wanted else set(trail):
                self._tally.amend(
                    name, *(each and derived.scrubbed(name, each) for each in self._sides.versions(name)[1:])
                )
        except UserError as error:
            self._tally.tell("unreadable", trail.here, f"is not synced: {error.message}")

    def _moved_apart(self, trail: Trail, secret: set[str], departures: Departures) -> bool:
        """Deals with a file that one side withdrew while the other moved it."""
        sides, ledger, (old, here, there) = self._sides, self._fetched.ledger, trail
        if here == old and (old in secret or (old not in sides.here and departures.became_secret(old))):
            self._tally.base.pop(old, None)
            self._withdraw(there)
            return True
        is_withdrawn = old in ledger.kept or self._was_withdrawn_elsewhere(old)
        if is_withdrawn and there not in sides.there:
            self._keep(old)
            self._tally.kept_as.add(here)
            return True
        return False

    def _is_to_follow(self, trail: Trail) -> bool:
        """Where one side deleted the file, the other's move matters only if it came with a change."""
        base, here, there = self._blobs(trail)
        if here and there:
            return here != there or trail.here != trail.there
        return base not in (here, there) and not self._is_another_folder()

    def _is_another_folder(self) -> bool:
        """Such as a fresh clone in the place of the one that was synced."""
        return self._fetched.ledger.folder != self._memory.root.stat().st_ino

    def _withdraw(self, name: str) -> None:
        self._tally.withdrawing.add(name)
        self._tally.tell("sensitivity", name, f"is no longer synced. Other machines keep theirs, and {STILL_THERE}")

    def _keep(self, name: str) -> None:
        self._tally.kept.append(name)
        if name not in self._fetched.ledger.kept:
            self._tally.tell("sensitivity", name, f"was withdrawn on another machine. It stays here, and {STILL_THERE}")

    def _stays_apart(self, name: str, secret: set[str], departures: Departures) -> bool:
        """Deals with a file that is not, or no longer, shared."""
        sides, ledger = self._sides, self._fetched.ledger
        here, there, was_synced = name in sides.here, name in sides.there, name in sides.base
        if name in secret or name in sides.no_longer_memory or (not here and departures.became_secret(name)):
            if there and was_synced:
                self._withdraw(name)
                return True
            if here:
                self._tally.base.pop(name, None)
                if there:
                    self._tally.tell(
                        "sensitivity", name, "is not taken from the remote: the file of that name here is SECRET"
                    )
                return True
        if self._is_secret(name, sides.there):
            self._tally.tell(
                "sensitivity", name, "is not taken from the remote: it is tagged SECRET, and should not be there"
            )
            return True
        is_withdrawn = self._was_withdrawn_elsewhere(name)
        if here and not there and (name in ledger.kept or (is_withdrawn and self._was_shared(name))):
            self._keep(name)
            return True
        return False

    def _restorable(self, names: set[str], departures: Departures) -> set[str]:
        sides = self._sides
        gone = [name for name in names if name in sides.base and name not in sides.here]
        if not gone or self._decisions.delete_missing:
            return set()
        if restored := departures.by_accident(gone, sides.base, is_another_folder=self._is_another_folder()):
            files = counted(len(restored), "synced file")
            self._tally.tell(
                "setup", "", f"{files} vanished from this machine, perhaps by accident. They are brought back."
            )
        return restored

    def _blobs(self, trail: Trail) -> list[str | None]:
        sides = self._sides
        return [side.get(name) for side, name in zip((sides.base, sides.here, sides.there), trail, strict=True)]

    def _wanted(self, trail: Trail, restored: set[str]) -> dict[str, bytes | None]:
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
        merging = merge_versions(self._tally.shown(name), base, here, there, style, _SIDES)
        choices = self._choices(merging.question)
        if choices is None:
            self._disputed |= {*trail}
            if trail.base in self._sides.base:
                self._tally.base[trail.base] = self._sides.base[trail.base]
            return {}
        if merging.is_either_or and here is not None and not {HERE, THERE} & set(choices):
            return self._placed(trail, there) | {self._twin(here, twin_names(name)): here}
        if merging.kept_tag:
            self._tally.tell(
                "sensitivity", name, f"keeps the stricter tag, {merging.kept_tag.name}: both sides changed it"
            )
        return self._placed(trail, merging.result(choices))

    def _placed(self, trail: Trail, content: bytes | None) -> dict[str, bytes | None]:
        name = trail.destination(content)
        for former in (trail.there, trail.here) if content is not None else ():
            self._tally.moved |= {} if former == name else {name: former, former: name}
        return {**dict.fromkeys(trail), name: content}

    def _kept_apart(
        self, name: str, here: bytes, there: bytes, kind: str, other_names: Iterable[str]
    ) -> dict[str, bytes | None]:
        """Two machines took one name. The file that was shared first keeps it."""
        twin = self._twin(here, other_names)
        self._tally.tell(
            "duplicate", name, f"was written on two machines; this one's {kind} moves to {PurePosixPath(twin).name}"
        )
        return {name: there} if twin in self._sides.there else {name: there, twin: here}

    def _twin(self, content: bytes, names: Iterable[str]) -> str:
        sides, blob = self._sides, blob_id(content)
        taken = (sides.here, sides.there, sides.base, sides.aside, self._tally.arriving)
        return next(name for name in names if sides.there.get(name) == blob or not any(name in each for each in taken))

    def _choices(self, question: Question) -> Sequence[Choice] | None:
        if not question.disputes:
            return ()
        self._tally.conflicts.append(question)
        asked, answer = self._decisions.answers.get(question.name, (None, ()))
        if asked == question:
            return answer
        if self._decisions.otherwise:
            return [self._decisions.otherwise] * len(question.disputes)
        self._tally.waiting.append(question.name)
        what = "deleted on one side and changed on the other" if any(question.missing) else "changed on both sides"
        self._tally.notices.append(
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

    def _is_secret(self, name: str, side: Mapping[str, str]) -> bool:
        content = self._sides.content(side.get(name))
        return content is not None and level_of(name, content) is Sensitivity.SECRET

    def _was_withdrawn_elsewhere(self, name: str) -> bool:
        return hashed(name) in self._fetched.withdrawn and hashed(name) not in self._fetched.ledger.withdrew

    def _was_shared(self, name: str) -> bool:
        return name in self._sides.base or (name, self._sides.here[name]) in self._fetched.past
