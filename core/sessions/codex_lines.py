"""Parses the lines of a Codex rollout, and the loosely typed values in them."""

from contextlib import suppress
from typing import Any
from urllib.parse import unquote

import msgspec
from msgspec import Struct

from lamina.core.sessions import records
from lamina.core.sessions.records import Count
from lamina.core.text.words import word_set

_KINDS_READ = ("session_meta", "turn_context", "compacted", "event_msg", "response_item")
_TYPES_READ = word_set(
    "user_message agent_message task_started token_count turn_aborted thread_rolled_back message exec_command_end "
    "patch_apply_end mcp_tool_call_end function_call custom_tool_call local_shell_call function_call_output "
    "custom_tool_call_output UserMessage AgentMessage Plan CommandExecution FileChange McpToolCall"
)


class _Type(Struct, gc=False):
    type: str | None = None
    item: "_Type | None" = None


class _Kind(Struct, gc=False):
    type: str = ""
    payload: _Type | None = None


class _Detail(Struct, gc=False):
    """The fields that matter in a payload's small nested objects."""

    branch: str | None = None
    thread_id: str = ""
    end_byte_offset: Count = 0
    input_tokens: Count = 0
    last_token_usage: "_Detail | None" = None


class Payload(Struct, gc=False):
    """A line's content, or a completed item. The format is internal to Codex, so every field is optional."""

    type: str = ""
    id: str | None = None
    call_id: str | None = None
    turn_id: str | None = None
    cwd: str | None = None
    role: str | None = None
    name: str | None = None
    namespace: str | None = None
    server: str = ""
    tool: str = ""
    text: str | None = None
    message: str | None = None
    status: str | None = None
    aggregated_output: str | None = None
    stderr: str | None = None
    exit_code: int | None = None
    num_turns: int = 0
    model_context_window: Count | None = None
    changes: dict[str, dict[str, Any]] | None = None
    git: _Detail | None = None
    info: _Detail | None = None
    history_base: _Detail | None = None
    item: "Payload | None" = None
    invocation: "Payload | None" = None
    source: Any = None
    content: Any = None
    command: Any = None
    action: Any = None
    arguments: Any = None
    input: Any = None
    output: Any = None
    result: Any = None


class Line(Struct, gc=False):
    type: str
    payload: Payload
    timestamp: str = ""


_decode_kind = msgspec.json.Decoder(_Kind).decode
_decode_line = msgspec.json.Decoder(Line, strict=False).decode


def parse_line(line: bytes) -> list[Line] | None:
    """Parse a line of a rollout. The list is empty for a kind that is not read, and None is for a damaged line."""
    if not line.strip():
        return []
    for mend in (bytes, records.with_valid_unicode):
        with suppress(msgspec.MsgspecError, ValueError, RecursionError):
            kind = _decode_kind(content := mend(line))
            payload = kind.payload
            inner = payload.item if payload and payload.type == "item_completed" else payload
            is_read = kind.type in _KINDS_READ and inner and (inner.type is None or inner.type in _TYPES_READ)
            return [_decode_line(content)] if is_read else []
    return None


def text_of(value: object, depth: int = 0) -> str:
    """Return the text in a message's content or a tool's output, which may be wrapped in JSON."""
    if isinstance(value, str):
        return as_string(as_object(value).get("output", value)) or value
    if isinstance(value, dict):
        value = [value.get(key) for key in ("text", "content", "Ok", "Err")]
    parts = value if isinstance(value, list) and depth < 10 else ()
    return "\n".join(filter(None, (text_of(each, depth + 1) for each in parts)))


def as_object(value: object) -> dict[str, Any]:
    """Return a JSON object, or the one that a text spells, or else an empty one."""
    if isinstance(value, str) and value.startswith("{"):
        with suppress(msgspec.MsgspecError, ValueError, RecursionError):
            value = msgspec.json.decode(value)
    return value if isinstance(value, dict) else {}


def as_string(value: object) -> str:
    return value if isinstance(value, str) else ""


def path_of(folder: str | None) -> str:
    """Return a folder's path. Newer rollouts give a URL."""
    if not folder or not folder.startswith("file://"):
        return folder or ""
    path = unquote(folder.removeprefix("file://"))
    return path[1:] if path[2:3] == ":" else path
