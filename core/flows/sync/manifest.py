"""The remote's one record: its format, and the files that were withdrawn from it rather than deleted."""

import hashlib
import os
from collections.abc import Collection

from lamina.core.flows.carried import MANIFEST
from lamina.core.text.decoding import decode
from lamina.core.workspace.records import parse_record, record_text


def read_withdrawn(content: bytes | None) -> set[str]:
    listed = parse_record(decode(content or b"").text, f"The remote's {MANIFEST}").get("withdrawn")
    return {each for each in listed if isinstance(each, str)} if isinstance(listed, list) else set()


def manifest_with(withdrawn: Collection[str]) -> bytes:
    return record_text({"withdrawn": sorted(withdrawn)}).encode()


def hashed(name: str) -> str:
    """The name of a note that became SECRET may say what is in it."""
    return hashlib.sha256(os.fsencode(name)).hexdigest()[:20]
