"""What the real Codex sends to the model, and what Claude Code is told of its sessions."""

import json

import pytest

from lamina.core.recall.building import update_index
from tests.client.claude_code import text_of
from tests.recall.support import ABOUT_THE_RELAY, GLAZE, LESSONS, NO_LESSONS_AT_THE_START, RELAY
from tests.rollouts import Rollout

pytestmark = pytest.mark.slow

ANSWER = '## Next\n- Fit a fuse to the relay.\n  Evidence: "The relay still needs a fuse"\n'


def test_codex_drafts_its_own_session_with_no_tool_hook_or_server(claude, codex, project, home):
    trace = ["sh", "-c", f": > {home}/started"]
    hook = [{"hooks": [{"type": "command", "command": trace[-1]}]}]
    (codex.home / "hooks.json").write_text(json.dumps({"hooks": {"SessionStart": hook}}))
    server = f'[mcp_servers.other]\ncommand = "sh"\nargs = {json.dumps(trace[1:])}\n'
    codex.config.write_text(f"notify = {json.dumps(trace)}\n{codex.config.read_text()}{server}")
    codex.session("Look at the relay", "The relay still needs a fuse.", trusting=True)
    (home / "started").unlink()
    rollouts, asked = sorted(codex.home.rglob("rollout-*")), claude.lamina("wrap", "--request").stdout

    claude.lamina("wrap", "--drafter", "--yes", answers=[ANSWER])

    [request] = claude.requests
    assert "Codex: The relay still needs a fuse." in asked
    assert asked.strip() in text_of(request["input"])
    assert not any(part.get("tools") for part in (request, *request["input"]))
    assert not (home / "started").exists()
    assert sorted(codex.home.rglob("rollout-*")) == rollouts
    assert "Fit a fuse to the relay." in project.read("STATUS.md")


def test_nothing_is_sent_to_a_codex_that_would_keep_a_tool(claude, codex, project):
    codex.config.write_text(f"{codex.config.read_text()}\n[features]\ntoken_budget = true\n")
    Rollout(project).user("Look at the relay").codex("The relay still needs a fuse.")

    complaint = claude.lamina("wrap", "--drafter", "--yes", answers=[ANSWER]).stderr

    assert "must run without tools: it would still have" in complaint
    assert claude.requests == []


def test_work_stops_in_one_agent_and_goes_on_in_the_other(claude, codex, project):
    project.write("AGENTS.md", "Stack the shelves crosswise.\n")
    project.write("CLAUDE.md", project.read("CLAUDE.md") + "".join(f"- Fire batch {n} ±\n" for n in range(900)))
    claude.session(["Calibrate the probe", "The probe is done. The relay still needs a fuse."])
    claude.lamina("connect", "--codex", "--yes")
    context = claude.lamina("context", "--for", "codex").stdout
    script = 'await tools.exec_command({cmd: "sh check.sh"}); text(await tools.mcp__lamina__search({query: "probe"}))'

    first, second = codex.session(
        "Carry on",
        ["exec", script],
        "The fuse is in.\n\n[LEARN] Relay: Use slow fuses",
        trusting=True,
        settings=["mcp_servers.lamina.required=true"],  # or it does not wait for the server
    )

    told = text_of(first["input"])
    assert "Claude:\n> The probe is done. The relay still needs a fuse." in told
    assert [told.count(each) for each in ("Lamina saves a reply", "glaze in Latin", "shelves crosswise")] == [1, 1, 1]
    assert "Fire batch 300 ±" in told and "Fire batch 300 ±" in context
    assert "The probe is done." in str(second["input"][-1]["output"])
    assert "trust" not in claude.lamina("doctor").stdout

    told = claude.next_context()
    assert "Codex:\n> The fuse is in." in told
    assert "Failed, and not seen to pass since: `sh check.sh`" in told
    assert "Use slow fuses" in "".join(map(project.read, project.names(".claude/learnings/*.md")))

    claude.lamina("disconnect", "--codex", "--yes")
    assert not (codex.home / "hooks.json").exists()
    assert "lamina" not in codex.config.read_text() and "hooks" not in codex.config.read_text()


def test_a_lesson_that_bears_on_the_prompt_reaches_codex(claude, codex, project):
    project.write("LESSONS.md", LESSONS)
    project.write(".lamina/config.toml", NO_LESSONS_AT_THE_START)
    claude.lamina("connect", "--codex", "--yes")
    update_index(project.root)  # which the hook would not wait for on a loaded machine

    request, *_ = codex.session(ABOUT_THE_RELAY, "I have looked.", trusting=True)

    assert [text_of(request["input"]).count(each) for each in (RELAY, GLAZE)] == [1, 0]
