"""Which files Claude Code loads by itself, by its own documentation."""

import pytest

from lamina.core.context.build import loaded_by_claude_code
from lamina.core.layers.rules import always_loaded
from tests.support import Folder


def test_imports_are_followed_for_four_hops_by_the_doctor_and_the_context_alike(project):
    project.write("CLAUDE.md", "# Kiln\n\nSee @facts/1.md, but not `@facts/code.md`.\n")
    project.write("facts/code.md")
    for number in range(1, 7):
        project.write(f"facts/{number}.md", f"@{number + 1}.md and @1.md\n")

    expected = ["CLAUDE.md", "facts/1.md", "facts/2.md", "facts/3.md", "facts/4.md"]
    assert [document.name for document in always_loaded(project.memory)] == expected
    assert loaded_by_claude_code(project.memory) == set(expected)


def test_an_import_may_start_from_the_home_folder(home):
    project = Folder(home / "kiln")
    project.write("CLAUDE.local.md", "@~/kiln/facts/stack.md\n")
    project.write("facts/stack.md")
    assert "facts/stack.md" in loaded_by_claude_code(project.memory)


@pytest.mark.parametrize(
    ("name", "text", "is_loaded"),
    [
        ("facts/stack.md", "- Python\n", True),
        ("CLAUDE.md", "- Python\n", False),
        ("CLAUDE.local.md", "- Python\n", False),
        ("CLAUDE.md", "Write `@AGENTS.md` to import it.\n", False),
        ("CLAUDE.md", "@./AGENTS.md\n", True),
        (".claude/CLAUDE.md", "@../AGENTS.md\n", True),
    ],
)
def test_agents_md_is_loaded_only_if_imported_or_alone(project, name, text, is_loaded):
    project.write("AGENTS.md", "- Fire at cone 6\n")
    project.write(name, text)
    assert ("AGENTS.md" in loaded_by_claude_code(project.memory)) == is_loaded


@pytest.mark.parametrize("setting", ["memory", "~nobody-of-that-name/memory"])
def test_an_auto_memory_folder_that_is_not_absolute_is_ignored(project, home, monkeypatch, setting):
    monkeypatch.chdir(project.root)
    Folder(home).write("claude/settings.json", f'{{"autoMemoryDirectory": "{setting}"}}')
    project.write("memory/glaze.md")
    assert project.layers() == {"memory/glaze.md": "notes"}
