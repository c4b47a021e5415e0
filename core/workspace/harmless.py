"""Matches that the user marked as "not a credential". Kept in their data folder, so a clone cannot mark any."""

from collections.abc import Iterable

from lamina.core.workspace.storage import load_record, save_record
from lamina.core.workspace.workspace import Workspace

_FILE = "harmless.json"


def harmless_matches(workspace: Workspace) -> frozenset[str]:
    return frozenset((load_record(workspace.data / _FILE) or {}).get("fingerprints", []))


def mark_harmless(workspace: Workspace, fingerprints: Iterable[str]) -> None:
    workspace.register()
    save_record(workspace.data / _FILE, {"fingerprints": sorted({*harmless_matches(workspace), *fingerprints})})
