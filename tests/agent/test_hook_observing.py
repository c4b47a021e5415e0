"""What the hooks keep of a session: its tool calls and its transcript."""

import json

from lamina.core.sessions import observing
from tests.agent.hook_results import observations
from tests.claude_code import ClaudeCode, commands_for, run_hook
from tests.support import KEY


def test_an_observation_is_short_and_masked_and_can_be_switched_off(kiln):
    session = ClaudeCode(kiln)
    session.runs(f"{'x' * 280} {KEY}", f"denied: {KEY}\n" + "trace\n" * 10_000)
    session.fire("PostToolUse", tool_name="Write", tool_input={"file_path": f"{kiln.root}/a.py", "content": "private"})
    log = (kiln.workspace.data / "observations.jsonl").read_text()
    assert len(log) < 1_200 and "sk-ant" not in log and "private" not in log
    assert observations(kiln)[1]["subject"] == "a.py"

    command = commands_for(kiln, "PostToolUse")[0]
    kiln.run("connect", "--no-observe", "--yes")
    run_hook(command, kiln.root, session.event("PostToolUse", tool_name="Bash", tool_input={"command": "ls"}))

    assert len(observations(kiln)) == 2


def test_the_observation_log_is_capped(tmp_path, monkeypatch):
    monkeypatch.setattr(observing, "LOG_BYTES", 2_000)
    for number in range(200):
        observing.observe(str(tmp_path), "s", "Bash", f"make {number}", None)

    assert sum(path.stat().st_size for path in tmp_path.iterdir()) < 4_400
    assert "make 199" in "".join(path.read_text() for path in tmp_path.iterdir())


def test_a_transcript_that_the_end_hook_had_no_time_for_is_copied_at_the_next_start(kiln):
    session = ClaudeCode(kiln).user("Which glaze crazes?").claude("The celadon.")
    (queue := kiln.workspace.data / "queue" / "transcripts").mkdir(parents=True)
    (queue / f"{session.id}.json").write_text(json.dumps({"version": 1, "path": str(session.path)}))

    ClaudeCode(kiln).starts()
    session.path.unlink()

    assert "celadon" in kiln.run("sessions", "show", session.id).stdout and not any(queue.iterdir())
