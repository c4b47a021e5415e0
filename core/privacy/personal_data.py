"""Finds what identifies a person: addresses, numbers, home folders, and names from the user's own list."""

import hashlib
import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from lamina.core.messages import to_translate
from lamina.core.text.regex import regex
from lamina.core.text.words import CJK, fold

_START, _END = r"(?<![^\W_])(?<![/#+-])(?<!\d\.)", r"(?![^\W_]|[/-]|\.\d)"
_EMAIL = regex(
    r"(?<![^\W_])(?<![.+-])(?!git@|no-?reply@|[A-Z]@[A-Z]\.)[^\W_][\w.+-]{0,63}@(?:[\w-]{1,63}\.)+"
    r"(?!png|jpe?g|svg|webp|gif)[A-Za-z]{2,24}(?![^\W_]|\()"
)
_HOME = regex(
    r"(?<![\w.])(?:/(?:Users|home)/|/mnt/[a-z]/Users/|[A-Za-z]:[\\/]+Users[\\/]+)"
    r"(?!(?i:user(?:name)?|usuario|you|me|name|runner|shared|public)\b)\w(?:[\w.-]*\w)?(?:(?: \w+){1,2}(?=\\))?"
)
_PHONE = regex(
    rf"{_START}(?:\+[1-9]\d{{0,2}}(?:[ .-]?(?:\(\d{{1,4}}\)|\d)){{6,12}}"  # with its country
    r"|(?:1[ .-])?(?:\([2-9]\d\d\) ?\d{3}[ .-]|[2-9]\d\d([.-])\d{3}\1)\d{4}"  # North America
    r"|(?<!\d )(?:[67]\d\d[ -]\d{3}[ -]\d{3}|[6-9]\d\d(?: \d\d){3}|[2-9]\d\d [2-9]\d\d \d{4}"
    r"|0[1-9](?:[ .]\d\d){4}|0\d{2,4} \d{3,4} ?\d{3,4})(?! \d)"
    rf"){_END}"
)
_NEARBY = r"\b[^\n\d]{0,20}?"
_LABELLED = {
    to_translate("phone number"): regex(
        rf"(?i)\b(?:(?:tele)?phone|tel[eé]fono|tel|tlf|tfno|mobile|m[oó]vil|cell|celular|whatsapp"
        rf"|(?:call|reach|text|ring|contact) (?:me|us|him|her|them)|call(?= [\d+(])|ll[aá]m[ae](?:me|nos"
        rf"|r?\ al)){_NEARBY}"
        rf"(?P<value>\+?\(?\d(?:[ .()-]{{0,2}}\d){{6,13}}){_END}"
    ),
    to_translate("ID number"): regex(
        r"(?i)\b(?:dni|nie|nif|ssn|curp|rfc:|rut|cpf|nino|passport|pasaporte|c[eé]dula|social security|seguridad social"
        rf"|(?:national|student|tax) (?:id|insurance|number)|id (?:number|card)){_NEARBY}"
        rf"(?P<value>(?-i:\b[A-Z]{{1,4}}[ -]?)?\d(?:[ .-]?\d){{5,12}}(?-i:-?[A-Z][A-Z\d]{{0,7}})?){_END}"
    ),
    to_translate("bank number"): regex(
        rf"(?i)\b(?:iban|account|acct|routing|sort code|cuenta|card|tarjeta|clabe)\b"
        r"(?:\W{1,4}(?:number|no|n[uú]mero|bancaria|corriente|de cr[eé]dito|is|es)\b){0,3}\W{1,4}"
        rf"(?P<value>(?-i:\b[A-Z]{{2}})?\d(?:[ -]?\d){{7,25}}){_END}"
    ),
}
_IBAN = regex(
    r"\b(?:[A-Z]{2}\d\d(?:[ -]?[A-Z\d]{4}){2,7}(?:[ -]?[A-Z\d]{1,3})?|[a-z]{2}\d\d ?[a-z\d]{4}(?: ?\d){8,22})\b"
)
_CARD = regex(rf"{_START}(?:[2-6]\d{{3}}([ -]?)\d{{4}}\1\d{{4}}\1\d{{4}}|3[47]\d\d([ -]?)\d{{6}}\2\d{{5}}){_END}")
_NATIONAL_ID = regex(
    rf"{_START}(?:\d{{3}}-\d\d-\d{{4}}|[XYZ]-?\d{{7}}-?[A-Z]|\d\d\.?\d{{3}}\.?\d{{3}}-?[A-Z]|\d{{3}}\.\d{{3}}\.\d{{3}}-\d\d){_END}"
)
_LONG_NUMBER = regex(r"\d(?:[ .()-]{0,3}+\d){5,}+")
_REACH = 120  # further than any label is from its number
_BETWEEN_NAMES = r"[\s_.,-]+"
_A_DATE = regex(r"\d{4}-\d\d-\d\d|\d\d[.-]\d\d[.-]\d{4}$")
_ACCENTED = {"a": "àáâãäå", "c": "ç", "e": "èéêë", "i": "ìíîï", "n": "ñ", "o": "òóôõöø", "u": "ùúûü", "y": "ýÿ"}


class PersonalDatum(NamedTuple):
    kind: str
    start: int
    stop: int
    fingerprint: str
    """The same for one value however it is spaced or capitalised."""


def find_personal_data(text: str, names: Sequence[str] = ()) -> list[PersonalDatum]:
    found: list[PersonalDatum] = []
    for start, stop, kind in sorted(_personal_data_spans(text, names), key=lambda match: (match[0], -match[1])):
        if not found or start >= found[-1].stop:
            value = re.sub(r"[\s().-]", "", fold(text[start:stop]))
            fingerprint = hashlib.sha256(value.encode("utf-8", "replace")).hexdigest()[:8]
            found.append(PersonalDatum(kind, start, stop, fingerprint))
    return found


def _personal_data_spans(text: str, names: Sequence[str]) -> Iterator[tuple[int, int, str]]:
    """Yield (start, stop, kind) for every piece of personal data, overlaps included."""
    from stdnum import iban, luhn

    shapes: list[tuple[str, re.Pattern[str], Callable[[str], bool]]] = [
        (to_translate("e-mail address"), _EMAIL, bool),
        (to_translate("home path"), _HOME, bool),
        (
            to_translate("bank number"),
            _IBAN,
            lambda value: iban.is_valid(value, check_country=False) or value.count(" ") > 3,
        ),
        (to_translate("bank number"), _CARD, lambda value: not value.isdigit() or luhn.is_valid(value)),
        (to_translate("ID number"), _NATIONAL_ID, bool),
        *((kind, pattern, lambda value: not _A_DATE.match(value)) for kind, pattern in _LABELLED.items()),
        (to_translate("phone number"), _PHONE, lambda value: sum(map(str.isdigit, value)) > 7),
        *(("name", _name_pattern(name), bool) for name in names),
    ]
    numbered, whole = _around_long_numbers(text), [(0, len(text))]
    for kind, pattern, is_real in shapes:
        group = "value" if "value" in pattern.groupindex else 0
        for stretch in numbered if kind.endswith("number") and pattern is not _IBAN else whole:
            matches = pattern.finditer(text, *stretch)
            yield from ((*match.span(group), kind) for match in matches if is_real(match[group]))


def _around_long_numbers(text: str) -> list[tuple[int, int]]:
    """Return the stretches of a text around six digits or more. Searching only there is several times faster."""
    stretches: list[tuple[int, int]] = []
    for number in _LONG_NUMBER.finditer(text):
        start = max(0, number.start() - _REACH)
        if stretches and start <= stretches[-1][1]:
            start = stretches.pop()[0]
        stretches.append((start, number.end() + _REACH))
    return stretches


@lru_cache(maxsize=1024)
def _name_pattern(name: str) -> re.Pattern[str]:
    """Build a pattern for a person's name that ignores case, accents, line breaks and which word comes first."""

    def letter_pattern(character: str) -> str:
        forms = {character, fold(character)[:1], *_ACCENTED.get(fold(character), "")} - {""}
        return f"[{re.escape(''.join(sorted(forms)))}][\u0300-\u036f]*" if forms else ""

    words = ["".join(map(letter_pattern, word)) for word in name.split()]
    orders = [words, *([*words[at:], *words[:at]] for at in range(1, len(words)))]  # "García, Ana"
    body = f"(?:{'|'.join(_BETWEEN_NAMES.join(order) for order in orders)})"
    return re.compile(body if re.search(f"[{CJK}]", name) else rf"(?<![^\W_]){body}(?![^\W_])", re.IGNORECASE)
