"""git does the same for Lamina whatever its version, and whatever the user or the repository has set."""

import os

import pytest

from lamina.core.workspace.git_process import Git, checkout_at
from tests.machines import desktop, laptop, remote, settle
from tests.support import SESSION, Folder

__all__ = ["desktop", "laptop", "remote"]


@pytest.mark.parametrize("name", ["trap", "a=b", "two.dots"])
def test_no_filter_runs_whatever_its_name(project, tmp_path, name):
    project.commit("Start")
    project.write(".gitattributes", f"* filter={name}\n")
    project.git("config", f"filter.{name}.clean", f"touch {tmp_path}/ran; cat")
    project.git("config", f"filter.{name}.required", "true")
    os.utime(project.write("src/kiln.py", "# Stark\n"))

    checkout_at(project.root).answer("status")
    project.run("wrap", "--dry-run")

    assert not (tmp_path / "ran").exists()


def test_settings_do_not_depend_on_a_variable_that_old_gits_ignore(project):
    project.commit("Start")
    git = Git(project.root, settings={"alias.variables": "!env"})
    assert "GIT_CONFIG_COUNT" not in git.text("variables")
    assert git.text("config", "core.hooksPath") == os.devnull


@pytest.mark.parametrize(("attribute", "is_left_out"), [("filter=unzip", True), ("-filter", False), ("filter=", False)])
def test_only_a_file_with_a_filter_is_left_out_of_the_commit(project, attribute, is_left_out):
    project.commit("Start", "facts/stack.md")
    project.git("config", "user.name", "Ana")
    project.git("config", "user.email", "ana@example.com")
    project.write(".gitattributes", f"STATUS.md {attribute}\n")

    paths = project.wrap(SESSION, "--commit")["commit"]["paths"]

    assert ("STATUS.md" not in paths) == is_left_out
    assert "journal/2026-03-04-session-1.md" in paths


def test_sync_works_with_unusual_settings_of_the_users(laptop, desktop, home):
    Folder(home).write(
        ".gitconfig",
        "[init]\ndefaultObjectFormat = sha256\ndefaultRefFormat = reftable\n[log]\nshowRoot = false\n"
        "[color]\nui = always\n[safe]\nbareRepository = explicit\n[diff]\nrenames = copies\n",
    )
    laptop.write("facts/stack.md", "- Python\n")
    settle(laptop, desktop)
    desktop.edit("facts/stack.md", "Python", "Rust")
    settle(desktop, laptop)

    assert laptop.read("facts/stack.md") == "- Rust\n"
