"""The user's own folders: Lamina's data, cache and config, Claude Code's and Codex's."""

import os
import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

SLUG_LIMIT = 200


class Homes(NamedTuple):
    data: Path
    cache: Path
    config_file: Path
    claude: Path
    codex: Path

    @classmethod
    def from_environment(cls) -> "Homes":
        claude = _path_from_env("CLAUDE_CONFIG_DIR") or Path.home() / ".claude"
        codex = _path_from_env("CODEX_HOME") or Path.home() / ".codex"
        if home := _path_from_env("LAMINA_HOME"):
            return cls(home / "data", home / "cache", home / "config.toml", claude, codex)
        from platformdirs import PlatformDirs

        folders = PlatformDirs("lamina", appauthor=False)
        config_file = folders.user_config_path / "config.toml"
        return cls(folders.user_data_path, folders.user_cache_path, config_file, claude, codex)

    @property
    def global_lessons(self) -> Path:
        """The file of the lessons that are recalled in every project. It may not exist yet."""
        return self.config_file.with_name("lessons.md")

    def claude_project(self, folder: Path) -> Path:
        """Return the folder where Claude Code keeps what belongs to a launch folder."""
        projects = self.claude / "projects"
        if os.environ.get("CLAUDE_CONFIG_DIR") and (name := os.environ.get("CLAUDE_CODE_PROJECT_DIR_NAME")):
            return projects / name
        slug = claude_slug(folder)
        if len(slug) > SLUG_LIMIT:  # the client appends a hash that differs between its versions
            return next(projects.glob(f"{slug[:SLUG_LIMIT]}-*"), projects / slug[:SLUG_LIMIT])
        return projects / slug


def claude_slug(folder: Path) -> str:
    """Return Claude Code's name for a folder: one dash per UTF-16 unit that is not an ASCII letter or digit."""
    name = unicodedata.normalize("NFC", str(folder))
    return re.sub(r"[^A-Za-z0-9]", lambda match: "--" if ord(match[0]) > 0xFFFF else "-", name)


def real_path(typed: str) -> Path:
    """Expand `~` and follow links. Unlike `Path`'s methods, this never raises for an unknown `~user` or a loop."""
    return Path(os.path.realpath(os.path.expanduser(typed)))


def _path_from_env(name: str) -> Path | None:
    value = os.environ.get(name)
    return real_path(value) if value else None
