"""Merging JSON, JSON Lines and TOML by their keys and rows, so that the result always parses."""

import json
from typing import Any, NamedTuple

from lamina.core.text.regex import regex
from lamina.core.text.splice import carry_over, split_lines
from lamina.core.text.toml import parse_toml

_ABSENT: Any = object()
_MOMENT = regex(r"\d{4}-\d\d-\d\d[\d:TZ+. -]*")
_ROW_NAMES = ("file", "shelf", "id", "name")


class MergedRecord(NamedTuple):
    """The text of a merged JSON or TOML file."""

    text: str
    is_disputed: bool
    """Both sides changed one value. The text has this machine's."""


def merge_records(name: str, base: str | None, here: str, there: str) -> MergedRecord | None:
    """Merge two versions of a JSON, JSON Lines or TOML file by key. Return None if a side does not parse."""
    disputed: list[object] = []
    if name.endswith(".json") and any('}\n{"' in side for side in (here, there)):
        name += "l"  # the graph's older name, with the same lines
    try:
        old, ours, theirs = (_parse_by_suffix(name, text) if text else _ABSENT for text in (base, here, there))
        if _ABSENT in (ours, theirs):
            return None
        text = _serialise_like_original(name, here, _merge_values(old, ours, theirs, disputed))
    except (ValueError, RecursionError):
        return None
    return MergedRecord(text, bool(disputed))


def _parse_by_suffix(name: str, text: str) -> Any:
    if name.endswith(".jsonl"):
        return [json.loads(line) for line in split_lines(text) if line.strip()]
    return parse_toml(text) if name.endswith(".toml") else json.loads(text)


def _serialise_like_original(name: str, original: str, value: Any) -> str:
    if name.endswith(".jsonl"):
        rows = (json.dumps(row, ensure_ascii=False, separators=(",", ":")) for row in value)
        return carry_over(original, "\n".join(rows))
    if not name.endswith(".toml"):
        return carry_over(original, json.dumps(value, indent=2, ensure_ascii=False))
    import tomlkit

    document = tomlkit.parse(original)
    _update_toml_table(document, value)
    if parse_toml(text := tomlkit.dumps(document)) == value:
        return text
    return tomlkit.dumps(value)  # a table added under a dotted key would swallow the keys after it


def _update_toml_table(table: Any, wanted: dict[str, Any]) -> None:
    """Give a TOML table the wanted values in place, which keeps the comments."""
    for key in [key for key in table if key not in wanted]:
        del table[key]
    for key, value in wanted.items():
        if isinstance(value, dict) and isinstance(table.get(key), dict):
            _update_toml_table(table[key], value)
        elif table.get(key) != value:
            table[key] = value


def _merge_values(base: Any, here: Any, there: Any, disputed: list[object]) -> Any:
    if there in (base, here):
        return here
    if here == base:
        return there
    if _ABSENT in (here, there):
        return there if here is _ABSENT else here
    if isinstance(here, dict) and isinstance(there, dict):
        was = base if isinstance(base, dict) else {}
        values = {
            key: _merge_values(was.get(key, _ABSENT), here.get(key, _ABSENT), there.get(key, _ABSENT), disputed)
            for key in there | here
        }
        return {key: value for key, value in values.items() if value is not _ABSENT}
    if isinstance(here, list) and isinstance(there, list):
        old, ours, theirs = ({_identity(row): row for row in side} for side in (_as_list(base), here, there))
        return list(_merge_values(old, ours, theirs, disputed).values())
    if all(isinstance(side, str) and _MOMENT.fullmatch(side) for side in (here, there)):
        return max(here, there)
    disputed.append(here)
    return here


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _identity(row: Any) -> str:
    """Return the key by which rows are matched: a row's name, or all of it if it has none or is a queued action."""
    named = [key for key in _ROW_NAMES if key in row] if isinstance(row, dict) and "action" not in row else []
    return json.dumps({key: row[key] for key in named[:1]} or row, sort_keys=True, default=str)
