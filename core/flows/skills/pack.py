"""The skill as a ZIP for claude.ai and Claude Desktop. The same files always give the same bytes."""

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
from lamina.core.errors import Notice, Refusal, UserError, listed
from lamina.core.flows.doctor.finding import Finding, Severity
from lamina.core.flows.firewall import Flag, Ruling, Unresolved, flags_in, own_names, redacted, unresolved
from lamina.core.flows.skills.bundling import bundled
from lamina.core.flows.skills.check import MOST_FILES, TOO_MANY, check_skill
from lamina.core.flows.skills.contents import SkillFile, contents_of
from lamina.core.layers.memory import Memory
from lamina.core.layers.skill import Skill, skill_name
from lamina.core.privacy.policy import Exit, release
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.text.decoding import decode
from lamina.core.text.diff import unified
from lamina.core.text.safe_names import safe_part
from lamina.core.workspace.workspace import MARKDOWN_SUFFIXES, PACKAGE_SUFFIXES

_EARLIEST_DATE = (1980, 1, 1, 0, 0, 0)
_LONGEST_COMPARED = 5_000_000


class Leaving(NamedTuple):
    name: str
    state: str
    """Against the last ZIP: new, changed, same or removed."""
    size: int


class Package:
    """What would leave, read once."""

    def __init__(self, memory: Memory, skill: Skill, out: Path | None = None) -> None:
        self.memory, self.skill = memory, skill
        self.name = skill_name(memory.read(skill.file))
        self.contents = contents_of(memory, skill)
        self.out = out or memory.root / "skill_desktop" / safe_part(f"{self.name.replace('/', '-')}.zip")

    @cached_property
    def findings(self) -> list[Finding]:
        return check_skill(self.memory, self.skill, self.contents)

    @property
    def errors(self) -> list[Finding]:
        """Apart from the number of files, which bundling mends."""
        return [each for each in self.findings if each.severity is Severity.ERROR and each.subject != TOO_MANY]

    @property
    def needs_bundling(self) -> bool:
        return len(self.contents.files) > MOST_FILES

    @cached_property
    def flags(self) -> dict[str, list[Flag]]:
        """By the file's name within the skill."""
        names, shown = own_names(self.memory.workspace), self.memory.workspace.name_of
        return {f.name: flags_in(self.memory, shown(f.path), self.text_of(f), names) for f in self.contents.files}

    @property
    def all_flags(self) -> list[Flag]:
        return [flag for flags in self.flags.values() for flag in flags]

    @cached_property
    def last(self) -> Path | None:
        """The ZIP of the last pack, if it is still there."""
        history = History(self.memory.workspace)
        tagged = (entry.tags[self._tag] for entry in history.entries() if self._tag in entry.tags and not entry.undone)
        places = [
            *(history.locate(name) for name in next(tagged, [])),
            *[self.out] * self.memory.workspace.holds(self.out),
        ]
        return next((path for path in places if zipfile.is_zipfile(path)), None)

    def text_of(self, file: SkillFile) -> str:
        decoded = decode(file.content)
        if decoded.binary or file.content.startswith(b"%PDF-"):
            return ""
        is_prose = file.name.lower().endswith(MARKDOWN_SUFFIXES)
        return decoded.text.replace("\r\n", "\n").replace("\r", "\n") if is_prose else decoded.text

    def outgoing(self, ruled: Mapping[str, Ruling]) -> dict[str, bytes]:
        """Redacted and, if need be, bundled. Markdown leaves as UTF-8 with plain line ends."""
        files = {}
        for file in self.contents.files:
            text = self.text_of(file)
            clean = redacted(text, self.flags[file.name], ruled) if Ruling.REDACT in ruled.values() else text
            if text and file.name.lower().endswith(MARKDOWN_SUFFIXES):
                files[file.name] = clean.encode("utf-8", "replace")
            else:
                files[file.name] = file.content if clean == text else decode(file.content).encoding.encode(clean)
        return bundled(files, MOST_FILES) if self.needs_bundling else files

    def leaving(self, files: Mapping[str, bytes]) -> list[Leaving]:
        before = {}
        with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(self.last or io.BytesIO()) as archive:
            before = {each.filename.partition("/")[2]: each.CRC for each in archive.infolist() if not each.is_dir()}
        states = {
            n: "new" if n not in before else "same" if before[n] == zlib.crc32(c) else "changed"
            for n, c in files.items()
        }
        gone = [Leaving(name, "removed", 0) for name in before if name not in files]
        return [*(Leaving(name, state, len(files[name])) for name, state in states.items()), *gone]

    def diff(self, name: str, content: bytes) -> list[str]:
        """Against the last ZIP."""
        before = b""
        with suppress(OSError, KeyError, zipfile.BadZipFile), zipfile.ZipFile(self.last or io.BytesIO()) as archive:
            before = archive.open(f"{self.name}/{name}").read(_LONGEST_COMPARED)
        return unified(decode(before).text, decode(content).text)

    def plan(self, ruled: Mapping[str, Ruling], *, bundle: bool = False) -> ChangeSet:
        errors = self.errors if bundle else [each for each in self.findings if each.severity is Severity.ERROR]
        if errors:
            notices = [Notice(each.check, each.path, each.line, each.message) for each in errors]
            raise Refusal(listed(f"An upload of {self.name} would fail:", notices), notices)
        if waiting := unresolved(self.all_flags, ruled):
            raise Unresolved(waiting)
        if self.out.suffix.lower() not in PACKAGE_SUFFIXES:
            raise UserError(f"{self.out} cannot be a package: its name must end in .zip or .skill.")
        files, staging = self.outgoing(ruled), Staging(self.memory.workspace)
        if len(files) > MOST_FILES:
            raise UserError(f"{self.name} has {len(files):,} files even when bundled, over the limit of {MOST_FILES}.")
        for name, content in files.items():
            if (
                release(decode(content).text, Exit.SKILL_PACKAGE, Sensitivity.INTERNAL, harmless=self.memory.harmless)
                is None
            ):
                raise UserError(f"{name} still has what looks like a credential. Nothing was written.")
        for notice in self.warnings():
            staging.warn(notice.check, self.memory.workspace.locate(notice.path), notice.message, notice.line)
        staging.reach(self.out)
        staging.put(self.out, self._zipped(files))
        staging.tags[self._tag] = [History(self.memory.workspace).portable(self.out)]
        return staging.change_set(f"Pack {self.name}")

    def warnings(self) -> list[Notice]:
        found = [Notice(f.check, f.path, f.line, f.message) for f in self.findings if f.severity is Severity.WARNING]
        names = own_names(self.memory.workspace)
        for file in self.contents.files:
            shown = self.memory.workspace.name_of(file.path)
            if file.content.strip() and not self.text_of(file):
                found.append(Notice("personal-data", shown, 1, "is not text, so it leaves unchecked"))
            if flags_in(self.memory, shown, file.name, names):
                found.append(Notice("personal-data", shown, 1, "has personal data in its name"))
        return found

    @property
    def _tag(self) -> str:
        return f"skill package {self.name}"

    def _zipped(self, files: Mapping[str, bytes]) -> bytes:
        buffer, programs = io.BytesIO(), {file.name for file in self.contents.files if file.is_a_program}
        with zipfile.ZipFile(buffer, "w") as archive:
            for name in sorted(files):
                entry = zipfile.ZipInfo(f"{self.name}/{name}", _EARLIEST_DATE)
                entry.create_system, entry.external_attr = 3, (0o100755 if name in programs else 0o100644) << 16
                archive.writestr(entry, files[name], zipfile.ZIP_DEFLATED, 9)
        return buffer.getvalue()
