"""Planning a sync: what arrives, what is sent, and what has to wait."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath

from lamina.core.changes.conflict import Question
from lamina.core.checks.gate import layer_for
from lamina.core.errors import Notice
from lamina.core.flows.merging import HERE, THERE, Style, merge_versions
from lamina.core.flows.sync.carried import PRIVATE, path_of
from lamina.core.flows.sync.departures import Departures, level_of, moves
from lamina.core.flows.sync.fetching import Fetched, before_undone_syncs
from lamina.core.flows.sync.manifest import hashed
from lamina.core.flows.sync.sides import Sides
from lamina.core.flows.sync.tally import STILL_THERE, SyncPlan, Tally
from lamina.core.layers.journal_place import holds_several_entries, twin_names
from lamina.core.layers.memory import Memory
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

    def plan(self) -> SyncPlan:
        sides = self._sides
        for name in sides.names:
            if sides.here.get(name) == sides.there.get(name):
                self._tally.base[name] = sides.there.get(name, "")
        differing = [name for name in sides.names if sides.here.get(name) != sides.there.get(name)]
        secret = {name for name in differing if self._is_secret(name, sides.here)}
        departures = Departures(self._memory, secret)
        free = {name for name in differing if not self._stays_apart(name, secret, departures)}
        base, here, there = ({n: side[n] for n in free & side.keys()} for side in (sides.base, sides.here, sides.there))
        moved = moves(base, here, there) | moves(base, there, here)
        self._tally.closed = {old for old, new in moved.items() if new.startswith(PRIVATE)}
        self._tally.closed |= {*self._tally.kept, *self._tally.withdrawing}
        for old, new in moved.items():
            self._merge(new, old)
        free -= {*moved, *moved.values()}
        restored = self._restorable(free, departures)
        for name in sorted(free):
            if name in restored:
                self._tally.settle({name: sides.content(sides.there[name])})
            else:
                self._merge(name, name)
        return self._tally.result(len(restored))

    def _stays_apart(self, name: str, secret: set[str], departures: Departures) -> bool:
        """Deals with a file that is not, or no longer, shared."""
        sides, ledger = self._sides, self._fetched.ledger
        here, there, was_synced = name in sides.here, name in sides.there, name in sides.base
        if name in secret or name in sides.no_longer_memory or (not here and departures.became_secret(name)):
            if there and was_synced:
                self._tally.withdrawing.add(name)
                self._tally.tell(
                    "sensitivity", name, f"is no longer synced. Other machines keep theirs, and {STILL_THERE}"
                )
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
        is_withdrawn = hashed(name) in self._fetched.withdrawn and name not in ledger.withdrew
        if here and not there and (name in ledger.kept or (is_withdrawn and self._was_shared(name))):
            self._tally.kept.append(name)
            if name not in ledger.kept:
                self._tally.tell(
                    "sensitivity", name, f"was withdrawn on another machine. It stays here, and {STILL_THERE}"
                )
            return True
        return False

    def _restorable(self, names: set[str], departures: Departures) -> set[str]:
        sides, folder = self._sides, self._fetched.ledger.folder
        gone = [name for name in names if name in sides.base and name not in sides.here]
        if not gone or self._decisions.delete_missing:
            return set()
        is_another = folder != self._memory.root.stat().st_ino
        if restored := departures.by_accident(gone, sides.base, is_another_folder=is_another):
            count = counted(len(restored), "synced file")
            self._tally.tell(
                "setup", "", f"{count} vanished from this machine, perhaps by accident. They are brought back."
            )
        return restored

    def _merge(self, name: str, former: str) -> None:
        """`former` differs if one side has moved the file."""
        sides = self._sides
        ids = [sides.base.get(former), *(side.get(name) or side.get(former) for side in (sides.here, sides.there))]
        (base, here, there), left = map(sides.content, ids), {} if former == name else {former: None}
        self._tally.moved |= {} if former == name else {name: former, former: name}
        if ids[0] in ids[1:] or ids[1] == ids[2]:
            self._tally.settle({name: there if ids[1] == ids[0] else here, **left})
            return
        layer = layer_for(self._memory, name.removeprefix(PRIVATE))
        style = Style.SESSIONS if layer is Layer.STATUS and self._both_wrapped_up else Style.of(layer)
        if base is None and here is not None and there is not None:
            here = _retitled(here, there, self._memory.root.name)
        merging = merge_versions(self._tally.shown(name), base, here, there, style, _SIDES)
        is_an_entry = layer is Layer.JOURNAL and not holds_several_entries(path_of(self._memory.workspace, name))
        if base is None and here is not None and there is not None and is_an_entry:
            self._keep_apart(name, here, there)
            return
        choices = self._choices(merging.question)
        if choices is None:
            return
        if merging.is_either_or and here is not None and not {HERE, THERE} & set(choices):
            self._tally.settle({name: there, self._twin(name, here): here, **left})
            return
        if merging.kept_tag:
            self._tally.tell(
                "sensitivity", name, f"keeps the stricter tag, {merging.kept_tag.name}: both sides changed it"
            )
        self._tally.settle({name: merging.result(choices), **left})

    def _keep_apart(self, name: str, here: bytes, there: bytes) -> None:
        """Two sessions took one name. The entry that was shared first keeps it."""
        ours, theirs = (set(decode(side).text.splitlines()) for side in (here, there))
        if ours <= theirs or theirs <= ours:  # one entry, which one side has added to
            self._tally.settle({name: there if ours <= theirs else here})
            return
        twin = self._twin(name, here)
        self._tally.tell(
            "duplicate", name, f"was written on two machines; this one's entry moves to {PurePosixPath(twin).name}"
        )
        self._tally.settle({name: there} if twin in self._sides.there else {name: there, twin: here})

    def _twin(self, name: str, content: bytes) -> str:
        sides, blob = self._sides, blob_id(content)
        return next(
            twin
            for twin in twin_names(name)
            if sides.there.get(twin) == blob
            or not any(
                twin in taken for taken in (sides.here, sides.there, sides.base, sides.aside, self._tally.arriving)
            )
        )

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

    def _was_shared(self, name: str) -> bool:
        return name in self._sides.base or (name, self._sides.here[name]) in self._fetched.past
