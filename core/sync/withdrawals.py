"""Files that are not, or no longer, shared: taking them off the remote, and restricting other machines' copies."""

from collections.abc import Iterable, Mapping

from lamina.core.changes.staging import Staging
from lamina.core.errors import UserError
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.earlier_versions import EarlierVersions
from lamina.core.layers.shareable import PRIVATE, path_of
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.sync.deletions import Deletions, level_of
from lamina.core.sync.fetch import Fetched
from lamina.core.sync.manifest import hashed
from lamina.core.sync.merging.headers import tagged
from lamina.core.sync.moves import FileNames, is_a_note
from lamina.core.sync.plan_builder import STILL_THERE, PlanBuilder
from lamina.core.sync.versions import FileVersions


class Withdrawals:
    def __init__(self, memory: Memory, fetched: Fetched, sides: FileVersions, builder: PlanBuilder) -> None:
        self._memory, self._fetched, self._sides, self._builder = memory, fetched, sides, builder
        lowest = Sensitivity.SENSITIVE if fetched.is_the_projects else Sensitivity.SECRET
        here, there = (self._levels(side) for side in (sides.here, sides.there))
        self.held = {name: level for name, level in here.items() if level >= lowest}
        """This machine's files whose tag keeps them off this remote."""
        self.secret_there = {name for name, level in there.items() if level is Sensitivity.SECRET}
        self.departures = Deletions(memory, self.held)
        self._archive = Staging(memory.workspace)

    def settle(self, moved: Iterable[FileNames]) -> set[str]:
        """Deal with each file that is not to be merged, and return their names."""
        apart = set[str]()
        for trail in moved:
            if trail.here == trail.base and (level := self._tag_here(trail.base)):
                self._builder.base.pop(trail.base, None)
                self._withdraw(trail.there, level)
            elif trail.there not in self._sides.there and self._is_withdrawn_elsewhere(trail.base):
                self._keep(trail.base, trail.here)
            else:
                continue
            apart |= {*trail}
        for name in sorted(self._sides.differing - apart):
            if self._is_to_withdraw(name):
                self._withdraw(name, self._tag_here(name))
            elif name in self.held:
                self._hold(name)
            elif name in self.secret_there:
                self._tell(name, "is not taken from the remote: it is tagged SECRET, and should not be there")
            elif self._is_to_keep(name):
                self._keep(name, name)
            else:
                continue
            apart.add(name)
        return apart

    def _levels(self, side: Mapping[str, str]) -> dict[str, Sensitivity]:
        contents = {name: self._sides.content(side.get(name)) for name in self._sides.differing}
        return {name: level_of(name, content) for name, content in contents.items() if content is not None}

    def _tag_here(self, name: str) -> Sensitivity | None:
        """The tag that holds the file here, under this name or the one that it has moved to."""
        return self.held.get(name) if name in self._sides.here else self.departures.tag_it_left_with(name)

    def _is_to_withdraw(self, name: str) -> bool:
        sides = self._sides
        is_shared = name in sides.there and (name in sides.base or name in sides.shared)
        return is_shared and (name in sides.no_longer_memory or self._tag_here(name) is not None)

    def _is_withdrawn_elsewhere(self, name: str) -> bool:
        ledger = self._fetched.ledger
        return name in ledger.kept or (hashed(name) in self._fetched.withdrawn and hashed(name) not in ledger.withdrew)

    def _is_to_keep(self, name: str) -> bool:
        sides = self._sides
        if name not in sides.here or name in sides.there or not self._is_withdrawn_elsewhere(name):
            return False
        is_known = name in self._fetched.ledger.kept or name in sides.base or name in sides.shared
        return is_known or self._fetched.ever_had(name, sides.here[name])

    def _withdraw(self, name: str, level: Sensitivity | None) -> None:
        self._builder.withdrawing.add(name)
        if level:
            self._builder.tags[hashed(name)] = level.name
        others = f"tag theirs {level.name} when they sync" if level else "keep theirs"
        self._tell(name, f"is no longer synced. Other machines {others}, and {STILL_THERE}")

    def _hold(self, name: str) -> None:
        level = self.held[name]
        self._builder.base.pop(name, None)
        for key in {hashed(name), hashed(name.removeprefix(PRIVATE))} & {*self._fetched.ledger.withdrew}:
            self._builder.tags.setdefault(key, level.name)  # release 0.1 withdrew it without saying why
        if level is not Sensitivity.SECRET:
            self._tell(name, "is not sent: it is restricted, and this remote is the project's own")
        elif name in self._sides.there:
            self._tell(name, "is not taken from the remote: the file of that name here is SECRET")

    def _keep(self, name: str, here: str) -> None:
        """Another machine withdrew `name`, which this one has as `here`."""
        self._builder.kept_as |= {name, here}
        if (tag := self._fetched.tags.get(hashed(name))) and here in self._sides.here:
            try:
                self._restrict(here, Sensitivity[tag])
            except UserError as error:
                self._tell(here, f"was tagged {tag} on another machine. Tag it here by hand: {error.message}")
            else:
                self._builder.base.pop(name, None)
                self._builder.restricted.add(name)
                self._tell(here, f"was tagged {tag} on another machine, and so it is here; {STILL_THERE}")
                return
        self._builder.kept.append(name)
        if name not in self._fetched.ledger.kept:
            self._tell(here, f"was withdrawn on another machine. It stays here, and {STILL_THERE}")

    def _restrict(self, name: str, level: Sensitivity) -> None:
        """Tag this machine's copy, with all that was added to it here. A note moves to the private folder."""
        workspace, builder = self._memory.workspace, self._builder
        staging, path = Staging(workspace), path_of(workspace, name)
        if level_of(name, staging.content(path) or b"") < level:
            staging.write(path, tagged(staging.text(path), level))
        place = name
        if is_a_note(self._memory, name):
            self._restrict_earlier_versions(name, level)
            if not name.startswith(PRIVATE) and not path.is_symlink():
                free = staging.free_path(path_of(workspace, PRIVATE + name))
                place = PRIVATE + free.relative_to(workspace.private_notes).as_posix()
                builder.arriving[name] = None
                builder.moved |= {name: place, place: name}
        if place != name or staging.change_set("").changes:
            builder.arriving[place] = staging.content(path)

    def _restrict_earlier_versions(self, name: str, level: Sensitivity) -> None:
        """Keep them in the private archive. The machine that tagged the note has taken them out of the shared one."""
        workspace = self._memory.workspace
        EarlierVersions.of(self._memory, path_of(workspace, name)).restrict(self._archive, level)
        for change in self._archive.change_set("").changes:
            if change.path.is_relative_to(workspace.private_notes) and change.sensitivity >= level and change.after:
                inner = change.path.relative_to(workspace.private_notes).as_posix()
                self._builder.arriving[PRIVATE + inner] = change.after

    def _tell(self, name: str, message: str) -> None:
        self._builder.tell("sensitivity", name, message)
