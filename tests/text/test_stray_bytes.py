"""Bytes that are not UTF-8, in the text and the names of files, stop no flow with a traceback."""

import os

import pytest

from tests.doctor_support import numbered

ODD = os.fsdecode(b"caf\xe9")
SKILL = ".claude/skills/glazes"


@pytest.fixture
def odd(project):
    def write(name, text):
        project.write(name, f"{text}\n- Añadir más té, años y niños: {ODD}\n".encode("utf-8", "surrogateescape"))

    try:
        write(f"memory/knowledge/{ODD}.md", "---\ntitle: Cafe\nsensitivity: PUBLIC\n---\n")
    except OSError:
        pytest.skip("this disk takes only UTF-8 names")
    write("CLAUDE.md", f"## Style\n\n{numbered(210)}")
    write("STATUS.md", "## State\n")
    write(f"facts/{ODD}.md", f"## Stack\n\n{numbered(400)}")
    write(f"journal/2026-03-01-{ODD}.md", "## Learned\n")
    write(f".claude/learnings/{ODD}.md", numbered(3))
    write(f"{SKILL}/SKILL.md", "---\nname: glazes\ndescription: Glazes\n---\n")
    write(f"{SKILL}/references/{ODD}.md", "# Cafe")
    write(f"{SKILL}/scripts/run.py", "")
    project.write("memory/knowledge/tea.md", "See [[Cafe]].\n")
    project.run("note", "index", "--yes")
    return project


@pytest.mark.parametrize(
    "command",
    [
        "ls",
        "context",
        "review",
        "graph",
        "doctor",
        "doctor overview",
        "doctor --fix --yes",
        "doctor make-room CLAUDE.md --yes",
        "export agents --yes",
        "export graph --yes",
        "note forget Cafe --purge --yes",
        "note retag Cafe secret --purge --yes",
        "note rename Cafe Bar --yes",
        "skill check glazes",
        "skill fix-names glazes --yes",
        "skill sync glazes --yes",
        "skill pack glazes --yes",
        "publish ../public --yes",
        "status rebuild --yes",
    ],
)
def test_a_command_works_or_says_why_not(odd, command, monkeypatch):
    monkeypatch.chdir(odd.root)
    assert odd.run(*command.split(), code=(0, 1)).output.strip()  # an exception would come through
