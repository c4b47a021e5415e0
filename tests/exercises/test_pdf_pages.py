import pypdfium2
import pytest

from lamina.core.convert.pdf_pages import Chapter, chapters, original_pages
from lamina.core.errors import UserError
from tests.material import pdf
from tests.support import Folder

PAGES = [f"Text {number}" for number in range(1, 9)]


@pytest.fixture
def course(tmp_path):
    return Folder(tmp_path / "course")


def test_original_pages_are_those_asked_for_and_always_the_same_bytes(course):
    book = course.write("book.pdf", pdf(*PAGES))
    copy = original_pages(book, {7, 2})
    assert [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(copy)] == ["Text 2", "Text 7"]
    assert copy == original_pages(book, [2, 7]) and b"CreationDate" not in copy


def test_a_page_that_is_gone_is_an_error_for_a_person(course):
    with pytest.raises(UserError, match=r"book\.pdf"):
        original_pages(course.write("book.pdf", pdf("One")), [2])


@pytest.mark.parametrize(("title", "first_numbered"), [("1 Sets", 1), ("Tema 1. Sets", 1), ("Sets", 4)])
def test_chapters_come_from_bookmarks_and_front_matter_is_told_apart(course, title, first_numbered):
    marks = [("Cover", 1), ("Preface", 2), (title, 4), ("Maps", 7)]
    assert chapters(course.write("book.pdf", pdf(*PAGES, bookmarks=marks, first_numbered=first_numbered))) == [
        Chapter("Cover", 1, 1, True),
        Chapter("Preface", 2, 3, True),
        Chapter(title, 4, 6),
        Chapter("Maps", 7, 8),
    ]


UNDIVIDED = {
    "none": pdf(*PAGES),
    "one": pdf(*PAGES, bookmarks=[("All", 1)]),
    "slides": pdf(*PAGES, bookmarks=[(f"Slide {number}", number) for number in range(1, 9)]),
    "only the end": pdf(*PAGES, bookmarks=[("Answers", 6), ("Index", 8)]),
    "broken": b"%PDF-",
}


@pytest.mark.parametrize("content", UNDIVIDED.values(), ids=UNDIVIDED)
def test_a_file_that_bookmarks_do_not_divide_has_no_chapters(course, content):
    assert chapters(course.write("book.pdf", content)) == []
