"""Words what is recalled. It is written as facts: orders in a hook's output can trip Claude's defences."""

import os
from collections.abc import Sequence

from lamina.core.recall.model import Recallable

PROMPT_CHARACTERS = 1_500
OPENING = "Lamina recalled this from the saved memory, by words in the prompt. It may not apply."


def message(recalled: Sequence[Recallable], folder: str = "") -> str:
    """Return the text that goes with a prompt. `folder` comes before each path, for a session that is elsewhere."""
    return "\n\n".join([OPENING, *(_quotation(each, folder) for each in recalled)]) if recalled else ""


def _quotation(recalled: Recallable, folder: str) -> str:
    """Quote it whole under its source. Of one that is too long for that, give the title and the lines."""
    what = recalled.kind.capitalize() if recalled.is_reviewed else f"Unreviewed {recalled.kind}, quoted as a record"
    place = os.path.join(folder, recalled.place) if folder else recalled.place
    day = f", {recalled.day}" if recalled.day else ""
    if not recalled.is_quoted:
        return f"{what} ({place}-{recalled.stop}{day}). It is long, so this is only its title:\n> {recalled.title}"
    return "\n> ".join([f"{what} ({place}{day}):", *filter(str.strip, recalled.text.split("\n"))])
