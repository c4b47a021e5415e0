"""A skill by topic: where lessons go, counting mistakes, moving topics out, and revising."""

import json

import pytest

from lamina.core.layers.summary import SummaryPart
from lamina.core.skills.wording import exact_words, with_times, without_times
from lamina.tui.exercises.finish_lessons import LessonsScreen
from tests.support import KEY, Folder, tagged
from tests.tui.driver import NARROW, in_the_app, opened

HEADER = "---\nname: maths\ndescription: Use for the maths that is in this course\n---\n\n# Maths\n\n"
HOME = ".claude/skills/maths"
SKILL = f"{HOME}/SKILL.md"
SIGN = "Dropping the sign when moving a term across"


@pytest.fixture
def finish(project, tmp_path, now):
    """Return a function that loads, finishes and clears one exercise, a day after the last."""
    project.write(SKILL, f"{HEADER}## Resources\n")

    def finish(title, summary, *options):
        now.passes(days=1)
        project.run("exercise", "load", Folder(tmp_path / "course").write("brief.md", f"# {title}\n"), "--yes")
        return project.json("exercise", "finish", "--from", "-", "--yes", *(options or ["--clear"]), input=summary)

    return finish


def budget(project, lines):
    project.write(".lamina/config.toml", f"[budgets]\nskill_lines = {lines}\n")


def everything(project):
    return "".join(map(project.read, [SKILL, *project.names(f"{HOME}/references/topics/*")]))


def test_the_same_mistake_in_two_topics_is_one_line_counted_twice(project, finish):
    finish("Equations", f"## Errors found\n- {SIGN}\n")
    finish("Inequalities", f"## Errors found\n- {SIGN.lower()}.\n", "--yes")
    # Finishing the same exercise again is not making the mistake again.
    project.run("exercise", "finish", "--from", "-", "--yes", input=f"## Errors found\n- {SIGN}\n")
    assert f"- {SIGN} (seen 2 times)\n" in project.read(SKILL) and project.read(SKILL).lower().count("dropping") == 1


def test_a_mistake_that_has_moved_to_a_reference_comes_back_counted(project, finish):
    finish("Equations", f"## Key concepts\n- Do the same to both sides\n## Errors found\n- {SIGN}\n")
    budget(project, 20)
    project.run("skill", "distil", "--yes")
    assert SIGN not in project.read(SKILL)
    budget(project, 100)

    finish("Inequalities", f"## Errors found\n- {SIGN}\n")

    assert everything(project).count(SIGN) == 1 and f"- {SIGN} (seen 2 times)\n" in project.read(SKILL)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Writing 10⁶ for a million", "Writing 106 for a million"),
        ("Using $x^2$ here", "Using $x_2$ here"),
        ("Taking f'(x) for the area", "Taking f(x) for the area"),
        ("Using x̄ for the mean", "Using x for the mean"),
        ("Inverting A first", "Inverting a first"),
        ("Escribir hablo en pasado", "Escribir habló en pasado"),
        ("Computing 2*3*4", "Computing 234"),
        ("Rounding to 1.5", "Rounding to 1, 5"),
        ("Like so\n```\nif a:\n    b\nc\n```", "Like so\n```\nif a:\n    b\n    c\n```"),
    ],
)
def test_lessons_that_differ_in_a_sign_are_not_the_same(one, other):
    assert exact_words(one) != exact_words(other)
    assert exact_words(f"**Note**: {one}") == exact_words(f"note  {one}")


@pytest.mark.parametrize("text", ["Off by one", "Like this:\n\n```\nx\n```", "| a |\n|---|", "Two\nlines\n- nested"])
def test_a_count_can_be_read_back_from_any_lesson(text):
    assert without_times(with_times(with_times(text, 2, "en"), 3, "es")) == (text, 3)


@in_the_app
async def test_a_similar_mistake_is_added_unless_one_key_counts_it(project, finish):
    finish("Equations", f"## Errors found\n- {SIGN}\n")
    again = "Dropping the minus sign when a term is moved across"
    report = finish("Inequalities", f"## Errors found\n- {again}\n", "--dry-run")
    assert [each["choice"] for each in report["lessons"]] == ["add"]

    async with opened(project, NARROW) as person:
        person.app.push_screen(LessonsScreen({SummaryPart.ERRORS: [again]}, {}))
        await person.until(lambda: "m counts it" in person.screen)
        await person.press("m")
        assert "seen ×2" in person.screen
        await person.press("ctrl+s", "enter", "enter")
    assert f"- {SIGN} (seen 2 times)\n" in project.read(SKILL) and again not in project.read(SKILL)


def test_a_skill_in_three_sections_gains_topics_and_its_old_mistakes_are_counted(project, finish):
    old = f"{HEADER}## Core Knowledge\n\n- Zero has no inverse\n\n```\n1 / 0\n```\n\n## Red Flags\n\n1. {SIGN}\n"
    project.write(SKILL, f"{old}\n---\n\n*Last updated: long ago*\n".replace("\n", "\r\n"))

    finish("Limits", f"## Key concepts\n- A limit need not be reached\n## Errors found\n- {SIGN}\n")

    text = (project.root / SKILL).read_bytes().decode()
    assert text.count("\n") == text.count("\r\n") and text.endswith("*Last updated: long ago*\r\n")
    assert "1 / 0\r\n```\r\n\r\n### Limits (" in text and f"1. {SIGN} (seen 2 times)\r\n" in text


def test_lessons_in_the_three_sections_move_out_with_the_exercise_that_gave_them(project):
    taught = {name: [f"{name} fact {word}" for word in ("one", "two", "three", "four")] for name in ("Sets", "Maps")}
    past = [
        {"title": name, "shelf": name, "loaded": f"2026-01-0{day}", "cleared": f"2026-01-0{day}", "added": texts}
        for day, (name, texts) in enumerate(taught.items(), 1)
    ]
    project.write(".lamina/exercise.json", json.dumps({"archived": past}))
    concepts, errors = (
        "".join(f"- {t}\n" for texts in taught.values() for t in texts[part]) for part in (slice(3), slice(3, 4))
    )
    project.write(SKILL, f"{HEADER}## Core Knowledge\n\n- By hand\n{concepts}\n## Red Flags\n\n{errors}")
    budget(project, 28)

    project.run("skill", "distil", "--yes")

    assert project.read(f"{HOME}/references/topics/sets.md") == (
        "# Sets (2026-01-01)\n\n## Key concepts\n\n- Sets fact one\n- Sets fact two\n- Sets fact three\n\n"
        "## Errors found\n\n- Sets fact four\n"
    )
    assert "- By hand\n" in project.read(SKILL)


def test_whole_topics_move_oldest_first_behind_a_line_that_says_when_to_open_them(project):
    filler = "".join(f"- Rule {number} of the ratio test\n" for number in range(30))
    series = f"- **Convergence** is about the tail\n{filler}\n#### Errors found\n\n- See [this](references/tests.md)\n"
    project.write(
        SKILL, f"{HEADER}## Topics\n\n### Limits (2026-02-02)\n\n{filler}\n### Series (2026-01-05)\n\n{series}"
    )
    budget(project, 80)
    before = project.state()

    project.run("skill", "distil", "--yes")

    assert project.read(SKILL).startswith(
        f"{HEADER}## Topics\n\n### Limits (2026-02-02)\n\n{filler}\n## Earlier topics\n\n"
        "- [Series](references/topics/series.md): open when the work is about Series (Convergence, "
    )
    moved = series.replace("####", "##").replace("references/", "../")
    assert project.read(f"{HOME}/references/topics/series.md") == f"# Series (2026-01-05)\n\n{moved}"
    assert project.json("skill", "distil", "--yes")["changes"] == []
    project.run("undo", "--yes")
    assert project.state() == before


def test_an_authors_own_sections_move_if_they_must_and_keep_their_place(project):
    steps = "".join(f"{number}. Step {number}\n" for number in range(1, 40))
    project.write(
        SKILL, f"{HEADER}## When to Use\n\n{steps}\n## Marking\n\n{steps}\n## Topics\n\n### Sets\n\n- Unordered\n"
    )
    budget(project, 90)
    project.run("skill", "distil", "--yes")
    assert "- Unordered" in project.read(SKILL)
    assert f"{steps}\n## Marking\n\n- [Marking](references/topics/marking.md): open when " in project.read(SKILL)
    assert project.read(f"{HOME}/references/topics/marking.md") == f"# Marking\n\n{steps}"


def test_finishing_makes_room_by_itself_and_keeps_the_new_topic(project, finish):
    budget(project, 40)
    for title in ("Sets", "Maps", "Rings"):
        report = finish(title, "## Key concepts\n" + "".join(f"- {title} {word * 5}\n" for word in "bcdfghjk"))
    assert "2 topics move" in report["warnings"][0]["message"]
    assert "- Rings kkkkk" in project.read(SKILL) and everything(project).count("kkkkk\n") == 3


def test_a_spanish_skill_is_written_in_spanish_whatever_the_project_speaks(project, finish):
    project.write(SKILL, "---\nname: maths\ndescription: Tutor de las matemáticas del curso, para los repasos\n---\n")
    for title in ("Límites", "Series"):
        finish(title, "## Key concepts\n- El límite no se alcanza\n## Errors found\n- Olvidar el signo\n")
    assert "## Temas\n" in project.read(SKILL) and "- Olvidar el signo (visto 2 veces)\n" in project.read(SKILL)
    budget(project, 20)
    project.run("skill", "distil", "--yes")
    assert "- [Límites](references/temas/limites.md): abrir cuando se trate de Límites" in project.read(SKILL)
    assert "## Los errores que más cometo\n\n- Olvidar el signo (visto 2" in project.run("skill", "revise").stdout


def test_a_promoted_warning_does_not_join_another_topics_mistakes(project, finish):
    finish("Equations", "## Key concepts\n- Do the same to both sides\n")
    project.write(SKILL, project.read(SKILL).replace("## Resources", "#### Mistakes\n\n- Haste\n\n## Resources"))
    project.run("remember", "Never divide by a term that may be zero", "--to", "skill", "--yes")
    assert "- Haste\n\n### General\n\n- Never divide" in project.read(SKILL)


def test_an_accepted_lesson_goes_under_the_topic_of_its_exercise(project, finish, tmp_path):
    finish("Equations", "## Key concepts\n- Do the same to both sides\n")
    project.run("exercise", "load", Folder(tmp_path / "next").write("brief.md", "# Fractions\n"), "--yes")
    project.wrap("## Learned\n- Find a common denominator before adding")
    (candidate,) = project.json("review")
    assert candidate["section"] == "Fractions"

    project.run("review", "accept", candidate["id"], "--yes")

    assert "### Fractions (2026-03-05)\n\n- Find a common denominator before adding\n\n## Resources" in project.read(
        SKILL
    )


def test_the_revision_prompt_has_the_commonest_mistakes_and_the_oldest_topics(project):
    topics = "".join(
        f"### Week {week} (2026-01-{week:02})\n\n- Fact {week}\n\n#### Errors found\n\n- Slip {week}\n\n"
        for week in range(12, 1, -1)
    )
    project.write(SKILL, f"{HEADER}## Topics\n\n{topics}")
    first = f"# Week 1 (2026-01-01)\n\n- Mail ana@example.org {KEY}\n\n## Errors found\n\n- Slip 1 (seen 4 times)\n"
    project.write(f"{HOME}/references/topics/week-1.md", first)
    project.write(f"{HOME}/references/topics/own.md", tagged("PRIVATE", "# Hidden\n\n- My marks\n"))

    prompt = project.json("skill", "revise")["prompt"]

    assert "- Slip 1 (seen 4 times)\n- Slip 12\n" in prompt and "Slip 5" not in prompt
    assert [line[4:10] for line in prompt.splitlines() if line.startswith("###")] == ["Week 1", "Week 2", "Week 3"]
    assert not any(each in prompt for each in (KEY, "ana@", "My marks"))


@pytest.mark.parametrize("arguments", [["revise"], ["distil", "--request"]])
def test_a_restricted_skill_goes_to_no_model(project, arguments):
    project.write(SKILL, f"{HEADER}## Red Flags\n\n- {SIGN}\n".replace("name:", "sensitivity: PRIVATE\nname:"))
    assert SIGN not in project.run("skill", *arguments, code=1).output
