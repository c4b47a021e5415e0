"""One session, through every hook."""

import json

import pytest

from tests.agent.hook_results import LEARN, observations, setup_findings
from tests.claude_code import ClaudeCode


@pytest.mark.slow
def test_a_whole_session_is_rehydrated_observed_captured_and_archived(kiln, now):
    session = ClaudeCode(kiln)
    assert "Calibrate the thermocouple" in session.starts()
    session.user("Make the glaze tests pass").runs("pytest", "ImportError: no stubs").runs("make gen")
    session.stops(f"They pass.\n\n{LEARN}").fire("SessionEnd", reason="prompt_input_exit")

    assert kiln.read(".claude/learnings/build-tools.md") == (
        f"---\ncreated: {now.moment.date()}\ncategory: Build Tools\nproject: kiln\n---\n\n**Rule:** Run codegen before the tests\n"
        "**Mistake:** Tested against stale stubs\n**Correction:** Call make gen first\n"
    )
    assert json.loads(kiln.read(".claude/learnings/index.json"))["learnings"][0]["file"] == "build-tools.md"
    assert [(each["subject"], each.get("error")) for each in observations(kiln)] == [
        ("pytest", "ImportError: no stubs"),
        ("make gen", None),
    ]
    # On a busy machine SessionEnd runs out of time, and the next start makes the copy.
    assert "Run codegen before the tests" in ClaudeCode(kiln).starts()
    session.path.rename(session.path.with_suffix(".gone"))
    assert kiln.json("search", "glaze tests")[0]["session"] == session.id
    assert setup_findings(kiln) == []
