"""Parses JSON without importing `json`, which takes nearly as long as Python's own start, since it loads `re`."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class _Defaults:
    """The options that `json` itself gives its C parser."""

    strict, object_hook, object_pairs_hook = True, None, None
    parse_int, parse_float, parse_constant = int, float, float


def parse_json(text: str) -> "Any":
    """Return what `json.loads` would, or raise as it would."""
    try:
        from _json import make_scanner

        value, end = make_scanner(_Defaults)(text, 0)  # type: ignore[arg-type]
        if not text[end:].strip(" \t\r\n"):
            return value
    except Exception:
        pass  # `json` words the error, and serves a Python that lacks this parser
    import json

    return json.loads(text)
