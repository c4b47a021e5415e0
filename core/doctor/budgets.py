"""Reports what sessions pay too much for, and what is too long for Claude to load."""

from collections.abc import Iterator
from functools import partial

from lamina.core.checks.budget import (
    Level,
    Meter,
    exercise_meter,
    first_line_over,
    meter_for,
    rules_lines_meter,
    window_share,
)
from lamina.core.checks.finding import Finding, Fix, Severity
from lamina.core.checks.make_room import ways_to_make_room
from lamina.core.checks.rules_cost import loaded_rules, rules_at_start
from lamina.core.checks.trimming.moves import stage_moves, suggested, usual_move
from lamina.core.checks.trimming.pieces import pieces_of_the_rules
from lamina.core.doctor.relied_on import is_relied_on
from lamina.core.layers.document import Document
from lamina.core.layers.exercise import active_exercise
from lamina.core.layers.memory import Memory
from lamina.core.layers.status.current import current_status, is_laminas
from lamina.core.messages import tr, tr_count
from lamina.core.workspace.config import Budgets
from lamina.core.workspace.evidence import status_name_weight
from lamina.core.workspace.layer import Layer

RULES_AT_START = "rules at start"
"""The subject of the finding about what all the rules cost."""

_WITH_A_BUDGET = (Layer.STATUS, Layer.RULES, Layer.SKILL, Layer.FACTS, Layer.PERSONAL, Layer.NOTES, Layer.LEARNINGS)
_CLEARLY_OVER = 1.2
# Shares of the rules' budget. Costly rules are reported if that much is easy to spare. An import was meant.
_COSTLY, _EASY_TO_SPARE = 0.5, 0.3


def audit(memory: Memory) -> Iterator[Finding]:
    """Yield a finding for costly rules, for each file that is over a budget that matters, and for the exercise."""
    budgets = memory.workspace.config.budgets
    yield from _cost_of_the_rules(memory)
    for file in memory.discovery.files:
        if file.layer in _WITH_A_BUDGET and (file.layer is Layer.PERSONAL or not file.outside):
            document = memory.read(file)
            meter = meter_for(file.layer, file.path, document.page.text, budgets)
            if file.layer is Layer.RULES:
                meter = rules_lines_meter(document.page.text, budgets)
            if meter and meter.level is Level.OVER and _matters(memory, document, meter):
                yield _budget_finding(memory, document, meter)
    exercise = active_exercise(memory)
    if exercise and (meter := exercise_meter(exercise.tokens, budgets)).level is Level.OVER:
        largest = max(exercise.documents, key=lambda document: document.tokens)
        message = tr(
            "is the largest file of an exercise that takes {used} of the window, over its budget of "
            "{exercise_percent}%",
            used=window_share(meter.used, budgets),
            exercise_percent=budgets.exercise_percent,
        )
        yield Finding("budget", Severity.WARNING, largest.name, 1, message, "exercise")


def _cost_of_the_rules(memory: Memory) -> Iterator[Finding]:
    """Yield one finding for all the rules and their imports, if they fill their budget or much is reference."""
    meter, loaded = rules_at_start(memory), loaded_rules(memory)
    if meter.share < _COSTLY:
        return
    moves = suggested([usual_move(memory, piece) for piece in pieces_of_the_rules(memory)], meter)
    saving, is_over = sum(move.saving for move in moves), meter.level is Level.OVER
    if not is_over and sum(move.saving for move in moves if not move.piece.imported) < _EASY_TO_SPARE * meter.limit:
        return
    others = (
        tr_count(
            " with the {count:,} file loaded beside it", " with the {count:,} files loaded beside it", len(loaded) - 1
        )
        if loaded[1:]
        else ""
    )
    message = tr("costs {used:,} tokens at every start{others}", used=meter.used, others=others)
    message += tr(", over the budget of {limit:,}", limit=meter.limit) if is_over else ""
    if (largest := max(loaded, key=lambda each: each.tokens)) is not loaded[0] and largest.tokens > meter.used / 3:
        message += tr("; {name} takes {tokens:,}", name=largest.document.name, tokens=largest.tokens)
    message += tr("; {saving:,} could be read only when needed", saving=saving) if moves else ""
    fix = Fix(
        tr_count(
            "Trim {count:,} part, to save {saving:,} tokens",
            "Trim {count:,} parts, to save {saving:,} tokens",
            len(moves),
            saving=saving,
        ),
        partial(stage_moves, moves),
    )
    severity = Severity.ERROR if is_over else Severity.WARNING
    yield Finding(
        "budget", severity, loaded[0].document.name, 1, message, RULES_AT_START, fixes=(fix,) if moves else ()
    )


def _matters(memory: Memory, document: Document, meter: Meter) -> bool:
    """True if sessions pay for the excess or lose it, or if the project has set this budget itself."""
    config = memory.workspace.config
    own, usual = config.budgets, Budgets()
    if memory.is_only_read(document):
        return False
    match document.layer:
        case Layer.RULES:
            return True
        case Layer.STATUS:
            is_clear = meter.share > _CLEARLY_OVER or own.status_words != usual.status_words
            is_in_date_order = status_name_weight(document.name) >= 2 or is_laminas(document.page)  # unlike a plan
            return (
                is_clear and is_in_date_order and document is current_status(memory) and is_relied_on(memory, document)
            )
        case Layer.SKILL:  # a tutor's is loaded in every session
            return config.preset == "tutor" or own.skill_lines != usual.skill_lines
        case Layer.FACTS:
            return own.facts_bytes != usual.facts_bytes
    return _is_cut_off(document)


def _is_cut_off(document: Document) -> bool:
    """True for a memory index of Claude Code's own, of which it loads only the start."""
    is_claudes = document.layer is Layer.PERSONAL or "agent-memory" in document.name
    return is_claudes and document.path.name.lower() == "memory.md"


def _budget_finding(memory: Memory, document: Document, meter: Meter) -> Finding:
    line = first_line_over(document.layer, document.page.text, meter)
    message = tr(
        "has {used:,} {unit}, over its budget of {limit:,}; ", used=meter.used, unit=tr(meter.unit), limit=meter.limit
    )
    if document.layer is Layer.STATUS:
        message += tr("a session that reads it pays {tokens:,} tokens", tokens=document.tokens)
    elif _is_cut_off(document):
        message += tr("line {line:,} is the first that Claude will not load", line=line)
    else:
        message += tr("line {line:,} is the first beyond it", line=line)
    fixes = tuple(
        Fix(
            tr("Move {part}: {effect}", part=room.title.lower(), effect=room.effect)
            if document.layer is Layer.STATUS
            else tr("Move “{title}”: {effect}", title=room.title, effect=room.effect),
            room.stage,
            room.is_certain,
        )
        for room in ways_to_make_room(memory, document.name)
    )
    severity = Severity.ERROR if meter.stops or _is_cut_off(document) else Severity.WARNING
    return Finding("budget", severity, document.name, line, message, fixes=fixes)
