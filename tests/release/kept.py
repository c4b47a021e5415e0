"""What a release wrote, as it is kept under tests/fixtures/, and opening a copy of it somewhere else.

files/workspace/   a project
files/lamina/      LAMINA_HOME, without the cache
files/outside/     what those two point to: Claude Code's folder, course material and git repositories
manifest.json      when and where it was written, and its files
"""

import asyncio
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from mcp import Client

from lamina.agent.server import build_server
from lamina.core.connect.queued_work import catch_up
from tests.support import Folder

FIXTURES = Path(__file__).resolve().parents[1] / "fixtures"
_IGNORE, _KEPT_AS = ".gitignore", "dot-gitignore"
"""Under its own name, it would hide its neighbours from this repository."""


def git(folder, *arguments):
    subprocess.run(["git", *map(str, arguments)], cwd=folder, check=True, capture_output=True)


def with_a_client(copy, work):
    catch_up(copy.workspace)  # or the server does, in a thread that outlives it

    async def run():
        async with Client(build_server(copy.workspace)) as client:
            return await work(client)

    return asyncio.run(run())


def places(folder):
    """The environment in which Lamina uses the copy in this folder, and nothing of the user's."""
    return {
        "HOME": str(folder / "outside"),
        "LAMINA_HOME": str(folder / "lamina"),
        "CLAUDE_CONFIG_DIR": str(folder / "outside" / "claude"),
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        **dict.fromkeys(("GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"), "Potter"),
        **dict.fromkeys(("GIT_AUTHOR_EMAIL", "GIT_COMMITTER_EMAIL"), "potter@example.com"),
    }


@dataclass(frozen=True)
class Release:
    folder: Path

    def __str__(self):
        return self.folder.name

    @property
    def manifest(self):
        return json.loads((self.folder / "manifest.json").read_bytes())

    @property
    def moment(self):
        return datetime.fromisoformat(self.manifest["written"])

    @property
    def files(self):
        return Folder(self.folder / "files")

    def copy_to(self, folder):
        """Lay it out as if the release had last run in this folder."""
        manifest = self.manifest
        was, now = (json.dumps(f"{place}/outside")[1:-1].encode() for place in (manifest["in"], folder))
        for name in manifest["files"]:
            content = (self.files.root / name).read_bytes()
            if name.startswith("lamina/") and name.endswith(".json"):
                content = content.replace(was, now)
            Folder(folder).write(name.replace(_KEPT_AS, _IGNORE), content)
        git(folder / "outside", "clone", "--bare", "memory.bundle", "memory.git")
        git(folder / "outside", "clone", "public.bundle", "public")
        root = (folder / "workspace").rename(folder / "pottery")
        for path in folder.glob("lamina/data/workspaces/*/workspace.json"):
            card = json.loads(path.read_bytes())
            place = root if card["path"] == f"{manifest['in']}/workspace" else Path(card["path"])
            if place.is_relative_to(folder):  # the device's number is not to matter
                path.write_text(
                    json.dumps(
                        card | {"path": str(place), "inode": [-1, place.stat().st_ino], "former": [card["path"]]}
                    )
                )
        return Folder(root)


RELEASES = [Release(folder) for folder in sorted(FIXTURES.glob("release-*"))]
