"""Files that are not, or no longer, shared: taking them off the remote, and restricting other machines' copies."""

from collections.abc import Iterable, Mapping

from lamina.core.changes.removals import hashed
from lamina.core.changes.staging import Staging
from lamina.core.errors import UserError
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.earlier_versions import EarlierVersions
from lamina.core.layers.shareable import PRIVATE, path_of
from lamina.core.messages import tr
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.sync.deletions import Deletions, synced_file_sensitivity
from lamina.core.sync.fetch import Fetched
from lamina.core.sync.merging.headers import tagged
from lamina.core.sync.moves import FileNames, is_a_note
from lamina.core.sync.plan_builder import PlanBuilder, staging_for_sync
from lamina.core.sync.versions import FileVersions


class Withdrawals:
    """Plans what happens to files that a tag, or another machine, keeps off the remote."""

    def __init__(self, memory: Memory, fetched: Fetched, versions: FileVersions, builder: PlanBuilder) -> None:
        self._memory, self._fetched, self._versions, self._builder = memory, fetched, versions, builder
        lowest = Sensitivity.SENSITIVE if fetched.is_the_projects else Sensitivity.SECRET
        here, there = (self._sensitivity_of_differing_files(side) for side in (versions.here, versions.there))
        self.withheld = {name: level for name, level in here.items() if level >= lowest}
        """This machine's files whose tag keeps them off this remote."""
        self.secret_there = {name for name, level in there.items() if level is Sensitivity.SECRET}
        self.deletions = Deletions(memory, self.withheld)
        self._archive = Staging(memory.workspace)

    def plan(self, moved: Iterable[FileNames]) -> set[str]:
        """Add each file that is not to be shared to the plan. Return their names, so that they are not merged."""
        handled = self._plan_moved(moved)
        return handled | self._plan_unmoved(self._versions.differing - handled)

    def _plan_moved(self, moved: Iterable[FileNames]) -> set[str]:
        """Handle the files that one side moved and the other stopped sharing. Return all their names."""
        handled = set[str]()
        for file in moved:
            if file.here == file.base and (level := self._tag_here(file.base)):
                self._builder.base.pop(file.base, None)
                self._withdraw(file.there, level)
            elif file.there not in self._versions.there and self._is_withdrawn_elsewhere(file.base):
                self._keep_local_copy(file.base, file.here)
            else:
                continue
            handled |= {*file}
        return handled

    def _plan_unmoved(self, names: set[str]) -> set[str]:
        """Handle those of these files that either side does not share. Return their names."""
        handled = set[str]()
        for name in sorted(names):
            if self._should_withdraw(name):
                self._withdraw(name, self._tag_here(name))
            elif name in self.withheld:
                self._withhold(name)
            elif name in self.secret_there:
                self._warn(name, tr("is not taken from the remote: it is tagged SECRET, and should not be there"))
            elif self._should_keep_local_copy(name):
                self._keep_local_copy(name, name)
            else:
                continue
            handled.add(name)
        return handled

    # Questions. These change nothing.

    def _sensitivity_of_differing_files(self, side: Mapping[str, str]) -> dict[str, Sensitivity]:
        contents = {name: self._versions.content(side.get(name)) for name in self._versions.differing}
        return {
            name: synced_file_sensitivity(name, content) for name, content in contents.items() if content is not None
        }

    def _tag_here(self, name: str) -> Sensitivity | None:
        """Return the tag that keeps this machine's file off the remote, under this name or the one it moved to."""
        return self.withheld.get(name) if name in self._versions.here else self.deletions.tag_it_left_with(name)

    def _should_withdraw(self, name: str) -> bool:
        """True if the file was synced, and is now withheld by its tag or is no longer memory."""
        versions = self._versions
        is_shared = name in versions.there and (name in versions.base or name in versions.shared)
        return is_shared and (name in versions.no_longer_memory or self._tag_here(name) is not None)

    def _is_withdrawn_elsewhere(self, name: str) -> bool:
        ledger = self._fetched.ledger
        return name in ledger.kept or (hashed(name) in self._fetched.withdrawn and hashed(name) not in ledger.withdrew)

    def _should_keep_local_copy(self, name: str) -> bool:
        """True if another machine withdrew this file, and the copy here is that file and not a new one."""
        versions = self._versions
        if name not in versions.here or name in versions.there or not self._is_withdrawn_elsewhere(name):
            return False
        is_known = name in self._fetched.ledger.kept or name in versions.base or name in versions.shared
        return is_known or self._fetched.ever_had(name, versions.here[name])

    # Steps. These add to the plan.

    def _withdraw(self, name: str, level: Sensitivity | None) -> None:
        """Plan to take the file off the remote, and record the tag that other machines must give their copies."""
        self._builder.withdrawing.add(name)
        if level:
            self._builder.tags[hashed(name)] = level.name
            message = tr(
                "is no longer synced. Other machines tag theirs {name} when they sync, and the remote's history"
                " still has it",
                name=level.name,
            )
        else:
            message = tr("is no longer synced. Other machines keep theirs, and the remote's history still has it")
        self._warn(name, message)

    def _withhold(self, name: str) -> None:
        """Leave a restricted file out of the sync, in both directions."""
        level = self.withheld[name]
        self._builder.base.pop(name, None)
        for key in {hashed(name), hashed(name.removeprefix(PRIVATE))} & {*self._fetched.ledger.withdrew}:
            self._builder.tags.setdefault(key, level.name)  # release 0.1 withdrew it without saying why
        if level is not Sensitivity.SECRET:
            self._warn(name, tr("is not sent: it is restricted, and this remote is the project's own"))
        elif name in self._versions.there:
            self._warn(name, tr("is not taken from the remote: the file of that name here is SECRET"))

    def _keep_local_copy(self, name: str, here: str) -> None:
        """Keep the copy (`here`) of a file that another machine withdrew, and give it the tag that it got there."""
        self._builder.kept_as |= {name, here}
        if (tag := self._fetched.tags.get(hashed(name))) and here in self._versions.here:
            try:
                self._restrict(here, Sensitivity[tag])
            except UserError as error:
                self._warn(
                    here,
                    tr(
                        "was tagged {tag} on another machine. Tag it here by hand: {message}",
                        tag=tag,
                        message=error.message,
                    ),
                )
            else:
                self._builder.base.pop(name, None)
                self._builder.restricted.add(name)
                self._warn(
                    here,
                    tr(
                        "was tagged {tag} on another machine, and so it is here; the remote's history still has it",
                        tag=tag,
                    ),
                )
                return
        self._builder.kept.append(name)
        if name not in self._fetched.ledger.kept:
            self._warn(
                here, tr("was withdrawn on another machine. It stays here, and the remote's history still has it")
            )

    def _restrict(self, name: str, level: Sensitivity) -> None:
        """Tag this machine's copy, with all that was added to it here. A note moves to the private folder."""
        workspace, builder = self._memory.workspace, self._builder
        staging, path = staging_for_sync(workspace), path_of(workspace, name)
        if synced_file_sensitivity(name, staging.content(path) or b"") < level:
            staging.write(path, tagged(staging.text(path), level))
        place = name
        if is_a_note(self._memory, name):
            self._restrict_earlier_versions(name, level)
            if not name.startswith(PRIVATE) and not path.is_symlink() and not workspace.is_private_store:
                free = staging.free_path(path_of(workspace, PRIVATE + name))
                place = PRIVATE + free.relative_to(workspace.private_notes).as_posix()
                builder.arriving[name] = None
                builder.moved |= {name: place, place: name}
        if place != name or staging.change_set("").changes:
            builder.arriving[place] = staging.content(path)

    def _restrict_earlier_versions(self, name: str, level: Sensitivity) -> None:
        """Copy a note's earlier versions to the private archive. The other machine took them out of the shared one."""
        workspace = self._memory.workspace
        EarlierVersions.of(self._memory, path_of(workspace, name)).restrict(self._archive, level)
        for change in self._archive.change_set("").changes:
            if change.path.is_relative_to(workspace.private_notes) and change.sensitivity >= level and change.after:
                inner = change.path.relative_to(workspace.private_notes).as_posix()
                self._builder.arriving[PRIVATE + inner] = change.after

    def _warn(self, name: str, message: str) -> None:
        """Add a sensitivity warning about the file to the plan."""
        self._builder.add_notice("sensitivity", name, message)
