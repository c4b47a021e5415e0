"""The one decision on what may leave the machine, for every way out."""

from collections.abc import Collection
from enum import Enum, auto
from typing import TextIO

from lamina.core.errors import UserError
from lamina.core.messages import tr
from lamina.core.privacy import terminal
from lamina.core.privacy.credentials import find_credentials, mask
from lamina.core.privacy.sensitivity import Sensitivity


class Exit(Enum):
    """A way for text to leave Lamina: to the screen, to an agent, or into a package or a repository."""

    SCREEN = auto()
    """A person's terminal, or a script of theirs that asked for the same."""
    CLAUDE = auto()
    """Any agent, and any output that is not to a person's terminal."""
    SKILL_PACKAGE = auto()
    PUBLIC_REPOSITORY = auto()
    PRIVATE_SYNC = auto()


_STRICTEST_ALLOWED = {
    Exit.SCREEN: Sensitivity.UNREADABLE,
    Exit.CLAUDE: Sensitivity.INTERNAL,
    Exit.SKILL_PACKAGE: Sensitivity.INTERNAL,
    Exit.PUBLIC_REPOSITORY: Sensitivity.PUBLIC,
    Exit.PRIVATE_SYNC: Sensitivity.UNREADABLE,
}


def may_leave(way: Exit, sensitivity: Sensitivity, *, personal: bool = False) -> bool:
    """True if a file of this sensitivity may go out by this exit. Its text is not looked at."""
    return sensitivity <= _STRICTEST_ALLOWED[way] and (way is Exit.SCREEN or not personal)


def may_be_named(way: Exit, sensitivity: Sensitivity, *, personal: bool = False) -> bool:
    """True if a file's name and title may go out this way. A screen shows those of a SECRET file too."""
    return way is Exit.SCREEN or may_leave(way, sensitivity, personal=personal)


def exit_of_output(*streams: TextIO, private: bool = False) -> Exit:
    """Return the exit that these streams are: the screen, or an agent. `private` asks for a person's view in a pipe."""
    if terminal.is_started_by_an_agent():
        if private:
            raise UserError(tr("--private is refused in a shell that an agent started."))
        return Exit.CLAUDE
    return Exit.SCREEN if private or all(map(terminal.is_a_terminal, streams)) else Exit.CLAUDE


def release(
    text: str,
    way: Exit,
    sensitivity: Sensitivity,
    *,
    personal: bool = False,
    personal_switched_on: bool = False,
    harmless: Collection[str] = (),
) -> str | None:
    """Return the text as it may go out by this exit, with credentials masked, or None if it may not go."""
    if not may_leave(way, sensitivity, personal=personal and not (way is Exit.CLAUDE and personal_switched_on)):
        return None
    if way in (Exit.SCREEN, Exit.CLAUDE):
        return mask(text, harmless)
    return None if find_credentials(text, harmless) else text
