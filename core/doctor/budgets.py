"""Reports files that are near or over their budget."""

from collections.abc import Iterator

from lamina.core.checks.budget import Level, Meter, exercise_meter, first_line_over, meter_for, window_share
from lamina.core.checks.finding import Finding, Fix, Severity
from lamina.core.checks.make_room import ways_to_make_room
from lamina.core.layers.document import Document
from lamina.core.layers.exercise import active_exercise
from lamina.core.layers.memory import Memory
from lamina.core.workspace.layer import Layer

_WITH_A_BUDGET = (Layer.STATUS, Layer.RULES, Layer.SKILL, Layer.FACTS, Layer.PERSONAL, Layer.NOTES, Layer.LEARNINGS)


def audit(memory: Memory) -> Iterator[Finding]:
    """Yield a finding for each file, and for the exercise, that is near or over its budget."""
    budgets = memory.workspace.config.budgets
    for file in memory.discovery.files:
        if file.layer in _WITH_A_BUDGET and (file.layer is Layer.PERSONAL or not file.outside):
            document = memory.read(file)
            meter = meter_for(file.layer, file.path, document.page.text, budgets)
            if (
                meter
                and not memory.is_only_read(document)
                and meter.level >= (Level.NOTE if meter.stops else Level.OVER)
            ):
                yield _budget_finding(memory, document, meter)
    exercise = active_exercise(memory)
    if exercise and (meter := exercise_meter(exercise.tokens, budgets)).level is Level.OVER:
        largest = max(exercise.documents, key=lambda document: document.tokens)
        message = (
            f"is the largest file of an exercise that takes {window_share(meter.used, budgets)} of the window, "
            f"over its budget of {budgets.exercise_percent}%"
        )
        yield Finding("budget", Severity.WARNING, largest.name, 1, message, "exercise")


def _budget_finding(memory: Memory, document: Document, meter: Meter) -> Finding:
    size = f"has {meter.used:,} {meter.unit}"
    if meter.level is Level.OVER:
        line = first_line_over(document.layer, document.page.text, meter)
        is_cut = document.path.name.lower() == "memory.md" and (
            document.layer is Layer.PERSONAL or "agent-memory" in document.name
        )
        severity = Severity.ERROR if meter.stops or is_cut else Severity.WARNING
        effect = "that Claude will not load" if is_cut else "beyond it"
        if document.path.name.lower() == "memory.md" and not is_cut:
            effect = "that Claude would not load from a memory index"
        message = f"{size}, over its budget of {meter.limit:,}; line {line:,} is the first {effect}"
    else:
        mark = int(meter.limit * (meter.warn_from if meter.level is Level.WARN else meter.note_from))
        line, severity = mark + 1, Severity.WARNING if meter.level is Level.WARN else Severity.NOTE
        message = f"{size}; under {mark:,} is best, and at {meter.limit:,} Lamina stops adding to it"
    fixes = tuple(
        Fix(
            f"Move {f'“{room.title}”' if document.layer is not Layer.STATUS else room.title.lower()}: {room.effect}",
            room.stage,
            room.is_certain,
        )
        for room in ways_to_make_room(memory, document.name)
    )
    return Finding("budget", severity, document.name, line, message, fixes=fixes)
