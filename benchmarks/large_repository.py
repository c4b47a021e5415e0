"""First paint and the start hook in a repository of 10,000 files

One file in twenty is Markdown, and the status has a name that only evidence finds. The project has been opened before.
"""

import json
import subprocess
import sys
import time
import venv
from pathlib import Path
from statistics import median

from benchmarks.measuring import LAMINA, read_until, read_until_quiet, report, spawn

FILES, ROUNDS = 10_000, 15
STEP = "Order the cones"


def write_repository(folder):
    files = {
        f"packages/p{number // 500}/m{number // 20}/f{number}.{'py' if number % 20 else 'md'}": f"# File {number}\n"
        for number in range(FILES)
    }
    files["docs/roadmap/status.md"] = f"# Status\n\n## State\n\nThe door is on.\n\n## Next steps\n\n- {STEP}\n"
    files["CLAUDE.md"] = "# Rules\n\n- Vent the kiln\n"
    files["LESSONS.md"] = "".join(f"## Trap {number}\n\n**Fix:** Preheat {number}\n\n" for number in range(40))
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    for arguments in ("init -q", "add -A", "-c user.name=Test -c user.email=test@example.com commit -qm Start"):
        subprocess.run(["git", *arguments.split()], cwd=folder, check=True)
    return folder


def _paint(command, mark):
    started, child = time.perf_counter(), spawn(command)
    painted = read_until(child, mark)
    read_until_quiet(child, 1)
    child.close(force=True)
    return (painted - started) * 1000


def _run(command, given=""):
    started = time.perf_counter()
    subprocess.run(command, input=given, text=True, capture_output=True, check=True)
    return (time.perf_counter() - started) * 1000


def run(scratch):
    root = write_repository(scratch / "kiln")
    lamina, bare = [*LAMINA, "-C", str(root)], [sys.executable, str(Path(__file__).with_name("bare_app.py"))]
    _run([*lamina, "connect", "--yes"])
    rounds = [(_paint(lamina, STEP), _paint(bare, "Painted")) for _ in range(ROUNDS + 1)][1:]
    report("first paint, against a bare app", *map(median, zip(*rounds, strict=True)), "ms", 1.6)
    venv.create(scratch / "bare", symlinks=True)
    event = json.dumps({"hook_event_name": "SessionStart", "source": "startup", "session_id": "s", "cwd": str(root)})
    python = [str(scratch / "bare" / "bin" / "python"), "-c", "pass"]
    rounds = [(_run([*LAMINA, "hook"], event), _run(python)) for _ in range(ROUNDS + 1)][1:]
    report("the start hook, against bare Python", *map(median, zip(*rounds, strict=True)), "ms", 15)
