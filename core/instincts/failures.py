"""What a failed command's output says about the cause."""

import re
from collections.abc import Iterable

from lamina.core.text.regex import regex
from lamina.core.text.words import shorten, word_set

NOT_INSTALLED = regex(r"command not found|: not found|is not recognized")
# Code that is wrong gets fixed, in any project.
WRONG_CODE = regex(
    r"(?i)assert|\d+ (?:fail|error|problem|issue)|syntaxerror|typeerror|nameerror|error(?: [tc]s|\[e)\d"
    r"|=== RUN|--- FAIL|\.\w+:\d+:\d+: "
)
_OVERRIDES = word_set("sudo --no-verify --no-gpg-sign --force --force-with-lease --admin --insecure")
_NAMED_LAST = regex(r"command not found: ([\w.+-]+)")
_NAMED_FIRST = regex(r"([\w.+-]+)(?:: (?:command )?not found|'? is not recognized)")
_MISUSED = regex(
    r"(?i)(?:invalid|illegal|unknown|unrecognized|unsupported|bad) (?:option|flag|argument|command|predicate|primary)"
    r"|\busage:|not supported|extra characters|undefined label|command \w expects"
)
_SAYS_WHAT_FAILED = regex(
    r"(?i)error|not found|no such|cannot|can't|could not|couldn't|denied|refused|fatal|missing|unknown|unrecognized"
    r"|invalid|illegal|failed|in use|err!|unable|timed? ?out"
)
_SAYS_NOTHING = regex(r"(?i)(?:error: )?exit (?:code|status):? \d+|traceback .*|\W*")


def missing_program(error: str) -> str:
    """Return the name of the program that an error says was not found, or ""."""
    named = _NAMED_LAST.search(error) or _NAMED_FIRST.search(error)
    return str(named[1]) if named else ""


def is_misused(error: str) -> bool:
    """True if the error says that the program is missing, or does not take those arguments."""
    return bool(_MISUSED.search(error) or NOT_INSTALLED.search(error))


def overrides_a_guard(words: Iterable[str]) -> bool:
    """True if a command's words get past a refusal without removing its cause. That is never made a habit."""
    return not _OVERRIDES.isdisjoint(words)


def reason_in(error: str) -> str:
    """Return the line of an error's output that says most about the failure."""
    lines = [line.strip() for line in re.sub(r"\x1b\[[\d;]*m|</?tool_use_error>", "", error).split("\n")]
    lines = [line for line in lines if not _SAYS_NOTHING.fullmatch(line)]
    telling = [line for line in lines if _SAYS_WHAT_FAILED.search(line)]
    return shorten(next(iter(telling or lines), ""), 80)
