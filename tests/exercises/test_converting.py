import os
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lamina.core.convert.collect import gather_material
from lamina.core.convert.pool import Job, run_jobs
from lamina.core.text.page_ranges import as_ranges, read_ranges
from lamina.core.text.safe_names import is_safe, safe_names
from tests.material import notebook, pdf, word
from tests.support import KEY, Folder

CODE = "def depth(xs):\n    if not xs:\n        return 0\n    return 1 + depth(xs[1:])"
LISTING = "\n".join(f"|{line}" for line in CODE.split("\n"))


@pytest.fixture
def course(tmp_path):
    return Folder(tmp_path / "course")


def load(project, *arguments):
    return project.json("exercise", "load", *arguments, "--yes")


def test_every_kind_becomes_markdown_in_the_same_tree_with_its_code_indented(project, course):
    output = {"output_type": "stream", "text": ["\x1b[31m3\x1b[0m\n"]}
    course.write("Tema 1 (¿Qué es?)/lección.pdf", pdf("La recursión", f"Un ejemplo:\n{LISTING}\nFin."))
    course.write(
        "notes.docx", word(("Heading1", "Notes"), "Plain.", *(("Consolas", line) for line in CODE.split("\n")))
    )
    course.write("typed.docx", word(*CODE.split("\n")))
    course.write("page.html", f"<title>Page</title><script>evil()</script><p>A <b>bold</b> claim</p><pre>{CODE}</pre>")
    cells = {"cell_type": "markdown", "source": ["# Lab"]}, {"cell_type": "code", "source": CODE, "outputs": [output]}
    course.write("lab.ipynb", notebook(*cells))
    course.write("src/depth.py", CODE)
    course.write("old.txt", "año\n".encode("cp1252"))
    course.write(".DS_Store", b"\0")
    before = course.state()

    load(project, course.root)

    fenced, python = f"```\n{CODE}\n```", f"```python\n{CODE}\n```"
    assert {name.removeprefix("rag/"): project.read(name) for name in project.names("rag/**/*")} == {
        "Tema_1_Que_es/leccion.md": f"## Page 1\n\nLa recursión\n\n## Page 2\n\nUn ejemplo:\n\n{fenced}\n\nFin.\n",
        "notes.md": f"# Notes\n\nPlain.\n\n{fenced}\n",
        "typed.md": f"{fenced}\n",
        "page.md": f"# Page\n\nA **bold** claim\n\n{fenced}\n",
        "lab.md": f"# Lab\n\n{python}\n\n```output\n3\n```\n",
        "src/depth.py.md": f"{python}\n",
        "old.md": "año\n",
    }
    assert course.state() == before


def test_code_on_a_slide_keeps_its_indentation_in_an_ordinary_font(project, course):
    load(project, course.write("slide.pdf", pdf(f"Recursion\n{LISTING}", code_font="Helvetica")))
    assert f"```\n{CODE}\n```" in project.read("rag/slide.md")


def test_a_line_of_a_pdf_cannot_pass_for_a_heading(project, course):
    load(project, course.write("a.pdf", pdf("It says:\n## Page 9")))
    assert "\n\\## Page 9" in project.read("rag/a.md")


def test_each_bad_file_is_named_with_its_reason_and_the_rest_still_load(project, course):
    reasons = {
        "locked.pdf": (pdf("Secret", encrypted=True), "encrypted"),
        "cut.pdf": (pdf("Half")[:60], "broken"),
        "empty.pdf": (b"", "broken"),
        "cut.docx": (word("Half")[:50], "broken"),
        "old.doc": (b"\xd0\xcf\x11\xe0" + bytes(600), "old format"),
        "lab.ipynb": ('{"cells": 3}', "broken"),
        "photo.png": (b"\x89PNG\0\0\0\0", "not a PDF"),
    }
    for name, (content, _) in reasons.items():
        course.write(name, content)
    course.write("good.pdf", pdf("Whole"))

    said = {each["path"].rpartition("/")[2]: each["message"] for each in load(project, course.root)["warnings"]}

    assert {name: reason in said[name] for name, (_, reason) in reasons.items()} == dict.fromkeys(reasons, True)
    assert project.names("rag/*") == ["rag/good.md"]


@pytest.mark.slow
def test_a_book_that_is_shared_out_among_the_cores_keeps_its_order(project, course):
    noise = [f"Page {number}\n" + "\n".join(os.urandom(40).hex() for _ in range(50)) for number in range(1, 201)]
    (piece,) = gather_material(project.workspace, [course.write("book.pdf", pdf(*noise))]).pieces
    assert [page.partition("\n")[0] for page in piece.converted.pages] == [f"Page {n}" for n in range(1, 201)]


def test_what_was_converted_before_starts_no_worker(project, course, monkeypatch):
    course.write("a.pdf", pdf("Once"))
    first = gather_material(project.workspace, [course.root])
    monkeypatch.setattr("sys.executable", "/nowhere")
    assert gather_material(project.workspace, [course.root]) == first


def test_cancelling_ends_every_worker(project, course):
    for number in range(6):
        course.write(f"{number}.pdf", pdf(f"File {number}"))

    def give_up(done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        gather_material(project.workspace, [course.root], give_up)
    with pytest.raises(ChildProcessError):
        os.waitpid(-1, os.WNOHANG)
    assert project.names() == []


def test_a_worker_that_dies_costs_only_its_own_file(course, monkeypatch, tmp_path):
    (program := tmp_path / "python").write_text(
        f'#!/bin/sh\nmkdir {tmp_path}/died && exit 1\nexec {os.sys.executable} "$@"\n'
    )
    program.chmod(0o755)
    monkeypatch.setattr("sys.executable", str(program))
    jobs = [Job(str(course.write(f"{number}.pdf", pdf("Text"))), "pdf") for number in range(4)]
    assert sorted(isinstance(each[1], str) for each in run_jobs(jobs) if each and not isinstance(each[1], float)) == [
        False,
        False,
        False,
        True,
    ]


def test_progress_moves_within_one_slow_file(project, course, monkeypatch, tmp_path):
    (program := tmp_path / "python").write_text(f'#!/bin/sh\necho 0.5\nexec {os.sys.executable} "$@"\n')
    program.chmod(0o755)
    monkeypatch.setattr("sys.executable", str(program))
    shares = []
    path = course.write("a.pdf", pdf("Text"))
    gather_material(project.workspace, [path], lambda done, total: shares.append(round(done / total, 1)))
    assert 0.5 in shares and shares[-1] == 1


def test_pages_can_be_picked_and_keep_their_numbers(project, course):
    report = load(project, course.write("a.pdf", pdf("One", "Two", "Three", "Four")), "--pages", "2,4-")
    assert project.read("rag/a.md") == "## Page 2\n\nTwo\n\n## Page 4\n\nFour\n"
    assert report["tokens"] == project.json("exercise", "show")["tokens"]


@pytest.mark.parametrize("pages", ["0", "3-1", "two", "", "9"])
def test_pages_that_are_not_there_are_refused(project, course, pages):
    project.run("exercise", "load", course.write("a.pdf", pdf("One")), "--pages", pages, "--yes", code=1)
    assert project.names() == []


def test_links_between_loaded_files_follow_their_new_names(project, course):
    course.write("brief.md", "[a](Tema%201.pdf#page=2) [b](<más/Notas (2).md>) `main.py`\n")
    for name in ("más/Notas (2).md", "main.py"):
        course.write(name)
    course.write("Tema 1.pdf", pdf("Text"))
    load(project, course.root)
    assert project.read("rag/brief.md") == "[a](Tema_1.md#page=2) [b](<mas/Notas_2.md>) `main.py`\n"


@pytest.mark.parametrize(
    ("names", "safe"),
    [
        (["¿Qué es: un bucle? (v2)!.md"], ["Que_es_un_bucle_v2.md"]),
        ([unicodedata.normalize("NFD", "año/niño.md")], ["ano/nino.md"]),
        (
            ["Лекция.md", "递归.md", "C# y C++.md", "???.md", "con.md"],
            ["Lektsiya.md", "DiGui.md", "Csharp_y_Cpp.md", "file.md", "con_.md"],
        ),
        (["año.md", "ano.md", "Ano.md"], ["ano-3.md", "ano.md", "Ano-2.md"]),
    ],
)
def test_names_become_safe_and_those_that_collide_both_survive(names, safe):
    assert safe_names(names) == safe


@given(st.lists(st.text(st.characters(exclude_characters="/"), min_size=1, max_size=12), max_size=6))
def test_one_pass_makes_any_names_safe_and_distinct(names):
    safe = safe_names(names)
    assert all(map(is_safe, safe)) and len({name.lower() for name in safe}) == len(names)
    assert safe_names(safe) == safe


@given(st.frozensets(st.integers(1, 60), min_size=1))
def test_page_lists_read_back_as_they_are_written(pages):
    assert read_ranges(as_ranges(pages)) == pages


def test_names_of_files_in_an_exercises_statement_and_code_stay_as_they_are(project, course):
    brief = 'Read `input.txt` and data/words.txt:\n\n```python\nopen("data/words.txt")\n```\n'
    course.write("brief.md", brief)
    for name in ("input.txt", "data/words.txt"):
        course.write(name)
    load(project, course.root)
    assert project.read("rag/brief.md") == brief


def test_formulas_tables_and_starter_pages_keep_their_meaning(project, course):
    power = (
        "<m:oMath><m:sSup><m:e><m:r><m:t>x</m:t></m:r></m:e><m:sup><m:r><m:t>2</m:t></m:r></m:sup></m:sSup></m:oMath>"
    )
    course.write("sum.docx", word("Solve ", markup=power))
    course.write(
        "page.html",
        "<p>2<sup>10</sup> H<sub>2</sub>O</p><summary>Hint</summary><footer>Due</footer><table><tr><td>a|b</td></tr></table>",
    )
    course.write("starter.html", "<h1>Login</h1><script>// TODO</script>")
    load(project, course.root)
    assert project.read("rag/sum.md") == "Solve x²\n"
    assert project.read("rag/page.md") == "2¹⁰ H₂O\n\nHint\n\nDue\n\n| a\\|b |\n| --- |\n"
    assert "// TODO" in project.read("rag/starter.md")


def test_the_cache_keeps_no_credential(project, course):
    load(project, course.write("a.pdf", pdf(KEY)))
    assert list(project.workspace.cache.glob("converted/*")) == []
