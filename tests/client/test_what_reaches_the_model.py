"""What the real Claude Code sends to the model in a project that Lamina is connected to."""

import json
import uuid

import pytest

from lamina.core.context.api import RecentMemory, client_parts, plan_client_switch, plan_start_part, start_context
from tests.client.claude_code import contexts_in, result_of, text_of

pytestmark = pytest.mark.slow

STOPPING_POINT = "## Where the last session stopped"
WAITING_DRAFT = "## A wrap-up draft that waits for approval"
REQUEST, PROPOSE = "mcp__plugin_lamina_lamina__wrap_up_request", "mcp__plugin_lamina_lamina__propose_wrap_up"
LAST_WORDS = "One test still fails. Do not apply the migration yet."
CALIBRATING = [
    "Calibrate the second thermocouple",
    "The second thermocouple is calibrated. The relay still needs a fuse.",
]
TRUE, INVENTED = "Fit a fuse to the relay.", "The door sensor was replaced."
ANSWER = f"""\
## Shipped
- {INVENTED}
  Evidence: "swapped the door sensor for a new one"
## Next
- {TRUE}
  Evidence: "The relay still needs a fuse"
"""


def test_a_session_starts_with_the_next_step(claude):
    context = claude.next_context()

    assert "Calibrate the second thermocouple" in context
    assert STOPPING_POINT not in context


def test_what_is_listed_reaches_the_model_until_it_is_switched_off(claude, project, home):
    project.write("CLAUDE.md", "Name every glaze in Latin.\n\n@docs/cones.md\n")
    project.write("docs/cones.md", "Cone six bends at dusk.\n")
    project.write(".claude/rules/[shelf] (1).md", "Stack shelves crosswise.\n")
    project.write(".claude/skills/raku/SKILL.md", "---\nname: raku\ndescription: Quench pots in sawdust.\n---\n")
    (claude.config / "CLAUDE.md").write_text("Address me as Potter.\n")
    (auto := project.workspace.homes.claude_project(project.root) / "memory").mkdir(parents=True)
    (auto / "MEMORY.md").write_text("- The flue whistles in March\n")
    (above := project.root.parent / "CLAUDE.md").write_text("Fire only on Fridays.\n")
    shop = {"name": "shop", "owner": {"name": "Potter"}, "plugins": [{"name": "glazes", "source": "./glazes"}]}
    for name, text in {
        ".claude-plugin/marketplace.json": json.dumps(shop),
        "glazes/.claude-plugin/plugin.json": '{"name": "glazes"}',
        "glazes/skills/celadon/SKILL.md": "---\ndescription: Mix celadon with iron.\n---\n",
    }.items():
        (path := home / "shop" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    claude.run("claude", "plugin", "marketplace", "add", str(home / "shop"))
    claude.run("claude", "plugin", "install", "glazes@shop")
    said = {
        above.as_posix(): "on Fridays",
        "Plugin: glazes": "with iron",
        "@docs/cones.md": "bends at dusk",
        ".claude/rules/[shelf] (1).md": "shelves crosswise",
        "Skill: raku": "in sawdust",
        "Your own CLAUDE.md": "as Potter",
        "Auto memory": "flue whistles",
    }

    def first_request():
        expected = start_context(RecentMemory(project.workspace)).text
        claude.run("claude", "-p", "Carry on", answers=["Carrying on."])
        assert [each.strip() for each in contexts_in(claude.requests[0])] == [expected]
        return str(claude.requests[0])

    before = first_request()
    assert [words for words in (*said.values(), "second thermocouple") if words not in before] == []

    for title in said:
        [part] = [each for each in client_parts(project.memory) if each.title == title]
        project.apply(plan_client_switch(project.memory, part))
    project.apply(plan_start_part(project.memory, "status", "Status", 0))

    after = first_request()
    assert [words for words in (*said.values(), "second thermocouple") if words in after] == []
    assert "glaze in Latin" in after


def test_the_next_session_is_told_where_the_last_one_stopped_and_only_once(claude, project):
    failing = ["Bash", {"command": "sh check.sh"}]
    writing = ["Write", {"file_path": str(project.root / "migration.sql"), "content": "CREATE TABLE firings (id);\n"}]
    claude.session(["Write the migration", failing, writing, LAST_WORDS], allow=["Bash(sh check.sh)", "Write"])

    second = claude.session(["Where were we?", "At the migration."])

    [context] = contexts_in(second.requests[0])
    assert context.startswith(STOPPING_POINT)
    assert LAST_WORDS in context
    assert "`sh check.sh` (test_cooling failed)" in context
    assert "Not committed now: migration.sql\n" in context
    assert "may still be running" not in context

    # The client drops a second context that is the same as the first, so this one would differ.
    project.write("STATUS.md", project.read("STATUS.md") + "- Order more cones\n")
    resumed = claude.session(["And now?", "Still there."], resume=second.id)

    assert contexts_in(resumed.requests[0]) == [context]


def test_a_scripted_run_leaves_no_stopping_point(claude):
    claude.run("claude", "-p", "Write the migration", answers=[LAST_WORDS])
    assert LAST_WORDS in claude.transcripts[0].read_text()

    context = claude.next_context()

    assert STOPPING_POINT not in context
    assert LAST_WORDS not in context


def test_the_skill_sends_a_draft_that_is_checked_passed_on_and_approved(claude):
    items = {each["text"]: each["id"] for each in claude.draft()["open_items"]}
    done, left = items["Calibrate the second thermocouple"], items["Write the migration for the firing logs"]
    verdict = f'## Verdicts\n- {done}: done\n  Evidence: "The second thermocouple is calibrated"\n'
    id = str(uuid.uuid4())
    calls = [
        ["ToolSearch", {"query": f"select:{REQUEST},{PROPOSE}"}],  # the client loads an MCP tool only when asked
        [REQUEST, {"session": id}],
        [PROPOSE, {"text": ANSWER + verdict}],
    ]

    _, asked, *_, last = claude.session(CALIBRATING, ["/lamina-wrap-up", *calls, "It waits in Lamina."], id=id).requests

    assert f"with the session `{id}`" in text_of(asked)
    assert all(f"- {key} (next): {text}" in result_of(REQUEST, last) for text, key in items.items())
    assert result_of(PROPOSE, last)
    draft = claude.draft()
    assert draft["work"] == [{"branch": "main", "sessions": [id]}]
    supported = {each["text"]: each["supported"] for each in draft["sources"]}
    assert (supported[TRUE], supported[INVENTED]) == (True, False)
    assert {each["id"]: each["closes"] for each in draft["open_items"]} == {done: True, left: False}

    context = claude.next_context()

    assert WAITING_DRAFT in context and INVENTED not in context
    assert "It is unreviewed" in context
    assert f"- Next: {TRUE}" in context

    claude.lamina("wrap", "--yes")
    context = claude.next_context()

    assert TRUE in context
    assert "Write the migration for the firing logs" in context
    for gone in (STOPPING_POINT, WAITING_DRAFT, INVENTED, "- Calibrate the second thermocouple"):
        assert gone not in context


def test_the_drafter_gets_the_request_and_nothing_else(claude, project, home):
    trace = home / "hook-fired"
    hook = [{"hooks": [{"type": "command", "command": ': > "$HOME/hook-fired"'}]}]
    claude.set_user_settings(hooks=dict.fromkeys(("SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"), hook))
    (claude.config / "CLAUDE.md").write_text("Give temperatures in kelvin.\n")
    rules = ("Name every glaze in Latin", "Give temperatures in kelvin")
    [usual] = claude.session(CALIBRATING).requests
    assert all(rule in text_of(usual) for rule in rules)
    trace.unlink()  # a usual session does fire the hook
    transcripts, asked = claude.transcripts, claude.lamina("wrap", "--request").stdout

    claude.lamina("wrap", "--drafter", "--yes", answers=[ANSWER])

    [request] = claude.requests
    assert CALIBRATING[1] in asked
    assert asked.strip() in text_of(request)
    assert not request.get("tools")
    assert not any(rule in text_of(request) for rule in rules)
    assert not trace.exists()
    assert claude.transcripts == transcripts
    assert TRUE in project.read("STATUS.md")
    assert TRUE in journal_entry(project)
    assert INVENTED not in journal_entry(project)


def test_a_drafter_that_is_refused_leaves_the_facts_and_names_the_cause(claude, project):
    claude.session(CALIBRATING)
    project.commit("Correct the offset of the second thermocouple")

    complaint = claude.lamina("wrap", "--drafter", "--yes", answers=[401]).stderr

    assert "So the draft has only the facts." in complaint
    assert "API key" in complaint
    assert "Correct the offset of the second thermocouple" in journal_entry(project)


def test_a_decision_outlasts_a_compaction_and_small_talk_does_not(claude):
    session = claude.session(
        ["how's it going?", "Well, thank you."],
        ["Let's use SQLite for the logs", "Understood."],
        ["Look at the relay", "The relay is sound."],
        ["/compact", "<summary>They talked about a kiln.</summary>"],
        ["What is next?", "The thermocouple."],
    )

    after = session.requests[-1]
    assert "They talked about a kiln." in text_of(after)
    [context] = contexts_in(after)
    assert "- The user: Let's use SQLite for the logs" in context
    assert "Calibrate the second thermocouple" in context
    assert "how's it going?" not in context


def journal_entry(project):
    [name] = project.names("**/journal/*.md")
    return project.read(name)
