"""The pre-push check, where a new PUBLIC note has the file name of an earlier one."""

import subprocess

import pytest

from tests.machines import all_objects
from tests.support import tagged

PRICE = "memory/knowledge/price.md"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("steps", "passes"),
    [
        ("forget, new", False),
        ("forget, publish, new", False),
        ("purge, new", False),
        ("private, new", False),
        ("delete, publish, new", False),
        ("delete, new and later", False),
        ("edit, publish, forget, new", False),
        ("forget, new, publish, edit", False),
        ("new", False),
        ("edit", True),
        ("rename, new", True),
        ("forget, publish, undo", True),
        ("internal, publish, public", True),
    ],
)
def test_a_new_note_does_not_vouch_for_the_one_that_had_its_name(project, remote, steps, passes):
    public = project.root.with_name("public")

    def written(text, day):
        return tagged("PUBLIC", text, "Price").replace("---\n", f"---\ncreated: {day}\n", 1)

    def note(*arguments):
        return lambda: project.run("note", *arguments, "--yes")

    actions = {
        "publish": lambda: project.run("publish", public, "--yes"),
        "new": lambda: project.write(PRICE, written("It is okapi.", "2026-03-01")),
        "new and later": lambda: project.write(PRICE, written("It is okapi.", "2026-03-02")),
        "delete": (project.root / PRICE).unlink,
        "undo": lambda: project.run("undo", "--yes"),
        "edit": note("update", PRICE, "It is ibex."),
        "rename": note("rename", PRICE, "Cost"),
        "forget": note("forget", PRICE),
        "purge": note("forget", PRICE, "--purge"),
        **{level: note("retag", PRICE, level) for level in ("public", "internal", "private")},
    }
    project.write("memory/knowledge/rival.md", tagged("INTERNAL", "Theirs is lower.", "Rival firm"))
    project.write(PRICE, written("It is zebra, unlike at [[rival]].", "2026-03-01"))
    for step in ("publish", *steps.split(", "), "publish"):
        actions[step]()

    result = subprocess.run(["git", "push", str(remote.root), "HEAD"], cwd=public, capture_output=True, text=True)

    assert (result.returncode == 0, b"zebra" in all_objects(remote.root)) == (passes, passes), result.stderr
    assert ("is not any more" in result.stderr) is not passes
