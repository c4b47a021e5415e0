"""Bytes to text and back, such that the round trip changes nothing."""

import json
from typing import NamedTuple

from lamina.core.messages import tr

# These are told by marks that also occur in plain text.
_NEVER = ("utf-7", "hz", "iso2022_jp_2", "iso2022_jp_2004", "iso2022_jp_ext", "iso2022_kr")


class Encoding(NamedTuple):
    codec: str = "utf-8"
    mark: bytes = b""
    """The byte order mark that the file starts with."""

    def encode(self, text: str) -> bytes:
        """Return the text in this encoding, or in UTF-8 if this one lacks some of its characters."""
        return (
            self.mark + text.encode(self.codec, "surrogateescape") if self.can_hold(text) else Encoding().encode(text)
        )

    def can_hold(self, text: str) -> bool:
        try:
            text.encode(self.codec, "surrogateescape")
        except UnicodeEncodeError:
            return self.codec == "utf-8"
        return True


class Decoded(NamedTuple):
    text: str
    encoding: Encoding = Encoding()
    problem: str = ""
    binary: bool = False


def _as_binary(data: bytes) -> Decoded:
    return Decoded(data.decode("utf-8", "surrogateescape"), problem=tr("holds binary data"), binary=True)


def decode(data: bytes) -> Decoded:
    """Return a file's text, with the encoding in which to write it back."""
    if data.startswith(b"%PDF-"):  # one may be all ASCII, and is still no text to show or to mask
        return _as_binary(data)
    import chardet  # slow to load, and a hook or a search often reads no file

    era = chardet.EncodingEra.MODERN_WEB  # the older code pages would only add wrong guesses
    found = chardet.detect(
        data, encoding_era=era, max_bytes=len(data) + 1, exclude_encodings=_NEVER, compat_names=False
    )
    if found["encoding"] is None and b"\0" in data:
        return _as_binary(data)
    encoding = _for_writing(found["encoding"] or "utf-8", data)
    body = data[len(encoding.mark) :]
    try:
        return Decoded(body.decode(encoding.codec), encoding)
    except UnicodeDecodeError as error:
        problem = tr("is not valid {codec} at byte {start}", codec=encoding.codec.upper(), start=error.start)
        return Decoded(
            body.decode(encoding.codec, "surrogateescape" if encoding.codec == "utf-8" else "replace"),
            encoding,
            problem,
        )


def decode_record(data: bytes) -> str:
    """Return the text of a JSON or TOML file, which is Unicode by its specification."""
    return data.decode(json.detect_encoding(data))


def size_of(text: str) -> int:
    """In bytes, as UTF-8. A byte that was not valid counts as one."""
    return len(text.encode("utf-8", "replace"))


def _for_writing(codec: str, data: bytes) -> Encoding:
    """Name the byte order and its mark, which Python's codecs would not keep."""
    if codec in ("utf-16", "utf-32"):
        return Encoding(f"{codec}-{'le' if data[0] == 0xFF else 'be'}", data[: 2 if codec == "utf-16" else 4])
    return {"ascii": Encoding(), "utf-8-sig": Encoding("utf-8", data[:3])}.get(codec, Encoding(codec))
