"""Finds and removes the global lessons that were copied from a note, so that they do not outlive its privacy."""

from collections.abc import Iterable

from lamina.core.changes.staging import Staging
from lamina.core.messages import tr
from lamina.core.privacy.credentials import mask
from lamina.core.text.markdown import Markdown
from lamina.core.text.splice import splice
from lamina.core.text.words import count_words, fingerprint
from lamina.core.workspace.cache_names import RECALL_OF_EVERY_PROJECT

_TELLING_WORDS = 4
"""A line with fewer may well stand in another lesson by chance."""


class GlobalCopies:
    """The global lessons that share a telling line with one of these versions of a note, or have no other line."""

    def __init__(self, pages: Iterable[Markdown]) -> None:
        lines = {line for page in pages for line in (*page.visible_lines(), page.meta.get("title", ""))}
        self._said = {fingerprint(_words_of(form)) for line in lines for form in (line, mask(line))}

    def without(self, text: str) -> str:
        """Return a text of the global lessons without the copies."""
        page = Markdown(text)
        for item in reversed(list(page.items())):
            lines = list(filter(None, map(_words_of, page.lines[item.start : item.stop])))
            shared = [line for line in lines if fingerprint(line) in self._said]
            if shared and (shared == lines or max(map(count_words, shared)) >= _TELLING_WORDS):
                text = splice(text, item.start, item.stop, [])
        return text

    def remove(self, staging: Staging) -> None:
        path, rest = staging.workspace.homes.global_lessons, self._rest(staging)
        if rest is not None:
            staging.write(path, rest)
            staging.tags["wipes"] = sorted({*staging.tags.get("wipes", ()), RECALL_OF_EVERY_PROJECT})

    def report(self, staging: Staging) -> None:
        if self._rest(staging) is not None:
            path = staging.workspace.homes.global_lessons
            staging.warn(
                "duplicate", path, tr("has a copy of the note, which is still recalled unless the note is purged")
            )

    def _rest(self, staging: Staging) -> str | None:
        """Return the global lessons without the copies, or None if they have none."""
        staging.reach(path := staging.workspace.homes.global_lessons)
        return None if (rest := self.without(staging.text(path))) == staging.text(path) else rest


def _words_of(line: str) -> str:
    return line.strip().lstrip("-*+#> ").rstrip("* ")
