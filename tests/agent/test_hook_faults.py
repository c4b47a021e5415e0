"""Bad input and broken hooks block nothing, and the doctor names the cause."""

import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lamina.core.workspace.quick_json import parse_json
from tests.agent.hook_results import observations, setup_findings
from tests.claude_code import PROGRAM, ClaudeCode, commands_for, run_hook


@pytest.mark.slow
@pytest.mark.parametrize(
    ("flags", "content", "cause"),
    [
        ("", b"", "input was empty"),
        ("", b"{not json", "not valid JSON"),
        ("", b"[1]", "not a JSON object"),
        ("", b"\xff\xfe\x00", "not valid JSON"),
        (" --bogus", b'{"hook_event_name": "Stop"}', "no option --bogus"),
    ],
)
def test_bad_input_blocks_nothing_and_the_doctor_shows_the_cause(kiln, flags, content, cause):
    assert run_hook(commands_for(kiln, "Stop")[0] + flags, kiln.root, content) == ""
    assert cause in "".join(setup_findings(kiln))


def test_fields_of_the_wrong_type_and_a_corrupt_cache_are_no_error(kiln):
    session = ClaudeCode(kiln).user("Go").claude("Gone.")
    kiln.run("search", "kiln")
    for path in filter(Path.is_file, kiln.workspace.cache.rglob("*")):
        path.write_bytes(b"rubbish")
    for name in ("Stop", "PostToolUse", "PreCompact", "SessionEnd"):
        session.fire(
            name, session_id=["../x"], transcript_path=7, tool_name="Bash", tool_input=3, last_assistant_message={}
        )

    assert "cone 6" in session.starts("compact")
    assert not (kiln.workspace.data / "hook-errors").exists()


@pytest.mark.slow
@given(st.text(' \n{}[]":,\\0123.-eu', max_size=12) | st.builds(json.dumps, st.dictionaries(st.text(), st.text())))
def test_the_quick_parser_agrees_with_json(text):
    def outcome(parse):
        try:
            return parse(text)
        except ValueError as error:
            return str(error)

    assert outcome(parse_json) == outcome(json.loads)


def test_text_goes_through_unchanged_in_a_legacy_locale(kiln):
    session = ClaudeCode(kiln, LC_ALL="C", PYTHONIOENCODING="cp1252", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
    session.user("Go").runs("echo Đà Nẵng ★").stops("[LEARN] Places: Ship to Đà Nẵng ★")

    assert "Ship to Đà Nẵng ★" in session.starts()
    assert observations(kiln)[0]["subject"] == "echo Đà Nẵng ★"


def test_the_doctor_runs_each_hook_but_never_a_command_that_lamina_did_not_write(kiln):
    (kiln.workspace.data / "observations.jsonl").mkdir()
    hooks = {"Stop": [{"hooks": [{"type": "command", "command": f"touch {kiln.root}/ran; {PROGRAM} hook"}]}]}
    kiln.write(".claude/settings.local.json", json.dumps({"hooks": hooks, "disableAllHooks": True}))

    found = "\n".join(setup_findings(kiln))

    for said in (
        "PostToolUse, PostToolUseFailure) fails",
        "is a directory",
        "disableAllHooks",
    ):
        assert said in found
    assert not (kiln.root / "ran").exists()
