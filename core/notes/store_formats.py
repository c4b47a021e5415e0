"""Reading a vector memory store's export or database. Each store has its own names for the same few things."""

import json
import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any, NamedTuple

from lamina.core import limits
from lamina.core.errors import UserError
from lamina.core.messages import tr
from lamina.core.notes.store_database import records_in_database
from lamina.core.text.dates.parse import find_date
from lamina.core.text.decoding import decode
from lamina.core.text.display import one_line

_LISTS = ("memories", "results", "result", "data", "items", "entries", "records", "points", "matches", "documents")
_NESTED = ("metadata", "payload", "meta", "properties")
_TEXT = ("content", "text", "memory", "document", "page_content", "pageContent", "body", "data", "fact", "value")
_TAGS = ("tags", "tags_str", "categories", "labels", "tag")
_DATES = ("created_at_iso", "created_at", "createdAt", "created", "date", "timestamp", "time", "updated_at")
_MILLISECONDS_FROM = 10**11
_SQLITE = b"SQLite format 3\0"
_DATABASE_SUFFIXES = (".db", ".sqlite", ".sqlite3")


class Memo(NamedTuple):
    """One record of a store's export."""

    number: int
    text: str
    """Empty where the record has none."""
    tags: tuple[str, ...] = ()
    day: date | None = None
    title: str = ""
    type: str = ""
    sensitivities: tuple[str, ...] = ()


def read_export_file(path: Path) -> list[Memo]:
    """Read the memories in a store's JSON export, or in the MCP memory service's database."""
    if path.is_file():
        with path.open("rb") as file:
            head = file.read(len(_SQLITE))
        if head == _SQLITE or (path.suffix.lower() in _DATABASE_SUFFIXES and head.lstrip()[:1] not in (b"[", b"{")):
            return _read_database(path, path.name)
    if not path.is_file() or path.stat().st_size > limits.STORE_EXPORT_BYTES:
        raise UserError(
            tr(
                "{name} is not a file of up to {store_export_bytes}.",
                name=path.name,
                store_export_bytes=limits.in_megabytes(limits.STORE_EXPORT_BYTES),
            )
        )
    return read_export(path.read_bytes(), path.name)


def read_export(content: bytes, name: str) -> list[Memo]:
    """Read the memories in the bytes of an export or a database."""
    if content.startswith(_SQLITE):
        return _read_database(content, name)
    if (decoded := decode(content)).problem:
        raise UserError(f"{name} {decoded.problem}.")
    return _read_json(decoded.text, name)


def _read_database(source: Path | bytes, name: str) -> list[Memo]:
    if not (records := records_in_database(source, name)):
        raise UserError(tr("{name} holds no memories, or only deleted ones.", name=name))
    return [_memo_from_record(number, record) for number, record in enumerate(records, 1)]


def _read_json(text: str, name: str) -> list[Memo]:
    """Parse a store's export: a list of records, an object that holds one, Chroma's columns, or one per line."""
    try:
        records = _records_in_json(json.loads(text))
    except (ValueError, RecursionError) as whole:
        try:
            records = [json.loads(line) for line in text.split("\n") if line.strip()]
        except (ValueError, RecursionError):
            raise UserError(tr("{name} is not valid JSON ({whole}).", name=name, whole=whole)) from None
    memos = [_memo_from_record(number, record) for number, record in enumerate(records, 1)]
    if not any(memo.text for memo in memos):
        hint = tr("Each record needs its text under one of: {text}.", text=", ".join(_TEXT[:5]))
        raise UserError(tr("{name} holds no memories that Lamina can read.", name=name), hint=hint)
    return memos


def _records_in_json(loaded: Any) -> list[Any]:
    if not isinstance(loaded, dict):
        return loaded if isinstance(loaded, list) else []
    texts, details = loaded.get("documents"), loaded.get("metadatas")
    if isinstance(texts, list) and isinstance(details, list) and len(texts) == len(details):
        return [{"text": text, "metadata": about} for text, about in zip(texts, details, strict=True)]
    if inner := next((loaded[key] for key in _LISTS if loaded.get(key) and isinstance(loaded[key], list | dict)), None):
        return _records_in_json(inner)
    by_id = all(isinstance(value, dict) for value in loaded.values())
    return list(loaded.values()) if by_id else [loaded]


def _memo_from_record(number: int, record: Any) -> Memo:
    if not isinstance(record, dict):
        return Memo(number, _without_lone_surrogates(record.strip()) if isinstance(record, str) else "")
    places = [record, *(inner for key in _NESTED if isinstance(inner := _decode_if_json(record.get(key)), dict))]

    def values(*keys: str) -> Iterator[Any]:
        return (place[key] for key in keys for place in places if place.get(key) not in (None, "", []))

    def first_string(*keys: str) -> str:
        return next((_without_lone_surrogates(each.strip()) for each in values(*keys) if isinstance(each, str)), "")

    distinct = dict.fromkeys(filter(None, (one_line(str(tag)) for each in values(*_TAGS) for tag in _parse_tags(each))))
    day = next(filter(None, map(_parse_day, values(*_DATES))), None)
    levels = tuple(str(each).strip() for each in values("sensitivity"))
    return Memo(
        number,
        first_string(*_TEXT),
        tuple(distinct),
        day,
        first_string("title"),
        first_string("memory_type", "type"),
        levels,
    )


def _parse_tags(value: Any) -> list[Any]:
    tags = _decode_if_json(value)
    return tags.split(",") if isinstance(tags, str) else tags if isinstance(tags, list) else []


def _without_lone_surrogates(text: str) -> str:
    """Replace each half of an emoji that a store cut in two, which no file can hold."""
    return re.sub("[\ud800-\udfff]", "\ufffd", text)


def _decode_if_json(value: Any) -> Any:
    """Decode a list or object that a database kept as JSON text. Return anything else as it is."""
    with suppress(ValueError, RecursionError):
        return json.loads(value) if isinstance(value, str) and value[:1] in ("[", "{") else value
    return value


def _parse_day(value: Any) -> date | None:
    if isinstance(value, str) and (stated := find_date(value)):
        return stated
    with suppress(ValueError, TypeError, OverflowError, OSError):
        seconds = float(value) / (1000 if float(value) > _MILLISECONDS_FROM else 1)
        return datetime.fromtimestamp(seconds, UTC).date() if seconds > 10**8 else None
    return None
