import zipfile

import pytest
from textual import events

from tests.material import pdf
from tests.support import KEY, Folder
from tests.tui.driver import NARROW, in_the_app, opened

SKILL = ".claude/skills/kiln-tutor/SKILL.md"
LESSONS = {
    "Clay": ("Stoneware matures at cone 6", "Forgetting to wedge traps air", "Start each pot from a centred ball"),
    "Glaze": ("Silica is the glass former", "A thick coat breaks into crawls", "Test each recipe on a tile"),
    "Firing": ("Quartz inverts at 573 degrees", "Never open a hot kiln", "Write down every temperature"),
}


@pytest.fixture
def tutor(project):
    project.run("init", "--preset", "tutor", "--yes")
    return project


@pytest.fixture
def course(tmp_path):
    return Folder(tmp_path / "course")


async def choose(person, path):
    await person.type(str(path))
    await person.press("ctrl+s")


@pytest.mark.slow
@in_the_app
async def test_three_whole_cycles_by_keyboard(project, course, home, now):
    for number, topic in enumerate(LESSONS, 1):
        course.write(f"{number} {topic}/lección ({number}).pdf", pdf(f"All about {topic}"))
        course.write(f"{number} {topic}/brief.md", f"# {topic}\n")
    async with opened(project, NARROW) as person:
        await person.press("j", "enter", "enter")  # the tutor preset
        await person.press("E", "l")
        await choose(person, course.root)
        await person.press("j", "j", "enter")  # add it to the course
        assert person.at == "CourseScreen" and "3 Firing/" in person.screen
        await person.press("g", "j", "enter")
        assert "Load Clay (<1% of the window)" in person.screen
        await person.press("enter", "a", "ctrl+s", "escape")  # load, and tick off the checklist
        for number, lessons in enumerate(LESSONS.values(), 1):
            assert project.names("rag/*.md") == ["rag/brief.md", f"rag/leccion_{number}.md"]

            now.passes(hours=1)
            await person.press("J", "tab", "tab")
            await person.type("\n".join(lessons))
            await person.press("ctrl+s", "enter")

            now.passes(minutes=1)
            await person.press("F")
            assert all(lesson in person.screen for lesson in lessons)
            await person.press("ctrl+s", "ctrl+s")
            assert ("→  " in person.screen) == (number < 3)
            await person.press("enter", "enter", "a", "ctrl+s")
            now.passes(days=1)
        await person.press("K", "Y", "enter", "escape", "3")
        assert "Workspace ✓ current  Claude Code ✓ current  ZIP ✓ current" in person.screen
        await person.press("E", "G")
        assert "6 of 6 done" in person.screen and LESSONS["Firing"][0] in person.screen

    skill = project.read(SKILL)
    for topic, lessons in LESSONS.items():
        assert all(f"- {each}\n" in skill.partition(f"{topic} (")[2].partition("\n### ")[0] for each in lessons)
    assert Folder(home).read("claude/skills/kiln-tutor/SKILL.md") == skill
    assert len(zipfile.ZipFile(project.root / "skill_desktop/kiln-tutor.zip").namelist()) == 4
    assert project.names("rag/*.md") == []


@pytest.mark.slow
@in_the_app
async def test_material_over_its_share_stops_for_files_and_pages_to_be_picked(project, course):
    project.write("STATUS.md")
    course.write("book.pdf", pdf(*["\n".join(["many words " * 7] * 50)] * 30))
    course.write("extra.md")
    course.write("locked.pdf", pdf("Secret", encrypted=True))
    async with opened(project) as person:
        await person.press("l")
        await choose(person, course.root)
        assert "over 10%" in person.screen and "encrypted" in person.screen
        await person.press("p")
        await person.type("2-3\n")
        await person.press("j", "space")
        assert "over 10%" not in person.screen
        await person.press("ctrl+s", "enter")
        assert person.at == "HomeScreen"
    assert project.names("rag/*") == ["rag/book.md"] and project.read("rag/book.md").count("## Page") == 2


@pytest.mark.slow
@in_the_app
async def test_escape_cancels_a_conversion(tutor, course, monkeypatch, tmp_path):
    (program := tmp_path / "python").write_text("#!/bin/sh\nexec sleep 100\n")
    program.chmod(0o755)
    monkeypatch.setattr("sys.executable", str(program))
    async with opened(tutor) as person:
        await person.press("l")
        await person.type(str(course.write("a.pdf", pdf("Slow"))))
        await person.pilot.press("enter")
        await person.sees("Converting")
        await person.press("escape")
        assert person.at == "LoadScreen"
    assert tutor.names("rag/*.md") == []


@pytest.mark.slow
@in_the_app
async def test_clearing_an_undocumented_exercise_offers_to_finish_it_and_typing_survives(tutor, course):
    tutor.run("exercise", "load", course.write("brief.md"), "--yes")
    async with opened(tutor) as person:
        await person.press("x")
        assert "never documented" in person.screen
        await person.press("enter")
        await person.type("Clay shrinks as it dries")
        await person.press("escape")
    async with opened(tutor) as person:
        await person.press("F")
        assert "Clay shrinks as it dries" in person.screen


@pytest.mark.slow
@in_the_app
async def test_a_lesson_is_shown_beside_the_one_that_it_contradicts(tutor, course):
    tutor.run("remember", "The kiln peaks at 1200 degrees", "--to", "skill", "--yes")
    tutor.run("exercise", "load", course.write("brief.md"), "--yes")
    async with opened(tutor) as person:
        await person.press("F")
        await person.type("The kiln peaks at 1240 degrees")
        await person.press("ctrl+s")
        assert "○ skip" in person.screen and "1200 degrees" in person.screen
        await person.press("p", "ctrl+s", "enter", "enter")
    assert "1240" in tutor.read(SKILL) and "1200" not in tutor.read(SKILL)


@pytest.mark.slow
@in_the_app
async def test_finishing_near_the_budget_offers_distilling_and_packs_what_is_left(tutor, course):
    items = "".join(f"- Glaze g{number} melts with flux f{number}\n" for number in range(900))
    tutor.write(SKILL, tutor.read(SKILL).replace("## Topics\n", f"## Topics\n\n### Glazes\n\n{items}"))
    tutor.run("exercise", "load", course.write("brief.md"), "--yes")
    async with opened(tutor) as person:
        await person.press("F")
        await person.type("Clay shrinks as it dries")
        await person.press("ctrl+s", "d")
        assert person.at == "DistilScreen"
        await person.press("ctrl+s", "enter", "ctrl+s", "enter", "enter")
    assert zipfile.ZipFile(tutor.root / "skill_desktop/kiln-tutor.zip").read(
        "kiln-tutor/SKILL.md"
    ).decode() == tutor.read(SKILL)
    assert tutor.read(SKILL).count("\n") <= 700 and "Clay shrinks" in tutor.read(SKILL)


@pytest.mark.slow
@in_the_app
async def test_the_firewall_holds_a_pack_until_each_flag_is_settled(tutor):
    tutor.write(".claude/skills/kiln-tutor/references/a.md", f"Mail ana@example.org, key {KEY}\nThanks, Iñigo\n")
    async with opened(tutor) as person:
        await person.press("K", "p", "ctrl+s")
        assert person.at == "FirewallScreen" and KEY not in person.screen
        await person.press("a", "a")
        assert "only be redacted" in person.told
        await person.press("n")
        await person.type("Inigo")
        await person.press("ctrl+s", "X", "ctrl+s", "enter")
        assert person.at == "SkillScreen"
    packed = zipfile.ZipFile(tutor.root / "skill_desktop/kiln-tutor.zip").read("kiln-tutor/references/a.md")
    assert packed == b"Mail ana@example.org, key [redacted]\nThanks, [redacted]\n"


@in_the_app
async def test_an_edit_to_claude_codes_copy_shows_in_the_pane_and_comes_back(tutor, home):
    tutor.run("skill", "sync", "--yes")
    async with opened(tutor) as person:
        Folder(home).write("claude/skills/kiln-tutor/SKILL.md", tutor.read(SKILL) + "- Added there\n")
        await person.sees("Claude Code ! edited")
        await person.press("K", "Y", "enter", "enter")
    assert tutor.read(SKILL).endswith("- Added there\n")


@pytest.mark.slow
@in_the_app
async def test_a_skill_is_started_fed_and_given_safe_names(project, course):
    project.write("STATUS.md")
    async with opened(project) as person:
        await person.press("K", "n")
        await person.type("glaze\n")
        await person.press("enter", "a")
        await choose(person, course.write("cones.pdf", pdf("Cone 6")))
        await person.press("enter")
        project.write(".claude/skills/glaze/references/año.md")
        await person.sees("Check: 1 error")
        await person.press("f", "enter")
        assert "ready to upload" in person.screen
    assert project.names(".claude/skills/glaze/references/*") == [
        f".claude/skills/glaze/references/{name}.md" for name in ("ano", "cones")
    ]


@in_the_app
async def test_an_exercises_files_can_be_reviewed_from_the_upload_checklist(tutor, course):
    tutor.run("exercise", "load", course.write("brief.md", "Call +34 612 345 678\n"), "--yes")
    async with opened(tutor) as person:
        await person.press("t", "p", "x", "ctrl+s", "enter")
    assert tutor.read("rag/brief.md") == "Call [redacted]\n"


@pytest.mark.slow
@in_the_app
async def test_part_of_a_name_finds_a_pdf_two_folders_down_and_a_book_starts_at_its_first_chapter(tutor):
    tutor.write("apuntes/Tema 3/Derivación.pdf", pdf("Chain rule"))
    marks = [("Preface", 1), ("1 Sets", 29), ("2 Matrices", 41)]
    tutor.write("libros/mates/algebra.pdf", pdf(*["Text"] * 50, bookmarks=marks))
    async with opened(tutor, NARROW) as person:
        await person.press("l")
        await person.type("derivacion\n")
        assert "Load Derivación" in person.screen
        await person.press("escape", "escape", "ctrl+u")
        await person.type("algeb\n")
        await person.press("enter", "enter", "escape", "E")
        assert "● 1 Sets" in person.screen and "→ 2 Matrices" in person.screen
        await person.press("space")
        assert "1 Sets" not in person.screen
        await person.press("slash")
        await person.type("matrices\n")
        assert "pages 41-50" in person.screen


async def paste(person, text):
    person.app.post_message(events.Paste(text))
    await person.settle()


@pytest.mark.slow
@in_the_app
async def test_from_one_exercise_to_the_next_takes_one_paste_and_seven_keys(tutor):
    tutor.write("apuntes/hoja 1.pdf", pdf("Sets"))
    tutor.write("apuntes/hoja 2.pdf", pdf("Matrices", None))
    tutor.run("exercise", "next", "--yes")
    tutor.run("exercise", "tick", "--yes")
    changes = len(tutor.json("history"))
    async with opened(tutor, NARROW) as person:
        await paste(person, "¡Claro!\n\n## Conceptos clave\n- Un conjunto no tiene orden\n")
        await person.press("ctrl+s", "enter")
        assert "1 page is flagged: 2" in person.screen and "a scan" in person.screen
        await person.press("ctrl+s", "enter")
        assert len(tutor.json("history")) == changes + 1
        assert "Remove hoja_1.md" in person.screen and "Upload hoja_2.original.pdf" not in person.screen
        await person.press("A")
        assert "Upload hoja_2.original.pdf" in person.screen and "kiln-tutor.zip" in person.screen
        await person.press("a", "ctrl+s")
        assert person.at == "HomeScreen"
    shown = tutor.json("exercise", "show")
    assert (shown["title"], shown["checklist"], shown["originals"][0]["confirmed"]) == ("Hoja 2", [], True)
    assert b"no tiene orden" in zipfile.ZipFile(tutor.root / "skill_desktop/kiln-tutor.zip").read("kiln-tutor/SKILL.md")


@in_the_app
async def test_a_pdf_of_flagged_pages_can_be_done_without(tutor):
    tutor.write("apuntes/hoja.pdf", pdf("Matrices", None))
    tutor.run("exercise", "next", "--yes")
    async with opened(tutor, NARROW) as person:
        await person.press("t", "x")
        assert "hoja.original.pdf" not in person.screen
        await person.press("a", "ctrl+s")
        assert person.at == "HomeScreen" and "to update" not in person.screen


@pytest.mark.slow
@in_the_app
async def test_a_new_lesson_goes_through_the_privacy_check_before_it_is_packed(tutor, course):
    tutor.run("exercise", "load", course.write("brief.md"), "--yes")
    async with opened(tutor) as person:
        await paste(person, "## Key concepts\n- Sheets are handed in to ana@example.org\n")
        await person.press("ctrl+s", "ctrl+s")
        assert person.at == "FirewallScreen"
        await person.press("x", "ctrl+s", "enter", "enter")
        assert person.at == "ChecklistScreen"
    packed = zipfile.ZipFile(tutor.root / "skill_desktop/kiln-tutor.zip")
    text = b"".join(map(packed.read, packed.namelist()))
    assert b"handed in to [redacted]" in text and b"ana@" not in text
