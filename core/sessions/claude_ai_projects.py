"""Reads the Projects and the memories in a claude.ai export: its ZIPs, its unpacked folder, or single JSON files."""

import zipfile
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePath
from typing import IO, Any, NamedTuple

from lamina.core import limits
from lamina.core.errors import UserError, cause
from lamina.core.messages import tr
from lamina.core.privacy.credentials import mask
from lamina.core.sessions.claude_ai import clean_string, json_records
from lamina.core.text.display import one_line, printable
from lamina.core.text.words import fold
from lamina.core.text.zips import ZIP_ERRORS, zip_excess

_FILES = ("projects*.json", "projects*/*.json", "memories*.json", "memories*/*.json")


class ExportedProject(NamedTuple):
    """A Project as the export has it, with credentials masked."""

    id: str
    name: str
    instructions: str
    documents: list[tuple[str, str]]
    """Each one's file name and text."""
    memory: str
    """What Claude remembers of this Project."""
    about_the_person: list[str]
    """What Claude remembers from the whole account."""


def exported_projects(sources: Sequence[Path]) -> list[ExportedProject]:
    """Return the export's Projects by name. Raises UserError if it has none."""
    records: list[dict[str, Any]] = []
    for source in sources:
        try:
            records += (each for stream in _streams(source) for each in json_records(stream) if isinstance(each, dict))
        except UserError as error:
            raise UserError(f"{source.name} {error.message}") from None
        except (OSError, *ZIP_ERRORS) as error:
            reason = cause(error) if isinstance(error, OSError) else error
            raise UserError(tr("{name} cannot be read: {reason}.", name=source.name, reason=reason)) from None
    memories = {
        key: text
        for each in records
        if isinstance(own := each.get("project_memories"), dict)
        for key, text in own.items()
    }
    personal = [_text(each.get("conversations_memory")) for each in records]
    personal += [_text(file.get("content")) for each in records for file in _objects(each.get("memory_files"))]
    found = {
        (key := _text(each.get("uuid")) or str(position)): ExportedProject(
            key,
            one_line(_text(each.get("name"))) or one_line(key) or str(position),
            _text(each.get("prompt_template")),
            [(_text(doc.get("filename")), _text(doc.get("content"))) for doc in _objects(each.get("docs"))],
            _text(memories.get(key)),
            list(dict.fromkeys(filter(None, personal))),
        )
        for position, each in enumerate(records, 1)
        if "prompt_template" in each or "docs" in each
    }
    if not found:
        raise UserError(
            tr("There is no claude.ai Project in that."),
            hint=tr("Give the export's ZIP, or its projects and memories ZIPs together."),
        )
    return sorted(found.values(), key=lambda project: fold(project.name))


def _streams(source: Path) -> Iterator[IO[bytes]]:
    if source.is_dir():
        for path in sorted(path for pattern in (*_FILES, "*.zip") for path in source.glob(pattern) if path.is_file()):
            yield from _streams(path)
    elif zipfile.is_zipfile(source):
        with zipfile.ZipFile(source) as archive:
            members = [each for each in archive.infolist() if any(map(PurePath(each.filename).match, _FILES))]
            if excess := zip_excess(members, source.stat().st_size, limits.EXPORT_UNPACKED_BYTES):
                raise UserError(excess)
            for member in members:
                with archive.open(member) as stream:
                    yield stream
    else:
        with source.open("rb") as stream:
            yield stream


def _objects(value: object) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _text(value: object) -> str:
    return mask(printable(clean_string(value)))
