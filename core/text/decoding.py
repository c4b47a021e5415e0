"""Bytes to text and back, such that the round trip changes nothing."""

import codecs
import re
from typing import NamedTuple

from lamina.core.text.regex import regex

# UTF-32 comes first: its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_NON_LATIN_CODECS = ["gb18030", "cp932", "euc_jp", "cp949", "big5", "cp1251", "koi8_r", "cp1253"]
_STRAY_BYTE = regex("[\udc80-\udcff]")
_NOT_TEXT = regex("[\x00-\x08\x0e-\x1a]")
_SAMPLE = 65_536


class Encoding(NamedTuple):
    codec: str = "utf-8"
    mark: bytes = b""

    @property
    def is_unicode(self) -> bool:
        return self.codec.startswith("utf")

    def encode(self, text: str) -> bytes:
        """A character that an old code page lacks becomes a Markdown character reference."""
        if self.codec == "utf-8":
            return self.mark + text.encode("utf-8", "surrogateescape")
        return self.mark + text.encode(self.codec, "surrogatepass" if self.is_unicode else "xmlcharrefreplace")

    def can_hold(self, text: str) -> bool:
        return self.is_unicode or self.encode(text).decode(self.codec) == text


class Decoded(NamedTuple):
    text: str
    encoding: Encoding = Encoding()
    problem: str = ""
    binary: bool = False


def decode(data: bytes) -> Decoded:
    for mark, codec in _MARKS:
        if data.startswith(mark):
            return _decode_as(data[len(mark) :], Encoding(codec, mark))
    if b"\0" in data[:_SAMPLE]:
        if wide := _unmarked_utf16(data[:_SAMPLE]):
            return _decode_as(data, Encoding(wide))
        if len(_NOT_TEXT.findall(data[:_SAMPLE].decode("latin-1"))) > max(
            1, len(data[:_SAMPLE]) // 200
        ):  # more than a stray one
            return Decoded(data.decode("utf-8", "surrogateescape"), problem="holds binary data", binary=True)
    try:
        return Decoded(data.decode("utf-8"))
    except UnicodeDecodeError:
        return _decode_legacy(data)


def size_of(text: str) -> int:
    """In bytes, as UTF-8. A byte that was not valid counts as one."""
    return len(text.encode("utf-8", "replace"))


def _decode_as(body: bytes, encoding: Encoding) -> Decoded:
    try:
        return Decoded(body.decode(encoding.codec), encoding)
    except UnicodeDecodeError as error:
        problem = f"is not valid {encoding.codec.upper()} at byte {error.start}"
        if encoding.codec == "utf-8":
            return Decoded(body.decode("utf-8", "surrogateescape"), encoding, problem)
        return Decoded(body.decode(encoding.codec, "replace"), encoding, problem)


def _unmarked_utf16(sample: bytes) -> str | None:
    even, odd = sample[0::2].count(0), sample[1::2].count(0)
    if max(even, odd) < len(sample) / 8 or min(even, odd) > max(even, odd) / 10:
        return None
    return "utf-16-le" if odd > even else "utf-16-be"


def _decode_legacy(data: bytes) -> Decoded:
    sample = data[:_SAMPLE]
    lenient = sample.decode("utf-8", "surrogateescape")
    stray = len(_STRAY_BYTE.findall(lenient))
    valid = len(lenient) - len(lenient.encode("ascii", "ignore")) - stray
    if valid >= stray:  # damaged UTF-8 rather than another encoding
        return _decode_as(data, Encoding())
    for codec in (*_guess_non_latin(sample), "cp1252"):
        try:
            text = data.decode(codec)
        except UnicodeDecodeError:
            continue
        if text.encode(codec, "replace") == data:
            return Decoded(text, Encoding(codec))
    return Decoded(data.decode("latin-1"), Encoding("latin-1"))


def _guess_non_latin(sample: bytes) -> list[str]:
    """Accents stand among ASCII letters, while other scripts come in runs. Only runs need a detector."""
    high = sum(byte >= 0x80 for byte in sample)
    in_runs = sum(map(len, re.findall(rb"[\x80-\xff]{3,}", sample)))
    if in_runs < high / 3:
        return []
    from charset_normalizer import from_bytes

    whole_lines = sample[: sample.rfind(b"\n") + 1] if len(sample) == _SAMPLE else sample
    return [match.encoding for match in from_bytes(whole_lines or sample, cp_isolation=_NON_LATIN_CODECS)]
