"""Code whose letters are spread over columns is flagged, and prose is not taken for code."""

import pytest

from lamina.core.convert.page_flags import PageFlag
from lamina.core.convert.pdfs.convert import convert_pdf
from tests.material import pdf, text_at


def converted(folder, page):
    (folder / "a.pdf").write_bytes(pdf(page))
    return convert_pdf(str(folder / "a.pdf"))


def in_columns(y, line):
    letters = b" -300 ".join(b"<%02x>" % ord(letter) for letter in line)
    return b"BT /F1 11 Tf 60 %d Td [%s] TJ ET\n" % (y, letters)


def test_code_that_is_spread_over_columns_is_flagged(tmp_path):
    lines = ["if (kiln.is_lit) {", "  fill(shelf, tiles);", "  lift(lid);", "}"]
    page = b"".join(in_columns(700 - 13 * row, line) for row, line in enumerate(lines))
    read = converted(tmp_path, page)
    assert "\ufffd" not in read.pages[0]
    assert read.flags == [PageFlag(1, "symbols")]


@pytest.mark.parametrize(
    "text",
    [
        "le four est chaud (voir plus bas) ;\nla terre est sèche (ou presque) ;",
        "if (kiln.is_lit) {\nfill(shelf, tiles);\nlift(lid);\n}",
        "|fill( shelf, tiles );\n|lift( lid );",
    ],
    ids=["French list", "code in an ordinary font", "code with spaces of its own"],
)
def test_text_that_is_read_as_printed_is_not_flagged(tmp_path, text):
    assert converted(tmp_path, text).flags == []


def test_prose_between_words_of_code_keeps_its_spaces(tmp_path):
    parts = ["fire_kiln", " is run just before ", "cool_down", " and we then wait for ", "unload"]
    printed = b" ".join(b"/F%d 11 Tf (%s) Tj" % (2 - at % 2, part.encode()) for at, part in enumerate(parts))
    assert converted(tmp_path, b"BT 60 700 Td %s ET\n" % printed).pages == ["".join(parts)]


def numbered(rows, font, number_size=7):
    return b"".join(
        text_at(60, 700 - 13 * at, str(at + 8), number_size)
        + b"".join(text_at(x, 700 - 13 * at, text, 10, font) for x, text in row)
        for at, row in enumerate(rows)
    )


def test_code_with_line_numbers_is_fenced_with_its_indentation_and_is_no_table(tmp_path):
    rows = [[(90, "while (kiln.is_lit) {")], [(102, "fill(shelf, tiles);")], [(102, "lift(lid, slowly);")], [(90, "}")]]
    read = converted(tmp_path, numbered(rows, font=2))
    assert read.pages == ["```\n 8 while (kiln.is_lit) {\n 9   fill(shelf, tiles);\n10   lift(lid, slowly);\n11 }\n```"]
    assert read.flags == []


def test_a_table_whose_rows_are_numbered_is_still_flagged(tmp_path):
    rows = [[(90, glaze), (200, cone)] for glaze, cone in [("Celadon", "10"), ("Shino", "9"), ("Majolica", "4")]]
    assert converted(tmp_path, numbered(rows, font=1)).flags == [PageFlag(1, "table")]
