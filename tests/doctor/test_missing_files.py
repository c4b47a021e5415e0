"""Files, links and index entries that lead nowhere."""

import json

import pytest

from tests.doctor_support import DESCRIBED, findings, mend, places
from tests.support import tagged, worclaude


class TestNames:
    @pytest.mark.parametrize(
        ("line", "is_a_ghost"),
        [
            ("The timer is in `src/timer.py`", True),
            ("The timer is in src/timer.py.", True),
            ("The page is `src/(door)/timer.py`", True),
            ("Start it with `python src/timer.py --now`", True),
            ("Modules are named like `kiln_timer.py`, and specs end in `_spec.py`", False),
            ("Each part has its `src/YourWidget/index.py`", False),
            ("The firmware's side is `firmware/timer.py`", False),
            ("The docs are at `kiln.dev/llms.txt`", False),
            ("The relay is in `src/relay.py`", False),
            ("Create `src/timer.py` for the countdown", False),
            ("It is not in\n  `src/timer.py`", False),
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

    @pytest.mark.parametrize(("name", "is_a_ghost"), [("src/relay.click", False), ("src/relay.ts", True)])
    def test_a_name_inside_a_module_is_no_file(self, project, name, is_a_ghost):
        project.write("src/relay.py", "def click(): ...\n")
        project.write("CLAUDE.md", f"- The noise comes from `{name}`\n")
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
        ]

        project.run("doctor", "--fix", "--yes")

        assert project.read("CLAUDE.md") == text.format("manual")

    def test_a_memory_copied_without_its_project_is_one_note_at_most(self, project):
        project.write("CLAUDE.md", "".join(f"- Part {n} lives in `src/m{n}.py`\n" for n in range(8)))
        assert findings(project) == []
        project.write("facts/parts.md", "".join(f"- [Part {n}](../src/m{n}.py)\n" for n in range(8)))
        assert [(each["check"], each["severity"]) for each in findings(project)] == [("ghost", "note")]

    def test_files_that_one_commit_moved_are_one_finding(self, project):
        for name in ("door", "vent", "fan"):
            project.commit(name, f"src/{name}.py")
        project.git("mv", "src", "kiln")
        project.git("commit", "-qm", "Rename")
        text = "- `{0}/door.py` calls {0}/vent.py\n- The rest is in `{0}/`\n"
        project.write("CLAUDE.md", text.format("src"))
        project.write("facts/air.md", "- [src/fan.py](../src/fan.py) cools it\n")
        (finding,) = findings(project)
        assert "and 1 other, which were moved or deleted on 2026-03-04" in finding["message"]

        project.run("doctor", "--fix", "--yes")

        assert project.read("CLAUDE.md") == text.format("kiln")
        assert project.read("facts/air.md") == "- [kiln/fan.py](../kiln/fan.py) cools it\n"

    @pytest.mark.parametrize(
        ("name", "text", "is_a_ghost"),
        [
            ("CLAUDE.md", "- The countdown is in `timer.py`\n", True),
            ("STATUS.md", "## State\n- The countdown is in `src/timer.py`\n", True),
            ("STATUS.md", "## The second firing\n- We added `src/timer.py` for it\n", False),
            ("STATUS.md", "## Done\n- Tested `src/timer.py`\n", False),
            ("CLAUDE.md", "## 2026-01-05\n- Tested `src/timer.py`\n", False),
            ("LEARNINGS.md", "- `src/timer.py` drifts in the heat\n", False),
        ],
    )
    def test_a_record_of_the_past_may_name_a_deleted_file(self, project, name, text, is_a_ghost):
        project.commit("The timer", "src/timer.py")
        project.git("rm", "-q", "src/timer.py")
        project.commit("The door")
        project.write(name, text)
        assert len(findings(project, "ghost")) == is_a_ghost

    def test_a_file_that_the_program_makes_or_a_submodule_holds_is_not_missing(self, project):
        project.commit("Keeps its state in firing.json", "data/store.py")
        project.write(".gitmodules", '[submodule "sdk"]\n\tpath = data/sdk\n')
        project.write("CLAUDE.md", "- `data/firing.json`\n- [SDK](data/sdk/README.md)\n- `data/cones.json`\n")
        assert [each["line"] for each in findings(project)] == [3]

    def test_an_import_written_from_the_root_is_offered_from_its_own_folder(self, project):
        project.commit("The steps", "tasks/todo.md")
        project.write(".claude/CLAUDE.md", "@tasks/todo.md\n")
        [finding] = findings(project, "link")
        assert "Import ../tasks/todo.md instead" in str(finding["fixes"])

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


def test_a_layout_that_was_never_built_is_one_finding_with_every_place(project):
    project.write("src/kiln.py")
    project.write("CLAUDE.md", "".join(f"- Part {n} is in `src/m{n}.py`\n" for n in range(7)) + "- Node.js/Vue.js\n")
    (finding,) = findings(project, "ghost")
    assert [each["line"] for each in finding["related"]] == list(range(1, 8))


def test_skills_that_were_copied_in_without_their_files_are_one_finding(project):
    project.write("src/kiln.py")
    links = "".join(f"- [{name}](references/{name}.md)\n" for name in ("scale", "sieve", "whisk"))
    for skill in ("glaze", "slip"):
        project.write(f".claude/skills/{skill}/SKILL.md", DESCRIBED + links)
    (finding,) = findings(project, "link")
    assert len(finding["related"]) == 6


def test_an_installed_skills_links_to_its_old_home_and_to_a_site_are_no_fault(project):
    links = "See [tools](../../tools/REGISTRY.md), [prices](/shop/prices) and [the cones](references/cones.md).\n"
    project.write(".claude/skills/glaze/SKILL.md", f"---\nname: glaze\ndescription: Use for glazes\n---\n{links}")
    (finding,) = findings(project, "link")
    assert "cones.md" in finding["message"] and "REGISTRY" not in finding["message"]


def test_files_that_are_gone_are_one_finding_for_the_page_that_names_them(project):
    project.commit("The relay", "src/relay.py")
    for name in ("door", "vent"):
        project.commit(name, f"src/{name}.py")
        project.git("rm", "-q", f"src/{name}.py")
        project.git("commit", "-qm", "Drop it")
    project.write("CLAUDE.md", "- `src/door.py` opens it\n- `src/vent.py` cools it\n- `src/fan.py` blows\n")
    (finding,) = findings(project)
    assert "src/door.py, src/vent.py, src/fan.py, which do not exist" in finding["message"]


def test_only_what_is_read_with_a_skill_is_checked(project):
    project.write(".claude/skills/glaze/SKILL.md", DESCRIBED)
    for name in ("README.md", "references/mixing.md"):
        project.write(f".claude/skills/glaze/{name}", "See [the cones](cones.md).\n")
    assert places(project, "link") == [(".claude/skills/glaze/references/mixing.md", 1)]


def test_a_pages_missing_scripts_are_one_finding(project):
    project.write("Makefile", "fired:\n\ttrue\n")
    project.write("CLAUDE.md", "- Start it with `make fire`\n- Stop it with `make quench`\n")
    (finding,) = findings(project)
    assert finding["message"].endswith("the nearest is fired; the same goes for make quench")


def test_a_name_that_git_had_is_no_placeholder(project):
    project.commit("The samples", "src/sample_cones.py")
    project.git("rm", "-q", "src/sample_cones.py")
    project.write("CLAUDE.md", "- The cones are in `src/sample_cones.py`\n")
    assert places(project, "ghost") == [("CLAUDE.md", 1)]


@pytest.mark.parametrize(
    ("name", "text", "count"),
    [
        ("skills-lock.json", '{"skills": {"glaze": {"source": "clay/skills"}}}', 0),
        (".claude/skills/glaze/LICENSE.txt", "Free to use", 0),
        ("skills-lock.json", '{"skills": {"slip": {}}}', 2),
        ("skills-lock.json", "{}", 2),
    ],
)
def test_someone_elses_skill_is_not_the_owners_to_mend(project, name, text, count):
    project.write(".claude/skills/glaze/SKILL.md", f"{DESCRIBED}See [cones](cones.md), with DB_PASSWORD=ember42\n")
    project.write(name, text)
    assert len(findings(project)) == count


def test_a_files_broken_imports_are_one_finding_with_one_fix(project):
    for name in ("todo", "cones"):
        project.write(f"tasks/{name}.md", f"- {name}\n")
    project.write(".claude/CLAUDE.md", "@tasks/todo.md and @tasks/cones.md\n\n@tasks/gone.md\n")
    assert places(project, "link") == [(".claude/CLAUDE.md", 1)]
    mend(project, "link")
    assert project.read(".claude/CLAUDE.md") == "@../tasks/todo.md and @../tasks/cones.md\n\n@tasks/gone.md\n"
    assert places(project, "link") == [(".claude/CLAUDE.md", 3)]


@pytest.mark.parametrize(("rules", "count"), [("- Be brief", 0), ("- Keep KILN_DOOR_STATUS.md up to date", 1)])
def test_a_report_is_checked_only_if_the_rules_lead_to_it(project, rules, count):
    project.write("src/kiln.py")
    project.write("CLAUDE.md", f"{rules}\n")
    project.write("KILN_DOOR_STATUS.md", "# Status\n\n## State\n\n- [Latch](src/latch.py)\n\n## Next\n\n- Hang it\n")
    assert len(findings(project, "link")) == count
    project.run("connect", "--yes")
    assert len(findings(project, "link")) == 1


def test_a_link_from_the_root_to_an_ignored_hidden_folder_is_not_broken(project):
    project.write(".gitignore", ".claude/memory/logs/\n")
    project.commit("Start", "kiln.py")
    project.write(".claude/memory/MEMORY.md", "- [Logs](.claude/memory/logs/)\n- [Cones](cones.md)\n")
    assert [(each["line"], "logs" in each["message"]) for each in findings(project, "link")] == [(2, False)]
