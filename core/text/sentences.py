"""Splits prose into sentences."""

from lamina.core.text.regex import regex

_BREAK = regex(r"`+[^`]*`+|\([^()]*\)|\b(?:e\.g|i\.e|vs|etc|p\. ej)\.|(?P<end>[.!?;]\**\s+|[。；](?=.))")


def sentences(text: str) -> list[str]:
    """Split text into sentences, never inside code or brackets."""
    text, found, start = " ".join(text.split()), [], 0
    for match in _BREAK.finditer(text):
        if match["end"]:
            found.append(text[start : match.end()].strip())
            start = match.end()
    return [each for each in (*found, text[start:]) if each]
