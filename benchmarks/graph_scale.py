"""The graph of 10,000 notes, against 1,000

Each note has a full header and four links, chosen by Zipf's law so that a few notes are hubs; one link is a typed
relation, and one in twenty dangles. Each figure is the median processor time of five fresh processes, run in turn, from
finding the files to the finished output, with the imports left out.
"""

import random
import subprocess
import sys
from itertools import accumulate
from statistics import median

from benchmarks.measuring import report

PROGRAM = """
import contextlib, io, sys, time
import lamina.cli.export, lamina.cli.graph
from lamina.cli.main import lamina

started = time.process_time()
with contextlib.redirect_stdout(io.StringIO()):
    lamina(["-C", *sys.argv[1:]], standalone_mode=False)
print((time.process_time() - started) * 1000)
"""
WORK = {
    "graph --json": ["graph", "--json"],
    "what depends on a hub": ["graph", "topic-0", "--dependents", "--json"],
    "export graph": ["export", "graph", "--dry-run", "--json"],
}
SHELVES = ("agent", "project", "session", "knowledge", "user")


def write_notes(folder, count):
    chance, weights = random.Random(1), list(accumulate(1 / rank for rank in range(1, count + 1)))
    for number in range(count):
        targets = chance.choices(range(count), cum_weights=weights, k=4)
        first, *others = (f"[[{'topic' if chance.random() > 0.05 else 'wanted'}-{each}]]" for each in targets)
        path = folder / "memory" / SHELVES[number % 5] / f"topic-{number}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(
            f"---\ntitle: Topic {number}\nlayer: {path.parent.name}\nsensitivity: INTERNAL\ncreated: 2026-03-02\n"
            f"owner: ana\ntype: reference\n---\n\nPart {number} is fired slowly. Compare {', '.join(others)}.\n\n"
            f"- depends_on {first}\n",
            encoding="utf-8",
        )
    return folder


def _milliseconds(folder, arguments):
    command = [sys.executable, "-c", PROGRAM, folder, *arguments]
    return float(subprocess.run(command, capture_output=True, check=True).stdout)


def run(scratch):
    folders = [write_notes(scratch / str(count), count) for count in (10_000, 1_000)]
    for label, arguments in WORK.items():
        rounds = [[_milliseconds(folder, arguments) for folder in folders] for _ in range(5)]
        report(label, *map(median, zip(*rounds, strict=True)), "ms", 12)
