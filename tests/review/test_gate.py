import json
import sys

import pexpect
import pytest

from tests.support import KEY, captured, tagged, worclaude

OLD, NEW = "The API listens on port 8080", "The API listens on port 3000"
STACK = f"# Stack\n\n- {OLD}\n- Tests run with pytest\n"
SUPERSEDED = ".lamina/archive/superseded.md"


def checks(report):
    return [warning["check"] for warning in report["warnings"]]


@pytest.mark.parametrize("layer", ["learnings", "facts", "rules", "skill", "notes"])
def test_yes_alone_never_settles_a_contradiction(project, layer):
    project.write("facts/stack.md", STACK)
    before = project.state()

    report = project.json("remember", NEW, "--to", layer, "--yes", code=1)

    assert (report["applied"], checks(report)) == (False, ["contradiction"])
    assert (report["warnings"][0]["path"], report["warnings"][0]["line"]) == ("facts/stack.md", 3)
    assert project.state() == before


def test_a_superseded_fact_leaves_the_context_and_stays_findable_below_its_replacement(project):
    project.write("facts/stack.md", STACK)
    before = project.state()

    project.run("remember", NEW, "--supersede", "--yes")

    assert project.read("facts/stack.md") == STACK.replace(OLD, NEW)
    assert project.read(SUPERSEDED).endswith(
        f"- [SUPERSEDED 2026-03-04] {OLD}\n  - Reason: contradicted by another number\n  - Replaced by: {NEW}\n"
    )
    assert "8080" not in project.run("context").stdout
    assert [hit["path"] for hit in project.json("search", "API listens port")] == ["facts/stack.md", SUPERSEDED]
    project.run("undo", "--yes")
    assert project.state() == before


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (f"- Logs go to stdout. {OLD}.\r\n", f"- Logs go to stdout. {NEW}\r\n"),
        (f"- {OLD}; logs go to stdout\n", f"- {NEW}. logs go to stdout\n"),
        ("- Servers\n  - The API listens\n    on port 8080\n  - Logs go to stdout\n", f"- Servers\n  - {NEW}\n  - Logs go to stdout\n"),
    ],
)  # fmt: skip
def test_only_the_superseded_sentence_goes(project, before, after):
    project.write("facts/stack.md", before)
    project.run("remember", NEW, "--supersede", "--yes")
    assert project.read("facts/stack.md") == after


def test_superseding_into_another_layer_takes_the_old_rule_out(project):
    project.write("CLAUDE.md", f"# Kiln\n\n- {OLD}\n  - See the wiki\n- Be brief\n")
    project.run("remember", NEW, "--to", "facts", "--supersede", "--yes")
    assert project.read("CLAUDE.md") == "# Kiln\n\n- Be brief\n"
    assert NEW in project.read("facts/stack.md")
    assert "See the wiki" in project.read(".lamina/archive/retired/2026-03-claude.md")


def test_a_retired_lesson_is_not_filed_under_the_one_before_it(project):
    project.write(
        "LESSONS.md", f"# Lessons\n\n## Vent it first\n\nThe fumes are toxic.\n\n## {OLD}\n\n**Rule:** {OLD}\n"
    )
    project.run("remember", NEW, "--supersede", "--yes")
    retired = project.read(".lamina/archive/retired/2026-03-lessons.md")
    assert OLD in retired and "Vent" not in retired


@pytest.mark.parametrize("others", [[], ["Vent it first"]])
def test_a_superseded_lesson_is_retired_whole_and_the_index_follows(project, others):
    project.write(".claude/learnings/api.md", worclaude("API", OLD, *others))
    project.write(".claude/learnings/index.json", '{"learnings": [{"file": "api.md", "created": "2026-03-01"}]}')

    project.run("remember", NEW, "--category", "Ports", "--supersede", "--yes")

    assert project.names(".claude/learnings/*.md") == [".claude/learnings/api.md"] * len(others) + [
        ".claude/learnings/ports.md"
    ]
    assert not others or project.read(".claude/learnings/api.md") == worclaude("API", *others)
    rows = json.loads(project.read(".claude/learnings/index.json"))["learnings"]
    assert [row["file"] for row in rows] == ["api.md"] * len(others) + ["ports.md"]
    assert "Stated: 2026-03-01" in project.read(SUPERSEDED)


def test_a_superseded_note_leaves_its_index(project):
    project.write("memory/api.md", f"---\nname: api\ntype: project\n---\n\n{OLD}\n")
    project.write("memory/MEMORY.md", "- [API](api.md)\n- [Door](door.md)\n")
    project.run("remember", NEW, "--to", "facts", "--supersede", "--yes")
    assert (project.names("memory/*"), project.read("memory/MEMORY.md")) == (
        ["memory/MEMORY.md"],
        "- [Door](door.md)\n",
    )


def test_both_can_be_kept(project):
    project.write("facts/stack.md", STACK)
    assert checks(project.json("remember", NEW, "--to", "facts", "--keep-both", "--yes")) == ["contradiction"]
    assert project.read("facts/stack.md") == f"{STACK}- {NEW}\n"


def test_a_duplicate_in_any_layer_is_merged_and_something_similar_is_only_noted(project):
    project.write("CLAUDE.md", "- Run the migrations before the integration tests\n")

    repeated = project.json("remember", "Always run migrations before integration tests.", "--to", "facts", "--yes")
    similar = project.json("remember", "Run the database migrations before the integration tests", "--yes")

    assert (repeated["changes"], checks(repeated)) == ([], ["duplicate"])
    assert (similar["applied"], checks(similar)) == (True, ["similar"])


def test_a_heading_tells_two_ports_apart(project):
    project.write("facts/stack.md", f"## Staging\n\n- {OLD}\n")
    assert project.json("remember", f"{NEW} in production", "--yes")["applied"]


def test_ones_own_settings_and_restricted_notes_are_not_set_against_the_teams(project):
    project.write("CLAUDE.local.md", f"- {OLD}\n")
    project.write("facts/hidden.md", tagged("PRIVATE", f"- {OLD}"))
    assert project.json("remember", NEW, "--to", "facts", "--yes")["warnings"] == []
    assert (
        project.json("remember", "The API listens on port 9000", "--to", "personal", "--yes", code=1)["applied"]
        is False
    )


def test_a_superseded_private_fact_stays_outside_the_project(project):
    for text, flags in ((OLD, []), (NEW, ["--supersede"])):
        project.run("remember", text, "--sensitivity", "private", "--yes", *flags)
    assert project.names() == []
    assert "8080" in (project.workspace.private_notes / "archive" / "superseded-private.md").read_text()


def test_a_promotion_passes_the_same_gate(project):
    project.write("facts/stack.md", STACK)
    project.write(".claude/learnings/api.md", captured("API", ("2026-03-01", f"{NEW}\n**Correction:** Not 8080")))
    (candidate,) = project.json("review")

    assert checks(project.json("review", "accept", candidate["id"], "--yes", code=1)) == ["contradiction"]
    project.run("review", "accept", candidate["id"], "--supersede", "--yes")

    assert project.read("facts/stack.md") == STACK.replace(OLD, NEW)


def test_a_wrap_up_keeps_a_contradicting_lesson_and_says_so(project):
    project.write("facts/stack.md", STACK)
    report = project.wrap(f"## Learned\n- {NEW}")
    assert (report["applied"], checks(report)) == (True, ["contradiction"])


@pytest.mark.parametrize(
    ("text", "is_personal"),
    [
        ("The fixtures are in /Users/mia/data", True),
        (r"The SDK is in C:\Users\mia\sdk", True),
        ("My sandbox is http://192.168.1.20:8080", True),
        ("I prefer short answers", True),
        ("Prefiero respuestas cortas", True),
        ("Prefer small commits", False),
        ("CI caches /home/runner/.npm", False),
        ("The docs are at https://example.com/docs", False),
    ],
)
def test_what_is_one_persons_goes_to_a_file_that_git_ignores(project, text, is_personal):
    project.git("init", "--quiet")
    project.run("remember", text, "--yes")
    assert list(project.layers().values()) == ["personal" if is_personal else "learnings"]
    assert ("CLAUDE.local.md" in project.git("status", "--short", "--ignored")) is is_personal
    assert "?? CLAUDE.local.md" not in project.git("status", "--short")


def test_a_personal_text_sent_to_the_team_is_warned_about(project):
    assert checks(project.json("remember", "I prefer tabs", "--to", "rules", "--yes")) == ["personal-data"]


def test_a_credential_is_routed_only_to_a_file_that_git_already_ignores(project):
    project.git("init", "--quiet")
    assert checks(project.json("remember", f"The key is {KEY}", "--yes", code=1)) == ["secret"]
    project.write(".gitignore", "CLAUDE.local.md\n")
    project.run("remember", f"The key is {KEY}", "--yes")
    assert KEY in project.read("CLAUDE.local.md")


def test_a_relative_date_is_stored_as_a_date(project):
    project.run("remember", "The freeze began yesterday", "--to", "facts", "--yes")
    assert project.read("facts/conventions.md").endswith("- The freeze began on 2026-03-03\n")


def test_room_is_made_by_moving_a_section_and_its_links_still_work(project):
    glazes = "".join(f"- glaze {number}\n" for number in range(190))
    project.write(
        "CLAUDE.md", f"# Kiln\n\n## Glazes\n\n- See [the chart](docs/chart.md)\n{glazes}\n## Rules\n\n- Be brief\n"
    )
    project.write("docs/chart.md")
    project.write(".lamina/config.toml", "[budgets]\nrules_lines = 200\n")
    project.run("remember", "Vent it first\n  Even in winter", "--to", "rules", "--yes", code=1)

    project.run("doctor", "make-room", "CLAUDE.md", "--yes")

    assert (
        project.read("CLAUDE.md")
        == "# Kiln\n\n## Glazes\n\nRead [glazes.md](docs/agent/glazes.md) when you need this.\n\n## Rules\n\n- Be brief\n"
    )
    assert project.read("docs/agent/glazes.md") == f"# Glazes\n\n- See [the chart](../chart.md)\n{glazes}"


@pytest.mark.parametrize(("answer", "ports"), [("s", ["3000"]), ("k", ["8080", "3000"]), ("c", ["8080"])])
def test_in_a_terminal_it_asks_which_holds(project, answer, ports):
    project.write("facts/stack.md", f"- {OLD}\n")
    child = pexpect.spawn(sys.executable, ["-m", "lamina", "remember", NEW, "--to", "facts"], cwd=project.root)
    child.expect_exact("[k]eep both")
    child.sendline(answer)
    if child.expect(["Apply", pexpect.EOF]) == 0:
        child.sendline("y")
        child.expect(pexpect.EOF)
    assert [line[-4:] for line in project.read("facts/stack.md").splitlines()] == ports


def test_superseded_text_leaves_the_status_and_the_export_too(project):
    project.write("CLAUDE.md", STACK)
    project.write("STATUS.md", f"# Status\n\n## State\n\n- {OLD}\n- The kiln is cold\n")
    project.run("export", "agents", "--yes")
    project.run("remember", NEW, "--supersede", "--yes")
    assert [name for name in project.names() if OLD in project.read(name)] == [SUPERSEDED]
    assert NEW in project.read("CLAUDE.md") and NEW in project.read("AGENTS.md")


def test_superseded_personal_text_stays_out_of_the_project(project):
    project.write("CLAUDE.local.md", "- I prefer tabs for indentation\n")
    project.run("remember", "I prefer spaces for indentation", "--supersede", "--yes")
    assert project.names() == ["CLAUDE.local.md"]
    assert [hit["layer"] for hit in project.json("search", "tabs")] == ["archive"]


def test_nested_rules_outlive_their_parent_and_its_explanations_do_not(project):
    project.write("CLAUDE.md", "- Use npm to install packages\n  - Why: it ships with Node\n  - Never use sudo\n")
    project.run("remember", "Use pnpm to install packages", "--to", "facts", "--supersede", "--yes")
    assert project.read("CLAUDE.md") == "- Never use sudo\n"


def test_superseding_a_text_with_itself_changes_nothing(project):
    project.write("facts/stack.md", STACK)
    assert project.json("remember", OLD, "--supersede", "--yes")["changes"] == []


def test_a_diff_masks_a_credential_that_was_already_there(project):
    project.write("facts/stack.md", f"{STACK}- The key is {KEY}\n")
    shown = project.run("remember", NEW, "--supersede", "--dry-run").output
    assert "The key is" in shown and KEY not in shown


@pytest.mark.parametrize(
    ("stored", "new"),
    [
        ("Use single quotes in JavaScript", "Use double quotes in JavaScript"),
        ("Never use a mutable default argument", "Mutable default arguments are shared between calls"),
        ("The shop runs on Spring Boot 3.2", "The shop runs on Spring 6.1"),
    ],
)
def test_a_conflict_that_is_not_certain_blocks_nothing_and_deletes_nothing(project, stored, new):
    project.write("facts/stack.md", f"- {stored}\n")
    assert project.json("remember", new, "--yes")["applied"]
    assert project.read("facts/stack.md") == f"- {stored}\n"


@pytest.mark.parametrize(
    ("text", "place", "stored"),
    [
        ("Tests bind to localhost:0 so ports never clash", ".claude/learnings/general.md", "localhost:0"),
        ("My API endpoint is https://ana-dev.example.com", "CLAUDE.local.md", "ana-dev"),
        ("The deadline is in two weeks", ".claude/learnings/general.md", "is on 2026-03-18"),
        ("Tokens expire in two weeks", ".claude/learnings/general.md", "in two weeks"),
    ],
)
def test_what_is_remembered_is_routed_and_dated(project, text, place, stored):
    project.run("remember", text, "--yes")
    assert stored in project.read(place)
