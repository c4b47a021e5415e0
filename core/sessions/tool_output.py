"""What a session's tools were given and showed. Lamina keeps none of it, but Claude may quote it in a wrap-up."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path

import msgspec

from lamina.core.sessions import records
from lamina.core.sessions.model import Session, Summary
from lamina.core.sessions.readers import reader_for
from lamina.core.sessions.sources import list_sources
from lamina.core.workspace.workspace import Workspace

_LAST_BYTES = 30_000_000


def tool_output(workspace: Workspace, sessions: Collection[str], last_bytes: int = _LAST_BYTES) -> Iterator[str]:
    """Yield the texts in the calls and results near the end of these sessions' transcripts."""
    for source in list_sources(workspace) if sessions else ():
        yield from _in_transcript(Path(source.path), last_bytes) if source.id in sessions and not source.is_copy else ()


def _in_transcript(transcript: Path, last_bytes: int) -> Iterator[str]:
    """Yield one transcript's texts, except those of Lamina's own tools, which hold the draft."""
    own_calls, reader = set(), reader_for(transcript)(Session(Summary("")))
    with suppress(OSError), reader.open(transcript) as stream:
        stream.seek(max(0, transcript.stat().st_size - last_bytes))
        for record in (record for line, _ in records.lines(stream) for record in reader.records_in(line) or ()):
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
