"""Reports the notices from reading the settings and the files.

Such a finding's ID comes from the notice's English words, so in another language the notice is read twice.
"""

from collections.abc import Callable, Iterator, Sequence

from lamina.core.checks.finding import Finding, Severity
from lamina.core.errors import Notice
from lamina.core.layers.memory import Memory
from lamina.core.messages import ENGLISH, current_language, in_english
from lamina.core.workspace.discovery import discover
from lamina.core.workspace.workspace import Workspace


def audit(memory: Memory, reopen: Callable[[Workspace], Workspace]) -> Iterator[Finding]:
    """Report the workspace's notices. `reopen` reads its settings afresh."""
    return findings_from_notices(memory.discovery.notices, lambda: discover(reopen(memory.workspace)).notices)


def findings_from_notices(notices: Sequence[Notice], read_again: Callable[[], Sequence[Notice]]) -> Iterator[Finding]:
    """Yield a finding for each notice, with the notice's English as its subject."""
    english = list(in_english(read_again) if notices and current_language() != ENGLISH else notices)
    for notice in notices:
        place = notice.check, notice.path, notice.line
        at = next((at for at, each in enumerate(english) if (each.check, each.path, each.line) == place), None)
        subject = notice.message if at is None else english.pop(at).message
        severity = Severity.ERROR if notice.check == "unreadable" else Severity.WARNING
        yield Finding(notice.check, severity, notice.path, notice.line, notice.message, subject)
