"""The text of an index of notes. Lamina rewrites the entries of its own, and only adds to anyone else's."""

import os
from collections.abc import Collection, Iterator
from datetime import date
from pathlib import Path
from urllib.parse import quote, unquote

from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.cards import Card
from lamina.core.layers.notes.link_targets import link_targets_of
from lamina.core.layers.notes.places import INDEX_MARK, in_the_project
from lamina.core.limits import INDEX_BYTES, INDEX_LINES
from lamina.core.privacy.policy import Exit, may_leave, release
from lamina.core.text.decoding import size_of
from lamina.core.text.display import one_line
from lamina.core.text.editing import add_items
from lamina.core.text.frontmatter import header_lines
from lamina.core.text.links import links_in
from lamina.core.text.markdown import BULLET, Markdown
from lamina.core.text.regex import regex
from lamina.core.text.splice import carry_over, join_lines, splice
from lamina.core.text.wikilinks import wikilinks_in
from lamina.core.text.words import counted, keywords
from lamina.core.workspace.storage import FORMAT_VERSION

_OPENING = (
    *header_lines({"title": "Index of notes", "sensitivity": "INTERNAL"}),
    f"{INDEX_MARK}, format {FORMAT_VERSION}. Its entries are rewritten from the notes; other lines are kept. -->",
    "",
)
_FORMAT = regex(rf"{INDEX_MARK}, format (\d{{1,9}})")
_MORE = regex(r"- …and [\d,]+ more")
_ENTRY = regex(r"- \[[^\[\]]*\]\(([^()\s]+)\)")
_WRAPPED = regex(r"\s+(?![-*+] |\d+[.)] )\S")
_ROOM_FOR_THE_LAST_LINE = 60


class IndexedNotes:
    """The notes that one index is for. None stands for a note that is being taken away."""

    def __init__(
        self, memory: Memory, index: Path, cards: dict[Path, Card | None], unlisted: Collection[Path] = ()
    ) -> None:
        """Take each note's card. The `unlisted` notes get no entry, but keep one that was written by hand."""
        self._unlisted = unlisted
        self._memory, self._index, self._cards = memory, index, cards
        private = f"{memory.workspace.private_notes}{os.sep}"
        self._open = {
            path: card
            for path, card in cards.items()
            if card and may_leave(Exit.CLAUDE, card.sensitivity) and not str(path).startswith(private)
        }

    def applied_to(self, text: str) -> tuple[str, list[Card]]:
        """Return the index's text brought up to date, and the notes that it has no room for."""
        if is_of_a_newer_format(text):
            return text, []
        # How to work comes first, and then what is newest.
        wanted = sorted(
            (card for card in self._open.values() if card.is_current and card.path not in self._unlisted),
            key=lambda card: (
                card.type not in ("feedback", "user"),
                -(card.day or date.min).toordinal(),
                card.path.name,
            ),
        )
        if not text and not wanted:
            return "", []
        return (
            self._rewrite_own_index(text, wanted)
            if not text or INDEX_MARK in text
            else self._update_foreign_index(text, wanted)
        )

    def entry(self, card: Card) -> str:
        """Format a note's line in the index, with credentials masked."""

        def is_hidden(target: str) -> bool:
            file = link_targets_of(self._memory).resolve(target)
            return file is not None and self._memory.read(file).sensitivity.is_restricted

        title = one_line(card.title).replace("[", "(").replace("]", ")")
        name, summary = Path(os.path.relpath(card.path, self._index.parent)).as_posix(), card.summary(is_hidden)
        target = "".join(each if each.isalnum() else quote(each, errors="surrogateescape") for each in name)
        line = f"- [{title}]({target})" + (f" — {summary}" if summary else "")
        return release(line, Exit.CLAUDE, card.sensitivity, harmless=self._memory.harmless) or ""

    def _rewrite_own_index(self, text: str, wanted: list[Card]) -> tuple[str, list[Card]]:
        lines = Markdown(text).lines or list(_OPENING)
        ours = [index for index, line in enumerate(lines) if _MORE.match(line) or self._is_a_note_entry(line)]
        kept = [line for index, line in enumerate(lines) if index not in set(ours)]
        entries = dict(self._entries_that_fit(wanted, len(kept) + 1, _size_in_bytes(kept) + _ROOM_FOR_THE_LAST_LINE))
        left_out = wanted[len(entries) :]
        more = [f"- …and {counted(len(left_out), 'more note')}, which search finds"] if left_out else []
        at = ours[0] if ours else len(kept)
        listed = [entries[card] for card in sorted(entries, key=lambda card: card.path)]
        return carry_over(text, join_lines([*kept[:at], *listed, *more, *kept[at:]])), left_out

    def _is_a_note_entry(self, line: str) -> bool:
        if not (match := _ENTRY.match(line)) or "://" in match[1]:
            return False
        path = self._path_from_index(unquote(match[1], errors="surrogateescape"))
        return path in self._cards or (path.suffix == ".md" and not os.path.lexists(path))

    def _update_foreign_index(self, text: str, wanted: list[Card]) -> tuple[str, list[Card]]:
        """Update an index that someone else wrote: drop removed or restricted notes, and add missing ones."""
        workspace = self._memory.workspace
        closed = {in_the_project(workspace, path) for path in self._cards} - self._open.keys()
        named = list(self._linked_notes(page := Markdown(text)))
        for line in sorted({line for line, path in named if path in closed}, reverse=True):
            is_its_own = all(path in closed for other, path in named if other == line)
            if is_its_own and (BULLET.match(page.lines[line]) or page.lines[line].startswith("|")):
                text = splice(text, line, entry_stop(page, line), [])
        listed, lines = {path for _, path in named}, Markdown(text).lines
        unlisted = [card for card in wanted if card.path not in listed and f"`{card.path.name}`" not in text]
        entries = dict(self._entries_that_fit(unlisted, len(lines) + 2, _size_in_bytes(lines) + len(lines) + 4))
        for card, entry in entries.items():
            page = Markdown(text)
            section = next((each for each in page.sections if keywords(card.type) & keywords(each.title)), None)
            last = next((item for item in reversed(list(page.items())) if item.marker and "](" in item.text), None)
            if last and not (section and section.level > 1):
                text = splice(text, last.stop, last.stop, [entry])
            else:
                text = add_items(page, section, [entry[2:]])
        return text, unlisted[len(entries) :]

    def _linked_notes(self, page: Markdown) -> Iterator[tuple[int, Path]]:
        """Yield (line index, note's path) for each link in the index."""
        yield from ((link.line - 1, self._path_from_index(link.name)) for link in links_in(page))
        document = self._memory.at(self._index)
        staged = {path.stem: path for path in self._cards} if "[[" in page.text else {}
        for link in wikilinks_in(page):
            file = link_targets_of(self._memory).resolve(link.target, document.file if document else None)
            if path := file.path if file else staged.get(link.target.rpartition("/")[2]):
                yield link.line - 1, in_the_project(self._memory.workspace, path)

    def _entries_that_fit(self, cards: list[Card], lines: int, size: int) -> Iterator[tuple[Card, str]]:
        for card in cards[: max(0, INDEX_LINES - lines)]:
            if (size := size + _size_in_bytes([entry := self.entry(card)]) + 1) > INDEX_BYTES:
                return
            yield card, entry

    def _path_from_index(self, name: str) -> Path:
        return Path(os.path.normpath(self._index.parent / name))


def is_of_a_newer_format(text: str) -> bool:
    return (stated := _FORMAT.search(text)) is not None and int(stated[1]) > FORMAT_VERSION


def entry_stop(page: Markdown, start: int) -> int:
    """Return where an entry ends, with the lines that it wraps onto. An entry nested under it is not part of it."""
    stop = start + 1
    while BULLET.match(page.lines[start]) and stop < len(page.lines) and _WRAPPED.match(page.lines[stop]):
        stop += 1
    return stop


def _size_in_bytes(lines: list[str]) -> int:
    return size_of(join_lines(lines))
