"""What a session's tools were given and showed. Lamina keeps none of it, but Claude may quote it in a wrap-up."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from lamina.core.sessions import records

_LAST_BYTES = 30_000_000


def tool_output(transcript: Path) -> Iterator[str]:
    """Yield the texts in the calls and results near a transcript's end, except Lamina's own, which hold the draft."""
    own_calls = set()
    with suppress(OSError), transcript.open("rb") as stream:
        stream.seek(max(0, transcript.stat().st_size - _LAST_BYTES))
        for record in (record for line, _ in records.lines(stream) for record in records.parse(line) or ()):
            content = record.message.content if record.message and record.type in ("user", "assistant") else None
            for part in content if isinstance(content, list) else ():
                if "lamina__" in part.name:
                    own_calls.add(part.id)
                elif part.tool_use_id not in own_calls:
                    with suppress(msgspec.MsgspecError, ValueError, RecursionError):
                        yield from _texts_in([msgspec.json.decode(raw) for raw in (part.input, part.content)])


def _texts_in(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for each in value:
            yield from _texts_in(each)
    elif isinstance(value, dict) and value.get("type") not in ("image", "document"):
        yield from _texts_in(list(value.values()))
