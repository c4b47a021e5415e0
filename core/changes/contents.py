"""The versions of files that the history refers to. Each is stored once, compressed, under its digest."""

import hashlib
import os
import zlib
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from lamina.core import limits
from lamina.core.errors import UserError, explain
from lamina.core.messages import tr
from lamina.core.workspace.storage import store

_WORTH_THREADS = 16


class Damaged(UserError):
    """Raised when a stored version is gone for good, as opposed to unreadable just now."""


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class StoredVersions:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def keep(self, contents: Collection[bytes | None]) -> dict[bytes | None, str | None]:
        """Store each content, and return a map from content to digest."""
        if len(contents) < _WORTH_THREADS:
            return {content: self._store_one_version(content) for content in contents}
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor() as pool:  # hashing, compressing and waiting for the disk all release the GIL
            return dict(zip(contents, pool.map(self._store_one_version, contents), strict=True))

    def fetch(self, digest: str | None) -> bytes | None:
        """Return the stored content with this digest. Raises Damaged if it is lost."""
        if digest is None:
            return None
        path, unpacker = self._folder / digest, zlib.decompressobj()
        try:
            with suppress(FileNotFoundError, zlib.error):
                content = unpacker.decompress(path.read_bytes(), limits.CHANGED_FILE_BYTES + 1)
                if unpacker.eof:
                    return content
        except OSError as error:
            raise UserError(
                tr("The undo history cannot be read, so nothing was written. {cause}", cause=explain(error))
            ) from None
        raise Damaged(tr("The undo history is damaged: {path} cannot be read. Nothing was written.", path=path))

    def sizes(self) -> dict[str, int]:
        """Return the size on disk of each stored version, by digest."""
        with suppress(FileNotFoundError), os.scandir(self._folder) as files:
            return {file.name: file.stat().st_size for file in files}
        return {}

    def drop_all_but(self, digests: Collection[str]) -> None:
        """Delete every stored version but these. Call with the writers' lock held."""
        for name in os.listdir(self._folder) if self._folder.is_dir() else ():
            if name not in digests:
                (self._folder / name).unlink(missing_ok=True)

    def _store_one_version(self, content: bytes | None) -> str | None:
        if content is None:
            return None
        if not (path := self._folder / (digest := digest_of(content))).exists():
            store(path, zlib.compress(content, 1))
        return digest
