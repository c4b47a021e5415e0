"""A remote's address: checking it, showing it, and telling whether two name the same repository."""

import os
import re
from pathlib import Path

from lamina.core.errors import UserError
from lamina.core.messages import tr
from lamina.core.workspace.git_process import checkout_at


def checked_address(given: str, start: Path) -> str:
    """Validate a remote's address and return it. A path is made absolute, from `start`."""
    address = given.strip()
    if not address or address.startswith("-") or not address.isprintable():
        raise UserError(
            tr("{given!r} is not the address of a git repository.", given=redact_url(given)),
            hint=tr("Give a URL or a path."),
        )
    return os.path.realpath(start / os.path.expanduser(address)) if _is_path(address) else address


def redact_url(address: str) -> str:
    """Return the address without any password or token."""
    return re.sub(r"(?i)(https?://)[^/@\s]+@|(://[^/:@\s]*):[^/@\s]+(?=@)", r"\1\2", address)


def is_remote_of(folder: Path, address: str) -> bool:
    """True if the checkout in this folder is that repository, or has it as a remote."""
    if (git := checkout_at(folder)) is None:
        return False
    listed = (git.answer("config", "-z", "--get-regexp", r"^remote\..*\.(push)?url$") or "").split("\0")
    urls = [entry.partition("\n")[2] for entry in listed if entry]
    return _normalised_address(address, folder) in {_normalised_address(url, folder) for url in (*urls, str(folder))}


def _is_path(address: str) -> bool:
    return not re.match(r"[^/]{2,}:", address)


def _normalised_address(address: str, start: Path) -> str:
    address = address.removeprefix("file://")
    if _is_path(address):
        place = os.path.realpath(start / address)
    else:
        place = re.sub(r":(?:\d+/|/?)", "/", re.sub(r"^(?:[\w+]+://)?(?:[^/@]+@)?", "", address), count=1).lower()
    return place.rstrip("/").removesuffix(".git").rstrip("/")
