"""Packing a skill as a ZIP for claude.ai and Claude Desktop. The same files always give the same bytes."""

import io
import zipfile
import zlib
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.history import History
from lamina.core.changes.staging import Staging
from lamina.core.checks.finding import Finding, Severity
from lamina.core.checks.outgoing import Flag, Ruling, Unresolved, unresolved_flags
from lamina.core.errors import Notice, Refusal, UserError, listed
from lamina.core.layers.ignored_text import ignore, ignored_once_applied, is_tracked
from lamina.core.layers.memory import Memory
from lamina.core.layers.skill import Skill, skill_name
from lamina.core.messages import to_translate, tr
from lamina.core.privacy.policy import Exit, release
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.skills.bundle_references import bundle_references_to_fit
from lamina.core.skills.contents import contents_of, contents_once_applied
from lamina.core.skills.privacy_check import Screened, after_redaction, bytes_for_package, is_held_back, screen
from lamina.core.skills.validate import MOST_FILES, STAYS_BEHIND, TOO_MANY, check_skill
from lamina.core.text.decoding import decode
from lamina.core.text.diff import unified
from lamina.core.text.safe_names import safe_part
from lamina.core.text.zips import ZIP_ERRORS
from lamina.core.workspace.patterns import SKILL_RESOURCES
from lamina.core.workspace.workspace import PACKAGE_SUFFIXES

_EARLIEST_DATE = (1980, 1, 1, 0, 0, 0)
_LONGEST_COMPARED = 5_000_000

_FILE_STATES = {
    "new": to_translate("new"),
    "same": to_translate("same"),
    "changed": to_translate("changed"),
    "removed": to_translate("removed"),
}


class Leaving(NamedTuple):
    """One file of a package, compared with the last ZIP."""

    name: str
    state: str
    """Against the last ZIP: new, changed, same or removed."""
    size: int


class Package:
    """A skill's files, read once, with the checks and the plan for packing them as a ZIP."""

    def __init__(self, memory: Memory, skill: Skill, out: Path | None = None, planned: Staging | None = None) -> None:
        """Read the skill's files as they are, or as a change that is being `planned` will leave them."""
        self.memory, self.skill = memory, skill
        self.name = skill_name(memory.read(skill.file))
        self.contents = contents_once_applied(memory, skill, planned) if planned else contents_of(memory, skill)
        self.out = out or memory.root / "skill_desktop" / safe_part(f"{self.name.replace('/', '-')}.zip")

    @cached_property
    def findings(self) -> list[Finding]:
        """All that validating the skill finds."""
        return check_skill(self.memory, self.skill, self.contents)

    @property
    def errors(self) -> list[Finding]:
        """The findings that stop a pack, apart from the number of files, which bundling fixes."""
        return [each for each in self.findings if each.severity is Severity.ERROR and each.subject != TOO_MANY]

    @property
    def needs_bundling(self) -> bool:
        return len(self.contents.files) > MOST_FILES

    @cached_property
    def screened(self) -> list[Screened]:
        """Each file with its privacy flags."""
        return screen(self.memory, self.contents.files)

    @property
    def all_flags(self) -> list[Flag]:
        """The privacy flags in all the files' names and texts."""
        return [flag for each in self.screened for flag in (*each.in_its_name, *each.in_its_text)]

    @cached_property
    def last(self) -> Path | None:
        """The ZIP of the last pack, if it is still there."""
        history = History(self.memory.workspace)
        tagged = (entry.tags[self._history_tag] for entry in history.tagged(self._history_tag) if not entry.undone)
        places = [
            *(history.locate(name) for name in next(tagged, [])),
            *([self.out] if self.memory.workspace.holds(self.out) else []),
        ]
        return next((path for path in places if zipfile.is_zipfile(path)), None)

    def outgoing(self, ruled: Mapping[str, Ruling]) -> dict[str, bytes]:
        """Return the files as they go into the ZIP: redacted and, if need be, bundled."""
        if Ruling.REDACT in ruled.values():
            files = after_redaction(self.screened, ruled)
        else:
            files = {file.name: bytes_for_package(file) for file in self.contents.files}
        return bundle_references_to_fit(files, MOST_FILES) if self.needs_bundling else files

    def leaving(self, files: Mapping[str, bytes]) -> list[Leaving]:
        """Compare these files with the last ZIP: each is new, changed, the same or removed."""
        before = {}
        with suppress(OSError, *ZIP_ERRORS), zipfile.ZipFile(self.last or io.BytesIO()) as archive:
            before = {each.filename.partition("/")[2]: each.CRC for each in archive.infolist() if not each.is_dir()}
        states = {
            n: "new" if n not in before else "same" if before[n] == zlib.crc32(c) else "changed"
            for n, c in files.items()
        }
        gone = [Leaving(name, "removed", 0) for name in before if name not in files]
        return [*(Leaving(name, state, len(files[name])) for name, state in states.items()), *gone]

    def diff(self, name: str, content: bytes) -> list[str]:
        """Return the diff of one file against the last ZIP."""
        before = b""
        with suppress(OSError, KeyError, *ZIP_ERRORS), zipfile.ZipFile(self.last or io.BytesIO()) as archive:
            before = archive.open(f"{self.name}/{name}").read(_LONGEST_COMPARED)
        return unified(decode(before).text, decode(content).text)

    def plan(self, ruled: Mapping[str, Ruling], *, bundle: bool = False) -> ChangeSet:
        """Plan to write the ZIP."""
        self.stage(staging := Staging(self.memory.workspace), ruled, bundle=bundle)
        return staging.change_set(tr("Pack {name}", name=self.name))

    def stage(self, staging: Staging, ruled: Mapping[str, Ruling], *, bundle: bool = False) -> None:
        """Stage the ZIP. Raise if an upload would fail, or if a privacy flag has no ruling."""
        errors = self.errors if bundle else [each for each in self.findings if each.severity is Severity.ERROR]
        if errors:
            notices = [Notice(each.check, each.path, each.line, each.message) for each in errors]
            raise Refusal(listed(tr("An upload of {name} would fail:", name=self.name), notices), notices)
        if waiting := unresolved_flags(self.all_flags, ruled):
            raise Unresolved(waiting)
        if self.out.suffix.lower() not in PACKAGE_SUFFIXES:
            raise UserError(tr("{out} cannot be a package: its name must end in .zip or .skill.", out=self.out))
        folder, harmless = self.skill.folder, self.memory.harmless
        if self.out.is_relative_to(folder) and self.out.relative_to(folder).parts[0] in SKILL_RESOURCES:
            raise UserError(
                tr("{out} is among the skill's own files.", out=self.out), hint=tr("Choose another folder.")
            )
        files = self.outgoing(ruled)
        if len(files) > MOST_FILES:
            raise UserError(
                tr(
                    "{name} has {number:,} files even when bundled, over the limit of {most_files}.",
                    name=self.name,
                    number=len(files),
                    most_files=MOST_FILES,
                )
            )
        for name, content in files.items():
            if release(decode(content).text, Exit.SKILL_PACKAGE, Sensitivity.INTERNAL, harmless=harmless) is None:
                raise UserError(tr("{name} still has what looks like a credential. Nothing was written.", name=name))
        for notice in self.warnings(ruled):
            staging.warn(notice.check, self.memory.workspace.locate(notice.path), notice.message, notice.line)
        staging.reach(self.out)
        self._keep_out_of_git(staging)
        staging.put(self.out, self._zip_bytes(files))
        staging.tags[self._history_tag] = [History(self.memory.workspace).portable(self.out)]

    def warnings(self, ruled: Mapping[str, Ruling]) -> list[Notice]:
        """Return the warnings to show with a pack, including the files that redaction holds back."""
        remarks = (f for f in self.findings if f.severity is Severity.WARNING or f.subject == STAYS_BEHIND)
        found = [Notice(f.check, f.path, f.line, f.message) for f in remarks]
        for each in self.screened:
            shown = self.memory.workspace.name_of(each.file.path)
            if is_held_back(each, ruled):
                found.append(Notice("personal-data", shown, 1, tr("is left out: nothing can be redacted inside it")))
        return found

    def _keep_out_of_git(self, staging: Staging) -> None:
        """Have git ignore the ZIP, if it ignores one of the files in it."""
        workspace = self.memory.workspace
        ignored = ignored_once_applied(staging, [*(file.path for file in self.contents.files), self.out])
        for source in sorted(ignored)[:1] if workspace.holds(self.out) and self.out not in ignored else ():
            if is_tracked(workspace, self.out):
                raise UserError(
                    tr(
                        "git tracks {name}, and ignores {name2}, which would be in it. Nothing was written.",
                        name=workspace.name_of(self.out),
                        name2=workspace.name_of(source),
                    ),
                    hint=tr("Pack it somewhere else, or stop tracking the ZIP with `git rm --cached`."),
                )
            ignore(staging, self.out)

    @property
    def _history_tag(self) -> str:
        return f"skill package {self.name}"

    def _zip_bytes(self, files: Mapping[str, bytes]) -> bytes:
        buffer, programs = io.BytesIO(), {file.name for file in self.contents.files if file.is_a_program}
        with zipfile.ZipFile(buffer, "w") as archive:
            for name in sorted(files):
                entry = zipfile.ZipInfo(f"{self.name}/{name}", _EARLIEST_DATE)
                entry.create_system, entry.external_attr = 3, (0o100755 if name in programs else 0o100644) << 16
                archive.writestr(entry, files[name], zipfile.ZIP_DEFLATED, 9)
        return buffer.getvalue()


def file_state_label(state: str) -> str:
    """Return the word for how a file differs from the last ZIP's, padded for a column."""
    return tr(_FILE_STATES[state]).ljust(max(len(tr(each)) for each in _FILE_STATES.values()) + 1)
