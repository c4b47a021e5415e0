"""Tells, before anything is unpacked, whether a ZIP is safe to read."""

import zipfile
import zlib
from collections.abc import Sequence

from lamina.core import limits
from lamina.core.messages import tr

ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)
"""What zipfile raises for a damaged or encrypted file, besides OSError."""
_ALWAYS_ALLOWED = 10 * limits.MB


def zip_excess(members: Sequence[zipfile.ZipInfo], packed: int, most: int) -> str:
    """Say why these members of a ZIP of `packed` bytes are unsafe to unpack, or return an empty string."""
    # Only these two are unpacked a piece at a time, and so can be held to the size that they declare.
    if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
        return tr("is packed by another method than the usual Deflate; unpack it and zip it again")
    unpacked = sum(member.file_size for member in members)
    if unpacked > most:
        return tr("would expand to over {most}", most=limits.in_megabytes(most))
    if unpacked > max(_ALWAYS_ALLOWED, limits.EXPANSION * packed):
        return tr(
            "would expand to {unpacked}, over {expansion} times its size",
            unpacked=limits.in_megabytes(unpacked),
            expansion=limits.EXPANSION,
        )
    return ""
