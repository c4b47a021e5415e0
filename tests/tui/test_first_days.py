"""Three people's first days, each led by the line that says what is next."""

import asyncio
import re

import pytest

from lamina.tui.home.next_step import WRAP_UPS_WHILE_NEW
from tests.material import pdf
from tests.support import SESSION
from tests.sync.test_team_pulls import pulled_into_conflict
from tests.transcripts import Talk
from tests.tui.driver import NARROW, PAST_CATCHING_UP, in_the_app, opened
from tests.tui.tour import go_to_confirm, open_the_status_step

pytestmark = pytest.mark.slow

SMALLEST = (60, 20)


def next_key(person):
    return match[1] if (match := re.search(r"^ (?:Next|Ahora): (\S+) ", person.screen, re.MULTILINE)) else None


@pytest.fixture
def book(project):
    """Twelve pages."""
    pages = ("\n".join(f"Page {page} line {line} on firing" for line in range(30)) for page in range(12))
    return project.write("Kilns.pdf", pdf(*pages))


@pytest.fixture
def developer(project, now):
    project.commit("Start the kiln")
    Talk(project).user("Let's use SQLite for the firing logs").claude("Done.")
    now.passes(days=2)
    return project


@pytest.mark.parametrize(
    ("locale", "file", "chosen"),
    [
        ("C.UTF-8", "kiln.py", "Project"),
        ("en_GB.UTF-8", "week 1/Lecture.PDF", "Course"),
        ("es_ES.UTF-8", "kiln.py", "Proyecto"),
        ("es_MX.UTF-8", "Tema.docx", "Curso"),
    ],
)
@in_the_app
async def test_the_set_up_starts_on_the_likeliest_choice(project, monkeypatch, locale, file, chosen):
    monkeypatch.delenv("LANGUAGE")
    monkeypatch.setenv("LC_ALL", locale)
    project.write(file)
    async with opened(project, SMALLEST) as person:
        assert f"▌{chosen} " in person.screen
        assert "…" not in person.screen
        await person.press("escape")
        assert next_key(person) == "i"


@in_the_app
async def test_a_student_is_led_from_an_empty_folder_to_the_first_wrap_up(project, book):
    async with opened(project, NARROW) as person:
        await person.press("enter", "enter")
        assert next_key(person) == "l"
        await person.press("l")
        await person.type("Kilns\n")
        await person.press("enter")
        assert "Paste PROJECT.md into" in person.screen and "Customize > Skills" in person.screen
        await person.press("escape")
        assert "Page 0 line 0" in person.screen

        assert next_key(person) == "c"
        await person.press("c", "escape")
        assert next_key(person) == "w"
        await person.press("w")
        assert "paste Claude's summary" in person.screen
        await person.type("Read the first chapter")
        await person.press("ctrl+s", "ctrl+s", "enter", "escape")
        assert (person.at, next_key(person)) == ("HomeScreen", None)


@in_the_app
async def test_a_book_goes_on_where_the_last_exercise_stopped(project, book):
    project.write(".lamina/config.toml", 'preset = "tutor"\n[budgets]\nwindow_tokens = 12000\n')
    project.run("exercise", "load", book, "--pages", "1-3", "--yes")
    project.run("exercise", "clear", "--yes")
    async with opened(project, SMALLEST) as person:
        await person.press("l")
        await person.type("Kilns\n")
        assert "p picks pages" in " ".join(person.screen.split())
        await person.press("p")
        await person.press("enter")
        assert "over 10%" not in person.screen
        await person.press("ctrl+s", "enter")

    pages = re.findall(r"## Page (\d+)", project.read("rag/Kilns.md"))
    assert pages[:2] == ["4", "5"]
    assert project.json("exercise", "show")["title"] == f"Kilns (4-{pages[-1]})"


@in_the_app
async def test_the_wrap_up_can_go_on_to_finish_the_exercise(demo):
    async with opened(demo) as person:
        await person.press("w", "ctrl+s", "ctrl+s", "j", "enter", "enter")
        assert person.at == "SummaryScreen"
        await person.press("ctrl+s", "ctrl+s", "enter", "enter", "enter")
    assert demo.names("rag/*") == []
    assert demo.names("journal/2026-03-04*")


@pytest.mark.parametrize(("choice", "lands"), [([], "HomeScreen"), (["j"], "SummaryScreen")])
@in_the_app
async def test_a_wrap_up_with_nothing_to_write_is_no_dead_end(project, book, choice, lands):
    project.run("exercise", "load", book, "--yes")
    async with opened(project) as person:
        await person.press("w", "ctrl+s", *choice, "enter")
        assert person.at == lands
        assert ("nothing to wrap up" in person.told) == (lands == "HomeScreen")


@in_the_app
async def test_a_developer_is_led_to_recover_and_connect_and_then_left_in_peace(developer):
    async with opened(developer, NARROW) as person:
        await person.press("enter", "enter")
        assert next_key(person) == "C"
        await person.press("C", "escape")
        assert next_key(person) is None
    async with opened(developer, NARROW) as person:
        assert next_key(person) == "C"
    for number in range(WRAP_UPS_WHILE_NEW):
        developer.wrap(f"## Shipped\n- Step {number}\n")
    async with opened(developer, NARROW) as person:
        assert next_key(person) is None


@in_the_app
async def test_a_connected_developers_day_is_three_keys_and_ends_at_home(developer, now):
    developer.wrap("## Shipped\n- Read the code\n")
    now.passes(minutes=1)
    developer.run("connect", "--yes")
    now.passes(hours=20)
    Talk(developer).user("Carry on").claude("Done.")
    developer.commit("Add the timer")
    now.passes(hours=4)
    async with opened(developer, NARROW) as person:
        assert next_key(person) == "w"
        await person.press("w")
        assert "Filled in from 1 session and 1 commit." in person.screen
        await person.press("ctrl+s")
        assert "✓ Journal  2 Confirm" in person.screen
        await person.press("enter")
        assert (person.at, next_key(person)) == ("HomeScreen", None)
        assert "just wrapped up" in person.screen
        await person.press("u")
        assert len(developer.names("journal/*")) == 1


@in_the_app
async def test_a_lesson_typed_after_going_back_is_still_offered(developer):
    developer.wrap("## Shipped\n- Read the code\n")
    async with opened(developer, NARROW) as person:
        await person.press("w", "A", "ctrl+s", "escape", "tab", "tab")
        await person.type("Correction: never open the kiln while it is hot")
        await person.press("ctrl+s")
        assert "facts/pitfalls.md" in person.screen


@in_the_app
async def test_a_team_is_led_to_trim_its_rules_and_then_to_recover_its_journal(project):
    project.commit("Start the kiln")
    project.write("CLAUDE.md", ("- " + "x" * 347 + "\n") * 120)
    async with opened(project, SMALLEST) as person:
        assert "Next: d trims the rules: 12,000 tokens at every start." in person.screen
        await person.press("d", "escape")
        assert next_key(person) == "B"


@in_the_app
async def test_the_line_about_git_leads_to_its_commands_and_goes_once_they_are_run(project, now):
    member = pulled_into_conflict(project, now, "--no-rebase")
    member.run("doctor", "--fix", "--yes")
    for number in range(9):  # errors, which must not bury the commands
        member.write(f".claude/rules/{number}.md", "@gone.md\n")
    async with opened(member, NARROW) as person:
        await person.sees("shows the git commands")
        await person.press("d")
        assert "git add" in person.screen
    async with opened(member) as person:
        await person.sees("shows the git commands")
        await asyncio.sleep(PAST_CATCHING_UP)
        member.git("commit", "--all", "--no-edit")
        await person.until(lambda: "shows the git commands" not in person.screen)


@in_the_app
async def test_an_untouched_draft_follows_the_facts_and_typing_stays(developer, now):
    developer.wrap("## Shipped\n- Read the code\n")
    now.passes(hours=1)
    developer.commit("Add the timer", "src/timer.py")
    async with opened(developer) as person:
        await person.press("w", "ctrl+s", "escape", "escape", "w")
        assert "Your draft is back" not in person.screen
        await person.type("Swept the floor")
        await person.press("escape")
        developer.git("revert", "--no-edit", "HEAD")
        await person.press("w")
        assert "Your draft is back" in person.screen
        assert "Swept the floor" in person.screen
        assert "timer" not in person.screen


@in_the_app
async def test_one_key_drops_a_step_that_was_finished_in_other_words(project):
    project.wrap(SESSION)
    async with opened(project, NARROW) as person:
        await person.press("w")
        await person.type("Both probes now agree")
        await open_the_status_step(person)
        await person.press("g", "x")
        assert "Move to the item" in person.told
        await person.press("G", "x")
        await go_to_confirm(person)
        await person.press("enter")

    assert "thermocouple" not in project.read("STATUS.md")
    assert "relay" in project.read("STATUS.md")
    assert "thermocouple" in project.read(".lamina/archive/retired/2026-03-status.md")


@in_the_app
async def test_what_is_typed_stays_in_view_in_an_overfull_journal_step(project):
    for number in range(12):
        project.commit(f"窯のタイマーを追加する, and make it survive restart number {number}", f"src/{number}.py")
    async with opened(project, SMALLEST) as person:
        await person.press("escape", "w")
        for word in ("first", "second", "third"):
            await person.type(f"{word} field")
            assert f"{word} field" in person.screen
            await person.press("tab")
        await person.press("shift+tab", "shift+tab", "shift+tab", *["up"] * 24)
        assert "number 0" in person.screen


@in_the_app
async def test_an_exercises_files_are_listed_as_people_count(project, tmp_path):
    for number in (10, 2, 1):
        (tmp_path / f"lecture{number}.md").write_text("text")
    project.run("exercise", "load", *tmp_path.glob("*.md"), "--yes")
    async with opened(project) as person:
        assert re.findall(r"lecture(\d+)\.md", person.screen) == ["1", "2", "10"]


@in_the_app
async def test_a_crowded_header_drops_whole_parts_and_keeps_the_words_of_the_rest(project):
    project.write("STATUS.md", "# Status\n\n- Firing\n")
    project.write("facts/binary.md", b"\0\1\2" * 40)
    project.write(".lamina/inbox/one.md", "---\nwhy: it recurs\n---\nRead the probe twice\n")
    Talk(project).user("Carry on").claude("Done.")
    async with opened(project, SMALLEST) as person:
        assert person.screen.splitlines()[0].split() == ["lamina", "kiln", "r", "1", "proposal", "!", "1", "warning"]
