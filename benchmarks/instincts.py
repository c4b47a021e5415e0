"""Instincts from 13,000 simulated observations with ten habits planted in them

Each kind of log is simulated with three seeds. A habit is found if one instinct has both its trigger and its action.
The simulation is this project's own, and the miners were developed against other seeds of it.
"""

import time

from tests.simulation import DIALECTS, PLANTED, planted_among, simulate
from tests.support import Folder

OBSERVATIONS = 13_000
SEEDS = (101, 102, 103)


def run(scratch):
    for dialect in DIALECTS:
        results = []
        for seed in SEEDS:
            (root := scratch / f"{dialect}-{seed}").mkdir()
            simulate(project := Folder(root), dialect, OBSERVATIONS, seed)
            started = time.perf_counter()
            instincts = project.json("instincts")
            results.append((len(planted_among(instincts)), len(instincts), time.perf_counter() - started))
        found, listed, seconds = zip(*results, strict=True)
        verdict = "met" if min(found) >= 8 and max(listed) <= 50 else "MISSED"
        print(
            f"  {dialect:<12}at least {min(found)} of {len(PLANTED)} found, among at most {max(listed)}, "
            f"in up to {max(seconds):.1f} s  target 8 among 50: {verdict}",
            flush=True,
        )
