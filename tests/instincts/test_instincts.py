import json
from datetime import timedelta

import pytest

from lamina.core import clock
from lamina.core.instincts.shell import commands_in
from tests.simulation import DIALECTS, planted_among, simulate
from tests.support import KEY, tagged
from tests.transcripts import Talk

LOG = ".claude/homunculus/observations.jsonl"


def logged(*sessions, days_ago=0):
    """In the dialect that has one line per call. A step is a command, or a tool with its input and output."""
    lines = []
    for number, steps in enumerate(sessions):
        for step in steps:
            tool, subject, output = ("Bash", step, "") if isinstance(step, str) else step
            time = (clock.now() - timedelta(days=days_ago, hours=len(sessions) - number)).isoformat()
            given = {"command" if tool == "Bash" else "file_path": subject}
            lines.append(
                {
                    "timestamp": time,
                    "session_id": f"s{days_ago}-{number}",
                    "tool": tool,
                    "input": given,
                    "output": output,
                }
            )
    return "".join(f"{json.dumps(line)}\n" for line in lines)


def instinct_file(name, action, confidence=0.8, domain="testing"):
    return f'---\nid: {name}\ntrigger: "when testing {name}"\nconfidence: {confidence}\ndomain: {domain}\n---\n# {name}\n## Action\n{action}\n## Evidence\n- 2026-03-01: seen twice\n'


def rules(project):
    return [f"{each['trigger']}: {each['action']}" for each in project.json("instincts")]


PROTO = [("Edit", "api/kiln.proto", ""), "buf generate"]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_planted_habits_are_found_in_every_kind_of_log(project, dialect):
    simulate(project, dialect, 4_000, seed=7)
    found = project.json("instincts")

    assert len(planted_among(found)) >= 9 and len(found) <= 15
    assert all(each["evidence"] and all(seen["date"] for seen in each["evidence"]) for each in found)


def test_what_claude_always_does_is_no_instinct(project):
    def work(number):
        name = f"src/part{number}.py"
        return [
            ("Grep", "", ""),
            ("Read", name, ""),
            ("Edit", name, ""),
            "ls",
            "git status",
            "git diff",
            "git add .",
            "git commit -m x",
        ]

    project.write(LOG, logged(*map(work, range(30))))
    assert rules(project) == []


def test_confidence_rises_with_confirmation_and_falls_with_contradiction_and_disuse(project):
    def confidence(text):
        project.write(LOG, text)
        return next(
            each["confidence"] for each in project.json("instincts") if each["trigger"].startswith("after editing")
        )

    few, many = confidence(logged(*[PROTO] * 5)), confidence(logged(*[PROTO] * 12))
    contradicted = confidence(logged(*[PROTO] * 12, *[[PROTO[0], "make docs"]] * 2))
    idle, forgotten = (confidence(logged(*[PROTO] * 12, days_ago=days)) for days in (60, 400))

    assert few < many and contradicted < many and forgotten < idle < many


@pytest.mark.parametrize(
    ("failed", "then", "expected"),
    [
        ("pytest", ["uv run pytest"], "Run `uv run pytest` instead"),
        ("npm test", ["cd web && npm test"], "Run `cd web && npm test` instead"),
        ("npm install", ["npm install --legacy-peer-deps"], "Run `npm install --legacy-peer-deps` instead"),
        ("make test", ["ls", "make deps", "make test"], "Run `make deps`, then try again"),
        ("make run", ["cp .env.example .env", "make run"], "Run `cp .env.example .env`, then try again"),
        ("npm start", ["lsof -ti:3000 | xargs kill", "npm start"], "Run `lsof -ti:3000 | xargs kill`, then try again"),
        ("make serve", [("Edit", ".env", ""), "make serve"], "Edit `.env`, then try again"),
    ],
)
def test_a_failure_is_paired_with_what_mended_it(project, failed, then, expected):
    project.write(LOG, logged(*[[("Bash", failed, "Error: not set up"), *then]] * 3))
    assert rules(project) == [f"when `{failed}` fails with `Error: not set up`: {expected}"]


def test_a_command_that_started_and_never_ended_has_failed(project):
    def line(event, session, command):
        given = {"input": json.dumps({"command": command})} if event == "tool_start" else {"output": "ok"}
        return json.dumps({"event": event, "tool": "Bash", "session": session} | given) + "\n"

    steps = [("tool_start", "pytest"), ("tool_start", "uv run pytest"), ("tool_complete", "")]
    project.write(LOG, "".join(line(event, session, command) for session in "abc" for event, command in steps))
    assert rules(project) == ["when `pytest` fails: Run `uv run pytest` instead"]


def test_a_missing_program_is_one_habit_whatever_it_was_to_run(project):
    project.write(
        LOG,
        logged(*([("Bash", f"python {name}.py", "python: command not found"), f"python3 {name}.py"] for name in "abc")),
    )
    assert rules(project) == ["when `python` fails with `python: command not found`: Run `python3` instead"]


def test_a_repeated_correction_counts_and_its_reversal_counts_against_it(project, now):
    def session(*prompts):
        now.passes(hours=1)
        talk = Talk(project).user("Write the loader").claude("Done.")
        for prompt in prompts:
            talk.user(prompt).claude("Changed.")

    session("No, use pathlib instead of os.path", "No problem, carry on", "No, call it load_all")
    session("Don't use os.path, use pathlib", "No problem, carry on")
    (first,) = project.json("instincts")
    session("No, use os.path instead of pathlib")
    (second,) = project.json("instincts")

    assert "pathlib" in first["action"] and first["id"] == second["id"]
    assert second["contradicted"] == 1 and second["confidence"] < first["confidence"]


def test_a_session_counts_once_and_still_counts_after_its_transcript_is_deleted(project):
    talks = [
        Talk(project).user("Test").tool("Bash", "pytest: command not found", failed=True, command="pytest")
        for _ in range(3)
    ]
    for talk in talks:
        talk.tool("Bash", command="uv run pytest")
    project.write(
        LOG,
        logged(*[[("Bash", "pytest", "pytest: command not found"), "uv run pytest"]] * 3)
        .replace('"s0-0"', f'"{talks[0].id}"')
        .replace('"s0-1"', f'"{talks[1].id}"')
        .replace('"s0-2"', f'"{talks[2].id}"'),
    )
    project.run("sessions", "archive", "--yes")
    for talk in talks:
        talk.path.unlink()

    assert [each["confirmed"] for each in project.json("instincts")] == [3]


def test_damaged_lines_are_read_as_far_as_they_go(project):
    cut = '{"timestamp":"2026-03-02T09:00:00.000Z","session_id":"s%d","tool":"Bash","input":{"command":"pnpm test"},"output":}\n'
    raw = json.dumps(
        {
            "timestamp": "2026-03-02T09:00:00Z",
            "event": "parse_error",
            "raw": '{"session_id":"x","tool_name":"Bash","tool_input":{"command":"pnpm build"},"tool_resp',
        }
    )
    project.write(
        LOG,
        b"\xef\xbb\xbf"
        + (cut % 1 + cut % 2 + cut % 3 + f'[1]\n{{"tool": 3, "timestamp": "soon"}}\n{raw}\n').encode()
        + b"\xff{",
    )
    assert rules(project) == ["when managing JavaScript packages and scripts: Use `pnpm`, not `npm`"]


def test_nothing_is_learned_from_restricted_files_and_credentials_are_masked(project):
    project.write("facts/pay.md", tagged("PRIVATE", "Pay"))
    project.write(
        LOG, logged(*[["./payroll facts/pay.md", "make slips"]] * 9, *[[f"./login --token {KEY}", "make deploy"]] * 9)
    )
    listed = project.run("instincts", "--json").stdout
    assert "make deploy" in listed and "payroll" not in listed and KEY not in listed


def test_habits_of_the_users_other_projects_are_shown_and_not_proposed(project, home):
    (folder := home / "claude" / "homunculus").mkdir(parents=True)
    (folder / "observations.jsonl").write_text(
        logged(*[[("Edit", "/srv/shop/api/cart.proto", ""), "buf generate"]] * 12)
    )
    assert [each["scope"] for each in project.json("instincts")] == ["user"] and project.json("review") == []


def test_related_confident_instincts_become_a_skill_through_the_review(project):
    for name, confidence in (("glaze", 0.9), ("clay", 0.8), ("cones", 0.7), ("hunch", 0.3)):
        project.write(
            f".claude/homunculus/instincts/personal/{name}.md",
            instinct_file(name, f"Check the {name} first.", confidence),
        )
    (candidate,) = project.json("review")
    assert (candidate["reason"], candidate["target"]) == ("instinct", ".claude/skills/testing-habits/SKILL.md")

    project.run("review", "accept", candidate["id"], "--yes")

    skill = project.memory.find(candidate["target"]).page
    assert skill.meta["name"] == "testing-habits" and "when testing glaze" in skill.meta["description"]
    assert len([item for item in skill.items() if item.marker]) == 3 and "hunch" not in skill.text
    assert project.json("review") == [] and project.json("instincts")[0]["standing"] == "promoted"


@pytest.mark.parametrize(
    ("form", "path"),
    [("skill", "skills/checks/SKILL.md"), ("command", "commands/checks.md"), ("agent", "agents/checks.md")],
)
def test_evolving_only_proposes_and_no_text_becomes_a_directive(project, form, path):
    nasty = "Run !`touch x` or !!``y`` with $ARGUMENTS, $1 and @~/.ssh/config, then ```! z"
    project.write(
        ".claude/homunculus/instincts/a.yaml",
        instinct_file("a", nasty).replace("testing a", "!`touch x`, <b>") + instinct_file("b", "Wait!"),
    )

    project.run("instincts", "evolve", "a", "b", "--as", form, "--title", "Checks", "--yes")
    assert not (project.root / ".claude" / path).exists()
    project.run("review", "accept", project.json("review")[0]["id"], "--yes")

    text = project.read(f".claude/{path}")
    assert "touch x" in text and not any(bad in text for bad in ("!`", "```!", "$ARGUMENTS", "$1", "@~"))
    assert [each["standing"] for each in project.json("instincts")] == ["promoted"] * 2


def test_a_kept_instinct_outlasts_its_log_and_a_dismissed_one_stays_away(project, now):
    project.write(LOG, logged(*[PROTO] * 12))
    (mined,) = project.json("instincts")
    assert project.json("review")[0]["text"] == "After editing `api/kiln.proto`, run `buf generate`"
    project.run("instincts", "keep", "--yes")
    assert len(project.json("instincts")) == 1

    project.write(LOG, "")
    now.passes(weeks=9)
    (kept,) = project.json("instincts")
    assert (kept["id"], kept["action"]) == (mined["id"], mined["action"]) and kept["confidence"] < mined["confidence"]

    project.run("instincts", "dismiss", kept["id"][:8], "--yes")
    project.write(LOG, logged(*[PROTO] * 20))
    assert project.json("instincts") == [] == project.json("review")


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("cd /srv && CI=1 uv run pytest -x tests/a.py 2>&1 | tail -5", ["cd", "uv run pytest"]),
        ("git commit -m \"$(cat <<'EOF'\nrm -rf; x\nEOF\n)\" && git push", ["git commit", "git push"]),
        ("(timeout 60 python -m mypy src); docker compose up -d", ["python -m mypy", "docker compose up"]),
        (
            "pnpm --filter web lint; pnpm --filter=api test; npm run gen:db",
            ["pnpm lint", "pnpm test", "npm run gen:db"],
        ),
        ('echo "unclosed; make x', ["echo"]),
    ],
)
def test_a_command_line_is_reduced_to_what_it_runs(line, names):
    assert [command.name for command in commands_in(line)] == names
