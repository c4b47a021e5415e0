import json

import pytest

from lamina.core.instincts.corrections import corrections_in
from lamina.core.sessions.model import Exchange
from tests.instincts.test_instincts import LOG, logged, rules
from tests.transcripts import Talk


def heard(prompt):
    return [each.rule for each in corrections_in(Exchange("", "", 1, prompt), Exchange("", "", 1, replies=["Done."]))]


def said_in_sessions(project, *prompts, times=5):
    for _ in range(times):
        talk = Talk(project).user("Start").claude("Done.")
        for prompt in prompts:
            talk.user(prompt).claude("Done.")


@pytest.mark.parametrize(
    ("prompt", "rule"),
    [
        ("The port is 5433, not 5432", "The port is 5433, not 5432"),
        ("It's called Widget, not Gadget", "The name is Widget, not Gadget"),
        ("We use tabs in this repo", "We use tabs in this repo"),
        ("I prefer single quotes", "I prefer single quotes"),
        ("Why did you use var? Use const", "Use const, not var"),
        ("You forgot to update the changelog again", "Update the changelog"),
        ("You didn't run the linter", "Run the linter"),
        ("No emojis please", "No emojis"),
        ("Stop. Ask me before deleting files", "Ask me before deleting files"),
        ("Responde en español", "Responde en español"),
        ("Wrong directory, tests live in spec/", "Tests live in spec/"),
        ("Te olvidaste de actualizar el README", "Actualizar el README"),
        ("Too verbose. Be more concise.", "Be more concise"),
    ],
)
def test_a_plainly_worded_correction_becomes_an_instinct(project, prompt, rule):
    said_in_sessions(project, prompt, times=2)
    assert [each["action"] for each in project.json("instincts")] == [rule]


@pytest.mark.parametrize(
    "prompt",
    [
        "continue", "commit", "run the tests", "commit and push please", "No problem, carry on", "No thanks",
        "No errors in the log", "No, still broken", "No, that's not it, try again", "You didn't fix the bug",
        "Why did you do that?", "Don't commit yet", "Reply with the word ok", "Looks good, not bad", "No funciona",
        "Run the tests, not sure they pass", "Is it 5433, not 5432?", "Make sure the tests pass",
    ],
)  # fmt: skip
def test_a_routine_prompt_is_no_correction(prompt):
    assert heard(prompt) == []


@pytest.mark.parametrize(
    ("failed", "error", "worked", "trigger"),
    [
        ("git push origin master", "error: src refspec master does not match", "git push origin main", None),
        ("pytest tests", "ERROR: file or directory not found: tests", "pytest spec", None),
        ("curl localhost:3000/health", "Error: Failed to connect", "curl localhost:8080/health", None),
        ("sed -i s/a/b/ f", "error: invalid command code", "sed -i '' s/a/b/ f", None),
        ("date -d yesterday", "date: illegal option -- d", "gdate -d yesterday", None),
        ("grep -P x f", "grep: invalid option -- P", "rg x f", None),
        ("timeout 5 ./srv", "timeout: command not found", "gtimeout 5 ./srv", "timeout"),
        ("timeout 5 ./srv", "zsh: command not found: timeout", "./srv", None),
        ("pytest", "No module named app", "PYTHONPATH=src pytest", None),
        ("go build", "go: cannot find main module", "cd backend && go build", None),
        ("python run.py", "No module named app", "source .venv/bin/activate && python run.py", None),
    ],
)
def test_a_command_mended_by_rewording_is_one_fix(project, failed, error, worked, trigger):
    for _ in range(5):
        Talk(project).user("Go").tool("Bash", error, failed=True, command=failed).tool("Bash", command=worked)
    found = [rule for rule in rules(project) if not rule.startswith("when searching")]
    assert found == [f"when `{trigger or failed}` fails with `{error}`: Run `{worked}` instead"]


@pytest.mark.parametrize(
    ("failed", "error", "then"),
    [
        ("cat a.txt", "cat: a.txt: No such file or directory", "cat src/a.txt"),
        ("grep foo src", "Exit code 1", "grep bar src"),
        ("pytest tests/a.py", "1 failed", "pytest tests/b.py"),
    ],
)
def test_looking_elsewhere_is_no_fix(project, failed, error, then):
    for _ in range(5):
        Talk(project).user("Go").tool("Bash", error, failed=True, command=failed).tool("Bash", command=then)
    assert rules(project) == []


def worked(project, *steps, sessions=8):
    """Sessions with these steps, after other work that is never the same twice. `#` is the session's number."""
    work = [*(f"chore#x{at}" for at in range(30)), *steps]
    project.write(LOG, logged(*(json.loads(json.dumps(work).replace("#", str(n))) for n in range(sessions))))
    return rules(project)


def edit(path):
    return "Edit", path, ""


@pytest.mark.parametrize(
    ("steps", "rule"),
    [
        ([edit("db/kiln.prisma"), "npm run gen:db"], "after editing `db/kiln.prisma`: Run `npm run gen:db`"),
        (["make fmt", "make lint", "git commit -m x"], "before running `git commit`: Run `make lint`"),
        ([edit("src/part#.py"), "make lint"], "after editing `src/**/*.py`: Run `make lint`"),
        (["make schema", "make client"], "after running `make schema`: Run `make client`"),
        ([edit("app#/package.json"), "npm install"], "after editing `**/package.json`: Run `npm install`"),
        (["make fixtures", "pytest"], "before running `pytest`: Run `make fixtures`"),
    ],
)
def test_a_step_of_the_projects_own_is_a_habit(project, steps, rule):
    assert rule in worked(project, *steps)


@pytest.mark.parametrize(
    "steps",
    [
        [edit("src/kiln.rs"), "cargo build"],
        [edit("tests/test_kiln.py"), "pytest"],
        [edit("src/kiln.go"), edit("src/kiln_test.go")],
        [edit("src/kiln.py"), "make lint"],
        ["browser scroll", "browser snap"],
        ["npm install", "npm list"],
        ["dotnet build", "dotnet test"],
        ["git tag v1", "gh run list", "gh run watch"],
        ["mkdir -p out", "./fire"],
        ["KILN=1 ./fire"],
        [".claude/skills/fire/load.sh", ".claude/skills/fire/light.sh"],
        [("mcp__board__list", "", ""), ("mcp__board__add", "", "")],
    ],
)
def test_the_ordinary_order_of_work_is_no_habit(project, steps):
    assert worked(project, *steps) == []


def test_a_step_is_listed_once_whatever_else_it_goes_with(project):
    assert worked(project, edit("api/kiln.proto"), "buf generate", "git commit -m x") == [
        "before running `git commit`: Run `buf generate`"
    ]


def test_one_session_shows_no_habit(project):
    talk = Talk(project).user("Start").claude("Done.")
    for _ in range(9):
        talk.user("No, use pathlib").tool("Edit", file_path="api/kiln.proto").tool("Bash", command="buf generate")
        talk.tool("Bash", "pytest: command not found", failed=True, command="pytest")
        talk.tool("Bash", command="uv run pytest")
    assert rules(project) == []


@pytest.mark.parametrize(
    ("failed", "error", "then"),
    [
        ("git commit -m x", "Error: the hook refused", "git commit --no-verify -m x"),
        ("make install", "Error: permission denied", "sudo make install"),
        ("curl -s kiln.test/a", "Error: refused", "curl -f -L -I cone.test/b"),
        ("gh pr checks 7", "Error: a job has failed", "gh run view 9"),
        ("make e2e", "The user doesn't want to proceed with this tool use.", "./run e2e"),
        ("make docs && make site", "Error: not set up", "./build site"),
    ],
)
def test_going_round_a_failure_is_no_fix(project, failed, error, then):
    for _ in range(5):
        Talk(project).user("Go").tool("Bash", error, failed=True, command=failed).tool("Bash", command=then)
    assert rules(project) == []


def test_what_the_client_says_for_the_user_is_no_correction(project):
    said = "The user doesn't want to take this action. the user said:\nThe user wants to clarify these questions."
    for _ in range(3):
        Talk(project).user("Plan it").tool("AskUserQuestion", said, failed=True).claude("What is unclear?")
    assert rules(project) == []


@pytest.mark.parametrize(
    ("written", "standing"),
    [("Generate with `buf generate`.", "known"), ("```\nbuf generate\n```", "known"), ("Use `buf lint`.", "open")],
)
def test_a_command_that_the_rules_name_is_not_proposed(project, written, standing):
    project.write("CLAUDE.md", f"# Kiln\n\n{written}\n")
    worked(project, edit("api/kiln.proto"), "buf generate")

    assert [each["standing"] for each in project.json("instincts")] == [standing]
    assert len(project.json("review")) == (standing == "open")


def test_a_polling_loop_is_no_habit(project):
    project.write(LOG, logged(["ci wait", "ci queue", "ci inbox", "ci report", "ci sleep"] * 20))
    assert rules(project) == []


def test_scripted_prompts_are_no_corrections(project):
    talk = Talk(project).user("Start").claude("Done.")
    for number in range(4):
        talk.user(f"Do part {number}. Do not ask a question or offer to go on after the marker.").claude("Done.")
    for _ in range(4):
        Talk(project).user("Always answer in JSON", entrypoint="sdk-cli").claude("{}").tool("Bash", command="pnpm i")
    assert rules(project) == []


def test_only_habits_on_one_subject_form_a_cluster(project):
    unrelated = ["The port is 5433, not 5432", "It's called Widget, not Gadget", "Stop. Ask me before deleting files"]
    said_in_sessions(project, *unrelated, "We use tabs in this repo", "No semicolons please", "Never use var")

    together = [each for each in project.json("review") if "\n" in each["text"]]

    assert [each["target"] for each in together] == [".claude/skills/code-style-habits/SKILL.md"]
    assert together[0]["text"].count("\n") == 2 and "port" not in together[0]["text"]


def test_evidence_cites_the_call_and_the_review_quotes_it(project):
    for _ in range(8):
        talk = Talk(project).user("Go").claude("On it.")
        talk.tool("Bash", "pytest: command not found", failed=True, command="pytest").tool("Bash", command="tox")

    fix = next(each for each in project.json("instincts") if each["kind"] == "fix")
    listed = project.run("review").stdout

    assert {each["line"] for each in fix["evidence"]} == {3}
    assert listed.count(f"{fix['evidence'][0]['date']}  `pytest` failed; then ran `tox`") == 1
    assert ".jsonl" not in listed
