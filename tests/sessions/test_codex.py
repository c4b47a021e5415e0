import json
import os
import sys

import pytest

from lamina.core.layers.sessions import window_fill
from lamina.core.sessions import codex_files
from lamina.core.sessions.library import Library
from lamina.core.sessions.tool_output import tool_output
from tests.rollouts import Rollout
from tests.support import KEY, tagged
from tests.transcripts import Talk

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

both_forms = pytest.mark.parametrize("form", ["items", "events"])
PAY = "Ilse earns nine crowns."


def shown(project, rollout):
    return project.json("sessions", "show", rollout.id)


def exchanges(project, rollout):
    library = Library(project.workspace)
    return library.session(library.find(rollout.id)).blocks


def listed_ids(project):
    return {each["id"] for each in project.json("sessions")}


def told(project):
    return project.run("context", "--for", "start").stdout


@pytest.fixture(autouse=True)
def repository(project):
    project.write("STATUS.md", "# Status\n\n## Next\n- Fit the door\n")
    project.write("docs/pay.md", tagged("PRIVATE", "Wages are in the ledger."))
    project.git("init", "--quiet", "--initial-branch", "main")


class TestReading:
    @both_forms
    def test_each_thing_is_read_once_and_injected_text_not_at_all(self, project, form):
        rollout = Rollout(project, form).user(f"Fit the door with {KEY}").codex("On it.").patch("src/door.py")
        rollout.patch("src/no.py", "failed").run("make test").line("a_newer_kind", message={}).codex("Fitted.")

        session = shown(project, rollout)

        [block] = session["blocks"]
        assert block["prompt"].startswith("Fit the door with") and KEY not in block["prompt"]
        assert (block["reply"], block["branch"]) == ("On it.\n\nFitted.", "main")
        assert (block["files"], block["commands"]) == (["src/door.py"], ["make test"])
        assert (session["origin"], session["skipped"]) == ("codex", 0)
        assert session["resume"] == f"cd {project.root} && codex resume {rollout.id}"
        assert "Codex" in project.run("sessions").stdout
        assert rollout.id in project.run("search", "fitted", "--json").stdout
        assert window_fill(Library(project.workspace).find(rollout.id).summary, 200_000) == 0.25

    @both_forms
    def test_its_stopping_point_is_on_the_branch_that_it_moved_to(self, project, form):
        rollout = Rollout(project, form).user("Stop the relay chattering")
        rollout.run("git switch -c relay", "Switched to a new branch 'relay'\n")
        rollout.run("git commit -m Debounce", "[relay 1a2b3c4] Debounce\n")
        rollout.run("cd ../other && git switch dev", "Switched to branch 'dev'\n")
        rollout.run("pytest -k relay", "1 failed", code=1).codex("One test still fails.")
        project.git("switch", "--quiet", "-c", "relay")

        assert "Failed, and not seen to pass since: `pytest -k relay` (1 failed)" in told(project)
        assert "Its last commits: Debounce" in told(project)
        assert "Codex: One test still fails." in project.run("wrap", "--request").stdout
        assert [(each["branch"], each["sessions"]) for each in project.json("work")] == [("relay", [rollout.id])]

        rollout.user("And now?").codex("All pass.")
        assert "Codex:\n> All pass." in told(project)

    def test_a_command_that_outlasts_its_call_ends_when_it_is_polled(self, project):
        rollout = Rollout(project, "events").user("Test it")
        rollout.call("exec_command", {"cmd": "make"}, "Chunk ID: 1\nProcess running with session ID 7\nOutput:\n")
        rollout.call("write_stdin", {"session_id": 7}, "Chunk ID: 2\nProcess exited with code 2\nOutput:\nno rule")
        rollout.call("update_plan", {"plan": [{"step": "Add the rule", "status": "pending"}]}, "Plan updated")

        assert "`make` (no rule)" in told(project)
        assert "To-dos not ticked off: Add the rule" in told(project)

    def test_what_the_editor_attached_is_no_part_of_the_prompt(self, project):
        rollout = Rollout(project).user("# Context from my IDE setup:\n\n- a.py\n\n## My request for Codex:\nTidy this")
        index = {"id": rollout.id, "thread_name": "Tidying"}
        (project.workspace.homes.codex / "session_index.jsonl").write_text(json.dumps(index) + "\n")

        session = shown(project, rollout)

        assert (session["title"], session["blocks"][0]["prompt"]) == ("Tidying", "Tidy this")

    def test_a_draft_is_tied_to_its_session_and_is_not_its_own_evidence(self, project):
        rollout = Rollout(project).user("Wrap up").run("make", "41 passed")
        rollout.item("McpToolCall", server="lamina", tool="propose_wrap_up", arguments={"text": "Invented"}, result={})

        assert exchanges(project, rollout)[0].drafts
        texts = list(tool_output(project.workspace, [rollout.id]))
        assert "41 passed" in texts and "Invented" not in texts

    def test_a_script_s_run_is_listed_but_is_no_stopping_point(self, project):
        rollout = Rollout(project, source="exec").user("Lint it").codex("Linted.")

        assert listed_ids(project) == {rollout.id}
        assert "Linted" not in told(project)

    def test_two_sessions_of_the_same_minute_are_wrapped_up_apart(self, project, now):
        first = Rollout(project).user("Fit the door").codex("The door is on.")
        second = Rollout(project).user("Wire the relay").codex("The relay is wired.")
        now.passes(minutes=2)

        project.wrap("## Shipped\n- The relay\n", "--session", second.id)

        assert [each["sessions"] for each in project.json("work")] == [[first.id]]
        assert "The door is on." in told(project)


class TestFinding:
    def test_only_this_project_s_own_sessions_are_listed(self, project):
        (project.root / "nested" / ".git").mkdir(parents=True)
        own = [Rollout(project), Rollout(project, cwd=project.root / "docs")]
        others = [
            Rollout(project, cwd=f"{project.root}-two"),
            Rollout(project, cwd=project.root / "nested"),
            Rollout(project, source={"subagent": {"thread_spawn": {}}}),
        ]
        for each in (*own, *others):
            each.user("Hello").codex("Hello.")

        assert listed_ids(project) == {each.id for each in own}

    def test_a_first_line_is_read_once_it_is_whole_and_never_again(self, project, monkeypatch):
        Rollout(project, cwd="/elsewhere").user("Hello")
        late = Rollout(project).user("Hello")
        whole = late.path.read_bytes()
        late.path.write_bytes(whole[:40])
        os.utime(late.path.parent, (1e9, 1e9))
        assert listed_ids(project) == set()

        late.path.write_bytes(whole)
        assert listed_ids(project) == {late.id}

        monkeypatch.setattr(codex_files, "opened", None)
        assert codex_files.rollouts_by_cwd(project.workspace.homes)[str(project.root)] == [str(late.path)]

    def test_it_is_still_there_once_archived_packed_and_deleted(self, project):
        rollout = Rollout(project).user("Fit the door").codex("Fitted.")
        assert listed_ids(project) == {rollout.id}
        (packed := project.workspace.homes.codex / "archived_sessions" / f"{rollout.path.name}.zst").parent.mkdir()
        packed.write_bytes(zstd.compress(rollout.user("And the lid").path.read_bytes()))
        rollout.path.unlink()

        assert shown(project, rollout)["prompts"] == 2
        assert f"codex unarchive {rollout.id} && codex resume" in shown(project, rollout)["resume"]

        project.run("sessions", "archive")
        packed.unlink()
        assert (shown(project, rollout)["prompts"], shown(project, rollout)["origin"]) == (2, "codex")

    def test_damage_is_named(self, project):
        rollout, cut = Rollout(project).user("Fit the door"), Rollout(project).user("Hello")
        with rollout.path.open("a") as file:
            file.write('{"type": "event_msg", "payl\n')
        cut.path.with_suffix(".jsonl.zst").write_bytes(zstd.compress(cut.path.read_bytes())[:-9])
        cut.path.unlink()

        assert listed_ids(project) == {rollout.id}
        assert "1 damaged record skipped" in project.run("sessions").stderr

    def test_a_renamed_rollout_can_be_imported(self, project, tmp_path):
        rollout = Rollout(project, cwd="/elsewhere").user("Fit the door").codex("Fitted.")

        project.run("sessions", "import", str(rollout.path.rename(tmp_path / "talk.jsonl")), "--yes")

        assert [(each["id"], each["origin"]) for each in project.json("sessions")] == [(rollout.id, "codex")]


class TestGoingBack:
    def test_a_rewind_goes_on_in_a_new_file(self, project):
        rollout = Rollout(project).user("Fit the door").codex("Fitted.")
        base = rollout.end
        rollout.user("Paint it red").codex("It is red.")
        assert "It is red." in told(project)

        Rollout(project, id=rollout.id, history_base=base).user("Paint it blue").codex("It is blue.")

        assert [each.is_taken_back for each in exchanges(project, rollout)] == [False, True, False]
        assert "Fitted." in told(project) and "It is blue." in told(project) and "It is red." not in told(project)

    def test_an_older_rewind_is_an_event(self, project):
        rollout = Rollout(project, "events").user("One").user("Two").event("thread_rolled_back", num_turns=1)

        assert [each.is_taken_back for each in exchanges(project, rollout.user("Three"))] == [False, True, False]

    @both_forms
    def test_what_a_fork_shares_with_its_parent_is_drafted_once(self, project, form, now):
        parent = Rollout(project, form).user("Fit the door").codex("Fitted.")
        now.passes(minutes=5)
        fork = Rollout(project, form, forked_from_id=parent.id, history_base=parent.end if form == "items" else None)
        for record in map(json.loads, parent.path.read_text().splitlines() if form == "events" else ()):
            fork.line(record["type"], **record["payload"])
        parent.user("Only in the parent")
        fork.user("Now the lid").codex("The lid is on.")

        assert [each.prompt for each in exchanges(project, fork)] == ["Fit the door", "Now the lid"]
        assert exchanges(project, fork)[0].moment < now.moment
        assert project.run("wrap", "--request").stdout.count("Codex: Fitted.") == 1


READS = {
    "cat": lambda it: it.run("cat docs/pay.md"),
    "from a folder": lambda it: it.run("sed -n '1,200p' pay.md", folder="docs"),
    "a pattern": lambda it: it.run("nl -ba docs/*.md"),
    "a search": lambda it: it.run("rg -n Wages", "docs/pay.md:7:Wages"),
    "a patch": lambda it: it.patch("docs/pay.md"),
    "a tag in the output": lambda it: it.run("./show", "---\nsensitivity: PRIVATE\n---\n"),
    "a tag in JSON": lambda it: it.call(
        "shell", {"command": ["./show"]}, json.dumps({"output": "  1\t---\n  2\tsensitivity: PRIVATE\n"})
    ),
    "no shell": lambda it: it.call("shell", {"command": ["cat", "docs/pay.md"]}, ""),
    "a script": lambda it: it.call("exec", 'text(await tools.exec_command({cmd: "less \\"docs/pay.md\\""}))', []),
    "a running shell": lambda it: it.call("write_stdin", {"session_id": 1, "chars": "cat docs/pay.md\n"}, ""),
    "another tool": lambda it: it.call("read_file", {"file_path": f"{it.cwd}/docs/pay.md"}, ""),
    "a subagent": lambda it: it.line("response_item", type="agent_message", content=[{"text": "See docs/pay.md:7"}]),
}


class TestPrivacy:
    @both_forms
    @pytest.mark.parametrize("way", READS)
    def test_nothing_leaves_from_a_restricted_read_on(self, project, form, way):
        rollout = Rollout(project, form).user("List the notes").run("ls docs", "pay.md\n").codex("There is one.")
        READS[way](rollout.user("Go on")).codex("Read.").user("How much?").codex(PAY)

        assert "There is one." in told(project)
        assert PAY not in told(project) + project.run("wrap", "--request").stdout
        assert PAY not in project.piped("search", "crowns").stdout

    def test_a_fork_keeps_what_its_parent_had_read(self, project, now):
        parent = Rollout(project).user("Go on").run("cat docs/pay.md")
        now.passes(minutes=5)
        Rollout(project, history_base=parent.end).user("How much?").codex(PAY)

        assert "Left out as private" in told(project) and PAY not in told(project)

    def test_a_fork_whose_history_is_gone_cannot_be_checked(self, project):
        parent = Rollout(project).user("Go on")
        Rollout(project, history_base=parent.end).user("How much?").codex(PAY)
        parent.path.unlink()

        assert "Left out as private" in told(project) and PAY not in told(project)


def test_sessions_of_two_agents_go_to_neither_as_a_drafter(project):
    Rollout(project).user("Fit the door").codex("Fitted.")
    assert "`codex` is not on the PATH" in project.run("wrap", "--drafter", "--yes", code=1).stderr

    Talk(project).user("Wire the relay").claude("Wired.")
    assert "different agents held" in project.run("wrap", "--drafter", "--yes", code=1).stderr


@pytest.mark.parametrize("command", ["review", "doctor"])
def test_the_memory_is_judged_by_the_agent_of_the_latest_session(project, now, command):
    Talk(project).user("Wire the relay").claude("Wired.")
    assert "`claude` is not on the PATH" in project.run(command, "--drafter", "--yes", code=1).stderr

    now.passes(days=1)
    Rollout(project).user("Fit the door").codex("Fitted.")
    assert "`codex` is not on the PATH" in project.run(command, "--drafter", "--yes", code=1).stderr
