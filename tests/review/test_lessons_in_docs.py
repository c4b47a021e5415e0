"""Lessons in Markdown that is not memory: listed where the owner has titled them so, and otherwise left alone."""

import pytest

from lamina.core.layers.lessons.reading import lessons, listed_lessons

ITEMS = "- The relay sticks below 5 °C\n- Vent the kiln before opening it\n"
TITLES = ["The relay sticks below 5 °C", "Vent the kiln before opening it"]


def listed(project):
    return [each.title for each in listed_lessons(project.memory)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("README.md", f"# Kiln\n\n## Install\n\n- Run make\n\n## Gotchas\n\n{ITEMS}\n## Licence\n\n- MIT\n"),
        ("design/burner.md", f"# Burner\n\n## Stage 2\n\n### Lessons learned from the first firing\n\n{ITEMS}"),
        ("design/horno.md", f"# Horno\n\n## Lecciones aprendidas\n\n{ITEMS}"),
        ("apps/kiln/firmware/docs/gotchas.md", f"# Firmware\n\n{ITEMS}"),
        (".claude/agents/shared/pitfalls.md", f"# Known pitfalls — read first\n\n{ITEMS}"),
    ],
)
def test_what_is_titled_as_lessons_is_listed_but_does_not_become_memory(project, name, text):
    project.write(name, text)
    assert listed(project) == TITLES
    assert not project.memory.has(name)
    assert lessons(project.memory) == []


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("README.md", "Troubleshooting"),
        ("README.md", "Common mistakes"),
        ("design/rivals.md", "Lessons to borrow"),
        ("design/burner.md", "Step 6: tidy up, record learnings, open a PR"),
        ("templates/module.md", "Gotchas"),
        (".claude/agents/crafts/potter.md", "Gotchas"),
        ("course/week-1.md", "What we learned"),
    ],
)
def test_a_guide_a_prompt_or_a_course_has_no_lessons(project, name, title):
    project.write(name, f"# Kiln\n\n## {title}\n\n{ITEMS}")
    assert listed(project) == []


def test_a_doc_is_read_again_once_it_changes(project):
    project.write("README.md", "# Kiln\n\nIt fires pots.\n")
    assert listed(project) == []
    project.write("README.md", "# Kiln\n\nIt fires pots.\n\nLesson: vent it first\n")
    assert listed(project) == ["Lesson: vent it first"]


def test_a_new_lesson_never_goes_into_a_doc(project):
    project.write("README.md", text := f"# Kiln\n\n## Lessons learned\n\n{ITEMS}")
    project.wrap("## Learned\n- Wear gloves")
    assert project.read("README.md") == text
    assert listed(project) == ["Wear gloves", *TITLES]
