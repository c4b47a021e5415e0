"""Making room in a file that is near its budget. Text moves to a layer that costs less; none is dropped."""

import math
import os
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from lamina.core import clock
from lamina.core.changes.changeset import ChangeSet
from lamina.core.changes.staging import Staging
from lamina.core.checks.gate import checked_change_set
from lamina.core.checks.trimming.moves import Move, Place, stage_moves, usual_move
from lamina.core.checks.trimming.pieces import pieces_of_the_rules
from lamina.core.errors import UserError
from lamina.core.layers.archive import add_retired
from lamina.core.layers.document import Document
from lamina.core.layers.ignored_text import ignore_if_sources_are
from lamina.core.layers.memory import Memory
from lamina.core.layers.retiring import replace_lines
from lamina.core.layers.skill import references_folder
from lamina.core.layers.status.current import is_generated
from lamina.core.layers.status.oldest_parts import Span, are_known_to_be_old, oldest_parts, words_in
from lamina.core.messages import tr, tr_count
from lamina.core.privacy.sensitivity import Sensitivity
from lamina.core.text import links
from lamina.core.text.decoding import size_of
from lamina.core.text.language import detect
from lamina.core.text.splice import join_lines, splice
from lamina.core.text.words import fold, plain, slug
from lamina.core.workspace.layer import Layer

_WORTH_MOVING = 6
_SHRINKABLE = (Layer.STATUS, Layer.RULES, Layer.SKILL, Layer.FACTS)


class Room(NamedTuple):
    """One way to shrink a file by moving part of it elsewhere."""

    title: str
    effect: str
    stage: Callable[[Staging], None]
    is_certain: bool = False
    """Choosing it takes no judgement."""


def ways_to_make_room(memory: Memory, name: str) -> list[Room]:
    """Return the ways to shrink this file: the largest first, or for rules the least needed."""
    document = memory.find(name)
    if document is None or document.file.outside or document.layer not in _SHRINKABLE:
        return []
    if document.layer is Layer.STATUS:
        return list(_ways_to_trim_status(memory, document))
    if document.layer is Layer.RULES:
        return [_as_room(usual_move(memory, piece)) for piece in pieces_of_the_rules(memory, name)]
    if document.sensitivity is not Sensitivity.INTERNAL:
        return []  # the new file would not have its tag
    page = document.page
    parts = [(plain(s.title), s.body, page.content_stop(s.body, s.stop)) for s in page.main_sections]
    if not parts and len(items := list(page.items(page.body_start))) > 1:
        parts = [(f"{document.path.stem} (older)", items[0].start, items[len(items) // 2 - 1].stop)]
    # A section that would put its new file over budget only moves the problem, so it comes last.
    limit = memory.workspace.config.budgets.facts_bytes if document.layer is Layer.FACTS else math.inf
    too_large = {part for part in parts if size_of(_text_of_new_file(part[0], page.lines[part[1] : part[2]])) > limit}
    parts.sort(key=lambda part: (part in too_large, part[1] - part[2]))
    return [
        Room(
            title,
            tr_count(
                "{count:,} line → {name}",
                "{count:,} lines → {name}",
                stop - start,
                name=memory.workspace.name_of(_new_file_for(document, title)),
            )
            + (tr(", over its budget") if (title, start, stop) in too_large else ""),
            partial(_move_section_out, document, title, (start, stop)),
        )
        for title, start, stop in parts
        if stop - start >= _WORTH_MOVING
    ]


def plan_making_room(
    memory: Memory, name: str, title: str | None = None, place: Place | None = None, paths: str = ""
) -> ChangeSet:
    """Plan moving the titled section out of a file, or else the first that is offered. Rules take a `place`."""
    if (document := memory.find(name)) is None:
        raise UserError(tr("{name} is not a memory file.", name=name), hint=tr("`lamina ls` lists them."))
    rooms = ways_to_make_room(memory, name)
    room = next((room for room in rooms if title is None or fold(room.title) == fold(title)), None)
    if room is None:
        hint = (
            tr("It has: {titles}.", titles=", ".join(room.title for room in rooms))
            if rooms
            else tr("Shorten it in your editor.")
        )
        if title:
            raise UserError(
                tr("{name} has no section “{title}” that Lamina can move.", name=name, title=title), hint=hint
            )
        raise UserError(tr("{name} has no part that Lamina can move.", name=name), hint=hint)
    staging = Staging(memory.workspace)
    if place or paths:
        pieces = pieces_of_the_rules(memory, document.name)
        if not pieces or (piece := pieces[rooms.index(room)]).imported:
            raise UserError(tr("Only a section of the rules has a choice of places."))
        stage_moves([Move(piece, place or Place.RULE, paths or usual_move(memory, piece).paths)], staging)
    else:
        room.stage(staging)
    return checked_change_set(staging, memory, tr("Make room in {name}", name=name))


def _as_room(move: Move) -> Room:
    return Room(
        move.piece.title,
        tr_count("{count:,} token → {target}", "{count:,} tokens → {target}", move.piece.tokens, target=move.target),
        partial(stage_moves, [move]),
    )


def _new_file_for(document: Document, title: str) -> Path:
    folder = document.path.parent
    if document.layer is Layer.SKILL:
        folder = references_folder(folder)
    return folder / f"{slug(title) or 'more'}.md"


def _move_section_out(document: Document, title: str, span: Span, staging: Staging) -> None:
    """Stage moving a section to a file of its own, and leave a link in its place."""
    path, page = staging.free_path(_new_file_for(document, title)), document.page
    body = links.moved(page.lines[slice(*span)], document.path.parent.as_posix(), path.parent.as_posix())
    name = Path(os.path.relpath(path, document.path.parent)).as_posix()
    pointer = f"{'Ver' if detect(page.text) == 'es' else 'See'} [{name}]({name})."
    if not replace_lines(staging, document, *span, ["", pointer] if page.main_sections else [f"- {pointer}"]):
        raise UserError(tr("{name} has changed.", name=document.name), hint=tr("Try again."))
    staging.write(path, _text_of_new_file(title, body))
    ignore_if_sources_are(staging, [document.path], path)


def _text_of_new_file(title: str, body: Sequence[str]) -> str:
    return join_lines([f"# {title}", *([""] if body and body[0].strip() else []), *body])


def _ways_to_trim_status(memory: Memory, document: Document) -> Iterator[Room]:
    """Yield one way to archive a status's oldest parts, or two if it is unclear which end is the newest."""
    page, budget = document.page, memory.workspace.config.budgets.status_words
    if is_generated(page):
        return
    top, bottom = (oldest_parts(page, budget, newest_on_top=each) for each in (True, False))
    ways = {"": top} if top == bottom else {tr(", if the newest is on top"): top, tr(", if the newest is last"): bottom}
    for condition, spans in ways.items():
        if spans:
            are_old = are_known_to_be_old(page, spans, newest_on_top=spans is top)
            old = tr_count("The oldest {count:,} part", "The oldest {count:,} parts", len(spans))
            long = tr_count("The {count:,} longest part", "The {count:,} oldest or longest parts", len(spans))
            title = (old if are_old else long) + condition
            effect = tr_count("{count:,} word → the archive", "{count:,} words → the archive", words_in(page, spans))
            yield Room(title, effect, partial(_move_to_archive, document, spans), is_certain=are_old and not condition)


def _move_to_archive(document: Document, spans: list[Span], staging: Staging) -> None:
    page, now = document.page, clock.now()
    if staging.text(document.path) != page.text:
        raise UserError(tr("{name} has changed.", name=document.name), hint=tr("Run the doctor again."))
    text, lines = page.text, [f"## {now.date()}: moved here to make room"]
    for start, stop in reversed(spans):
        text = splice(text, start, stop, [])
    for start, stop in spans:
        lines += ["", *page.lines[start : page.content_stop(start, stop)]]
    staging.write(document.path, text)
    add_retired(staging, document.path, document.sensitivity, lines, now)
