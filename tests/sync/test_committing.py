import pytest

from tests.support import KEY, SESSION, tagged


@pytest.fixture
def team(project):
    project.commit("Start")
    project.git("config", "user.name", "Ana")
    project.git("config", "user.email", "ana@example.com")
    project.commit("Facts", "facts/stack.md")
    project.commit("Old facts", "facts/old.md")
    return project


def committed(project):
    return project.git("show", "--name-only", "--format=").split()


def test_a_wrap_up_commits_only_the_memory_and_leaves_staged_work_alone(team):
    team.write("src/kiln.py", "staged\n")
    team.write("facts/staged.md", "staged\n")
    team.git("add", "src", "facts")
    team.write("src/kiln.py", "staged, then edited\n")
    team.write("facts/stack.md", "- Edited by Claude\n")
    (team.root / "facts/old.md").unlink()
    team.write(".gitignore", ".claude/\n")
    team.write("CLAUDE.local.md")
    team.write("memory/health.md", tagged("PRIVATE", "zebra"))
    team.write("facts/deploy.md", f"- {KEY}\n")
    team.write(".git/hooks/pre-commit", "#!/bin/sh\ntouch ran\n").chmod(0o755)
    staged, unstaged = team.git("diff", "--cached"), team.git("diff", "src")

    result = team.wrap(SESSION, "--commit")

    assert committed(team) == result["commit"]["paths"] == ["STATUS.md", "facts/old.md", "facts/stack.md", "journal/2026-03-04-session-1.md"]  # fmt: skip
    assert (team.git("diff", "--cached"), team.git("diff", "src")) == (staged, unstaged)
    assert {each["path"] for each in result["warnings"]} == {"facts/staged.md", "memory/health.md", "facts/deploy.md"}
    assert "ran" not in team.names()


@pytest.mark.parametrize("level", ["PRIVATE", "SECRET"])
def test_files_that_quote_a_restricted_note_are_left_out_until_the_doctor_mends_them(team, level):
    name, derived = "memory/knowledge/salary.md", {"memory/MEMORY.md", "memory.jsonl"}
    for title, text in (("Salary", "It is zebra a year."), ("Firing", "Bisque runs on Mondays.")):
        team.run("remember", text, "--title", title, "--to", "notes", "--yes")
    team.run("export", "graph", "--yes")
    team.write(name, team.read(name).replace("INTERNAL", level))

    assert {each["path"] for each in team.wrap(SESSION, "--commit")["warnings"]} == {name, *derived}

    team.run("doctor", "--fix", "--yes", code=(0, 1))
    assert derived <= set(team.wrap(SESSION, "--commit")["commit"]["paths"])
    assert "zebra" not in team.git("log", "--patch")


def test_it_commits_only_when_asked_and_approved(team):
    head = team.git("rev-parse", "HEAD")
    team.run("wrap", "--from", "-", "--commit", "--dry-run", input=SESSION)
    team.run("wrap", "--from", "-", "--commit", input=SESSION, code=1)
    team.wrap()
    assert team.git("rev-parse", "HEAD") == head


def test_a_failed_commit_keeps_the_wrap_up_and_the_index(team):
    team.git("config", "user.name", "")

    refusal = team.run("wrap", "--from", "-", "--commit", "--yes", input=SESSION, code=1).stderr

    assert "The wrap-up is written, but" in refusal
    assert {line[:2] for line in team.git("status", "--porcelain").splitlines()} == {"??"}


def test_it_is_refused_outside_git_and_during_a_merge(project):
    assert (
        "not in a git repository"
        in project.run("wrap", "--from", "-", "--commit", "--yes", input=SESSION, code=1).stderr
    )
    project.commit("Start")
    project.write(".git/MERGE_HEAD", project.git("rev-parse", "HEAD"))
    assert "merge is under way" in project.run("wrap", "--from", "-", "--commit", "--yes", input=SESSION, code=1).stderr
    assert project.names("journal/*") == []


def test_a_workspace_inside_a_larger_repository_commits_only_its_own_files(team):
    inner = type(team)(team.root / "packages" / "oven")
    inner.write(".lamina/config.toml", "")
    team.write("facts/stack.md", "- Edited\n")

    inner.wrap(SESSION, "--commit")

    assert "packages/oven/STATUS.md" in committed(team)
    assert "facts/stack.md" not in committed(team)
