"""A workspace: its root, its config, and the boundary that nothing in it can move."""

import os
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from lamina.core.errors import Notice, UserError
from lamina.core.messages import tr
from lamina.core.workspace import identity
from lamina.core.workspace.config import CONFIG_FILE, Config, UserConfig, read_config, read_user_config
from lamina.core.workspace.homes import Homes
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.place import Place, place_for_writing, place_of
from lamina.core.workspace.storage import load_any_version, names_in
from lamina.core.workspace.user_places import MovedAutoMemory, carried_places, moved_auto_memory

MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdx")
PACKAGE_SUFFIXES = (".zip", ".skill")
_TOOL_FOLDERS = {".git", ".hg", ".svn"}


@dataclass(frozen=True)
class Workspace:
    place: Place
    homes: Homes
    id: str
    user_config: UserConfig

    @classmethod
    def at(cls, start: Path, homes: Homes | None = None) -> "Workspace":
        """Return the workspace that this folder belongs to."""
        place, homes = place_of(start), homes or Homes.from_environment()
        own_id = identity.identify(place, homes.data / "workspaces")
        workspace = cls(place, homes, own_id, read_user_config(homes.config_file, place.root))
        with suppress(OSError):  # looking must work when the data folder is read-only
            identity.note_opening(place, workspace.data)
        return workspace

    @classmethod
    def exactly(cls, folder: Path, homes: Homes) -> "Workspace":
        """Return a workspace rooted at this very folder, for one that is no project, such as the public repository."""
        place = place_for_writing(folder)
        return cls(place, homes, identity.identify(place, homes.data / "workspaces"), UserConfig())

    @property
    def root(self) -> Path:
        """The folder that holds the memory, whichever worktree the user is in."""
        return self.place.root

    @property
    def checkout(self) -> Path:
        """The user's worktree, which has their commits and uncommitted files."""
        return self.place.checkout

    def reloaded(self) -> "Workspace":
        """Return the same workspace, with its config read again."""
        return replace(self)

    def with_the_data_of_each_project(self) -> list["Workspace"]:
        """Return a stand-in for each project on this machine, good only for what it recorded about the user's files."""
        return [replace(self, id=name) for name in identity.cards(self.data.parent)]

    @property
    def data(self) -> Path:
        """This workspace's folder in the user's data, outside the project."""
        return self.homes.data / "workspaces" / self.id

    @property
    def cache(self) -> Path:
        """This workspace's folder in the user's cache."""
        return self.homes.cache / self.id

    @property
    def private_notes(self) -> Path:
        return self.data / "private"

    @property
    def allowed_list(self) -> Path:
        """The file that lists what the user allowed. It is among the private notes, so that undo can reach it."""
        return self.private_notes / ".allowed.json"

    @property
    def archive(self) -> Path:
        """The archive's folder in the project."""
        return self.root / ".lamina" / "archive"

    @property
    def git_excludes(self) -> Path | None:
        """git's list of what to ignore on this machine alone. It is the one file in `.git` that a change may edit."""
        return self.place.repository.common / "info" / "exclude" if self.place.repository else None

    @cached_property
    def config(self) -> Config:
        """The workspace's config, with a notice in place of each path that it may not set."""
        path = self.root / CONFIG_FILE
        if not self.holds(path):
            return Config(
                notices=(Notice("link", CONFIG_FILE, 1, tr("links outside the workspace, so it is ignored")),)
            )
        config = read_config(path)
        refused = {
            layer: why for layer, value in config.paths.items() if (why := self._why_path_is_refused(layer, value))
        }
        notices = [
            Notice("setup", CONFIG_FILE, 1, tr("paths.{layer} is ignored: {why}", layer=layer, why=why))
            for layer, why in refused.items()
        ]
        paths = {layer: value for layer, value in config.paths.items() if layer not in refused}
        return config._replace(paths=paths, notices=(*config.notices, *notices))

    @cached_property
    def carried_places(self) -> dict[str, Path]:
        """The user's own memory that a sync may carry, by its name on the remote."""
        moved = self.moved_auto_memory()
        return carried_places(self.homes, self.root, moved if moved and self.follows(moved) else None)

    def moved_auto_memory(self) -> MovedAutoMemory | None:
        """Return where the project's own settings put Claude's auto memory, if they move it."""
        return moved_auto_memory(self.homes, self.root, self.holds)

    def follows(self, moved: MovedAutoMemory) -> bool:
        """True if the user has allowed this very folder for this project."""
        return moved.entry in names_in(load_any_version(self.allowed_list))

    @cached_property
    def is_private_store(self) -> bool:
        """True if the user's own config says that restricted notes stay in this repository."""
        return read_user_config(self.homes.config_file, self.root).is_private_store

    def configured(self, layer: Layer) -> Path | None:
        """Return the path that the config sets for a layer, if it sets one."""
        value = self.config.paths.get(layer)
        return self.locate(value) if value else None

    def register(self, *, looking: bool = False) -> None:
        """Link the project to its data folder, before anything is stored there. `looking` writes no ID."""
        (identity.note_place if looking else identity.register)(self.place, self.data)

    def name_of(self, path: Path) -> str:
        """Return a path relative to the root, with `/`. One outside the root stays absolute."""
        # Discovery asks for every file, and `relative_to` would be a third of its time.
        if (name := path.as_posix()).startswith(inside := f"{self.root.as_posix()}/"):
            return name.removeprefix(inside)
        return path.relative_to(self.root).as_posix() if path.is_relative_to(self.root) else name

    def name_in_the_project(self, path: Path) -> str:
        """Return a path relative to the root. A private note has the name that it would have there."""
        if (name := path.as_posix()).startswith(private := f"{self.private_notes.as_posix()}/"):
            return name.removeprefix(private)
        return self.name_of(path)

    def locate(self, name: str) -> Path:
        """Return the absolute path for a name in the workspace."""
        return Path(os.path.normpath(self.root / name))

    def holds(self, path: Path) -> bool:
        """True if a path, with its links followed, stays where this workspace may read and write."""
        real = Path(os.path.realpath(path))
        for home in (self.root, *self.user_config.outside_folders):
            if real.is_relative_to(home):
                return not _TOOL_FOLDERS & {part.lower() for part in real.relative_to(home).parts}
        return False

    def writable(self, path: Path) -> Path:
        """Return the real file that a write to this path would change, or raise if Lamina may not write there."""
        real = Path(os.path.realpath(path))
        if path.is_relative_to(self.private_notes) and real.is_relative_to(os.path.realpath(self.private_notes)):
            return real
        if path == real == self.git_excludes:
            return real
        if not self.holds(path) and not self.is_beyond(path):
            raise UserError(
                tr("{name} leads outside the workspace, so Lamina will not touch it.", name=self.name_of(path))
            )
        if not is_same_kind(path, real):
            raise UserError(
                tr(
                    "{name} is a link to {name2}, another kind of file.",
                    name=self.name_of(path),
                    name2=self.name_of(real),
                )
            )
        return real

    def is_beyond(self, path: Path) -> bool:
        """True for a place outside that the user may ask to write to: their own memory or config, or a package."""
        if path.is_relative_to(self.root) or ".." in path.parts:
            return False
        claude = self.homes.claude
        is_theirs = any(path.is_relative_to(claude / name) for name in ("skills", "rules", "CLAUDE.md"))
        is_theirs = is_theirs or path in (self.homes.config_file, claude / "settings.json")
        is_theirs = is_theirs or path in (self.homes.codex / "config.toml", self.homes.codex / "hooks.json")
        is_theirs = is_theirs or any(map(path.is_relative_to, self.carried_places.values()))
        return (is_theirs or path.suffix.lower() in PACKAGE_SUFFIXES) and not self.holds(path)

    def can_hold_exercise(self, folder: Path) -> bool:
        """True for an ordinary, unhidden subfolder of the project. Clearing an exercise empties its folder."""
        if not self.holds(folder) or folder != Path(os.path.realpath(folder)) or not folder.is_relative_to(self.root):
            return False
        parts = folder.relative_to(self.root).parts
        return bool(parts) and not parts[0].startswith(".")

    def _why_path_is_refused(self, layer: Layer, value: str) -> str:
        """Return why the path configured for a layer cannot be used, or "" if it can."""
        path = self.locate(value)
        if not self.holds(path) or value.startswith("~"):
            return tr("{value} is outside the workspace", value=value)
        if path == self.root:
            return tr("it names the whole workspace")
        if layer is Layer.EXERCISE:
            return (
                "" if self.can_hold_exercise(path) else tr("{value} is not an ordinary folder of its own", value=value)
            )
        is_allowed = is_a_text_status(path.name) if layer is Layer.STATUS else not os.path.isfile(path)
        if path.suffix.lower() not in MARKDOWN_SUFFIXES and not is_allowed:
            return tr("{value} is not a Markdown file", value=value)
        return ""


def is_a_text_status(file_name: str) -> bool:
    """True for a `.txt` that is named like a status. No other is written to: it could be `CMakeLists.txt`."""
    if not file_name.lower().endswith(".txt"):
        return False
    from lamina.core.workspace.evidence import status_name_weight

    return status_name_weight(file_name) > 0


def is_same_kind(link: Path, target: Path) -> bool:
    """True if a link and its target have the same suffix, or are both Markdown. A note must not lead to `.env`."""
    suffixes = {link.suffix.lower(), target.suffix.lower()}
    return len(suffixes) == 1 or suffixes <= set(MARKDOWN_SUFFIXES)
