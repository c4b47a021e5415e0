import pytest

from tests.studying import study
from tests.support import Folder
from tests.transcripts import Talk

SKILL = ".claude/skills/kiln-tutor/SKILL.md"
TOPIC = ".claude/skills/kiln-tutor/references/sessions/Topic_Recursion.md"
CONCEPT, ERROR, PATTERN = (
    "Each call has its own variables",
    "Forgetting to return gives None",
    "Write the base case first",
)
SUMMARY = f"## Key concepts\n- {CONCEPT}\n## Errors found\n- {ERROR}\n## Patterns learned\n- {PATTERN}\n"


@pytest.fixture
def course(tmp_path):
    return Folder(tmp_path / "course")


@pytest.fixture
def learner(project, course):
    project.run("init", "--preset", "tutor", "--yes")
    project.run("exercise", "load", course.write("brief.md", "# Recursion\n\nFlatten a zebra.\n"), "--yes")
    return project


def finish(project, summary=SUMMARY, *options, code=0):
    return project.json("exercise", "finish", "--from", "-", "--yes", *options, input=summary, code=code)


def under(project, title, name=SKILL):
    return project.read(name).partition(f"# {title}")[2].partition("\n")[2].partition("\n#")[0]


def test_the_summary_is_drafted_from_the_exercises_own_journal_and_sessions(project, course, now):
    project.wrap("## Learned\n- Glazes need sieving\n")
    now.passes(days=1)
    project.run("exercise", "load", course.write("brief.md", "# Recursion\n"), "--yes")
    project.wrap(f"## Learned\n- {CONCEPT}\n- {ERROR}\n- {PATTERN}\n- I prefer dark themes\n")
    Talk(project).user("Why is it slow?").claude("[LEARN] Python: A slice copies the list")

    assert project.json("exercise", "finish", "--dry-run")["summary"] == {
        "concepts": [CONCEPT, "A slice copies the list"],
        "errors": [ERROR],
        "patterns": [PATTERN],
    }


def test_each_lesson_goes_under_its_topic_and_the_summary_to_the_references(learner):
    before = learner.state()
    finish(learner)

    for title, text in (("Recursion", CONCEPT), ("Errors found", ERROR), ("Patterns learned", PATTERN)):
        assert f"- {text}\n" in under(learner, title)
    assert under(learner, "Errors found", TOPIC) == f"\n- {ERROR}\n"
    assert "references/sessions/" in under(learner, "Resources")
    assert learner.json("exercise", "show")["stage"] == "clear"
    learner.run("undo", "--yes")
    assert learner.state() == before


def test_a_repeat_merges_and_only_a_person_settles_a_contradiction(learner):
    finish(learner, f"{SUMMARY}## Key concepts\n- The recursion limit is 1000\n")
    again = "## Key concepts\n- each call has its own variables.\n- The recursion limit is 3000\n"

    assert [each["choice"] for each in finish(learner, again)["lessons"]] == ["merge", "skip"]
    assert under(learner, "Recursion") == f"\n- {CONCEPT}\n- The recursion limit is 1000\n"
    finish(learner, again, "--supersede")
    assert under(learner, "Recursion") == f"\n- {CONCEPT}\n- The recursion limit is 3000\n"


def test_finishing_again_rewrites_the_summary_and_archives_what_it_drops(learner):
    finish(learner)
    finish(learner, "## Key concepts\n- Stacks are finite\n")
    assert learner.names(".claude/skills/**/sessions/*") == [TOPIC]
    assert "archive" in {hit["layer"] for hit in learner.json("search", ERROR)}


@pytest.mark.parametrize(
    "summary", ["Just words", f"An overview.\n\n{SUMMARY}", "## Key concepts\n", f"{SUMMARY}## Diary\n- It rained\n"]
)
def test_a_summary_that_would_lose_text_is_refused(learner, summary):
    assert "Key concepts" in finish(learner, summary, code=1)["error"]


def test_a_lesson_cannot_become_a_shell_directive(learner):
    finish(learner, "## Key concepts\n- Never paste !`rm -rf x` with $ARGUMENTS\n")
    assert "!`" not in learner.read(SKILL) and "$ARGUMENTS" not in learner.read(SKILL)


def test_clearing_warns_only_if_the_exercise_was_never_documented(learner):
    assert "never documented" in learner.json("exercise", "clear", "--dry-run")["warnings"][0]["message"]
    finish(learner)
    assert learner.json("exercise", "clear", "--yes")["warnings"] == []


def test_the_history_tells_what_each_exercise_added(learner):
    finish(learner, SUMMARY, "--clear")
    (past,) = learner.json("exercise", "history")
    assert (past["title"], past["added"], past["summary"]) == ("Recursion", [CONCEPT, ERROR, PATTERN], TOPIC)
    assert past["skill_lines"] == learner.read(SKILL).count("\n") and past["tokens"] > 0
    assert f"+ {ERROR}" in learner.run("exercise", "history").stdout


def test_a_spanish_skill_gets_spanish_headings_and_folders(project, course):
    project.run("init", "--preset", "tutor", "--language", "es", "--yes")
    project.write(".claude/skills/kiln-tutor/referencias/tema.md")
    project.run("exercise", "load", course.write("enunciado.md", "# ¿Qué es la recursión?\n"), "--yes")

    finish(
        project, "## Conceptos clave\n- Cada llamada tiene sus variables\n## Errores encontrados\n- Olvidar el return\n"
    )

    assert "Olvidar" in under(project, "Errores encontrados") and "llamada" in under(project, "¿Qué es la recursión?")
    assert "## Conceptos clave" in project.read(
        ".claude/skills/kiln-tutor/referencias/sesiones/Tema_Que_es_la_recursion.md"
    )


def test_clearing_offers_the_next_in_the_queue_and_undo_puts_it_back(learner, course):
    for name in ("week 10", "week 2"):
        course.write(f"later/{name}/notes.md")
    learner.run("exercise", "queue", course.root / "later", "--each", "--yes")

    def waiting():
        return [each["title"] for each in learner.json("exercise", "show")["queue"]]

    assert "Next: Week 2" in learner.run("exercise", "clear", "--yes").stderr
    learner.run("exercise", "next", "--yes")
    assert (learner.json("exercise", "show")["title"], waiting()) == ("Week 2", ["Week 10"])
    learner.run("undo", "--yes")
    assert waiting() == ["Week 2", "Week 10"]
    learner.run("exercise", "unqueue", "1", "--yes")
    assert waiting() == ["Week 10"]
    assert str(course.root) not in "".join(map(learner.read, learner.names()))


@pytest.mark.slow
def test_exercise_after_exercise_the_skill_stays_small_and_nothing_is_lost(project, course):
    project.write(".lamina/config.toml", "[budgets]\nskill_lines = 150\n")
    outcome = study(project, course, 16)
    assert (outcome.in_the_rag, outcome.lost, outcome.not_found) == ([outcome.last], [], [])
    assert outcome.longest_skill <= 150 < outcome.accepted
    assert (outcome.miscounted, outcome.in_the_context) == ([], [outcome.last])


def test_lessons_that_differ_only_in_their_code_are_each_added(learner):
    lessons = [f"- `{code}` makes an empty container\n" for code in ("[]", "{}")] + [
        f"- Slice with `xs[{part}]`\n" for part in ("1:", ":1")
    ]
    finish(learner, "## Key concepts\n" + "".join(lessons))
    assert under(learner, "Recursion") == "\n" + "".join(lessons)


def test_a_lesson_that_adds_nothing_is_merged_with_its_twin_and_says_so(learner):
    report = finish(learner, "## Key concepts\n- Close each topic by having them explain it\n")
    assert [(each["section"], each["choice"]) for each in report["lessons"]] == [("Recursion", "merge")]
    assert "is not added" in report["warnings"][0]["message"]


def test_loading_again_does_not_bring_back_what_was_redacted(project, course):
    course.write("notes.md", "Ask ana@example.org\n")
    project.run("exercise", "load", course.root, "--yes")
    project.run("exercise", "review", "--redact", "all", "--yes")
    assert project.json("exercise", "load", course.root, "--yes")["changes"] == []
