"""Converts Jupyter notebooks to Markdown: their text, their code, and what it printed."""

import json
import re
from collections.abc import Iterator
from typing import Any

from lamina.core.convert.converted import Unconvertible, fenced
from lamina.core.messages import tr
from lamina.core.text.decoding import decode

_OUTPUT_LINES = 40
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_EMBEDDED_PICTURE = re.compile(r"!\[([^\[\]]*)\]\((?:data|attachment):[^)]*\)")


def convert_notebook(content: bytes) -> str:
    try:
        notebook = json.loads(decode(content).text)
        about = notebook.get("metadata", {})
        language = about.get("language_info", {}).get("name") or about.get("kernelspec", {}).get("language") or "python"
        cells = notebook["cells"] if "cells" in notebook else notebook["worksheets"][0]["cells"]
        blocks = [
            block for cell in cells for block in _cell_as_markdown(cell, re.sub(r"[^\w+#]", "", language)) if block
        ]
    except (ValueError, LookupError, AttributeError, TypeError):
        raise Unconvertible(tr("it is a broken notebook")) from None
    if not blocks:
        raise Unconvertible(tr("it has no text"))
    return "\n\n".join(blocks) + "\n"


def _cell_as_markdown(cell: Any, language: str) -> Iterator[str]:
    source = _as_one_string(cell.get("source") or cell.get("input") or "").strip("\n")
    if cell.get("cell_type") != "code":
        yield _EMBEDDED_PICTURE.sub(r"[\1]", source)
    elif source.strip():
        yield fenced(source, language)
        lines = _COLOUR.sub("", "\n".join(filter(None, map(_output_text, cell.get("outputs", ()))))).splitlines()
        cut = [f"… {len(lines) - _OUTPUT_LINES:,} more lines"] if len(lines) > _OUTPUT_LINES else []
        yield fenced("\n".join([*lines[:_OUTPUT_LINES], *cut]), "output") if lines else ""


def _output_text(output: Any) -> str:
    if "ename" in output:
        return f"{output['ename']}: {output.get('evalue', '')}"
    return _as_one_string(output.get("text") or output.get("data", {}).get("text/plain") or "").rstrip("\n")


def _as_one_string(source: Any) -> str:
    return source if isinstance(source, str) else "".join(source)
