"""Reading a transcript into blocks, a line at a time, from wherever the last reading stopped."""

import re
import zlib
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
from lamina.core.sessions.tools import Tools, TranscriptPlace
from lamina.core.text.dates.parse import parse_moment
from lamina.core.text.words import word_set

_HOUSEKEEPING = word_set(
    "progress file-history-snapshot permission-mode mode agent-name worktree-state atis-latch queue-operation "
    "last-prompt api-request api-request-shape api-request-blob"
)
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
    """A slash command becomes a block only if Claude answers it."""
    leaf_titles: dict[str, str] = field(default_factory=dict)

    def can_resume(self, path: Path) -> bool:
        with path.open("rb") as stream:
            return _seal(stream, self.offset) == self.seal

    def read_on(self, path: Path) -> None:
        summary = self.session.summary
        summary.skipped -= self.torn
        self.torn = False
        summary.first_fault = summary.first_fault if summary.skipped else ""
        with path.open("rb", buffering=_BUFFER) as stream:
            stream.seek(self.offset)
            for line, length in records.lines(stream):
                record = records.parse(line)
                if record is None and line.strip() and not summary.first_fault:
                    summary.first_fault = f"line {self.line + 1} {records.fault_of(line, length)}"
                if record is None and not line.endswith(b"\n"):
                    self.torn = bool(line.strip())  # it may still be being written, so it is read again next time
                    break
                self.offset += length
                self.line += 1
                if record is None:
                    summary.skipped += bool(line.strip())
                elif not self._take(record, line):
                    summary.skipped += 1
                if not line.endswith(b"\n"):
                    self.line -= 1  # its end is still to come, and is counted then
            self.seal = _seal(stream, self.offset)
        summary.skipped += self.torn
        for leaf, title in self.leaf_titles.items():
            if leaf in self.seen:  # most such records name another session
                self._entitle("summary", title)
        self.session.summarise()

    def _take(self, record: Record, line: bytes) -> bool:
        """False for a record of an unknown kind."""
        kind = record.type
        if kind not in ("user", "assistant", "attachment", "system"):
            if kind == "summary" and record.leaf_uuid and record.summary:
                self.leaf_titles[record.leaf_uuid] = record.summary
            elif kind in _TITLE_RANKS:
                self._entitle(kind, record.custom_title or record.ai_title or "")
            return kind in _TITLE_RANKS or kind in _HOUSEKEEPING
        if record.uuid in self.seen:
            return True
        if record.uuid:
            self.seen.add(record.uuid)
        if not record.is_sidechain:
            self.stated_id = record.session_id or self.stated_id
            self.session.summary.cwd = self.session.summary.cwd or record.cwd or ""
            self.session.summary.is_scripted |= record.entrypoint == "sdk-cli" and not self.session.blocks
            if kind == "assistant":
                self._take_reply(record)
            elif kind == "user":
                self._take_user(record)
            elif kind == "attachment":
                self._take_attachment(record)
            elif record.subtype == "compact_boundary":
                self.compacted = True
                self.session.summary.compactions += 1
                self.session.summary.context_tokens = (
                    record.compact_metadata and record.compact_metadata.post_tokens
                ) or 0
        if kind in ("user", "attachment") and self.session.blocks and b"ensitivity" in line:
            _note_tags(self.session.blocks[-1], line)
        return True

    def _take_user(self, record: Record) -> None:
        content = record.message.content if record.message else None
        results = [part for part in content if part.type == "tool_result"] if isinstance(content, list) else []
        for part in results:
            self.tools.answered(part, record, self._current(record), self._place(record))
        is_human = record.origin is None or record.origin.kind in (None, "human")
        if not results and is_human and not record.is_meta and not record.is_compact_summary:
            self._take_speech(record, content)

    def _take_attachment(self, record: Record) -> None:
        attachment = record.attachment
        if attachment and attachment.type == "queued_command" and attachment.command_mode == "prompt":
            self._take_speech(record, attachment.prompt)
        elif attachment and attachment.type == "file" and attachment.filename and self.session.blocks:
            self.session.blocks[-1].read.append(self._relative(attachment.filename))

    def _take_speech(self, record: Record, content: str | list[MessagePart] | None) -> None:
        said, text = what_was_said(content)
        if said is Said.INTERRUPT:
            self.interrupted = True
        elif said is not Said.NOTHING:
            block = self._new_block(record, self.line)
            block.prompt, block.unpasted = split_pasted(mask(text))
            block.is_prompt, block.interrupts = said is Said.PROMPT, self.interrupted
            self.command, self.interrupted = None if block.is_prompt else block, False
            if block.is_prompt:
                self._open(block)

    def _take_reply(self, record: Record) -> None:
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
                self.tools.called(part, self._current(record), self._place(record))
            elif (
                part.type == "text"
                and (text := part.text.strip())
                and text not in ("No response requested.", "(no content)")
            ):
                self._current(record).replies.append(mask(text))

    def _current(self, record: Record) -> Exchange:
        if self.command or not self.session.blocks:
            self._open(self.command or self._new_block(record, self.line))
            self.command = None
        block = self.session.blocks[-1]
        block.ended = max(block.ended, in_utc(record.timestamp))
        return block

    def _new_block(self, record: Record, line: int) -> Exchange:
        # A fork gives each record a new uuid, but says which one it had.
        name = (record.forked_from and record.forked_from.message_uuid) or record.uuid or f"line-{line}"
        return Exchange(name, in_utc(record.timestamp), max(1, line), is_prompt=False, branch=record.git_branch or "")

    def _open(self, block: Exchange) -> None:
        block.after_compaction, self.compacted = self.compacted, False
        self.session.blocks.append(block)

    def _place(self, record: Record) -> TranscriptPlace:
        return TranscriptPlace(self.line, record.cwd or "", self._relative)

    def _relative(self, path: str) -> str:
        top, name = self.session.summary.cwd.replace("\\", "/") + "/", path.replace("\\", "/")
        start = name[: len(top)]
        is_inside = start.lower() == top.lower() if top[1:2] == ":" else start == top != "/"  # a drive ignores case
        return name[len(top) :] if is_inside else path

    def _entitle(self, kind: str, title: str) -> None:
        summary = self.session.summary
        if title.strip() and _TITLE_RANKS[kind] >= summary.title_rank:
            summary.title, summary.title_rank = " ".join(mask(title).split())[:100], _TITLE_RANKS[kind]


def in_utc(timestamp: str | None) -> str:
    """Times are compared as text, so they must all be in one zone."""
    if timestamp and len(timestamp) >= 20 and timestamp[-1] == "Z" and timestamp[10] == "T":
        return timestamp
    moment = parse_moment(timestamp or "")
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z") if moment else ""


def _note_tags(block: Exchange, line: bytes) -> None:
    for tag in _TAG_IN_A_FILE.finditer(line):
        if _LINE_START.search(line[max(0, tag.start() - 32) : tag.start()]):
            block.tag = max(Sensitivity[tag[1].decode().upper()], block.sensitivity).name


def _seal(stream: BinaryIO, offset: int) -> int:
    stream.seek(0)
    head = stream.read(min(offset, _SEAL_BYTES))
    stream.seek(max(0, offset - _SEAL_BYTES))
    return zlib.crc32(head + stream.read(min(offset, _SEAL_BYTES)))
