"""Reads sessions from elsewhere: transcript files, claude.ai exports and saved chats."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from lamina.core.errors import Notice, UserError, cause
from lamina.core.messages import tr, tr_count
from lamina.core.sessions.claude_ai import conversations
from lamina.core.sessions.model import Session, Summary
from lamina.core.sessions.readers import reader_for, session_id_of
from lamina.core.sessions.saved_chats import saved_chat
from lamina.core.sessions.sources import UUID

_CHAT_SUFFIXES = (".txt", ".md", ".markdown")


def sessions_in(paths: Sequence[Path], notices: list[Notice]) -> Iterator[Session]:
    """Yield the sessions in these files and folders. What cannot be read is added to `notices`."""
    for path in _importable_files(paths):
        try:
            found = False
            for session in _sessions_in_file(path):
                if skipped := session.summary.skipped:
                    told = [
                        tr_count("{count:,} damaged record skipped", "{count:,} damaged records skipped", skipped),
                        session.summary.first_fault,
                    ]
                    notices.append(Notice("unreadable", str(path), 1, "; ".join(filter(None, told))))
                if session.blocks:
                    found = True
                    session.summary.id = re.sub(r"[^\w-]", "_", session.summary.id, flags=re.ASCII)[:80]
                    yield session
            if not found:
                notices.append(Notice("unreadable", str(path), 1, tr("holds no conversation")))
        except OSError as error:
            notices.append(Notice("unreadable", str(path), 1, tr("cannot be read: {cause}", cause=cause(error))))
        except UserError as error:
            notices.append(Notice("unreadable", str(path), 1, str(error)))


def _importable_files(paths: Sequence[Path]) -> Iterator[Path]:
    """Yield the named files, and those in the named folders that look like transcripts, exports or chats."""
    for path in (Path(os.path.abspath(path)) for path in paths):
        if not path.exists():
            raise UserError(tr("{path} does not exist.", path=path))
        if not path.is_dir():
            yield path
            continue
        # In a folder, a text file is a chat only if its name says so.
        for file in sorted(path.rglob("*")):
            name = file.name.lower()
            is_export = name.startswith("conversations") and name.endswith((".json", ".zip"))
            is_transcript = name.endswith((".jsonl", ".jsonl.zst")) and not name.startswith("agent-")
            if file.is_file() and (is_export or is_transcript or ("chat" in name and name.endswith(_CHAT_SUFFIXES))):
                yield file


def _sessions_in_file(path: Path) -> Iterator[Session]:
    if not path.is_file():
        raise UserError(tr("is not an ordinary file"))
    with path.open("rb") as stream:
        start = stream.read(4096).removeprefix(b"\xef\xbb\xbf").lstrip()
    suffix = path.suffix.lower()
    if (
        start.startswith(b"PK")
        or suffix == ".zip"
        or (suffix == ".json" and not re.match(rb'\{.*"(?:parentUuid|type)".*\}\r?\n\{', start))
    ):
        yield from conversations(path)
    elif suffix in (".jsonl", ".json", ".zst") or start.startswith(b'{"'):
        reading = reader_for(path, start)(Session(Summary(session_id_of(path))))
        reading.read_on(path)
        if not UUID.fullmatch(reading.session.summary.id):
            reading.session.summary.id = reading.stated_id or next(
                (exchange.id for exchange in reading.session.blocks), path.stem
            )
        yield reading.session
    else:
        yield saved_chat(path)
