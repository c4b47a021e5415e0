"""A git-ignored file is memory only if it is Markdown in a usual place, Lamina wrote it, or the user allowed it."""

import subprocess

import pytest

from lamina.core.projects.allow_ignored import plan_allow
from lamina.core.workspace.discovery import discover, discover_status
from tests.support import Folder

MARK = "Zanzibar"
CONFIG = ".lamina/config.toml"


@pytest.fixture
def clone(project):
    project.commit("Start")
    project.write(".gitignore", "*.env\nown*\nconfig/plans.md\n")
    project.write("config/defaults.md", "# Defaults\n")
    for name in ("config/prod.env", "config/plans.md", "own/plans.md", "own.md"):
        project.write(name, f"# {MARK}\n\n- The region is {MARK}\n")
    return project


def told(project):
    commands = (["ls"], ["context"], ["search", "region"], ["exercise", "show"], ["doctor"])
    return "".join(project.run(*command, code=(0, 1)).output for command in commands)


@pytest.mark.parametrize(
    ("name", "text"), [(CONFIG, '[paths]\nexercise = "config"\n'), (".lamina/exercise.json", '{"folder": "config"}')]
)
def test_a_clone_cannot_make_an_exercise_of_ignored_files(clone, tmp_path, name, text):
    clone.write(name, text)
    said = told(clone)
    assert ("defaults.md" in said, "2 git-ignored files" in said) == (True, True)
    assert (MARK in said, "prod.env" in said) == (False, False)

    remote = Folder(tmp_path / "remote.git")
    clone.git("init", "--quiet", "--bare", str(remote.root))
    clone.run("sync", "--remote", remote.root, "--yes")
    sent = remote.git("log", "--all", "--patch")
    assert ("# Defaults" in sent, MARK in sent) == (True, False)

    clone.run("exercise", "clear", "--yes")
    assert clone.names("config/*") == ["config/plans.md", "config/prod.env"]


@pytest.mark.parametrize("setting", ['notes = "own"', 'journal = "own"', 'status = "own.md"', 'rules = "own.md"'])
def test_no_configured_path_takes_ignored_markdown(clone, setting):
    clone.write(CONFIG, f"[paths]\n{setting}\n")
    assert MARK not in told(clone)
    assert discover_status(clone.workspace).files == ()
    before = clone.read("own.md"), clone.read("own/plans.md")
    assert MARK not in str(clone.wrap())
    clone.run("remember", "Always fire slowly", "--to", "rules", "--yes", code=(0, 1))
    assert (clone.read("own.md"), clone.read("own/plans.md")) == before


@pytest.mark.parametrize(("link", "target"), [("STATUS.md", "own.md"), ("journal", "own"), ("memory", "own")])
def test_no_link_takes_an_ignored_file(clone, link, target):
    (clone.root / link).symlink_to(target)
    assert clone.layers() == {}


def test_no_index_takes_an_ignored_file(clone):
    clone.write("MEMORY.md", "- [Plans](own.md)\n")
    assert list(clone.layers()) == ["MEMORY.md"]


def test_a_tracked_file_is_not_ignored(clone):
    clone.write(CONFIG, '[paths]\nstatus = "own.md"\n')
    clone.git("add", "--force", "own.md")
    assert clone.layers() == {"own.md": "status"}


def test_without_git_a_file_in_an_unusual_place_is_left_alone(clone, monkeypatch):
    clone.write(CONFIG, '[paths]\nexercise = "config"\n')
    clone.write("STATUS.md")
    monkeypatch.setenv("PATH", "")
    assert clone.layers() == {"STATUS.md": "status"}


def test_the_doctor_offers_to_allow_them_and_undo_takes_that_back(clone):
    clone.write(CONFIG, '[paths]\nexercise = "config"\n')
    (finding,) = (each for each in clone.json("doctor") if each["path"] == "config")
    assert not any(fix["automatic"] for fix in finding["fixes"])
    clone.run("doctor", "fix", finding["id"], "1", "--yes")
    clone.write("config/own-later.md")
    assert list(clone.layers()) == ["config/defaults.md", "config/own-later.md", "config/plans.md"]
    clone.run("undo", "--yes")
    assert list(clone.layers()) == ["config/defaults.md"]


def test_a_folder_can_be_allowed_and_left_out_again(clone):
    clone.write(CONFIG, '[paths]\nexercise = "config"\n')
    clone.apply(plan_allow(clone.memory, [clone.root / "config"]))
    clone.write("config/later.env")
    assert list(clone.layers()) == ["config/defaults.md", "config/plans.md", "config/prod.env"]
    clone.apply(plan_allow(clone.memory, [clone.root / "config"], take_back=True))
    assert list(clone.layers()) == ["config/defaults.md"]


@pytest.fixture
def loaded(clone, tmp_path):
    clone.write(CONFIG, '[paths]\nexercise = "own"\n')
    clone.run("exercise", "load", Folder(tmp_path).write("brief.md", "# Lists\n"), "--yes")
    return clone


def test_what_lamina_put_there_is_memory_until_it_is_taken_away(loaded):
    assert loaded.layers() == {"own/brief.md": "exercise"}
    loaded.run("undo", "--yes")
    loaded.write("own/brief.md", "The user's own")
    assert loaded.layers() == {}


def test_what_an_earlier_release_put_there_is_known_from_the_history(loaded):
    (loaded.workspace.data / "written.json").unlink()
    assert loaded.layers() == {"own/brief.md": "exercise"}


def test_an_exercise_that_arrives_by_sync_is_memory_and_its_archive_stays_ignored(loaded, tmp_path):
    remote, other = tmp_path / "remote.git", Folder(tmp_path.resolve() / "other")
    loaded.git("init", "--quiet", "--bare", str(remote))
    other.write(".gitignore", loaded.read(".gitignore"))
    other.git("init", "--quiet")
    for machine in (loaded, other):
        machine.run("sync", "--remote", remote, "--yes")
    assert other.layers() == {"own/brief.md": "exercise"}
    loaded.run("exercise", "clear", "--yes")
    for machine in (loaded, other):
        machine.run("sync", "--yes")
    assert list(other.layers().values()) == ["archive"]
    other.git("add", "-A")
    assert [name for name in other.git("ls-files").split() if "exercise" in name] == []


@pytest.mark.parametrize("rules", [".gitignore", "web/.gitignore", ".git/info/exclude", "../rules"])
def test_kept_answers_need_no_git_until_a_rule_changes(clone, monkeypatch, rules):
    def found():
        return [file.name for file in discover(clone.workspace).files]

    clone.git("config", "core.excludesFile", str(clone.root.parent / "rules"))
    clone.write("web/out/CLAUDE.md")
    assert found() == ["web/out/CLAUDE.md"]
    with monkeypatch.context() as patch:
        patch.delattr(subprocess, "Popen")
        assert found() == ["web/out/CLAUDE.md"]
    clone.write(rules, "out/\n")
    assert found() == []
