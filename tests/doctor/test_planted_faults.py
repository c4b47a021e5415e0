"""A sound project has no findings, and one fault of any exact kind is exactly one."""

import os

import pytest

from tests.doctor_support import findings
from tests.support import KEY

RULES = """# Kiln

@docs/style.md

## Stack

- Express 5 on Node.js 22, with Postgres 16 behind it
- The schedule is in `src/schedule.ts`; specs end in `.spec.ts`
- The [runbook](docs/runbook.md) covers a failed firing
- The controller's side is `firmware/main.c`, in its own repository

## Commands

```sh
npm run check   # before each commit
make image
just release patch
```
"""
FILES = {
    "CLAUDE.md": RULES,
    "STATUS.md": "# Status\n\n## State\n\n- The door is hung\n\n## Next\n\n- Start `src/cooling.ts`\n",
    ".claude/skills/glaze/SKILL.md": "---\nname: glaze\ndescription: Mixes a glaze\n---\n# Glaze\n",
    "docs/style.md": "- Use tabs\n",
    "docs/runbook.md": "# Runbook\n",
    "src/schedule.ts": "export const steps = []\n",
    "src/door.ts": "export const isOpen = false\n",
    "package.json": '{"scripts": {"check": "x"}, "dependencies": {"express": "^5.1.0", "postgres": "^3.4.0"}}',
    "Makefile": "image:\n\ttrue\n",
    "justfile": "release part:\n  true\n",
}


@pytest.fixture
def kiln(project):
    project.commit("Start")
    for name, text in FILES.items():
        project.write(name, text)
    project.git("add", ".")
    project.git("commit", "-qm", "The door")
    return project


def found(project):
    return [(each["check"], each["path"], each["line"]) for each in findings(project)]


def test_the_sound_project_has_no_findings(kiln):
    assert found(kiln) == []


@pytest.mark.parametrize(
    ("name", "old", "new", "check", "line"),
    [
        ("CLAUDE.md", "src/schedule.ts", "src/ramps.ts", "ghost", 8),
        ("CLAUDE.md", "docs/runbook.md", "docs/rescue.md", "link", 9),
        ("CLAUDE.md", "@docs/style.md", "@docs/manners.md", "link", 3),
        ("CLAUDE.md", "a failed firing", f"the key {KEY}", "secret", 9),
        ("package.json", '"check"', '"verify"', "drift", 15),
        ("Makefile", "image", "bundle", "drift", 16),
        ("justfile", "release", "ship", "drift", 17),
        ("package.json", "^5.1.0", "^6.0.0", "drift", 7),
    ],
)
def test_a_fault_in_the_rules_is_found_at_its_line(kiln, name, old, new, check, line):
    kiln.write(name, FILES[name].replace(old, new))
    assert found(kiln) == [(check, "CLAUDE.md", line)]


@pytest.mark.parametrize("is_committed", [False, True])
def test_a_deleted_file(kiln, is_committed):
    kiln.git("rm", "-qr", "src")
    if is_committed:
        kiln.git("commit", "-qm", "Drop the schedule")
    assert found(kiln) == [("ghost", "CLAUDE.md", 8)]


def test_a_broken_header(kiln):
    kiln.write(name := ".claude/skills/glaze/SKILL.md", FILES[name].replace("Mixes", '"Mixes'))
    assert found(kiln) == [("frontmatter", name, 1)]


def test_an_old_status_whose_file_time_is_new(kiln, now):
    now.passes(days=60)
    for part in ("vent", "flue", "damper"):
        kiln.commit(f"The {part}", f"src/{part}.py")
    os.utime(kiln.root / "STATUS.md", (now.moment.timestamp(),) * 2)
    assert found(kiln) == [("stale", "STATUS.md", 1)]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_only_an_ignored_file_is_excused_whatever_the_line_ends_of_the_gitignore(kiln, line_end):
    kiln.write(".gitignore", line_end.join(["src/made/", "*.ts", "!src/*.ts", "", "*.log", ""]).encode())
    kiln.write("CLAUDE.md", RULES.replace("src/schedule.ts", "src/ramps.ts") + "\n- The [stubs](src/made) are typed\n")
    assert found(kiln) == [("ghost", "CLAUDE.md", 8)]


@pytest.mark.parametrize(
    ("header", "expected"),
    [("---\ntype: project\n---\n", []), ("---\nsensitivity: INTERNAL\n---\n", [("ghost", "memory/door.md", 6)])],
)
def test_a_note_is_held_to_today_only_if_it_has_a_tag(kiln, header, expected):
    kiln.write("memory/door.md", f"{header}# The door\n\nThe latch is in `src/latch.ts`.\n")
    assert found(kiln) == expected


def test_an_order_to_check_a_file_does_not_claim_that_it_exists(kiln):
    kiln.write("CLAUDE.md", f"{RULES}\n- Check `docs/bookings.md` before a firing\n")
    assert found(kiln) == []


@pytest.mark.parametrize(("index", "is_found"), [("MEMORY.md", True), ("INDEX.md", False), ("README.md", False)])
def test_only_an_index_that_claude_depends_on_must_be_complete(kiln, index, is_found):
    kiln.write(f"memory/{index}", "# Notes\n\n- [Clay](clay.md)\n- [Ash](ash.md)\n")
    for name in ("clay", "ash", "slip"):
        kiln.write(f"memory/{name}.md", f"# {name}\n\nIt is kept dry.\n")
    assert [each[:2] for each in found(kiln)] == [("link", f"memory/{index}")] * is_found
