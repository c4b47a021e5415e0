"""The fixtures are as the releases wrote them, wherever this repository has been."""

import gzip
import re
import zlib
from contextlib import suppress

from tests.release.kept import RELEASES, digest


def test_the_first_release_is_kept():
    assert "release-0.1" in map(str, RELEASES)


def test_no_file_is_lost_added_or_changed(release):
    files = release.files
    assert {name: digest((files.root / name).read_bytes()) for name in files.names()} == release.manifest["files"]


def test_git_has_no_reason_to_drop_a_file(release):
    parts = {part for name in release.manifest["files"] for part in name.split("/")}
    assert not parts & {".git", ".gitignore", ".gitattributes", "HEAD"}
    assert len({name.lower() for name in release.manifest["files"]}) == len(release.manifest["files"])


def test_no_path_but_the_made_up_one_is_stored(release):
    found = set()
    for name in release.manifest["files"]:
        content = (release.files.root / name).read_bytes()
        for unpack in (zlib.decompress, gzip.decompress):
            with suppress(zlib.error, OSError):
                content = unpack(content)
        found |= set(re.findall(rb"(?<![\w.])/(?:tmp|home|root|Users|usr|opt|var|private|work)/[\w.-]+", content))
    assert found == {release.manifest["in"].encode()}
