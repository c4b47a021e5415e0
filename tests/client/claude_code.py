"""The real Claude Code in a project: with an empty environment, a dummy key, and no network but a scripted API."""

import json
import re
import shutil
import subprocess
import sys
import uuid
from pathlib import Path
from typing import NamedTuple

import pexpect

from tests.terminal import Terminal

SCRIPTED_API = Path(__file__).with_name("scripted_api.py")
# The PATH has only these and the test's client, so that no other `claude` can be found.
PROGRAMS = ("bash", "sh", "env", "git", "cat", "cut", "grep", "head", "sed", "awk", "sort", "true", "uname")
SECONDS = 60


class Session(NamedTuple):
    id: str
    requests: list


class ClaudeCode:
    def __init__(self, program, unshare, project, home):
        self.unshare, self.project, self.home = unshare, project, home
        self.config = home / "claude"
        (programs := home / "bin").mkdir()
        (programs / "claude").symlink_to(program)
        for name in PROGRAMS:
            (programs / name).symlink_to(shutil.which(name))
        self.environment = {
            "PATH": str(programs),
            "SHELL": str(programs / "bash"),
            "TERM": "xterm-256color",
            "HOME": str(home),
            "TMPDIR": str(home),
            "CLAUDE_CONFIG_DIR": str(self.config),
            "LAMINA_HOME": str(home / "lamina"),
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }
        # The answers to the questions of a first start.
        answered = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": ["dummy"]},
            "projects": {str(project.root): {"hasTrustDialogAccepted": True}},
        }
        self.config.mkdir()
        (self.config / ".claude.json").write_text(json.dumps(answered))
        self.set_user_settings()

    def set_user_settings(self, **settings):
        (self.config / "settings.json").write_text(json.dumps({"enabledMcpjsonServers": ["lamina"], **settings}))

    def session(self, *turns, id=None, resume=None, allow=(), until=""):
        """Hold a person's session on a terminal; `-p` always marks its own as scripted.

        A turn is a prompt and then the model's answers. A tool that needs permission and is not in `allow` blocks it.
        The session ends once the screen has the text `until`.
        """
        id = resume or id or str(uuid.uuid4())
        command = ["claude", "--resume" if resume else "--session-id", id, "--permission-mode", "default"]
        command += ["--allowedTools", *allow] if allow else []
        command = self._beside_the_api(command, [answer for _, *answers in turns for answer in answers])
        with Terminal(command, size=(160, 100), env=self.environment, cwd=self.project.root) as terminal:
            terminal.wait_for("for agents", SECONDS)
            for prompt, *answers in turns:
                terminal.send(prompt, then=prompt)
                terminal.send("\r")
                terminal.wait_for("Compacted" if prompt == "/compact" else answers[-1], SECONDS)
            terminal.wait_for(until, SECONDS)
            terminal.send("/exit", then="/exit")
            terminal.send("\r")
            terminal.child.expect(pexpect.EOF, timeout=SECONDS)
        return Session(id, self.requests)

    def next_context(self):
        """Start a session, and return what Lamina told the model."""
        [context] = contexts_in(self.session(["Carry on", "Carrying on."]).requests[0])
        return context

    def run(self, *command, answers=(500,)):
        """Run a command with no terminal, which must succeed."""
        options = {"env": self.environment, "cwd": self.project.root, "stdin": subprocess.DEVNULL}
        done = subprocess.run(self._beside_the_api(command, answers), capture_output=True, text=True, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done

    def lamina(self, *arguments, **options):
        return self.run(sys.executable, "-m", "lamina", *arguments, **options)

    def draft(self):
        return json.loads(self.lamina("wrap", "--dry-run", "--json").stdout)

    @property
    def requests(self):
        """What the API got during the latest session or command."""
        return [json.loads(line) for line in self._log.read_text().splitlines()]

    @property
    def transcripts(self):
        return sorted(self.config.glob("projects/**/*.jsonl"))

    def _beside_the_api(self, command, answers):
        (script := self.home / "script.json").write_text(json.dumps(answers))
        self._log = self.home / f"requests-{len(list(self.home.glob('requests-*')))}.jsonl"
        return [*self.unshare, sys.executable, "-I", str(SCRIPTED_API), str(script), str(self._log), *command]


def texts_in(part):
    """Yield each text of a request, or of a part of one."""
    if isinstance(part, str):
        yield part
    elif isinstance(part, list):
        for each in part:
            yield from texts_in(each)
    elif isinstance(part, dict):
        yield from texts_in([part.get(key) for key in ("system", "messages", "content", "text")])


def text_of(part):
    return "\n".join(texts_in(part))


def contexts_in(request):
    """Return Lamina's parts of a request. The client's own parts name changed files and earlier prompts too."""
    return re.findall(r"(?s)SessionStart hook additional context: (.*?Lamina saves a reply[^\n]*)", text_of(request))


def result_of(tool, request):
    """Return what the model was given for its one call of a tool."""
    blocks = [block for each in request["messages"] if isinstance(each["content"], list) for block in each["content"]]
    [call] = [block["id"] for block in blocks if block.get("name") == tool]
    [result] = [block for block in blocks if block.get("tool_use_id") == call]
    assert not result.get("is_error"), text_of(result)
    return text_of(result)
