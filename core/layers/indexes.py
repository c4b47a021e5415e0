"""The indexes of a folder: Worclaude's `index.json`, and Markdown lists such as MEMORY.md."""

import json
from collections.abc import Callable
from datetime import date
from pathlib import Path
from typing import Any
from urllib.parse import quote

from lamina.core.changes.staging import Staging
from lamina.core.messages import tr
from lamina.core.text.markdown import BULLET, Markdown
from lamina.core.text.splice import carry_over, splice

JSON_INDEX = "index.json"
MARKDOWN_INDEXES = ("MEMORY.md", "INDEX.md", "index.md", "README.md")

Rows = list[dict[str, Any]]


def index_rows(text: str) -> Rows | None:
    """Return the rows of a learnings `index.json`, or None if the text is not one."""
    try:
        rows = json.loads(text)["learnings"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    return rows if isinstance(rows, list) and all(isinstance(row, dict) for row in rows) else None


def edit_rows(staging: Staging, folder: Path, edit: Callable[[Rows], Rows]) -> None:
    """Plan an edit to the rows of a folder's `index.json`, if it has one. Worclaude lists lessons from it."""
    index = folder / JSON_INDEX
    if not staging.exists(index):
        return
    original = staging.text(index)
    if (rows := index_rows(original)) is None:
        staging.warn("unreadable", index, tr("is not a learnings index that Lamina can read, so it is left as it is"))
    elif (content := json.loads(original) | {"learnings": edit(rows)}) != json.loads(original):
        staging.write(index, carry_over(original, json.dumps(content, indent=2, ensure_ascii=False)))


def touch_row(staging: Staging, file: Path, category: str, day: date) -> None:
    """Plan to give a file's row in `index.json` this date, adding the row if it is missing."""

    def with_row_dated(rows: Rows) -> Rows:
        if not any(row.get("file") == file.name for row in rows):
            rows.append({"file": file.name, "category": category})
        return [row | {"created": str(day)} if row.get("file") == file.name else row for row in rows]

    edit_rows(staging, file.parent, with_row_dated)


def drop_from_indexes(staging: Staging, file: Path) -> None:
    edit_rows(staging, file.parent, lambda rows: [row for row in rows if row.get("file") != file.name])
    above = [folder for folder in file.parents[1:] if folder.is_relative_to(staging.workspace.root)]
    beside = [file.parent / name for name in MARKDOWN_INDEXES]
    for index in (*beside, *(folder / name for folder in above for name in MARKDOWN_INDEXES[:2])):
        if index == file or not staging.workspace.holds(index) or not index.is_file() or not staging.exists(index):
            continue
        name = file.relative_to(index.parent).as_posix()
        targets = [f"]({prefix}{each})" for prefix in ("", "./") for each in (name, quote(name))]
        page = Markdown(staging.text(index))
        for number, line in reversed(list(enumerate(page.lines))):
            is_an_entry = line.count("](") == 1 and (BULLET.match(line) or line.startswith("|"))
            if is_an_entry and any(target in line for target in targets):
                staging.write(index, splice(staging.text(index), number, number + 1, []))
