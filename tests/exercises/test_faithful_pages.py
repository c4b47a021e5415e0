"""A converted page is faithful, or says that it is not."""

import os

import pytest

from lamina.core.convert.collect import gather_material
from lamina.core.convert.markup import convert_html, convert_word
from lamina.core.convert.ocr import ocr_models
from lamina.core.convert.pdfs.convert import convert_pdf
from tests.material import pdf, scan_of, text_at, word
from tests.support import Folder

PROSE = "A kiln is fired slowly, so that the water in the clay has time to leave it."
BODY = b"".join(text_at(60, 700 - 14 * row, PROSE) for row in range(4))
IMAGE = b"q %d 0 0 %d %d %d cm BI /W 1 /H 1 /BPC 8 /CS /G ID \x80 EI Q\n"
CELLS = [["Glaze", "Cone", "Hours"], ["Ash", "", "12"], ["Tin", "4", ""]]
MODELS = ocr_models()


@pytest.fixture
def course(tmp_path):
    return Folder(tmp_path / "course")


@pytest.fixture
def convert(course):
    return lambda *pages: convert_pdf(str(course.write("a.pdf", pdf(*pages))))


def reasons(converted):
    return [flag.reason for flag in converted.flags]


def rule(x, y, to_x, to_y):
    return b"%g %g m %g %g l S\n" % (x, y, to_x, to_y)


def line(*pieces):
    """Each piece is a text, or a text with its rise and size."""
    parts = [(each, 0, 11) if isinstance(each, str) else each for each in pieces]
    shown = (b"/F1 %g Tf %g Ts (%s) Tj" % (size, rise, text.encode("cp1252")) for text, rise, size in parts)
    return b"BT 60 500 Td %s 0 Ts ET\n" % b" ".join(shown)


def cells(rows=CELLS):
    return b"".join(
        text_at(65 + 100 * column, 486 - 20 * row, text)
        for row, texts in enumerate(rows)
        for column, text in enumerate(texts)
        if text
    )


def grid(xs=(60, 160, 260, 360), ys=(500, 480, 460, 440)):
    return b"".join([*(rule(60, y, 360, y) for y in ys), *(rule(x, 500, x, 440) for x in xs)])


@pytest.mark.parametrize(
    ("printed", "text"),
    [
        (line("About 10", ("6", 4, 7), " grains"), "About 10⁶ grains"),
        (line("H", ("2", -2, 7), "O at 10", ("-3", 4, 7)), "H₂O at 10⁻³"),
        (line("a", ("ij", -2, 7), "b = 2", ("k+1", 4, 7)), "a_{ij}b = 2^{k+1}"),
        (line("Small ", ("CAPITALS", 0, 8), " stay"), "Small CAPITALS stay"),
        (text_at(60, 500, "mean") + text_at(91, 500, "¯") + text_at(91, 500, "x = 4"), "mean x̄ = 4"),
        (text_at(60, 500, "one two") + text_at(81.4, 500, "two three"), "one two three"),
    ],
    ids=["exponent", "index", "letters", "small type", "bar", "printed twice"],
)
def test_exponents_indices_and_accents_are_kept(convert, printed, text):
    converted = convert(printed)
    assert (converted.pages, converted.flags) == ([text], [])


@pytest.mark.parametrize("rules", [grid(), grid(xs=(160, 260), ys=(480, 460))], ids=["boxed", "no outer rules"])
def test_a_ruled_table_keeps_its_empty_cells_and_its_place(convert, rules):
    converted = convert(text_at(60, 520, "Before") + text_at(60, 400, "After") + rules + cells())
    table = "| Glaze | Cone | Hours |\n| --- | --- | --- |\n| Ash |  | 12 |\n| Tin | 4 |  |"
    assert (converted.pages, converted.flags) == ([f"Before\n\n{table}\n\nAfter"], [])


def test_a_turned_page_is_read_as_it_is_shown(course):
    sideways = pdf(b"0 1 -1 0 595 0 cm\n" + grid() + cells()).replace(b"/Type /Page /Parent", b"/Rotate 90 /Parent ")
    assert "| Ash |  | 12 |" in convert_pdf(str(course.write("a.pdf", sideways))).pages[0]


DOUBTFUL = {
    "no rules": ("table", cells()),
    "merged cells": ("table", grid(xs=(60, 160, 360)) + rule(260, 480, 260, 440) + cells()),
    "rows without rules": (
        "table",
        grid(ys=(500, 480, 440)) + cells([CELLS[0], ["Ash", "6", "12"], ["Tin", "4", "9"]]),
    ),
    "matrix": ("table", b"".join(text_at(100 + 25 * (n // 3), 500 - 14 * (n % 3), str(n)) for n in range(6))),
    "fraction": ("maths", text_at(100, 507, "3") + rule(99, 503, 107, 503) + text_at(100, 493, "4")),
    "overline": ("maths", rule(100, 509, 115, 509) + text_at(100, 500, "AB")),
    "read out of order": (
        "maths",
        text_at(60, 500, "a") + text_at(74, 500, "b") + text_at(60, 450, "so") + text_at(67, 500, "+"),
    ),
    "fraction of words": (
        "maths",
        text_at(150, 507, "Clay")
        + rule(99, 503, 240, 503)
        + text_at(100, 492, "Weight of the dry clay body")
        + text_at(85, 500, "="),
    ),
    "highlighted code": ("figure", b"q 1 1 0 rg 60 497 66 13 re f Q\n" + text_at(60, 500, "kiln.off()", font=2)),
    "ticks": ("table", cells([["Glaze", "Cone", "Raku"], ["Ash", "•", "•"], ["Tin", "•", "•"]])),
    "tower": ("maths", line("2", ("2", 4, 8), ("3", 7, 6))),
    "sum": ("maths", text_at(100, 500, "å", font=3)),
    "much maths": ("maths", text_at(100, 500, "a + b = g + d + e + q", font=3) + text_at(100, 480, "l = m", font=3)),
    "image": ("figure", IMAGE % (200, 100, 100, 300)),
    "formula as an image": ("figure", text_at(60, 500, "where") + IMAGE % (14, 12, 92, 498) + text_at(110, 500, "is")),
    "strips": ("figure", b"".join(IMAGE % (595, 10, 0, 300 + 10 * n) for n in range(9))),
    "curve": ("figure", b"100 300 m 150 400 200 250 300 380 c S\n"),
    "bar chart": ("figure", b"".join(b"%d 300 20 %d re f\n" % (100 + 30 * n, 40 + 25 * n) for n in range(4))),
    "unnamed sign": ("symbols", text_at(60, 500, "if p \x07 q")),
}


@pytest.mark.parametrize("name", DOUBTFUL)
def test_what_text_cannot_show_is_flagged_in_the_result_and_in_the_text(convert, name):
    reason, printed = DOUBTFUL[name]
    converted = convert(BODY + printed)
    assert reasons(converted) == [reason]
    assert converted.text().startswith("## Page 1\n\n> Flagged: ")
    assert ("[Figure]" in converted.pages[0]) == (reason == "figure" and name != "highlighted code")


PLAIN = {
    "underline": rule(60, 698, 100, 698),
    "frame": b"55 650 420 65 re S\n",
    "shading": b"0.9 g 55 650 420 65 re f\n",
    "stripe": IMAGE % (595, 8, 0, 720),
    "divider": text_at(70, 510, "No") + rule(60, 503, 380, 503) + text_at(60, 492, PROSE[:62]),
    "corner ornament": b"q 0 0.6 0 rg 595 842 m 595 300 l 480 842 l f Q\n",
    "two lists": b"".join(
        text_at(x, 500 - 14 * n, f"{label})") + text_at(x + 25, 500 - 14 * n, "Stoneware")
        for x in (60, 320)
        for n, label in enumerate("abcd")
    ),
    "logo": IMAGE % (60, 30, 60, 790),
    "drawn bullets": b"".join(IMAGE % (5, 5, 60, y + 1) + text_at(72, y, "An item") for y in (500, 486, 472)),
    "numbered list": b"".join(
        text_at(60, 500 - 14 * n, f"{n}.") + text_at(90, 500 - 14 * n, "A step") for n in range(4)
    ),
    "two columns": b"".join(text_at(x, 500 - 14 * n, PROSE[:40]) for x in (60, 320) for n in range(4)),
    "aligned code": b"".join(text_at(60, 500 - 14 * n, f"width{n}    = limit    # it", font=2) for n in range(4)),
}


@pytest.mark.parametrize("name", PLAIN)
def test_plain_pages_are_not_flagged(convert, name):
    assert convert(BODY + PLAIN[name]).flags == []


def test_running_headers_and_page_numbers_are_dropped_however_a_book_is_shared_out(course):
    pages = [text_at(60, 800, "Firing, by A. Potter") + BODY + text_at(290, 40, str(n)) for n in range(7, 107)]
    path, body = str(course.write("a.pdf", pdf(*pages))), "\n".join([PROSE] * 4)
    assert convert_pdf(path).pages == [f"Firing, by A. Potter\n\n{body}", *[body] * 99]
    assert [page for part in range(5) for page in convert_pdf(path, part, 5).pages] == convert_pdf(path).pages


def test_a_repeated_title_a_numbered_task_and_a_result_at_the_foot_are_not_headers(convert):
    pages = [
        text_at(60, 800, "Glazes", size=20) + text_at(60, 770, f"Task {n}") + BODY + text_at(60, 40, f"Total: {5 * n}")
        for n in (1, 2, 3)
    ]
    assert all(text in convert(*pages).pages[1] for text in ("Glazes", "Task 2", "Total: 10"))


def test_a_line_that_only_two_pages_share_is_not_a_header(convert):
    pages = [text_at(60, 800, "import kiln") + BODY] * 2
    assert ["import kiln" in page for page in convert(*pages, BODY).pages] == [True, True, False]


def test_code_that_opens_several_pages_stays_but_a_page_number_in_its_font_goes(convert):
    pages = [
        text_at(60, 800, "import kiln", font=2) + BODY + text_at(290, 40, f"- {n} -", font=2) for n in range(7, 11)
    ]
    assert convert(*pages).pages == ["```\nimport kiln\n```\n\n" + "\n".join([PROSE] * 4)] * 4


def test_a_background_is_no_figure_but_a_figure_shown_twice_is(convert):
    assert convert(*[IMAGE % (595, 842, 0, 0) + BODY] * 3).flags == []
    assert reasons(convert(*[IMAGE % (200, 100, 100, 300) + BODY] * 3)) == ["figure"] * 3


def test_text_that_other_software_read_from_a_scan_is_marked_as_ocr(convert):
    converted = convert(IMAGE % (595, 842, 0, 0) + b"3 Tr\n" + BODY)
    assert PROSE in converted.pages[0] and reasons(converted) == ["ocr"]


def test_adding_a_pdf_to_a_skill_names_its_flagged_pages(project, course):
    project.run("skill", "new", "kilns", "--yes")
    added = project.json("skill", "add", "kilns", course.write("a.pdf", pdf(BODY, BODY + cells(), None)), "--yes")
    assert any("an uncertain table: 2; a scan, not read: 3" in each["message"] for each in added["warnings"])


def test_a_pdf_with_a_scan_is_not_packed_as_if_it_had_been_checked(project):
    project.run("skill", "new", "kilns", "--yes")
    project.write(".claude/skills/kilns/assets/notes.pdf", pdf(BODY, None))
    assert "notes.pdf" in project.run("skill", "pack", "--yes", code=1).stderr


def test_a_scan_loads_with_no_text_and_is_read_once_ocr_is_there(project, course, monkeypatch):
    path = course.write("sheet.pdf", pdf(scan_of(f"{PROSE}\nFire 25 pots at cone 6.")))
    (piece,) = gather_material(project.workspace, [path]).pieces
    assert (piece.converted.pages, piece.flags) == ([""], [(1, "scan")])

    if not MODELS:
        (pytest.fail if "LAMINA_TEST_NEEDS_OCR" in os.environ else pytest.skip)("Tesseract or its data is missing")
    monkeypatch.setenv("TESSDATA_PREFIX", str(MODELS.folder))
    (piece,) = gather_material(project.workspace, [path]).pieces
    assert "Fire 25 pots at cone 6." in piece.text and "read by OCR" in piece.text
    assert piece.flags == [(1, "ocr")]


def maths(name, *parts):
    return f"<m:{name}>{''.join(part if '<' in part else f'<m:r><m:t>{part}</m:t></m:r>' for part in parts)}</m:{name}>"


def setting(owner, name, value):
    return f'<m:{owner}Pr><m:{name} m:val="{value}"/></m:{owner}Pr>'


ROWS = [maths("mr", *(maths("e", digit) for digit in row)) for row in ("12", "34")]


@pytest.mark.parametrize(
    ("equation", "text"),
    [
        (maths("d", maths("e", maths("m", *ROWS))), "(1, 2; 3, 4)"),
        (maths("acc", setting("acc", "chr", "\u0304"), maths("e", "x")), "x\u0304"),
        (maths("f", maths("num", "a+1"), maths("den", "2")), "((a+1)/2)"),
        (maths("rad", maths("deg", "3"), maths("e", "x")), "³√(x)"),
        (
            maths("nary", setting("nary", "chr", "∑"), maths("sub", "i=1"), maths("sup", "n"), maths("e", "i")),
            "∑_{i=1}ⁿ i",
        ),
    ],
    ids=["matrix", "mean", "fraction", "root", "sum"],
)
def test_an_equation_in_word_keeps_its_shape(equation, text):
    assert convert_word(word("So ", markup=maths("oMathPara", maths("oMath", equation)))) == f"So {text}\n"


def test_raised_text_in_word_and_a_picture_in_html_leave_a_mark():
    power = '<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>6</w:t></w:r>'
    assert convert_word(word("10", markup=power)) == "10⁶\n"
    assert convert_html(b'<p>a<sub>i</sub>b <img src="plot.png"><img src="dot.png" alt=""></p>') == "a_{i}b [Figure]\n"
