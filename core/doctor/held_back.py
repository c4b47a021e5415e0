"""Takes what is held back out of a finding. Its kind, severity and ID stay, so a script can still act on it."""

import re

from lamina.core.checks.finding import Finding, FindingPlace
from lamina.core.layers.caching import once
from lamina.core.layers.held_back.files import HELD_BACK, HeldBack
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.core.privacy.policy import Exit

# These findings are about a file as a whole, and quote none of it.
_QUOTE_NOTHING = {("sensitivity", subject) for subject in ("inside", "outside", "untagged")}


class _RedactedFinding(Finding):
    """A finding that keeps the ID which it had with its own path."""

    original_id: str

    @property
    def id(self) -> str:
        return self.original_id


def redact_finding(held: HeldBack, finding: Finding) -> Finding:
    """Return the finding without the names and text that are held back."""
    if held.is_nothing:
        return finding
    is_private = any(map(held.text_of, [finding.path, *(each.path for each in finding.related)]))
    may_quote = is_private and (finding.check, finding.subject) not in _QUOTE_NOTHING

    def redact_names(text: str) -> str:
        return _held_back_names_pattern(held.memory, held.way).sub(HELD_BACK, held.without_names(text))

    shown = _RedactedFinding(
        *finding._replace(
            path=held.shown(finding.path),
            message=tr("concerns private text, so the details are held back")
            if may_quote
            else redact_names(finding.message),
            related=tuple(FindingPlace(held.shown(e.path), e.line) if is_private else e for e in finding.related),
            fixes=tuple(
                fix._replace(title=HELD_BACK if may_quote else redact_names(fix.title)) for fix in finding.fixes
            ),
        )
    )
    shown.original_id = finding.id
    return shown


@once
def _held_back_names_pattern(memory: Memory, way: Exit) -> re.Pattern[str]:
    """Return a pattern for the title or bare name of a held-back file, where a message cites it."""
    held = HeldBack(memory, way)
    documents = [each for each in memory.documents() if held.name(each.name)]
    names = sorted({name for each in documents for name in (each.path.stem, each.title) if name}, key=len, reverse=True)
    # A name of one plain word is also a word of Lamina's own messages, so it counts only inside quotes or a path.
    forms = (("(?<=[`“«\\[/])" if name.isalpha() else "") + re.escape(name) for name in names)
    return re.compile(rf"(?<![\w-])(?:{'|'.join(forms) or '(?!)'})(?![\w-])")
