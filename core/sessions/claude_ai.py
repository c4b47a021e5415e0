"""Reads a claude.ai export: one array of conversations, bare or in a ZIP. It is streamed, since it can be huge."""

import re
import zipfile
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from lamina.core import limits
from lamina.core.errors import UserError
from lamina.core.messages import to_translate, tr
from lamina.core.privacy.credentials import mask
from lamina.core.sessions.model import Exchange, Session, Summary
from lamina.core.sessions.reader import in_utc
from lamina.core.text.zips import ZIP_ERRORS, zip_excess

_BUFFER = 1 << 19
_LEVELS = {"start_map": 1, "start_array": 1, "end_map": -1, "end_array": -1}
# Python makes no `int` of so many digits, and ijson's C parser then crashes the process.
_HUGE_NUMBER = re.compile(rb'[\[,:](?<![^"]:)(?<!\\":)\s*+-?\d{4300}')
_OVERLAP = 8_192
_MANIFEST = to_translate(
    "is the export's manifest, which holds only links. Download conversations-000.zip from them and import that."
)


def conversations(path: Path) -> Iterator[Session]:
    """Yield each conversation of a claude.ai export as a session."""
    with path.open("rb") as stream:
        if stream.read(2) != b"PK":
            stream.seek(0)
            yield from _sessions_in_json(stream)
            return
    try:
        with zipfile.ZipFile(path) as archive:
            members = [m for m in archive.infolist() if Path(m.filename).match("conversations*.json")]
            if not members:
                raise UserError(tr("has no conversations.json in it"))
            if excess := zip_excess(members, path.stat().st_size, limits.EXPORT_UNPACKED_BYTES):
                raise UserError(excess)
            for member in members:
                with archive.open(member) as inner:
                    yield from _sessions_in_json(inner)
    except ZIP_ERRORS as error:
        raise UserError(tr("is not a ZIP that can be read ({error})", error=error)) from None


def _sessions_in_json(stream: IO[bytes]) -> Iterator[Session]:
    for conversation in json_records(stream):
        if isinstance(conversation, dict) and isinstance(conversation.get("chat_messages"), list):
            yield _conversation_to_session(conversation)


def json_records(stream: IO[bytes]) -> Iterator[Any]:
    """Yield the one object in a file of the export, or each member of its array."""
    start = stream.read(65_536)
    stream.seek(3 if start.startswith(b"\xef\xbb\xbf") else 0)
    is_one = start.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{")
    if is_one and b'"data_files"' in start:
        raise UserError(tr(_MANIFEST))
    yield from _stream_json_values(stream, depth=0 if is_one else 1)


def _describe_json_error(error: Exception) -> str:
    """Describe a parse error in one line. ijson's own message quotes the text around it."""
    if isinstance(error, UnicodeDecodeError) or isinstance(error.args[0], bytes):
        return tr("a text is not UTF-8")
    return (
        tr("a number is too large") if isinstance(error, ValueError | ArithmeticError) else str(error).splitlines()[0]
    )


class _LimitedStream:
    """A stream that raises when one conversation has taken too much of it, or before a number too long to parse."""

    def __init__(self, stream: IO[bytes]) -> None:
        self._stream, self.taken, self._last = stream, 0, b""

    def read(self, size: int) -> bytes:
        if self.taken > limits.RECORD_BYTES:
            most = limits.in_megabytes(limits.RECORD_BYTES)
            raise UserError(tr("has a conversation of over {most}; it and those after it were skipped", most=most))
        self.taken += size
        self._last = self._last[-_OVERLAP:] + (piece := self._stream.read(size))
        if _HUGE_NUMBER.search(self._last):
            raise OverflowError("too many digits")
        return piece


def _stream_json_values(stream: IO[bytes], depth: int) -> Iterator[Any]:
    """Yield the objects and arrays at this depth. `ijson.items` would take memory by the square of any nesting."""
    import ijson

    metered, builder, level = _LimitedStream(stream), ijson.ObjectBuilder(), 0
    try:
        for event, value in ijson.basic_parse(metered, buf_size=_BUFFER):
            step = _LEVELS.get(event, 0)
            if max(level, level + step) > depth:
                builder.event(event, value)
            if (level := level + step) > limits.DOCUMENT_DEPTH:
                raise UserError(tr("is nested over {document_depth} levels deep", document_depth=limits.DOCUMENT_DEPTH))
            if step < 0 and level == depth:
                yield builder.value
                builder, metered.taken = ijson.ObjectBuilder(), 0
    except (ijson.JSONError, ValueError, ArithmeticError) as error:
        raise UserError(
            tr("is not valid JSON from some point on ({error})", error=_describe_json_error(error))
        ) from None


def _conversation_to_session(conversation: dict[str, Any]) -> Session:
    title = " ".join(mask(clean_string(conversation.get("name"))).split())[:100]
    name = clean_string(conversation.get("uuid")) or f"chat-{zlib.crc32(repr(conversation).encode()):08x}"
    session = Session(Summary(name, "claude.ai", title, title_rank=int(bool(title))))
    parents: dict[str, int] = {}
    for position, message in enumerate(conversation["chat_messages"], 1):
        if not isinstance(message, dict) or message.get("sender") not in ("human", "assistant"):
            session.summary.skipped += 1
            continue
        text = mask(_message_text(message))
        time = in_utc(clean_string(message.get("created_at") or conversation.get("created_at")))
        is_human = message["sender"] == "human"
        if is_human and (parent := clean_string(message.get("parent_message_uuid"))):
            for replaced in session.blocks[parents.get(parent, len(session.blocks)) :]:  # by an edited prompt
                replaced.is_taken_back = True
            parents[parent] = len(session.blocks)
        if text and (is_human or not session.blocks):
            session.blocks.append(
                Exchange(
                    clean_string(message.get("uuid")) or f"{name}-{position}",
                    time,
                    position,
                    text * is_human,
                    is_human,
                )
            )
        if text and not is_human:
            session.blocks[-1].replies.append(text)
            session.blocks[-1].ended = time
    session.summarise()
    return session


def _message_text(message: dict[str, Any]) -> str:
    """Return a message's text, from its typed parts if it can: `text` has placeholders where tools were used."""
    content = message.get("content")
    parts = [part for part in content if isinstance(part, dict)] if isinstance(content, list) else []
    typed = "\n\n".join(filter(None, (clean_string(part.get("text")) for part in parts if part.get("type") == "text")))
    return typed if typed or any(part.get("type") != "text" for part in parts) else clean_string(message.get("text"))


def clean_string(value: object) -> str:
    return value.encode("utf-8", "replace").decode().strip() if isinstance(value, str) else ""
