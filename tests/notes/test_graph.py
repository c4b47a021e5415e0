import json
import os
import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lamina.core.text.markdown import Markdown
from lamina.core.text.wikilinks import wikilinks_in
from tests.doctor_support import findings
from tests.notes_support import edges, graph_lines, holding, note, remember
from tests.support import AWKWARD, KEY, Folder

SERVICES = graph_lines(
    ("Kiln", "service", ["Runs on a Pi"]),
    ("Sensor", "device", []),
    ("Dashboard", "app", []),
    ("Kiln", "reads", "Sensor"),
    ("Kiln", "isUsedBy", "Dashboard"),
)


def exported(project, name="memory.jsonl"):
    project.run("export", "graph", "--yes")
    records = [json.loads(line) for line in project.read(name).split("\n") if line]
    entities = {each["name"]: each["observations"] for each in records if each["type"] == "entity"}
    return entities, {
        (each["from"], each["relationType"], each["to"]) for each in records if each["type"] == "relation"
    }


class TestLinks:
    @pytest.mark.parametrize(
        ("text", "found"),
        [
            ("See [[a]], [[B c|label]] and [[d/e#part]].", [("link", "a"), ("link", "B c"), ("link", "d/e")]),
            ("| [[a\\|label]] | 见[[窯]] | [[2026-03-02]] |", [("link", "a"), ("link", "窯"), ("link", "2026-03-02")]),
            (
                "- depends_on [[a]], [[b]] and [[c]]; see [[d]]",
                [*(("depends_on", each) for each in "abc"), ("link", "d")],
            ),
            ("**Part of:** [[a]]\nowner:: [[b]]\n- See: [[c]]", [("part_of", "a"), ("owner", "b"), ("link", "c")]),
            ("It depends on the [[a]] and no longer uses [[b]]", [("depends_on", "a"), ("link", "b")]),
            ('---\ndependsOn:\n  - "[[a]]"\nup: [[b]]\n---', [("depends_on", "a"), ("up", "b")]),
            ("`[[a]]` xs[[b]] [[ -f x ]] [[1, 2]] [[1]](u) ![[a.png]] [[]] [[#a]] [[$x]]\n```\n[[c]]\n```", []),
        ],
    )
    def test_a_link_and_its_relation_are_read_as_people_write_them(self, text, found):
        assert [(link.kind, link.target) for link in wikilinks_in(Markdown(text))] == found

    @given(
        st.lists(st.sampled_from(["[[", "]]", "|", "#", "a b", "`", "\\", " ", "uses ", ":", "\n", "é"])).map("".join)
    )
    def test_a_links_span_is_always_its_target(self, text):
        page = Markdown(text)
        assert all(page.lines[link.line - 1][link.start : link.stop] == link.target for link in wikilinks_in(page))

    def test_a_link_finds_a_note_by_name_title_id_alias_or_path_and_the_nearest_wins(self, project):
        project.write("memory/a/glaze_stock.md", note("Jars", "Jar shelf", id="jars-1", aliases="[Los botes]"))
        (
            project.write("memory/a/todo.md"),
            project.write("memory/b/todo.md"),
            project.write(".claude/skills/tutor/SKILL.md"),
        )
        targets = ["Glaze Stock", "jar shelf", "jars-1", "los botes", "a/glaze-stock.md", "../a/glaze_stock"]
        for number, target in enumerate(targets):
            project.write(f"memory/b/n{number}.md", f"[[{target}]]\n")
        project.write("memory/b/near.md", "[[todo]] [[tutor]]\n")

        assert edges(project) == {
            *((f"n{number}", "link", "glaze_stock") for number in range(len(targets))),
            ("near", "link", "memory/b/todo"),
            ("near", "link", ".claude/skills/tutor/SKILL.md"),
        }

    def test_a_dangling_link_is_a_node_without_a_path_and_a_to_do_but_no_fault(self, project):
        project.write("memory/a.md", note("See [[Glaze stock]] and [[glaze-stock]]"))
        assert {node["id"]: node["path"] for node in project.json("graph")["nodes"]} == {
            "a": "memory/a.md",
            "Glaze stock": None,
        }
        assert [(each["name"], each["line"]) for each in project.json("note", "todo")] == [("Glaze stock", 5)]
        assert findings(project) == []

        remember(project, "Ten jars", "--title", "Glaze stock")
        assert project.json("note", "todo") == []

    def test_a_secret_note_is_a_title_with_no_links_of_its_own(self, project):
        remember(project, "See [[quokka]]", "--title", "Safe", "--sensitivity", "SECRET")
        assert [node["title"] for node in project.json("graph")["nodes"]] == ["Safe"]

    def test_control_codes_in_names_are_printed_as_symbols(self, project):
        project.write("memory.jsonl", graph_lines((AWKWARD, AWKWARD, [AWKWARD]), (AWKWARD, AWKWARD, "b")))
        assert "\x1b" not in project.run("graph").output + project.run("graph", AWKWARD).output


class TestDependents:
    @pytest.fixture(autouse=True)
    def chain(self, project):
        project.write("memory/relay.md", note("Part of [[app]]"))
        project.write("memory/kiln.md", note("It needs [[relay]] and [[power]]"))
        project.write("memory/app.md", note("An app", depends_on="[kiln]"))
        project.write("memory/manual.md", note("See [[app]]"))
        project.write("memory/old.md", note("- superseded_by [[kiln]]"))
        project.write("memory/MEMORY.md", "- [Relay](relay.md)\n")

    def leaning(self, project, *arguments):
        return {each["id"]: each["hops"] for each in project.json("graph", *arguments)["dependents"]}

    def test_they_are_found_over_several_hops_and_round_a_cycle(self, project):
        assert self.leaning(project, "relay") == {"kiln": 1, "app": 2, "manual": 3}
        assert self.leaning(project, "power", "--hops", "2") == {"kiln": 1, "app": 2}
        assert self.leaning(project, "relay", "--typed") == {"kiln": 1, "app": 2}

    def test_a_nodes_graph_is_its_neighbours_and_its_dependents(self, project):
        assert {node["id"] for node in project.json("graph", "manual")["nodes"]} == {"manual", "app"}
        assert "      manual (link)" in project.run("graph", "Relay").stdout

    def test_an_unknown_name_suggests_the_nearest(self, project):
        assert "Did you mean relay?" in project.run("graph", "relya", code=1).stderr


class TestAGraphFile:
    @pytest.mark.parametrize("name", ["memory.jsonl", ".claude/memory/knowledge-graph.jsonl", "data/g/kb.jsonl"])
    def test_its_entities_join_the_notes_and_are_listed_and_searched(self, project, name):
        project.write(".mcp.json", '{"mcpServers": {"m": {"env": {"MEMORY_FILE_PATH": "${PWD}/data/g/kb.jsonl"}}}}')
        project.write(name, SERVICES)
        project.write("memory/sensor.md", note("It feeds the [[dashboard]]"))

        assert edges(project) == {
            ("Kiln", "reads", "sensor"),
            ("Kiln", "isUsedBy", "Dashboard"),
            ("sensor", "link", "Dashboard"),
        }
        assert [each["id"] for each in project.json("graph", "Kiln")["dependents"]][:1] == ["Dashboard"]
        assert project.layers()[name] == "notes"
        assert project.json("search", "pi")[0]["path"] == name
        assert "- Kiln: Runs on a Pi" in project.json("context")["text"]

    def test_another_kind_of_file_with_that_name_is_neither_read_nor_overwritten(self, project):
        project.write("memory.jsonl", text := '{"ts": 1, "type": "note", "content": "x"}\n')
        remember(project, "Cones go up top")
        assert "memory.jsonl" not in project.layers()
        assert "something other than a graph" in project.run("export", "graph", "--yes", code=1).stderr
        assert project.read("memory.jsonl") == text

    def test_one_outside_the_workspace_is_not_read(self, project, tmp_path):
        (outside := tmp_path / "theirs.jsonl").write_text(SERVICES)
        (project.root / "memory.jsonl").symlink_to(outside)
        project.write(".mcp.json", json.dumps({"env": {"MEMORY_FILE_PATH": str(outside)}}))
        assert project.json("graph")["nodes"] == []
        project.run("export", "graph", "--out", str(outside), "--yes", code=1)


class TestExporting:
    def test_it_has_only_what_may_go_to_claude_and_no_relation_that_dangles(self, project):
        remember(project, "Quokka pays late", "--title", "Quokka", "--sensitivity", "PRIVATE")
        project.write(
            "memory/kiln.md", note(f"It needs [[relay]], [[quokka]] and [[nothing]].\n\n- Key: {KEY}", "Kiln")
        )
        (
            project.write("memory/relay.md", note("Old", status="superseded")),
            project.write("memory/cone.md", "Part of [[kiln]]"),
        )
        project.write("CLAUDE.local.md", "Quokka, [[kiln]]\n")

        entities, relations = exported(project)

        assert (set(entities), relations) == ({"kiln", "cone"}, {("cone", "part_of", "kiln")})
        assert "quokka" not in project.read("memory.jsonl").lower()
        assert KEY not in project.read("memory.jsonl")

    def test_it_changes_neither_the_graph_nor_itself(self, project):
        (
            project.write("memory/kiln.md", note("It needs [[relay]] and [[STATUS]]")),
            project.write("memory/relay.md", note("A")),
        )
        project.write("STATUS.md")
        before = project.json("graph")
        exported(project)
        assert project.json("graph") == before
        assert project.json("export", "graph", "--yes")["changes"] == []
        assert findings(project) == []

    def test_what_claude_added_stays_and_what_a_note_no_longer_says_goes(self, project):
        project.write("memory.jsonl", SERVICES.replace('"Sensor",', '"Sensor", "createdAt": 5,', 1))
        project.write("memory/kiln.md", note("It is gas, and uses [[Sensor]]"))
        exported(project)
        project.write("memory/kiln.md", note("It is electric"))

        entities, relations = exported(project)

        assert [each for each in entities["Kiln"] if not each.startswith("File: ")] == [
            "kiln",
            "It is electric",
            "Runs on a Pi",
        ]
        assert relations == {("Kiln", "reads", "Sensor"), ("Kiln", "isUsedBy", "Dashboard")}
        assert '"createdAt": 5' in project.read("memory.jsonl")

    def test_what_claude_added_to_a_note_that_goes_private_goes_with_it(self, project):
        project.write("memory.jsonl", SERVICES), project.write("memory/kiln.md", note("It is gas"))
        exported(project)
        project.run("note", "retag", "kiln", "PRIVATE", "--yes")
        assert holding("kiln", project.root) == []
        assert holding("runs on a pi", project.workspace.private_notes)

    def test_a_file_that_the_server_could_not_load_is_made_loadable_and_loses_nothing(self, project):
        project.write("memory.jsonl", f'\ufeff{SERVICES}\n{{"type": "entity", "name": \n')
        assert [each["line"] for each in findings(project, "unreadable")] == [6]
        project.write("memory/cone.md", note("Up top"))

        assert set(exported(project)[0]) == {"Kiln", "Sensor", "Dashboard", "cone"}
        assert holding('{"type": "entity", "name": \n', project.root / ".lamina")

    @pytest.mark.skipif("LAMINA_TEST_MEMORY_SERVER" not in os.environ, reason="it names the server's dist/index.js")
    def test_the_reference_server_loads_it_and_what_it_adds_survives_the_next_export(self, project):
        remember(project, f"Đà Nẵng ★ \u2028 needs [[relay]] {AWKWARD}", "--title", "Kiln")
        remember(project, "A relay", "--title", "Relay")
        entities, relations = exported(project)

        def call(tool, **arguments):
            hello = {"protocolVersion": "2025-03-26", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}
            calls = [("initialize", hello), ("tools/call", {"name": tool, "arguments": arguments})]
            lines = [
                json.dumps({"jsonrpc": "2.0", "id": n, "method": m, "params": p}) for n, (m, p) in enumerate(calls)
            ]
            environment = os.environ | {"MEMORY_FILE_PATH": str(project.root / "memory.jsonl")}
            command = [shutil.which("node"), os.environ["LAMINA_TEST_MEMORY_SERVER"]]
            done = subprocess.run(
                command, input="\n".join([*lines, ""]).encode(), env=environment, capture_output=True, timeout=60
            )
            return json.loads(json.loads(done.stdout.strip().split(b"\n")[-1])["result"]["content"][0]["text"])

        loaded = call("read_graph")
        assert {each["name"]: each["observations"] for each in loaded["entities"]} == entities
        assert {(each["from"], each["relationType"], each["to"]) for each in loaded["relations"]} == relations
        call("add_observations", observations=[{"entityName": "kiln", "contents": ["It hums"]}])
        project.run("note", "update", "kiln", "It is new", "--yes")
        assert exported(project)[0]["kiln"][1::2] == ["It is new", "It hums"]


class TestReconciling:
    def test_missing_entities_dangling_relations_and_gone_files_are_each_found_and_mended(self, project):
        project.write("memory/kiln.md", note("Gas")), project.write("memory/relay.md", note("Old"))
        exported(project)
        (project.root / "memory/relay.md").unlink()
        project.write("memory/cone.md", note("Up top"))
        theirs = graph_lines(
            ("Timer", "module", ["Path: src/timer.py"]),
            ("Site", "web", ["docs.example.com/a.html"]),
            ("kiln", "uses", "Gone"),
        )
        project.write("memory.jsonl", project.read("memory.jsonl") + theirs)

        found = findings(project)

        assert [(each["check"], each["line"]) for each in found] == [
            ("ghost", 2),
            ("ghost", 3),
            ("link", 5),
            ("drift", 1),
        ]
        assert all(
            word in each["message"]
            for word, each in zip(("relay.md", "timer.py", "Gone", "cone.md"), found, strict=True)
        )
        assert project.json("doctor", "--fix", "--yes")["changes"] == []
        for each in found:
            project.run("doctor", "fix", each["id"], "--yes")
        assert findings(project) == []

    def test_an_export_that_is_older_than_a_note_is_renewed_by_fix(self, project):
        remember(project, "Gas", "--title", "Kiln")
        exported(project)
        project.run("note", "rename", "kiln", "Oven", "--yes")
        assert [each["check"] for each in findings(project)] == ["drift"]
        project.run("doctor", "--fix", "--yes")
        assert findings(project) == []


@pytest.mark.slow
def test_real_projects_have_no_false_link_and_no_false_alarm(real_projects):
    dangling, alarms = {}, {}
    for project in map(Folder, sorted(real_projects.iterdir())):
        if project.root.is_dir():
            dangling |= {each["name"]: project.root.name for each in project.json("note", "todo")}
            for each in findings(project, "sensitivity", "registry"):
                alarms.setdefault(project.root.name, set()).add(each["message"])
    assert dangling == {"telemetry/index": "mnemo"}
    assert alarms == {}


class TestSearch:
    @pytest.fixture(autouse=True)
    def linked(self, project):
        remember(project, "The thermocouple is wired to the [[Relay board]]", "--title", "Sensor")
        remember(project, "Bought in May", "--title", "Relay board")
        remember(project, "It reads the [[sensor]]", "--title", "App")
        remember(project, "Up top", "--title", "Cones")

    def test_linked_notes_follow_the_matches_and_the_copies_in_the_index_and_the_export_are_no_hits(self, project):
        exported(project)
        first, *others = project.json("search", "thermocouple")
        assert first["related"] == ["memory/knowledge/relay-board.md", "memory/knowledge/app.md"]
        assert [(hit["path"], hit["related_to"]) for hit in others] == [
            (path, first["path"]) for path in first["related"]
        ]
        assert others[0]["snippet"] == "Bought in May"

    @pytest.mark.parametrize("narrowing", [("--limit", "1"), ("path:sensor",)])
    def test_they_are_only_named_where_there_is_no_room_or_a_filter_excludes_them(self, project, narrowing):
        assert len(project.json("search", "thermocouple", *narrowing)) == 1
        assert "related: relay-board, app" in project.run("search", "thermocouple", *narrowing).stdout

    def test_they_follow_an_edit_and_a_private_match_brings_no_open_note_with_it(self, project):
        project.run("search", "thermocouple"), project.run("note", "update", "app", "It is new", "--yes")
        assert len(project.json("search", "thermocouple")) == 2
        remember(project, "Quokka sold us the [[sensor]]", "--sensitivity", "PRIVATE")
        assert len(project.json("search", "quokka")) == 1


def test_a_note_is_exported_under_the_name_that_relations_already_use(project):
    remember(project, "It is hot.", "--title", "Kiln")
    project.write("memory.jsonl", graph_lines(("Pump", "device", []), ("Pump", "depends_on", "Kiln")))
    entities, relations = exported(project)
    assert (set(entities), relations) == ({"Pump", "Kiln"}, {("Pump", "depends_on", "Kiln")})
