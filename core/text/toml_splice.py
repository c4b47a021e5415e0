"""Adds a table to a TOML text, or takes one out. Every other line stays as it is, and the result is checked."""

import json
import re
import tomllib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from lamina.core.errors import UserError
from lamina.core.messages import tr


def with_table(text: str, route: Sequence[str], values: Mapping[str, object], name: str) -> str:
    """Return the text with a new table at its end. Its keys must be plain words."""
    lines = [
        f"[{'.'.join(route)}]",
        *(f"{key} = {json.dumps(each, ensure_ascii=False)}" for key, each in values.items()),
    ]
    ending = "\r\n" if "\r\n" in text else "\n"
    gap = "" if not text else ending if text.endswith("\n") else ending * 2
    return _checked(text, text + gap + ending.join([*lines, ""]), route, values, name)


def without_table(text: str, route: Sequence[str], name: str) -> str:
    """Return the text without a table, those inside it, and the blank line before each. Comments stay."""
    kept: list[str] = []
    is_inside = False
    for line in re.findall(r"[^\n]*\n|[^\n]+", text):
        if header := _route_of(line):
            is_inside = header[: len(route)] == list(route)
            if is_inside and kept and not kept[-1].strip():
                kept.pop()
        if not is_inside or not line.strip() or line.lstrip().startswith("#"):
            kept.append(line)
    return _checked(text, "".join(kept), route, None, name)


def _route_of(line: str) -> list[str]:
    """Return the keys in a table's header, or none if the line is no header."""
    route: list[str] = []
    with suppress(tomllib.TOMLDecodeError):
        table = tomllib.loads(line) if line.lstrip().startswith("[") else None
        while isinstance(table, dict) and table:
            [(key, table)] = table.items()
            route.append(key)
    return route


def _checked(before: str, after: str, route: Sequence[str], wanted: object, name: str) -> str:
    """Return the edited text if the table is as wanted and all else is as it was."""
    with suppress(tomllib.TOMLDecodeError):
        old, new = tomllib.loads(before), tomllib.loads(after)
        _take(old, route)
        if _take(new, route) == wanted and old == new:
            return after
    hint = tr("Write [{route}] as tables with headers, then try again.", route=".".join(route[:-1]))
    raise UserError(
        tr("{name} is laid out so that [{route}] cannot be edited by itself.", name=name, route=".".join(route)),
        hint=hint,
    )


def _take(table: dict[str, Any], route: Sequence[str]) -> object:
    """Remove the value on a route, with the tables that held nothing else, and return it."""
    if len(route) == 1 or not isinstance(inner := table.get(route[0]), dict):
        return table.pop(route[0], None) if len(route) == 1 else None
    value = _take(inner, route[1:])
    if not inner:
        del table[route[0]]
    return value
