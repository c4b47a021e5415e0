"""First paint with all four panes filled and a dense 1,000-line skill, against a bare Textual app

The clock runs from starting the process until text from every pane has reached the terminal. Memory is the
resident size once the app has gone quiet. The two programs take turns, and each figure is a median.
"""

import sys
import time
from pathlib import Path
from statistics import median

from benchmarks.measuring import LAMINA, read_until, read_until_quiet, report, resident_megabytes, spawn
from benchmarks.workspaces import with_dense_skill

ROUNDS = 15
ONE_FROM_EACH_PANE = ("Level 2, week 7", "lecture_7.md", "Topic 0", "Write the base case first")


def _start(command, marks):
    started = time.perf_counter()
    child = spawn(command)
    painted = read_until(child, *marks)
    read_until_quiet(child, 0.6)
    size = resident_megabytes(child)
    child.close(force=True)
    return (painted - started) * 1000, size


def run(scratch):
    lamina = [*LAMINA, "-C", str(with_dense_skill(scratch / "course"))]
    bare = [sys.executable, str(Path(__file__).with_name("bare_app.py"))]
    rounds = [(_start(lamina, ONE_FROM_EACH_PANE), _start(bare, ["Painted"])) for _ in range(ROUNDS + 1)][1:]
    for index, (label, unit, target) in enumerate([("time", "ms", 1.6), ("memory", "MB", 2)]):
        report(
            label, median(ours[index] for ours, _ in rounds), median(base[index] for _, base in rounds), unit, target
        )
