"""The layers of memory, and a file's place in one."""

import os
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from lamina.core.errors import UserError
from lamina.core.messages import to_translate, tr


class Layer(StrEnum):
    STATUS = to_translate("status")
    EXERCISE = to_translate("exercise")
    JOURNAL = to_translate("journal")
    LEARNINGS = to_translate("learnings")
    FACTS = to_translate("facts")
    SKILL = to_translate("skill")
    RULES = to_translate("rules")
    PERSONAL = to_translate("personal")
    NOTES = to_translate("notes")
    INSTINCTS = to_translate("instincts")
    SESSIONS = to_translate("sessions")
    ARCHIVE = to_translate("archive")

    @classmethod
    def named(cls, name: str) -> "Layer":
        """Return the layer with this name, or raise a UserError that lists the layers."""
        try:
            return cls(name.lower())
        except ValueError:
            raise UserError(
                tr("There is no layer called {name!r}.", name=name),
                hint=tr("Use one of: {names}.", names=", ".join(cls)),
            ) from None


class MemoryFile(NamedTuple):
    layer: Layer
    path: Path
    name: str
    """Relative to the workspace with `/`, or absolute when outside it."""
    size: int
    modified_ns: int
    changed_ns: int
    """With the size, this shows a rewrite that kept the old modification time."""
    private: bool = False
    """Kept in the user's data folder because of its sensitivity."""

    def __hash__(self) -> int:
        return hash(self.name)  # hashing a Path is slow, and every look-up of a document does this

    @property
    def outside(self) -> bool:
        """True if the file is outside the workspace."""
        return is_outside(self.name)


def is_outside(name: str) -> bool:
    """True if a file of this name is outside the workspace. On Windows, such a name does not start with `/`."""
    return os.path.isabs(name)
