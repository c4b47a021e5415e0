"""A converted page has the words that a reader sees on it, and no others."""

import pytest

from lamina.core.convert.pdfs.convert import convert_pdf
from tests.material import pdf, text_at

PROSE = "A kiln is heated slowly, so that the water in the clay has time to leave it."


@pytest.fixture
def read(tmp_path):
    def pages(content):
        (tmp_path / "a.pdf").write_bytes(content)
        converted = convert_pdf(str(tmp_path / "a.pdf"))
        assert converted.flags == []
        return converted.pages

    return pages


def patch(colour, x, y, width, height):
    return b"q %s rg %g %g %g %g re f Q\n" % (colour, x, y, width, height)


def test_a_title_that_slides_share_stays_though_their_text_is_as_large(read):
    slides = [text_at(60, 780, "Glazes", size=28) + text_at(60, 600, name, size=32) for name in ("Ash", "Tin", "Salt")]
    assert all("Glazes" in page for page in read(pdf(*slides)))


@pytest.mark.parametrize(
    ("rules", "text"),
    [([(84.8, 4.4)], "cone_six"), ([(60, 25), (85, 5), (90, 14)], "cone six")],
    ids=["underscore", "underline"],
)
def test_an_underscore_that_is_drawn_is_read(read, rules, text):
    drawn = b"".join(patch(b"0 0 0", x, 499.6, width, 0.4) for x, width in rules)
    assert read(pdf(text_at(60, 500, "cone") + drawn + text_at(90, 500, "six"))) == [text]


@pytest.mark.parametrize(
    ("colour", "width", "text"),
    [
        (b"0 1 0", 56, "<mark>b) Ash, tin</mark>"),
        (b"1 1 0", 32, "<mark>b) Ash</mark>, tin"),
        (b"1 1 0", 400, "b) Ash, tin"),
        (b".9 .9 .9", 56, "b) Ash, tin"),
    ],
    ids=["answer", "words", "shaded row", "grey"],
)
def test_highlights_are_marked(read, colour, width, text):
    assert read(pdf(patch(colour, 60, 497, width, 13) + text_at(60, 500, "b) Ash, tin"))) == [text]


def test_a_readers_highlight_is_marked(read):
    note = b"/Annots [<< /Subtype /Highlight /Rect [60 497 80 510] /QuadPoints [60 510 80 510 60 497 80 497] >>]"
    assert read(pdf(text_at(60, 500, "Ash or tin")).replace(b"/MediaBox", note + b" /MediaBox")) == [
        "<mark>Ash</mark> or tin"
    ]


DRAFT, COVER = text_at(60, 600, "Draft"), patch(b".5 .5 .5", 50, 590, 200, 30)


@pytest.mark.parametrize(
    ("printed", "is_seen"),
    [
        (DRAFT + COVER, False),
        (b"q 1 g %s Q\n" % DRAFT, False),
        (b"q 3 Tr %s Q\n" % DRAFT, False),
        (COVER + b"q 1 g %s Q\n" % DRAFT, True),
        (DRAFT + b"q 200 590 50 30 re W n %s Q\n" % COVER, True),
        (DRAFT + COVER + DRAFT, True),
    ],
    ids=["painted over", "white", "invisible", "white on grey", "clipped cover", "printed again"],
)
def test_only_text_that_can_be_seen_is_kept(read, printed, is_seen):
    (page,) = read(pdf(printed + text_at(60, 500, PROSE)))
    assert ("Draft" in page, PROSE in page) == (is_seen, True)


def test_a_ligature_that_is_named_by_its_last_letter_gets_its_f(read):
    names = b"1 begincodespacerange <00> <FF> endcodespacerange 1 beginbfchar <23> <0069> endbfchar"
    font = b"/Encoding << /Differences [35 /fi] >> /ToUnicode 99 0 R"
    stream = b"99 0 obj\n<< /Length %d >>\nstream\n%s\nendstream\nendobj\nxref" % (len(names), names)
    content = pdf(text_at(60, 500, "The kiln is #red")).replace(b"/Encoding /WinAnsiEncoding", font, 1)
    assert read(content.replace(b"xref", stream, 1)) == ["The kiln is fired"]


@pytest.mark.parametrize(
    ("broken", "elsewhere", "word"),
    [
        ("wood-\nburning", "Nothing more.", "wood-burning"),
        ("stone-\nware", "All stoneware.", "stoneware"),
        ("por-\ncelain", "All stone-\nware is stoneware.", "porcelain"),
        ("wood-\nburning", "All stone-\nware is stoneware, wood-burnt.", "wood-burning"),
        ("salt-\nglazed", "All stone-\nware is stoneware, with salt or glazed too.", "salt-glazed"),
    ],
    ids=["no word is broken", "spelt whole", "words are broken", "spelt with it", "two words"],
)
def test_a_hyphen_at_a_lines_end_goes_only_if_it_breaks_a_word(read, broken, elsewhere, word):
    assert read(pdf(f"It is a {broken} piece.", elsewhere))[0] == f"It is a {word} piece."
