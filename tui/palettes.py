"""Theme files: the bundled ones, and the user's own in `themes/` beside their config."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from lamina import themes
from lamina.core import limits
from lamina.core.errors import Notice, cause
from lamina.core.messages import tr
from lamina.core.text.regex import regex
from lamina.core.text.toml import parse_toml
from lamina.core.workspace.decode_cache import decode_cached

BUNDLED = Path(themes.__file__).parent
DARK, LIGHT, TERMINAL = "lamina-dark", "lamina-light", "terminal"
GROUNDS = ("background", "surface", "panel")
INKS = ("foreground", "muted", "primary", "secondary", "accent", "success", "warning", "error")
_COLOURS = (*GROUNDS, *INKS, "border")
_HUES = ("black", "red", "green", "yellow", "blue", "magenta", "cyan", "white")
_OF_THE_TERMINAL = ("default", *_HUES, *(f"bright_{hue}" for hue in _HUES))
_HEX = regex(r"#[0-9a-fA-F]{6}")


class Palette(NamedTuple):
    """A theme's name and colours."""

    name: str
    about: str
    dark: bool
    colours: dict[str, str]

    @property
    def is_the_terminals(self) -> bool:
        """True if the theme uses the terminal's own background and colours."""
        return self.colours["background"] == "default"


class BadTheme(Exception):
    def __init__(self, path: Path, problem: str) -> None:
        super().__init__(problem)
        self.notice = Notice("setup", str(path), 1, problem)


def user_themes_folder(config_file: Path) -> Path:
    """Return the folder of the user's own themes."""
    return config_file.with_name("themes")


def theme_files(config_file: Path) -> dict[str, Path]:
    """Return each theme's file, by name. A file of the user's replaces a bundled one of the same name."""
    bundled = sorted(BUNDLED.glob("*.toml"), key=lambda path: (path.stem not in (DARK, LIGHT), path.stem))
    own = sorted(path for path in user_themes_folder(config_file).glob("*.toml") if not path.name.startswith("."))
    return {path.stem: path for path in (*bundled, *own)}


def every_theme(config_file: Path) -> dict[str, Palette | Notice]:
    """Return each theme's palette, or the notice of what is wrong with it, by name."""
    found: dict[str, Palette | Notice] = {}
    for name, path in theme_files(config_file).items():
        try:
            found[name] = read_palette(path)
        except BadTheme as error:
            found[name] = error.notice
    return found


def find_palette(name: str, config_file: Path) -> Palette:
    files = theme_files(config_file)
    if name not in files:
        raise BadTheme(
            config_file,
            tr("there is no theme “{name}”; the themes are {files}", name=name[:60], files=", ".join(files)),
        )
    return read_palette(files[name])


def bundled_palette(name: str) -> Palette:
    return read_palette(BUNDLED / f"{name}.toml")


def colourless_palette() -> Palette:
    """Return the palette that is used under NO_COLOR."""
    return Palette("no colour", "", True, dict.fromkeys(_COLOURS, "default") | {"muted": "dim", "border": "dim"})


def read_palette(path: Path) -> Palette:
    """Read and check a theme file. Colours that it leaves out come from the most similar bundled theme."""
    values = _read_theme_toml(path)
    dark, about = values.pop("dark", True), values.pop("about", "")
    if not isinstance(dark, bool) or not isinstance(about, str):
        raise BadTheme(path, tr("dark must be true or false, and about a text in quotes"))
    on_terminal = values.get("background") == "default"
    for key, value in values.items():
        if key not in _COLOURS:
            raise BadTheme(
                path,
                tr("{key} is unknown; a theme has about, dark, {colours}", key=key[:60], colours=", ".join(_COLOURS)),
            )
        names = (*_OF_THE_TERMINAL, *(["dim"] if key in ("muted", "border") else []))
        if not (isinstance(value, str) and (_HEX.fullmatch(value) or (on_terminal and value in names))):
            others = tr(' or a name such as "bright_blue"') if on_terminal else ""
            why = tr('; names need background = "default"') if value in names else ""
            raise BadTheme(
                path,
                tr(
                    '{key} must be a colour such as "#7fb4f5"{others}, not {value!r:.60}{why}',
                    key=key,
                    others=others,
                    value=value,
                    why=why,
                ),
            )
    if values.keys() != set(_COLOURS):
        values = bundled_palette(TERMINAL if on_terminal else DARK if dark else LIGHT).colours | values
    return Palette(path.stem, about, dark, values)


def _read_theme_toml(path: Path) -> dict[str, Any]:
    try:
        if not os.path.isfile(path):  # reading a pipe would never end
            raise BadTheme(path, tr("is not a file that can be read"))
        if path.stat().st_size > limits.CONFIG_BYTES:
            raise BadTheme(
                path,
                tr(
                    "is over {config_bytes}, which is too large for a theme",
                    config_bytes=limits.in_megabytes(limits.CONFIG_BYTES),
                ),
            )
        return parse_toml(decode_cached(path.read_bytes()).text)
    except OSError as error:
        raise BadTheme(path, tr("cannot be read ({cause})", cause=cause(error))) from None
    except ValueError as error:
        raise BadTheme(path, tr("is not valid TOML ({error})", error=error)) from None
