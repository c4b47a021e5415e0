"""Reads frontmatter. A header is never written back: an edit splices around it."""

import json
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from lamina.core import limits
from lamina.core.messages import tr
from lamina.core.text.regex import regex

_KEY = regex(r"""["']?([^\W\d][\w.-]*+)["']?\s*+:(?:\s++(.*))?$""")
_CONTINUATION = regex(r"\s|-\s|#|$|[\]}]")
# Text that YAML would cut or refuse: `Fix #12`, `To do:`, `- none`, `C:\t`.
_MISREAD_VALUE = regex(r"""(?![\s"'\[{|>&*!%@`])(?!.*: )(?:.*\s#.*|.*:|[-?](?:\s.*)?|[,#\]}].*|.*\t.*)""")
_NOT_IN_YAML = regex("[\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
_WELL_KNOWN_KEYS = {"title", "name", "description", "sensitivity", "tags", "created", "type", "layer"}
_COMMENT = regex(r"(?:^|\s)#(?:\s.*|$)")
_QUOTED_AND_A_COMMENT = regex(r"""("(?:[^"\\]|\\.)*+"|'[^']*+')\s++#""")


@dataclass(frozen=True)
class Header:
    """One frontmatter block. `start` and `stop` are line indexes and include both `---` lines."""

    start: int
    stop: int
    lines: tuple[str, ...]

    @property
    def values(self) -> Mapping[str, str]:
        """Every value as text, under its key in lower case. Keys under `metadata` count as top-level."""
        return self._parsed[0]

    @property
    def problem(self) -> str:
        return self._parsed[1]

    @cached_property
    def _parsed(self) -> tuple[dict[str, str], str]:
        """Return the values, and the problem if the header is broken and was read line by line."""
        from lamina.core.text.yaml import BadYaml, parse_yaml  # slow to load, and many files have no header

        try:
            return _flattened(parse_yaml("\n".join(map(_as_meant, self.lines)))), ""
        except BadYaml as error:
            return _line_by_line(list(map(_as_meant, self.lines))), tr(
                "its frontmatter {error}; it was read line by line", error=error
            )


def header_at(lines: Sequence[str], start: int) -> Header | None:
    """Return the header that opens at this `---` line, or None if the line is only a rule."""
    body: list[str] = []
    for line in lines[start + 1 : start + limits.HEADER_LINES]:
        if line.rstrip() in ("---", "..."):
            return Header(start, start + len(body) + 2, tuple(body)) if _is_header(body, start == 0) else None
        if not body and start > 0 and not _KEY.match(line):
            return None
        body.append(line)
    return None


def opens_unclosed(lines: Sequence[str]) -> bool:
    """True if the text starts a header, whether or not it ever closes."""
    return len(lines) > 1 and lines[0].rstrip() == "---" and _is_header(lines[1:2], True)


def header_lines(values: Mapping[str, str]) -> list[str]:
    """Return the lines of a new header, with values quoted only where YAML would misread them."""
    return ["---", *(f"{key}: {_quoted(value)}" for key, value in values.items()), "---"]


def _quoted(value: str) -> str:
    """Return a value as YAML, in quotes if it needs them."""
    if re.fullmatch(r"\w[\w .,/-]*", value):
        return value
    return _NOT_IN_YAML.sub(lambda each: f"\\u{ord(each[0]):04x}", json.dumps(value, ensure_ascii=False))


def _is_header(body: Sequence[str], at_top: bool) -> bool:
    """True if the lines between two rules are keys and values rather than prose."""
    matches = list(map(_KEY.match, body))
    keys = [match[1] for match in matches if match]
    prose = sum(not _CONTINUATION.match(line) for line, match in zip(body, matches, strict=True) if not match)
    if prose > (len(keys) // 2 if at_top else 0):
        return False
    # `Note: x` and `Date: x` between two rules are prose; real headers use lower case.
    return any(key[0].islower() or key.lower() in _WELL_KNOWN_KEYS for key in keys)


def _as_meant(line: str) -> str:
    """Return a typed line in a form that YAML reads as its writer meant it."""
    # A header copied from a web page has no-break spaces, and YAML takes no tab even on an empty line.
    line = line.replace("\xa0", " ") if line.strip() else ""
    if (match := _KEY.match(line)) and _MISREAD_VALUE.fullmatch(value := _COMMENT.sub("", match[2] or "").strip()):
        return f"{match[1]}: {_quoted(value)}"
    return line


def _line_by_line(lines: Sequence[str]) -> dict[str, str]:
    """Read the keys and values of a header that is not valid YAML."""
    values: dict[str, str] = {}
    key = ""
    for line in lines:
        if match := _KEY.match(line.strip() if key == "metadata" else line):
            values[match[1].lower()] = _unquoted((match[2] or "").strip())
            key = key if line[0].isspace() else match[1].lower()
        elif key and line.strip() and not line.startswith("#"):
            values[key] = f"{values[key]} {line.strip()}".strip()
    return values


def _unquoted(value: str) -> str:
    """Return a value without its quotes or comment."""
    if "#" in value and (commented := _QUOTED_AND_A_COMMENT.match(value)):
        value = commented[1]
    if len(value) < 2 or value[0] != value[-1] or value[0] not in "\"'":
        return re.sub(r"^[|>][+-]?$", "", _COMMENT.sub("", value).strip())
    if "\\" in value:
        with suppress(ValueError):  # as `_quoted` wrote it
            return str(json.loads(value))
    return value[1:-1]


def _flattened(loaded: Mapping[str, object]) -> dict[str, str]:
    """Return every value as text under its lower-case key, with those under `metadata` at the top."""
    nested = loaded.get("metadata")
    merged = {**(nested if isinstance(nested, dict) else {}), **loaded}
    return {str(key).lower().strip("\"'"): _as_text(value) for key, value in merged.items()}


def _as_text(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_as_text, value))
    if isinstance(value, dict):
        return ", ".join(f"{key}: {_as_text(item)}" for key, item in value.items())
    return str(value).strip()
