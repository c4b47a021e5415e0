"""Masking a stored session again, after Lamina has learned to find more credentials."""

from typing import Any

import msgspec

from lamina.core.privacy.credentials import MASK, mask
from lamina.core.sessions.model import Session

# Takes a mask's place while the text is searched, so that the rest of a half-masked password is found with it.
_STAND_IN = "q7Zx2Wv9Kj4Rb8Tm"
_NOT_TEXT = frozenset({"id", "time", "ended", "started", "last_prompt", "cwd", "branch", "files", "read", "tag"})


def masked_anew(session: Session) -> Session:
    """The session with today's patterns applied to all that was said or run in it."""
    return msgspec.convert(_masked(msgspec.to_builtins(session)), Session)


def _masked(value: Any) -> Any:
    if isinstance(value, str):
        return mask(value.replace(MASK, _STAND_IN)).replace(_STAND_IN, MASK)
    if isinstance(value, dict):
        return {name: each if name in _NOT_TEXT else _masked(each) for name, each in value.items()}
    return [_masked(each) for each in value] if isinstance(value, list | tuple) else value
