"""The lessons that the user has made global. They are one Markdown list, and are recalled in every project."""

from pathlib import Path

from lamina.core.workspace.homes import GLOBAL_LESSONS, Homes


def global_lessons_path(homes: Homes) -> Path:
    """Return the file of the global lessons, which is beside the user's config and may not exist yet."""
    return homes.config_file.with_name(GLOBAL_LESSONS)
