import os
import shutil
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from tests.client.claude_code import SCRIPTED_API, ClaudeCode
from tests.client.codex import Codex
from tests.support import CHECKOUT

STATUS = """\
# Status

## Next
- Calibrate the second thermocouple
- Write the migration for the firing logs
"""


def unavailable(reason):
    (pytest.fail if os.environ.get("LAMINA_TEST_NEEDS_CLIENT") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def client_program():
    """The pinned client that the Makefile installs, and never the developer's own."""
    found = sorted(CHECKOUT.glob("build/client/node_modules/@anthropic-ai/claude-code-linux-*/claude"))
    return found[0] if found else unavailable("Claude Code for Linux is not in build/client; `make client` installs it")


@pytest.fixture(scope="session")
def unshare(tmp_path_factory):
    """The start of a command line that runs the rest in a network namespace of its own."""
    (script := tmp_path_factory.mktemp("namespace") / "script.json").write_text("[]")
    if program := shutil.which("unshare"):
        for flags in ("-n", "-rn"):
            trial = [program, flags, sys.executable, "-I", SCRIPTED_API, script, os.devnull, "true"]
            if subprocess.run(trial, capture_output=True).returncode == 0:
                return [program, flags]
    return unavailable("a network namespace with only loopback cannot be made here")


@pytest.fixture
def claude(client_program, unshare, project, home, now):
    """The client, in a connected git project. Lamina must read every transcript that it leaves without a warning."""
    now.moment = datetime.now(UTC)  # the files and commits get the time that the other processes see
    client = ClaudeCode(client_program, unshare, project, home)
    project.write("STATUS.md", STATUS)
    project.write("CLAUDE.md", "Name every glaze in Latin.\n")
    project.write("check.sh", "echo 'test_cooling failed'; exit 1\n")
    project.git("init", "--quiet", "--initial-branch", "main")
    client.lamina("connect", "--yes")
    project.git("add", "--all")
    project.git("commit", "--quiet", "--message", "Start the kiln controller")
    yield client
    listing = client.lamina("sessions")
    assert listing.stderr == "" or not client.transcripts
    assert all(each.stem[:8] in listing.stdout for each in client.transcripts)


@pytest.fixture
def codex(claude):
    """The pinned Codex, beside Claude Code in the same project, which is not connected to it yet."""
    found = sorted(CHECKOUT.glob("build/client/node_modules/@openai/codex-linux-*/vendor/*/bin/codex"))
    return Codex(found[0], claude) if found else unavailable("Codex for Linux is not in build/client")
