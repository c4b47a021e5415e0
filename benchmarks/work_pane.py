"""The Work pane with 1,000 sessions in 20 worktrees, none of them wrapped up

The sessions are made up: 20 exchanges each, about 100 kB, spread over ten days. Each worktree has 500 tracked files
and one that is not committed. The clock runs from the first frame. Each figure is a median, but for the first opening.
"""

import json
import os
import subprocess
import time
import uuid
from datetime import UTC, datetime, timedelta
from statistics import median

from benchmarks.large_workspace import IDLE_SECONDS, share_of_a_core
from benchmarks.measuring import LAMINA, read_until, report, spawn
from lamina.core.workspace.workspace import Workspace

SESSIONS, WORKTREES, EXCHANGES, FILES, ROUNDS = 1_000, 20, 20, 500, 7
STATUS = "The relay is wired"


def _git(folder, *arguments):
    author = ["-c", "user.name=Bench", "-c", "user.email=bench@example.com"]
    subprocess.run(["git", "-C", str(folder), *author, *arguments], check=True, capture_output=True)


def _write_session(path, folder, branch, began):
    lines = []
    for turn in range(EXCHANGES):
        call = {"type": "tool_use", "id": f"c{turn}", "name": "Bash", "input": {"command": f"pytest -k part{turn}"}}
        for kind, content in (
            ("user", f"Make part {turn} of {branch} work"),
            ("assistant", [call]),
            ("user", [{"type": "tool_result", "tool_use_id": f"c{turn}", "content": "test passed\n" * 250}]),
            ("assistant", [{"type": "text", "text": f"Part {turn} works now. " * 25}]),
        ):
            moment = (began + timedelta(seconds=len(lines))).isoformat()
            place = {"sessionId": path.stem, "cwd": str(folder), "gitBranch": branch, "timestamp": moment}
            message = {"role": kind, "content": content}
            lines.append(json.dumps({"type": kind, "uuid": str(uuid.uuid4()), **place, "message": message}))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    os.utime(path, (began.timestamp() + len(lines),) * 2)


def write_project(root):
    (root / "src").mkdir(parents=True)
    (root / "STATUS.md").write_text(f"# Status\n\n## State\n\n- {STATUS}\n", encoding="utf-8")
    for number in range(FILES):
        (root / "src" / f"part{number}.py").write_text(f"PART = {number}\n", encoding="utf-8")
    for arguments in (("init",), ("add", "."), ("commit", "-m", "Start")):
        _git(root, *arguments)
    folders = [root.with_name(f"tree{number}") for number in range(WORKTREES)]
    for folder in folders:
        _git(root, "worktree", "add", "-b", f"fix/{folder.name}", str(folder))
        (folder / "new.py").write_text("", encoding="utf-8")
    time.sleep(1.1)  # git reads each file again while the index is of the same second
    for folder in folders:
        _git(folder, "status")
    homes, now = Workspace.at(root).homes, datetime.now(UTC)
    for number in range(SESSIONS):
        folder = folders[number % WORKTREES]
        path = homes.claude_project(folder) / f"{uuid.uuid4()}.jsonl"
        _write_session(path, folder, f"fix/{folder.name}", now - timedelta(hours=2, minutes=14 * number))
    return root


def _open(root):
    """The app, and the milliseconds from its first frame to the rows, and to their uncommitted files."""
    child = spawn([*LAMINA, "-C", str(root)])
    painted = read_until(child, STATUS)
    listed = read_until(child, f"{WORKTREES} branches")
    return child, (listed - painted) * 1000, (read_until(child, "1 uncommitted") - painted) * 1000


def run(scratch):
    root, rounds = write_project(scratch / "kiln"), []
    for number in range(ROUNDS + 1):
        child, *times = _open(root)
        rounds.append(times)
        while share_of_a_core(child, 1) > 0.1:
            pass
        idle = share_of_a_core(child, IDLE_SECONDS) if number == ROUNDS else 0
        child.close(force=True)
    report("the rows, against the limit", median(each[0] for each in rounds[1:]), 1_000, "ms", 1)
    report("with their uncommitted files", median(each[1] for each in rounds[1:]), 1_000, "ms", 1)
    report("the same at the first opening, with no cache", rounds[0][1], 1_000, "ms")
    print(f"  idle: {idle:.2%} of a core, target 1%: {'met' if idle < 0.01 else 'MISSED'}")
