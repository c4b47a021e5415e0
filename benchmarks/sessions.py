"""700 MB of Claude Code transcripts

They are the public sample transcripts, copied with new IDs and times until they reach that size. Every byte is in a
session file that Lamina must read. Each command is a process of its own, and the files are in the system's cache.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import time
import uuid
import venv
from contextlib import suppress
from pathlib import Path
from statistics import median

from benchmarks.measuring import LAMINA, cost_of, percentile, read_until, read_until_quiet, report, spawn
from lamina.core.setup.demo import write_demo
from lamina.core.workspace.workspace import Workspace

SAMPLES = Path(__file__).resolve().parents[2] / "shared" / "data" / "transcripts.tar.xz"
SIZE = 700_000_000
ROUNDS = 3
QUERIES = ("why did we chose vite", "tokenizr redirect vercel", "corupted archive manifest", "timelne filtering")
_UUID = re.compile(rb"[0-9a-f]{8}(?=-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{4}-[0-9a-f]{12})")
_ONE_PASS = (
    "import json, pathlib, sys\nfor p in pathlib.Path(sys.argv[1]).iterdir():\n  for l in p.open('rb'): json.loads(l)"
)


def _make_history(workspace):
    with tarfile.open(SAMPLES) as tar:
        members = [each for each in tar if each.name.endswith(".jsonl") and each.size]
        # Lamina never opens a subagent's file, so those would only flatter the result.
        originals = [tar.extractfile(each).read() for each in members if not Path(each.name).name.startswith("agent-")]
    cwd = b'"cwd":' + json.dumps(str(workspace.root)).encode()
    originals = [re.sub(rb'"cwd": ?"[^"]*"', lambda _: cwd, content) for content in originals]
    folder = workspace.homes.claude_project(workspace.root)
    folder.mkdir(parents=True)
    size = copy = 0
    while size < SIZE:
        copy += 1
        for number, content in enumerate(originals):
            content = _UUID.sub(lambda match, copy=copy: b"%08x" % (int(match[0], 16) ^ copy), content)
            content = re.sub(rb'("timestamp": ?")202(\d)', rb"\g<1>%d\2" % (202 - copy // 2), content)
            path = folder / f"{uuid.UUID(int=copy << 96 | number)}.jsonl"
            size += path.write_bytes(content)
            os.utime(path, (time.time() - 86_400 * copy - number,) * 2)
    return folder


def _peak_with_workers(command):
    """The most megabytes that a command and its child processes hold at once, shared pages counted once."""
    peak, process = 0, subprocess.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(OSError):  # one has just ended
            children = subprocess.run(["pgrep", "-P", str(process.pid)], capture_output=True, text=True, check=False)
            pids = [process.pid, *children.stdout.split()]
            maps = "".join(Path(f"/proc/{pid}/smaps_rollup").read_text() for pid in pids)
            peak = max(peak, sum(map(int, re.findall(r"(?m)^Pss: +(\d+)", maps))))
        time.sleep(0.05)
    return peak / 1024


def _typing_delays(child, letters):
    delays = []
    for letter in letters:
        started = time.perf_counter()
        child.send(letter)
        delays.append((read_until(child, letter) - started) * 1000)
        time.sleep(0.12)
    return delays


def _in_the_app(lamina):
    """The delay of each key while the first index is being built, and afterwards."""
    child = spawn(lamina)
    read_until(child, "Level 2")
    child.send("/")
    read_until(child, "Indexing sessions")
    # Letters that nothing else on the screen has, so that each one's echo is unmistakable.
    busy = _typing_delays(child, "αβγδεζηθικλμνξοπρστυ")
    read_until_quiet(child, 3)
    idle = _typing_delays(child, "абвгдежзиклмнопрстуф")
    child.close(force=True)
    return busy, idle


def run(scratch):
    if not SAMPLES.exists():
        print("  skipped: the sample transcripts are not beside this checkout")
        return
    workspace = Workspace.at(write_demo(scratch / "course"))
    folder, lamina = _make_history(workspace), [*LAMINA, "-C", str(workspace.root)]
    print(f"  {len(os.listdir(folder)):,} files", flush=True)
    rounds = []
    for _ in range(ROUNDS):
        shutil.rmtree(workspace.cache, ignore_errors=True)
        rounds.append((cost_of([*lamina, "search", "vite"]), cost_of([sys.executable, "-c", _ONE_PASS, str(folder)])))
    report(
        "first index, against one json.loads pass",
        median(r[0][0] for r in rounds),
        median(r[1][0] for r in rounds),
        "s ",
        1.5,
    )
    shutil.rmtree(workspace.cache)
    report("its peak memory, against the limit", _peak_with_workers([*lamina, "search", "vite"]), 200, "MB", 1)
    # In an empty environment: this one's editable install would more than double the baseline.
    venv.create(scratch / "bare", symlinks=True)
    pairs = [
        (
            cost_of([*lamina, "search", query])[0],
            cost_of([str(scratch / "bare" / "bin" / "python"), "-c", "pass"])[0],
        )
        for query in QUERIES * 6
    ]
    report(
        "a search with a typo, against bare Python",
        *(median(side) * 1000 for side in zip(*pairs, strict=True)),
        "ms",
        12,
    )
    shutil.rmtree(workspace.cache)
    busy, idle = _in_the_app(lamina)
    report("a key while indexing, against idle: median", median(busy), median(idle), "ms")
    report("the same, 95th percentile", percentile(busy, 0.95), percentile(idle, 0.95), "ms")
