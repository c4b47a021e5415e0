"""What the index holds: one row per passage. A `unit` is what becomes one hit: a file, or a block of a session."""

import zlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

import tantivy

from lamina.core.layers.document import Document
from lamina.core.privacy.credentials import mask
from lamina.core.search.analysis import for_stemming, prepared
from lamina.core.search.passages import Passage, passages, slices
from lamina.core.text.language import detect, looks_spanish
from lamina.core.workspace.layer import Layer

if TYPE_CHECKING:
    from lamina.core.sessions.model import Block

SESSION_PREFIX = "session:"


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    for name in ("path", "layer"):
        builder.add_text_field(name, stored=True, tokenizer_name="raw", index_option="basic")
    builder.add_text_field("words", tokenizer_name="words", index_option="basic")
    builder.add_text_field("stems", tokenizer_name="stems")
    builder.add_text_field("name", tokenizer_name="stems", index_option="freq")
    for name in ("title", "text", "about"):
        builder.add_bytes_field(name, stored=True)
    builder.add_unsigned_field("line", stored=True)
    builder.add_unsigned_field("unit", fast=True, indexed=True)
    return builder.build()


SCHEMA = _schema()


def file_rows(document: Document, unit: int) -> Iterator[tantivy.Document]:
    page, title = document.page, mask(document.title)
    masked = mask("\n".join(page.lines))
    language = detect(masked) or "en"
    folder = document.path.parent.name if document.path.stem == "SKILL" else ""
    name = prepared(f"{title} {document.path.stem} {folder}", for_index=True)
    for position, passage in enumerate(
        list(passages(page, masked.split("\n") if page.lines else [])) or [Passage(1, "", title)]
    ):
        own_heading = passage.text.lstrip("# \t").startswith(passage.heading)
        text = prepared(passage.text if own_heading else f"{passage.heading}\n{passage.text}", for_index=True)
        row = _row(encodable(document.name), document.layer, unit, passage.line, passage.text, text, language)
        row.add_bytes("title", encodable(title).encode())
        if position == 0:
            row.add_text("words", name)
            row.add_text("name", for_stemming(" ".join(dict.fromkeys(name.lower().split())), language))
        yield row


def block_rows(session_id: str, number: int, block: "Block", unit: int) -> Iterator[tantivy.Document]:
    """A block's rows are numbered slices of its text, so that a hit can put it together again word for word."""
    text, path = block.text, SESSION_PREFIX + session_id
    language = "es" if looks_spanish(text) else "en"
    # The same block in a resumed or forked session has the same key.
    key = f"{block.id}/{zlib.crc32(block.prompt.encode())}"
    about = f"{number}\t{block.line}\t{block.time}\t{key}".encode()
    for position, piece in enumerate(slices(text)):
        searched = piece if position else f"{piece}\n{' '.join(block.files[:20])}"
        row = _row(path, Layer.SESSIONS, unit, position, piece, prepared(searched, for_index=True), language)
        row.add_bytes("about", about)
        yield row


def encodable(text: str) -> str:
    """Without the lone surrogates that stand for undecodable bytes."""
    return text if text.isascii() else text.encode("utf-8", "replace").decode()


def _row(path: str, layer: Layer, unit: int, line: int, shown: str, searched: str, language: str) -> tantivy.Document:
    row = tantivy.Document()
    row.add_text("path", path)
    row.add_text("layer", layer.value)
    row.add_text("words", searched)
    row.add_text("stems", for_stemming(searched, language))
    row.add_bytes("text", shown.encode("utf-8", "replace"))
    row.add_unsigned("line", line)
    row.add_unsigned("unit", unit)
    return row
