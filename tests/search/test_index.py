import json
import shutil

import pytest
from filelock import FileLock

from lamina import open_workspace
from lamina.core.search import file_sync, shard
from lamina.core.search.index import Index
from tests.search.searching import search
from tests.support import Folder, tagged
from tests.transcripts import Talk


def paths(project, *query):
    return [hit["path"] for hit in project.json("search", *query)]


def cached_bytes(project):
    return b"".join(path.read_bytes() for path in project.workspace.cache.rglob("*") if path.is_file())


class TestFollowing:
    def test_edits_that_keep_size_and_time_and_deletions_are_followed(self, project):
        path = project.write("facts/a.md", "zebra\n")
        assert paths(project, "zebra") == ["facts/a.md"]
        project.write("facts/a.md", "koala\n")
        assert (paths(project, "zebra"), paths(project, "koala")) == ([], ["facts/a.md"])
        path.unlink()
        assert paths(project, "koala") == []

    def test_in_a_large_memory_only_the_changed_file_is_indexed_again(self, monkeypatch, demo):
        monkeypatch.setattr("lamina.core.search.file_sync._QUICK_TO_REBUILD", 0)
        Index(demo.workspace).current(demo.memory)
        demo.write("facts/stack.md", "zebra")
        steps = []
        for _ in range(2):
            Index(demo.workspace).current(demo.memory, lambda *step: steps.append(step))
        assert steps == [(1, 1)]

    def test_a_deleted_files_text_leaves_the_cache(self, demo):
        path = demo.write("memory/a.md", "zebraword")
        assert paths(demo, "zebraword")
        assert b"zebraword" in cached_bytes(demo)
        path.unlink()
        assert paths(demo, "zebraword") == []
        assert b"zebraword" not in cached_bytes(demo)

    @pytest.mark.parametrize("when", ["after a day", "in the app"])
    def test_a_large_index_drops_a_deleted_file_at_once_and_wipes_its_text_later(self, demo, monkeypatch, now, when):
        monkeypatch.setattr(file_sync, "_QUICK_TO_REBUILD", 0)
        path = demo.write("memory/a.md", "zebraword")
        demo.run("search", "zebraword")
        path.unlink()
        assert (paths(demo, "zebraword"), b"zebraword" in cached_bytes(demo)) == ([], True)

        now.passes(days=2 * (when == "after a day"))
        Index(demo.workspace).current(demo.memory, thorough=when == "in the app")

        assert b"zebraword" not in cached_bytes(demo)

    def test_talk_about_a_file_that_became_secret_goes_even_if_only_files_are_searched(self, project):
        Talk(project).user("Look").tool("Read", file_path=str(project.root / "memory/a.md")).claude("zebraword")
        assert paths(project, "zebraword")
        project.write("memory/a.md", tagged("SECRET", "x"))
        project.run("search", "x", "--layer", "notes")
        assert b"zebraword" not in b"".join(path.read_bytes() for path in project.workspace.cache.glob("index-*/*"))


def with_a_hole(content):
    start, stop = len(content) // 8, len(content) // 2
    return content[:start] + bytes(stop - start) + content[stop:]


class TestHealing:
    @pytest.mark.slow
    @pytest.mark.parametrize("pattern", ["*.store", "*.idx", "*.term", "*.fast", "*.pos", "meta.json", "manifest", "*"])
    @pytest.mark.parametrize(
        "damage",
        [
            lambda path: path.write_bytes(b"junk" * 30),
            lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
            lambda path: path.unlink(),
            lambda path: path.write_bytes(with_a_hole(path.read_bytes())),
        ],
        ids=["overwritten", "cut short", "deleted", "zeroed in part"],
    )
    def test_a_damaged_index_heals(self, demo, pattern, damage):
        Talk(demo).user("The base case in recursion")
        expected = paths(demo, "recursion base case", "--limit", 50)
        for path in list(demo.workspace.cache.glob(f"index-*/{pattern}")):
            damage(path)
        assert paths(demo, "recursion base case", "--limit", 50) == expected != []
        assert Index(demo.workspace).files.saved() is not None

    def test_an_index_of_another_version_is_replaced(self, demo):
        (old := demo.workspace.cache / "index-1").mkdir(parents=True)
        (old / "manifest").write_text("{}")
        assert paths(demo, "recursion")
        assert not old.exists()

    def test_search_sees_an_edit_while_another_process_holds_the_lock(self, demo, monkeypatch):
        monkeypatch.setattr(shard, "_LOCK_SECONDS", 0.05)
        demo.run("search", "recursion")
        demo.write("facts/a.md", "zebra")
        Talk(demo).user("zebra")
        with FileLock(demo.workspace.cache / "index.lock"), FileLock(demo.workspace.cache / "talk.lock"):
            assert [hit["layer"] for hit in demo.json("search", "zebra")] == ["facts", "sessions"]

    def test_search_answers_when_the_cache_cannot_be_written(self, demo):
        expected, cache = paths(demo, "recursion"), demo.workspace.cache
        shutil.rmtree(cache)
        cache.write_text("in the way")
        assert paths(demo, "recursion") == expected

    def test_a_writer_that_died_before_its_record_leaves_no_file_twice(self, project):
        project.write("facts/a.md", "zebra")
        project.run("search", "zebra")
        (manifest,) = project.workspace.cache.glob("index-*-files/manifest")
        before = manifest.read_bytes()
        project.write("facts/a.md", "zebra koala")
        project.run("search", "zebra")
        manifest.write_bytes(before)
        assert [hit["text"] for hit in project.json("search", "zebra")] == ["zebra koala"]
        assert Index(project.workspace).files.saved().rows == 1

    @pytest.mark.slow
    def test_several_processes_index_and_search_at_once(self, demo):
        index, searches = Index(demo.workspace), []
        for number in range(4):
            demo.write(f"facts/new-{number}.md", f"zebra{number}")
            searches.append(demo.spawn("search", f"zebra{number}", "--json"))
            assert search(index, demo.memory, f"zebra{number}").hits[0].path == f"facts/new-{number}.md"
        firsts = [json.loads(each.communicate()[0])[0]["path"] for each in searches]
        assert firsts == [f"facts/new-{number}.md" for number in range(4)]
        assert len(paths(demo, "zebra")) == 4


class TestAllWorkspaces:
    @pytest.fixture
    def other(self, tmp_path):
        (other := Folder(tmp_path.resolve() / "studio")).write("facts/wheel.md", "The zebra wheel wobbles")
        other.run("ls")
        return other

    def test_every_opened_workspace_is_searched_and_none_is_written_in(self, project, other, tmp_path):
        project.write("journal/a.md", "A zebra glaze")
        Folder(tmp_path / "never-opened").write("facts/a.md", "zebra")
        before = other.state()

        hits = project.json("search", "zebra wobles", "--all")

        assert [(hit["path"], hit["workspace"]) for hit in hits] == [
            (str(other.root / "facts/wheel.md"), str(other.root)),
            ("journal/a.md", None),
        ]
        assert (paths(project, "zebra"), other.state()) == (["journal/a.md"], before)

    def test_another_workspace_is_read_as_it_is_now_and_skipped_once_it_is_gone(self, project, other):
        opened = open_workspace(project.root)
        assert len(opened.search("zebra", everywhere=True)) == 1
        Talk(other).user("About the zebra")
        assert [hit.layer for hit in opened.search("zebra", everywhere=True)] == ["facts", "sessions"]
        shutil.rmtree(other.root)
        assert opened.search("zebra", everywhere=True) == []

    def test_the_users_own_files_are_listed_once(self, project, other, home):
        Folder(home).write("claude/CLAUDE.md", "I like koalas")
        other.write("facts/long.md", "many words " * 25)  # which makes the short file score more over there
        (hit,) = project.json("search", "koalas", "--all")
        assert (hit["path"], hit["workspace"]) == (str(home / "claude/CLAUDE.md"), None)

    def test_a_damaged_list_of_workspaces_is_no_error(self, project, other, home):
        for number, content in enumerate(["junk", '{"path": 3}', '{"path": "/a\\u0000b"}', '{"version": 99}']):
            (home / "lamina/data/opened" / f"{number}.json").write_text(content)
        assert len(paths(project, "zebra", "--all")) == 1


def test_a_deleted_line_leaves_the_files_of_the_index(project):
    project.write("facts/kiln.md", "# Kiln\n\n- It fires weekly\n- The axolotl lives behind it\n")
    assert project.json("search", "axolotl")

    project.write("facts/kiln.md", "# Kiln\n\n- It fires weekly\n")

    assert project.json("search", "weekly")
    assert not any(b"xolotl" in path.read_bytes() for path in project.workspace.cache.rglob("*") if path.is_file())
