"""A command's output is a way out: unless a person's terminal gets it, restricted text and names are held back."""

import json
import os
import re
import shlex

import click
import pytest
from click.testing import CliRunner

import lamina
from lamina.cli import COMPLETING
from lamina.core.privacy.terminal import AGENT_VARIABLES
from tests.cli.commands import every_command
from tests.machines import Bare
from tests.support import KEY, SESSION, tagged
from tests.transcripts import Talk

LEVELS = ("SENSITIVE", "PRIVATE", "TOP-DRAWER", "SECRET")
HOMES = ("memory/knowledge", "facts", ".claude/learnings", ".claude/rules", "journal", "rag")
HOMES += (".claude/skills/tutor/references", ".claude/homunculus/instincts/personal", ".lamina/archive/retired")
COMMANDS = every_command()
WITH_PRIVATE = ("search kiln", "ls", "note", "graph", "history", "sessions")


def marks_in(result):
    """Every mark is a word that starts with `zq`. So does the random part of the key."""
    return set(re.findall(r"zq\w+", result.output.lower()))


def page(level, mark):
    header = f"---\ntitle: zqtitle{mark}\nid: zqid{mark}\ntrigger: zqwhen{mark}\nconfidence: 0.9\n"
    header += f"sensitivity: {level}\n---\n" if level else "---\n"
    rules = "".join(f"**Rule:** Always vent the kiln zqrule{mark} {word}\n\n" for word in ("first", "twice", "slowly"))
    said = f"- The kiln zqbody{mark} fires at cone 6\n- The kiln zqbody{mark} fires at cone 9\n"
    links = f"See [[guide]], [[zqwanted{mark}]], [gone](zqgone{mark}.md) and `src/zqghost{mark}.py`.\n"
    return f"{header}\n# zqtitle{mark}\n\n## Learned\n\n{said}\n{links}\n{rules}"


@pytest.fixture
def marked(project):
    """Each restriction in each layer, sessions that read them, and a history that touched them."""
    project.commit("Start the kiln")
    project.write(".lamina/config.toml", '[paths]\nexercise = "rag"\n')
    project.write("CLAUDE.md", "# Rules\n\n- Mind the kiln\n")
    project.write(".claude/skills/tutor/SKILL.md", "---\nname: tutor\ndescription: Use when firing.\n---\n# Tutor\n")
    project.write("memory/knowledge/guide.md", tagged("INTERNAL", "The kiln is in the shed.", "Guide"))
    project.write("facts/deploy.md", f"# Deploy\n\n- The kiln deploys with {KEY}\n")
    project.run("remember", "The kiln zqearly glaze is costly", "--title", "zqfirstname", "--yes")
    project.run("note", "rename", "zqfirstname", "zqsecondname", "--yes")
    project.run("note", "retag", "zqsecondname", "PRIVATE", "--yes")
    project.run("remember", "The kiln zqsalary is 90 a week", "--sensitivity", "PRIVATE", "--yes")
    project.run("remember", "zqforgotten kiln debts", "--sensitivity", "SENSITIVE", "--yes")
    project.run("note", "forget", "zqforgotten kiln debts", "--yes")
    project.run("remember", "My kiln zqmine is upstairs", "--to", "personal", "--yes")
    workspace = project.workspace
    places = [
        (f"{home}/{'2026-03-01-' * (home == 'journal')}zqname{at}{n}.md", level)
        for at, home in enumerate(HOMES)
        for n, level in enumerate(LEVELS)
    ]
    places += [(workspace.private_notes / "memory/user/zqnameout.md", ""), ("zqfolder/CLAUDE.local.md", "")]
    places += [(workspace.homes.claude_project(project.root) / "memory/zqnameauto.md", "")]
    places += [(".claude/agent-memory-local/zqnamelocal.md", "")]
    talk = Talk(project).user("Fix the kiln timer").claude("Fixed the kiln timer.")
    for number, (name, level) in enumerate(places):
        path = project.write(name, text := page(level, number))
        talk.user(f"No, always read zqasked{number}").tool("Read", text, file_path=str(path)).edit(
            f"zqedited{number}.py"
        )
        talk.claude(f"Decided: vent the kiln zqquoted{number}.\n[LEARN] Vent the kiln zqlearned")
    opening = Talk(project).user("What of zqopening?")
    opening.tool("Read", page("PRIVATE", 1), file_path=str(project.root / places[1][0])).claude("The kiln zqanswer.")
    return project


def read_commands(project):
    """Each command that prints without writing, with the arguments that it needs."""
    sessions = [each["id"] for each in project.json("sessions")]
    arguments = {
        "search": ["kiln --limit 200", "kiln --all", "layer:notes", "since:2020", "kiln --layer sessions", "z"],
        "context": ["", "--about kiln", "--budget 200", "--for code"],
        "graph": ["", "guide --hops 3", "qsecondname"],
        "instincts": ["--all"],
        "sessions show": sessions,
        "completion": ["fish"],
        "lessons": ["", "--about kiln"],
        "recall": ["", "--all"],
        "recall try": ["always vent the kiln slowly", "the kiln fires at cone 6"],
    }
    for name, command in COMMANDS.items():
        flags = {flag for each in command.params for flag in each.opts}
        runs_alone = not isinstance(command, click.Group) or command.invoke_without_command
        if (
            runs_alone
            and name not in ("", "hook", "statusline", "mcp", "demo")
            and ("--dry-run" not in flags or name in ("doctor", "found"))
        ):
            yield from (f"{name} {each}" for each in arguments.get(name, [""]))


def leaks(run, lines):
    results = {line + flag: run(*shlex.split(line + flag), code=(0, 1)) for line in lines for flag in ("", " --json")}
    found = {line: re.findall(r".{0,70}zq.{0,50}", each.output, re.IGNORECASE) for line, each in results.items()}
    return "\n".join(f"{line}: {places[:3]}" for line, places in found.items() if places)


@pytest.mark.slow
@pytest.mark.parametrize("reader", ["a pipe", "an agent's terminal"])
def test_no_read_command_prints_a_mark(marked, monkeypatch, reader):
    lines = list(read_commands(marked))
    assert {"zqsalary", "zqmine", "zqquoted1"} <= marks_in(marked.run("search", "kiln", "--limit", 200, "--json"))
    if reader != "a pipe":
        monkeypatch.setenv("CLAUDECODE", "1")

    assert not (found := leaks(marked.piped if reader == "a pipe" else marked.run, lines)), found
    for name in COMMANDS:
        words = f"lamina -C '{marked.root}' {name} "
        tab = {COMPLETING: "zsh_complete", "COMP_WORDS": words, "COMP_CWORD": str(3 + len(name.split()))}
        assert "zq" not in CliRunner().invoke(COMMANDS[""], env=tab).output.lower(), name


@pytest.mark.slow
def test_no_diff_or_refusal_prints_a_mark(marked, tmp_path):
    draft = tmp_path / "draft.md"
    draft.write_text(SESSION)
    lines = [f"undo {each['id']}" for each in marked.json("history")]
    for name in ("zqsecondname", "zqname01"):
        lines += [f"note {verb}" for verb in (f"forget {name}", f"retag {name} PUBLIC", f"retag {name} SECRET")]
        lines += [f"note {verb}" for verb in (f"update {name} New", f"rename {name} New", f"promote {name}")]
    lines += ["note forget qsecondname", "note purge nothing", "note index", "doctor --fix", f"wrap --from {draft}"]
    lines += ["wrap", "export agents", "export graph", "status rebuild", "journal rebuild", "instincts keep"]
    lines += ["exercise clear", "exercise review", "skill pack", "skill sync", "skill distil", "init", "connect"]
    lines += [f"sync --remote {Bare.at(tmp_path / 'remote.git').root}", f"publish {tmp_path / 'public'}"]
    lines += ["doctor make-room CLAUDE.local.md", "remember 'My kiln is downstairs' --to personal"]
    lines += [f"remember 'The kiln fires at cone 7' --sensitivity PRIVATE {how}" for how in ("", "--supersede")]
    findings = {(each["check"], len(each["fixes"])): each["id"] for each in marked.json("doctor", code=1)}
    lines += [f"doctor {verb}" for name in findings.values() for verb in (f"fix {name}", f"fix {name} 1")]

    assert not (found := leaks(marked.piped, [f"{line} --dry-run" for line in lines])), found


def test_undo_and_redo_of_a_private_change_work_and_show_nothing(project):
    project.run("remember", "The zqglaze is costly", "--to", "notes", "--yes")
    results = [
        project.piped(*line, "--yes")
        for line in (["note", "retag", "The zqglaze is costly", "PRIVATE"], ["undo"], ["redo"])
    ]

    assert [marks_in(each) for each in results] == [set()] * 3
    assert all("held back: 1 diff" in each.stderr for each in results)
    assert [each["sensitivity"] for each in project.json("note")] == ["PRIVATE"]


def test_a_contradiction_with_a_private_note_is_refused_without_quoting_it(project):
    project.run("remember", "The rent is 900 euros", "--title", "zqrent", "--sensitivity", "PRIVATE", "--yes")
    refused = project.piped("remember", "The rent is 700 euros", "--sensitivity", "PRIVATE", "--yes", "--json", code=1)

    assert [each["check"] for each in json.loads(refused.stdout)["warnings"]] == ["contradiction"]
    assert "900" not in refused.output and not marks_in(refused) and "--supersede" in refused.stderr


def test_the_open_diffs_beside_a_private_one_are_shown(project, tmp_path):
    project.run("remember", "zqsalary is 90", "--sensitivity", "PRIVATE", "--yes")
    project.write("facts/kiln.md", "# Kiln\n\n- It fires at cone 6\n")
    result = project.piped("sync", "--remote", Bare.at(tmp_path / "remote.git").root, "--yes")

    assert "+- It fires at cone 6" in result.stdout and not marks_in(result)


def test_a_script_that_stores_a_private_note_can_go_on(project, monkeypatch):
    line = ("remember", "-", "--sensitivity", "PRIVATE", "--yes", "--json")
    stored = json.loads(project.piped(*line, input="My salary is 90").stdout)
    assert stored["applied"] and "My salary is 90" in project.read(stored["changes"][0]["path"])

    project.piped("note", "update", stored["changes"][0]["path"], "My salary is 95", "--yes")
    project.piped("undo", json.loads(project.piped("history", "--json").stdout)[0]["id"], "--yes")
    assert "My salary is 90" in project.read(stored["changes"][0]["path"])

    monkeypatch.setenv("CLAUDECODE", "1")
    assert not marks_in(project.piped(*line, input="Piped zqunseen words"))


def test_held_back_hits_take_no_places_and_are_counted_on_stderr(project):
    for number in range(150):
        project.write(f"memory/knowledge/n{number}.md", tagged("PRIVATE", "glaze glaze glaze", "Glaze"))
    project.write("journal/2026-03-01.md", "# Day\n\nAmong many other things that day, some glaze was mixed.\n")
    result = project.piped("search", "glaze", "--limit", 1, "--json")

    assert [hit["path"] for hit in json.loads(result.stdout)] == ["journal/2026-03-01.md"]
    assert result.stderr == "Private, and held back: 150 files.\n"


def test_no_query_tells_what_a_private_note_says(project):
    project.write("facts/pay.md", "# Pay\n\n- The salary is paid on Fridays by the bank\n- The banker is kind\n")
    project.write("facts/kiln.md", "# Kiln\n\n- The kiln is paid for\n")
    queries = ("salary", "salari", "sal", "bonus", "bonsu", "bon", "bank", "banq", '"salary is 90"', "salary paid")
    answers = []
    for secret in ("salary is 90 bonus salari banq", "quite other words are in here"):
        project.write("memory/knowledge/mine.md", tagged("PRIVATE", secret))
        results = [project.piped("search", query, "--json") for query in queries]
        answers.append([(each.stderr, [hit["path"] for hit in json.loads(each.stdout)]) for each in results])

    assert answers[0] == answers[1]


def test_a_new_tag_takes_effect_at_the_next_search(project):
    for name in ("facts/pay.md", "docs/plan.md"):
        path = project.write(name, text := "# Pay\n\n- The zqbonus is due\n")
        Talk(project).user("Read it").tool("Read", text, file_path=str(path)).claude(f"The zqbonus of {path.stem}.")

    def found():
        return len(json.loads(project.piped("search", "zqbonus", "--json").stdout))

    before = found()
    project.write("docs/plan.md", tagged("PRIVATE", text))
    between = found()
    project.write("facts/pay.md", tagged("PRIVATE", text))
    assert (before, between, found()) == (4, 2, 0)


@pytest.mark.slow
def test_private_gives_a_pipe_what_a_screen_shows_but_no_secret_text_or_credential(marked):
    session = f"sessions show {marked.json('sessions')[0]['id']}"
    for line in (*WITH_PRIVATE, session, "search kiln --limit 200"):
        result = marked.piped(*line.split(), "--private", "--json")
        assert json.loads(result.stdout) == marked.json(*line.split())
        assert KEY not in result.output and not {"zqbody3", "zqquoted3"} & marks_in(result)
    assert "zqsalary" in marks_in(result)


@pytest.mark.parametrize("variable", AGENT_VARIABLES)
def test_private_is_refused_in_an_agents_shell(project, monkeypatch, variable):
    monkeypatch.setenv(variable, "1")
    for line in WITH_PRIVATE:
        result = project.run(*line.split(), "--private", "--json", code=1)
        assert result.stdout == "" and "refused" in result.stderr


def test_a_credential_that_is_being_added_is_masked_in_a_pipe(project):
    project.commit("Start")
    project.write(".gitignore", "CLAUDE.local.md\n")
    result = project.piped("remember", f"My key is {KEY}", "--to", "personal", "--yes")
    assert KEY in project.read("CLAUDE.local.md") and KEY not in result.output

    refused = project.piped("remember", f"The key is {KEY}", "--to", "facts", "--yes", code=1)
    flag = re.search(r"--not-a-credential \w+", refused.stderr)[0].split()
    assert KEY in project.piped("remember", f"The key is {KEY}", "--to", "facts", "--yes", *flag).stdout


def on_a_terminal(project, *arguments, **variables):
    leader, follower = os.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), follower)
    with project.spawn(*arguments, env=os.environ | variables, **streams) as process:
        os.close(follower)
        try:
            process.wait(timeout=60)
        finally:
            process.kill()
    with open(leader, "rb", buffering=0) as screen:
        return process.returncode, screen.read(65_536).decode()


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
def test_a_real_terminal_shows_private_text_unless_an_agent_started_it(project):
    project.run("remember", "My salary is zqninety", "--sensitivity", "PRIVATE", "--yes")
    assert "zqninety" in on_a_terminal(project, "search", "salary")[1]
    assert "zqninety" not in on_a_terminal(project, "search", "salary", CODEX_THREAD_ID="1")[1]

    code, screen = on_a_terminal(project, CLAUDECODE="1")
    assert code == 1 and "terminal of your own" in screen
    code, screen = on_a_terminal(project, "undo", CLAUDECODE="1")
    assert code == 1 and "zqninety" not in screen and "Pass --yes" in screen


def test_the_search_that_a_compaction_suggests_is_safe(marked, monkeypatch):
    from lamina.core.drafting.after_compaction import recap
    from lamina.core.sessions.model import Session, Summary

    suggested = shlex.split(re.search(r"`lamina (search .*?)`", recap(marked.memory, Session(Summary("none"))))[1])
    monkeypatch.setenv("CLAUDECODE", "1")
    result = marked.piped(*("kiln" if word == "words" else word for word in suggested))

    assert "timer" in result.stdout and not marks_in(result) and "--private" not in result.output


def test_the_python_api_holds_back_only_in_an_agents_process(marked, monkeypatch):
    assert "zqsalary" in repr(lamina.open_workspace(marked.root).search("kiln", limit=200))
    monkeypatch.setenv("CLAUDECODE", "1")
    opened = lamina.open_workspace(marked.root)
    hits, undone, redone = opened.search("kiln", limit=200), opened.undo("4"), opened.redo()

    assert hits and "zq" not in repr([hits, undone, undone.diffs, redone, redone.diffs, opened.context()]).lower()
