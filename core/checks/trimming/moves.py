"""Where a piece of the rules goes, what stays in its place, and the change that moves it."""

import json
import os
from collections.abc import Iterator, Sequence
from enum import StrEnum
from itertools import count
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.staging import Staging
from lamina.core.checks.budget import Meter
from lamina.core.checks.gate import checked_change_set
from lamina.core.checks.rules_cost import imported_path
from lamina.core.checks.trimming.pieces import Piece, likely_paths
from lamina.core.checks.trimming.shape import STEPS, TREE, Need
from lamina.core.errors import UserError
from lamina.core.layers.caching import once
from lamina.core.layers.document import Document
from lamina.core.layers.ignored_text import ignore_if_sources_are, ignored_among
from lamina.core.layers.memory import Memory
from lamina.core.layers.rules import imports_of, with_import_as_link
from lamina.core.layers.skill import inert, uploadable
from lamina.core.messages import tr, tr_count
from lamina.core.text import links
from lamina.core.text.frontmatter import header_lines
from lamina.core.text.language import detect
from lamina.core.text.regex import regex
from lamina.core.text.splice import join_lines, splice
from lamina.core.text.tokens import estimate
from lamina.core.text.words import plain, shorten, slug

_WORTH_SUGGESTING = 200
_LEAN = 0.25
_GLOB = regex(r"(?:\{[^{}]*\}|[^,])+")


class Place(StrEnum):
    DOC = "doc"
    RULE = "rule"
    SKILL = "skill"
    LINK = "link"
    """An imported file stays where it is, and the import becomes a link."""


_POINTERS = {
    Place.DOC: ("Read {} when you need this.", "Lee {} cuando lo necesites."),
    Place.RULE: ("In {}, which loads with {}.", "En {}, que se carga con {}."),
    Place.SKILL: ("In the skill {}.", "En la skill {}."),
}


class Move(NamedTuple):
    """A piece, and where it is to go."""

    piece: Piece
    place: Place
    paths: str = ""
    """For a path-scoped rule, its globs, with commas between."""

    @property
    def globs(self) -> list[str]:
        return [glob for each in _GLOB.findall(self.paths) if (glob := each.strip(" \t\"'`"))]

    @property
    def stays_in_place(self) -> bool:
        """True if a rule file only gains `paths`."""
        return self.place is Place.RULE and self.piece.is_a_whole_rule_file

    @property
    def target(self) -> str:
        """The file that will have the text. If that name is taken, it gains a number."""
        if self.piece.imported or self.stays_in_place:
            return (self.piece.imported or self.piece.document).name
        return self.name_numbered(1)

    @property
    def saving(self) -> int:
        """The tokens that every start is spared, after the pointer and a skill's description."""
        if self.piece.imported or self.stays_in_place:
            return self.piece.tokens
        listing = _skill_description(self.piece) if self.place is Place.SKILL else ""
        return self.piece.tokens - estimate(self.pointer(self.target) + listing)

    def name_numbered(self, number: int) -> str:
        stem = slug(self.piece.title, 40)
        # Agents load a CLAUDE.md or an AGENTS.md by its name.
        stem = f"{stem or 'more'}-notes" if stem in ("", "claude", "agents", "gemini", "skill") else stem
        ending = f"-{number}" * (number > 1)
        if self.place is Place.SKILL:
            return f".claude/skills/{uploadable(stem) or 'notes'}{ending}/SKILL.md"
        return f"{'.claude/rules' if self.place is Place.RULE else 'docs/agent'}/{stem}{ending}.md"

    def pointer(self, target: str) -> str:
        """Return the line that takes the text's place."""
        source = self.piece.document
        link = quote(Path(os.path.relpath(target, os.path.dirname(source.name) or ".")).as_posix(), safe="/")
        label = Path(target).parent.name if self.place is Place.SKILL else Path(target).name
        english, spanish = _POINTERS[self.place]
        wording = spanish if _is_spanish(source) else english
        return wording.format(f"[{label}]({link})", ", ".join(f"`{glob}`" for glob in self.globs))


def usual_move(memory: Memory, piece: Piece) -> Move:
    """Choose a place: a scoped rule for text about one folder, a skill for steps, and otherwise a doc."""
    if piece.imported:
        return Move(piece, Place.LINK)
    paths = likely_paths(memory, piece)
    if paths and piece.shape is not TREE:
        return Move(piece, Place.RULE, paths)
    return Move(piece, Place.SKILL if piece.shape is STEPS else Place.DOC, paths)


def suggested(moves: Sequence[Move], meter: Meter) -> list[Move]:
    """Return the first moves that lose no standing rule, until the rules take a quarter of their budget."""
    chosen: list[Move] = []
    excess = meter.used - meter.limit * _LEAN
    for move in moves:
        if move.piece.shape.need < Need.UNCLEAR and move.piece.tokens >= _WORTH_SUGGESTING and excess > 0:
            chosen.append(move)
            excess -= move.saving
    return chosen


def plan_trimming(memory: Memory, moves: Sequence[Move]) -> ChangeSet:
    staging = Staging(memory.workspace)
    stage_moves(moves, staging)
    return checked_change_set(
        staging,
        memory,
        tr_count("Trim {count:,} part from the rules", "Trim {count:,} parts from the rules", len(moves)),
    )


def stage_moves(moves: Sequence[Move], staging: Staging) -> None:
    """Stage each piece's new file, and its pointer. The files must still be as they were read."""
    for move in moves:
        if move.place is Place.RULE and not move.globs:
            raise UserError(
                tr("“{title}” needs the paths that it applies to.", title=move.piece.title),
                hint=tr("Such as src/api/**."),
            )
    unimported = {os.path.realpath(move.piece.imported.path) for move in moves if move.piece.imported}
    for document in dict.fromkeys(move.piece.document for move in moves):
        text = staging.text(document.path)
        if text != document.page.text and not document.withheld:
            raise UserError(tr("{name} has changed.", name=document.name), hint=tr("Try again."))
        imports = [(line - 1, name) for line, name in imports_of(document)]
        kept = [each for each in imports if os.path.realpath(imported_path(document, each[1])) not in unimported]
        dropped = [each for each in imports if each not in kept]
        for index in {index for index, _ in dropped}:
            text = splice(text, index, index + 1, [_unimported(document, index, dropped)])
        own = [move for move in moves if move.piece.document is document and not move.piece.imported]
        left = {move: list(_stage_new_file(move, imports, kept, staging)) for move in own if not move.stays_in_place}
        for move in sorted(left, key=lambda move: -move.piece.start):
            text = splice(text, move.piece.start, move.piece.stop, left[move])
        for move in (move for move in own if move.stays_in_place):
            at = document.page.body_start
            lines = _paths_key(move)
            text = splice(text, at - 1, at - 1, lines) if at else splice(text, 0, 0, ["---", *lines, "---", ""])
        staging.write(document.path, text)
        staging.trimmed.add(document.path)


def _unimported(document: Document, index: int, imports: Sequence[tuple[int, str]]) -> str:
    """Return a line with those of these imports that are on it turned into links."""
    line = document.page.lines[index]
    for name in (name for at, name in imports if at == index):
        line = with_import_as_link(line, name, quote(name, safe="/~", errors="surrogateescape"))
    return line


def _stage_new_file(
    move: Move, imports: Sequence[tuple[int, str]], kept: Sequence[tuple[int, str]], staging: Staging
) -> Iterator[str]:
    """Stage the file that takes a piece, and yield what stays behind: the pointer, and the imports that are kept."""
    piece, root = move.piece, staging.workspace.root
    source, span = piece.document, range(piece.start, piece.stop)
    paths = (root / move.name_numbered(number) for number in count(1))
    path = next(each for each in paths if _is_free(staging, each, move.place))
    body = [_unimported(source, index, imports) for index in span]
    body = [f"# {piece.title}", "", *links.moved(body, source.path.parent.as_posix(), path.parent.as_posix())]
    if move.place is Place.SKILL:
        header = header_lines({"name": path.parent.name, "description": _skill_description(piece)})
        staging.write(path, join_lines([*header, ""]) + inert(join_lines(body)))
    else:
        staging.write(path, join_lines([*(["---", *_paths_key(move), "---", ""] * (move.place is Place.RULE)), *body]))
    ignore_if_sources_are(staging, [source.path], path)
    if ignored_among(staging.workspace, [source.path, path]) == {path}:
        staging.warn(
            "link", path, tr("is ignored by git, so others who have {name} will not get this text", name=source.name)
        )
    yield move.pointer(staging.workspace.name_of(path))
    yield from dict.fromkeys(f"@{name}" for index, name in kept if index in span)


def _is_free(staging: Staging, path: Path, place: Place) -> bool:
    """True if nothing has this name, in any letter case. A skill needs a folder of its own."""
    own = path.parent if place is Place.SKILL else path
    taken = os.listdir(own.parent) if os.path.isdir(own.parent) else []
    return own.name.lower() not in map(str.lower, taken) and not staging.exists(path)


def _paths_key(move: Move) -> list[str]:
    return ["paths:", *(f"  - {json.dumps(glob, ensure_ascii=False)}" for glob in move.globs)]


def _skill_description(piece: Piece) -> str:
    """Return what tells Claude when to load the skill: the section's title, and its subheadings."""
    topics = ", ".join(plain(each.title) for each in piece.document.page.sections_in(piece.start, piece.stop))
    described = f"Use when the work in this project concerns: {piece.title}" + (f" ({topics})" if topics else "")
    return shorten(described.replace("<", "").replace(">", ""), 200)


@once
def _is_spanish(document: Document) -> bool:
    return detect(document.page.text) == "es"
