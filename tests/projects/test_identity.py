"""Stored data stays with its project, whatever happens to folders, and goes to no other."""

import json
import shutil
import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.machines import Bare
from tests.support import Folder
from tests.transcripts import Talk


def made(root, *, repository=True):
    root.mkdir(parents=True)
    (folder := Folder(root)).write("CLAUDE.md", "# Rules\n\n- Mind the kiln\n")
    if repository:
        folder.commit("Start", "CLAUDE.md")
    return folder


def keep_note(folder, title):
    folder.run("remember", f"About {title}", "--title", title, "--sensitivity", "PRIVATE", "--yes")


def notes(folder):
    return {each["title"] for each in folder.json("note")}


def moved_to_another_disk(folder, root):
    shutil.copytree(folder.root, root, symlinks=True)
    shutil.rmtree(folder.root)
    return Folder(root)


def cloned(folder, root):
    folder.git("clone", "--quiet", ".", str(root))
    return Folder(root)


@pytest.fixture
def top(tmp_path):
    return tmp_path.resolve()


@pytest.fixture(params=[True, False], ids=["repository", "plain folder"])
def acme(request, top):
    keep_note(folder := made(top / "work" / "acme", repository=request.param), "salary")
    return folder


def test_another_project_in_the_same_folder_gets_nothing(acme, top):
    Talk(acme).user("Let's use SQLite for the payroll.").claude("Fine.")
    acme.run("sync", "--remote", Bare.at(top / "memory.git").root, "--yes")
    assert acme.json("sessions")
    for path in list(acme.root.iterdir()):  # so the path and the inode stay
        shutil.rmtree(path) if path.is_dir() else path.unlink()

    other = cloned(made(top / "other"), acme.root)

    assert (notes(other), other.json("sessions"), other.json("history")) == (set(), [], [])
    assert "remote" in other.run("sync", "--yes", code=1).stderr
    (gone,) = [each for each in other.json("workspaces") if each["missing"]]
    assert (gone["root"], gone["private_notes"], gone["sessions"]) == (str(acme.root), 1, 1)


def test_a_clone_that_is_used_first_takes_nothing_from_a_renamed_folder(top):
    keep_note(project := made(top / "p"), "salary")
    project.run("init", "--yes")
    project.git("add", "--all", "--force")
    project.git("commit", "--quiet", "--message", "All")
    old = Folder(project.root.rename(top / "p-old"))

    keep_note(clone := cloned(old, top / "p"), "rent")

    assert (notes(clone), notes(old)) == ({"rent"}, {"salary"})


def test_data_follows_a_move_to_another_disk(acme, top):
    assert notes(moved_to_another_disk(acme, top / "elsewhere")) == {"salary"}


def test_data_stays_when_the_parent_becomes_a_repository(acme):
    Folder(acme.root.parent).git("init", "--quiet")
    assert notes(acme) == {"salary"}


def test_data_stays_when_a_plain_folder_becomes_a_repository(top):
    keep_note(folder := made(top / "p", repository=False), "salary")
    folder.git("init", "--quiet")
    folder.git("add", "--all")
    keep_note(folder, "rent")

    assert notes(folder) == {"salary", "rent"}
    assert folder.git("ls-files") == "CLAUDE.md\n"


def test_a_copy_starts_with_nothing_even_once_the_original_is_gone(acme, top):
    copy = Folder(shutil.copytree(acme.root, top / "copy"))
    assert (notes(copy), notes(acme)) == (set(), {"salary"})

    shutil.rmtree(acme.root)

    assert notes(copy) == set()


def test_an_id_that_came_with_a_clone_is_not_believed(top):
    keep_note(folder := made(top / "p", repository=False), "salary")
    thief = Folder(shutil.copytree(folder.root, top / "thief"))
    thief.git("init", "--quiet")
    thief.git("add", "--all", "--force")
    thief.git("commit", "--quiet", "--message", "All")
    shutil.rmtree(folder.root)

    assert notes(cloned(thief, top / "p")) == set()


def test_looking_writes_nothing_in_the_project(top):
    folder = made(top / "p")
    Talk(folder).user("Hello").claude("Hello.")
    before = sorted(folder.root.rglob("*"))
    for line in ("ls", "context", "search kiln", "sessions", "workspaces", "note"):
        folder.run(*line.split())
    assert sorted(folder.root.rglob("*")) == before


def test_data_whose_project_is_gone_is_offered_and_attached_whole(acme, top, now):
    shutil.rmtree(acme.root)
    now.passes(days=1)
    keep_note(heir := made(top / "heir"), "salary")
    heir.run("note", "update", "salary", "It is another text", "--yes")
    (gone,) = [each["id"] for each in heir.json("workspaces") if each["missing"]]
    assert any(gone[:8] in json.dumps(each) for each in heir.json("doctor", code=(0, 1)))
    assert len(heir.json("note")) == 1

    heir.run("workspaces", "attach", gone, "--yes")

    assert len(heir.json("note")) == 2 and len(heir.json("history")) == 3
    assert [each["missing"] for each in heir.json("workspaces")] == [False]


class TestFromBeforeThereWereIds:
    @pytest.fixture
    def old(self, top):
        folder = made(top / "p")
        self.store(folder, folder.root, "salary")
        return folder

    def store(self, project, root, title, device=1):
        data = Folder(project.workspace.data.parent / f"old-{title}")
        card = {"version": 1, "path": str(root), "inode": [device, root.stat().st_ino], "witnesses": {}, "former": []}
        data.write(f"private/memory/user/{title}.md", f"---\ntitle: {title}\nsensitivity: PRIVATE\n---\nText\n")
        (data.root / "workspace.json").write_text(json.dumps(card))

    def test_it_attaches_in_the_same_folder_whatever_the_device_and_then_follows_a_move(self, old, top):
        old.write("CLAUDE.md", "Edited\n")
        assert notes(old) == {"salary"}
        assert notes(moved_to_another_disk(old, top / "elsewhere")) == {"salary"}

    def test_a_younger_repository_there_is_only_offered_it(self, old):
        time.sleep(0.05)  # file times move in ticks of some milliseconds, and within one tick nothing is younger
        shutil.rmtree(old.root / ".git")
        old.commit("Another project")
        assert notes(old) == set()
        assert [each["private_notes"] for each in old.json("workspaces") if each["missing"]] == [1]

    def test_a_worktrees_own_notes_join_the_repositorys(self, old, top):
        old.git("worktree", "add", "--quiet", str(top / "linked"))
        self.store(Folder(top / "linked"), top / "linked", "rent")
        assert notes(old) == notes(Folder(top / "linked")) == {"salary", "rent"}


STEPS = ("note", "rename", "move", "copy", "clone", "delete", "replace", "add worktree", "remove worktree")


@pytest.mark.slow
@settings(max_examples=12)
@given(st.lists(st.tuples(st.sampled_from(STEPS), st.integers(0, 99), st.integers(0, 5)), min_size=6, max_size=12))
def test_no_project_ever_sees_anothers_data_or_loses_its_own(tmp_path_factory, steps):
    top = tmp_path_factory.mktemp("projects").resolve()
    owned = {made(top / f"p{n}", repository=bool(n)).root: set() for n in range(3)}
    worktrees = {}
    for number, (step, which, where) in enumerate([*(("note", n, 0) for n in range(3)), *steps]):
        root, target = sorted(owned)[which % len(owned)], top / f"p{where}"  # few paths, so that they are reused
        folder, linked = Folder(root), [path for path, main in worktrees.items() if main == root]
        is_free, is_repository = not target.exists(), (root / ".git").exists()
        if step == "note":
            keep_note(Folder([root, *linked][-1]), title := f"{top.name}-{number}")
            owned[root].add(title)
        elif step in ("rename", "move") and is_free:
            root.rename(target) if step == "rename" else moved_to_another_disk(folder, target)
            owned[target] = owned.pop(root)
            worktrees |= dict.fromkeys(linked, target)
            if linked:
                Folder(target).git("worktree", "repair")
        elif step == "copy" and is_free:
            owned[shutil.copytree(root, target)] = set()
        elif step == "clone" and is_free and is_repository:
            owned[cloned(folder, target).root] = set()
        elif step in ("delete", "replace") and len(owned) > 1:
            for path in (root, *linked):
                shutil.rmtree(path)
                (owned if path == root else worktrees).pop(path)
            owned |= {made(root).root: set()} if step == "replace" else {}
        elif step == "add worktree" and is_free and is_repository:
            folder.git("worktree", "add", "--quiet", "--force", "--detach", str(target))
            worktrees[target] = root
        elif step == "remove worktree" and linked:
            folder.git("worktree", "remove", "--force", str(linked[0]))
            del worktrees[linked[0]]
        places = sorted([*owned, *worktrees], reverse=bool(where % 2))
        assert [notes(Folder(path)) for path in places] == [owned[worktrees.get(path, path)] for path in places]
