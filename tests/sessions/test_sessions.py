import json
import tracemalloc

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lamina.core.sessions import records
from lamina.core.sessions.model import Session, Summary
from lamina.core.sessions.reader import TranscriptReader
from tests.sessions_support import blocks, ids, prompts, stored_bytes
from tests.support import KEY, Folder, tagged
from tests.transcripts import Talk


def read(path):
    reading = TranscriptReader(Session(Summary("any")))
    reading.read_on(path)
    return reading.session


class TestReading:
    def test_a_block_is_a_prompt_with_its_reply_time_branch_files_and_commands(self, project):
        talk = Talk(project).user("Fit the door").claude("On it.").edit("src/door.py").edit("src/no.py", failed=True)
        talk.tool("Bash", command="make test").claude("Fitted.").record("ai-title", aiTitle="Door work")

        (block,) = blocks(project, talk)

        assert (block["prompt"], block["reply"], block["branch"]) == ("Fit the door", "On it.\n\nFitted.", "main")
        assert (block["files"], block["commands"], block["time"][:19]) == (
            ["src/door.py"],
            ["make test"],
            "2026-03-04T20:00:01",
        )
        (listed,) = project.json("sessions")
        assert (listed["title"], listed["prompts"], listed["files"]) == ("Door work", 1, ["src/door.py"])

    def test_only_what_a_person_typed_is_a_prompt(self, project):
        talk = Talk(project).user("First", uuid="same").user("First", uuid="same")
        for flag in ("isSidechain", "isMeta", "isCompactSummary"):
            talk.user("no", **{flag: True})
        for text in (
            "<local-command-stdout>no",
            "<bash-input>no",
            "<task-notification>no",
            "[Request interrupted by user]",
            "<system-reminder>no</system-reminder>",
        ):
            talk.user(text)
        talk.user("no", origin={"kind": "task"}).user("<command-name>/clear</command-name>")
        talk.record("api-request-blob", message={"role": "user", "content": "no"}).record(
            "queue-operation", content="Queued"
        )
        talk.record("attachment", attachment={"type": "queued_command", "commandMode": "prompt", "prompt": "Queued"})
        talk.user(
            [{"type": "text", "text": "<ide_selection>no</ide_selection>"}, {"type": "text", "text": "Line\u2028two"}]
        )
        talk.user('<pasted_content id="1">Pasted</pasted_content id="1">')

        assert prompts(project, talk) == ["First", "Queued", "Line\u2028two", "Pasted"]
        assert project.json("sessions")[0]["skipped"] == 0

    def test_a_slash_commands_words_and_a_rejections_reason_can_be_found_but_are_not_prompts(self, project):
        talk = (
            Talk(project)
            .user("<command-name>/review</command-name><command-args>the zebra</command-args>")
            .claude("Sure")
        )
        talk.tool(
            "Bash",
            "The user doesn't want to proceed with this tool use. To tell you how, the user said:\nUse koala",
            failed=True,
            command="rm x",
        )
        assert (prompts(project, talk), blocks(project, talk)[0]["commands"]) == ([], [])
        assert project.json("search", "zebra")
        assert project.json("search", "koala")

    def test_damaged_records_are_skipped_and_counted_and_unknown_ones_only_skipped(self, project):
        talk = (
            Talk(project)
            .user("One")
            .raw(b'{"type":"user","mess\n\n[1]\n\xff\xfe\n{"type":"user","message":7}\n')
            .record("from-the-future")
        )
        talk.raw(b'{"type":"user","message":{"content":"Half an emoji \\ud83d"}}\n').user("Two")

        assert prompts(project, talk) == ["One", "Half an emoji \ufffd", "Two"]
        assert "4 damaged records" in project.run("sessions").stderr

    def test_no_record_of_any_shape_is_fatal(self, project):
        values = st.recursive(
            st.none()
            | st.booleans()
            | st.integers()
            | st.sampled_from(["", "text", "tool_use", "tool_result", "Bash", "TodoWrite"]),
            lambda inner: (
                st.lists(inner, max_size=2)
                | st.dictionaries(
                    st.sampled_from(["type", "name", "input", "content", "text", "todos", "usage"]), inner
                )
            ),
            max_leaves=8,
        )
        fields = st.dictionaries(
            st.sampled_from(["message", "attachment", "timestamp", "cwd", "toolUseResult", "origin"]), values
        )

        @given(st.sampled_from(["user", "assistant", "attachment", "system", "summary"]), fields)
        def check(kind, record):
            path = project.write(
                "t.jsonl", json.dumps({"type": kind, **record}) + '\n{"type":"user","message":{"content":"Last"}}\n'
            )
            assert read(path).blocks[-1].prompt == "Last"

        check()

    def test_a_growing_transcript_is_read_only_from_where_it_stopped(self, project, monkeypatch):
        talk = Talk(project).user("About zebras").claude("Striped")
        line = json.dumps({"type": "assistant", "uuid": "late", "message": {"content": "And koalas"}}).encode() + b"\n"
        talk.raw(line[:30])
        assert project.json("search", "zebra")[0]["text"] == "About zebras\n\nStriped"
        parsed, parse = [], records.parse
        monkeypatch.setattr(records, "parse", lambda line: parsed.append(line) or parse(line))

        talk.raw(line[30:]).user("More")

        assert [hit["text"] for hit in project.json("search", "zebra koala")] == [
            "About zebras\n\nStriped\n\nAnd koalas"
        ]
        assert (len(parsed), project.json("sessions")[0]["skipped"]) == (2, 0)

    def test_reading_in_two_goes_gives_the_same_wherever_the_file_was_cut(self, project):
        talk = (
            Talk(project)
            .user("One")
            .todos(waiting=["Fit the door"])
            .edit("a.py")
            .tool("Bash", "x: command not found", True, command="x y")
        )
        content = (
            talk.tool("Bash", command="z x y").user("Two").todos(done=["Fit the door"]).claude("Done").path.read_bytes()
        )

        @given(st.integers(0, len(content)))
        def check(cut):
            reading = TranscriptReader(Session(Summary("any")))
            reading.read_on(project.write("t.jsonl", content[:cut]))
            reading.read_on(project.write("t.jsonl", content))
            assert reading.session == read(talk.path)

        check()

    def test_a_huge_transcript_with_a_huge_line_and_a_torn_end_is_read_in_bounded_memory(self, project):
        talk = Talk(project).user("Start")
        for _ in range(8):
            talk.tool("Read", "x" * 12_000_000)
        talk.user("A zebra near the end").raw(b'{"type":"user","mes')

        tracemalloc.start()
        hits = project.json("search", "zebra")
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()

        assert (hits[0]["text"], project.json("sessions")[0]["skipped"]) == ("A zebra near the end", 1)
        assert peak < talk.path.stat().st_size * 0.6

    def test_every_real_transcript_is_read_and_has_as_many_prompts_as_its_index_says(self, real_transcripts):
        expected, folder = {}, None
        for line in (real_transcripts / "INDEX.md").read_text().splitlines():
            cells = [cell.strip() for cell in line.split("|")]
            folder = line[3:] if line.startswith("## ") else folder
            if len(cells) > 6 and cells[1].endswith(".jsonl"):
                expected[real_transcripts / folder / cells[1]] = (int(cells[5]), 0)
        summaries = {path: read(path).summary for path in real_transcripts.rglob("*.jsonl")}
        assert {path: (summary.prompts, summary.skipped) for path, summary in summaries.items()} == expected


class TestFinding:
    @pytest.mark.parametrize(
        ("ours", "theirs"), [("my_app", "my-app"), ("数学", "物理"), ("kiln", "kiln-two"), ("x" * 220, "x" * 221)]
    )
    def test_projects_that_share_a_folder_are_told_apart(self, tmp_path, ours, theirs):
        projects = [Folder(tmp_path.resolve() / name) for name in (ours, theirs)]
        for project in projects:
            project.write("STATUS.md")
        talks = [Talk(project).user("Hello") for project in projects]
        assert [ids(project) for project in projects] == [{talk.id} for talk in talks]

    def test_subfolders_and_worktrees_count_but_a_nested_project_and_side_files_do_not(self, project, tmp_path):
        project.commit("Start")
        linked = tmp_path.resolve() / "elsewhere"
        project.git("worktree", "add", "--quiet", str(linked))
        project.write("vendor/lib/.git/HEAD")
        talks = [
            Talk(project, cwd).user("Hello")
            for cwd in (project.root / "src" / "deep", linked, project.root / "vendor" / "lib")
        ]
        for name in ("agent-1.jsonl", f"{talks[0].id}.orphaned-1.jsonl"):
            talks[0].path.with_name(name).write_bytes(talks[0].path.read_bytes())

        assert ids(project) == ids(Folder(linked)) == {talks[0].id, talks[1].id}

    def test_sessions_follow_a_moved_workspace(self, project, tmp_path):
        project.wrap()
        talk = Talk(project).user("Hello")
        assert ids(Folder(project.root.rename(tmp_path.resolve() / "moved"))) == {talk.id}


class TestRecall:
    def test_a_question_returns_the_whole_block_from_before_a_compaction(self, project):
        reply = "We chose SQLite because the Pi has no server.\n\n" + "More words on other matters. " * 200 + "The end."
        talk = Talk(project).user("Hello").user("Which database?").claude(reply)
        talk.record("system", subtype="compact_boundary").user("A summary: SQLite", isCompactSummary=True).user("Go on")

        (hit,) = project.json("search", "Why did we choose SQLite?")

        assert (hit["layer"], hit["text"]) == ("sessions", f"Which database?\n\n{reply}")
        assert (hit["session"], hit["block"], hit["line"], hit["time"][:19]) == (talk.id, 2, 2, "2026-03-04T20:00:02")

    def test_notes_outrank_talk_on_equal_evidence_however_much_talk_there_is(self, project):
        project.write("journal/2026-03-01.md", "The relay sticks when cold\n")
        talk = Talk(project)
        for _ in range(300):
            talk.user("The relay sticks when cold")
        assert [hit["layer"] for hit in project.json("search", "relay cold", "--limit", 2)] == ["journal", "sessions"]

    def test_the_reasons_in_a_plan_can_be_found(self, project):
        Talk(project).user("Plan it").tool("ExitPlanMode", plan="# Speed up\n\nUse ocelot because it is fast")
        assert "because it is fast" in project.json("search", "ocelot")[0]["text"]

    def test_a_tagged_file_outside_the_layers_restricts_the_block_that_searched_it(self, project):
        path = project.write("payroll/pay.md", tagged("SENSITIVE", "x"))
        talk = Talk(project).user("Look").tool("Grep", "x", path=str(path)).claude("[LEARN] Pay: zebra")
        assert blocks(project, talk)[0]["sensitivity"] == "SENSITIVE"
        assert "zebra" not in project.run("wrap", "--dry-run").stdout + project.run("sessions").stdout

    def test_a_block_that_a_fork_repeats_is_one_hit(self, project):
        Talk(project).user("About zebras", uuid="first")
        Talk(project).user("About zebras", forkedFrom={"messageUuid": "first"})
        assert len(project.json("search", "zebras")) == 1

    def test_credentials_are_masked_in_all_that_is_stored_or_shown(self, project, home):
        talk = Talk(project).user(f"Use {KEY}").tool("Bash", command=f"curl -H {KEY}").todos(done=[f"Rotate {KEY}"])
        talk.claude(f"[LEARN] Keys: it is {KEY}").record("custom-title", customTitle=KEY)
        outputs = [
            project.run(*command.split()).output
            for command in ("search use", f"sessions show {talk.id}", "sessions", "wrap --yes")
        ]
        assert all("[masked]" in output and KEY[-20:] not in output for output in outputs)
        assert KEY[-20:].lower().encode() not in stored_bytes(home).lower()

    @pytest.mark.parametrize("level", ["PRIVATE", "SECRET"])
    @pytest.mark.parametrize("known_by", ["its text", "its path"])
    def test_a_block_that_read_a_tagged_file_keeps_the_tag(self, project, level, known_by):
        output = f"     1→---\n     2→sensitivity: {level}\n" if known_by == "its text" else "part of it"
        talk = Talk(project).user("Always wear gloves near the kiln").claude("Noted.").user("Look")
        talk.tool("Read", output, file_path=str(project.root / "memory/a.md")).claude("[LEARN] Health: zebra allergy")
        project.run("search", "zebra")
        if known_by == "its path":
            project.write("memory/a.md", tagged(level, "x"))

        assert project.json("wrap", "--dry-run")["draft"]["learned"] == ["Always wear gloves near the kiln"]
        assert "zebra" not in project.run("journal", "rebuild", "--dry-run").stdout
        assert blocks(project, talk)[1]["sensitivity"] == level
        assert bool(project.json("search", "zebra")) == ("zebra" in str(blocks(project, talk))) == (level == "PRIVATE")

    def test_a_session_is_marked_until_an_entry_covers_it(self, project, now):
        talk = Talk(project).user("Hello").edit("a.py")
        marks = [project.json("sessions")[0]["journalled"]]
        now.passes(days=1)
        project.run("wrap", "--yes")
        marks.append(project.json("sessions")[0]["journalled"])
        now.passes(hours=1)
        talk.user("More")
        assert [*marks, project.json("sessions")[0]["journalled"]] == [False, True, False]
