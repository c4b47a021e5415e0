"""Finds memory among the files that no convention names: the status, lessons, and notes with a typed header."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

from lamina.core.text.markdown import Markdown
from lamina.core.workspace.ages import pasts_of
from lamina.core.workspace.decode_cache import decode_cached
from lamina.core.workspace.evidence import (
    Signs,
    holds_lessons,
    is_named_for_faults,
    is_named_for_lessons,
    is_near_the_top,
    is_titled_for_lessons,
    may_hold_lessons,
    signs_in,
    status_name_weight,
)
from lamina.core.workspace.file_cache import FileCache, digest_of, state_of
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.status_choice import Considered, weigh
from lamina.core.workspace.workspace import Workspace

MAIN_RULES = (
    "claude.md",
    "agents.md",
    ".claude/claude.md",
    "gemini.md",
    ".cursorrules",
    ".github/copilot-instructions.md",
)
_MOST_CANDIDATES, _MOST_PAGES = 24, 40
_MOST_HEADERS = 1_000
_HEADER_BYTES, _TEXT_BYTES = 2_000, 400_000
_NOTE_TYPES = ("user", "feedback", "project", "reference")


class Unlisted:
    """Judges a project's files by their names, their text and git. What it reads is cached."""

    def __init__(self, workspace: Workspace, cache: FileCache) -> None:
        self._workspace, self._cache = workspace, cache

    def layers(self, names: Collection[str], rules: Collection[str]) -> Iterator[tuple[str, Layer]]:
        """Yield the Markdown files that hold lessons or are notes, each with its layer."""
        lessons = self._cache.get("lessons", digest_of(*names), lambda: list(filter(is_named_for_lessons, names)))
        of_faults = {each for name in rules for each in self._signs(name).points_at if is_named_for_faults(each)}
        lessons = [*lessons, *(name for name in names if name.lower() in of_faults)]
        yield from ((name, Layer.LEARNINGS) for name in lessons if name.endswith(".md"))
        root = os.fspath(self._workspace.root)
        nearest = [name for name in names if name.endswith(".md")][:_MOST_HEADERS]
        state = digest_of([f"{name} {state_of(f'{root}/{name}')}" for name in nearest])
        told = self._cache.get("openings", state, lambda: {n: layer for n in nearest if (layer := self._layer_of(n))})
        yield from ((name, Layer(layer)) for name, layer in told.items() if name not in lessons)

    def likely_statuses(self, names: Collection[str], rules: Collection[str]) -> list[str]:
        """Return the files that are worth reading as a status: by their name or place, or since the rules name them."""

        def by_name() -> list[str]:
            weights = {name: weight for name in names if (weight := status_name_weight(name))}
            best = sorted(weights, key=lambda name: (weights[name], name), reverse=True)[:_MOST_CANDIDATES]
            return [*best, *islice(filter(is_near_the_top, names), 2 * _MOST_CANDIDATES)]

        named = {written for name in rules for written, pointer in self._signs(name).points_at.items() if pointer}
        pointed_at = [name for name in names if name.lower() in named and not name.lower().endswith("readme.md")]
        return list(dict.fromkeys([*self._cache.get("statuses", digest_of(*names), by_name), *pointed_at[:8]]))

    def statuses(self, names: Collection[str], usual: Collection[str], rules: Collection[str]) -> list[Considered]:
        """Weigh these files, those in a usual place and the rules' own sections as the status, likeliest first."""
        of_rules = {name: self._signs(name) for name in rules}
        newest_usual = sorted(usual, key=lambda name: (status_name_weight(name), name))[-_MOST_CANDIDATES:]
        candidates = {name: self._signs(name) for name in (*newest_usual, *names)}
        candidates |= {name: signs for name, signs in of_rules.items() if signs.section and name.endswith(".md")}
        pasts = pasts_of(self._workspace.root, sorted(candidates), self._cache)
        return weigh(self._workspace.root, candidates, of_rules, pasts, set(usual))

    def with_lessons(self, names: Collection[str]) -> list[str]:
        """Return the agents' pages among these whose text shows that they hold lessons."""
        root = self._workspace.root

        def by_place() -> list[str]:
            return list(
                islice((name for name in names if name.endswith(".md") and may_hold_lessons(name)), _MOST_PAGES)
            )

        pages = self._cache.get("pages", digest_of(*names), by_place)
        return [
            name
            for name in pages
            if self._cache.get(f"lessons {name}", state_of(root / name), partial(_holds_lessons, root / name))
        ]

    def has_a_status_section(self, name: str) -> bool:
        return self._workspace.holds(self._workspace.root / name) and bool(self._signs(name).section)

    def _signs(self, name: str) -> Signs:
        def read() -> list[object]:
            return list(signs_in(_start_of(path), is_rules=name.lower() in MAIN_RULES))

        path = self._workspace.root / name
        return Signs(*self._cache.get(f"signs {name}", state_of(path), read))

    def _layer_of(self, name: str) -> str:
        """Return the layer that a file's opening shows: a note's header, or a title for lessons. Empty for none."""
        with suppress(OSError), open(self._workspace.root / name, "rb") as file:
            opening = file.read(_HEADER_BYTES).replace(b"\0", b"").decode(errors="replace")
            if re.search(r"(?im)^\s*(?:sensitivity|type)\s*:", opening):
                meta = Markdown(_start_of(self._workspace.root / name)).meta
                is_typed = meta.get("type", "").lower() in _NOTE_TYPES and {"name", "description"} <= meta.keys()
                if is_typed or "sensitivity" in meta:
                    return Layer.NOTES.value
            if is_titled_for_lessons(name, opening):
                return Layer.LEARNINGS.value
        return ""


def _holds_lessons(path: Path) -> bool:
    return holds_lessons(_start_of(path))


def _start_of(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return decode_cached(file.read(_TEXT_BYTES)).text
    except OSError:
        return ""
