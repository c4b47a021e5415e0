"""The workspace's config, which is untrusted, and the user's own, which is trusted."""

import os
from collections.abc import Mapping
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple, TypeGuard

from lamina.core import limits, messages
from lamina.core.errors import Notice, cause
from lamina.core.messages import tr
from lamina.core.text.decoding import decode_record
from lamina.core.text.language import LANGUAGES
from lamina.core.text.regex import regex
from lamina.core.text.toml import parse_toml
from lamina.core.workspace.homes import real_path
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.letter_case import other_spellings
from lamina.core.workspace.programs import split_command
from lamina.core.workspace.storage import FORMAT_VERSION

CONFIG_FILE = ".lamina/config.toml"
PRESETS = ("project", "tutor")
_MOVABLE_LAYERS = set(Layer) - {Layer.PERSONAL, Layer.SESSIONS, Layer.ARCHIVE}
FILE_LAYERS = (Layer.STATUS, Layer.JOURNAL, Layer.LEARNINGS, Layer.FACTS, Layer.RULES, Layer.NOTES)
NO_LAYER = "none"
# The parts of the start text, as `[start]` names them, and their sections of a context.
START_PARTS = {
    "stopping_point": "stopped", "project": "bootstrap", "status": "status", "exercise": "exercise",
    "lessons": "corrections", "index": "index", "facts": "facts", "journal": "journal",
}  # fmt: skip
_USER_SETTINGS = (
    "version", "theme", "language", "keys", "search", "drafter", "outside_folders", "private_stores",
    "stopping_point", "recall",
)  # fmt: skip
_MODEL_NAME = regex(r"\w[\w.-]*/\w[\w.-]*")


class StatusMode(StrEnum):
    REWRITE = "rewrite"
    ADD = "add"
    LEAVE = "leave"


class LessonUnit(StrEnum):
    """What one lesson is in a file, where the user has said so."""

    H1 = "h1"
    H2 = "h2"
    H3 = "h3"
    H4 = "h4"
    ITEMS = "items"
    PARAGRAPHS = "paragraphs"
    FILE = "file"


class Budgets(NamedTuple):
    context_tokens: int = 8_000
    window_tokens: int = 200_000
    exercise_percent: int = 10
    status_words: int = 4_000
    facts_bytes: int = 4_096
    skill_lines: int = 1_000
    rules_tokens: int = 10_000
    rules_lines: int | None = None
    """A further limit for each rules file, if the project wants one."""


class Config(NamedTuple):
    preset: str = "project"
    language: str | None = None
    status_mode: StatusMode | None = None
    paths: Mapping[Layer, str] = {}
    budgets: Budgets = Budgets()
    files: Mapping[str, Layer | None] = {}
    """The layer of single files, by path, whatever Lamina would take them for. None is for no layer."""
    lessons: Mapping[str, LessonUnit] = {}
    start: Mapping[str, int] = {}
    """The most tokens for a section of the start text. 0 switches it off."""
    notices: tuple[Notice, ...] = ()


class Drafter(NamedTuple):
    command: tuple[str, ...]
    seconds: int = 120


class SearchSettings(NamedTuple):
    semantic: bool = False
    keyword_weight: float = 0.6
    semantic_weight: float = 0.4
    model: str = "Xenova/all-MiniLM-L6-v2"
    """Its name on the Hugging Face hub."""
    model_folder: Path | None = None


class UserConfig(NamedTuple):
    theme: str = "lamina-dark"
    outside_folders: tuple[Path, ...] = ()
    """Folders outside this workspace that its links and paths may reach."""
    drafter: Drafter | None = None
    search: SearchSettings = SearchSettings()
    keys: Mapping[str, object] = {}
    """As written, by a command's dotted name. The app judges them, since it knows the commands."""
    notices: tuple[Notice, ...] = ()
    stopping_point: bool = True
    """Whether a context opens with where the last session stopped."""
    is_private_store: bool = False
    """As it was at the start. `Workspace.is_private_store` follows a change."""
    recall: bool = True
    """Whether a prompt brings the lessons that bear on it."""


class _Settings:
    """A TOML file in which a wrong value becomes a notice and leaves the default in force."""

    def __init__(self, path: Path, name: str) -> None:
        self.name = name
        self.notices: list[Notice] = []
        self.values: dict[str, Any] = {}
        try:
            if path.is_file() and path.stat().st_size > limits.CONFIG_BYTES:
                self.add_notice(
                    tr(
                        "is over {config_bytes}, so the defaults apply",
                        config_bytes=limits.in_megabytes(limits.CONFIG_BYTES),
                    )
                )
            elif path.is_file():
                self.values = parse_toml(decode_record(path.read_bytes()))
        except OSError as error:
            self.add_notice(tr("cannot be read ({cause}), so the defaults apply", cause=cause(error)))
        except UnicodeDecodeError:
            self.add_notice(tr("is not saved as UTF-8, as TOML must be, so the defaults apply"))
        except ValueError as error:
            self.add_notice(tr("is not valid TOML ({error}), so the defaults apply", error=error))
        for other in other_spellings(path):
            self.add_notice(
                tr("is the name that Lamina reads, so {other} beside it is ignored; rename that", other=other)
            )
        if (version := self.values.get("version", FORMAT_VERSION)) != FORMAT_VERSION:
            is_newer = isinstance(version, int) and version > FORMAT_VERSION
            whose = (
                tr("was written by a newer Lamina (format {version})", version=version)
                if is_newer
                else tr("has an unknown version")
            )
            self.add_notice(tr("{whose}; some settings may be missed", whose=whose))

    def add_notice(self, message: str) -> None:
        self.notices.append(Notice("setup", self.name, 1, message))

    def table(self, key: str) -> dict[str, Any]:
        """Return a TOML table. If the key holds something else, add a notice and return an empty one."""
        value = self.values.get(key, {})
        if not isinstance(value, dict):
            self.add_notice(tr("{key} must be a table, such as [{key}]", key=key))
            return {}
        return value

    def one_of(self, key: str, value: object, allowed: tuple[str, ...]) -> str | None:
        """Return a setting's value if it is an allowed one. Otherwise add a notice and return None."""
        if value is not None and value not in allowed:
            self.add_notice(
                tr("{key} must be one of {allowed}, not {value!r}", key=key, allowed=", ".join(allowed), value=value)
            )
            return None
        return None if value is None else str(value)


def read_config(path: Path) -> Config:
    settings = _Settings(path, CONFIG_FILE)
    known = {"version", "preset", "language", "status", "paths", "budgets", "files", "lessons", "start"}
    for key in sorted(settings.values.keys() - known):
        settings.add_notice(tr("{key} is not a workspace setting, and is ignored", key=key))
    mode = settings.one_of("status.mode", settings.table("status").get("mode"), tuple(StatusMode))
    return Config(
        preset=settings.one_of("preset", settings.values.get("preset"), PRESETS) or "project",
        language=settings.one_of("language", settings.values.get("language"), LANGUAGES),
        status_mode=StatusMode(mode) if mode else None,
        paths=_read_layer_paths(settings),
        budgets=_read_budgets(settings),
        files=_read_layers_of_files(settings),
        lessons=_read_lesson_units(settings),
        start=_read_start_limits(settings),
        notices=tuple(settings.notices),
    )


def read_user_config(path: Path, root: Path) -> UserConfig:
    settings = _Settings(path, str(path))
    for key in sorted(settings.values.keys() - set(_USER_SETTINGS)):
        settings.add_notice(
            tr(
                "{key} is unknown; the settings are {user_settings}",
                key=key,
                user_settings=", ".join(_USER_SETTINGS[1:]),
            )
        )
    _read_language(settings)  # for its notice: the language itself is needed before there is a workspace
    folders: list[Path] = []
    for workspace, listed in settings.table("outside_folders").items():
        if not isinstance(listed, list) or not all(map(_is_a_path, (workspace, *listed))):
            settings.add_notice(tr("outside_folders.{workspace} must be a list of folders", workspace=workspace))
        elif real_path(workspace) == root:
            folders += map(real_path, listed)
    return UserConfig(
        theme=_read_theme(settings),
        outside_folders=tuple(folders),
        drafter=_read_drafter(settings),
        search=_read_search_settings(settings, path.parent),
        keys=_read_key_bindings(settings),
        stopping_point=_read_switch(settings, "stopping_point"),
        recall=_read_switch(settings, "recall"),
        is_private_store=root in _read_private_stores(settings),
        notices=tuple(settings.notices),
    )


def language_of_messages(user_config: Path) -> str:
    """Return the language of the screens and messages: the one in the user's config, or else the locale's."""
    return _read_language(_Settings(user_config, str(user_config))) or messages.language_of_locale()


def _read_language(settings: _Settings) -> str | None:
    return settings.one_of("language", settings.values.get("language"), tuple(messages.LANGUAGES))


def are_absolute_folders(value: object) -> TypeGuard[list[str]]:
    """True for a list of absolute paths. A relative one would name whichever project Lamina is started in."""
    return isinstance(value, list) and all(_is_a_path(v) and os.path.isabs(os.path.expanduser(v)) for v in value)


def _read_private_stores(settings: _Settings) -> list[Path]:
    if are_absolute_folders(listed := settings.values.get("private_stores", [])):
        return [real_path(each) for each in listed]
    settings.add_notice(tr("private_stores must be a list of folders, each absolute or under ~"))
    return []


def _read_switch(settings: _Settings, key: str) -> bool:
    """Return a setting that is on unless the user has set it to false."""
    if not isinstance(value := settings.values.get(key, True), bool):
        settings.add_notice(tr("{key} must be true or false", key=key))
    return value is True


def _read_theme(settings: _Settings) -> str:
    if isinstance(theme := settings.values.get("theme", UserConfig().theme), str):
        return theme
    settings.add_notice(tr("theme must be a name in quotes"))
    return UserConfig().theme


def _read_key_bindings(settings: _Settings) -> dict[str, object]:
    keys: dict[str, object] = {}
    for name, value in settings.table("keys").items():
        keys |= {f"{name}.{inner}": each for inner, each in value.items()} if isinstance(value, dict) else {name: value}
    return keys


def _read_drafter(settings: _Settings) -> Drafter | None:
    table = settings.table("drafter")
    command, seconds = table.get("command"), table.get("timeout", Drafter(()).seconds)
    if command is None:
        return None
    try:
        words = split_command(command) if isinstance(command, str) else list(command)
    except (ValueError, TypeError):
        words = []
    if (
        not words
        or not all(isinstance(word, str) and "\0" not in word for word in words)
        or type(seconds) is not int
        or seconds < 1
    ):
        settings.add_notice(tr("drafter needs a command, as text or a list of words, and a timeout in whole seconds"))
        return None
    return Drafter((os.path.expanduser(words[0]), *words[1:]), seconds)


def _read_search_settings(settings: _Settings, beside: Path) -> SearchSettings:
    values: dict[str, Any] = {}
    for key, value in settings.table("search").items():
        if key not in SearchSettings._fields:
            settings.add_notice(
                tr(
                    "search.{key} is unknown; the settings are {fields}",
                    key=key,
                    fields=", ".join(SearchSettings._fields),
                )
            )
        elif wanted := _wanted_instead(key, value):
            settings.add_notice(tr("search.{key} must be {wanted}", key=key, wanted=wanted))
        else:
            values[key] = beside / os.path.expanduser(value) if key == "model_folder" else value
    if values.get("keyword_weight") == values.get("semantic_weight") == 0:
        settings.add_notice(tr("search.keyword_weight and search.semantic_weight cannot both be 0"))
        del values["keyword_weight"], values["semantic_weight"]
    return SearchSettings(**values)


def _wanted_instead(key: str, value: Any) -> str:
    """Say what a search setting must be if its value is wrong, or return an empty string."""
    if key == "semantic":
        return "" if isinstance(value, bool) else tr("true or false")
    if key == "model":
        return "" if isinstance(value, str) and _MODEL_NAME.fullmatch(value) else tr('a name such as "owner/model"')
    if key == "model_folder":
        return "" if _is_a_path(value) else tr("a path in quotes")
    return "" if type(value) in (int, float) and 0 <= value <= 1 else tr("a number from 0 to 1")


def _is_a_path(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip()) and "\0" not in value


def _read_layer_paths(settings: _Settings) -> dict[Layer, str]:
    paths = {}
    for key, value in settings.table("paths").items():
        if key not in _MOVABLE_LAYERS:
            settings.add_notice(tr("paths.{key} is not a layer that can be moved", key=key))
        elif not _is_a_path(value):
            settings.add_notice(tr("paths.{key} must be a path in quotes", key=key))
        else:
            paths[Layer(key)] = value.replace("\\", "/")
    return paths


def _read_lesson_units(settings: _Settings) -> dict[str, LessonUnit]:
    stated = settings.table("lessons").items()
    units = {name: settings.one_of(f"lessons.{name}", value, tuple(LessonUnit)) for name, value in stated}
    return {_as_a_name(name): LessonUnit(unit) for name, unit in units.items() if unit}


def _as_a_name(path: str) -> str:
    return path.replace("\\", "/").removeprefix("./")


def _read_layers_of_files(settings: _Settings) -> dict[str, Layer | None]:
    files = {}
    for name, value in settings.table("files").items():
        if layer := settings.one_of(f"files.{name}", value, (*FILE_LAYERS, NO_LAYER)):
            files[_as_a_name(name)] = None if layer == NO_LAYER else Layer(layer)
    return files


def _read_start_limits(settings: _Settings) -> dict[str, int]:
    tokens = {}
    for key, value in settings.table("start").items():
        if key not in START_PARTS:
            settings.add_notice(
                tr("start.{key} is unknown; the parts are {start_parts}", key=key, start_parts=", ".join(START_PARTS))
            )
        elif not isinstance(value, int) or value < 0:
            settings.add_notice(tr("start.{key} must be true, false or a number of tokens", key=key))
        elif value is not True:
            tokens[START_PARTS[key]] = int(value)
    return tokens


def _read_budgets(settings: _Settings) -> Budgets:
    known, values = Budgets._fields, {}
    for key, value in settings.table("budgets").items():
        if key not in known:
            settings.add_notice(
                tr("budgets.{key} is unknown; the budgets are {known}", key=key, known=", ".join(known))
            )
        elif type(value) is not int or value < 1:
            settings.add_notice(tr("budgets.{key} must be a whole number above zero", key=key))
        else:
            values[key] = value
    return Budgets(**values)
