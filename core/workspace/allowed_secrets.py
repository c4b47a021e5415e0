"""Matches that the user marked as "not a credential". Kept in their data folder, so a clone cannot mark any."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from lamina.core.workspace.storage import load_record, save_record
from lamina.core.workspace.workspace import Workspace

_FILE = "harmless.json"
_assumed: ContextVar[frozenset[str]] = ContextVar("assumed", default=frozenset())


def harmless_matches(workspace: Workspace) -> frozenset[str]:
    return _marked(workspace) | _assumed.get()


def mark_harmless(workspace: Workspace, fingerprints: Iterable[str]) -> None:
    workspace.register()
    save_record(workspace.data / _FILE, {"fingerprints": sorted({*_marked(workspace), *fingerprints})})


@contextmanager
def assumed_harmless(fingerprints: Iterable[str]) -> Iterator[None]:
    """For a dry run, which shows what marking them would do."""
    before = _assumed.set(frozenset(fingerprints))
    try:
        yield
    finally:
        _assumed.reset(before)


def _marked(workspace: Workspace) -> frozenset[str]:
    return frozenset((load_record(workspace.data / _FILE) or {}).get("fingerprints", []))
