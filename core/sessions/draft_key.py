"""What ties a draft in the inbox to the session that sent it."""

import hashlib


def draft_key(text: str) -> str:
    """Return a hash of the text that Claude gave the wrap-up tool, which its transcript holds too."""
    return "call-" + hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:16]
