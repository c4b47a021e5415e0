"""What the undo history keeps, what outlives it, and that a write does not pay for its length."""

import json
import os
import random

import pytest

from lamina.core import clock
from lamina.core.changes import pruning
from lamina.core.changes.history import UNASKED_TAG, History, digests_in
from lamina.core.changes.lock import locked
from lamina.core.changes.removals import Removals
from lamina.core.changes.staging import Staging
from lamina.core.connect.state import connection
from tests.mishaps import FullDisk, Kill, ReadOnlyFolder, at_every_step, no_fsync, with_mishap
from tests.tui.driver import in_the_app, opened

__all__ = ["no_fsync"]
pytestmark = pytest.mark.usefixtures("no_fsync")


def write(project, name, content=b"text\n", **tags):
    staging = Staging(project.workspace)
    staging.delete(project.root / name) if content is None else staging.put(project.root / name, content)
    staging.tags |= tags
    return project.apply(staging.change_set(f"Write {name}"))


def prune(project):
    with locked(project.workspace):
        pruning.prune(project.workspace)
    return [int(entry.id) for entry in History(project.workspace).entries()][::-1]


def stored_and_needed(project):
    history = History(project.workspace)
    return set(history.contents.sizes()), {digest for _, record in history.records() for digest in digests_in(record)}


@pytest.fixture
def quota(monkeypatch):
    return lambda name="OWN", **limits: monkeypatch.setattr(pruning, name, getattr(pruning, name)._replace(**limits))


def test_old_changes_go_with_their_contents_at_the_next_write_but_the_latest_stay(project, now):
    for number in range(30):
        write(project, "a.md", b"%d\n" % number)
    now.passes(days=729)
    write(project, "b.md")
    assert len(project.json("history")) == 31

    now.passes(days=8)
    write(project, "c.md")

    assert [each["id"] for each in project.json("history")] == [str(number) for number in range(32, 12, -1)]
    stored, needed = stored_and_needed(project)
    assert stored == needed
    for _ in range(20):
        project.run("undo", "--yes")
    assert project.read("a.md") == "11\n"


def test_undoing_a_change_renews_it(project, now, quota):
    quota(always=0)
    for name in "abc":
        write(project, f"{name}.md")
    now.passes(days=700)
    project.run("undo", "1", "--yes")
    now.passes(days=100)
    assert prune(project) == [1, 3]


def test_what_claude_writes_never_pushes_out_the_persons_changes(project, quota):
    quota(changes=3, always=1), quota("UNASKED", changes=2)
    for number in range(12):
        write(project, f"{number}.md", **({UNASKED_TAG: ["capture"]} if number >= 4 else {}))
    assert prune(project) == [2, 3, 4, 11, 12]


def test_over_the_size_the_largest_goes_and_not_the_oldest(project, quota):
    quota(size=15_000, always=1)
    for number, size in enumerate((100, 100, 9_000, 10_000, 100, 50_000)):
        write(project, f"{number}.md", random.Random(number).randbytes(size))
    assert prune(project) == [1, 2, 3, 5, 6]


def test_an_id_is_never_used_again(project, quota):
    project.run("remember", "zebra", "--to", "notes", "--title", "Safe", "--yes")
    project.run("note", "forget", "safe", "--purge", "--yes")
    assert not {"1", "2"} & {each["id"] for each in project.json("history")}
    assert write(project, "a.md") == "3"

    quota(changes=1, always=1)
    write(project, "b.md")
    prune(project)
    (project.workspace.data / "history" / "counts.json").unlink()
    assert write(project, "c.md") == "5"


def test_tags_and_removals_outlive_their_changes(project, quota):
    quota(size=1_000, always=1)
    write(project, "gone.md", b"small")
    write(project, "big.md", random.Random(1).randbytes(2_000), offered=["one"])
    staging = Staging(project.workspace)
    staging.delete(project.root / "big.md"), staging.delete(project.root / "gone.md")
    project.apply(staging.change_set("Delete both"))
    write(project, "other.md", random.Random(2).randbytes(2_000), offered=["two"])
    project.run("undo", "--yes")
    write(project, "last.md", offered=["three"])

    assert prune(project) == [1, 5]

    tagged = History(project.workspace).tagged("offered")
    assert [(*each.tags["offered"], each.undone) for each in tagged] == [
        ("three", False),
        ("two", True),
        ("one", False),
    ]
    assert Removals(project.workspace).has(project.root / "gone.md")
    write(project, "gone.md")
    assert not Removals(project.workspace).has(project.root / "gone.md")


def test_a_skills_copy_is_still_told_from_an_edited_one(demo, home, quota):
    demo.run("skill", "sync", "socratic-tutor", "--yes")
    skill = ".claude/skills/socratic-tutor/SKILL.md"
    quota(changes=1, always=1)
    write(demo, skill, demo.read(skill).replace("## When to Use", "## When It Applies").encode())
    assert len(prune(demo)) == 1

    demo.run("skill", "sync", "socratic-tutor", "--yes")

    assert (home / "claude/skills/socratic-tutor/SKILL.md").read_text() == demo.read(skill)


@pytest.mark.parametrize("undone", [False, True])
def test_connecting_is_never_pruned(project, now, quota, undone):
    quota(always=1)
    project.write(".claude/settings.json", '{ "model":"opus" }')
    project.run("connect", "--shared", "--yes")
    if undone:
        project.run("undo", "--yes")
    now.passes(days=1_000)
    write(project, "a.md")

    assert (connection(project.workspace) is None) == undone
    project.run("disconnect", "--yes")
    assert project.read(".claude/settings.json") == '{ "model":"opus" }'


def test_a_change_of_a_newer_release_stops_the_pruning(project, now):
    write(project, "a.md", b"one")
    write(project, "a.md", b"two")
    (project.workspace.data / "history" / "1.json").write_text(json.dumps({"version": 99}))
    orphan = project.workspace.data / "history" / "contents" / "needed-by-it"
    orphan.write_text("")
    now.passes(days=30)
    write(project, "b.md")
    assert orphan.exists()


@pytest.mark.slow
@pytest.mark.parametrize("mishap", [Kill, FullDisk, ReadOnlyFolder])
def test_pruning_can_go_wrong_at_any_step(project, home, now, quota, mishap):
    quota(always=2)
    for number, content in enumerate((b"one", b"two", None, b"three")):
        write(project, "b.md" if number == 3 else "a.md", content, offered=[str(number)])
    now.passes(days=800)
    lengths = set()

    def work():
        return project.run("remember", "Wedge the clay", "--yes", code=(0, 1))

    for step, *_ in at_every_step(mishap(), [project.root, home], work):
        listed, history = project.json("history"), History(project.workspace)
        lengths.add(len(listed))
        assert all(history.change_set(each["id"]).changes for each in listed), step
        assert [each.tags["offered"] for each in history.tagged("offered")] == [["3"], ["2"], ["1"], ["0"]], step
        assert Removals(project.workspace).has(project.root / "a.md"), step
        assert int(write(project, "c.md")) > int(listed[0]["id"]), step
        assert len(prune(project)) == 2
        stored, needed = stored_and_needed(project)
        assert stored == needed, step
    assert lengths >= {2, 4, 5}


@pytest.mark.slow
def test_a_write_opens_no_more_files_as_the_history_grows(project, home):
    class Count(Kill):
        """Never strikes, and counts."""

        steps = 0

        def suits(self, step):
            Count.steps += 1

    def work():
        History._numbers = None  # nor does it list them
        result = project.run("remember", "Wedge the clay", "--yes")
        result.exit_code = Count.steps
        return result

    counts = []
    for rounds in (5, 150):
        for number in range(rounds):
            write(project, "a.md", b"%d" % number)
        counts.append(with_mishap(Count(), 0, [home], work).code)
        project.run("undo", "--yes")
    assert counts[1] <= counts[0]


def test_leftovers_in_the_data_and_cache_folders_are_cleared_and_nothing_else(project, now):
    write(project, "a.md")
    data, cache = project.workspace.data, project.workspace.homes.cache
    going = [data / "bookmarks/old.json", data / ".state.json.1-2.tmp", cache / "0123456789abcdef/briefing.json"]
    staying = [data / "drafts/wrap.json", data / "sessions/one.jsonl", data / "private/mine.tmp", cache / "models/one"]
    for path in going + staying:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("{}")
        for each in (path, path.parent):
            os.utime(each, (clock.now().timestamp(),) * 2)
    now.passes(days=200)
    (recent := data / "bookmarks/new.json").write_text("{}")
    os.utime(recent, (clock.now().timestamp(),) * 2)

    write(project, "b.md")

    assert [path for path in (*going, *staying, recent) if path.exists()] == [*staying, recent]


@in_the_app
async def test_the_rule_is_stated_wherever_the_history_is_shown(project):
    write(project, "STATUS.md")
    write(project, "b.md", **{UNASKED_TAG: ["capture"]})
    async with opened(project, size=(60, 20)) as person:
        await person.press("h")
        assert "Claude's are kept 180 days, up to 1,000 or 100 MB." in person.screen
        await person.press("j")
        assert "Your changes are kept 2 years, up to 5,000 or 1 GB." in person.screen
    assert "kept 2 years" in project.run("history").stderr
