"""Scrolling a 250 KB status, against a 10 KB one of the same make

The clock runs from a key until the last byte of its frame. The two apps run side by side and take turns.
"""

import time
from statistics import median

from benchmarks.measuring import LAMINA, percentile, read_until, read_until_quiet, report, spawn
from benchmarks.workspaces import with_status

KEYS = {"line down": ["j"] * 60, "page down and up": ["\x1b[6~"] * 8 + ["\x1b[5~"] * 8, "end and top": ["G", "g"] * 10}
# "As smoothly": no slower than noise allows.
TARGET = 1.25


def _press(child, key):
    started = time.perf_counter()
    child.send(key)
    read_until(child, "\x1b")
    first = time.perf_counter()
    return ((read_until_quiet(child, 0.05) or first) - started) * 1000


def run(scratch):
    apps = [spawn([*LAMINA, "-C", str(with_status(scratch / str(size), size))]) for size in (250_000, 10_000)]
    for app in apps:
        read_until(app, "Topic 0")
        read_until_quiet(app, 1.5)
    for label, keys in KEYS.items():
        long, short = zip(*([_press(app, key) for app in apps] for key in keys), strict=True)
        report(f"{label}, median", median(long), median(short), "ms", TARGET)
        report(f"{label}, 95th percentile", percentile(long, 0.95), percentile(short, 0.95), "ms")
    for app in apps:
        app.close(force=True)
