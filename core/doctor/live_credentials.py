"""Picks the credentials that are worth an alarm. Masking takes more: there a doubt costs little."""

from collections.abc import Collection

from lamina.core.privacy.credentials import Credential, find_credentials
from lamina.core.privacy.secret_values import ValueShape, is_random, shape_of
from lamina.core.text.markdown import Markdown
from lamina.core.text.regex import regex

_NO_SECRET = regex(r"0x[\da-fA-F]{40}$|.*(?i:x{3,}|\.\.\.|…)$|.*(?i:abcdefg|0123456)|.* .*[?]$")
"""An account's public address, a stand-in, a run through the alphabet, or a question."""
_GUESSABLE = regex(r"[A-Za-z][a-z_-]*\d{0,6}!?$|\d{1,8}$")
_A_DATABASE_FOLLOWS = regex(r"(?:mysql|mariadb).* -p +$")  # a password would be joined to the flag
_SNAKE_CASE = regex(r"[a-z][A-Za-z]+[!?']?(?:_[a-z]{2,}\d?)+_?$")
_VENDORS = regex(r"[a-z]{2,4}[_-]")
_KEY_WORD = regex(r"(?i)pass|pw|secret|key|token|auth|bearer|cred|clave|senha|пароль|密[码钥]|令牌")
_ASSIGNED = regex(
    r"(?i)(?:pass|pw|secret|key|token|pin|auth|contraseña|senha|пароль|密码)\w*\W{0,4}"
    r"""(?:[=:：]>?|\bis|\bes|(?<=\w) )[\s"'`*]*$"""
)


def live_credentials(page: Markdown, harmless: Collection[str]) -> list[Credential]:
    """Return the credentials in a page, without stand-ins, sample passwords and words that are only near a name."""
    return [each for each in find_credentials(page.text, harmless) if _may_be_live(page, each)]


def _may_be_live(page: Markdown, found: Credential) -> bool:
    value = page.text[found.start : found.stop]
    if _NO_SECRET.match(value):
        return False
    if _GUESSABLE.match(value) and page.is_fenced(min(found.line, len(page.lines)) - 1):
        return False
    before = page.text[max(0, found.start - 60) : found.start]
    if _A_DATABASE_FOLLOWS.search(before):
        return False
    if found.kind == "access token" and not _VENDORS.match(value):  # known by its randomness alone, as an ID is too
        return bool(_KEY_WORD.search(page.text[max(0, found.start - 120) : found.start] + page.text[found.stop :][:60]))
    is_in_a_sum = before.endswith((" * ", " + ", " / ")) and not is_random(value) and not value.isalnum()
    if found.kind != "password or key" or (_is_strong(value) and not is_in_a_sum):
        return True
    return bool(_ASSIGNED.search(before)) and (" " not in value or not before.endswith("`"))


def _is_strong(value: str) -> bool:
    """True if a value could hardly be anything but a password or a key."""
    if _SNAKE_CASE.match(value):
        return False
    has_both_cases = value not in (value.lower(), value.upper())
    is_odd = shape_of(value) >= ValueShape.ODD or (any(map(str.isdigit, value)) and value.isalnum())
    return " " not in value and (is_random(value) or (has_both_cases and is_odd and len(value) >= 8))
