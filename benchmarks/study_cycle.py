"""Converting 133 PDFs, and a skill after 100 exercises

Both sides of the ratio are whole processes that write one text file per PDF. Lamina's is `exercise load --yes` with
an empty cache, so it includes the checks and the undo history. Processor time counts all of its workers.
The PDFs are made here, unless LAMINA_BENCH_PDFS names a folder of real ones; those are cut into 133 parts.
"""

import os
import random
import resource
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import pypdfium2

from benchmarks.measuring import LAMINA, report
from tests.material import pdf
from tests.studying import study
from tests.support import Folder

FILES, PAGES, ROUNDS = 133, 30, 3
PLAIN_LOOP = """
import pathlib, sys, pypdfium2
for path in sorted(pathlib.Path(sys.argv[1]).glob("*.pdf")):
    pages = [page.get_textpage().get_text_range() for page in pypdfium2.PdfDocument(path)]
    (pathlib.Path(sys.argv[2]) / f"{path.stem}.txt").write_text("\\n".join(pages), errors="replace")
"""


def make_pdfs(folder):
    """Each page has 40 lines of prose and 10 of code, both from the standard library."""
    from pydoc_data.topics import topics

    chance, words = random.Random(1), " ".join(topics.values()).split()
    code = [line[:80] for line in Path(random.__file__).read_text().splitlines() if line.strip()]

    def page():
        start, first = chance.randrange(len(words) - 520), chance.randrange(len(code) - 10)
        prose = (" ".join(words[at : at + 13])[:95] for at in range(start, start + 520, 13))
        return "\n".join([*prose, *(f"|{line}" for line in code[first : first + 10])])

    for number in range(FILES):
        (folder / f"lecture {number}.pdf").write_bytes(pdf(*(page() for _ in range(PAGES))))


def cut_pdfs(source, folder):
    books = [pypdfium2.PdfDocument(path) for path in sorted(Path(source).rglob("*.pdf")) if not path.is_symlink()]
    parts = [(first, book) for book in books for first in range(0, len(book), PAGES)]
    for number, (first, book) in enumerate(sorted(parts, key=lambda part: part[0])[:FILES]):
        part = pypdfium2.PdfDocument.new()
        part.import_pages(book, list(range(first, min(first + PAGES, len(book)))))
        part.save(folder / f"part {number}.pdf")


def milliseconds(*command):
    """On the clock, and of processor time."""

    def now():
        return time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start = now()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    return [(end - begin) * 1000 for begin, end in zip(start, now(), strict=True)]


def run(scratch):
    (course := scratch / "course").mkdir()
    source = os.environ.get("LAMINA_BENCH_PDFS")
    cut_pdfs(source, course) if source else make_pdfs(course)
    ours, plain, again = [], [], []
    for number in range(ROUNDS):
        (project := scratch / f"project{number}").mkdir()
        (out := scratch / f"out{number}").mkdir()
        load = (*LAMINA, "-C", project, "exercise", "load", course, "--yes")
        plain.append(milliseconds(sys.executable, "-c", PLAIN_LOOP, course, out))
        ours.append(milliseconds(*load))
        again.append(milliseconds(*load))
        assert len(list((project / "rag").glob("*.md"))) == len(list(course.iterdir()))
    label = f"{len(list(course.iterdir()))} {'real' if source else 'made'} PDFs"
    ours, plain, again = ([median(each) for each in zip(*rounds, strict=True)] for rounds in (ours, plain, again))
    report(f"{label}, against a plain loop", ours[0], plain[0], "ms", 4)
    report("the same, in processor time", ours[1], plain[1], "ms", 4)
    report("the same, already converted", again[0], plain[0], "ms")

    (scratch / "learner").mkdir()
    outcome = study(Folder(scratch / "learner"), Folder(scratch / "exercises"), 100)
    faults = outcome.lost + outcome.not_found + outcome.miscounted
    has_only_the_last = outcome.in_the_rag == outcome.in_the_context == [outcome.last]
    is_met = has_only_the_last and outcome.skill_lines < 1000 and not faults
    print(
        f"  after 100 exercises: {len(outcome.in_the_context)} in the context, a skill of {outcome.skill_lines} lines "
        f"({outcome.longest_skill} at most), {len(outcome.lost)} of {outcome.accepted} lessons lost, "
        f"{len(outcome.not_found)} not found by search, {len(outcome.miscounted)} mistakes miscounted: "
        f"{'met' if is_met else 'MISSED'}"
    )
