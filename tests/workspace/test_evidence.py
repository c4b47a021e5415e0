"""The status and the other layers are found by evidence, and the user's corrections hold."""

import os

import pytest

from tests.machines import Bare, machine
from tests.support import SESSION, tagged
from tests.tui.driver import NARROW, in_the_app, opened

LIVE = "# Kiln\n\n## Current state\n\nThe door is on.\n\n## Next steps\n\n- Order cones\n"
STALE = "# Kiln\n\n## Current state\n\nPlanning.\n\n## Pending\n\n- none\n"


def commit(project, name, text, subject="Update"):
    if not (project.root / ".git").exists():
        project.git("init", "--quiet")
    project.write(name, text)
    project.git("add", "-f", name)
    project.git("commit", "--quiet", "-m", subject)


def as_if_cloned_now(project, now):
    for name in project.names("**/*.md"):
        os.utime(project.root / name, (now.moment.timestamp(),) * 2)


def status(project):
    return next((each for each in project.json("ls") if each["layer"] == "status"), {}).get("path")


def test_a_template_is_never_the_status_though_the_rules_point_at_it(project):
    project.write("CLAUDE.md", "At the end of a session, copy docs/handoffs/TEMPLATE.md and fill it in.\n")
    for name in ("TEMPLATE", "2026-03-01-door"):
        project.write(f"docs/handoffs/{name}.md", LIVE.replace("Kiln", "Handoff"))
    assert status(project) == "docs/handoffs/2026-03-01-door.md"


def test_an_agents_only_list_of_steps_is_the_status(project):
    project.write(".claude/tasks/TODO.md", "# Kiln\n\n## Next\n\n- [ ] Order cones\n")
    assert status(project) == ".claude/tasks/TODO.md"


@pytest.mark.parametrize(
    "name",
    [
        *("HANDOVER.md", "PROJECT_STATUS.md", "NEXT_SESSION.md", "docs/active-context.md", "docs/roadmap/status.md"),
        *("tasks/todo.md", "claude-progress.txt", ".ai/handoff.md", "cline_docs/activeContext.md", "引き継ぎ.md"),
        "journal/next-session-notes.md",
    ],
)
def test_a_status_by_another_name_is_used_and_gets_no_rival(project, name):
    project.write(name, LIVE)
    before = project.state()
    assert (status(project), "Order cones" in project.json("context")["text"]) == (name, True)
    assert project.state() == before

    project.wrap()
    assert "- Order cones\n- Calibrate the second thermocouple\n" in project.read(name)
    assert (status(project), project.names("STATUS.md")) == (name, [])
    project.run("undo", "--yes")
    assert project.state() == before


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("docs/api/http/status.md", "# Status codes\n\n## 404\n\nNot found.\n"),
        ("docs/state-management.md", "# State management\n\n## Stores\n\nUse one.\n"),
        ("docs/archive/HANDOVER.md", LIVE),
        ("examples/app/TODO.md", LIVE),
    ],
)
def test_a_manual_or_a_leftover_is_no_status(project, name, text):
    project.write(name, text)
    assert status(project) is None


@pytest.mark.parametrize(
    ("old", "new"), [(".claude/STATUS.md", "docs/PROGRESS.md"), ("HANDOFF-CACHE.md", "HANDOFF.md")]
)
def test_the_live_status_wins_and_has_its_true_age(project, now, old, new):
    commit(project, old, STALE)
    now.passes(days=150)
    commit(project, new, LIVE)
    now.passes(days=21)
    commit(project, "kiln.py", "", "Wire the relay")
    as_if_cloned_now(project, now)

    text = project.json("context", "--for", "start")["text"]

    assert (status(project), project.json("ls")[0]["date"]) == (new, "2026-08-01")
    assert "Last updated 2026-08-01 (3 weeks ago). 1 commit since then:\n- Wire the relay" in text
    assert ("Planning" in text, f"- {old}: another status, from 5 months ago" in text) == (False, True)


def test_the_rules_can_point_at_the_status_and_a_file_can_retire_itself(project):
    project.write("STATUS.md", "> Superseded by docs/work.md.\n\n" + STALE)
    project.write("docs/work.md", LIVE)
    project.write("CLAUDE.md", "Read docs/work.md first, and update it at the end of a session.\n")
    assert status(project) == "docs/work.md"


def test_a_journals_folder_may_hold_a_readme_and_a_status(project):
    project.write("journal/2026-03-01.md", "## Shipped\n- A door\n")
    project.write("journal/README.md", "# How we keep this\n")
    project.write("journal/NEXT_SESSION.md", LIVE)
    assert project.layers()["journal/NEXT_SESSION.md"] == "status"
    assert "Last journal entry (journal/2026-03-01.md)" in project.json("context")["text"]


def test_a_section_of_the_rules_can_be_the_status(project):
    before, after = "# Kiln\n\n## Style\n\n- Be brief\n\n## Current status\n\n", "\n## Commands\n\n- make\n"
    project.write("CLAUDE.md", f"{before}- [x] A door\n- [ ] Order cones\n{after}")
    assert (status(project), project.json("context")["text"].count("Order cones")) == ("CLAUDE.md", 1)

    project.wrap()

    text = project.read("CLAUDE.md")
    assert (text.startswith(before), text.endswith(after), project.names("STATUS.md")) == (True, True, [])
    assert "### Next\n\n- Calibrate the second thermocouple\n" in text


def test_another_tools_status_is_read_and_left_alone(project):
    project.write(".planning/STATE.md", LIVE)
    report = project.wrap()
    assert (project.read(".planning/STATE.md"), project.names("STATUS.md")) == (LIVE, [])
    assert "is kept by GSD" in report["warnings"][0]["message"]
    text = project.json("context", "--for", "start")["text"]
    assert ("Order cones" in text, "Calibrate the second" in text) == (True, True)


def test_other_tools_files_are_found_and_never_added_to(project):
    names = {".serena/memories/stack.md": "facts", ".cursor/rules/a.mdc": "rules", "GEMINI.md": "rules"}
    for name in names:
        project.write(name, "- The stack is Python\n")
    project.write(".codex/skills/theirs/SKILL.md")
    assert project.layers() == names
    (change,) = project.json("remember", "We use SQLite 3.4", "--to", "facts", "--yes")["changes"]
    assert change["path"] == "facts/stack.md"


def test_an_ignored_file_is_not_taken_by_evidence(project):
    commit(project, ".gitignore", "private-handoff-notes.md\ntodo.md\n")
    project.write("todo.md", LIVE)
    assert (status(project), "Order cones" in project.json("context")["text"]) == (None, False)


@pytest.mark.parametrize("name", ["agent/style.md", "tools/brain/knowledge/style.md"])
def test_a_typed_note_is_one_wherever_it_lies(project, name):
    project.write(name, tagged("SECRET", "The safe opens on 4417"))
    project.write("docs/post.md", "---\ntitle: A post\ntype: project\n---\nHello\n")
    assert project.layers() == {name: "notes"}
    assert name in [each["path"] for each in project.json("doctor", code=(0, 1)) if each["check"] == "sensitivity"]


def test_a_status_found_by_evidence_syncs_once_it_is_written_to(tmp_path):
    remote = Bare.at(tmp_path / "remote.git")
    here, there = machine("here", remote), machine("there", remote)
    here.write("docs/roadmap/status.md", LIVE)
    here.wrap(SESSION)
    here.sync()
    there.sync()
    assert "Calibrate the second" in there.read("docs/roadmap/status.md")


def test_a_correction_is_kept_in_the_config(project):
    project.write("STATUS.md", LIVE)
    project.write("misc/board.md", "- Sweep\n")
    project.write("misc/war stories.md", "- Vent it before opening\n")
    for name, layer in (("misc/board.md", "status"), ("misc/war stories.md", "learnings"), ("STATUS.md", "none")):
        project.run("found", project.root / name, "--as", layer, "--yes")

    assert project.layers() == {"misc/board.md": "status", "misc/war stories.md": "learnings"}
    assert [(each["layer"], each["reason"]) for each in project.json("found")] == [
        ("status", "your choice"),
        ("learnings", "named in the config; 1 lesson"),
        (None, "you left it out"),
    ]


def test_a_cloned_config_cannot_make_memory_of_what_is_private(project, home):
    (home / "diary.md").write_text("- Dear diary\n")
    commit(project, ".gitignore", "mine.md\n")
    project.write("mine.md", "- Dear diary\n")
    project.write("CLAUDE.local.md", "- Dear diary\n")
    project.write(".env", "- Dear diary\n")
    names = (home / "diary.md", "mine.md", "CLAUDE.local.md", ".env")
    project.write(".lamina/config.toml", "[files]\n" + "".join(f"'{name}' = 'facts'\n" for name in names))
    assert project.layers() == {"CLAUDE.local.md": "personal"}


@in_the_app
async def test_a_doubt_opens_the_screen_once_and_one_key_corrects_it(project):
    project.write("STATUS.md", LIVE)
    project.write("PROGRESS.md", LIVE.replace("cones", "shelves"))
    async with opened(project, NARROW) as person:
        assert (person.at, "Is this the status?" in person.screen) == ("FoundScreen", True)
        other = person.app.screen.rows.items[-1].value.name
        await person.press("G", "s", "enter")
    assert status(project) == other
    async with opened(project, NARROW) as person:
        assert (person.at, person.told) == ("HomeScreen", "")


@in_the_app
@pytest.mark.parametrize(
    ("name", "question"),
    [("docs/WALL-PLAN.md", "Is one of these the status?"), ("docs/BRIEF.md", "Is this the status?")],
)
async def test_a_doubtful_file_is_asked_about_and_used_if_the_rules_name_it(project, name, question):
    project.write("CLAUDE.md", "# Kiln\n\nRead `docs/BRIEF.md` first.\n")
    state = "## Current state\n\nDry.\n\n" * ("BRIEF" in name)
    project.write(name, f"# Kiln\n\n{state}## Walls\n\n" + "- [ ] Lay a course\n" * 4)
    async with opened(project, NARROW) as person:
        assert (person.at, question in person.screen) == ("FoundScreen", True)


@in_the_app
async def test_without_a_doubt_one_line_says_what_was_found_and_any_file_can_be_corrected(project):
    project.write("HANDOVER.md", LIVE)
    project.write("LESSONS.md", "- Vent it\n")
    async with opened(project) as person:
        assert (person.at, person.told) == ("HomeScreen", "Found the status HANDOVER.md and 1 lesson. m shows why.")
        await person.press("M", "G", "enter", "enter")
    assert project.layers() == {"LESSONS.md": "learnings"}


def test_no_config_makes_a_status_of_a_text_file_that_programs_read(project):
    project.write("requirements.txt", "click\n")
    project.write(
        ".lamina/config.toml", "[paths]\nstatus = 'requirements.txt'\n[files]\n'requirements.txt' = 'status'\n"
    )
    project.wrap()
    assert (project.read("requirements.txt"), status(project)) == ("click\n", "STATUS.md")


def test_an_index_of_notes_is_not_the_status_though_it_has_a_heading_for_to_dos(project):
    links = "".join(f"- [{name}]({name}.md): about {name}\n" for name in ("door", "cones", "relay", "glaze"))
    project.write(".claude/memory/MEMORY.md", f"# Memory\n\n## TODOs\n\n{links}")
    project.write("CLAUDE.md", "Read .claude/memory/MEMORY.md first.\n")

    assert status(project) is None


def test_a_file_is_corrected_by_its_path_from_the_current_folder(project, monkeypatch):
    project.write("docs/kiln.md", "- Dry the pots first\n")
    monkeypatch.chdir(project.root / "docs")

    project.run("found", "kiln.md", "--as", "learnings", "--yes")

    assert [each["layer"] for each in project.json("ls")] == ["learnings"]


def test_a_file_of_knowledge_is_no_status_however_the_rules_point_at_it(project):
    project.write("CLAUDE.md", "Read docs/memory.md at the start of a session.\n")
    project.write("docs/memory.md", "# Memory\n\n## Build\n\n- The cache is in /opt\n")
    assert project.layers()["docs/memory.md"] == "facts"


def test_a_journal_may_lie_among_the_notes(project):
    project.write(".claude/memory/journal.md", "## 2026-03-01\n\n- Hung the door\n")
    assert project.layers() == {".claude/memory/journal.md": "journal"}


@pytest.mark.parametrize(("commits", "used"), [(1, None), (4, "docs/FiringChecklist.md")])
def test_a_list_that_git_shows_being_kept_up_gets_no_rival(project, commits, used):
    for number in range(commits):
        commit(project, "docs/FiringChecklist.md", f"# Firing\n\n- [x] Door{'!' * number}\n- [ ] Order cones\n")
    assert status(project) == used


def test_the_file_that_the_rules_have_updated_beats_the_one_that_they_have_read_first(project):
    project.write("CLAUDE.md", "Read CONTEXT.md first.\n\nUpdate NOTES.md as you go.\n")
    for name in ("CONTEXT.md", "NOTES.md"):
        project.write(name, LIVE)
    assert status(project) == "NOTES.md"


@pytest.mark.parametrize("name", ["tracks/door-hinge/work/plan.md", ".claude/agent-memory/reviewer/MEMORY.md"])
def test_the_plan_of_one_part_or_a_subagents_memory_is_no_status(project, name):
    project.write(name, LIVE)
    assert status(project) is None


def test_the_last_of_a_days_hand_offs_is_the_status(project):
    for number in (1, 2):
        project.write(f"docs/handoffs/2026-03-01-{number}.md", LIVE)
    assert status(project) == "docs/handoffs/2026-03-01-2.md"


def test_an_index_of_hand_offs_leads_to_the_last_one(project):
    names = [f"handoff_main_2026-03-0{day}.md" for day in (1, 2, 3)]
    for name in names:
        project.write(f"memory/{name}", LIVE)
    project.write("memory/HANDOFFS.md", "# Handoffs\n\n" + "".join(f"- main - [door]({name})\n" for name in names))
    assert status(project) == f"memory/{names[-1]}"


def test_a_journal_that_is_the_only_memory_gets_no_status_beside_it_unless_one_is_asked_for(project):
    project.write("journal.md", "# Journal\n\n## 2025-01-02\n\nBuilt the kiln.\n\n## 2025-01-03\n\nWired it.\n")
    project.wrap("## State\n- The door is on\n## Next\n- Order cones")
    text = project.json("context", "--for", "start")["text"]
    assert ("The door is on" in text, "Order cones" in text, (project.root / "STATUS.md").exists()) == (
        True,
        True,
        False,
    )

    project.wrap("## Next\n- Load it", "--status", "rewrite")
    assert "Load it" in project.read("STATUS.md")


def test_of_two_like_hand_offs_of_one_day_the_last_committed_is_the_status(project):
    project.git("init", "--quiet")
    for name in ("glaze", "kiln"):
        project.write(f"handoffs/{name}.md", f"# Handoff\n\n## Next\n\n- See to the {name}\n")
        project.git("add", "--all")
        project.git("commit", "--quiet", "-m", name)
    assert project.memory.discovery.statuses[0].name == "handoffs/kiln.md"
