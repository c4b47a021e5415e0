import os

import pytest

from lamina.core.changes.conflict import Conflict
from lamina.core.changes.staging import Staging
from lamina.core.changes.undo import plan_undo
from lamina.core.errors import UserError
from lamina.core.text.merge import Keep
from tests.support import SESSION


def editing(project, **texts):
    staging = Staging(project.workspace)
    for stem, text in texts.items():
        staging.write(project.root / f"{stem}.md", text)
    return staging.change_set("Edit")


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


@pytest.mark.slow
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


def test_a_file_becomes_utf8_when_its_code_page_cannot_hold_the_new_text(project):
    text = "# Estado\n\n## Next\n\n- Mañana reviso la función de cocción\n"
    path = project.write("STATUS.md", text.encode("cp1252"))

    written = project.wrap("## Next\n- Łódź → 東京")

    assert path.read_text(encoding="utf-8") == f"{text}- Łódź → 東京\n"
    assert "becomes UTF-8" in str(written["warnings"])
    project.run("undo", "--yes")
    assert path.read_bytes() == text.encode("cp1252")
