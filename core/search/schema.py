"""The fields of the index, and the marks that both a row and a query use."""

import tantivy

PAIRS = ("name_pairs", "title_pairs", "path_pairs")
"""The fields of a file's first row by which an abbreviation finds it."""
EVERY_ROW = "row"
OPENING = "opening"
"""Marks the first row of a unit."""
IS, TO = "is:", "to:"
"""In `links`, these open a name of the note, and the target of a link."""
WEIGHT_SCALE = 4
"""tantivy multiplies a score by log2(2 + weight), which is never under 1, so standings are stored this much larger."""


def _build_schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("path", stored=True, tokenizer_name="raw", index_option="basic")
    # `marks` has a row's layer, standing and dates.
    for name in ("marks", *PAIRS):
        builder.add_text_field(name, tokenizer_name="whitespace", index_option="basic")
    builder.add_text_field("links", stored=True, tokenizer_name="whitespace", index_option="basic")
    builder.add_text_field("words", tokenizer_name="words", index_option="basic")
    builder.add_text_field("stems", tokenizer_name="stems")
    builder.add_text_field("name", tokenizer_name="stems", index_option="basic")
    for name in ("text", "about"):
        builder.add_bytes_field(name, stored=True)
    builder.add_unsigned_field("line", stored=True)
    for name in ("unit", "digest"):
        builder.add_unsigned_field(name, fast=True, indexed=True)
    builder.add_unsigned_field("day", fast=True)
    builder.add_float_field("weight", fast=True)
    return builder.build()


SCHEMA = _build_schema()
