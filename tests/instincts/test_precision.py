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
