"""Tells a folder of course material from one where documents just pile up."""

from itertools import chain, islice
from pathlib import Path

_COURSE_MATERIAL = (".pdf", ".docx")
_FILES_GLANCED_AT = 200
_CATCH_ALLS = {"downloads", "desktop", "documents", "dropbox", "onedrive", "my drive", "tmp", "temp"}


def has_course_material(folder: Path) -> bool:
    """True if a glance at a folder, and at those right inside it, finds a PDF or a Word file."""
    nearby = islice(chain(folder.glob("*"), folder.glob("*/*")), _FILES_GLANCED_AT)
    return any(path.suffix.lower() in _COURSE_MATERIAL for path in nearby)


def is_a_catch_all(folder: Path) -> bool:
    """True for Downloads and the like, by their usual names or by those that the system gives them."""
    from platformdirs import user_desktop_path, user_documents_path, user_downloads_path

    places = (user_downloads_path, user_desktop_path, user_documents_path)
    return folder.name.lower() in _CATCH_ALLS or any(folder == place().resolve() for place in places)
