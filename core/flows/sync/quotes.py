"""An index of notes quotes each of them, so its line must go when a note becomes private or is withdrawn."""

import posixpath
from collections.abc import Collection

from lamina.core.text.decoding import decode
from lamina.core.text.links import links_in
from lamina.core.text.markdown import BULLET, Markdown
from lamina.core.text.splice import splice

_INDEXES = ("memory.md", "index.md", "_index.md")


def without_entries(name: str, content: bytes | None, closed: Collection[str]) -> bytes | None:
    """The other machine may have reworded such a line, or listed its own copy again."""
    folder, file_name = posixpath.split(name)
    if not closed or content is None or file_name.lower() not in _INDEXES:
        return content
    text, encoding, problem, _ = decode(content)
    page = Markdown(text)
    about = {link.line for link in links_in(page) if posixpath.normpath(posixpath.join(folder, link.name)) in closed}
    for line in sorted(about, reverse=True):
        if BULLET.match(page.lines[line - 1]) and page.lines[line - 1].count("](") == 1:
            text = splice(text, line - 1, line, [])
    return content if problem or not about else encoding.encode(text)
