"""Something that the doctor found, and the ways to fix it."""

import hashlib
from collections import Counter
from collections.abc import Callable, Iterable
from enum import StrEnum
from typing import NamedTuple

from lamina.core.changes.staging import Staging
from lamina.core.errors import Check
from lamina.core.layers.document import Document
from lamina.core.messages import to_translate, tr, tr_count
from lamina.core.privacy.credentials import mask
from lamina.core.text.words import plain, shorten

# A check's name is shown through `tr`.
_CHECKS = (
    to_translate("budget"), to_translate("duplicate"), to_translate("contradiction"), to_translate("superseded"),
    to_translate("stale"), to_translate("ghost"), to_translate("drift"), to_translate("secret"), to_translate("link"),
    to_translate("frontmatter"), to_translate("sensitivity"), to_translate("registry"), to_translate("conflict"),
    to_translate("unreadable"), to_translate("setup"),
)  # fmt: skip


class Severity(StrEnum):
    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"

    @property
    def label(self) -> str:
        return {Severity.ERROR: tr("error"), Severity.WARNING: tr("warning"), Severity.NOTE: tr("note")}[self]


class Fix(NamedTuple):
    """One way to resolve a finding: a title, and a function that stages the change."""

    title: str
    stage: Callable[[Staging], object]
    automatic: bool = False
    """It takes no judgement, so fixing everything at once includes it."""


class FindingPlace(NamedTuple):
    path: str
    line: int
    text: str = ""


class Finding(NamedTuple):
    check: Check
    severity: Severity
    path: str
    line: int
    message: str
    subject: str = ""
    """What tells it from others in the file. Unlike the line and the message, it outlasts edits nearby."""
    related: tuple[FindingPlace, ...] = ()
    fixes: tuple[Fix, ...] = ()
    is_a_models: bool = False
    """A model judged it, so it is not certain."""

    @property
    def id(self) -> str:
        """A short hash that identifies the finding, even after edits nearby."""
        # A file that is dismissed while near its budget comes back when it is over.
        parts = self.check, self.severity is Severity.ERROR, self.path, self.subject
        return hashlib.sha256(repr(parts).encode("utf-8", "replace")).hexdigest()[:8]


def quote_unless_restricted(document: Document, text: str, limit: int = 90) -> str:
    """Return a short, masked quote for a finding, or a placeholder if the file is restricted: CI logs show it."""
    return (
        tr("a restricted line")
        if document.sensitivity.is_restricted
        else tr("“{text}”", text=shorten(plain(mask(text)), limit))
    )


def count_by_severity(findings: Iterable[Finding]) -> str:
    """Say how many errors, warnings and notes there are."""
    counts = Counter(finding.severity for finding in findings)
    said = {
        Severity.ERROR: tr_count("{count:,} error", "{count:,} errors", counts[Severity.ERROR]),
        Severity.WARNING: tr_count("{count:,} warning", "{count:,} warnings", counts[Severity.WARNING]),
        Severity.NOTE: tr_count("{count:,} note", "{count:,} notes", counts[Severity.NOTE]),
    }
    return ", ".join(words for severity, words in said.items() if counts[severity])
