"""Files, links and index entries that lead nowhere."""

import json

import pytest

from tests.doctor_support import findings, mend, places
from tests.support import tagged, worclaude


class TestNames:
    @pytest.mark.parametrize(
        ("line", "is_a_ghost"),
        [
            ("The timer is in `src/timer.py`", True),
            ("The timer is in src/timer.py.", True),
            ("The timer is in `timer.py`", True),
            ("The relay is in `src/io/relay.py:12`, or `io/relay.py`", False),
            ("We deleted `src/timer.py`", False),
            ("Name tests like `tests/test_foo.py`", False),
            ("The bundle is `dist/app.js`", False),
            ("See https://example.com/src/timer.py and `/etc/kiln/timer.py`", False),
        ],
    )
    def test_a_ghost_is_a_file_that_the_memory_says_is_there(self, project, line, is_a_ghost):
        project.write("src/io/relay.py")
        project.write("CLAUDE.md", f"- {line}\n")
        project.write("journal/2026-03-04.md", "- Fixed `src/timer.py`\n")
        assert places(project, "ghost") == [("CLAUDE.md", 1)] * is_a_ghost

    def test_a_rename_that_git_saw_is_followed_in_prose_links_and_imports(self, project):
        project.commit("The guide", "docs/guide.md")
        project.git("mv", "docs/guide.md", "docs/manual.md")
        project.git("commit", "-qm", "Rename")
        text = "- Follow `docs/{0}.md`\n- [Guide](docs/{0}.md#top)\n\n@docs/{0}.md\n"
        project.write("CLAUDE.md", text.format("guide"))
        assert [(each["check"], each["severity"]) for each in findings(project)] == [
            ("link", "error"),
            ("link", "warning"),
            ("ghost", "warning"),
        ]

        project.run("doctor", "--fix", "--yes")

        assert project.read("CLAUDE.md") == text.format("manual")

    def test_a_memory_copied_without_its_project_is_one_note(self, project):
        project.write(
            "CLAUDE.md",
            "".join(
                f"- Part {name} lives in `src/{name}.py`\n"
                for name in ["door", "vent", "fan", "relay", "timer", "probe", "lid", "shelf"]
            ),
        )
        assert [(each["check"], each["severity"]) for each in findings(project)] == [("ghost", "note")]

    def test_what_only_looks_like_a_link_or_an_import(self, project):
        project.write(
            "CLAUDE.md",
            "Ask @mia, install @scope/kit, see [[todo]], [web](https://a.b/c.md), `@no.md`, `[x](no.md)`, @../out.md\n",
        )
        assert findings(project) == []

    def test_worclaudes_index_is_brought_into_line_with_its_folder(self, project):
        project.write(".claude/learnings/heat.md", worclaude("Heat", "Preheat"))
        project.write(".claude/learnings/index.json", '{"learnings": [{"file": "gone.md", "created": "2026-01-01"}]}')
        assert "gone.md" in findings(project, "link")[0]["message"]
        project.run("doctor", "--fix", "--yes")
        assert json.loads(project.read(".claude/learnings/index.json")) == {
            "learnings": [{"file": "heat.md", "category": "Heat", "created": "2026-03-01"}]
        }

    def test_a_markdown_index_gains_what_it_lacks_except_restricted_notes(self, project):
        project.write("memory/MEMORY.md", "- [Door](door.md)\n- [Gone](gone.md)\n")
        for name, level in (("door", "INTERNAL"), ("vent", "INTERNAL"), ("pay", "PRIVATE")):
            project.write(f"memory/{name}.md", tagged(level, name, name.title()))
        project.run("doctor", "--fix", "--yes")
        mend(project, "link")
        assert project.read("memory/MEMORY.md") == "- [Door](door.md)\n- [Vent](vent.md)\n"


def test_many_ghosts_are_each_named_where_the_source_is_present(project):
    project.write("src/kiln.py")
    project.write("CLAUDE.md", "".join(f"- Part {n} is in `src/m{n}.py`\n" for n in range(7)) + "- Node.js/Vue.js\n")
    assert places(project, "ghost") == [("CLAUDE.md", line) for line in range(1, 8)]
