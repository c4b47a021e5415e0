"""Changes that keep an input's shape. Coverage cannot see into a pattern or a JSON decoder."""

import json
from random import Random
from typing import Any

SEPARATOR = "\x1e"
"""Stands between the texts of a target that takes several."""

_PIECES = (
    *("\n", "\n\n", "\r\n", "\r", " ", "  ", "\t", "\xa0", "\u2028", "\x0c", "\x85", "\ufeff", "\0", SEPARATOR),
    *("---\n", "...\n", "===\n", "# ", "## ", "### ", "- ", "1. ", "- [x] ", "> ", "| ", "```\n", "~~~\n", "~~"),
    *("<!--", "-->", "**", "`", "[[", "]]", "](", "(", ")", "[", "]", "{", "}", "<", ">", '"', "'", "\\", "#", " # "),
    *(": ", ":", ", ", "&a ", "*a", "!!", "? ", "|", "@", "%", "/", "..", ".md", "*", "&&", ";", "$(", "<<EOF\n"),
    *("<<<<<<< a\n", "||||||| b\n", "=======\n", ">>>>>>> c\n", "[LEARN] ", "[LEARN:a] ", "**Rule:** ", "Human: "),
    *("**Done:**\n", "title: ", r"\ud83d"),
    *("[SUPERSEDED 2026-03-01] ", "sensitivity: PRIVATE\n", "metadata:\n", "## Next\n", "## Session 3\n"),
    *("2026-03-01", "0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "31 de mayo", "9" * 20, "0", "²", "٣"),
    *("yesterday", "last week", " days ago", "hace ", "in ", " years", "since:", "layer:", "path:", "before:"),
    *("İ", "ß", "ſ", "K", "é", "e\u0301", "漢字", "：", "😀"),
)  # fmt: skip
_VALUES = (None, True, 0, -1, 1.5, 10**30, 1e308, "", " ", "\0", "\ud83d", "../x.md", [], [[]], [None], {}, {"a": {}})


def mutated(data: bytes, seed: int) -> bytes:
    random, lines = Random(seed), data.decode("utf-8", "replace").split("\n")
    at, action = random.randrange(len(lines)), random.random()
    line = lines[at]
    if action < 0.1:
        lines.insert(random.randrange(len(lines)), line)
    elif action < 0.2:
        del lines[at]
    elif action < 0.9 and (value := _json_in(line)) is not None:
        lines[at] = json.dumps(_with_one_change(value, random))
    else:
        lines[at] = _with_a_piece(line, random)
    return "\n".join(lines).encode()


def _with_a_piece(text: str, random: Random) -> str:
    at = random.choice((0, len(text), random.randint(0, len(text))))
    return text[:at] + random.choice(_PIECES) + text[at + random.choice((0, 0, 1, 10)) :]


def _json_in(line: str) -> Any:
    try:
        return json.loads(line) if line.startswith(("{", "[")) else None
    except (ValueError, RecursionError):
        return None


def _with_one_change(value: Any, random: Random) -> Any:
    if isinstance(value, dict | list) and value and random.random() < 0.9:
        key = random.choice(list(value) if isinstance(value, dict) else range(len(value)))
        if random.random() < 0.1:
            del value[key]
        else:
            value[key] = _with_one_change(value[key], random)
        return value
    return _with_a_piece(value, random) if isinstance(value, str) and random.random() < 0.6 else random.choice(_VALUES)
