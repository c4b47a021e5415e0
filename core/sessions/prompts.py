"""Tells what a person typed from the many other things that a transcript files under "user"."""

import re
from enum import Enum, auto
from typing import TYPE_CHECKING

from lamina.core.text.regex import regex

if TYPE_CHECKING:  # the prompt hook has no time to load msgspec
    from lamina.core.sessions.records import MessagePart

# The client, an editor and programs that wrap the client each put blocks of their own into a prompt.
_INJECTED = regex(r"</((?:ide|system)[_-][\w-]{1,40}|system)>")
_PASTE_MARK = regex(r"</?pasted_content[^<>]*>")
_PASTED = regex(r"<pasted_content[^<>]*>.*?(?:</pasted_content[^<>]*>|$)", re.DOTALL)
_COMMAND = regex(r"<command-name>/?([^<]*)</command-name>")
_NOT_TYPED = (
    "<local-command-", "<bash-input>", "<bash-stdout>", "<bash-stderr>", "<task-notification>", "<teammate-message",
    "<session-start-hook>", "<tick>", "<goal>", "<user-prompt-submit-hook>",
)  # fmt: skip
INTERRUPTED = "[Request interrupted by user"
REJECTED = ("The user doesn't want to proceed with this tool use", "The user doesn't want to take this action")
_REASON = regex(r"(?:reason for the rejection|the user said):(.*)", re.DOTALL)


class Said(Enum):
    PROMPT = auto()
    COMMAND = auto()
    INTERRUPT = auto()
    NOTHING = auto()


def what_was_said(content: "str | list[MessagePart] | None") -> tuple[Said, str]:
    """Classify a user message as a prompt, a slash command, an interrupt or nothing, and return what was typed."""
    texts = [content] if isinstance(content, str) else [part.text for part in content or () if part.type == "text"]
    typed, kind = [], Said.NOTHING
    for text in texts:
        text = (_without_injections(text) if "<" in text else text).strip()
        if text.startswith(INTERRUPTED):
            kind = Said.INTERRUPT
        elif text.startswith(("<command-name>", "<command-message>")):
            if name := _COMMAND.search(text):
                arguments = text.partition("<command-args>")[2].partition("</command-args>")[0]
                return Said.COMMAND, f"/{name[1]} {arguments}".strip()
        elif text and not text.startswith(_NOT_TYPED):
            typed.append(text)
    return (Said.PROMPT, "\n\n".join(typed)) if typed else (kind, "")


def _without_injections(text: str) -> str:
    for tag in list(dict.fromkeys(_INJECTED.findall(text)))[:20]:
        # Past the last closing tag, the pattern would search to the end from every opening one.
        closed, closing, rest = text.rpartition(f"</{tag}>")
        text = re.sub(rf"(?s)<{tag}>.*?</{tag}>", "", closed + closing) + rest if closing else text
    return text


def split_pasted(prompt: str) -> tuple[str, str | None]:
    """Return the prompt without its paste marks, and without the pasted text too (None if nothing was pasted)."""
    if "<pasted_content" not in prompt:
        return prompt, None
    return _PASTE_MARK.sub("", prompt).strip(), _PASTED.sub("", prompt).strip()


def rejection_reason(result: str) -> str | None:
    """Return why the user turned a tool call down: empty if they gave no reason, and None if they did not refuse."""
    if not result.startswith(REJECTED):
        return None
    reason = _REASON.search(result)
    said = reason[1].partition("Note: The user's next message")[0].strip() if reason else ""
    return "" if said.startswith("The user wants to clarify") else said  # the client's words, not the user's
