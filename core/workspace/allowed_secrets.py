"""Matches that the user marked as "not a credential". Kept in their data folder, so a clone cannot mark any."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from lamina.core.workspace.storage import load_record, save_record
from lamina.core.workspace.workspace import Workspace

_FILE = "harmless.json"
_assumed: ContextVar[frozenset[str]] = ContextVar("assumed", default=frozenset())


def harmless_matches(workspace: Workspace) -> frozenset[str]:
    """Return the fingerprints of the matches that the user marked as not being credentials."""
    return _load_marked_fingerprints(workspace) | _assumed.get()


def mark_harmless(workspace: Workspace, fingerprints: Iterable[str]) -> None:
    """Record that the matches with these fingerprints are not credentials."""
    workspace.register()
    save_record(
        workspace.data / _FILE, {"fingerprints": sorted({*_load_marked_fingerprints(workspace), *fingerprints})}
    )


@contextmanager
def assumed_harmless(fingerprints: Iterable[str]) -> Iterator[None]:
    """Treat these matches as harmless inside the `with` block, so that a dry run can show what marking them does."""
    before = _assumed.set(frozenset(fingerprints))
    try:
        yield
    finally:
        _assumed.reset(before)


def _load_marked_fingerprints(workspace: Workspace) -> frozenset[str]:
    return frozenset((load_record(workspace.data / _FILE) or {}).get("fingerprints", []))
