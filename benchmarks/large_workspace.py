"""10,000 files against 1,000, and the app at rest

Two fifths of the files are linked notes, in folders of 200. The rest are journal entries, learnings, facts and cleared
exercises. Each command runs once in a fresh process, and its figures are processor time and peak memory. One that
changes nothing runs on the small workspace both before and after, since a machine's speed drifts. The app is
"loaded" when it has stopped using the processor; then it is left alone for 20 seconds. This needs Linux.
"""

import os
import sys
import time
from datetime import date, timedelta
from pathlib import Path
from statistics import mean, median

from benchmarks.doctor_scale import items
from benchmarks.measuring import LAMINA, cost_of, read_until, read_until_quiet, report, resident_megabytes, spawn

SIZES = (10_000, 1_000)
COMMANDS = {
    "ls": ("ls",),
    "context": ("context",),
    "first search": ("search", "kiln"),
    "next search": ("search", "relay"),
    "wrap": ("wrap", "--from", "{session}", "--yes"),
    "doctor": ("doctor",),
}
STATUS = "The relay is wired"
IDLE_SECONDS, PAINTS = 20, 11


def write_workspace(folder, count):
    lines = items(count * 2)
    files = {"STATUS.md": f"# Status\n\n## State\n\n- {STATUS}\n", "CLAUDE.md": "# Rules\n\n- Vent the kiln\n"}
    for number in range(count // 10):
        day, group = date.today() - timedelta(number // 4 + 1), number // 50
        for part in range(4):
            files[f"memory/project/{group}/note-{number}-{part}.md"] = (
                f"---\ntitle: Note {number} {part}\nsensitivity: INTERNAL\n---\n\n"
                f"{next(lines)}. See [[note-{number // 2}-{part}]].\n"
            )
        for part in range(2):
            files[f"journal/{day}-session-{number * 2 + part}.md"] = (
                f"## Shipped\n\n- {next(lines)}\n\n## Learned\n\n- {next(lines)}\n"
            )
            files[f".lamina/archive/exercises/{group}/{number}-{part}.md"] = f"# Part {part}\n\n{next(lines)}.\n"
        files[f".claude/learnings/t{number}.md"] = (
            f"---\ncreated: {day}\ncategory: Topic {number}\n---\n\n**Rule:** {next(lines)}\n"
        )
        files[f"facts/f{number}.md"] = f"- {next(lines)}\n- {next(lines)}\n"
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def _cost(command):
    cost = cost_of(command, check="doctor" not in command)  # which fails when it finds an error
    return cost.processor_seconds, cost.peak_megabytes


def _seconds_used(child):
    user, system = Path(f"/proc/{child.pid}/stat").read_bytes().rpartition(b")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def share_of_a_core(child, seconds):
    before, started = _seconds_used(child), time.perf_counter()
    while time.perf_counter() < started + seconds:
        read_until_quiet(child, 0.4)
    return (_seconds_used(child) - before) / (time.perf_counter() - started)


def _loaded_app(folder):
    """Processor seconds and megabytes once it is at rest, and the share of a core that it uses from then on."""
    child = spawn([*LAMINA, "-C", str(folder)])
    read_until(child, STATUS, "wrap-up")
    while share_of_a_core(child, 2) > 0.1:
        pass
    figures = _seconds_used(child), resident_megabytes(child)
    idle = share_of_a_core(child, IDLE_SECONDS)
    child.close(force=True)
    return figures, idle


def _paint(command, mark):
    started = time.perf_counter()
    child = spawn(command)
    painted = read_until(child, mark)
    child.close(force=True)
    return (painted - started) * 1000


def _report_growth(label, large, small):
    report(f"{label}, time", large[0], small[0], "s", 12)
    report(f"{label}, memory", large[1], small[1], "MB", 12)


def compare(label, folders, session):
    arguments = [argument.format(session=session) for argument in COMMANDS[label]]
    large, small = ([*LAMINA, "-C", str(folder), *arguments] for folder in folders)
    before, cost = _cost(small), _cost(large)
    after = before if label in ("first search", "wrap") else _cost(small)
    _report_growth(label, cost, [mean(pair) for pair in zip(before, after, strict=True)])


def run(scratch):
    folders = [write_workspace(scratch / str(count), count) for count in SIZES]
    (session := scratch / "session.md").write_text("## Shipped\n- Wired the second relay\n", encoding="utf-8")
    bare = [sys.executable, str(Path(__file__).with_name("bare_app.py"))]
    rounds = [(_paint([*LAMINA, "-C", str(folders[0])], STATUS), _paint(bare, "Painted")) for _ in range(PAINTS)]
    report("first paint, against a bare app", *map(median, zip(*rounds, strict=True)), "ms", 1.6)
    apps = [_loaded_app(folder) for folder in folders]
    _report_growth("app loaded", *(figures for figures, _ in apps))
    for count, (_, idle) in zip(SIZES, apps, strict=True):
        print(f"  idle at {count:,} files: {idle:.2%} of a core, target 1%: {'met' if idle < 0.01 else 'MISSED'}")
    for label in COMMANDS:
        compare(label, folders, session)
