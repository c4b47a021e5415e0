import errno
import os
import subprocess
import sys

import pytest

from lamina.core.changes import disk
from lamina.core.changes.apply import recover
from lamina.core.changes.conflict import Conflict
from lamina.core.changes.staging import Staging
from lamina.core.changes.undo import plan_undo
from lamina.core.errors import UserError
from lamina.core.text.merge import Keep
from tests.support import SESSION

# Dies at the Nth call that changes the disk, as abruptly as `kill -9`.
KILLED_AT = """
import os, sys
from lamina.cli.entry import main
left = int(sys.argv.pop(1))
def countdown(event, arguments):
    global left
    if event in ("os.rename", "os.remove", "os.mkdir", "os.rmdir") and "__pycache__" not in str(arguments):
        if event != "os.remove" or os.path.exists(arguments[0]):
            left -= 1
            if left < 0:
                os._exit(9)
sys.addaudithook(countdown)
main()
"""


def editing(project, **texts):
    staging = Staging(project.workspace)
    for stem, text in texts.items():
        staging.write(project.root / f"{stem}.md", text)
    return staging.change_set("Edit")


def killed(project, calls, *arguments):
    command = [sys.executable, "-c", KILLED_AT, str(calls), "-C", str(project.root), *arguments, "--yes"]
    return subprocess.run(command, capture_output=True, cwd=project.root).returncode == 9


def test_nothing_is_written_if_any_file_changed_after_the_preview(project):
    project.write("a.md", "one\n")
    planned = editing(project, b="new\n", a="one\ntwo\n")
    project.write("a.md", "zero\none\n")

    with pytest.raises(Conflict, match=r"a\.md changed while you were reviewing") as conflict:
        project.apply(planned)
    assert project.names() == ["a.md"]

    project.apply(conflict.value.merged())
    assert (project.read("a.md"), project.read("b.md")) == ("zero\none\ntwo\n", "new\n")


@pytest.mark.parametrize(
    ("keep", "result"), [(Keep.BOTH, "theirs\nours\n"), (Keep.THEIRS, "theirs\n"), (Keep.OURS, "ours\n")]
)
def test_a_file_that_appeared_after_the_preview_is_merged_as_chosen(project, keep, result):
    planned = editing(project, a="ours\n")
    path = project.write("a.md", "theirs\n")
    with pytest.raises(Conflict) as conflict:
        project.apply(planned)

    project.apply(conflict.value.merged({path: [keep]}))

    assert project.read("a.md") == result


def test_modes_symbolic_links_and_hard_links_survive(project):
    project.write("real.md", "one\n").chmod(0o640)
    (project.root / "link.md").symlink_to("real.md")
    os.link(project.write("hard.md", "one\n"), project.root / "twin.md")
    before = project.state()

    project.apply(editing(project, link="two\n", hard="two\n"))

    assert (project.root / "link.md").is_symlink()
    assert (project.read("real.md"), project.read("twin.md")) == ("two\n", "two\n")
    assert (project.root / "real.md").stat().st_mode & 0o777 == 0o640
    project.run("undo", "--yes")
    assert project.state() == before


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_a_status_keeps_its_encoding_and_line_ends(project, codec):
    text = "# Año\r\n\r\n## Next\r\n\r\n- Señal\r\n"
    path = project.write("STATUS.md", text.encode(codec))
    project.wrap("## Next\n- Mañana")
    assert path.read_bytes() == f"{text}- Mañana\r\n".encode(codec)


def test_text_that_an_old_code_page_lacks_is_kept_as_references_and_still_found(project):
    path = project.write("STATUS.md", "## Next\n\n- Señal\n".encode("cp1252"))
    assert "cp1252" in project.wrap("## Next\n- Ω meter")["warnings"][0]["message"]
    assert path.read_bytes() == "## Next\n\n- Señal\n- &#937; meter\n".encode("cp1252")
    assert project.json("search", "Ω", "--layer", "status")


@pytest.mark.parametrize("failing", [0, 1, 2])
def test_a_full_disk_leaves_everything_as_it_was(project, monkeypatch, failing):
    project.write("a.md", "one\n")
    before, put, calls = project.state(), disk.put, iter(range(99))

    def put_until_full(*arguments):
        if next(calls) == failing:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        put(*arguments)

    monkeypatch.setattr(disk, "put", put_until_full)
    with pytest.raises(UserError, match=r"\.md: no space left on device"):
        project.apply(editing(project, **{"a": "two\n", "new/b": "b\n", "c": "c\n"}))

    assert project.state() == before
    assert project.json("history") == []


@pytest.mark.parametrize("undoing", [False, True])
def test_a_write_killed_at_any_step_ends_whole_or_not_at_all(project, undoing):
    project.write(".lamina/exercise.json", '{"folder": "rag", "title": "T"}')
    project.write("rag/deep/a.md")
    before = project.state()
    project.run("exercise", "clear", "--yes")
    after = project.state()
    start, command, back = (after, "undo", "redo") if undoing else (before, "redo", "undo")
    if not undoing:
        project.run("undo", "--yes")
    finished = []

    for calls in range(99):
        was_killed = killed(project, calls, command)
        finished.append("interrupted" in project.run("ls").stderr)
        assert project.state() in (before, after)
        assert project.json("history")[0]["undone"] == (project.state() == before)
        if not was_killed:
            break
        if project.state() != start:
            project.run(back, "--yes")

    assert sum(finished) >= 3


def test_a_killed_write_is_rolled_back_if_one_of_its_files_was_edited_since(project, monkeypatch):
    project.write("b.md", "one\n")
    put = disk.put

    def die_at_the_second(path, *arguments):
        if path.name == "b.md":
            os._exit(9)
        put(path, *arguments)

    if not (child := os.fork()):
        monkeypatch.setattr(disk, "put", die_at_the_second)
        project.apply(editing(project, a="new\n", b="two\n"))
    os.waitpid(child, 0)
    project.write("b.md", "mine\n")

    assert "rolled back" in recover(project.workspace)
    assert (project.names(), project.read("b.md")) == (["b.md"], "mine\n")


def test_parallel_writers_all_land(project):
    writers = [project.spawn("remember", f"Lesson number {number}", "--yes") for number in range(8)]
    assert [(writer.communicate(), writer.returncode)[1] for writer in writers] == [0] * 8
    assert project.read(".claude/learnings/general.md").count("Lesson number") == 8
    assert len(project.json("history")) == 8


def test_undo_and_redo_walk_back_and_forth(project):
    states = [project.state()]
    for text in ("one", "two", "three"):
        project.run("remember", text, "--yes")
        states.append(project.state())

    for command, order in (("undo", states[-2::-1]), ("redo", states[1:])):
        for state in order:
            project.run(command, "--yes")
            assert project.state() == state
        assert f"nothing to {command}" in project.run(command, "--yes", code=1).stderr


def test_undo_keeps_a_later_edit_elsewhere_in_the_file(project):
    project.write("STATUS.md", "# Status\n\n## Next\n\n- Old\n")
    project.wrap("## Next\n- New")
    project.write("STATUS.md", project.read("STATUS.md").replace("# Status", "# Mine") + "- Later\n")

    project.run("undo", "--yes")

    assert project.read("STATUS.md") == "# Mine\n\n## Next\n\n- Old\n- Later\n"


def test_an_older_change_can_be_undone_alone(project):
    project.write("facts/stack.md", "# Stack\n\n- Python\n")
    for text in ("Postgres", "Redis"):
        project.run("remember", text, "--to", "facts", "--category", "stack", "--yes")
    project.run("undo", project.json("history")[-1]["id"], "--yes")
    assert project.read("facts/stack.md") == "# Stack\n\n- Python\n- Redis\n"


@pytest.mark.parametrize("name", ["STATUS.md", "journal/2026-03-04-session-1.md"])
def test_undo_refuses_to_discard_a_later_edit_of_what_it_wrote(project, name):
    project.write("STATUS.md", "## Next\n\n- Old\n")
    project.wrap(SESSION)
    project.write(name, project.read(name).replace("second thermocouple", "third thermocouple"))
    before = project.state()

    assert name in project.run("undo", "--yes", code=1).stderr
    assert project.state() == before

    with pytest.raises(Conflict) as conflict:
        plan_undo(project.workspace)
    project.apply(conflict.value.merged())
    assert "third thermocouple" in project.read(name)


def test_an_undo_that_was_previewed_twice_applies_once(project):
    project.run("remember", "one", "--yes")
    first, second = plan_undo(project.workspace), plan_undo(project.workspace)
    project.apply(first)
    with pytest.raises(UserError, match="Nothing was written"):
        project.apply(second)


def test_a_change_of_many_files_is_undone_and_redone_byte_for_byte(project):
    project.apply(editing(project, **{f"note-{number}": f"{number % 25}\n" for number in range(40)}))
    before = project.state()
    project.apply(editing(project, **{f"note-{number}": f"Edited {number}\n" for number in range(40)}))
    after = project.state()

    for command, state in (("undo", before), ("redo", after)):
        project.run(command, "--yes")
        assert project.state() == state
