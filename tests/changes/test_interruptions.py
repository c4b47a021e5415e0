"""Whatever goes wrong at whichever step of a write, the result is all or nothing, and the person is told."""

import os
import re

import pytest

from lamina.core.changes.history import History
from lamina.core.changes.pending import has_unfinished_write, is_pending
from tests.mishaps import FullDisk, Kill, ReadOnlyFolder, Snapshot, VanishedFile, at_every_step, no_fsync, with_mishap
from tests.support import SESSION

__all__ = ["no_fsync"]
STATUS = "# Status\n\n## Next\n\n- Kiln timer survives a restart\n- Order clay\n"
LESSONS = ".claude/learnings/glazes.md"
WRAP_UP = ("wrap", "--from", "-", "--clear", "--status", "rewrite")


class Trial:
    """A command that edits, creates and moves files, with the states before and after it."""

    with_folders = True

    def __init__(self, project, home, command):
        self.project, self.folders, self.command = project, [project.root, home], command
        project.write("STATUS.md", STATUS)
        project.write(".lamina/exercise.json", '{"folder": "rag", "title": "Glazes"}')
        project.write("rag/deep/cones.md", "Cone 6 is 1222 C\n")
        project.run("remember", "Dry the pots first", "--yes")
        os.link(project.root / LESSONS, project.root / "twin.md")
        for earlier in {"undo": [WRAP_UP], "redo": [WRAP_UP, ["undo"]]}.get(command[0], []):
            project.run(*earlier, "--yes", input=SESSION)
        self.before = self.state()
        with Snapshot(self.folders) as start:
            self.work(code=0)
            self.after = self.state()
            start.restore()
        assert self.before[0]["twin.md"] != self.after[0]["twin.md"]

    def work(self, code=(0, 1)):
        return self.project.run(*self.command, "--yes", input=SESSION, code=code)

    def start(self):
        return self.project.run("history")

    def state(self):
        entries = History(self.project.workspace).entries()
        files = {name: each for name, each in self.project.state().items() if self.with_folders or each[0] is not None}
        return files, [(entry.id, entry.undone) for entry in entries]

    def expecting(self, mishap):
        """An empty folder inside a read-only one cannot be removed, and harms nothing."""
        if isinstance(mishap, ReadOnlyFolder | VanishedFile):
            self.with_folders = False
            for files, _ in (self.before, self.after):
                for name in [name for name, (content, _) in files.items() if content is None]:
                    del files[name]
        return mishap

    def next_start(self, step):
        """What it says, which must be true, and whether the change was made."""
        said, state = self.start().stderr, self.state()
        assert state in (self.before, self.after), step
        if "interrupted" in said:
            assert ("has now been finished" in said) == (state == self.after), (step, said)
        assert not is_pending(self.project.workspace), step
        return said, state == self.after

    def carries_on(self, step):
        """Nothing is in the way of the next write, and the history has all that it needs."""
        if self.state() == self.before:
            self.work(code=0)
        assert self.state()[0] == self.after[0], step
        self.project.run("redo" if self.command[0] == "undo" else "undo", "--yes")
        assert self.state()[0] == self.before[0], step

    def kill_before_renaming(self, name):
        class BeforeTheRename(Kill):
            def suits(self, step):
                return os.path.basename(step.target) == name

        assert with_mishap(BeforeTheRename(), 0, self.folders, self.work).code is None


pytestmark = pytest.mark.usefixtures("no_fsync")


@pytest.fixture(params=[WRAP_UP, ("undo",), ("redo",)], ids=lambda command: command[0])
def trial(request, project, home):
    return Trial(project, home, request.param)


@pytest.fixture
def wrap_up(project, home):
    return Trial(project, home, WRAP_UP)


@pytest.mark.slow
def test_a_write_that_is_killed_at_any_step(trial):
    story = ""
    for ending in at_every_step(Kill(), trial.folders, trial.work):
        said, is_done = trial.next_start(ending.step)
        story += {(False, False): "-", (True, False): "n", (True, True): "f", (False, True): "+"}["interrupted" in said, is_done]  # fmt: skip
        trial.carries_on(ending.step)
    # Silence is only for a write that had not begun, or had ended.
    assert re.fullmatch(r"-+n{10,}f{8,}\+*", story), story


@pytest.mark.slow
@pytest.mark.parametrize(("mishap", "cause"), [(FullDisk, "no space left"), (ReadOnlyFolder, "permission denied")])
def test_a_write_that_is_refused_from_any_step_on(trial, mishap, cause):
    codes = []
    for step, code, said in at_every_step(trial.expecting(mishap()), trial.folders, trial.work):
        codes.append(code)
        assert code == 0 or cause in said.lower(), (step, said)
        if code == 0:
            assert trial.state() == trial.after, step
        elif mishap is FullDisk:
            assert trial.state() == trial.before, step
        told, is_done = trial.next_start(step)
        assert "interrupted" in told if "half written" in said else is_done == (code == 0), (step, said, told)
    assert codes.count(1) > 10


@pytest.mark.slow
def test_a_write_in_which_the_file_of_any_step_vanishes(trial):
    class OnceItHasBegun(VanishedFile):
        """A file that goes before the plan is made just makes another plan."""

        def suits(self, step):
            return has_unfinished_write(workspace) and super().suits(step)

    workspace, codes = trial.project.workspace, []
    for step, code, said in at_every_step(trial.expecting(OnceItHasBegun()), trial.folders, trial.work):
        codes.append(code)
        assert code == 0 or "Nothing was changed" in said, (step, said)
        trial.start()
        vanished = os.path.relpath(step.path, trial.project.root)
        found, wanted = trial.state()[0], dict((trial.before if code else trial.after)[0])
        # With one name gone, a hard-linked file is two files.
        for name in (vanished, "twin.md" * vanished.endswith(LESSONS)):
            found.pop(name, None), wanted.pop(name, None)
        assert found == wanted, (step, said)
    assert codes.count(0) > 5 and codes.count(1) > 5


@pytest.mark.slow
@pytest.mark.parametrize("mishap", [Kill, FullDisk, ReadOnlyFolder, VanishedFile])
@pytest.mark.parametrize("killed_at", ["pending.json", "STATUS.md", "2.json"])
def test_settling_a_killed_write_can_itself_go_wrong_at_any_step(wrap_up, mishap, killed_at):
    class InLaminasOwnFiles(mishap):
        """Without its record a write cannot be known of; and the person's own files have the tests below."""

        def suits(self, step):
            is_spared = mishap is VanishedFile and not re.search(r"/contents/|tmp$|prepared", step.path)
            return super().suits(step) and not is_spared

    wrap_up.kill_before_renaming(killed_at)
    endings = 0
    for step, code, said in at_every_step(wrap_up.expecting(InLaminasOwnFiles()), wrap_up.folders, wrap_up.start):
        endings += 1
        assert code in (None, 0), (step, said)  # looking still works
        told, _ = wrap_up.next_start(step)
        was_killed_after_saying_so = code is None and re.search(r"/opened/|/\.?evidence-", step.path + step.target)
        assert "interrupted" in said + told or was_killed_after_saying_so, (step, said, told)
    assert endings


@pytest.mark.slow
def test_no_text_is_lost_whichever_file_is_edited_after_a_kill_at_any_step(wrap_up):
    project, outcomes = wrap_up.project, set()

    class WhileReplacing(Kill):
        def suits(self, step):
            return step.kind in ("os.rename", "os.remove") and (project.workspace.data / "pending.json").exists()

    for ending in at_every_step(WhileReplacing(), wrap_up.folders, wrap_up.work):
        with Snapshot(wrap_up.folders) as killed:
            for names in (
                ["STATUS.md"],
                ["rag/deep/cones.md"],
                project.names("journal/*.md"),
                project.names("**/*.md"),
            ):
                killed.restore()
                edited = [name for name in names if (project.root / name).exists()]
                for name in edited:
                    project.write(name, f"{project.read(name)}\n- Typed in {name}\n")

                said = wrap_up.start().stderr

                text = "".join(map(project.read, project.names()))
                assert all(f"Typed in {name}" in project.read(name) for name in edited), (ending.step, names)
                assert all(line in text for line in [*STATUS.splitlines(), "Cone 6 is 1222 C"]), (ending.step, names)
                is_recorded = len(project.json("history")) == 2
                assert is_recorded == ("finished" in said), (ending.step, names, said)
                assert is_recorded == ("The sensor reports" in project.read("twin.md")) or "twin.md" in edited
                assert not project.names("**/*.lamina-tmp")
                outcomes |= set(re.findall("rolled back|edits since are kept|Left as you edited", said))
    assert len(outcomes) == 3


def test_a_killed_write_whose_history_is_lost_names_what_it_changed_and_blocks_nothing(wrap_up):
    wrap_up.kill_before_renaming("STATUS.md")
    for content in (wrap_up.project.workspace.data / "history" / "contents").iterdir():
        content.unlink()

    assert re.search(r"history is damaged. Only these were changed: .*glazes\.md", wrap_up.start().stderr)
    wrap_up.project.run("remember", "Life goes on", "--yes")


@pytest.mark.parametrize("draft", ["## Next\n- Fire\n", SESSION], ids=["shorter", "longer"])
def test_a_hard_linked_status_that_is_added_to_after_a_kill_has_one_whole_text_and_the_line(project, home, draft):
    class WhileWritingIt(Kill):
        def suits(self, step):
            return step.path.endswith(("STATUS.md", "twin.md")) and step.kind != "read"

    old = f"# Status\n\n## State\n\n- {'The kiln is cold. ' * 12}\n\n## Next\n\n- Order clay\n"
    os.link(project.write("STATUS.md", old), project.root / "twin.md")
    project.run("remember", "Dry the pots first", "--yes")

    def work():
        return project.run("wrap", "--from", "-", "--status", "rewrite", "--yes", input=draft)

    with Snapshot([project.root, home]) as start:
        work()
        new = project.read("STATUS.md")
        start.restore()
    outcomes = set()
    for ending in at_every_step(WhileWritingIt(), [project.root, home], work):
        with (project.root / "STATUS.md").open("a") as file:
            file.write("- Typed since\n")

        is_finished = "has now been finished" in project.run("history").stderr

        assert project.read("STATUS.md") == (new if is_finished else old) + "- Typed since\n", ending.step
        assert project.read("twin.md") == project.read("STATUS.md")
        outcomes.add(is_finished)
    assert outcomes == {True, False}
