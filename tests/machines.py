"""Several copies of one project, and the bare repositories between them."""

import subprocess
from dataclasses import dataclass

import pytest

from tests.support import Folder


class Bare(Folder):
    @classmethod
    def at(cls, root):
        root.mkdir(parents=True)
        (bare := cls(root)).git("init", "--quiet", "--bare")
        bare.git("config", "receive.denyNonFastForwards", "true")
        return bare

    def clone(self, name="by-hand"):
        self.git("clone", "--quiet", str(self.root), str(self.root.parent / name))
        return Folder(self.root.parent / name)

    def files(self):
        return [name for name in self.git("ls-tree", "-r", "-z", "--name-only", "HEAD").split("\0") if name]


def all_objects(folder):
    """The bytes of every commit, tree and file that a repository has, reachable or not."""
    command = ["git", "cat-file", "--batch", "--batch-all-objects"]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout


def push_by_hand(clone):
    clone.git("add", "--all", "--force")
    clone.git("commit", "--quiet", "--message", "By hand")
    clone.git("push", "--quiet")


@dataclass
class Machine(Folder):
    """Each has a folder, and so a data folder, of its own."""

    remote: Bare

    def sync(self, *options, code=0):
        return self.json("sync", "--remote", self.remote.root, "--yes", *options, code=code)

    def edit(self, name, old, new):
        assert old in self.read(name)
        self.write(name, self.read(name).replace(old, new))

    def contents(self):
        private = Folder(self.workspace.private_notes)
        inside = {name: (self.root / name).read_bytes() for name in self.names() if not name.startswith(".git/")}
        return inside | {f"private:{name}": (private.root / name).read_bytes() for name in private.names()}

    def text(self):
        return b"\n".join(self.contents().values()).decode("utf-8", "replace")


def machine(name, remote):
    (root := remote.root.parent / name / "kiln").mkdir(parents=True)
    return Machine(root, remote)


def settle(*machines):
    for each in (*machines, *machines[:-1]):
        each.sync()
    assert all(each.contents() == machines[0].contents() for each in machines)


@pytest.fixture
def remote(tmp_path):
    return Bare.at(tmp_path.resolve() / "memory.git")


@pytest.fixture
def laptop(remote):
    return machine("laptop", remote)


@pytest.fixture
def desktop(remote):
    return machine("desktop", remote)
