"""An exercise's PDFs of original pages. Nothing in one can be masked, so it leaves only once the user confirms it."""

from lamina.core.changes import disk
from lamina.core.checks.outgoing import Flag, Ruling, saved_rulings, unchecked_file
from lamina.core.layers.caching import once
from lamina.core.layers.exercise import Originals, active_exercise
from lamina.core.layers.memory import Memory


@once
def flags_of_originals(memory: Memory) -> dict[Originals, Flag]:
    """Return the flag that the user rules on for each PDF. It stands for the file's bytes, so a new one asks again."""
    exercise = active_exercise(memory)
    return {
        each: unchecked_file(document.name, each.file, disk.read(document.path, document.name) or b"")
        for document, each in (exercise.originals if exercise else ())
    }


def confirmed_originals(memory: Memory) -> list[Originals]:
    """Return the PDFs that the user has allowed to leave."""
    return _ruled(memory, Ruling.ALLOW)


def undecided_originals(memory: Memory) -> list[Originals]:
    """Return the PDFs that the user has neither allowed nor held back."""
    return _ruled(memory, None)


def _ruled(memory: Memory, ruling: Ruling | None) -> list[Originals]:
    flags = flags_of_originals(memory)
    ruled = saved_rulings(memory.workspace) if flags else {}
    return [each for each, flag in flags.items() if ruled.get(flag.id) is ruling]
