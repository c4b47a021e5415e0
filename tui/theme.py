"""A theme as the app uses it: Textual's variables, and the named styles that widgets paint with."""

import hashlib

from rich.console import Console
from rich.theme import Theme as NamedStyles
from textual.color import Color
from textual.theme import Theme

from lamina.tui.palettes import INKS, Palette

_TINT = 0.13
_GROUNDS = ("cursor", "code.block")
_consoles: dict[str, Console] = {}


def console_for(theme: str) -> Console:
    """Return the Rich console that resolves style names such as "muted" for a theme."""
    return _consoles[theme]


def theme_from(palette: Palette) -> Theme:
    """Build a Textual theme from a palette. Its name is a hash of the colours, since widgets cache by name."""
    name = hashlib.sha256(repr(palette).encode("utf-8", "replace")).hexdigest()[:12]
    styles = NamedStyles(named_styles(palette), inherit=False)
    _consoles[name] = Console(theme=styles, width=1000, color_system="truecolor", legacy_windows=False)
    css = {key: _as_css(colour) for key, colour in palette.colours.items()}
    theme = Theme(name, css["primary"], dark=palette.dark, ansi=palette.is_the_terminals)
    for key in css.keys() - {"muted", "border"}:
        setattr(theme, key, css[key])
    theme.variables = {
        "text": css["foreground"],
        "text-muted": css["muted"],
        "text-disabled": css["muted"],
        "border-blurred": css["border"],
        "scrollbar": css["border"],
        "scrollbar-background": css["background"],
        "ansi-background": css["background"],
        "ansi-foreground": css["foreground"],
    }
    return theme


def named_styles(palette: Palette) -> dict[str, str]:
    """Return the Rich style for each name that widgets paint with."""
    colours = palette.colours

    def on_tinted_background(key: str) -> str:
        if palette.is_the_terminals:  # whose background is unknown
            return colours[key]
        return f"{colours[key]} on {Color.parse(colours['background']).blend(Color.parse(colours[key]), _TINT).hex}"

    styles = {key: colours[key] for key in INKS} | {
        "rule": colours["border"],
        "key": f"bold {colours['primary']}",
        "heading": f"bold {colours['primary']}",
        "subheading": f"bold {colours['secondary']}",
        "code": colours["accent"],
        "code.block": f"on {colours['surface']}",
        "cursor": "bold" if colours["panel"] == colours["background"] else f"on {colours['panel']}",
        "current": f"bold reverse {colours['primary']} on {colours['background']}",
        "match": f"bold underline {colours['warning']}",
        "added": on_tinted_background("success"),
        "removed": on_tinted_background("error"),
    }
    # A colour replaces the one under it, but faintness would show through.
    return {name: style if "dim" in style or name in _GROUNDS else f"{style} not dim" for name, style in styles.items()}


def _as_css(colour: str) -> str:
    if colour == "dim":
        return "ansi_default"  # faint is a text style there, not a colour
    return colour if colour.startswith("#") else f"ansi_{colour}"
