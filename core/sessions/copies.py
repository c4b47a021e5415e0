"""Lamina's own copies of sessions, which outlast the 30 days that Claude Code keeps a transcript."""

import gzip
import os
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec import MsgspecError

from lamina.core import limits
from lamina.core.errors import UserError
from lamina.core.messages import tr
from lamina.core.privacy.credentials import MASK, MASKING, mask
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.sessions.file_tags import tag_of_file
from lamina.core.sessions.model import Exchange, Session, Summary
from lamina.core.sessions.sources import COPY_SUFFIX, copies_folder
from lamina.core.workspace.storage import FORMAT_VERSION, require_known_version, store
from lamina.core.workspace.workspace import Workspace

_decode_exchange = msgspec.json.Decoder(Exchange).decode
# Takes a mask's place while the text is searched, so that the rest of a half-masked password is found with it.
_STAND_IN = "q7Zx2Wv9Kj4Rb8Tm"
_NOT_TEXT = frozenset({"id", "time", "ended", "started", "last_prompt", "cwd", "branch", "files", "read", "tag"})


class _DamagedCopy(UserError):
    """The error for a copy that cannot be parsed. Unlike one that is too large or too new, it may be set aside."""


def copy_path(workspace: Workspace, session_id: str) -> Path:
    return copies_folder(workspace) / f"{session_id}{COPY_SUFFIX}"


def read_copy(path: Path) -> Session:
    try:
        lines = _gzip_lines(path)
        header = msgspec.json.decode(next(lines, b""), type=dict)
        require_known_version(header, str(path))
        session = Session(msgspec.convert(header["session"], Summary), [_decode_exchange(line) for line in lines])
        return session if header.get("masking") == MASKING else masked_anew(session)
    except (gzip.BadGzipFile, EOFError, zlib.error, ValueError, KeyError, RecursionError, MsgspecError) as error:
        raise _DamagedCopy(tr("{path} is damaged ({error}).", path=path, error=error)) from None


def _gzip_lines(path: Path) -> Iterator[bytes]:
    left = limits.COPY_UNPACKED_BYTES
    with gzip.open(path) as stream:
        while line := stream.readline(left + 1):
            if (left := left - len(line)) < 0:
                raise UserError(
                    tr(
                        "{path} expands to over {copy_unpacked_bytes}.",
                        path=path,
                        copy_unpacked_bytes=limits.in_megabytes(limits.COPY_UNPACKED_BYTES),
                    )
                )
            yield line


def write_copy(workspace: Workspace, session: Session, modified_ns: int | None = None) -> Path:
    """Merge a session into Lamina's copy, dropping nothing. The file gets the transcript's time, to compare by."""
    path = copy_path(workspace, session.summary.id)
    whole, earlier = Session(msgspec.structs.replace(session.summary), list(session.blocks)), list[Exchange]()
    if path.exists():
        try:
            whole.absorb(copy := read_copy(path))
            earlier = copy.blocks
        except _DamagedCopy:
            path.replace(path.with_suffix(".damaged"))
    lines = [
        {"version": FORMAT_VERSION, "masking": MASKING, "session": whole.summary},
        *_with_current_tags(workspace, whole.blocks, earlier),
    ]
    store(path, gzip.compress(msgspec.json.Encoder().encode_lines(lines), 3, mtime=0), durable=modified_ns is None)
    if modified_ns is not None:
        os.utime(path, ns=(modified_ns, modified_ns))
    return path


def erase_secret_text(workspace: Workspace) -> None:
    """Rewrite each copy whose tags are out of date, which erases the text of exchanges that are SECRET by now."""
    for path in copies_folder(workspace).glob(f"*{COPY_SUFFIX}"):
        with suppress(UserError):  # what cannot be read is not shown either
            session = read_copy(path)
            if list(_with_current_tags(workspace, session.blocks, [])) != session.blocks:
                write_copy(workspace, session, path.stat().st_mtime_ns)


def _with_current_tags(workspace: Workspace, exchanges: list[Exchange], earlier: list[Exchange]) -> Iterator[Exchange]:
    """Yield each exchange with the tag of what has been read by then, since a copy may outlast those files.

    Of a SECRET exchange only the place is kept.
    """
    of_files = {
        name: tag_of_file(workspace, name) for name in {name for exchange in exchanges for name in exchange.read}
    }
    before, level = {exchange.id: exchange.sensitivity for exchange in earlier}, Sensitivity.INTERNAL
    for exchange in exchanges:
        level = max(
            [level, exchange.sensitivity, before.get(exchange.id, level), *(of_files[name] for name in exchange.read)]
        )
        if level is Sensitivity.SECRET:
            yield Exchange(
                exchange.id,
                exchange.time,
                exchange.line,
                is_prompt=exchange.is_prompt,
                ended=exchange.ended,
                tag=level.name,
            )
        else:
            yield msgspec.structs.replace(exchange, tag=level.name) if level > exchange.sensitivity else exchange


def masked_anew(session: Session) -> Session:
    """Return the session with credentials masked again, by today's patterns."""
    return msgspec.convert(_mask_nested_strings(msgspec.to_builtins(session)), Session)


def _mask_nested_strings(value: Any) -> Any:
    if isinstance(value, str):
        return mask(value.replace(MASK, _STAND_IN)).replace(_STAND_IN, MASK)
    if isinstance(value, dict):
        return {name: each if name in _NOT_TEXT else _mask_nested_strings(each) for name, each in value.items()}
    return [_mask_nested_strings(each) for each in value] if isinstance(value, list | tuple) else value
