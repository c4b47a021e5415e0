"""A lesson is found whole in any shape, and a new one takes the shape and order of its file."""

import os

import pytest

CODE = "```sh\n# not a heading\nmake gen\n```"
SHAPES = {
    "a heading over bullets": ("## Things we learned about the CI\n\n- Cache it\n- Pin it\n", ["Cache it", "Pin it"]),
    "parts": (
        "## 2026-01-02: Stale stubs\n\n### Problem\n\nOld.\n\n### Fix\n\n- New\n",
        ["2026-01-02: Stale stubs\n\n### Problem\n\nOld.\n\n### Fix\n\n- New"],
    ),
    "parts in any language": (
        "## Ovn\n\n### Hva\n\na\n\n### Hvorfor\n\nb\n\n".replace("Ovn", "Kald ovn") + "## Varm ovn\n\n### Hva\n\nc\n\n### Hvorfor\n\nd\n",
        ["Kald ovn\n\n### Hva\n\na\n\n### Hvorfor\n\nb", "Varm ovn\n\n### Hva\n\nc\n\n### Hvorfor\n\nd"],
    ),
    "a label and code": (f"## Stubs\n\n**Fix**: run this:\n\n{CODE}\n", [f"Stubs\n\n**Fix**: run this:\n\n{CODE}"]),
    "a bullet and code": (f"- Regenerate first:\n\n{CODE}\n\n- Pin it\n", [f"Regenerate first:\n\n{CODE}", "Pin it"]),
    "runs of fields": (
        "## 2026-01-02\n\n- Mistake: a\n- Rule: b\n- Mistake: c\n- Rule: d\n",
        ["Mistake: a\n- Rule: b", "Mistake: c\n- Rule: d"],
    ),
    "a table": ("## Gotchas\n\n| Trap | Way out |\n|---|---|\n| Cold | Preheat |\n", ["Trap: Cold; Way out: Preheat"]),
    "a lazy line and a thin indent": ("1. Vent it\nslowly\n  - twice\n2. Pin it\n", ["Vent it\nslowly\n- twice", "Pin it"]),
    "numbers that go on under a caption": ("- Pin it\n\n**Glaze:**\n7. Sieve it\n• Stir it\n", ["Pin it", "Sieve it", "Stir it"]),
    "a table right under its lead": ("## Gotchas\n\nSo far:\n| Trap | Way out |\n|---|---|\n| Cold | Preheat |\n", ["Trap: Cold; Way out: Preheat"]),
    "a quotation": ("- It said:\n\n  > - too hot\n  > - too fast\n- Pin it\n", ["It said:\n\n> - too hot\n> - too fast", "Pin it"]),
    "paragraphs of fields": (
        "## Lessons\n\n**Area:** a\n**Rule:** b\n\n**Area:** c\n**Rule:** d\n",
        ["**Area:** a\n**Rule:** b", "**Area:** c\n**Rule:** d"],
    ),
    "issues in a group": (
        "## Kiln\n\n### Issue: cold\n\nCause: a\nFix: b\n\n### Issue: hot\n\nCause: c\nFix: d\n",
        ["Issue: cold\n\nCause: a\nFix: b", "Issue: hot\n\nCause: c\nFix: d"],
    ),
    "one like its neighbours": (
        "## 1. Cold kiln\n\nFix: a\n\n## 2. Hot kiln\n\nFix: b\n\n## 3. Wet clay\n\n**Dry** it\n\n**Weigh** it\n",
        ["1. Cold kiln\n\nFix: a", "2. Hot kiln\n\nFix: b", "3. Wet clay\n\n**Dry** it\n\n**Weigh** it"],
    ),
    "a form in any language": ("## Slik skriver vi\n\n```\n**Hva:** ...\n```\n\n## CI\n\n- Pin it\n", ["Pin it"]),
    "a gap to fill": ("## Later\n\n[More of them will be written down in this place]\n\n## CI\n\n- Pin it\n", ["Pin it"]),
    "a template": ("## Format\n\n- Say why\n\n## YYYY-MM-DD: title\n\nText\n\n## CI\n\n- Pin it\n", ["Pin it"]),
}  # fmt: skip


def listed(project, *options):
    return [each["text"] for each in project.json("lessons", *options)]


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_each_lesson_is_listed_whole(project, shape, line_end):
    text, expected = SHAPES[shape]
    project.write("LESSONS.md", f"# Lessons\n\n{text}".replace("\n", line_end))
    assert listed(project) == expected[::-1]


def test_a_section_of_the_rules_holds_lessons_too(project):
    project.write("AGENTS.md", "# A\n\n## Style\n\n- Be brief\n\n## Lessons learned\n\n- 2026-01-02: Pin the runner\n")
    assert project.json("lessons") == [
        {"title": "2026-01-02: Pin the runner", "text": "2026-01-02: Pin the runner", "path": "AGENTS.md", "line": 9, "date": "2026-01-02"}
    ]  # fmt: skip
    assert project.json("context")["text"].count("Pin the runner") == 1
    assert "Pin the runner" not in project.json("context", "--for", "start")["text"]
    assert project.json("review") == []


FAULT = "## Faults\n\n### Cold kiln\n\n- Cause: a fuse\n- Fix: a new one\n\n## Commands\n\n- make fire\n"


@pytest.mark.parametrize(
    ("name", "text", "titles"),
    [
        (".claude/memory/gotchas.md", "# G\n\n## Firing\n\n- Vent it\n\n## Glaze\n\n- Stir it\n", ["Stir it", "Vent it"]),
        (".claude/memory/learnings/L-1.md", "---\nid: L-1\n---\n# Vent it\n\nOr it cracks.\n", ["Vent it"]),
        (".claude/memory/learnings.md", "---\nkind: list\n---\n## Index\n\n| ID |\n|---|\n| L-1 |\n", []),
        ("docs/project_notes/bugs.md", FAULT, ["Cold kiln"]),
        ("docs/troubleshooting.md", FAULT, []),
        ("CLAUDE.md", "# K\n\n## Hard rules (see gotchas.md)\n\n- Vent it\n", []),
        (".claude/skills/a/SKILL.md", "# A\n\n## Steps\n\n### Record the lessons\n\n- Open the file\n", []),
        ("LESSONS.md", "## 2026-01-02\n\n**Area:** Kiln\n**Rule:** Vent it\n\n**Area:** CI\n**Rule:** Pin it\n", ["Pin it", "Vent it"]),
    ],
)  # fmt: skip
def test_lessons_are_taken_from_where_an_owner_keeps_them_and_nowhere_else(project, name, text, titles):
    project.write(name, text)
    assert [each["title"] for each in project.json("lessons")] == titles


def test_the_parser_is_loaded_only_for_a_text_that_has_changed(project, home):
    def loads_the_parser():
        process = project.spawn("lessons", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
        output, imports = map(str, process.communicate())
        assert "Vent it" in output
        return "markdown_it" in imports

    project.write("LESSONS.md", "- Vent it\n")
    assert (loads_the_parser(), loads_the_parser()) == (True, False)
    (cache,) = home.rglob("lesson-blocks-*")
    cache.write_bytes(cache.read_bytes()[:-3])
    assert (loads_the_parser(), loads_the_parser()) == (True, False)


def test_a_topic_narrows_the_list_and_a_pipe_gets_no_private_lesson(project):
    project.write("LESSONS.md", "- Pin the runner\n- Vent the kiln\n")
    project.write("docs/lessons/mine.md", "---\nsensitivity: PRIVATE\n---\n- My kiln is rented\n")
    assert sorted(listed(project, "--about", "kilns")) == ["My kiln is rented", "Vent the kiln"]
    piped = project.piped("lessons")
    assert ("rented" in piped.output, "1 lesson" in piped.stderr) == (False, True)


NEWEST_FIRST = (
    "## 2026-02-02: B\n\n**Lesson:** b\n\n## 2026-02-01: A\n\n**Lesson:** a\n\n## Archive\n\n### 2025-01-01: Z\n\nz\n"
)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (NEWEST_FIRST, "## 2026-03-04: Vent it\n\n**Lesson:** Vent it\n\n" + NEWEST_FIRST),
        ("## L-08 · A\n\na b\n\n---\n\n## L-09 · B\n\nc d\n", "{}\n---\n\n## L-10 · Vent it\n\nVent it\n"),
        ("## 2026-02-01\n\n- a\n\n## 2026-02-02\n\n- b\n", "{}\n## 2026-03-04\n\n- Vent it\n"),
        ("## 2026-03-04\n\n- b\n\n## 2026-02-01\n\n- a\n", "## 2026-03-04\n\n- Vent it\n- b\n\n## 2026-02-01\n\n- a\n"),
        ("- [2026-02-01] a\n- [2026-02-02] b\n", "{}- [2026-03-04] Vent it\n"),
        ("## Vents\n\n1. a\n\n## Glaze\n\n1. b\n", "## Vents\n\n1. a\n2. Vent it\n\n## Glaze\n\n1. b\n"),
    ],
)
def test_a_new_lesson_follows_its_file(project, before, after):
    project.write("LESSONS.md", f"# Lessons\n\n{before}")
    project.run("remember", "Vent it", "--yes")
    assert project.read("LESSONS.md") == f"# Lessons\n\n{after.format(before)}"
    assert project.json("remember", "Vent it", "--yes")["changes"] == []


def test_the_newest_lead_and_archived_ones_come_last(project):
    project.write("LESSONS.md", f"# Lessons\n\n{NEWEST_FIRST}")
    assert [each["title"][-1] for each in project.json("lessons")] == ["B", "A", "Z"]


def test_a_heading_is_never_offered_as_a_rule(project):
    project.write("corrections.md", f"# Corrections\n\n## Stale stubs\n\nRegenerate them:\n\n{CODE}\n")
    assert project.json("review") == []
    assert project.json("context")["text"].count("make gen") == 1


def test_a_rule_that_is_wrapped_over_lines_is_promoted_whole(project):
    project.write("corrections.md", "## Stubs\n\n**Rule:** Regenerate the stubs\nbefore every build.\n**Why:** Stale\n")
    assert [each["text"] for each in project.json("review")] == ["Regenerate the stubs before every build."]
