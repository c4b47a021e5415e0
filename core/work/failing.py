"""Finds the last command of a session that failed and has not passed since."""

from collections.abc import Sequence

from lamina.core.sessions.model import DECLINED, Exchange
from lamina.core.text.regex import regex
from lamina.core.text.words import shorten, word_set

# With these, an exit code is an answer, or a slip in looking around. It says nothing of the work.
_ONLY_LOOK = word_set("cd ls cat grep rg find test [ diff which head tail wc echo stat file sed awk jq sleep pwd tree")
_GIT_LOOKS = word_set("log show diff status branch grep ls-tree ls-files cat-file rev-parse config")
_AND_THEN = regex(r"&&|\|\||;|\n")
_REDIRECTION = regex(r"\d?>>?\s*\S+|\|.*")
_EXIT_CODE = regex(r"^Exit code \d+\s*")
_LATER_COMMANDS = 2


def last_failure(exchanges: Sequence[Exchange]) -> tuple[str, str]:
    """Return the command and the end of its output, or two empty texts.

    Claude often checks a fix with another command. So a failure counts only until a few others have run.
    """
    calls = [call for each in exchanges for call in each.calls if call.tool == "Bash" and call.error != DECLINED]
    passed: list[frozenset[str]] = []
    later = 0
    for call in reversed(calls[-100:]):
        if not (steps := _steps_of(call.subject)) or "<tool_use_error>" in (call.error or ""):
            continue
        is_only_git = all(step & {"git", "gh"} for step in steps)
        if call.error is None:
            passed += steps
        elif not (is_only_git and passed) and not any(_is_the_same_job(steps[-1], other) for other in passed):
            output = " ".join(_EXIT_CODE.sub("", call.error).split())
            return shorten(" ".join(call.subject.split()), 200), output if len(output) < 200 else f"…{output[-150:]}"
        if (later := later + (not is_only_git)) > _LATER_COMMANDS:
            break
    return "", ""


def _steps_of(command: str) -> list[frozenset[str]]:
    """Return the words, other than flags, of each part of a command line that does something."""
    parts = (_REDIRECTION.sub("", part).split() for part in _AND_THEN.split(command.partition("<<")[0]))
    return [
        frozenset(word for word in words if not word.startswith("-"))
        for words in parts
        if words and words[0] not in _ONLY_LOOK and not (words[0] == "git" and _GIT_LOOKS.intersection(words[1:2]))
    ]


def _is_the_same_job(failed: frozenset[str], passed: frozenset[str]) -> bool:
    """True if what passed is the same, is run another way (`uv run pytest`), or takes in more (no filter)."""
    return failed <= passed or passed <= failed
