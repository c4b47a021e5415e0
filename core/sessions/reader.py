"""Reads a transcript into exchanges, a line at a time, from wherever the last reading stopped."""

import re
import zlib
from contextlib import AbstractContextManager
from datetime import UTC
from pathlib import Path
from typing import BinaryIO

from msgspec import Struct, field

from lamina.core.privacy.credentials import mask
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.sessions import records
from lamina.core.sessions.model import Exchange, Session
from lamina.core.sessions.prompts import Said, split_pasted, what_was_said
from lamina.core.sessions.records import MessagePart, Record
from lamina.core.sessions.tools import Tools, TranscriptPlace, note_links
from lamina.core.text.dates.parse import parse_moment

_TITLE_RANKS = {"summary": 1, "ai-title": 2, "custom-title": 3}
# A tag at the start of a line of a file, as JSON spells it, behind any line number that the Read tool added.
_TAG_IN_A_FILE = re.compile(rb"""ensitivity(?:\\?["'])?: ?(?:\\?["'])?(?i:(sensitive|private|secret))\b""")
_LINE_START = re.compile(rb"(?:\\n|\\r|:\"|\"content\": \")[ \d]*(?:\xe2\x86\x92|\\u2192|\\t|:)?[ >*-]*[Ss]$")
_SEAL_BYTES = 256
_BUFFER = 1 << 20


class TranscriptReader(Struct, gc=False):
    """A session, and all that is needed to go on reading its transcript."""

    session: Session
    offset: int = 0
    line: int = 0
    seal: int = 0
    """A checksum of the file's first bytes and those before the offset. If it differs, the file was rewritten."""
    torn: bool = False
    stated_id: str = ""
    seen: set[str] = field(default_factory=set)
    tools: Tools = field(default_factory=Tools)
    interrupted: bool = False
    compacted: bool = False
    command: Exchange | None = None
    """A slash command becomes an exchange only if Claude answers it."""
    leaf_titles: dict[str, str] = field(default_factory=dict)
    parents: dict[str, int] = field(default_factory=dict)
    """How many exchanges there were when a prompt last followed each record."""

    def open(self, path: Path) -> AbstractContextManager[BinaryIO]:
        return path.open("rb", buffering=_BUFFER)

    def records_in(self, line: bytes) -> list[Record] | None:
        """Return a line's records, or None if it is damaged. Another agent's reader translates its lines here."""
        return records.parse(line)

    def can_resume(self, path: Path) -> bool:
        """True if the transcript has not been rewritten since it was last read."""
        with self.open(path) as stream:
            return _checksum(stream, self.offset) == self.seal

    def read_on(self, path: Path) -> None:
        """Add to the session what has been appended to the transcript since the last reading."""
        summary = self.session.summary
        summary.skipped -= self.torn
        self.torn = False
        summary.first_fault = summary.first_fault if summary.skipped else ""
        with self.open(path) as stream:
            stream.seek(self.offset)
            for line, length in records.lines(stream):
                found = self.records_in(line)
                if found is None and not summary.first_fault:
                    summary.first_fault = f"line {self.line + 1} {records.fault_of(line, length)}"
                if not found and not line.endswith(b"\n") and (found is None or not line.strip()):
                    self.torn = bool(line.strip())  # it may still be being written, so it is read again next time
                    break
                self.offset += length
                self.line += 1
                summary.skipped += found is None
                for record in found or ():
                    self._add_record(record, line)
                if not line.endswith(b"\n"):
                    self.line -= 1  # its end is still to come, and is counted then
            self.seal = _checksum(stream, self.offset)
        summary.skipped += self.torn
        for leaf, title in self.leaf_titles.items():
            if leaf in self.seen:  # most such records name another session
                self._set_title_by_rank("summary", title)
        self.session.summarise()

    def _add_record(self, record: Record, line: bytes) -> None:
        """Add one record to the session. Each new client writes new kinds, which are passed over."""
        kind = record.type
        if kind not in ("user", "assistant", "attachment", "system"):
            if kind == "summary" and record.leaf_uuid and record.summary:
                self.leaf_titles[record.leaf_uuid] = record.summary
            elif kind in _TITLE_RANKS:
                self._set_title_by_rank(kind, record.custom_title or record.ai_title or "")
            elif kind == "pr-link" and self.session.blocks:
                note_links(self.session.blocks[-1], record.pr_url or "")
            return
        if record.uuid in self.seen:
            return
        if record.uuid:
            self.seen.add(record.uuid)
        if not record.is_sidechain:
            self.stated_id = record.session_id or self.stated_id
            self.session.summary.cwd = self.session.summary.cwd or record.cwd or ""
            self.session.summary.is_scripted |= record.entrypoint == "sdk-cli" and not self.session.blocks
            if kind == "assistant":
                self._add_reply(record)
            elif kind == "user":
                self._add_user_record(record)
            elif kind == "attachment":
                self._add_attachment(record)
            elif record.subtype == "compact_boundary":
                self.compacted = True
                self.session.summary.compactions += 1
                self.session.summary.context_tokens = (
                    record.compact_metadata and record.compact_metadata.post_tokens
                ) or 0
        if kind in ("user", "attachment") and self.session.blocks and b"ensitivity" in line:
            _record_tags_seen(self.session.blocks[-1], line)

    def _add_user_record(self, record: Record) -> None:
        content = record.message.content if record.message else None
        results = [part for part in content if part.type == "tool_result"] if isinstance(content, list) else []
        for part in results:
            self.tools.answered(part, record, self._current_exchange(record), self._place_of(record))
        is_human = record.origin is None or record.origin.kind in (None, "human")
        if not results and is_human and not record.is_meta and not record.is_compact_summary:
            self._add_typed(record, content)

    def _add_attachment(self, record: Record) -> None:
        attachment = record.attachment
        if attachment and attachment.type == "queued_command" and attachment.command_mode == "prompt":
            self._add_typed(record, attachment.prompt)
        elif attachment and attachment.type == "file" and attachment.filename and self.session.blocks:
            self.session.blocks[-1].read.append(self._relative_to_cwd(attachment.filename))

    def _add_typed(self, record: Record, content: str | list[MessagePart] | None) -> None:
        """Handle what the user typed: start an exchange for a prompt, or note a slash command or an interrupt."""
        said, text = what_was_said(content)
        if said is Said.INTERRUPT:
            self.interrupted = True
        elif said is not Said.NOTHING:
            exchange = self._new_exchange(record, self.line)
            exchange.prompt, exchange.unpasted = split_pasted(mask(text))
            exchange.is_prompt, exchange.interrupts = said is Said.PROMPT, self.interrupted
            if record.type == "user" and record.parent_uuid:
                self._take_back_to(record.parent_uuid)
            self.command, self.interrupted = None if exchange.is_prompt else exchange, False
            if exchange.is_prompt:
                self._start_exchange(exchange)

    def _take_back_to(self, parent: str) -> None:
        """Mark all since an earlier prompt with this parent as taken back, which is how `/rewind` shows."""
        for exchange in self.session.blocks[self.parents.get(parent, len(self.session.blocks)) :]:
            exchange.is_taken_back = True
        self.parents[parent] = len(self.session.blocks)

    def _add_reply(self, record: Record) -> None:
        message, summary = record.message, self.session.summary
        if message is None or record.is_api_error_message:
            return
        if (usage := message.usage) and message.model != "<synthetic>":
            size = (
                (usage.input_tokens or 0)
                + (usage.cache_creation_input_tokens or 0)
                + (usage.cache_read_input_tokens or 0)
            )
            summary.context_tokens, summary.largest_context = size, max(size, summary.largest_context)
        for part in (
            [MessagePart("text", message.content)] if isinstance(message.content, str) else message.content or ()
        ):
            if part.type == "tool_use":
                self.tools.called(part, self._current_exchange(record), self._place_of(record))
            elif (
                part.type == "text"
                and (text := part.text.strip())
                and text not in ("No response requested.", "(no content)")
            ):
                self._current_exchange(record).replies.append(mask(text))

    def _current_exchange(self, record: Record) -> Exchange:
        """Return the exchange that this record belongs to, starting one if need be, and move its end time on."""
        if self.command or not self.session.blocks:
            self._start_exchange(self.command or self._new_exchange(record, self.line))
            self.command = None
        exchange = self.session.blocks[-1]
        exchange.ended = max(exchange.ended, in_utc(record.timestamp))
        exchange.branch = record.git_branch or exchange.branch
        return exchange

    def _new_exchange(self, record: Record, line: int) -> Exchange:
        # A fork gives each record a new uuid, but says which one it had.
        name = (record.forked_from and record.forked_from.message_uuid) or record.uuid or f"line-{line}"
        return Exchange(name, in_utc(record.timestamp), max(1, line), is_prompt=False, branch=record.git_branch or "")

    def _start_exchange(self, exchange: Exchange) -> None:
        exchange.after_compaction, self.compacted = self.compacted, False
        self.session.blocks.append(exchange)

    def _place_of(self, record: Record) -> TranscriptPlace:
        return TranscriptPlace(self.line, record.cwd or "", self._relative_to_cwd)

    def _relative_to_cwd(self, path: str) -> str:
        top, name = self.session.summary.cwd.replace("\\", "/") + "/", path.replace("\\", "/")
        start = name[: len(top)]
        is_inside = start.lower() == top.lower() if top[1:2] == ":" else start == top != "/"  # a drive ignores case
        return name[len(top) :] if is_inside else path

    def _set_title_by_rank(self, kind: str, title: str) -> None:
        summary = self.session.summary
        if title.strip() and _TITLE_RANKS[kind] >= summary.title_rank:
            summary.title, summary.title_rank = " ".join(mask(title).split())[:100], _TITLE_RANKS[kind]


def in_utc(timestamp: str | None) -> str:
    """Return a timestamp as ISO text in UTC, or "" if it is none. Times are compared as text, so they need one zone."""
    if timestamp and len(timestamp) >= 20 and timestamp[-1] == "Z" and timestamp[10] == "T":
        return timestamp
    moment = parse_moment(timestamp or "")
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z") if moment else ""


def _record_tags_seen(exchange: Exchange, line: bytes) -> None:
    """Raise an exchange's tag to that of any tagged file which this transcript line shows."""
    for tag in _TAG_IN_A_FILE.finditer(line):
        if _LINE_START.search(line[max(0, tag.start() - 32) : tag.start()]):
            exchange.tag = max(Sensitivity[tag[1].decode().upper()], exchange.sensitivity).name


def _checksum(stream: BinaryIO, offset: int) -> int:
    """Return a checksum of the file's first bytes and of those before the offset."""
    stream.seek(0)
    head = stream.read(min(offset, _SEAL_BYTES))
    stream.seek(max(0, offset - _SEAL_BYTES))
    return zlib.crc32(head + stream.read(min(offset, _SEAL_BYTES)))
