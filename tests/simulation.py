"""Made-up months of work with ten habits planted in them, as each kind of observation log would have it."""

import json
import random
import uuid
from datetime import timedelta

from lamina.core import clock
from tests.transcripts import Talk

# The words that an instinct must have, in its trigger and in its action, to count as each habit.
PLANTED = {
    "correction: pathlib": ("", "pathlib"),
    "correction: commit messages": ("", "imperative"),
    "fix: run codegen": ("npm run build", "npm run codegen"),
    "fix: start the database": ("alembic upgrade", "docker compose up"),
    "fix: another command": ("terraform plan", "infra.sh"),
    "step: after a proto": (".proto", "buf generate"),
    "step: lint before a commit": ("git commit", "ruff check"),
    "step: changelog after a bump": ("bump-my-version", "CHANGELOG.md"),
    "choice: rg": ("", "Use `rg`"),
    "choice: podman": ("", "Use `podman`"),
}
DIALECTS = ("lamina", "humanplane", "ecc", "chris2ao")
_NAMES = ["user", "order", "cart", "invoice", "auth", "search", "report", "email", "stock", "price", "tax", "ship"]
_CORRECTIONS = (
    ("No, use pathlib instead of os.path", "Don't use os.path, use pathlib", "Use pathlib here, not os.path"),
    ("No, write commit messages in the imperative", "Always write the commit message in the imperative mood"),
)
_ONCE = (
    "No, call it {a}_id",
    "Don't touch the {a} {b} table",
    "Add a {a} filter to the {b} page",
    "Looks good, carry on",
)


def _work(chance):
    """One piece of work, as (tool, subject, error) steps. One habit in eight is broken."""
    a, b = chance.sample(_NAMES, 2)
    source = chance.choice(
        [f"src/{a}/{b}.py", f"src/{a}/{b}.py", f"web/{a}/{b}.tsx", f"tests/test_{a}.py", f"docs/{a}.md"]
    )

    def run(command, error=None):
        return "Bash", command, error

    def kept(*steps):
        return list(steps) if chance.random() > 0.125 else []

    def aside():
        return chance.choice([[], [], [("Read", source, None)], [run("git status")], [run(f"python scripts/{b}.py")]])

    look = [("Grep", "", None), ("Read", source, None), *kept(run(f"ls src/{a}"))]
    edit, test = (
        [("Read", source, None), ("Edit", source, None)],
        f"pytest tests/test_{a}.py" + chance.choice(["", " -q", " -x"]),
    )
    ordinary = [
        look, look, edit, edit, edit, [*edit, run(test)], [run(test, f"Exit code 1\nFAILED test_{b} - AssertionError"), *edit, run(test)],
        [run("git diff")], [run(f"curl -s localhost:8000/{a}", chance.choice([None, None, "Exit code 7\nError: connection refused"]))],
        [run(chance.choice(["mypy src", "npm test", "npm run build", "make docs", "git pull", "npm install", "alembic upgrade head"]))],
        [("prompt", chance.choice(_ONCE[2:] * 30 + _ONCE[:2]).format(a=a + str(chance.randrange(99)), b=b), None)],
    ]  # fmt: skip
    planted = [
        [("prompt", chance.choice(chance.choice(_CORRECTIONS)), None)],
        [run("npm run build", f"Exit code 1\nError: Cannot find module './generated/{a}'"), *aside(), *kept(run("npm run codegen"), run("npm run build"))],
        [run("alembic upgrade head", "Exit code 1\nOperationalError: connection refused"), *aside(), *kept(run("docker compose up -d db"), run("alembic upgrade head"))],
        [run("terraform plan", "Exit code 1\nError: No valid credential sources found"), *kept(run("./infra.sh plan"))],
        [("Edit", f"api/{a}.proto", None), *aside(), *kept(run("buf generate"))],
        [*kept(run("ruff check .")), run("git add -A"), run(f'git commit -m "Change {a}"')],
        [run("bump-my-version bump patch"), *aside(), *kept(("Edit", "CHANGELOG.md", None))],
        kept(run(f"rg {a} src")) or [run(f"grep -r {a} src")],
        *[kept(run(chance.choice(["podman ps", f"podman logs {a}", "podman build .", "podman images"]))) or [run("docker ps")]] * 8,
    ]  # fmt: skip
    return chance.choice(planted if chance.random() < 0.1 else ordinary)


def simulate(project, dialect, size, seed=0):
    """Write about `size` observations. Only one dialect logs prompts, so the others' corrections are in transcripts."""
    chance, lines, count = random.Random(seed), [], 0
    while count < size:
        start = clock.now() - timedelta(days=60 * (1 - count / size), hours=3)
        session, steps = str(uuid.UUID(int=chance.getrandbits(128))), []
        while len(steps) < chance.randrange(60, 200):
            steps += _work(chance)
        count += sum(tool != "prompt" for tool, _, _ in steps)
        for number, (tool, subject, error) in enumerate(steps):
            time = (start + timedelta(seconds=number * 5)).isoformat()
            if tool != "prompt" or dialect == "humanplane":
                lines += _records(
                    dialect,
                    time,
                    session,
                    tool,
                    subject if tool in ("Bash", "prompt") else f"{project.root}/{subject}",
                    error,
                )
        if dialect != "humanplane":
            talk = Talk(project).user("Carry on").claude("Done.")
            for _, prompt, _ in (step for step in steps if step[0] == "prompt"):
                talk.user(prompt, timestamp=start.isoformat()).claude("Done.")
    path = project.workspace.data if dialect == "lamina" else project.root / ".claude" / "homunculus"
    path.mkdir(parents=True, exist_ok=True)
    (path / "observations.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in lines))


def _records(dialect, time, session, tool, subject, error):
    given, output = {"command" if tool == "Bash" else "file_path": subject}, error or "ok"
    if dialect == "lamina":
        return [
            {"version": 1, "time": time, "session": session, "tool": tool, "subject": subject}
            | ({"error": error} if error else {})
        ]
    if dialect == "humanplane":
        fields = (
            {"type": "prompt", "prompt": subject}
            if tool == "prompt"
            else {"type": "tool", "tool": tool, "input": given, "response": output}
        )
        return [{"timestamp": time} | fields]
    if dialect == "ecc":
        common = {"timestamp": time, "tool": tool, "session": session}
        return [
            common | {"event": "tool_start", "input": json.dumps(given)},
            common | {"event": "tool_complete", "output": json.dumps({"stdout": "", "stderr": output})},
        ]
    return [{"timestamp": time, "session_id": session, "tool": tool, "input": given, "output": output}]


def planted_among(instincts):
    return [
        name
        for name, (trigger, action) in PLANTED.items()
        if any(trigger in each["trigger"] and action in each["action"] for each in instincts)
    ]
