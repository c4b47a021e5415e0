"""Search covers the project's other Markdown and its commit messages, under the memory's rules of privacy."""

import subprocess

import pytest

from lamina.agent.server.reading import Reader
from lamina.core.errors import UserError
from tests.support import KEY, tagged
from tests.tui.driver import NARROW, in_the_app, opened

SAID = "The zebra relay chatters when the kiln is cold"


def found(project, *query):
    return [(hit["layer"], hit["title"]) for hit in project.json("search", *query)]


def cached_bytes(project):
    return b"".join(path.read_bytes() for path in project.workspace.cache.rglob("*") if path.is_file())


def told_to_an_agent(project, query):
    return project.piped("search", query, "--json").output + Reader(project.workspace).search(query, "", 20)


def commit_all(project, message):
    project.git("add", "--all")
    project.git("commit", "--quiet", "--allow-empty", "-m", message)
    return project.git("rev-parse", "--short=12", "HEAD").strip()


@pytest.fixture
def repository(project):
    project.commit("Start")
    project.write("STATUS.md", "# Status\n")
    return project


def test_memory_comes_first_on_equal_evidence(repository):
    repository.write("journal/a.md", SAID)
    repository.write("docs/wiring.md", SAID)
    commit_all(repository, SAID)
    assert [layer for layer, _ in found(repository, "relay zebra")] == ["journal", "docs", "commits"]
    assert found(repository, "zebra layer:docs") == found(repository, "zebra path:wiring") == [("docs", "wiring")]
    assert found(repository, "zebra", "--layer", "commits") == [("commits", SAID)]
    assert "wiring" not in repository.run("context", "--about", "zebra").output


def test_commits_of_every_branch_are_followed_and_a_dropped_one_is_wiped(repository):
    assert found(repository, "zebraword") == []
    repository.git("checkout", "--quiet", "-b", "try/relay")
    sha = commit_all(repository, f"Swap the relay\n\nThe zebraword one needs {KEY}")
    repository.git("checkout", "--quiet", "-")
    (hit,) = repository.json("search", "zebraword")
    assert (hit["commit"], hit["path"], hit["line"], KEY in hit["text"]) == (sha, f"commit:{sha}", 3, False)
    assert "zebraword one" in Reader(repository.workspace).read(hit["path"], 1)

    repository.git("branch", "--quiet", "-D", "try/relay")
    assert (found(repository, "zebraword"), b"zebraword" in cached_bytes(repository)) == ([], False)


def test_in_a_long_history_a_commit_that_is_pushed_out_is_wiped_later(repository, monkeypatch, now):
    monkeypatch.setattr("lamina.core.search.commit_log._MOST_COMMITS", 1)
    monkeypatch.setattr("lamina.core.search.commit_sync._QUICK_TO_REBUILD", 0)
    commit_all(repository, "Add the zebraword")
    assert found(repository, "zebraword")
    commit_all(repository, "Go on")
    assert found(repository, "zebraword") == []
    now.passes(days=2)
    commit_all(repository, "Finish")
    assert (found(repository, "finish"), b"zebraword" in cached_bytes(repository)) == ([("commits", "Finish")], False)


def test_a_doc_is_searched_only_while_git_tracks_it_or_does_not_ignore_it(repository):
    repository.write("docs/wiring.md", SAID)
    assert SAID in Reader(repository.workspace).read("docs/wiring.md:1", 1)
    assert found(repository, "zebra") == [("docs", "wiring")]
    repository.write(".gitignore", "wiring.md\n")
    assert (found(repository, "zebra"), b"zebra" in cached_bytes(repository)) == ([], False)
    with pytest.raises(UserError):
        Reader(repository.workspace).read("docs/wiring.md", 1)
    repository.git("add", "--force", "docs/wiring.md")
    assert found(repository, "zebra") == [("docs", "wiring")]


@pytest.mark.parametrize("name", ["docs/wiring.md", "facts/wiring.md"])
@pytest.mark.parametrize("level", ["PRIVATE", "SECRET"])
def test_a_tag_holds_for_a_file_and_for_the_commits_that_changed_it(repository, name, level):
    repository.write(name, SAID)
    sha = commit_all(repository, "Explain why the zebra chatters")
    assert "Explain why" in told_to_an_agent(repository, "zebra")

    path = repository.write(name, tagged(level, SAID))

    assert "chatters" not in told_to_an_agent(repository, "zebra")
    assert len(found(repository, "zebra")) == (2 if level == "PRIVATE" else 0)
    assert (b"chatter" in cached_bytes(repository)) == (level == "PRIVATE")
    for source in (name, f"commit:{sha}"):
        with pytest.raises(UserError):
            Reader(repository.workspace).read(source, 1)
    path.unlink()
    assert "chatters" not in told_to_an_agent(repository, "zebra")


def test_a_commit_that_repeats_a_private_line_is_held_back(repository):
    commit_all(repository, f"Tidy up\n\n{SAID}")
    repository.write("facts/wiring.md", tagged("PRIVATE", SAID))
    assert "chatters" not in told_to_an_agent(repository, "zebra")


def test_a_personal_file_is_no_doc_under_any_name(repository):
    (repository.root / "CLAUDE.local.md").symlink_to(repository.write("docs/me.md", SAID))
    repository.write(".tool/CLAUDE.local.md", SAID)
    assert [layer for layer, _ in found(repository, "zebra")] == ["personal"]
    assert "chatters" not in told_to_an_agent(repository, "zebra")


def test_a_second_search_does_not_run_git(repository, monkeypatch):
    repository.write("docs/wiring.md", SAID)
    first = found(repository, "zebra start")
    monkeypatch.setattr(subprocess, "Popen", None)
    assert (found(repository, "zebra start"), len(first)) == (first, 2)


@in_the_app
async def test_docs_and_commits_open_in_the_app_and_only_layers_with_text_have_a_tab(repository):
    repository.write("docs/wiring.md", f"# Wiring\n\n{SAID}\n")
    sha = commit_all(repository, "Swap the zebra")
    async with opened(repository, NARROW) as person:
        await person.press("slash")
        await person.type("zebra")
        await person.sees("Swap the zebra")
        assert ["all", "status", "docs", "commits"] in [line.split() for line in person.screen.splitlines()]
        await person.press("tab", "tab", "enter")
        assert (person.at, person.app.screen.selection.text) == ("ReaderScreen", SAID)
        await person.press("escape", "tab", "enter", "dollar_sign")
        assert (person.at, person.app.clipboard) == ("CommitScreen", f"git show {sha}")
