"""An identifier or a run of words, exactly as it was typed. The index has only stems, so the text is checked."""

from lamina.core.text.regex import regex
from lamina.core.text.words import fold

_AROUND = "\"'?!.,;¿¡"
_HUMP = regex(r"[a-z][A-Z]|[A-Z]{2}[a-z]{2}")


def exact_form(query: str) -> str:
    """Return the query as `has_exactly` takes it, or "" for one plain word, whose other forms are as good."""
    form = _evened(query).strip(_AROUND).removesuffix("()")
    return form if not form.removesuffix("'s").isalpha() or _HUMP.search(query) else ""


def has_exactly(text: str, form: str) -> bool:
    """True if the text has this, and not as a part of longer words. Case, accents and emphasis do not count."""
    text = _evened(text)
    at = text.find(form)
    while at >= 0:
        around = text[max(0, at - 1) : at] + text[at + len(form) : at + len(form) + 1]
        if not any(letter.isalnum() or letter == "_" for letter in around):
            return True
        at = text.find(form, at + 1)
    return False


def _evened(text: str) -> str:
    return " ".join((text.lower() if text.isascii() else fold(text)).replace("*", "").replace("`", "").split())
