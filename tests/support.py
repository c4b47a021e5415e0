import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import patch

from click.testing import CliRunner

from lamina.cli.main import lamina
from lamina.core import clock
from lamina.core.changes.apply import apply
from lamina.core.layers.memory import Memory
from lamina.core.workspace.workspace import Workspace

CHECKOUT = Path(__file__).resolve().parents[1]
SHARED = CHECKOUT.parent / "shared"
# Put together here, so that no scanner takes this file for a leak.
KEY = "sk-" + "ant-api03-" + "Zq8vR2mX7kLp4TnB9wYc3HdF6sJe"
AWKWARD = "xs[b + [/red] [LEARN] [[slug]] <example> [@click=app.quit]x[/] \x1b]0;pwned\x1b\\ \x9b31m"

SESSION = """\
## Shipped
- Kiln timer survives a restart
## Decisions
- Store firing logs in SQLite
## Learned
- The sensor reports Fahrenheit after a reset
## Unclear
- Does the relay stick when cold?
## Next
- Calibrate the second thermocouple
"""


def tagged(level, body, title="Note"):
    return f"---\ntitle: {title}\nsensitivity: {level}\n---\n\n{body}\n"


def worclaude(category, *rules):
    return "\n".join(
        f"---\ncreated: 2026-03-01\ncategory: {category}\nproject: kiln\n---\n\n**Rule:** {rule}\n" for rule in rules
    )


def captured(category, *dated_rules):
    """Worclaude blocks, each with its own date."""
    return "\n".join(
        f"---\ncreated: {day}\ncategory: {category}\n---\n\n**Rule:** {rule}\n" for day, rule in dated_rules
    )


def _holds_the_id(path):
    if path.name == ".lamina" and path.is_dir():
        return [each.name for each in path.iterdir()] == ["local"]
    return path.match(".git/lamina.json") or any(each.match(".lamina/local") for each in (path, *path.parents))


@dataclass
class Folder:
    """A project on disk, and the ways that a test acts on it."""

    root: Path

    def write(self, name, content="text\n"):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        os.utime(path, (clock.now().timestamp(),) * 2)
        return path

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def names(self, pattern="**/*"):
        found = (path for path in self.root.glob(pattern) if path.is_file() and not _holds_the_id(path))
        return sorted(path.relative_to(self.root).as_posix() for path in found)

    def state(self):
        """Every file, folder and link, with its bytes and mode. The files that hold the project's ID are left out."""
        return {
            path.relative_to(self.root).as_posix(): (
                os.readlink(path) if path.is_symlink() else path.read_bytes() if path.is_file() else None,
                path.lstat().st_mode,
            )
            for path in self.root.rglob("*")
            if not _holds_the_id(path)
        }

    @property
    def workspace(self):
        return Workspace.at(self.root)

    @property
    def memory(self):
        return Memory(self.workspace)

    def layers(self):
        return {file.name: str(file.layer) for file in self.memory.discovery.files}

    def apply(self, change_set):
        return apply(self.workspace, change_set)

    def run(self, *arguments, input=None, code=0):
        """Run a command as a person does, who reads its output on a terminal."""
        with patch("lamina.core.privacy.terminal.is_a_terminal", return_value=True):
            return self.piped(*arguments, input=input, code=code)

    def piped(self, *arguments, input=None, code=0):
        """Run a command with its output going to a pipe."""
        result = CliRunner().invoke(
            lamina, ["-C", str(self.root), *map(str, arguments)], input=input, catch_exceptions=False
        )
        assert result.exit_code in (code if isinstance(code, tuple) else (code,)), result.output
        return result

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def wrap(self, draft=SESSION, *options):
        return self.json("wrap", "--from", "-", "--yes", *options, input=draft)

    def spawn(self, *arguments, **options):
        """The program as a process of its own, on the real clock."""
        command = [sys.executable, "-m", "lamina", "-C", str(self.root), *arguments]
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(command, cwd=self.root, **pipes | options)

    def git(self, *arguments):
        moment = clock.now().isoformat()
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        environment = os.environ | {"GIT_AUTHOR_DATE": moment, "GIT_COMMITTER_DATE": moment}
        command = ["git", *identity, *arguments]
        return subprocess.run(
            command, cwd=self.root, env=environment, check=True, capture_output=True, text=True
        ).stdout

    def commit(self, subject, name="src/kiln.py"):
        if not (self.root / ".git").exists():
            self.git("init", "--quiet", "--initial-branch", "main")
        self.write(name, f"# {subject}\n")
        self.git("add", name)
        self.git("commit", "--quiet", "--message", subject)
