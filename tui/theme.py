"""Themes, and the named styles that widgets paint with."""

import tomllib
from functools import cache
from importlib import resources

from rich.console import Console
from rich.theme import Theme as NamedStyles
from textual.color import Color
from textual.theme import Theme

DEFAULT_THEME = "lamina-dark"
_TEXTUAL_COLOURS = (
    "background",
    "surface",
    "panel",
    "foreground",
    "primary",
    "secondary",
    "accent",
    "success",
    "warning",
    "error",
)


@cache
def _palettes() -> dict[str, dict[str, str]]:
    files = (file for file in resources.files("lamina.themes").iterdir() if file.name.endswith(".toml"))
    return {file.name.removesuffix(".toml"): tomllib.loads(file.read_text(encoding="utf-8")) for file in files}


def themes() -> list[Theme]:
    found = []
    for name, colours in sorted(_palettes().items()):
        theme = Theme(name, colours["primary"], dark=bool(colours["dark"]))
        for key in _TEXTUAL_COLOURS:
            setattr(theme, key, colours[key])
        theme.variables = {"border-blurred": colours["border"], "text-muted": colours["muted"]}
        found.append(theme)
    return found


@cache
def console_for(theme: str) -> Console:
    """Text carries style names such as "muted", so it can be built off the UI thread and outlive a theme."""
    colours = _palettes().get(theme) or _palettes()[DEFAULT_THEME]

    def tint(key: str) -> str:
        return Color.parse(colours["background"]).blend(Color.parse(colours[key]), 0.13).hex

    styles = {key: colours[key] for key in ("muted", "primary", "secondary", "accent", "success", "warning", "error")}
    styles |= {
        "rule": colours["border"],
        "key": f"bold {colours['primary']}",
        "heading": f"bold {colours['primary']}",
        "subheading": f"bold {colours['secondary']}",
        "code": colours["accent"],
        "code.block": f"on {colours['surface']}",
        "cursor": f"on {colours['panel']}",
        "current": f"bold {colours['background']} on {colours['primary']}",
        "match": f"bold underline {colours['warning']}",
        "added": f"{colours['success']} on {tint('success')}",
        "removed": f"{colours['error']} on {tint('error')}",
    }
    return Console(theme=NamedStyles(styles, inherit=False), width=1000, color_system="truecolor", legacy_windows=False)
