"""Reads one value out of text, and judges by its shape how much it looks like a secret."""

import re
from enum import IntEnum
from typing import NamedTuple

from lamina.core.text.regex import regex

LONGEST = 256
"""No more of a value is judged, which keeps the search linear."""


class ValueShape(IntEnum):
    """How much a value looks like a secret. The higher it is, the less the text around it has to say."""

    NONE = 0
    """A placeholder, a piece of code, a path, a version."""
    PLAIN = 1
    """Only words, or only digits."""
    MIXED = 2
    """Words with a number, as both passwords and the names of things are made."""
    ODD = 3
    """Letters, digits and signs, in an order that a name would not have."""
    RANDOM = 4


class Value(NamedTuple):
    start: int
    stop: int
    text: str
    is_quoted: bool = False


_QUOTED = regex(
    r"""[(*]{0,2}(?:"((?:[^"\\\n]|\\.){1,256}+)"|'([^'\n]{1,256}+)'|`([^`\n]{1,256}+)`"""
    r"""|\\"([^"\\\n]{1,256}+)\\"|[«“‘「]([^»”’」\n]{1,256}+)[»”’」])(?![A-Za-z0-9])"""
)
_OPENING = regex(r"""(?:\*\*|\\?["'`«“‘]){0,4}+""")
# It ends at a space, a closing quote or tag, an escaped line end, the next field, or a script without spaces.
_RUN = (
    r"""(?:[^\s"'`«»“”’\\<;&\u2e80-\ud7ff\uff00-\uffef]|["'](?=[^\W_])|\\(?![nr"])|<(?!/|br\b)"""
    r"""|[;&](?![A-Za-z][A-Za-z_ ]{0,24}=|&))"""
)
_SHORT_RUN, _WHOLE_RUN = regex(rf"{_RUN}{{0,{LONGEST}}}+"), regex(rf"{_RUN}*+")
_PAIRS = {")": "(", "]": "[", "}": "{", ">": "<"}

_PLACEHOLDER = regex(
    r"(?i)\.\.\.|…|xxxx|\*\*\*|•|://|^\$[{(]|\$\{\w+[}:]|\$\([a-z]+[ )]|\{\{ ?[\w.]+ ?[}|]|^\{\{|%\(\w+\)|\[masked"
    r"|^[<{\[%].*[>}\]%]$|^<[a-z_-]+$|<[a-z_ -]{3,}+>|\{[a-z_.]{3,}+\}|example|placeholder|change.?(?:me|this|in)"
    r"|\byour|[_-]here$|redacted|dummy"
)
_MADE_UP = regex(
    r"(?i)(?<![a-z])(?:fake|mock|sample|invalid|wrong)|abc.?123|xyz.?(?:123|789)|^\w\w[_-]12345"
    r"|(?:test|token|key|secure|new|valid|user)[_-]?(?:pass(?:word)?|user)?[_-]?(?:123|456)\W*$"
)
_STOCK = regex(
    r"(?i)(?:(?:my|the|some|a|test|dev|local|new|old|user|db|app|api|jwt|secure|strong|valid|access|refresh|docker"
    r"|pass(?:word|wd)?|pwd|secret|token|key|value|string|postgres|root|admin|guest|contraseña|clave)[ _-]?){1,5}"
)
_NOT_A_SECRET = regex(
    r"(?:~|\.\.?|\$\w+)?/[\w.@/-]*|[A-Za-z]:\\.*|--?[a-z][a-z-]*(?:=.*)?|#[0-9A-Fa-f]+"  # a path, an option, a colour
    r"|[\w.@/*-]+\.(?:[a-z]{1,4}|[a-z][a-z]?\d\d?|local|internal|service)(?:[:#]L?\d+(?:[:-]L?\d+)?|[#/][\w/-]*)?"
    r"|@?[a-z][a-z\d_.-]*(?:/[a-z\d_.{}:-]*)+"
    r"|(?:[@a-z/_-]{0,30}|[A-Za-z]{0,20}[ _-])[~^=<>:]{0,2}v?\d+(?:\.[\dx]+)+[\w+.-]*"  # a version
    r"|[~<>$]?[\d.,:/+-]+-?(?:[A-Za-z%]{1,4}|[a-z]{0,9}s|(?<=-)[a-z-]+)|\d{4}-\d\d-\d\d.*"  # an amount, a date
    r"|(?i:(?:[a-z]+[_-])?(?:sha|md|aes|rsa?|[he]s|ed|x|utf|base|oauth|argon|pbkdf|pkcs|rfc|cve|cwe|iso|fido|wpa"
    r"|u?int|float|ipv|tls|http|ecdsa|chacha|secp|curve|bip|erc|[1]password|auth|[ik]\d+[ns]|e2e|[sp]|ec)-?\d+"
    r"(?:id|[a-z]?\d?)(?:[_+/-]\w+)*)|[A-Z]{2,6}-\d{1,5}|[a-z.]+:\d{2,5}"  # a standard, a ticket, a port
)
_CODE = regex(
    r"(?!\w+\.[A-Z][^\W\d]+\d+$)[$@!&*:]?[A-Za-z_]\w*(?:(?:\??\.|->|::)[A-Za-z_]\w*)+(?:[(\[<!].*)?"  # a member
    r"|[)\]].*"  # the rest of a call
    r"""|[A-Za-z_]{2}[A-Za-z_]*\d{0,3}[(\[](?:(?:[^\d].*|\d{1,3})?[)\]]!?|.*["'=.({].*|[A-Za-z_]*)"""  # a call
    r"|\w+<[A-Z]\w*.*|[!&*][A-Za-z_]+|\$(?:[A-Z_][A-Z\d_]*|[A-Za-z_:]+\d?)(?:[/:@].*)?"  # a type, a variable
    r"|[A-Z]+\d*(?:_[A-Z]+\d*|_\d+)+|[A-Za-z_]+=\w*"
)
_PIECE = regex(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+")
_WORD = regex(r"[A-Z]?[a-z]{3,}|[A-Z]{4,}")
_SIGN = regex(r"\w(?!%[0-9A-F]{2})[!#$%&*@^?~]+\w|[^\W_][!#$%&@^]+$|^[!#$%&@^]\w")
_DIGIT_IN_A_WORD = regex(r"[A-Za-z][013457][a-z]{2}|[a-z]\d+[A-Za-z]+\d")


def value_at(text: str, at: int, *, in_prose: bool = True) -> Value:
    """Read the quoted text or the run of non-space that starts here, without the punctuation that follows it."""
    if quoted := _QUOTED.match(text, at):
        start, stop = quoted.span(quoted.lastindex or 0)
        return Value(start, stop, text[start:stop], is_quoted=True)
    start = _end_of_match(_OPENING, text, at)
    value = text[start : _end_of_match(_SHORT_RUN, text, start)]
    if len(value) < LONGEST and not value.endswith("..."):
        is_emphasised = value.rstrip(".,;:?").endswith("**") or text[max(0, start - 1) : start] == "*"
        prose_marks = ".,;:?*|" if is_emphasised else ".,;:?|"
        value = _strip_trailing_punctuation(value, prose_marks if in_prose else ",;")
        if in_prose and value[:1] == "(" and (value[-1] == ")" or ")" not in value):
            start, value = start + 1, _strip_trailing_punctuation(value[1:], ".,")
    return Value(start, start + len(value), value)


def end_of(text: str, value: Value) -> int:
    """Return where a value ends in the text, also if it is longer than the part that was judged."""
    return value.stop if len(value.text) < LONGEST else _end_of_match(_WHOLE_RUN, text, value.stop)


def shape_of(value: str, *, is_literal: bool = False) -> ValueShape:
    """Rate how much a value looks like a secret. `is_literal` says that code cannot stand where the value does."""
    if len(value) < 4 or _STOCK.fullmatch(value):
        return ValueShape.NONE
    if is_random(value):
        return ValueShape.NONE if _PLACEHOLDER.search(value) or _is_a_path_link_or_call(value) else ValueShape.RANDOM
    if _PLACEHOLDER.search(value) or _MADE_UP.search(value) or _NOT_A_SECRET.fullmatch(value):
        return ValueShape.NONE
    has_digit, has_letter = any(map(str.isdigit, value)), any(map(str.isalpha, value))
    is_a_variable = value[0] == "$" or value.isupper()
    cannot_be_code = is_literal and has_digit and not is_a_variable
    if _CODE.fullmatch(value) and not cannot_be_code:
        return ValueShape.NONE
    if " " in value or not has_letter:
        return ValueShape.PLAIN
    has_both_cases = value not in (value.lower(), value.upper())
    if not has_digit:
        return ValueShape.MIXED if has_both_cases and _SIGN.search(value.rstrip("!")) else ValueShape.PLAIN
    is_odd = _SIGN.search(value) or (has_both_cases and _DIGIT_IN_A_WORD.search(value))
    return ValueShape.ODD if is_odd else ValueShape.MIXED


def is_random(value: str) -> bool:
    """True if the value is long, and changes between small letters, capitals and digits more often than words do."""
    if len(value) < 16 or " " in value:
        return False
    runs = re.findall(r"[A-Za-z0-9]{16,}", value) or re.findall(r"^[\w+/=.~-]+$", value)
    return any(map(_is_a_random_run, runs))


def _is_a_random_run(run: str) -> bool:
    """True if a run is hex or base32, or falls into many short pieces that are not words."""
    pieces = _PIECE.findall(run)
    size = sum(map(len, pieces))
    is_camel_case = re.fullmatch(r"[a-z]*+(?:[A-Z][a-z]++)+", run)
    if size < 16 or not re.search("[A-Za-z]", run) or is_camel_case:
        return False
    if re.fullmatch(r"(?:0x)?[0-9a-f-]+|[0-9A-F-]+|[A-Z2-7]{26,}", run):
        return True
    if run.isalnum() and run in (run.lower(), run.upper()):
        return len(pieces) >= 5
    in_words = sum(len(word) for word in _WORD.findall(run) if re.search("[aeiouyAEIOUY]", word))
    has_short_pieces = size / len(pieces) < 3.2
    return has_short_pieces and in_words < size * (0.65 if run.isalnum() else 0.45)


def _is_a_path_link_or_call(value: str) -> bool:
    pattern = r"^[~.]*/[a-z.]+/|^[\w.-]+/[a-z_-]{3,}/|\.(?:[a-z]{2,5}|mp[34]|m4[av])(?::\d+)?$|\]\(|^[\w.]+\("
    return bool(re.search(pattern, value))


def _strip_trailing_punctuation(value: str, marks: str) -> str:
    while value and (
        value[-1] in marks or (value[-1] in _PAIRS and value.count(value[-1]) > value.count(_PAIRS[value[-1]]))
    ):
        value = value[:-1]
    return value


def _end_of_match(pattern: re.Pattern[str], text: str, at: int) -> int:
    return match.end() if (match := pattern.match(text, at)) else at
