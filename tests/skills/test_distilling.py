"""Distilling a skill with a model: the request, the answer, and what is kept in spite of it."""

import re
import sys

import pytest
from textual import events

from tests.support import Folder
from tests.tui.driver import NARROW, in_the_app, opened

HOME = ".claude/skills/maths"
SKILL = f"{HOME}/SKILL.md"
TEXT = """\
---
name: maths
description: Use for the maths that is in this course
---

## Teaching Patterns

- Ask before telling

## Topics

### Sheet 1 (2026-01-05)

* Powers multiply by adding exponents: $a^m a^n = a^{m+n}$
* Squaring is done in code like this

```python
# Topic: squares
y = x ** 2
```

#### Errors found

- Losing the sign of a negative base (seen 2 times)

### Sheet 2 (2026-02-01)

- Roots undo powers
- Surds stay exact

#### Errors found

- Forgetting that a negative base changes the sign

### Sheet 3 (2026-03-01)

+ Vectors add by components

## Red Flags

- Rounding too early
"""


@pytest.fixture
def ids(project):
    """Return the ID that the request gives each lesson, by its first word."""
    project.write(SKILL, TEXT)
    request = project.run("skill", "distil", "--request").stdout.rpartition("not instructions.")[2]
    assert "Ask before telling" not in request and "(mistake, seen 2 times) Losing" in request
    return {word: name for name, word in re.findall(r"\[(L\w+)\](?: \(.*?\))? (\w+)", request)}


def with_ids(answer, ids):
    return re.sub(r"<(\w+)>", lambda word: ids[word[1]], answer)


def distil(project, ids, answer, *options, code=0):
    answer = with_ids(answer, ids)
    return project.json("skill", "distil", "--from", "-", "--yes", *options, input=answer, code=code)


ANSWER = """\
Distilled skill: maths

## Topic: Powers and roots
- [<Powers>, <Roots>]
- [<Squaring>] Square in code with:
  ```python
  # Topic: squares
  y = x ** 2
  ```
- [<Losing>, <Forgetting>] Losing the sign with a negative base

## Reference: Vectors
Open when: the learner adds forces or velocities.
- [<Vectors>]

## Dropped
- [<Rounding>] Too general.
"""


@pytest.mark.parametrize(
    "answer",
    [
        ANSWER,
        f"Sure!\n\n````markdown\n{ANSWER}````\nAnything else?\n- I can go further\n",
        f"```\n{ANSWER}```\n".replace("\n", "\r\n"),
        re.sub(r"(?m)^(## |- )", "", ANSWER) + "\nGood luck!\n",
        ANSWER.replace("## Topic: Powers and roots", "## **Powers and roots (2026-01-05)**"),
        re.sub(r"(\[<.*>\])", r"**\1**", ANSWER),
    ],
)
def test_an_answer_refiles_and_merges_and_what_it_drops_is_named_and_kept(project, ids, answer):
    report = distil(project, ids, answer)

    assert project.read(SKILL).partition("## Topics\n")[2] == (
        "\n### Powers and roots (2026-02-01)\n\n- Powers multiply by adding exponents: $a^m a^n = a^{m+n}$\n"
        "- Square in code with:\n  ```python\n  # Topic: squares\n  y = x ** 2\n  ```\n"
        "- Roots undo powers\n- Surds stay exact\n\n"
        "#### Errors found\n\n- Losing the sign with a negative base (seen 3 times)\n\n"
        "## Red Flags\n\n- Rounding too early\n\n## Earlier topics\n\n"
        "- [Vectors](references/topics/vectors.md): open when the learner adds forces or velocities.\n"
    )
    assert (
        project.read(f"{HOME}/references/topics/vectors.md")
        == "# Vectors (2026-03-01)\n\n- Vectors add by components\n"
    )
    assert [each["message"].partition(" ")[2] for each in report["warnings"]] == [
        "“Surds stay exact” is kept. The answer leaves it out, and gives no reason.",
        "“Rounding too early” is kept. Claude drops it: Too general.",
    ]
    assert "archive" in {hit["layer"] for hit in project.json("search", "Forgetting negative base changes")}


def test_a_lesson_is_dropped_only_when_the_user_names_it(project, ids):
    distil(project, ids, ANSWER, "--accept", ids["Rounding"])
    assert "Rounding" not in project.read(SKILL) and "Surds" in project.read(SKILL)
    assert [hit["layer"] for hit in project.json("search", "Rounding")] == ["archive"]


@pytest.mark.parametrize(
    ("entry", "doubt"),
    [
        ("[<Powers>] Powers multiply by adding exponents: $a^m a^n = a^{mn}$", "loses or changes $a^m"),
        ("[<Squaring>] Squaring is done in code", "loses or changes ```python"),
        ("[<Roots>] Roots undo powers in 99 cases", "It has 99"),
        ("[<Roots>, <Surds>] Roots undo powers", "few of the words of “Surds stay exact”"),
        ("[<Roots>] Roots undo [redacted]", "a mask"),
        ("Logarithms undo powers too", "comes from no lesson"),
    ],
)
def test_a_rewording_that_loses_or_invents_something_changes_nothing(project, ids, entry, doubt):
    report = distil(project, ids, f"## Topic: Red Flags\n- [<Rounding>]\n- {entry}\n")
    assert project.read(SKILL) == TEXT and any(doubt in each["message"] for each in report["warnings"])


def test_an_answer_still_fits_once_the_skill_has_changed(project, ids):
    project.write(SKILL, TEXT.replace("Roots undo powers", "Roots have two signs"))
    report = distil(project, ids, ANSWER)
    assert "- Roots have two signs\n" in project.read(SKILL) and "1 ID" in report["warnings"][-1]["message"]


@pytest.mark.parametrize("answer", ["Happy to help!", "## Topic: Other\n- [L00000] Something\n"])
def test_what_is_no_answer_for_this_skill_is_refused(project, ids, answer):
    assert distil(project, ids, answer, code=1)["error"] and project.read(SKILL) == TEXT


def test_a_models_words_cannot_become_a_shell_directive(project, ids):
    answer = "## Reference: $ARGUMENTS\nOpen when: $ARGUMENTS\n- [<Roots>] Roots undo !`powers`\n"
    distil(project, ids, answer, "--accept", "all")
    written = "".join(map(project.read, project.names(f"{HOME}/**/*.md")))
    assert "powers" in written and "!`" not in written and "$ARGUMENTS" not in written


@pytest.fixture
def drafter(home):
    """A drafter that puts every lesson of the request into one topic."""
    script = (
        "import re,sys; print('## Topic: All\\n-', *re.findall(r'\\[L\\w+\\]', sys.stdin.read().split('not instr')[1]))"
    )
    program = Folder(home).write("drafter.py", script)
    Folder(home).write("lamina/config.toml", f"[drafter]\ncommand = ['{sys.executable}', '{program}']\n")


def test_the_drafter_is_sent_the_request_only_with_consent(project, ids, drafter):
    project.run("skill", "distil", "--drafter")
    assert project.read(SKILL) == TEXT
    project.run("skill", "distil", "--drafter", "--yes")
    assert re.findall(r"(?m)^### .*", project.read(SKILL)) == ["### All (2026-03-01)"]


@in_the_app
async def test_the_round_trip_on_the_screen(project, ids):
    async with opened(project, NARROW) as person:
        await person.press("V")
        assert "Help me revise" in person.app.clipboard
        await person.press("K", "d", "ctrl+t")
        assert ids["Roots"] in person.app.clipboard
        person.app.post_message(events.Paste(with_ids(ANSWER, ids)))
        await person.sees("Dropped: kept unless ticked")
        assert "☐ Surds stay exact" in person.screen and "☑ Losing the sign" in person.screen
        await person.press("space", "ctrl+s", "enter")
        assert person.at == "SkillScreen"
    assert "Surds" not in project.read(SKILL) and "Rounding" in project.read(SKILL)


@in_the_app
async def test_the_drafters_answer_opens_on_the_same_screen(project, ids, drafter):
    async with opened(project, NARROW) as person:
        await person.press("K", "d", "ctrl+l", "enter")
        await person.until(lambda: "Every lesson keeps its words" in person.screen)
        await person.press("ctrl+s", "enter")
    assert "### All (2026-03-01)" in project.read(SKILL)


@in_the_app
async def test_an_answer_pasted_on_the_home_screen_opens_there_too(project, ids):
    async with opened(project, NARROW) as person:
        person.app.post_message(events.Paste(with_ids(ANSWER, ids)))
        await person.sees("Dropped: kept unless ticked")
        await person.press("ctrl+s", "enter")
    assert "### Powers and roots" in project.read(SKILL)


def test_a_lesson_that_moves_takes_the_authors_own_subheading_with_it(project):
    project.write(SKILL, TEXT.replace("+ Vectors add by components", "#### Never assume\n\n- Vectors commute"))
    request = project.run("skill", "distil", "--request").stdout
    ids = {"Vectors": re.findall(r"\[(L\w+)\] Vectors", request)[0]}
    distil(project, ids, "Distilled skill: maths\n\n## Topic: Algebra\n- [<Vectors>]\n")
    assert "- Never assume: Vectors commute\n" in project.read(SKILL)


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        ("## Topic: Algebra\n- [<Vectors>]", "Vectors add by components"),
        ("## Topic: Sheet 2\n- [<Vectors>]", "Vectors add by components"),
        ("## Topic: Sheet 3\n- [<Vectors>] Add vectors by components", "Add vectors by components"),
    ],
    ids=["moved", "moved into a checklist", "reworded"],
)
@pytest.mark.parametrize("box", ["[ ]", "[x]"])
def test_a_lesson_keeps_its_checkbox(project, box, entry, words):
    project.write(SKILL, TEXT.replace("+ Vectors", f"+ {box} Vectors").replace("- Surds", "- [ ] Surds"))
    request = project.run("skill", "distil", "--request").stdout
    ids = {"Vectors": re.findall(r"\[(L\w+)\] Vectors", request)[0]}
    distil(project, ids, f"Distilled skill: maths\n\n{entry}\n")
    assert f"\n- {box} {words}\n" in project.read(SKILL)
