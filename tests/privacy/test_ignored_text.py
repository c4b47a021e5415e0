"""Text from a git-ignored file stays out of git, wherever Lamina takes it."""

import zipfile

import pytest

from tests.support import Folder

MARK = "Zanzibar"


def start(project, *rules):
    project.commit("Start")
    project.write(".gitignore", "".join(f"{rule}\n" for rule in rules))
    return project


def seen_by_git(project):
    """The files with the mark, in their text or their name, that `git add -A` takes."""
    project.git("add", "-A")
    names = project.git("ls-files", "-z").split("\0")[:-1]
    word = MARK.lower()
    return [
        name for name in names if word.encode() in name.lower().encode() + (project.root / name).read_bytes().lower()
    ]


def holders(project, pattern="**/*"):
    return [name for name in project.names(pattern) if MARK.encode() in (project.root / name).read_bytes()]


def load(project, tmp_path):
    Folder(tmp_path / "week").write("brief.md", f"# {MARK} lists\n\nSort the {MARK} stock.\n")
    project.run("exercise", "load", tmp_path / "week", "--yes")


def finish_a_step(project, step=f"Ring the {MARK} office"):
    status = project.read("STATUS.md")
    project.write(
        "STATUS.md",
        status.replace("- Calibrate", f"- [x] {step}\n- Calibrate").replace("- [ ] Cal", f"- [x] {step}\n- [ ] Cal"),
    )


def test_a_finished_step_and_a_cleared_exercise_are_not_committed(project, tmp_path):
    start(project, "STATUS.md", "rag/").wrap()
    project.git("config", "user.name", "Test")
    project.git("config", "user.email", "test@example.com")
    finish_a_step(project)
    load(project, tmp_path)
    project.wrap("## Shipped\n- The relay is quiet\n", "--clear", "--commit")

    assert len(holders(project, ".lamina/archive/**/*")) == 2
    assert "relay is quiet" in (log := project.git("log", "--patch"))
    assert MARK.lower() not in log.lower()
    assert seen_by_git(project) == []
    assert len(project.json("search", MARK)) >= 2


def test_text_of_a_shared_status_is_still_archived_for_the_team(project):
    start(project).wrap()
    finish_a_step(project)
    project.wrap("## Shipped\n- The relay is quiet\n")
    assert seen_by_git(project) == [".lamina/archive/retired/2026-03-status.md"]


def test_undoing_an_earlier_change_does_not_uncover_later_text(project):
    start(project, "*.md", "!.lamina/**")
    for name in ("CLAUDE.md", "facts/stack.md"):
        project.write(name, f"# Kiln\n\n- Fire slowly\n- [SUPERSEDED 2026-01-02] Buy from {MARK}\n")
    project.run("doctor", "--fix", "--yes", code=(0, 1))
    project.wrap()
    finish_a_step(project)
    project.wrap("## Shipped\n- The relay is quiet\n")
    project.run("undo", "1", "--yes")
    assert holders(project, ".lamina/archive/**/*") == [".lamina/archive/ignored/retired/2026-03-status.md"]
    assert seen_by_git(project) == []


def test_an_exercise_stays_ignored_through_its_whole_cycle(project, tmp_path):
    load(start(project, "rag/"), tmp_path)
    project.run("exercise", "finish", "--from", "-", "--yes", "--clear", input="## Key concepts\n- Lists keep order\n")
    assert holders(project, ".claude/skills/**/*")
    assert seen_by_git(project) == []
    project.write("rag/index.py")
    project.run("exercise", "restore", "--yes")
    assert holders(project, "rag-exercise/*") == ["rag-exercise/brief.md"]
    assert project.names(".lamina/archive/**/*") == []
    assert seen_by_git(project) == []


def test_only_the_ignored_files_of_an_exercise_are_hidden(project, tmp_path):
    start(project, "answers*")
    Folder(tmp_path / "week").write("brief.md", "# Lists\n")
    project.run("exercise", "load", tmp_path / "week", "--yes")
    project.write("rag/answers [1].md", MARK)
    project.run("exercise", "clear", "--yes")
    assert (len(holders(project, ".lamina/archive/**/*")), seen_by_git(project)) == (1, [])
    assert "lists/brief.md" in project.git("ls-files")


def test_an_ignored_file_is_loaded_only_by_name_and_its_copy_is_ignored(project):
    start(project, "answers.txt")
    project.write("week/brief.md", "# Lists\n")
    project.write("week/answers.txt", MARK)
    assert "answers.txt" in project.run("exercise", "load", project.root / "week", "--yes").output
    assert project.names("rag/*") == ["rag/brief.md"]
    project.run("exercise", "load", project.root / "week/answers.txt", "--add", "--yes")
    assert (holders(project, "rag/*"), seen_by_git(project)) == (["rag/answers.md"], [])


def test_a_folder_of_material_that_is_ignored_whole_can_be_loaded(project):
    start(project, "course/").write("course/week/part/brief.md", f"# {MARK}\n")
    project.run("exercise", "load", project.root / "course/week", "--yes")
    assert (holders(project, "rag/**/*"), seen_by_git(project)) == (["rag/part/brief.md"], [])


def test_a_superseded_fact_stays_ignored_and_the_doctor_still_knows_it(project):
    old = f"The {MARK} kiln fires at 1200 degrees"
    start(project, "facts/").write("facts/stack.md", f"# Stack\n\n- {old}\n")
    project.run("remember", old.replace("1200", "1250"), "--to", "facts", "--supersede", "--yes")
    assert "1200" in project.read(".lamina/archive/ignored/superseded.md")
    assert seen_by_git(project) == []
    project.write("facts/stack.md", f"# Stack\n\n- {old}\n")
    assert "superseded" in [each["check"] for each in project.json("doctor")]


def test_an_ignored_replacement_is_not_quoted_in_the_shared_record(project):
    start(project, "facts/").write("CLAUDE.md", "# Rules\n\n- The kiln fires at 1200 degrees\n")
    project.run("remember", "The kiln fires at 1250 degrees", "--to", "facts", "--supersede", "--yes")
    record = project.read(".lamina/archive/superseded.md")
    assert ("1200" in record, "1250" in record) == (True, False)


def test_a_section_that_makes_room_stays_ignored(project):
    rules = "".join(f"- Rule {number} of {MARK}\n" for number in range(9))
    start(project, "CLAUDE.md").write("CLAUDE.md", f"# Rules\n\n## Buying\n\n{rules}\n## Other\n\n- Fire slowly\n")
    project.run("doctor", "make-room", "CLAUDE.md", "--yes")
    assert (holders(project), seen_by_git(project)) == (["docs/agent/buying.md"], [])


def test_indexes_exports_and_renames_do_not_share_an_ignored_note(project):
    start(project, "memory/project/deal.md")
    project.write("memory/project/deal.md", f"---\ntitle: {MARK} deal\n---\n\nThe {MARK} price is low.\n")
    project.run("remember", "Glaze needs a day to dry", "--to", "notes", "--yes")
    project.run("doctor", "--fix", "--yes", code=(0, 1))
    project.run("export", "graph", "--yes")
    assert all("Glaze" in project.read(name) for name in ("memory/MEMORY.md", "memory.jsonl"))
    assert seen_by_git(project) == []
    project.run("note", "rename", "memory/project/deal.md", f"{MARK} terms", "--yes")
    assert holders(project, "memory/**/*") == ["memory/project/zanzibar-terms.md"]
    assert seen_by_git(project) == []


def test_an_ignored_index_lists_ignored_notes(project):
    start(project, "memory/").run("remember", f"The {MARK} price is low", "--to", "notes", "--yes")
    assert MARK in project.read("memory/MEMORY.md")


def test_a_status_that_is_rebuilt_from_an_ignored_journal_is_ignored(project):
    start(project, "journal/").write("journal/2026-03-01.md", f"# Day\n\n## Next\n\n- Ring {MARK}\n")
    project.run("status", "rebuild", "--yes")
    assert (MARK in project.read("STATUS.md"), seen_by_git(project)) == (True, [])


@pytest.fixture
def skill(project):
    start(project, ".env", "*.env", "drafts/")
    home = ".claude/skills/glaze"
    project.write(f"{home}/SKILL.md", "---\nname: glaze\ndescription: Glazing. Use when glazing.\n---\n\n# Glaze\n")
    project.write(f"{home}/scripts/mix.py", "print('mix')\n")
    for name in (".env", f"{home}/scripts/prod.env", "drafts/plan.md"):
        project.write(name, f"REGION={MARK}\n")
    (project.root / home / "scripts/settings").symlink_to(project.root / ".env")
    (project.root / home / "scripts/plan.md").symlink_to(project.root / "drafts/plan.md")
    return project


def packed(project):
    with zipfile.ZipFile(project.root / "skill_desktop/glaze.zip") as archive:
        return archive.namelist()


def test_a_skills_copies_take_no_ignored_file_and_say_so(skill, home):
    for command in ("pack", "sync"):
        said = skill.run("skill", command, "--yes").output
        assert all(f"scripts/{name}: is left out" in said for name in ("prod.env", "settings", "plan.md")), said
    assert packed(skill) == ["glaze/SKILL.md", "glaze/scripts/mix.py"]
    assert Folder(home / "claude/skills").names() == packed(skill)


def test_an_allowed_file_goes_with_the_skill_and_git_ignores_the_zip(skill):
    finding = next(each for each in skill.json("doctor") if each["path"].endswith("prod.env"))
    skill.run("doctor", "fix", finding["id"], "--yes")
    skill.run("skill", "pack", "--yes")
    assert packed(skill) == ["glaze/SKILL.md", "glaze/scripts/mix.py", "glaze/scripts/prod.env"]
    skill.git("add", "-A")
    assert "glaze.zip" not in skill.git("ls-files")
    skill.git("add", "--force", "skill_desktop/glaze.zip")
    assert "git tracks" in skill.run("skill", "pack", "--yes", code=1).output


@pytest.mark.parametrize(
    "rules",
    [
        "dist/\r\n".encode("utf-16"),
        "dist/\r\n".encode("utf-16-le"),
        "dist/\nCLAUDE.local.md\n".encode("utf-16"),
        b"dist/\nCLAUDE.local.md\n!*.md",
        b"\xef\xbb\xbfdist/\r\n# caf\xe9",
    ],
)
def test_personal_text_is_ignored_whatever_the_gitignore_is_like(project, rules):
    start(project).write(".gitignore", rules)
    project.write("dist/out.txt", MARK)
    project.run("remember", f"Call me {MARK}", "--to", "personal", "--yes")
    assert (MARK in project.read("CLAUDE.local.md"), seen_by_git(project)) == (True, [])


def test_personal_text_is_ignored_in_a_workspace_below_the_top_of_its_repository(project):
    inner = Folder(start(project).write("app/.lamina/config.toml", "").parents[1])
    inner.run("remember", f"Call me {MARK}", "--to", "personal", "--yes")
    assert (MARK in inner.read("CLAUDE.local.md"), seen_by_git(project)) == (True, [])


def test_the_doctor_overrules_an_exception_in_a_nested_gitignore(project):
    start(project, "CLAUDE.local.md").write("web/.gitignore", "!*.md\n")
    project.write("web/CLAUDE.local.md", MARK)
    project.run("doctor", "--fix", "--yes")
    assert seen_by_git(project) == []


@pytest.mark.parametrize("where", ["exclude", "global"])
def test_rules_outside_the_gitignore_count(project, home, where):
    start(project)
    rules = project.root / ".git/info/exclude" if where == "exclude" else home / ".config/git/ignore"
    Folder(rules.parent).write(rules.name, "CLAUDE.local.md\nbuild/\n")
    project.write("build/CLAUDE.md")
    project.run("remember", f"Call me {MARK}", "--to", "personal", "--yes")
    assert (project.read(".gitignore"), list(project.layers())) == ("", ["CLAUDE.local.md"])


def test_a_gitignore_that_is_a_link_stops_a_personal_write(project):
    project.commit("Start")
    (project.root / ".gitignore").symlink_to(project.write("rules").name)
    assert "is a link" in project.run("remember", "Call me Ana", "--to", "personal", "--yes", code=1).output
    assert not (project.root / "CLAUDE.local.md").exists()


@pytest.mark.parametrize("way", ["cleared", "moved on from", "deleted by hand"])
@pytest.mark.parametrize("is_the_next_ignored", [False, True])
def test_the_rule_for_an_exercises_file_goes_with_it(project, way, is_the_next_ignored):
    start(project, "week1/", *["week2/"] * is_the_next_ignored)
    project.run("exercise", "load", project.write("week1/brief.md", "# Answers\n"), "--yes")
    project.run("exercise", "queue", project.write("week2/brief.md", f"# {MARK}\n"), "--yes")
    if way == "cleared":
        project.run("exercise", "clear", "--yes")
        assert project.names("rag/**/*") == []
    elif way == "deleted by hand":
        (project.root / "rag/brief.md").unlink()
    step = ["finish", "--from", "-", "--next"] if way == "moved on from" else ["next"]
    project.run("exercise", *step, "--yes", input="## Key concepts\n- A set has no order\n")

    assert holders(project, "rag/*") == ["rag/brief.md"]
    assert ("rag/brief.md" in seen_by_git(project)) != is_the_next_ignored
    assert "archive" not in project.git("ls-files")
