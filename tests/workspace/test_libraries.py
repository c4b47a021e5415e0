"""Where a library or a format does something other than its plainest use suggests."""

import io
import os
import subprocess
import sys
import tomllib
import warnings
import zipfile

import pytest

from lamina.core.convert.markup import convert_html
from lamina.core.sessions.importing import sessions_in
from lamina.core.skills.header_rules import header_faults
from lamina.core.sync.merging.records import merge_records
from lamina.core.text.links import moved
from lamina.core.text.markdown import Markdown
from lamina.core.workspace import git
from lamina.core.workspace.git_process import DiskFull, Git
from tests.support import Folder
from tests.transcripts import Talk, export


@pytest.mark.parametrize("line", ["[z-A]*", "!", "old\\", "[[:digit:]]x", "[a--b]", "[a&&b]"])
def test_an_odd_line_of_a_gitignore_costs_no_other_line(project, line):
    project.write(".gitignore", f"{line}\nbuild/\n[Oo]ut/\n")
    for folder in ("build", "out", "api"):
        project.write(f"{folder}/CLAUDE.md")
    with warnings.catch_warnings(action="error"):
        assert project.layers() == {"api/CLAUDE.md": "rules"}


@pytest.mark.parametrize("value", [r'"\UFFFFFFFF"', r'"\U00110000"', "!%ff x", "[\x01]", "[a"])
def test_whatever_the_yaml_parser_raises_is_a_problem_of_the_header(value):
    text = f"---\nname: kiln\ndescription: {value}\n---\n"
    page = Markdown(text)
    assert (page.meta["name"], "is not valid YAML" in page.problems[0][1]) == ("kiln", True)
    assert "is not valid YAML" in next(header_faults(text, "kiln")).message


@pytest.mark.parametrize(
    ("value", "cause"),
    [(b"1e" + b"9" * 30, "too large"), (b"9" * 5_000, "too large"), (b'"zebra\xff"', "UTF-8"), (b"zebra", "lexical")],
    ids=["exponent", "digits", "encoding", "syntax"],
)
def test_a_fault_in_an_export_is_named_without_quoting_the_export(project, value, cause):
    notices = []
    assert list(sessions_in([project.write("conversations.json", b'[{"a": [%s, 1.5]}]' % value)], notices)) == []
    assert cause in notices[0].message and "zebra" not in notices[0].message


def test_a_long_number_in_what_was_said_is_only_text(project):
    path = project.write("conversations.json", export(said := f'"n": {"9" * 5_000}'))
    assert said in next(sessions_in([path], [])).blocks[0].prompt


def test_a_zip_that_is_damaged_at_any_byte_is_read_or_named(project):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("año/conversations.json", export("Glazes"))
    for at in range(len(whole := buffer.getvalue())):
        path, notices = project.write("a.zip", whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :]), []
        assert list(sessions_in([path], notices)) or notices


@pytest.mark.parametrize("number", ["²", "½", "999", "0", "-1", "", pytest.param("9" * 5_000, id="digits")])
def test_an_odd_number_in_a_web_page_is_passed_over(number):
    page = f"<table><tr><td colspan='{number}'>a<td>b</table><ol start='{number}'><li>Wedge</ol>"
    text = convert_html(page.encode())
    assert text.startswith("| a | b |\n| --- | --- |\n") and text.endswith(". Wedge\n")


def test_merged_toml_means_what_both_sides_meant_beside_a_dotted_key():
    merged = merge_records("a.toml", "a.x = 1\n", "a.x = 1\nb = 1\n", "a.x = 1\n[a.y]\nz = 1\n")
    assert tomllib.loads(merged.text) == {"a": {"x": 1, "y": {"z": 1}}, "b": 1}


def test_a_commit_in_a_time_zone_that_does_not_exist_is_passed_over(project):
    project.commit("One")
    project.commit("Another")
    commit = project.git("cat-file", "commit", "HEAD").replace("+0000", "+9900")
    storing = ["git", "hash-object", "-t", "commit", "-w", "--literally", "--stdin"]
    name = subprocess.check_output(storing, cwd=project.root, input=commit, text=True).strip()
    project.git("update-ref", "HEAD", name)
    assert (git.last_commit_time(project.root, "src"), git.commits(project.root, limit=1)) == (None, [])


def test_a_workspace_inside_a_repository_has_that_repositorys_auto_memory(project):
    project.commit("One")
    project.write("glazes/.lamina/config.toml", "")
    index = Folder(project.workspace.homes.claude_project(project.root)).write("memory/MEMORY.md")
    assert Folder(project.root / "glazes").layers() == {index.as_posix(): "personal"}


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
def test_a_full_disk_under_git_is_called_that(project):
    project.commit("One")
    with pytest.raises(DiskFull, match=f"no space left on the disk that holds {project.root}"):
        Git(project.root).run("archive", "--format=tar", "--output=/dev/full", "HEAD")


def test_a_link_with_only_a_query_names_no_file():
    assert moved(["[a](?x) [b](b.md?x)"], "", "docs") == ["[a](?x) [b](../b.md?x)"]


@pytest.mark.skipif(sys.platform != "linux", reason="other systems have no such names")
@pytest.mark.parametrize("command", ["sessions", "sessions archive", "search zebra", "instincts", "wrap --yes"])
def test_sessions_are_read_in_a_home_whose_name_is_not_utf_8(project, home, monkeypatch, command):
    for variable in ("HOME", "CLAUDE_CONFIG_DIR", "LAMINA_HOME"):
        monkeypatch.setenv(variable, str(home / "caf\udce9" / variable))
    talk = Talk(project).user("About zebras").tool("Bash", command="cat ~/a.md ~\0/b.md").edit("a.py")
    project.run(*command.split())
    assert [hit["session"] for hit in project.json("search", "zebra", "--layer", "sessions")] == [talk.id]


@pytest.mark.parametrize("odd", ["link", "link/a.py", "module/a.py", "../a.py", "/etc/a", ":(top", ":!a", "a\0b"])
def test_a_name_that_git_refuses_costs_no_other_name_its_answer(project, odd):
    project.commit("One")
    project.write(".gitignore", 'dist/\nsay"*\n')
    (project.root / "link").symlink_to("src")
    project.git("update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},module")
    assert git.ignored(project.root, [odd, "dist", "dist/a.js", 'say"so', "src/b.py"]) == {
        "dist",
        "dist/a.js",
        'say"so',
    }
