"""The lines of a Claude Code transcript. The format is internal to that client, so every field is optional."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Annotated, BinaryIO

import msgspec
from msgspec import Raw, Struct

from lamina.core import limits
from lamina.core.text.regex import regex

# JavaScript cuts strings in the middle of an emoji, and writes the half as an escape.
_SURROGATES = regex(r"\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f]\w\w)")
_NOTHING = Raw(b"null")
Count = Annotated[int, msgspec.Meta(ge=0, lt=2**48)]  # the cache holds no number of over 64 bits


class MessagePart(Struct, gc=False):
    type: str = ""
    text: str = ""
    id: str = ""
    name: str = ""
    tool_use_id: str = ""
    is_error: bool | None = False
    # Most of a transcript's bytes are in these two, and most of them are never looked at.
    input: Raw = _NOTHING
    content: Raw = _NOTHING


class Usage(Struct, gc=False):
    input_tokens: Count | None = 0
    cache_creation_input_tokens: Count | None = 0
    cache_read_input_tokens: Count | None = 0


class Message(Struct, gc=False):
    model: str | None = ""
    content: str | list[MessagePart] | None = None
    usage: Usage | None = None


class Attachment(Struct, rename="camel", gc=False):
    type: str = ""
    command_mode: str | None = ""
    prompt: str | list[MessagePart] | None = None
    filename: str | None = ""


class Detail(Struct, rename="camel", gc=False):
    """The fields that matter in a record's small nested objects."""

    kind: str | None = None
    message_uuid: str | None = None
    post_tokens: Count | None = None


class Record(Struct, rename="camel", gc=False):
    type: str = ""
    subtype: str | None = None
    uuid: str | None = None
    parent_uuid: str | None = None
    timestamp: str | None = None
    session_id: str | None = None
    cwd: str | None = None
    entrypoint: str | None = None
    git_branch: str | None = None
    is_sidechain: bool | None = False
    is_meta: bool | None = False
    is_compact_summary: bool | None = False
    is_api_error_message: bool | None = False
    message: Message | None = None
    attachment: Attachment | None = None
    origin: Detail | None = None
    forked_from: Detail | None = None
    compact_metadata: Detail | None = None
    tool_use_result: Raw = _NOTHING
    custom_title: str | None = None
    ai_title: str | None = None
    summary: str | None = None
    leaf_uuid: str | None = None
    pr_url: str | None = None


class _Kind(Struct, gc=False):
    type: str


_KINDS_READ = ("user", "assistant", "attachment", "system", "summary", "ai-title", "custom-title", "pr-link")
_decode = msgspec.json.Decoder(Record, strict=False).decode_lines  # tools that rewrite JSON turn 12 into 12.0
_decode_kind = msgspec.json.Decoder(_Kind).decode


def parse(line: bytes) -> list[Record] | None:
    """Parse a line of a transcript, or return None if it is damaged. Two writers can leave two records on one."""
    try:  # unlike `suppress`, this costs nothing when the line is sound
        return _decode(line)
    except (msgspec.MsgspecError, ValueError, RecursionError):
        return _parse_after_repair(line)


def _parse_after_repair(line: bytes) -> list[Record] | None:
    with suppress(msgspec.MsgspecError, ValueError, RecursionError):
        return _decode(with_valid_unicode(line))
    with suppress(msgspec.MsgspecError, ValueError, RecursionError):
        # A newer client's own kinds of record may use a known field for something else.
        return None if _decode_kind(line).type in _KINDS_READ else []
    return None


def fault_of(line: bytes, length: int) -> str:
    """Say why a line could not be parsed, in words that follow its number."""
    if length >= limits.RECORD_BYTES:
        return f"is over {limits.in_megabytes(limits.RECORD_BYTES)}"
    try:
        msgspec.json.decode(with_valid_unicode(line), type=Record, strict=False)
    except RecursionError:
        return "is nested too deeply"
    except msgspec.ValidationError as error:
        return f"is not a record ({error})"
    except (msgspec.MsgspecError, ValueError):
        pass
    return "is not one whole JSON object in UTF-8"


def with_valid_unicode(content: bytes) -> bytes:
    """Return the bytes with invalid UTF-8 and lone surrogate escapes replaced."""
    text = content.decode("utf-8-sig", "replace")
    return _SURROGATES.sub(lambda match: "\ufffd" if match[1] else match[0], text).encode()


def lines(stream: BinaryIO) -> Iterator[tuple[bytes, int]]:
    """Yield each line with its length in the file. One that is too long to hold comes back as a damaged one."""
    while line := stream.readline(limits.RECORD_BYTES):
        length = len(line)
        if length == limits.RECORD_BYTES:
            while not line.endswith(b"\n") and (line := stream.readline(1_000_000)):
                length += len(line)
            line = b"too long\n" if line else b"too long"
        yield line, length
