"""Puts what Lamina says to a person into their language, from a gettext catalogue.

Only the app and a command's text for people choose a language. JSON, the hooks, the MCP server and whatever is written
to a file stay as they are. This module is on every hook's path, so it loads `gettext` only once a language is chosen.
"""

import os
from contextvars import ContextVar
from functools import wraps

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from gettext import NullTranslations
    from typing import ParamSpec, TypeVar

    P = ParamSpec("P")
    T = TypeVar("T")

ENGLISH = "en"
LANGUAGES = {ENGLISH: "English", "es": "Español"}
DOMAIN = "lamina"
CATALOGUES = os.path.join(os.path.dirname(__file__), "locale")

_language = ENGLISH
_catalogue: "NullTranslations | None" = None
_is_suspended = ContextVar("is_suspended", default=False)


def use_language(language: str) -> None:
    """Choose the language of all later messages, from `LANGUAGES`."""
    global _language, _catalogue
    _language, _catalogue = language, None
    if language != ENGLISH:
        import gettext

        _catalogue = gettext.translation(DOMAIN, CATALOGUES, [language])


def language_of_locale() -> str:
    """Return the language that the locale's variables ask for, in gettext's order. English where Lamina lacks it."""
    locale = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "")
    preferred = "" if locale in ("C", "POSIX") else os.environ.get("LANGUAGE", "")
    asked = (name.partition("_")[0].partition(".")[0] for name in (*preferred.split(":"), locale))
    return next((code for code in asked if code in LANGUAGES), ENGLISH)


def current_language() -> str:
    return _language


def tr(message: str, /, **values: object) -> str:
    """Translate a message, and fill its `{fields}`. The message is a literal, or was marked with `to_translate`."""
    text = _catalogue.gettext(message) if _catalogue and message and not _is_suspended.get() else message
    return text.format_map(values) if values else text


def tr_count(one: str, many: str, count: int, /, **values: object) -> str:
    """Translate a message that depends on a number, which fills `{count}`."""
    if _catalogue and not _is_suspended.get():
        return _catalogue.ngettext(one, many, count).format(count=count, **values)
    return (one if count == 1 else many).format(count=count, **values)


def in_english(function: "Callable[P, T]", /, *arguments: "P.args", **options: "P.kwargs") -> "T":
    """Call a function with no translation, because its words are for a model, a file, a cache or an ID."""
    token = _is_suspended.set(True)
    try:
        return function(*arguments, **options)
    finally:
        _is_suspended.reset(token)


def for_a_model(builder: "Callable[P, T]") -> "Callable[P, T]":
    """Decorate a function that writes for a model, so that its text is the same whatever language is chosen."""

    @wraps(builder)
    def build(*arguments: "P.args", **options: "P.kwargs") -> "T":
        return in_english(builder, *arguments, **options)

    return build


def to_translate(message: str) -> str:
    """Mark a constant for the catalogue. It stays in English until it is shown, through `tr`."""
    return message
