"""The one decision on what may leave the machine, for every way out."""

from collections.abc import Collection
from enum import Enum, auto

from lamina.core.privacy.credentials import find_credentials, mask
from lamina.core.privacy.sensitivity import Sensitivity


class Exit(Enum):
    CLAUDE = auto()
    SKILL_PACKAGE = auto()
    PUBLIC_REPOSITORY = auto()
    PRIVATE_SYNC = auto()


_STRICTEST_ALLOWED = {
    Exit.CLAUDE: Sensitivity.INTERNAL,
    Exit.SKILL_PACKAGE: Sensitivity.INTERNAL,
    Exit.PUBLIC_REPOSITORY: Sensitivity.PUBLIC,
    Exit.PRIVATE_SYNC: Sensitivity.UNREADABLE,
}


def may_leave(way: Exit, sensitivity: Sensitivity, *, personal: bool = False) -> bool:
    """For a whole file, before its text is looked at."""
    return sensitivity <= _STRICTEST_ALLOWED[way] and not personal


def release(
    text: str,
    way: Exit,
    sensitivity: Sensitivity,
    *,
    personal: bool = False,
    personal_switched_on: bool = False,
    harmless: Collection[str] = (),
) -> str | None:
    """The text as it may go out this way, or None if it may not."""
    if not may_leave(way, sensitivity, personal=personal and not (way is Exit.CLAUDE and personal_switched_on)):
        return None
    if way is Exit.CLAUDE:
        return mask(text, harmless)
    return None if find_credentials(text, harmless) else text
