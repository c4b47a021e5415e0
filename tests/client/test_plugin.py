"""The plugin, as the real Claude Code validates, installs and runs it."""

import json
import shutil
from pathlib import Path

import pytest

from lamina.core.connect.api import check_wiring
from tests.claude_code import PROGRAM, connect_as_released
from tests.client.claude_code import contexts_in, result_of, text_of
from tests.support import CHECKOUT, Folder

pytestmark = pytest.mark.slow

SEARCH = "mcp__plugin_lamina_lamina__search"
SEARCHING = [["ToolSearch", {"query": f"select:{SEARCH}"}], [SEARCH, {"query": "thermocouple"}]]


def install_from_the_repository(claude):
    (Path(claude.environment["PATH"]) / "lamina").symlink_to(PROGRAM)
    claude.run("claude", "plugin", "marketplace", "add", str(CHECKOUT))
    claude.run("claude", "plugin", "install", "lamina@lamina")


def first_request(claude):
    claude.run("claude", "-p", "Carry on", answers=["Carrying on."])
    return claude.requests[0]


def test_the_marketplace_and_both_copies_of_the_plugin_are_valid(claude):
    for folder in (CHECKOUT, CHECKOUT / "plugin", claude.config / "skills" / "lamina"):
        assert "Validation passed" in claude.run("claude", "plugin", "validate", str(folder), "--strict").stdout


def test_installed_from_the_repository_it_delivers_the_context_once_with_or_without_the_copy(claude):
    install_from_the_repository(claude)
    assert len(contexts_in(first_request(claude))) == 1

    claude.lamina("connect", "--yes")

    assert not (claude.config / "skills").exists()
    [context] = contexts_in(first_request(claude))
    assert "Calibrate the second thermocouple" in context


def test_a_reading_tool_needs_no_permission_and_each_hook_leaves_its_time(claude, project):
    last = claude.session(["Look it up", *SEARCHING, "Found it."]).requests[-1]

    assert "STATUS.md" in result_of(SEARCH, last)
    fired = {part.name for part in check_wiring(project.workspace) if part.last_fired}
    assert fired - {"SessionEnd"} == {"SessionStart", "UserPromptSubmit", "PostToolUse", "Stop"}  # the end may time out


def test_beside_the_releases_wiring_nothing_fires_or_is_offered_twice(claude, project):
    connect_as_released(project)
    own = "mcp__lamina__search"
    calls = [
        ["ToolSearch", {"query": f"select:{own}"}],
        [own, {"query": "thermocouple"}],
    ]  # which waits for the servers

    last = claude.session(["Look it up", *calls, "Found it."], allow=[own]).requests[-1]

    data = project.workspace.data
    assert len(contexts_in(last)) == 1
    assert (data / "observations.jsonl").read_text().count(f'"tool":"{own}"') == 1
    # The client drops a second context that equals the first. A claim is used up only by a hook that then stays silent.
    assert len(list(data.glob("hooks-fired/claims/*"))) <= 2  # the prompt's, and that of an end that timed out
    assert (data / "hooks-fired/UserPromptSubmit").exists()
    assert "STATUS.md" in result_of(own, last) and SEARCH not in str(last)


def test_in_another_project_it_says_offers_and_writes_nothing(claude, home, tmp_path):
    (tmp_path / "studio").mkdir()
    (studio := Folder(tmp_path / "studio")).write("STATUS.md", "## Next\n- Sweep up\n")
    claude.project, before = studio, (studio.state(), Folder(home / "lamina").state())

    request = first_request(claude)

    assert not any(words in str(request) for words in ("Sweep up", "About this memory", "mcp__plugin_lamina"))
    assert "Connected" in claude.run("claude", "mcp", "list").stdout
    assert (studio.state(), Folder(home / "lamina").state()) == before
    shutil.rmtree(claude.config / "projects")  # the fixture expects every transcript to be its own project's


def test_the_review_skill_is_there_and_disconnecting_leaves_nothing_behind(claude, project):
    claude.run("claude", "-p", "/lamina:review", answers=["Reviewed."])
    assert "Call the `review_request` tool" in text_of(claude.requests[0])

    claude.lamina("disconnect", "--yes")

    assert list(claude.config.rglob("*lamina*")) == []
    assert json.loads((claude.config / "settings.json").read_text()) == {"enabledMcpjsonServers": ["lamina"]}
    assert project.git("status", "--porcelain", "--ignored") == ""
    assert not any(words in str(first_request(claude)) for words in ("About this memory", "lamina:", "__lamina"))
