"""Reading observation logs: Lamina's own, and the three dialects of Homunculus. Damaged lines are normal there."""

import json
from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from typing import Any, NamedTuple

from lamina.core.privacy.credentials import mask
from lamina.core.sessions.observing import brief_error, subject_of
from lamina.core.sessions.reader import in_utc
from lamina.core.text.dates.parse import parse_moment
from lamina.core.text.regex import regex

PROMPT = "prompt"
_TAIL = 12_000_000
_LONGEST = 2_000
_PAUSE = timedelta(minutes=30)
_TOOLS = {"Shell": "Bash", "PowerShell": "Bash", "StrReplace": "Edit"}
_FIELD = regex(r'\\?"(timestamp|session_id|session|tool|tool_name|command|file_path)\\?": ?"((?:[^"\\]|\\.)*)')
_FAILED = regex(
    r"(?m)^[^\w\n]*+(?:[Ee]xit (?:code|status):? [1-9]|(?i:error|fatal|failed)\b|Traceback \(|npm (?:ERR!|error)|FAIL\b"
    r"|ERR_|make(?:\[\d\])?: \*\*\*|[\w.]*(?:Error|Exception)\b:?|Cannot |Could not )"
    r"|(?i:command not found|: not found$|no such file or directory|permission denied|is not recognized as"
    r"|connection refused|no module named|address already in use|: error\b|\b[1-9]\d* failed\b)"
    r"|\bE[A-Z]{4,}:|ECONNREFUSED"
)


class Observation(NamedTuple):
    """One prompt or tool call from a log."""

    time: str
    session: str
    tool: str
    subject: str
    error: str | None
    line: int
    only_starts: bool = False


def sessions_in_log(path: Path) -> dict[str, list[Observation]]:
    """Read a log's observations, grouped by session. Where a dialect names no session, a pause starts a new one."""
    found: dict[str, list[Observation]] = defaultdict(list)
    unnamed, last = f"{path.name} 0", None
    for each in _read_log_tail(path):
        if not each.session and (moment := parse_moment(each.time)):
            unnamed = f"{path.name} {each.time}" if last is None or abs(moment - last) > _PAUSE else unnamed
            last = moment
        _add_or_merge(found[each.session or unnamed], each)
    return {name: _mark_unfinished_as_failed(session) for name, session in found.items()}


def _mark_unfinished_as_failed(session: list[Observation]) -> list[Observation]:
    """Mark the commands that started and never ended as failed: Claude Code logs the end only if it worked."""
    if sum(each.only_starts for each in session) * 2 > len(session):
        return session  # this log has few ends at all
    return [each._replace(error="") if each.only_starts and each.tool == "Bash" else each for each in session]


def _add_or_merge(session: list[Observation], new: Observation) -> None:
    """Append an observation, or merge it with its call's start: one dialect logs start and end separately."""
    for at in range(len(session) - 1, max(-1, len(session) - 9), -1) if not new.only_starts else ():
        start = session[at]
        if start.only_starts and start.tool == new.tool and new.subject in ("", start.subject):
            session[at] = start._replace(error=new.error, only_starts=False)
            return
    session.append(new)


def _read_log_tail(path: Path) -> Iterator[Observation]:
    """Yield the observations in the last part of a log, skipping damaged lines."""
    try:
        with path.open("rb") as stream:
            skipped, number = max(0, path.stat().st_size - _TAIL), 0
            while stream.tell() < skipped and (chunk := stream.read(min(1 << 20, skipped - stream.tell()))):
                number += chunk.count(b"\n")
            content = stream.read(_TAIL)
    except OSError:
        return
    encoding = "utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
    for line_number, line in enumerate(content.decode(encoding, "replace").split("\n"), number + 1):
        if line.strip() and (found := _parse_observation(_salvage_json_fields(line), line_number)):
            yield found


def _parse_observation(record: dict[str, Any], line: int) -> Observation | None:
    if isinstance(raw := record.get("raw"), str):  # the hook's whole input, which the dialect failed to parse
        record = record | _salvage_json_fields(raw)
    if record.get("version", 1) != 1:
        return None
    time = in_utc(_first_string_field(record, "timestamp", "time"))
    time, session = time if parse_moment(time) else "", _first_string_field(record, "session", "session_id")
    if prompt := _first_string_field(record, "prompt"):
        return Observation(time, session, PROMPT, mask(prompt[:_LONGEST]), None, line)
    if not (tool := _first_string_field(record, "tool", "tool_name")):
        return None
    tool, given = _TOOLS.get(tool, tool), record.get("input", record.get("tool_input", record))
    if isinstance(given, str):
        given = _salvage_json_fields(given) if given.lstrip().startswith("{") else {"command": given}
    subject = _first_string_field(record, "subject") or mask(subject_of(given)[: _LONGEST * 4])[:_LONGEST]
    output = record.get("output", record.get("response", record.get("tool_response")))
    error = (
        record["error"]
        if isinstance(record.get("error"), str)
        else _error_in_output(output)
        if tool == "Bash"
        else None
    )
    starts = record.get("event") == "tool_start" or record.get("hook_event_name") == "PreToolUse"
    return Observation(time, session, tool, subject, error and brief_error(error), line, starts)


def _error_in_output(output: object) -> str | None:
    """Return a command's output if it shows a failure, or else None. No dialect records the outcome itself."""
    if isinstance(output, str) and output.lstrip().startswith("{"):
        output = _parse_json_object(output) or output.replace("\\n", "\n").replace('":"', "\n").replace('": "', "\n")
    if isinstance(output, dict):
        text = "\n".join(
            filter(None, (_first_string_field(output, key) for key in ("stderr", "error", "stdout", "output")))
        )
        codes = [output[key] for key in ("exit_code", "exitCode", "returncode", "is_error") if key in output]
        if codes or output.get("success") is False:
            return text if any(codes) or not codes else None
        output = text
    return output if isinstance(output, str) and _FAILED.search(output[:5_000]) else None


def _salvage_json_fields(text: str) -> dict[str, Any]:
    """Return what can be read of a JSON object that may be broken or cut short."""
    if (whole := _parse_json_object(text)) is not None:
        return whole
    pieces = {
        key: _parse_json_object(f'{{"value": "{value}"}}') for key, value in reversed(_FIELD.findall(text[:20_000]))
    }
    return {key: piece["value"] for key, piece in pieces.items() if piece}


def _parse_json_object(text: str) -> dict[str, Any] | None:
    try:
        value = json.loads(text.lstrip("\ufeff"), strict=False)
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _first_string_field(record: dict[str, Any], *keys: str) -> str:
    return next((value for key in keys if isinstance(value := record.get(key), str) and value), "")
