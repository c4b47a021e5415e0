import pytest

from lamina.core.layers.journal.entries import entries
from tests.support import SESSION, tagged

OLD = "# Earlier\n\nSome work was done on the kiln and the door.\n"


def journal_changes(project, draft=SESSION):
    changed = [change["path"] for change in project.wrap(draft)["changes"]]
    return [name for name in changed if project.layers().get(name) == "journal"]


@pytest.mark.parametrize(
    ("existing", "expected"),
    [
        ("", "journal/2026-03-04-session-1.md"),
        ("docs/journal/README.md", "docs/journal/2026-03-04-session-1.md"),
        ("journal/2026-02-01-session-2.md journal/2026-03-01-session-23.md", "journal/2026-03-04-session-24.md"),
        (
            "journal/2026-02-01-session-1.md journal/2026-02-01-session-2.md journal/2026-03-01-session-1.md",
            "journal/2026-03-04-session-1.md",
        ),
        ("docs/journal/2026-03-01.md", "docs/journal/2026-03-04.md"),
        ("docs/journal/2026-03-01-door.md", "docs/journal/2026-03-04-kiln-timer-survives-a-restart.md"),
        ("docs/journal/2026-03-01--door.md", "docs/journal/2026-03-04--kiln-timer-survives-a-restart.md"),
        ("docs/sessions/2026-03-01_new_door.md", "docs/sessions/2026-03-04_kiln_timer_survives_a_restart.md"),
        (
            ".claude/sessions/2026-03-01-0100-Door.md",
            ".claude/sessions/2026-03-04-2000-kiln-timer-survives-a-restart.md",
        ),
        (".claude/journal/2026-02.md .claude/journal/_next-session.md", ".claude/journal/2026-03.md"),
        (
            ".claude/session-logs/009-a.md .claude/session-logs/041-b.md",
            ".claude/session-logs/042-kiln-timer-survives-a-restart.md",
        ),
        ("journal/session-03.md journal/session_04.md", "journal/session_05.md"),
        ("journal/day-02-door.md", "journal/day-03-kiln-timer-survives-a-restart.md"),
        (
            "docs/bitacora/2025/11/2025-11-30-puerta.md",
            "docs/bitacora/2026/03/2026-03-04-kiln-timer-survives-a-restart.md",
        ),
        ("journal/2026/02/02.md journal/2026/02/27.md", "journal/2026/03/04.md"),
        ("journal/2026/02/02-door.md", "journal/2026/03/04-kiln-timer-survives-a-restart.md"),
        ("journal/2025/12.md", "journal/2026/03.md"),
        ("journal/2026-W08.md", "journal/2026-W10.md"),
        ("docs/devlog/27.02.2026.md", "docs/devlog/04.03.2026.md"),
        ("bitacora.md", "bitacora.md"),
        (
            "docs/journal/2026-01-01.md .claude/sessions/pre-compact-2026-03-03T10-15-00-000Z.md",
            "docs/journal/2026-03-04.md",
        ),
        (".claude/skills/tutor/SKILL.md .claude/skills/tutor/bitacora.md", "journal/2026-03-04-session-1.md"),
        ("SKILL.md references/sessions/Topic_loops.md", "journal/2026-03-04-session-1.md"),
    ],
)
def test_an_entry_goes_where_the_project_keeps_them(project, now, existing, expected):
    now.passes(days=-1)
    for name in existing.split():
        project.write(name, OLD)
    now.passes(days=1)

    assert journal_changes(project) == [expected]
    assert entries(project.memory)[-1].items["next"][0].text == "Calibrate the second thermocouple"


@pytest.mark.parametrize(
    "existing",
    [
        None,
        "journal/2026-03-01.md",
        "journal/2026-02.md",
        "journal/2026-03-01-a.md",
        "journal/2026-03-01-0900-a.md",
        "bitacora.md",
    ],
)
def test_two_wrap_ups_on_one_day_are_two_entries(project, existing):
    if existing:
        project.write(existing, "# Log\n\n## 2026-02-01 Door\n\nText\n")
    project.wrap("## Shipped\n- Same words")
    project.wrap("## Shipped\n- Same words\n## Next\n- Second")

    today = [entry for entry in entries(project.memory) if str(entry.date) == "2026-03-04"]

    assert [len(entry.items["next"]) for entry in today] == [0, 1]


def test_an_entry_goes_on_top_of_a_newest_first_log(project):
    project.write("JOURNAL.md", "# Log\n\n## 2026-03-02: B\n\nb\n\n## 2026-03-01: A\n\na\n")
    project.wrap()
    assert [section.title[:10] for section in project.memory.find("JOURNAL.md").page.main_sections] == [
        "2026-03-04",
        "2026-03-02",
        "2026-03-01",
    ]


@pytest.mark.parametrize(
    ("earlier", "heading"),
    [
        ("# Sesión\n\nHoy se cambió la puerta del horno y se probó con el sensor.\n", "## Próximos pasos"),
        ("# 记录\n\n今天更换了窑门，并且测试了传感器。\n", "## 下一步"),
        ("# Séance\n\n## Shipped\n\nLa porte est posée et les joints sont dans le four.\n\n## Next\n", "## Next"),
    ],
)
def test_an_entry_is_in_the_journals_language(project, earlier, heading):
    project.write("journal/2026-03-01-session-1.md", earlier)
    project.wrap()
    assert heading in project.read("journal/2026-03-04-session-2.md")


def test_claudes_entry_is_adopted_and_only_what_it_lacks_is_appended(project):
    name, written = (
        "journal/2026-03-04-session-1.md",
        "# Session 1\n\n## Done\n- Kiln timer survives a restart\n## Next steps\n- Order cones\n",
    )
    project.write(name, written)

    assert journal_changes(project) == [name]

    assert project.read(name).startswith(written)
    assert project.read(name).count("Kiln timer") == 1
    assert "Calibrate the second thermocouple" in project.read(name)
    assert "Order cones" in project.read("STATUS.md")


def test_an_adopted_entry_is_adopted_only_once(project):
    project.write("journal/2026-03-04-session-1.md", SESSION)
    assert journal_changes(project) == []
    assert journal_changes(project, "## Shipped\n- More") == ["journal/2026-03-04-session-2.md"]


def test_a_private_entry_is_not_adopted_or_added_to(project):
    project.write("journal/2026-03-04.md", tagged("PRIVATE", "## Next\n- zebra"))
    assert journal_changes(project) == ["journal/2026-03-04-2.md"]
    assert "zebra" not in project.read("STATUS.md")


def test_the_draft_is_what_git_has_since_the_last_entry(project, now):
    project.commit("Before")
    project.wrap()
    project.git("add", "--all")
    project.git("commit", "--quiet", "--message", "Save the memory")
    project.commit("Fit the door")
    project.commit("Wire the relay")
    now.passes(minutes=5)
    project.write("src/new.py")

    draft = project.json("wrap", "--dry-run")["draft"]

    assert draft["shipped"] == ["Fit the door", "Wire the relay"]
    assert ["src/new.py" in line for line in draft["state"]] == [True]


def test_commits_before_a_handwritten_entry_are_left_out(project, now):
    now.passes(days=-2)
    project.commit("Before")
    now.passes(hours=1)
    project.write("journal/2026-03-02.md", OLD)
    now.passes(hours=1)
    project.commit("Later that evening")
    now.passes(hours=46)

    assert project.json("wrap", "--dry-run")["draft"]["shipped"] == ["Later that evening"]


def test_synonyms_labels_and_nesting_are_understood_and_unknown_sections_kept(project):
    text = "```markdown\n# Door day 2026-03-04\n\nA calm day.\n\n### ✅ What we did\n1. First\n   - detail\n\n**Próximos pasos:**\n* [ ] Second\n* [x] Third\n\n## Questions\nNone\n\n## Mood\nGood\n```"
    draft = project.wrap(text)["draft"]

    assert draft == {
        "state": [],
        "shipped": ["First\n- detail", "Third"],
        "decisions": [],
        "learned": [],
        "unclear": [],
        "next": ["Second"],
    }
    entry = project.read("journal/2026-03-04-session-1.md")
    assert entry.startswith("# Session 1 - 2026-03-04 - Door day\n\nA calm day.")
    assert "## Mood\n\nGood\n" in entry


@pytest.mark.parametrize("text", ["Usage limit reached", "", tagged("PRIVATE", SESSION), b"\x00\x01\x00\x00\x02\xff"])
def test_text_that_is_not_a_draft_is_refused_by_name(project, tmp_path, text):
    source = type(project)(tmp_path).write("draft.md", text)
    assert "draft.md" in project.run("wrap", "--from", source, "--yes", code=1).stderr
    assert project.state() == {}


def test_an_open_code_fence_does_not_swallow_the_new_entry(project):
    project.write("journal/2026-03.md", "## 2026-03-01 Door\n\n```sh\nmake\n")
    project.wrap()
    assert len(entries(project.memory)) == 2
