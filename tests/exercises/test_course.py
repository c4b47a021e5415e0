"""The course: what is done, current and next, finding a part of it, and one change from an exercise to the next."""

import zipfile

import pypdfium2
import pytest

from lamina.core.convert.collect import Piece
from lamina.core.convert.converted import Converted
from lamina.core.convert.page_flags import PageFlag
from lamina.core.exercises.originals import pages_to_copy
from lamina.core.layers.shareable import shareable_files
from lamina.core.privacy.credentials import mask
from tests.material import pdf
from tests.support import KEY, Folder, tagged

SUMMARY = "## Key concepts\n- A set has no order\n"
ZIP = "skill_desktop/kiln-tutor.zip"
BOOKMARKS = [("Cover", 1), ("Preface", 3), ("1 Sets", 29), ("2 Matrices", 41), ("3 Graphs", 55)]


def book(bookmarks=BOOKMARKS):
    return pdf(*(f"Text of leaf {number}" for number in range(1, 61)), bookmarks=bookmarks, first_numbered=29)


@pytest.fixture
def tutor(project):
    project.run("init", "--preset", "tutor", "--yes")
    return project


@pytest.fixture
def course(tmp_path):
    return Folder(tmp_path / "course")


def states(project, *words):
    return {unit["name"]: unit["state"] for unit in project.json("exercise", "course", *words)["units"]}


def errands(project):
    return [f"{each['action']} {each['file']}" for each in project.json("exercise", "show")["checklist"]]


def move_on(project, summary=SUMMARY):
    return project.json("exercise", "finish", "--from", "-", "--next", "--yes", input=summary)


def test_a_book_goes_from_its_first_chapter_to_its_second(tutor):
    tutor.write("apuntes/algebra.pdf", book())
    tutor.run("exercise", "next", "--yes")
    assert tutor.read("rag/Algebra_1_Sets.md").startswith("## Page 29\n")

    move_on(tutor)

    assert tutor.names("rag/*.md") == ["rag/Algebra_2_Matrices.md"]
    assert tutor.read("rag/Algebra_2_Matrices.md").count("## Page") == 14
    assert list(states(tutor).values())[3:] == ["to do", "to do", "done", "current", "next"]


def test_a_pdf_without_bookmarks_goes_on_after_the_last_page_that_was_taken(tutor, course):
    tutor.run("exercise", "load", course.write("long.pdf", book(())), "--pages", "1-32", "--yes")
    move_on(tutor)
    assert tutor.json("exercise", "show")["title"] == "Long (33-60)"
    tutor.run("exercise", "clear", "--yes")
    assert states(tutor) == {"long.pdf": "done"}
    assert "Nothing is left" in tutor.run("exercise", "next", "--yes", code=1).stderr


def test_the_course_goes_on_from_the_latest_exercise_in_natural_order_and_the_queue_goes_first(tutor, course):
    for number in (1, 2, 10):
        course.write(f"hoja {number}.md", f"Sheet {number}\n")
    tutor.run("exercise", "course", "--add", course.root, "--yes")
    tutor.run("exercise", "next", "hoja", "2", "--yes")
    assert states(tutor) == {"course": "current", "hoja 1.md": "to do", "hoja 2.md": "current", "hoja 10.md": "next"}

    tutor.run("exercise", "queue", course.write("../exam.md"), "--yes")
    assert [name for name, state in states(tutor).items() if state == "next"] == ["Exam"]

    tutor.run("exercise", "course", "--remove", course.root, "--yes")
    assert list(states(tutor)) == ["Exam"]
    assert str(course.root) not in tutor.read(".lamina/exercise.json")


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("derivacion", "Derivación implícita.pdf"),
        ("implcita", "Derivación implícita.pdf"),
        ("calculo 2 hoja", "hoja_02.pdf"),
        ("matri", "2 Matrices"),
    ],
)
def test_a_few_words_find_a_file_or_a_chapter_anywhere_in_the_tree(tutor, typed, found):
    for name in ("Tema 3/Derivación implícita", "Tema 1/hoja_02", "Tema 1/hoja_12"):
        tutor.write(f"Cálculo/{name}.pdf", pdf("Text"))
    tutor.write("Álgebra/libro.pdf", book())
    assert list(states(tutor, *typed.split())) == [found]


def test_ignored_or_restricted_documents_and_the_memorys_own_are_no_part_of_the_course(tutor):
    for name in ("tema.pdf", "notas.pdf", ".claude/skills/kiln-tutor/references/cones.pdf"):
        tutor.write(name, pdf("Text"))
    tutor.write(".gitignore", "notas.pdf\n")
    assert list(states(tutor)) == ["kiln", "tema.pdf"]

    (tutor.root.parent / "diary.md").write_text(tagged("PRIVATE", "x"))
    (tutor.root.parent / "marks.md").write_text("---\nprivate: true\n---\n# Marks\n")
    tutor.run("exercise", "course", "--add", tutor.root.parent, "--yes")
    assert {"diary.md", "marks.md", "STATUS.md"}.isdisjoint(states(tutor))
    assert "tagged PRIVATE" in tutor.run("exercise", "load", tutor.root.parent / "marks.md", "--yes", code=1).stderr


def test_one_change_finishes_clears_loads_and_packs_and_one_undo_takes_it_back(tutor, course):
    for week in (1, 2):
        course.write(f"week {week}/brief.md", f"# Week {week}\n")
        course.write(f"week {week}/notes.md", f"Notes {week}\n")
    tutor.run("exercise", "course", "--add", course.root, "--yes")
    tutor.run("exercise", "next", "week", "1", "--yes")
    tutor.run("exercise", "tick", "--yes")
    before = tutor.state()

    move_on(tutor)

    assert (tutor.read("rag/brief.md"), tutor.read(tutor.names(".lamina/archive/**/brief.md")[0])) == (
        "# Week 2\n",
        "# Week 1\n",
    )
    assert errands(tutor) == [
        "remove brief.md",
        "remove notes.md",
        "upload brief.md",
        "upload notes.md",
        f"install {ZIP}",
    ]
    assert b"A set has no order" in zipfile.ZipFile(tutor.root / ZIP).read("kiln-tutor/SKILL.md")
    assert tutor.json("skill", "pack", "--yes")["changes"] == []

    tutor.run("undo", "--yes")
    assert tutor.state() == before


def test_a_skill_with_personal_data_that_nobody_ruled_on_is_not_packed(tutor):
    for name in ("a.pdf", "b.pdf"):
        tutor.write(name, pdf("Text"))
    tutor.run("exercise", "next", "--yes")
    report = move_on(tutor, "## Key concepts\n- Send the sheet to ana@example.org\n")
    assert "personal-data" in [each["check"] for each in report["warnings"]]
    assert (tutor.names("skill_desktop/*"), tutor.names("rag/*.md")) == ([], ["rag/b.md"])


def test_flagged_pages_come_as_a_pdf_that_stays_here_until_it_is_confirmed(tutor, course):
    tutor.git("init")
    report = tutor.json("exercise", "load", course.write("hoja.pdf", pdf("Prose", None, None)), "--yes")
    assert [(each["page"], each["file"]) for each in report["flagged"]] == [(2, "hoja.md"), (3, "hoja.md")]
    assert report["tokens"] == tutor.json("exercise", "show")["tokens"] > 3_000
    assert "%PDF" not in str(report) and "2-3" in report["warnings"][0]["message"]
    assert len(pypdfium2.PdfDocument(tutor.root / "rag/hoja.original.pdf")) == 2

    def contexts():
        return [tutor.run("context", "--for", reader).stdout for reader in ("chat", "code")]

    tutor.run("exercise", "tick", "--yes")
    assert errands(tutor) == [] and "original.pdf" not in "".join(contexts())
    assert "original.pdf" not in tutor.git("status", "--porcelain", "--untracked-files=all")
    assert "rag/hoja.original.pdf" not in shareable_files(tutor.memory)

    tutor.run("exercise", "review", "--allow", "all", "--yes")
    assert errands(tutor) == ["upload hoja.original.pdf"]
    tutor.run("exercise", "tick", "--yes")
    assert all("hoja.original.pdf` has the flagged pages as printed, in this order: 2-3" in each for each in contexts())

    tutor.run("exercise", "clear", "--yes")
    assert errands(tutor) == ["remove hoja.md", "remove hoja.original.pdf"] and tutor.names("rag/hoja*") == []
    assert "original.pdf" not in tutor.git("status", "--porcelain", "--untracked-files=all")
    tutor.run("exercise", "restore", "--yes")
    assert errands(tutor) == ["upload hoja.md", "upload hoja.original.pdf"]


def test_originals_can_be_left_out_and_never_show_a_masked_credential(tutor, course):
    source = course.write("hoja.pdf", pdf("Prose", None))
    tutor.run("exercise", "load", source, "--no-originals", "--yes")
    assert tutor.names("rag/hoja*") == ["rag/hoja.md"]

    flags = [PageFlag(1, "table"), PageFlag(2, "table")]
    assert pages_to_copy(Piece(source, "hoja.md", Converted([mask(f"key {KEY}"), "1 | 2"], True, flags))) == [2]


def test_a_chats_context_points_at_what_is_uploaded_and_orders_no_file_read(tutor, course):
    tutor.run("exercise", "load", course.write("brief.md", "# Sets\n\nCount the zebras.\n"), "--yes")
    before = tutor.run("context", "--for", "chat").stdout
    assert "zebras" in before and "You are my tutor" in before
    assert "[LEARN]" in before and "before anything else" not in before and "add an entry" not in before

    tutor.run("exercise", "tick", "--yes")

    after = tutor.run("context", "--for", "chat").stdout
    assert "`brief.md` is in this Project's files" in after
    assert "zebras" not in after and "You are my tutor" not in after
    assert "zebras" in tutor.run("context", "--for", "code").stdout


def test_the_work_on_a_finished_exercise_leaves_the_context(tutor, now):
    for name in ("a.pdf", "b.pdf"):
        tutor.write(name, pdf(f"Text of {name}"))
    tutor.run("exercise", "next", "--yes")
    now.passes(hours=1)
    tutor.run("wrap", "--from", "-", "--yes", input="## Shipped\n- Counted the zebras\n## Next\n- Book the exam\n")
    assert "zebras" in tutor.run("context").stdout
    now.passes(hours=1)

    move_on(tutor)

    context = tutor.run("context").stdout
    assert "zebras" not in context and "of a.pdf" not in context
    assert "Book the exam" in context and "of b.pdf" in context


def test_exercises_whose_record_has_no_sources_are_not_offered_again(tutor, course):
    for week in range(1, 6):
        course.write(f"week {week}/brief.md", f"# Topic {week}\n")
        course.write(f"week {week}/slides.pdf", pdf(f"Slides {week}"))
    course.write("algebra.pdf", book())
    tutor.run("exercise", "queue", course.root / "week 3/slides.pdf", "--title", "Graphs", "--yes")
    steps = [["next"], ["load", course.root / "algebra.pdf", "--pages", "29-40", "--title", "Sets"]]
    for step in (*steps, ["load", course.root / "week 1"], ["load", course.root / "week 2"]):
        tutor.run("exercise", "clear", "--yes", code=(0, 1))
        tutor.run("exercise", *step, "--yes")
    tutor.run("exercise", "course", "--add", course.root, "--yes")
    recorded = tutor.json("exercise", "course")["units"]

    tutor.write(".lamina/exercise.json", tutor.read(".lamina/exercise.json").replace('"sources"', '"unknown"'))

    assert tutor.json("exercise", "course")["units"] == recorded
    assert [unit["name"] for unit in recorded if unit["state"] == "done"] == [
        "1 Sets",
        "week 1",
        "brief.md",
        "slides.pdf",
        "slides.pdf",
    ]
