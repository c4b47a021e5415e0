"""Lessons that only their text shows to be such, and the user's own word on what one lesson is."""

import pytest

from lamina.core.layers.choices import lesson_counts, what_was_found
from lamina.core.layers.lessons.reading import lessons
from lamina.core.workspace.config import LessonUnit

MIXED = (
    "# Lessons\n\n## Kiln\n\n### Heat\n\nGo slowly at first.\n\n- Preheat\n- Vent\n\n"
    "### Cones\n\nKeep them dry.\n\n```\nshelf 2\n```\n\n## Glaze\n\n- Sieve it\n"
)
POINTS = "".join(f"- **Always check part {n} before a firing.** It fails.\n" for n in range(3))


def titles(project):
    return [lesson.title for lesson in lessons(project.memory)]


def faults(count):
    return "".join(f"## Relay {n}\n\n**Symptom:** it hums\n\n**Fix:** replace it\n\n" for n in range(count))


@pytest.mark.parametrize(
    ("unit", "expected"),
    [
        ("h2", ["Kiln", "Glaze"]),
        ("h3", ["Heat", "Cones"]),
        ("items", ["Preheat", "Vent", "Sieve it"]),
        ("paragraphs", ["Go slowly at first.", "Keep them dry."]),
        ("file", ["Lessons"]),
    ],
)
def test_the_user_says_what_a_lesson_is_and_can_take_that_back(project, unit, expected):
    project.write("LESSONS.md", MIXED)
    guessed = titles(project)
    assert lesson_counts(project.memory, project.root / "LESSONS.md")[LessonUnit(unit)] == len(expected)

    project.json("found", "LESSONS.md", "--lessons", unit, "--yes")
    assert (titles(project), project.read("LESSONS.md")) == (expected, MIXED)
    project.json("found", "LESSONS.md", "--lessons", "auto", "--yes")
    assert titles(project) == guessed


def test_a_new_lesson_is_written_in_the_chosen_unit(project):
    project.write("LESSONS.md", "# Lessons\n\n## Kiln\n\n- Preheat\n- Vent\n\n## Glaze\n\n- Sieve\n- Stir\n")
    project.write(".lamina/config.toml", '[lessons]\n"LESSONS.md" = "h2"\n')
    project.wrap("## Learned\n- Wear gloves")
    assert titles(project) == ["Kiln", "Glaze", "Wear gloves"]


def test_in_the_rules_a_unit_cuts_only_the_section_on_lessons(project):
    project.write("CLAUDE.md", "# Kiln\n\n## Style\n\n- Use tabs\n\n## Gotchas\n\n### Heat\n\n- Preheat\n- Vent\n")
    project.write(".lamina/config.toml", '[lessons]\n"CLAUDE.md" = "h3"\n')
    assert titles(project) == ["Heat"]


def test_an_unknown_unit_is_reported(project):
    project.write(".lamina/config.toml", '[lessons]\n"LESSONS.md" = "rows"\n')
    assert "lessons.LESSONS.md must be one of" in project.memory.notices()[0].message


def test_a_file_with_several_lessons_keeps_its_own_row_in_a_full_folder(project):
    for name in "abcd":
        project.write(f"docs/lessons/{name}.md", f"# Shelf {name} warps when it is wet\n\nDry it.\n")
    project.write("docs/lessons/gotchas.md", "- Preheat\n- Vent\n")
    assert [each.name for each in what_was_found(project.memory)] == ["docs/lessons/", "docs/lessons/gotchas.md"]


@pytest.mark.parametrize(
    ("name", "text", "count"),
    [
        (".claude/oddities.md", faults(3), 3),
        ("docs/memory/LIMITS.md", "# Limits\n\n## Size\n\n- 40 litres\n\n## Hazards\n\n- The lid sticks\n", 1),
        ("docs/oddities.md", faults(3), 0),
        (".claude/oddities.md", faults(2), 0),
        (".claude/oddities.md", faults(3) + "".join(f"## Shelf {n}\n\nIt is flat.\n\n" for n in range(12)), 0),
        ("STATUS.md", f"# Status\n\n{faults(3)}", 0),
        ("tasks/retrospective.md", f"# Spring\n\n## The work\n\n- Built a kiln\n\n## In hindsight\n\n{POINTS}", 3),
    ],
)
def test_an_agents_page_of_any_name_holds_lessons_if_its_text_shows_them(project, name, text, count):
    project.write(name, text)
    assert len(titles(project)) == count


def test_an_entry_with_a_list_of_titled_points_is_cut_into_those(project):
    entry = f"## 2025-03-01 First firing\n\n### Context\n\nWe fired the new kiln for the first time.\n\n### Rules\n\n{POINTS}"
    project.write("LESSONS.md", f"# Lessons\n\n{entry}")
    assert titles(project) == [f"Always check part {n} before a firing. It fails." for n in range(3)]


def test_a_folder_of_lessons_inside_claudes_memory_holds_lessons(project):
    project.write(
        ".claude/memory/lessons/patterns.md", "# Patterns\n\n- **Dry the shelf**: a wet one warps in the kiln.\n"
    )
    assert [each["title"] for each in project.json("lessons")] == ["Dry the shelf: a wet one warps in the kiln."]
