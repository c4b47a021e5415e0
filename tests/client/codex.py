"""The real Codex, in the same scratch home and network namespace as the real Claude Code."""

from contextlib import suppress

import pexpect

from tests.client.claude_code import SECONDS
from tests.client.scripted_api import PORT
from tests.terminal import Terminal

CONFIG = """\
model_provider = "scripted"  # the user's own remark
sandbox_mode = "danger-full-access"
approval_policy = "never"
check_for_update_on_startup = false
tui = {{ animations = false, show_tooltips = false }}

[model_providers.scripted]
name = "scripted"
base_url = "http://127.0.0.1:{port}/v1"
wire_api = "responses"
env_key = "DUMMY_KEY"

[projects."{root}"]
trust_level = "trusted"
"""


class Codex:
    def __init__(self, program, claude):
        self._claude, self.home = claude, claude.home / "codex"
        (claude.home / "bin" / "codex").symlink_to(program)
        claude.environment |= {"CODEX_HOME": str(self.home), "DUMMY_KEY": "dummy"}
        self.home.mkdir(exist_ok=True)
        self.config = self.home / "config.toml"
        self.config.write_text(CONFIG.format(port=PORT, root=claude.project.root))

    def session(self, prompt, *answers, trusting=False, settings=()):
        """Hold a person's session of one turn, and return its requests. `exec` always marks its own as scripted."""
        claude = self._claude
        command = claude._beside_the_api(["codex", "--no-daemon", *(f"-c{each}" for each in settings), prompt], answers)
        with Terminal(command, size=(160, 60), env=claude.environment, cwd=claude.project.root) as terminal:
            if trusting:
                terminal.wait_for("Trust all and continue", SECONDS)
                _select_trusting(terminal)
                terminal.send("\r")
            terminal.wait_for(answers[-1].splitlines()[0], SECONDS)
            terminal.wait_for("Worked for", SECONDS)
            terminal.send("/quit", then="exit Codex")
            terminal.send("\r")
            terminal.child.expect(pexpect.EOF, timeout=SECONDS)
        return claude.requests


def _select_trusting(terminal):
    """Move to the second choice. Codex throws away a key that comes just after the question, so it may take two."""
    for seconds in (8, 15, SECONDS):
        terminal.send("\x1b[B")
        with suppress(AssertionError):
            return terminal.wait_for("\u203a 2. Trust all", seconds)
    raise AssertionError(f"Codex did not move to the second choice:\n{terminal.text}")
