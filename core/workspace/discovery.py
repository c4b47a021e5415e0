"""Finding every memory file of a workspace, and the user's own that apply to it."""

import os
import posixpath
import re
import stat
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from lamina.core.errors import Notice, UserError, cause
from lamina.core.limits import CONFIG_BYTES
from lamina.core.messages import tr, tr_count
from lamina.core.text.markdown import Markdown
from lamina.core.text.regex import regex
from lamina.core.text.words import fold
from lamina.core.workspace import patterns
from lamina.core.workspace.allowed_files import Allowed
from lamina.core.workspace.cache_names import EVIDENCE_CACHE
from lamina.core.workspace.cached_ignores import CachedIgnores
from lamina.core.workspace.config import CONFIG_FILE
from lamina.core.workspace.decode_cache import decode_cached
from lamina.core.workspace.evidence import is_a_hand_off
from lamina.core.workspace.file_cache import FileCache
from lamina.core.workspace.ignoring import Ignores
from lamina.core.workspace.layer import Layer, MemoryFile
from lamina.core.workspace.own_folders import own_folders
from lamina.core.workspace.records import exercise_folder
from lamina.core.workspace.status_choice import Considered, companion_of
from lamina.core.workspace.unlisted import MAIN_RULES, Unlisted
from lamina.core.workspace.walk import Folder, Walk, outside_link_notice
from lamina.core.workspace.workspace import MARKDOWN_SUFFIXES, Workspace, is_a_text_status, is_same_kind

_SUFFIXES = (*MARKDOWN_SUFFIXES, ".yaml", ".yml")
_TEXT_SUFFIXES = (*MARKDOWN_SUFFIXES, ".txt", ".mdc")
_MAY_HIDE_A_STATUS = (Layer.JOURNAL, Layer.FACTS, Layer.NOTES)
_FIXED = (Layer.PERSONAL, Layer.ARCHIVE)
_LEARN_LINE = regex(r"^[ \t*-]*+\[LEARN[:\]]", re.IGNORECASE | re.MULTILINE)
_TOPIC_LINK = regex(r"^[ \t]*+[-*] \[[^\]\n]*\]\(([^()/\n]+\.md)\)", re.MULTILINE)
_GRAPH_LINE = regex(r'(?m)^\{(?=.*"type": ?"(?:entity|relation)")(?=.*"(?:entityType|relationType|observations)")')
_SERVERS_FILE = regex(r'"MEMORY_FILE_PATH"\s*:\s*"(?:\$\{[^}]*\}/)?([^"]+\.jsonl?)"')
_USUAL_EXERCISE = regex(r"rag(?:-exercise(?:-\d+)?)?/")
_INDEX_SAMPLE = 200_000
_GLANCED_ENTRIES = 200
_HIDDEN_MEMORY = (".cursorrules", ".clinerules", ".continue-here.md")


class Discovery(NamedTuple):
    files: tuple[MemoryFile, ...]
    folders: tuple[Path, ...]
    """Where a change could alter the result: what a live view watches."""
    exercise_folder: Path | None
    notices: tuple[Notice, ...]
    copies: tuple[MemoryFile, ...] = ()
    """Claude Code's copies of the project's skills. They are watched, but not read as memory a second time."""
    passed_over: tuple[str, ...] = ()
    """The names of git-ignored files that would otherwise be memory."""
    statuses: tuple[Considered, ...] = ()
    """Every file that was weighed as the status, the likeliest first."""
    unconfirmed: frozenset[str] = frozenset()
    """The files that are memory by evidence or by another tool's convention, and that the config does not name."""
    unclaimed: tuple[str, ...] = ()
    """The names of the text files that no usual place makes memory. Git may ignore some, and some are `unconfirmed`."""


def discover(workspace: Workspace, at_most: int | None = None, *, cached: bool = True) -> Discovery:
    """Find the workspace's memory files. With `at_most`, raise `TooManyFiles` after so many files and folders."""
    ignores = CachedIgnores(workspace) if cached else Ignores(workspace.root)
    cache = FileCache(workspace.cache / EVIDENCE_CACHE if cached else None)
    found = _FileFinder(workspace, ignores, cache, at_most).run()
    chosen = [each.without_words for each in found.statuses[:1]]
    cache.get("chosen", ascii(chosen), lambda: [each.name for each in chosen])
    cache.save()
    if isinstance(ignores, CachedIgnores):
        ignores.save()
    return found


def discover_status(workspace: Workspace) -> Discovery:
    """Find only the status, quickly, for the first paint of a large project. Never plan a change from it."""
    return _FileFinder(workspace, Ignores(workspace.root), FileCache(workspace.cache / EVIDENCE_CACHE)).status_alone()


def passed_over_notices(by_folder: Mapping[str, Sequence[str]]) -> Iterator[Notice]:
    """Say how many git-ignored files each folder has that are not read."""
    for folder, names in by_folder.items():
        message = tr_count(
            "has {count:,} git-ignored file that Lamina leaves alone, unless you allow it in the doctor",
            "has {count:,} git-ignored files that Lamina leaves alone, unless you allow it in the doctor",
            len(names),
        )
        yield Notice("setup", folder or ".", 1, message)


class _FileFinder:
    def __init__(self, workspace: Workspace, ignores: Ignores, cache: FileCache, at_most: int | None = None) -> None:
        self._workspace = workspace
        self._walk = Walk(workspace, at_most)
        self._found: dict[tuple[int, int] | str, MemoryFile] = {}
        self._folders = {workspace.root}
        self._last_parent = ""
        self._notices = [*workspace.config.notices, *workspace.user_config.notices]
        self._ignores = ignores
        self._usual: set[str] = set()
        self._links: set[str] = set()
        self._skills: list[str] = []
        self._note_trees: list[str] = []
        self._cache, self._unlisted = cache, Unlisted(workspace, cache)
        self._unclaimed: list[str] = []
        self._unconfirmed: set[str] = set()

    def run(self) -> Discovery:
        exercise = self._exercise_folder()
        if exercise:
            self._take_tree(exercise, Layer.EXERCISE, (), trusted=False)
        self._take_chosen_files()
        status = self._workspace.config.paths.get(Layer.STATUS, "")
        is_a_section = status.lower() in MAIN_RULES and self._unlisted.has_a_status_section(status)
        for layer in self._workspace.config.paths.keys() - {Layer.EXERCISE, *([Layer.STATUS] if is_a_section else [])}:
            self._take_tree(self._workspace.locate(self._workspace.config.paths[layer]), layer, trusted=False)
        for folder in self._walk.project(self._is_memory_folder, self._ignores):
            self._take_folder(folder)
        for layer, path in own_folders(self._workspace):
            self._take_tree(path, layer, _SUFFIXES if layer is Layer.INSTINCTS else MARKDOWN_SUFFIXES, trusted=True)
        self._take_private_notes()
        self._take_the_servers_graph()
        statuses = self._take_by_evidence()
        passed_over = self._drop_the_ignored()
        order = list(Layer)
        files = sorted(self._found.values(), key=lambda file: (order.index(file.layer), file.outside, file.name))
        notices = dict.fromkeys([*self._notices, *self._walk.notices])
        copies = self._skill_copies(files)
        own = tuple(file for file in files if file.layer is not Layer.SKILL or file not in copies)
        folders, unconfirmed = tuple(sorted(self._folders)), frozenset(self._unconfirmed)
        found = Discovery(
            own, folders, exercise, tuple(notices), tuple(sorted(copies)), passed_over, statuses, unconfirmed
        )
        return found._replace(unclaimed=tuple(self._unclaimed))

    def status_alone(self) -> Discovery:
        """Weigh the status that was chosen last time, or else those in the usual folders, and find nothing else."""
        workspace, names = self._workspace, self._cache.last("chosen") or []
        for folder in () if names else filter(workspace.holds, map(workspace.locate, patterns.STATUS_FOLDERS)):
            with suppress(OSError), os.scandir(folder) as listing:
                found = (workspace.name_of(Path(entry.path)) for entry in islice(listing, _GLANCED_ENTRIES))
                names += [name for name in found if patterns.layer_of(fold(name)) is Layer.STATUS]
        configured = workspace.configured(Layer.STATUS)
        for name in [workspace.name_of(configured)] if configured else names:
            if name.lower() not in MAIN_RULES:
                self._take(workspace.root / name, Layer.STATUS, trusted=False)
            if patterns.layer_of(fold(name)) is Layer.STATUS:
                self._usual.add(name)
        self._drop_the_ignored()
        statuses = self._unlisted.statuses((), [file.name for file in self._found.values()], ())
        return Discovery(tuple(self._found.values()), (), None, (), statuses=tuple(statuses))

    def _take_chosen_files(self) -> None:
        """Record the files whose layer the config states."""
        for name, layer in self._workspace.config.files.items():
            path = self._workspace.locate(name)
            is_free = patterns.layer_of(fold(name)) not in (Layer.PERSONAL, Layer.ARCHIVE)
            is_text = name.lower().endswith((*MARKDOWN_SUFFIXES, ".mdc")) or is_a_text_status(path.name)
            if not (is_text and self._workspace.holds(path) and is_free):
                message = tr("files.{name} is not a Markdown file of the workspace, and is ignored", name=name)
                self._notices.append(Notice("setup", CONFIG_FILE, 1, message))
            elif layer and os.path.isfile(path):
                self._take(path, layer, trusted=False)
                if patterns.layer_of(fold(name)):
                    self._usual.add(name)

    def _take_by_evidence(self) -> tuple[Considered, ...]:
        """Record the unlisted files that prove to be memory, and return those that were weighed as the status."""
        root, allowed = self._workspace.root, Allowed(self._workspace)
        of_rules = (file.name for file in self._found.values() if file.layer is Layer.RULES and not file.outside)
        rules = [name for name in of_rules if name.lower() in MAIN_RULES]
        for name, layer in self._unlisted.layers(self._unclaimed, rules):
            self._take_unconfirmed(name, layer)
        known = {file.name: file for file in self._found.values() if not file.outside}
        # A journal's folder, or the notes', may hold a file for the next session.
        among = (name for name, file in known.items() if file.layer in _MAY_HIDE_A_STATUS)
        strays = [n for n in among if not re.search(r"\d\d", n) or (known[n].layer is Layer.NOTES and is_a_hand_off(n))]
        free = [name for name in (*self._unclaimed, *strays) if name not in self._workspace.config.files]
        likely = self._unlisted.likely_statuses([name for name in free if name not in known or name in strays], rules)
        usual = [name for name, file in known.items() if file.layer is Layer.STATUS]
        ignored = self._ignores.files(root / name for name in (*likely, *usual) if name not in self._usual)
        barred = {name for name in (*likely, *usual) if root / name in ignored and name not in allowed}
        statuses = self._unlisted.statuses(likely, usual, rules)
        for each in (
            () if self._workspace.configured(Layer.STATUS) else (each for each in statuses if each.is_plausible)
        ):
            if not each.is_section and each.name not in usual:
                self._found = {key: file for key, file in self._found.items() if file.name != each.name}
                self._take_unconfirmed(each.name, Layer.STATUS)
            if each.name not in barred:
                break  # one that git ignores is recorded only to be reported
        statuses = [each for each in statuses if each.name not in barred]
        other = None if self._workspace.configured(Layer.STATUS) else companion_of(statuses)
        if other and other.name in self._unclaimed:
            self._take_unconfirmed(other.name, Layer.STATUS)
        weighed = [each.name for each in statuses if each.has_lessons and each.name in self._unclaimed]
        for name in (*weighed, *self._unlisted.with_lessons(self._unclaimed)):
            self._take_unconfirmed(name, Layer.FACTS)  # which leaves the status as it is
        return tuple(statuses)

    def _take_unconfirmed(self, name: str, layer: Layer) -> None:
        self._take(self._workspace.root / name, layer, trusted=False)
        if name not in self._usual:
            self._unconfirmed.add(name)

    def _drop_the_ignored(self) -> tuple[str, ...]:
        """Drop git-ignored files, except Markdown in a usual place and what Lamina wrote or the user allowed."""
        workspace, allowed = self._workspace, Allowed(self._workspace)

        @cache
        def real(name: str) -> str:
            return workspace.name_of(Path(os.path.realpath(workspace.root / name)))

        unusual = {}
        for key, file in self._found.items():
            if not file.outside:
                folder = file.name.rpartition("/")[0]
                is_linked = file.name in self._links or (folder and real(folder) != folder)
                name = real(file.name) if is_linked else file.name
                is_usual = name in self._usual or (file.layer is Layer.EXERCISE and _USUAL_EXERCISE.match(name))
                if not (is_usual and name.lower().endswith(MARKDOWN_SUFFIXES)):
                    unusual[key] = name
        ignored = self._ignores.files(self._found[key].path for key in unusual)
        by_folder: dict[str, list[str]] = {}
        for key, name in sorted(unusual.items(), key=lambda pair: pair[1]):
            if (self._found[key].path in ignored or self._ignores.failed) and name not in allowed:
                del self._found[key]
                by_folder.setdefault(posixpath.dirname(name), []).append(name)
        self._notices += passed_over_notices(by_folder)
        return tuple(name for names in by_folder.values() for name in names)

    def _skill_copies(self, files: list[MemoryFile]) -> set[MemoryFile]:
        """Return the files in Claude Code's skills folder that copy the project's own skills."""
        top, root = self._workspace.homes.claude / "skills", self._workspace.root
        skills = [file for file in files if file.layer is Layer.SKILL]
        theirs = [file for file in skills if file.outside and file.path.is_relative_to(top)]
        mains = [file.path for file in skills if theirs and not file.outside and file.path.name.lower() == "skill.md"]
        names = {_stated_name(path) if path.parent == root else path.parent.name for path in mains}
        return {file for file in theirs if file.path.relative_to(top).parts[0] in names}

    def _exercise_folder(self) -> Path | None:
        try:
            return exercise_folder(self._workspace)
        except UserError as error:
            self._notices.append(Notice("unreadable", "", 1, str(error)))
            return None

    def _is_memory_folder(self, name: str) -> bool:
        return patterns.is_memory_folder(name) or f"{name}/".startswith(tuple(self._note_trees))

    def _take_folder(self, folder: Folder) -> None:
        if any(
            folder.name.startswith((f"{skill}origin/", f"{skill}origen/"))
            for skill in self._skills
            if "orig" in folder.name
        ):
            return  # a skill's untouched backup
        if "/." in f"/{folder.name}" and not folder.is_memory:  # another tool's skills and rules are not this project's
            for entry in folder.files:
                self._note_unclaimed(folder, entry)
            return
        if folder.is_memory:
            self._folders.add(folder.path)
        if any(entry.name.lower() == "skill.md" for entry in folder.files):
            self._skills.append(folder.name)
        together = [name for name in patterns.PEOPLE_FOLDERS if name in folder.subfolders]
        if not folder.name and len(together) > 1:
            self._note_trees += [f"{name}/" for name in (*together, patterns.BESIDE_PEOPLE)]
        chosen = self._workspace.config.files
        for entry in folder.files:
            name = folder.name + fold(entry.name)
            if name.endswith((".jsonl", ".json")) and patterns.may_be_a_graph(name):
                self._take_graph(Path(entry.path))
            may_be_listed = name.endswith((*_SUFFIXES, ".txt")) or name.startswith(".lamina/archive/")
            if not (may_be_listed and (layer := self._layer_of(name))):
                self._note_unclaimed(folder, entry)
            elif (shown := self._workspace.name_of(path := folder.path / entry.name)) not in chosen or layer in _FIXED:
                self._take(path, layer, trusted=False)
                self._usual.add(shown)

    def _note_unclaimed(self, folder: Folder, entry: os.DirEntry[str]) -> None:
        """Record a file that another tool's convention names, and keep any other text file for the evidence."""
        if entry.name.lower().endswith(_TEXT_SUFFIXES) or entry.name in _HIDDEN_MEMORY:
            name = entry.path[len(os.path.join(self._workspace.root, "")) :].replace(os.sep, "/")
            if name in self._workspace.config.files or name.startswith(".lamina/") or entry.is_symlink():
                return
            if layer := patterns.layer_by_another_convention(name.lower()):
                self._take_unconfirmed(name, layer)
            elif entry.is_file() and (name.lower().endswith(MARKDOWN_SUFFIXES) or is_a_text_status(entry.name)):
                self._unclaimed.append(name)

    def _layer_of(self, name: str) -> Layer | None:
        layer = patterns.layer_of(name)
        if layer is Layer.NOTES and patterns.is_a_daily_note(name):
            return Layer.JOURNAL
        if layer in (Layer.PERSONAL, Layer.ARCHIVE, Layer.INSTINCTS) or not name.endswith(MARKDOWN_SUFFIXES):
            return layer
        skill = next((folder for folder in reversed(self._skills) if name.startswith(folder)), None)
        if skill is not None and not name.startswith(".lamina/"):
            inner = name.removeprefix(skill)
            if inner == "skill.md" or inner.partition("/")[0] in patterns.SKILL_RESOURCES:
                return Layer.SKILL
            if inner in patterns.BESIDE_SKILL:
                return patterns.BESIDE_SKILL[inner]
        return layer or (Layer.NOTES if name.startswith(tuple(self._note_trees)) else None)

    def _take_tree(
        self, top: Path, layer: Layer, suffixes: tuple[str, ...] = MARKDOWN_SUFFIXES, *, trusted: bool
    ) -> None:
        if os.path.isfile(top):
            self._take(top, layer, trusted=trusted)
        for path in self._files_under(top, trusted):
            if not suffixes or path.name.lower().endswith(suffixes):
                self._take(path, layer, trusted=trusted)

    def _files_under(self, top: Path, trusted: bool) -> Iterator[Path]:
        for folder in self._walk.everything(top, trusted=trusted):
            if "/." not in f"/{folder.name}":
                self._folders.add(folder.path)
                yield from (Path(entry.path) for entry in folder.files if not entry.name.startswith("."))

    def _take_private_notes(self) -> None:
        """Record the private notes, in the layers that their former paths in the project give them."""
        top = self._workspace.private_notes
        for path in (path for each in ("", ".claude", ".memory") for path in self._files_under(top / each, True)):
            name = fold(path.relative_to(top).as_posix())
            layer = Layer.ARCHIVE if name.startswith("archive/") else patterns.layer_of(name)
            if layer or name.endswith(MARKDOWN_SUFFIXES):
                self._take(path, layer or Layer.NOTES, trusted=True, private=True)

    def _take_graph(self, path: Path) -> None:
        """Record this file as notes if it is in the memory server's graph format."""
        with suppress(OSError, ValueError):
            if path.is_file() and (not path.is_symlink() or self._is_safe_link(path)):
                with path.open("rb") as file:
                    if _GRAPH_LINE.search(decode_cached(file.read(_INDEX_SAMPLE)).text):
                        self._take(path, Layer.NOTES, trusted=False)

    def _take_the_servers_graph(self) -> None:
        """Record the file that `.mcp.json` gives the memory server, if that is in the workspace."""
        settings = self._workspace.root / ".mcp.json"
        with suppress(OSError, ValueError):
            is_readable = settings.is_file() and not settings.is_symlink() and settings.stat().st_size <= CONFIG_BYTES
            for name in _SERVERS_FILE.findall(decode_cached(settings.read_bytes()).text) if is_readable else ():
                if self._workspace.holds(path := self._workspace.locate(name)):
                    self._take_graph(path)

    def _take(self, path: Path, layer: Layer, *, trusted: bool, private: bool = False) -> None:
        """Record a file as memory of this layer, unless it is unsafe or already known under a better name."""
        name = self._workspace.name_of(path)
        try:
            status = os.lstat(path)
            if stat.S_ISLNK(status.st_mode):
                if not trusted and not self._is_safe_link(path):
                    return
                status = os.stat(path)
                self._links.add(name)
                self._folders.add(Path(os.path.realpath(path)).parent)
            if not stat.S_ISREG(status.st_mode) or (path.name.startswith(".") and path.name not in _HIDDEN_MEMORY):
                return
            if path.name.lower() == "claude.local.md":
                layer = Layer.PERSONAL
            elif layer is Layer.NOTES and path.name.lower() == "memory.md":
                layer = self._take_memory_index(path)
        except OSError as error:
            self._notices.append(Notice("unreadable", name, 1, tr("cannot be read: {cause}", cause=cause(error))))
            return
        file = MemoryFile(layer, path, name, status.st_size, status.st_mtime_ns, status.st_ctime_ns, private)
        key = (status.st_dev, status.st_ino) if status.st_ino else name
        if key not in self._found or _has_better_claim(file, self._found[key]):
            self._found[key] = file
        if (parent := name.rpartition("/")[0]) != self._last_parent:  # making and hashing a Path for each file is slow
            self._last_parent = parent
            self._folders.add(path.parent)

    def _is_safe_link(self, path: Path) -> bool:
        if not self._workspace.holds(path):
            self._notices.append(outside_link_notice(self._workspace, path))
        elif not is_same_kind(path, Path(os.path.realpath(path))):
            message = tr("is a link to another kind of file, so it is not read")
            self._notices.append(Notice("link", self._workspace.name_of(path), 1, message))
        else:
            return True
        return False

    def _take_memory_index(self, path: Path) -> Layer:
        """Record the notes that a MEMORY.md lists, and return its layer: learnings if it is mostly `[LEARN]` lines."""
        with path.open("rb") as file:
            text = decode_cached(file.read(_INDEX_SAMPLE)).text
        topics = [unquote(link) for link in _TOPIC_LINK.findall(text)]
        for topic in topics:
            unclaimed = patterns.layer_of(fold(topic)) is None and topic.lower() not in ("readme.md", "skill.md")
            if path.parent == self._workspace.root and unclaimed and os.path.isfile(path.parent / topic):
                self._take(path.parent / topic, Layer.NOTES, trusted=False)
        return Layer.LEARNINGS if len(_LEARN_LINE.findall(text)) > len(topics) else Layer.NOTES


def _stated_name(skill: Path) -> str:
    """Return the name in a skill's header, or else its folder's."""
    try:
        with skill.open("rb") as file:
            return Markdown(decode_cached(file.read(_INDEX_SAMPLE)).text).meta.get("name") or skill.parent.name
    except OSError:
        return ""


def _has_better_claim(file: MemoryFile, known: MemoryFile) -> bool:
    """True if this name for a file should replace the known one. No link takes a file out of the personal layer."""
    if known.layer is Layer.PERSONAL:
        return False
    return file.layer is Layer.PERSONAL or (file.name, file.layer) == ("CLAUDE.md", known.layer)
