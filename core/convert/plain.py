"""Text and code, which need no worker."""

from pathlib import PurePath

from lamina.core.convert.converted import Unconvertible, fenced
from lamina.core.text.decoding import decode
from lamina.core.text.splice import join_lines, split_lines

PROSE_SUFFIXES = (".md", ".markdown", ".mdx", ".txt", ".text")
_OTHER_FORMATS = (b"%PDF-", b"PK\x03\x04", b"{\\rtf")
_LANGUAGES = {"py": "python", "js": "javascript", "ts": "typescript", "rb": "ruby", "rs": "rust", "yml": "yaml"}


def convert_plain(name: PurePath, content: bytes) -> str:
    decoded = decode(content)
    if decoded.binary or content.startswith(_OTHER_FORMATS):
        raise Unconvertible("it is not a PDF, Word file, web page, notebook, text or code")
    if name.suffix.lower() in PROSE_SUFFIXES:
        return decoded.text
    suffix = "".join(filter(str.isalnum, name.suffix.lower()))
    return fenced(join_lines(split_lines(decoded.text)), _LANGUAGES.get(suffix, suffix)) + "\n"
