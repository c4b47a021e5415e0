"""Reading frontmatter. Headers are never written back: an edit splices around them."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from lamina.core import limits
from lamina.core.text.regex import regex

_KEY = regex(r"""["']?([^\W\d][\w.-]*+)["']?\s*+:(?:\s++(.*))?$""")
_CONTINUATION = regex(r"\s|-\s|#|$|[\]}]")
_PLAIN_VALUE = regex(r"""(?:[^\s"'\[{|>&*!%@`](?:(?!: ).)*+|"[^"\\]*"|'[^']*')?""")
_NOT_IN_YAML = regex("[\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")
_WELL_KNOWN_KEYS = {"title", "name", "description", "sensitivity", "tags", "created", "type", "layer"}
# `Fix #12` is a title, though YAML would end it at the `#`.
_COMMENT = regex(r"(?:^|\s)#(?:\s.*|$)")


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
        lines = [line.replace("\xa0", " ") for line in self.lines]  # as in a header copied from a web page
        # Most headers are plain `key: value` lines, and importing YAML would delay the first paint.
        if all(_is_plain(line) for line in lines):
            return _line_by_line(lines), ""
        try:
            return _as_yaml("\n".join(lines)), ""
        except ValueError as error:
            return _line_by_line(lines), f"its frontmatter {error}; it was read line by line"


def header_at(lines: Sequence[str], start: int) -> Header | None:
    """The block that opens at this `---` line, unless the line is a rule and prose follows it."""
    body: list[str] = []
    for line in lines[start + 1 : start + limits.HEADER_LINES]:
        if line.rstrip() in ("---", "..."):
            return Header(start, start + len(body) + 2, tuple(body)) if _is_header(body, start == 0) else None
        if not body and start > 0 and not _KEY.match(line):
            return None
        body.append(line)
    return None


def opens_unclosed(lines: Sequence[str]) -> bool:
    return len(lines) > 1 and lines[0].rstrip() == "---" and _is_header(lines[1:2], True)


def header_lines(values: Mapping[str, str]) -> list[str]:
    """A new header, with values quoted only where YAML would misread them."""
    return ["---", *(f"{key}: {_quoted(value)}" for key, value in values.items()), "---"]


def yaml_excess(source: str) -> str:
    """Which limit this YAML is beyond, found without building it; empty if none. Raises what the parser raises."""
    import yaml

    if len(source) > limits.HEADER_CHARACTERS:
        return f"has over {limits.HEADER_CHARACTERS:,} characters"
    depth = 0
    for event in yaml.parse(source, yaml.BaseLoader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if isinstance(event, yaml.AliasEvent):
            return f"has a YAML alias (*{event.anchor}), which Lamina does not expand"
        if depth > limits.DATA_DEPTH:
            return f"is nested over {limits.DATA_DEPTH} levels deep"
    return ""


def _quoted(value: str) -> str:
    if re.fullmatch(r"\w[\w .,/-]*", value):
        return value
    return _NOT_IN_YAML.sub(lambda each: f"\\u{ord(each[0]):04x}", json.dumps(value, ensure_ascii=False))


def _is_header(body: Sequence[str], at_top: bool) -> bool:
    keys = [match[1] for line in body if (match := _KEY.match(line))]
    prose = sum(not _KEY.match(line) and not _CONTINUATION.match(line) for line in body)
    if prose > (len(keys) // 2 if at_top else 0):
        return False
    # `Note: x` and `Date: x` between two rules are prose; real headers use lower case.
    return any(key[0].islower() or key.lower() in _WELL_KNOWN_KEYS for key in keys)


def _is_plain(line: str) -> bool:
    match = _KEY.match(line)
    return bool(match and _PLAIN_VALUE.fullmatch((match[2] or "").strip())) or not line.strip()


def _line_by_line(lines: Sequence[str]) -> dict[str, str]:
    values: dict[str, str] = {}
    key = ""
    for line in lines:
        if match := _KEY.match(line.strip() if key == "metadata" else line):
            value = (match[2] or "").strip()
            quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "\"'"
            values[match[1].lower()] = (
                value[1:-1] if quoted else re.sub(r"^[|>][+-]?$", "", _COMMENT.sub("", value).strip())
            )
            key = key if line[0].isspace() else match[1].lower()
        elif key and line.strip() and not line.startswith("#"):
            values[key] = f"{values[key]} {line.strip()}".strip()
    return values


def _as_yaml(source: str) -> dict[str, str]:
    import yaml
    from frontmatter.default_handlers import YAMLHandler

    try:
        if excess := yaml_excess(source):
            raise ValueError(excess)
        loaded = YAMLHandler().load(source, Loader=yaml.BaseLoader)  # BaseLoader keeps `no` and `1.10` as text
    except yaml.YAMLError as error:
        raise ValueError(f"is not valid YAML ({getattr(error, 'problem', None) or 'unreadable'})") from error
    if not isinstance(loaded, dict):
        raise ValueError("is not a list of keys")
    nested = loaded.get("metadata")
    merged = {**(nested if isinstance(nested, dict) else {}), **loaded}
    return {str(key).lower().strip("\"'"): _as_text(value) for key, value in merged.items()}


def _as_text(value: object) -> str:
    if isinstance(value, list):
        return ", ".join(map(_as_text, value))
    if isinstance(value, dict):
        return ", ".join(f"{key}: {_as_text(item)}" for key, item in value.items())
    return str(value).strip()
