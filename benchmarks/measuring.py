"""Running a program in a pseudo-terminal, and reporting a ratio."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import pexpect

LAMINA = [str(Path(sys.executable).with_name("lamina"))]
_PATIENCE_SECONDS = 120
_STOPWATCH = """
import os, sys, time
started = time.perf_counter()
quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(time.perf_counter() - started, usage.ru_maxrss, usage.ru_utime + usage.ru_stime)
sys.exit(bool(status))
"""


class Cost(NamedTuple):
    seconds: float
    peak_megabytes: float
    processor_seconds: float


def cost_of(command, *, check=True):
    """A child starts with its parent's peak memory, so a tiny parent runs the command."""
    stopwatch = subprocess.run([sys.executable, "-S", "-c", _STOPWATCH, *command], capture_output=True, check=check)
    seconds, peak, processor = map(float, stopwatch.stdout.split())
    return Cost(seconds, peak / (1_048_576 if sys.platform == "darwin" else 1024), processor)


def spawn(command):
    environment = {
        name: value for name, value in os.environ.items() if not name.startswith(("TMUX", "DISPLAY", "WAYLAND"))
    }
    environment |= {"TERM": "xterm-256color", "COLORTERM": "truecolor", "SSH_CONNECTION": "benchmark"}
    child = pexpect.spawn(command[0], command[1:], dimensions=(40, 140), env=environment, maxread=65_536)
    child.delaybeforesend = child.delayafterread = None
    return child


def read_until(child, *marks):
    """The moment when each of the marks has been written to the terminal. Fails if one never is."""
    seen, deadline = b"", time.monotonic() + _PATIENCE_SECONDS
    while missing := [mark for mark in marks if mark.encode() not in seen]:
        if time.monotonic() > deadline:  # an app with a clock is never silent for long
            raise TimeoutError(f"{missing} never appeared")
        with suppress(pexpect.TIMEOUT):
            seen += child.read_nonblocking(65_536, timeout=1)
    return time.perf_counter()


def read_until_quiet(child, seconds):
    """The moment of the last output before a silence, or None if there was none."""
    last = None
    try:
        while True:
            child.read_nonblocking(65_536, timeout=seconds)
            last = time.perf_counter()
    except pexpect.TIMEOUT:
        return last


def resident_megabytes(child):
    return (
        int(subprocess.run(["ps", "-o", "rss=", "-p", str(child.pid)], capture_output=True, check=True).stdout) / 1024
    )


def percentile(values, share):
    return sorted(values)[min(len(values) - 1, int(len(values) * share))]


def report(label, ours, baseline, unit, target=None):
    ratio = ours / baseline
    verdict = "" if target is None else f"  target {target}x: {'met' if ratio <= target else 'MISSED'}"
    print(f"  {label:<44}{ours:8.1f} {unit} against {baseline:7.1f} {unit}  {ratio:5.2f}x{verdict}", flush=True)
