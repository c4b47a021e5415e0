"""Finds and masks credentials, by their shape, the name beside them or the place where they stand."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from lamina.core.messages import to_translate
from lamina.core.privacy.secret_keys import unnamed_secrets
from lamina.core.privacy.secret_names import named_secrets
from lamina.core.privacy.secret_places import placed_secrets

MASK = "[masked]"
MASKING = 2
"""Raise this when more is found than before. Whatever stores masked text notes it, and masks again if it differs."""

# Where release 0.1 ended a value, and so what the marks made with it are fingerprints of.
_EARLIER_VALUES = (r"""[^\s"'`,;]{1,200}""", r"""[^\s"'`]{1,200}""", r"[\w.~+/=-]{1,4096}", r"[^\s/@]{1,128}")


class Credential(NamedTuple):
    kind: str
    start: int
    stop: int
    line: int
    fingerprint: str
    """Names the match without revealing it, so that the user can mark it as harmless."""


def find_credentials(text: str, harmless: Collection[str] = ()) -> list[Credential]:
    """Return the credentials in a text, in order and without overlaps, except those marked as harmless."""
    found: list[Credential] = []
    line, position = 1, 0
    for start, stop, kind in _merge_overlaps(_candidate_spans(text)):
        line, position = line + text.count("\n", position, start), start
        fingerprint = _fingerprint(text[start:stop])
        if not harmless or (fingerprint not in harmless and not _was_marked_earlier(text, start, harmless)):
            found.append(Credential(kind, start, stop, line, fingerprint))
    return found


def mask(text: str, harmless: Collection[str] = ()) -> str:
    """Replace each credential in a text by `[masked]`. Line numbers stay as they were."""
    pieces, position = [], 0
    for found in find_credentials(text, harmless):
        pieces += [text[position : found.start], MASK, "\n" * text.count("\n", found.start, found.stop)]
        position = found.stop
    return "".join([*pieces, text[position:]])


def _candidate_spans(text: str) -> Iterator[tuple[int, int, str]]:
    """Yield (start, stop, kind) from every detector. For speed, each tries a pattern only where it finds a clue."""
    lowered = text.replace("İ", "I").lower()  # the one letter whose lower case is longer
    yield from placed_secrets(text, lowered)
    yield from unnamed_secrets(text, lowered)
    yield from ((*span, to_translate("password or key")) for span in named_secrets(text, lowered))


def _merge_overlaps(matches: Iterator[tuple[int, int, str]]) -> list[tuple[int, int, str]]:
    """Merge matches that overlap into one, so that no end of either is left."""
    joined: list[tuple[int, int, str]] = []
    for start, stop, kind in sorted(matches, key=lambda match: match[0]):
        if joined and start < joined[-1][1]:
            joined[-1] = (joined[-1][0], max(stop, joined[-1][1]), joined[-1][2])
        else:
            joined.append((start, stop, kind))
    return joined


def _fingerprint(value: str) -> str:
    import hashlib  # slow to load, and the tool hook rarely gets this far

    return hashlib.sha256(value.encode("utf-8", "replace")).hexdigest()[:12]


def _was_marked_earlier(text: str, start: int, harmless: Collection[str]) -> bool:
    """True if the user marked this value as harmless in release 0.1, which ended values elsewhere."""
    values = (match[0] for pattern in _EARLIER_VALUES if (match := re.compile(pattern).match(text, start)))
    return any(_fingerprint(value.rstrip(".)}")) in harmless for value in values)
