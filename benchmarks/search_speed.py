"""Search as you type, on 50 MB of prose in 10,000 files and on ten times that

The prose is cut from the manuals on this machine; the larger size repeats it. Forty queries, half of them mistyped,
are typed letter by letter. Each keystroke is timed once, on an index just opened, from the query to 20 ranked hits
with snippets. The two sides of each target take turns query by query, so that both meet the same load.
"""

import os
import re
import shutil
import sqlite3
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from benchmarks.measuring import LAMINA, percentile, read_until, read_until_quiet, report, spawn
from benchmarks.search_prose import ENOUGH, FILE_SIZE, keystrokes, pages, queries, write_workspace
from lamina.cli.launch import collect_rarely
from lamina.core.layers.memory import Memory
from lamina.core.search.index import Index
from lamina.core.search.scope import Scope
from lamina.core.workspace.workspace import Workspace

QUERIES = 40
IN_THE_APP = 12
HITS = 20


def _milliseconds(work, *arguments, **options):
    started = time.perf_counter()
    work(*arguments, **options)
    return (time.perf_counter() - started) * 1000


def _indexed(root):
    memory = Memory(Workspace.at(root))
    seconds = _milliseconds(Index(memory.workspace).current, memory) / 1000
    size = sum(path.stat().st_size for path in memory.workspace.cache.rglob("*")) / 1e6
    print(f"  {len(memory.files()):,} files: indexed in {seconds:.0f} s, into {size:.0f} MB", flush=True)
    os.sync()  # or the disk's catching up would be timed too
    return memory


def _opened(memory):
    """Nothing that an earlier query looked up is remembered."""
    index = Index(memory.workspace)
    index.current(memory)
    collect_rarely()
    return lambda text: Scope(index).search(memory, text, limit=HITS)


def _fts5(prose):
    """A row for each file, any word, the last as a prefix, ranked by BM25, with snippets."""
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE files USING fts5(text)")
    db.executemany("INSERT INTO files VALUES (?)", [(text,) for _, text in prose])
    select = f"SELECT snippet(files, 0, '', '', '', 24) FROM files WHERE files MATCH ? ORDER BY rank LIMIT {HITS}"
    return lambda text: db.execute(select, (" OR ".join(f'"{w}"' for w in re.findall(r"\w+", text)) + "*",)).fetchall()


def _quietly(command, source=None):
    with open(source or "/dev/null") as lines:
        subprocess.run(command, stdin=lines, stdout=subprocess.DEVNULL, check=False)


def _against_other_tools(scratch, prose, memory):
    find, fts5, lines = _opened(memory), _fts5(prose), scratch / "lines"
    typed = [keystrokes(query) for query in queries(prose, QUERIES)]
    ours, scans = [], []
    for texts in typed:
        ours += [_milliseconds(find, text) for text in texts]
        scans += [_milliseconds(_quietly, ["rg", "-i", "-F", text, memory.root]) for text in texts[::8]]
    slow = percentile(ours, 0.95)
    report("50 MB, p95, against the median rg -i", slow, median(scans), "ms", 0.1)
    report("the same, median", median(ours), median(scans), "ms")
    halves = [texts[len(texts) // 2] for texts in typed]
    scans = [_milliseconds(_quietly, ["rg", "-j1", "-i", "-F", text, memory.root]) for text in halves]
    report("p95, against rg on one thread", slow, median(scans), "ms")
    theirs = [_milliseconds(fts5, text) for texts in typed for text in texts[::4]]
    report("plain FTS5, p95, against Lamina's", percentile(theirs, 0.95), slow, "ms")
    if shutil.which("fzf"):
        lines.write_text("\n".join(text for _, text in prose), encoding="utf-8")
        theirs = [_milliseconds(_quietly, ["fzf", "--filter", text], lines) for text in halves[::2]]
        report("fzf --filter, p95, against Lamina's", percentile(theirs, 0.95), slow, "ms")


def _at_ten_times_the_size(scratch, prose, memory):
    large = _opened(_indexed(write_workspace(scratch / "large", prose, 500)))
    finders = {"500 MB": large, "50 MB": _opened(memory)}
    times = {size: [] for size in finders}
    for query in queries(prose, QUERIES):
        for size, find in finders.items():
            times[size] += [_milliseconds(find, text) for text in keystrokes(query)]
    report("500 MB, p95, against that at 50 MB", *(percentile(each, 0.95) for each in times.values()), "ms", 3)
    runs = queries(prose, 400, seed=3)[::2]
    for size, find in finders.items():
        found = sum(run in " ".join(hit.text.lower().split()) for run in runs for hit in find(run).hits[:1])
        print(f"  at {size}, the first hit has the very words typed for {found / len(runs):.0%} of {len(runs)} queries")


def _typed_into(child, query):
    """From each key until the last of what it made the app draw: the hits, and in Lamina the preview too."""
    delays = []
    for letter in query:
        started = time.perf_counter()
        child.send(letter)
        read_until(child, "\x1b")
        echoed = time.perf_counter()
        delays.append(((read_until_quiet(child, 0.15) or echoed) - started) * 1000)
    child.send("\x15")  # Ctrl+U empties the field
    read_until_quiet(child, 0.3)
    return delays


def _in_the_app(prose, root):
    lamina = spawn([*LAMINA, "-C", str(root)])
    read_until(lamina, "wrap-up")
    lamina.send("/")
    read_until(lamina, "Typos")
    bare = spawn([sys.executable, str(Path(__file__).with_name("search_bare_app.py"))])
    read_until(bare, "Painted")
    for child in (lamina, bare):
        read_until_quiet(child, 3)
    ours, base = [], []
    for query in queries(prose, IN_THE_APP, seed=2):
        ours += _typed_into(lamina, query)
        base += _typed_into(bare, query)
    for child in (lamina, bare):
        child.close(force=True)
    report("key to painted hits, p95, against a bare app", percentile(ours, 0.95), percentile(base, 0.95), "ms", 2)
    report("the same, median", median(ours), median(base), "ms")


def run(scratch):
    prose = pages()
    if not shutil.which("rg") or len(prose) * FILE_SIZE < ENOUGH // 10:
        print("  skipped: it needs rg, and at least 5 MB of manuals under /usr/share")
        return
    print(f"  {len(prose) * FILE_SIZE / 1e6:.0f} MB of distinct prose", flush=True)
    memory = _indexed(write_workspace(scratch / "small", prose, 50))
    _against_other_tools(scratch, prose, memory)
    _in_the_app(prose, memory.root)
    _at_ten_times_the_size(scratch, prose, memory)
