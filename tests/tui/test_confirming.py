"""A confirm screen says in words what will happen, and folds Lamina's bookkeeping away."""

import pytest

from lamina.core.changes.changeset import FileDiff
from lamina.tui.dialogs.change_summary import summary_of, without_bookkeeping
from tests.tui.driver import NARROW, in_the_app, opened

STATUS = FileDiff("STATUS.md", "edit", (" kept", "-old", "+new", "+newer"))


def new(path):
    return FileDiff(path, "create", ("+text",))


@pytest.mark.parametrize(
    ("diffs", "words"),
    [
        ([STATUS, new("journal/a.md")], "This replaces 1 line of STATUS.md with 2 and creates journal/a.md."),
        ([FileDiff("a.md", "edit", ("-x", "-y"))], "This removes 2 lines from a.md."),
        ([FileDiff("b.md", "move", (), "a.md"), FileDiff("c.md", "delete", ())], "This moves a.md to b.md and deletes c.md."),
        ([new(f"rag/week/{number}.md") for number in range(9)], "This creates 9 files in rag/week/."),
        ([new("/elsewhere/a.md"), *(new(f"{number}.md") for number in range(4))], "This creates 5 files."),
        ([FileDiff(f"old/{name}", "move", (), name) for name in "ab"], "This moves 2 files to old/."),
        ([], "This changes no file."),
    ],
)  # fmt: skip
def test_the_summary_says_what_happens_to_which_files(diffs, words):
    assert summary_of(diffs).plain == words


def test_only_bookkeeping_is_folded_away():
    own = [new(path) for path in (".lamina/reviewed.json", ".claude/learnings/index.json", ".gitignore", "a/.gitkeep")]
    users = [
        STATUS,
        *map(new, (".lamina/config.toml", ".lamina/archive/status.md", "rag/index.json", ".claude/settings.json")),
        FileDiff("docs/.gitignore", "edit", ("-private.md",)),
    ]
    assert without_bookkeeping([*own, *users]) == (users, own)
    assert without_bookkeeping(own) == (own, [])


@in_the_app
async def test_one_key_shows_the_folded_files_and_they_are_written_either_way(project):
    project.write("STATUS.md", "# Status\n")
    project.git("init", "--quiet")
    async with opened(project, NARROW) as person:
        await person.press("n")
        await person.type("I prefer dark themes\n")
        assert "This creates CLAUDE.local.md." in person.screen
        assert "Lamina also updates .gitignore" in person.screen
        assert "new    .gitignore" not in person.screen
        await person.press("full_stop")
        assert "new    .gitignore" in person.screen
        await person.press("full_stop")
        assert "new    .gitignore" not in person.screen
        await person.press("enter")
    assert "CLAUDE.local.md" in project.read(".gitignore")


@in_the_app
async def test_long_unchanged_lines_leave_the_new_one_in_view(project):
    project.write("facts/kiln.md", "".join(f"- {word * 150}\n" for word in ("cone ", "vent ", "shelf ")))
    async with opened(project, NARROW) as person:
        await person.press("n", *"Kiln is hot", "tab", *"fact", "enter", "enter")
        assert "This adds 1 line to facts/kiln.md." in person.screen
        assert "+ - Kiln is hot" in person.screen
