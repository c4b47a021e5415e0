"""Reading a key as a person writes it in their config, such as "W", "Ctrl+S", "esc" or "?"."""

from string import ascii_lowercase

from textual.keys import _character_to_key

from lamina.tui.keys import KEY_NAMES, key_name

_NAVIGATION = ("up", "down", "left", "right", "home", "end", "pageup", "pagedown", "insert", "delete")
_FUNCTION = tuple(f"f{number}" for number in range(1, 13))
_KNOWN = {
    *("enter", "escape", "tab", "shift+tab", "space", "backspace", "ctrl+enter", *_NAVIGATION, *_FUNCTION),
    *(f"{modifier}+{key}" for modifier in ("ctrl", "alt") for key in ascii_lowercase),
    *(f"{modifier}+{key}" for modifier in ("ctrl", "alt", "shift") for key in (*_NAVIGATION, *_FUNCTION)),
}
_AS_SHOWN = {shown.lower(): key for key, shown in KEY_NAMES.items()}
_ARRIVES_AS = {"ctrl+h": "backspace", "ctrl+i": "tab", "ctrl+m": "enter", "alt+b": "ctrl+left", "alt+f": "ctrl+right"}


def parse_key(written: str) -> str:
    """The name that Textual gives the key. The ValueError says what is wrong with it."""
    if len(written) == 1 and written.isprintable() and written not in _AS_SHOWN:
        return _character_to_key(written)
    key = "+".join(_AS_SHOWN.get(part, part) for part in written.lower().split("+"))
    if key in _ARRIVES_AS:
        raise ValueError(f"a terminal sends {key_name(key)} as {key_name(_ARRIVES_AS[key])}")
    if key not in _KNOWN:
        raise ValueError(
            f'“{written[:30]}” is not a key; write one such as "x", "X", "ctrl+x", "alt+x", "f5" or "space"'
        )
    return key
