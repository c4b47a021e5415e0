import pytest

from lamina.core.exercises.load_clear import plan_clear
from lamina.core.layers.memory import Memory
from tests.support import KEY, Folder, tagged


@pytest.fixture
def course(tmp_path):
    folder = Folder(tmp_path / "week-7")
    folder.write("brief.md", "# Recursion\n\nFlatten a zebra.\n")
    folder.write("notes.txt", "año\r\n".encode("cp1252"))
    folder.write("src/flatten.py", "# not a heading\n")
    return folder


def test_loading_copies_the_tree_and_leaves_the_originals(project, course):
    before = course.state()
    project.run("exercise", "load", course.root, "--yes")

    assert (project.read("rag/brief.md"), course.state()) == (course.read("brief.md"), before)
    shown = project.json("exercise", "show")
    assert (shown["title"], shown["stage"], shown["files"][0]["path"]) == ("Recursion", "work", "rag/brief.md")


def test_what_cannot_be_loaded_is_named_and_the_rest_still_loads(project, course):
    course.write("slides.pdf", "%PDF-1.7 text")
    course.write("diary.md", tagged("PRIVATE", "x"))
    course.write(".env", "x")
    (course.root / "link.md").symlink_to("/etc/passwd")

    warnings = project.json("exercise", "load", course.root, "--yes")["warnings"]

    assert sorted(warning["path"].rpartition("/")[2] for warning in warnings) == ["diary.md", "slides.pdf"]
    assert project.names("rag/**/*") == ["rag/brief.md", "rag/notes.md", "rag/src/flatten.py.md"]


def test_the_project_is_not_searched_again_for_each_warning(project, course, monkeypatch):
    for number in range(30):
        course.write(f"task{number}.md", f"Write to potter{number}@kilnworks.es\n")
    readings, read = [], Memory.__init__
    monkeypatch.setattr(Memory, "__init__", lambda *given: readings.append(read(*given)))
    result = project.run("exercise", "load", course.root, "--yes")
    assert result.stderr.count("has personal data") == 30
    assert len(readings) < 15


def test_a_credential_is_masked_in_the_copy_and_named(project, course):
    course.write("settings.py", f"KEY = '{KEY}'\n")
    result = project.run("exercise", "load", course.root, "--yes")
    assert "settings.py: holds what looks like a credential" in result.stderr
    assert KEY not in result.output + project.read("rag/settings.py.md")


def test_files_with_one_name_both_survive(project, course):
    project.run("exercise", "load", course.root / "brief.md", course.write("old/brief.md"), "--yes")
    assert project.names("rag/*") == ["rag/brief-2.md", "rag/brief.md"]


def test_one_exercise_is_active_at_a_time(project, course):
    project.run("exercise", "load", course.root, "--yes")
    other = course.write("../other.md", "# Loops\n")
    assert "Clear it first" in project.run("exercise", "load", other, "--yes", code=1).stderr
    project.run("exercise", "load", other, "--add", "--yes")
    assert len(project.json("exercise", "show")["files"]) == 4


def test_loading_the_same_material_again_brings_only_what_is_new(project, course):
    project.run("exercise", "load", course.root, "--yes")
    course.write("late.md")
    changes = project.json("exercise", "load", course.root, "--yes")["changes"]
    assert [each["path"] for each in changes] == ["rag/late.md", ".lamina/exercise.json"]


def test_a_rag_folder_that_holds_something_else_is_never_touched(project, course):
    project.write("rag/retriever.py", "code\n")
    project.run("exercise", "clear", "--yes", code=1)
    project.run("exercise", "load", course.root, "--yes")
    assert project.json("exercise", "show")["folder"] == "rag-exercise"

    project.run("exercise", "clear", "--yes")

    assert project.names("rag*/**/*") == ["rag/retriever.py"]


def test_a_cleared_exercise_is_searchable_and_can_be_restored(project, course):
    project.run("exercise", "load", course.root, "--yes")
    loaded = Folder(project.root / "rag").state()
    project.run("exercise", "clear", "--yes")
    assert list((project.root / "rag").iterdir()) == []
    assert [hit["layer"] for hit in project.json("search", "zebra")] == ["archive"]
    assert "zebra" not in project.run("context").stdout

    project.run("exercise", "restore", "recursion", "--yes")

    assert Folder(project.root / "rag").state() == loaded
    assert [hit["layer"] for hit in project.json("search", "zebra")] == ["exercise"]


def test_the_same_exercise_cleared_twice_in_a_day_is_archived_twice(project, course):
    for _ in range(2):
        project.run("exercise", "load", course.root, "--yes")
        project.run("exercise", "clear", "--yes")
    assert len(project.names(".lamina/archive/**/brief.md")) == 2


def test_a_file_added_after_the_preview_is_not_cleared(project, course):
    project.run("exercise", "load", course.root, "--yes")
    clearing = plan_clear(project.memory)
    project.write("rag/late.md", "still needed")
    before = project.state()

    project.apply(clearing)
    assert project.names("rag/**/*") == ["rag/late.md"]

    project.run("undo", "--yes")
    assert project.state() == before


def test_a_large_exercise_is_warned_of(project, course):
    course.write("book.md", "word " * 20_000)
    assert [warning["check"] for warning in project.json("exercise", "load", course.root, "--yes")["warnings"]] == [
        "budget"
    ]


def test_the_tutor_preset_keeps_one_checklist_until_it_is_ticked(project, course):
    def checklist():
        return [f"{errand['action']} {errand['file']}" for errand in project.json("exercise", "show")["checklist"]]

    project.run("init", "--preset", "tutor", "--yes")
    project.run("exercise", "load", course.root / "brief.md", "--yes")
    assert checklist() == ["paste PROJECT.md", "upload brief.md"]
    project.run("exercise", "tick", "PROJECT.md", "--yes")
    project.run("exercise", "clear", "--yes")
    project.run("exercise", "load", course.root / "notes.txt", "--yes")
    assert checklist() == ["remove brief.md", "upload notes.md"]

    project.run("exercise", "tick", "brief.md", "--yes")

    assert checklist() == ["upload notes.md"]
    project.write("PROJECT.md", project.read("PROJECT.md") + "Answer in verse.\n")
    project.run("exercise", "clear", "--yes")
    project.run("exercise", "restore", "--yes")
    assert checklist() == ["paste PROJECT.md", "upload notes.md"]


def test_other_projects_have_no_checklist(project, course):
    project.run("exercise", "load", course.root, "--yes")
    assert project.json("exercise", "show")["checklist"] == []


@pytest.mark.parametrize("record", ["{broken", "[]", '{"version": 99}'])
def test_a_record_that_cannot_be_read_is_named_and_not_overwritten(project, course, record):
    project.write(".lamina/exercise.json", record)
    assert ".lamina/exercise.json" in project.run("exercise", "load", course.root, "--yes", code=1).stderr
    assert project.read(".lamina/exercise.json") == record


def test_code_put_in_rag_after_a_clear_is_not_taken_for_an_exercise(project, course):
    project.run("exercise", "load", course.root, "--yes")
    project.run("exercise", "clear", "--yes")
    project.write("rag/main.py")
    project.run("exercise", "load", course.root, "--yes")
    assert project.json("exercise", "show")["folder"] == "rag-exercise"


@pytest.mark.parametrize("name", ["CLAUDE.local.md", ".claude/agent-memory-local/a/MEMORY.md"])
def test_personal_files_cannot_be_loaded(project, name):
    assert "personal" in project.run("exercise", "load", project.write(name), "--yes", code=1).stderr


def test_personal_data_is_flagged_at_loading_and_left_out_of_a_chats_context_until_allowed(project, tmp_path):
    sheet = tmp_path / "sheet.md"
    sheet.write_text("# Sheet\n\nAsk the teacher at ana.ruiz@uni.es or +34 612 345 678.\n\nSolve for x.\n")

    (warning,) = project.json("exercise", "load", sheet, "--yes")["warnings"]

    assert warning["check"] == "personal-data" and "e-mail address, phone number" in warning["message"]
    for about in ((), ("--about", "teacher", "--budget", 150)):
        context = project.run("context", *about)
        assert "ana.ruiz" not in context.stdout and "612" not in context.stdout
    assert "Solve for x" in (context := project.run("context")).stdout and "exercise review" in context.stderr
    project.run("exercise", "review", "--allow", "all", "--yes")
    assert "ana.ruiz@uni.es" in project.run("context").stdout
