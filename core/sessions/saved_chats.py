"""A chat that was saved as text, with whichever speaker labels its source used."""

import hashlib
import re
from datetime import datetime, time
from pathlib import Path

from lamina.core import limits
from lamina.core.errors import UserError
from lamina.core.messages import tr
from lamina.core.privacy.credentials import mask
from lamina.core.privacy.sensitivity import sensitivity_of
from lamina.core.sessions.model import Exchange, Session, Summary
from lamina.core.sessions.reader import in_utc
from lamina.core.text.dates.parse import find_date
from lamina.core.text.decoding import decode
from lamina.core.text.markdown import Markdown
from lamina.core.text.oversize import excess
from lamina.core.text.regex import regex

_SPEAKER = regex(
    r"[#*\s\[]*(?:(?P<human>human|user|you|me|prompt|usuario|usuaria|humano|yo|tú)|assistant|claude|chatgpt|gemini|ai|response|asistente)"
    r"(?: said| dijo)?(?: ?\([^()]{1,40}\))?(?:[*\]]*:[*\s]*|[*\]\s]*$)",
    re.IGNORECASE,
)
# What Claude Code's own /export writes.
_TERMINAL_SPEAKER = regex(r"(?:(?P<human>[>❯])|[⏺●]) ")
_UNLABELLED_LINES = 40


def saved_chat(path: Path) -> Session:
    """Read a chat that was saved as text into a session."""
    with path.open("rb") as file:
        decoded = decode(file.read(limits.FILE_BYTES))
    if beyond := excess(path.stat().st_size, decoded.text):
        raise UserError(beyond)
    if decoded.binary:
        raise UserError(tr("is not a transcript, a claude.ai export or text"))
    page = Markdown(mask(decoded.text.encode("utf-8", "replace").decode()))
    day = find_date(path.name) or find_date(page.text[:300])
    moment = datetime.combine(day, time(12)) if day else datetime.fromtimestamp(path.stat().st_mtime)
    messages = _split_messages(page)
    # Named by how it starts, so that a longer save of the same chat adds to the first.
    opening = f"{path.name}\0{messages[0][2][:60] if messages else ''}"
    name = f"chat-{hashlib.sha256(opening.encode('utf-8', 'replace')).hexdigest()[:12]}"
    session = Session(Summary(name, "chat"))
    tag = sensitivity_of(page)
    for line, is_human, text in messages:
        if is_human or not session.blocks or is_human is None:
            exchange = Exchange(
                f"{name}-{line}", in_utc(moment.astimezone().isoformat()), line, is_prompt=bool(is_human)
            )
            exchange.tag = tag.name if tag.is_restricted else ""
            session.blocks.append(exchange)
        if is_human:
            session.blocks[-1].prompt = text
        else:
            session.blocks[-1].replies.append(text)
    session.summarise()
    return session


def _split_messages(page: Markdown) -> list[tuple[int, bool | None, str]]:
    """Split a chat into messages: each one's line, whether the person spoke (None if unknown), and its text."""
    speaker = _TERMINAL_SPEAKER if any(line.startswith(("⏺ ", "● ")) for line in page.lines) else _SPEAKER
    messages: list[tuple[int, bool | None, list[str]]] = []
    for index, line in enumerate(page.lines):
        if not page.is_fenced(index) and (label := speaker.match(line)):
            messages.append((index + 1, bool(label["human"]), [line[label.end() :]]))
        elif not messages or (
            messages[-1][1] is None and len(messages[-1][2]) > _UNLABELLED_LINES and not line.strip()
        ):
            messages.append((index + 1, None, [line]))
        else:
            messages[-1][2].append(line)
    return [(line, who, text) for line, who, lines in messages if (text := "\n".join(lines).strip())]
