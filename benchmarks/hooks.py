"""The hooks, against a bare Python start

Each runs as the plugin's does: with no shell, and the event on stdin. The baseline goes the same way, in an empty
environment. Lamina is on a plain path there, as after `pip install`. The sides take turns, and each figure is a median.
The long history has 1,000 journal entries, 300 lessons, 13,000 observations, 300 transcripts, and one of 200 MB.
"""

import json
import random
import shutil
import subprocess
import sys
import sysconfig
import time
import uuid
import venv
from datetime import date, timedelta
from itertools import accumulate
from pathlib import Path
from statistics import median

from benchmarks.measuring import cost_of, report
from lamina.core.connect.wiring import HOOKS
from lamina.core.setup.demo import write_demo
from tests.simulation import simulate
from tests.support import SESSION, Folder, worclaude
from tests.transcripts import Talk

ROUNDS = 15
LAST_WORDS = "The loader now uses pathlib."
_SCRIPT = "from lamina.cli.entry import main\nmain()\n"


def _installed(scratch):
    """Two environments: an empty one, and one with Lamina. An editable install would slow both sides alike."""
    for name in ("bare", "installed"):
        venv.create(scratch / name, symlinks=True)
    packages = next((scratch / "installed").glob("lib/*/site-packages"))
    (packages / "lamina").symlink_to(Path(__file__).resolve().parents[1] / "lamina")
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    script = scratch / "installed" / "bin" / "lamina"
    script.write_text(f"#!{script.with_name('python')}\n{_SCRIPT}")
    script.chmod(0o755)
    return [scratch / "bare" / "bin" / "python", "-c", "pass"], [script, "hook", "--plugin"]


def _turn(talk):
    talk.user("Let's use pathlib for the loader").tool("Read", "line of code\n" * 4_000, file_path="loader.py")
    return talk.claude(LAST_WORDS)


def _lengthen(project, talk):
    for number in range(1_000):
        day = date.today() - timedelta(days=1_100 - number)
        project.write(f"journal/{day}-session-{number}.md", f"# Session {number} - {day}\n\n{SESSION}")
    for number in range(20):
        rules = [f"Check part {each} of unit {number} before the unit is assembled" for each in range(15)]
        project.write(f".claude/learnings/unit-{number}.md", worclaude(f"Unit {number}", *rules))
    simulate(project, "lamina", 13_000)
    turn = talk.path.read_bytes()
    for _ in range(200):
        shutil.copy(talk.path, talk.path.with_name(f"{uuid.uuid4()}.jsonl"))
    for number in range(200_000_000 // len(turn)):
        talk.raw(turn.replace(b'"uuid": "u', b'"uuid": "%d' % number))


def _milliseconds(command, event, root):
    started = time.perf_counter()
    output = subprocess.run(command, input=event, cwd=root, capture_output=True, check=True).stdout
    return (time.perf_counter() - started) * 1000, output


def _measure(project, talk, bare, hook):
    common = {"session_id": talk.id, "transcript_path": str(talk.path), "cwd": str(project.root)}

    def fire(name, **fields):
        return _milliseconds(hook, json.dumps(common | {"hook_event_name": name} | fields).encode(), project.root)

    def new_session(source):
        return fire("SessionStart", source=source, session_id="new", transcript_path="")

    def status_line():
        window = {"context_window": {"context_window_size": 1_000_000, "used_percentage": 12}}
        return _milliseconds([hook[0], "statusline"], json.dumps(common | window).encode(), project.root)

    def compare(label, target, before, timed, expected=b""):
        pairs = []
        for _ in range(ROUNDS):
            _turn(talk)
            before()
            ours, output = timed()
            assert expected in output and bool(output) == bool(expected), label
            pairs.append((ours, _milliseconds(bare, b"", project.root)[0]))
        report(label, *(median(side) for side in zip(*pairs, strict=True)), "ms", target)

    def ends():
        fire("SessionEnd")

    def ends_and_the_status_changes():
        ends()
        (project.root / "STATUS.md").touch()

    def compacts():
        fire("PreCompact")
        talk.record("system", subtype="compact_boundary").user("So far: the loader.", isCompactSummary=True)

    call = {"tool_name": "Bash", "tool_input": {"command": "uv run pytest -q tests/test_token_store.py"}}
    compare("after a tool call", 3, tuple, lambda: fire("PostToolUse", **call))
    compare("a stop with nothing to capture", 4, tuple, lambda: fire("Stop", last_assistant_message=LAST_WORDS))
    compare("the status line", 4, tuple, status_line, b"12% of 1M")
    compare("a start after a compaction", 15, compacts, lambda: fire("SessionStart", source="compact"), b"use pathlib")
    quoted = LAST_WORDS.encode()
    compare("the start after a session's end", 15, ends, lambda: new_session("startup"), quoted)
    compare("the same, the status just changed", 15, ends_and_the_status_changes, lambda: new_session("clear"), quoted)
    compare("a start beside a session that is running", None, tuple, lambda: new_session("startup"), quoted)
    report("session end, against its limit", fire("SessionEnd")[0], 1_500, "ms", 1)
    assert not (project.workspace.data / "hook-errors").exists()


def _measure_elsewhere(scratch, bare, hook):
    """The plugin's hooks also run in every project that is not connected, whether or not Lamina has seen it."""
    for name in ("unseen", "disconnected"):
        (root := scratch / name).mkdir()
        (project := Folder(root)).commit("Start")
        for command in ("connect", "disconnect") if name == "disconnected" else ():
            project.run(command, "--yes")
        medians = {}
        for each in HOOKS:
            event = json.dumps({"hook_event_name": each.event, "session_id": "s", "cwd": str(root)}).encode()
            pairs = [(_milliseconds(hook, event, root), _milliseconds(bare, b"", root)) for _ in range(ROUNDS)]
            assert not any(output for (_, output), _ in pairs)
            medians[each.event] = [median(time for time, _ in side) for side in zip(*pairs, strict=True)]
        slowest = max(medians, key=lambda event: medians[event][0] / medians[event][1])
        report(f"{name}, the slowest: {slowest}", *medians[slowest], "ms", 2)


def _with_many_lessons(root):
    """Return a project with 10,000 lessons in 500 files, whose words are as unevenly used as a language's."""
    project, chance = Folder(root), random.Random(1)
    words = ["".join(chance.choices("bcdfghklmnprt", k=7)) for _ in range(20_000)]
    shares = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    rules = [" ".join(chance.choices(words, cum_weights=shares, k=30)) for _ in range(10_000)]
    for number in range(500):
        project.write(f".claude/learnings/unit-{number}.md", worclaude(f"Unit {number}", *rules[number::500]))
    project.run("connect", "--yes")
    return project, rules


def _measure_prompts(project, rules, bare, hook):
    def compare(label, prompts, is_recalled, before=tuple):
        pairs = []
        for prompt in prompts:
            before()
            event = {"hook_event_name": "UserPromptSubmit", "session_id": str(uuid.uuid4()), "prompt": prompt}
            ours, output = _milliseconds(hook, json.dumps(event | {"cwd": str(project.root)}).encode(), project.root)
            assert bool(output) == is_recalled, label
            pairs.append((ours, _milliseconds(bare, b"", project.root)[0]))
        report(label, *(median(side) for side in zip(*pairs, strict=True)), "ms", 12)

    def a_lesson_changes():
        subprocess.run(rebuild, check=True)  # which waits for the last prompt's process, too
        (project.root / ".claude/learnings/unit-499.md").touch()

    rebuild = [sys.executable, "-m", "lamina.core.recall.building", project.root]
    print(f"  making the index, in the background: {cost_of(list(map(str, rebuild))).processor_seconds:.1f} s")
    compare("a prompt that recalls nothing", ["Rename the loader, and commit"] * ROUNDS, False)
    compare("a prompt that recalls a lesson", rules[:ROUNDS], True)
    compare("the same, a lesson just changed", rules[:3], True, a_lesson_changes)
    subprocess.run(rebuild, check=True)
    assert not (project.workspace.data / "hook-errors").exists()


def run(scratch):
    if sys.platform == "win32":
        print("  skipped: it needs links and scripts")
        return
    bare, hook = _installed(scratch)
    project = Folder(write_demo(scratch / "course"))
    project.run("connect", "--yes")
    print("  In a project that is not connected")
    _measure_elsewhere(scratch, bare, hook)
    talk = _turn(Talk(project))
    short = talk.path.read_bytes()
    print("  The demo workspace")
    _measure(project, talk, bare, hook)
    talk = Talk(project).raw(short)
    _lengthen(project, talk)
    print("  With the long history")
    _measure(project, talk, bare, hook)
    print("  With 10,000 lessons")
    _measure_prompts(*_with_many_lessons(scratch / "many"), bare, hook)
