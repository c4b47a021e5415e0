"""Beyond each stated limit comes a message with the file and the cause, and the rest works. All runs under a cap."""

import gzip
import json
import random
import zipfile

import pytest

from lamina.core import limits
from lamina.core.sessions.copies import copy_path
from tests.capped import capped
from tests.material import word
from tests.support import CHECKOUT, SESSION
from tests.transcripts import Talk, export

DEEP = "[" * 200_000
RUNS = [
    *' \t*`~[(<>-_#!:|@"\\&+1aAé漢',
    "[[",
    "](",
    "a ",
    "1.",
    "a.",
    "a/",
    "a-",
    "<a ",
    "- ",
    "[a](b) ",
    "[[a]] ",
    ".,",
]
LAYERS = {
    "STATUS.md": "# Status\n\n## Next\n",
    "JOURNAL.md": "# Journal\n\n## Session 1, 2026-03-01\n\n### Learned\n",
    ".claude/learnings/kiln.md": "",
    "CLAUDE.md": "# Rules\n",
    "memory/knowledge/kiln.md": "---\ntitle: Kiln\nsensitivity: PUBLIC\n---\n",
}


@pytest.fixture
def kiln(project):
    project.write("facts/stack.md", "# Stack\n\n- The zebra relay listens on port 5432\n")
    return project


@pytest.fixture
def given(tmp_path):
    def write(name, content):
        (path := tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


def zipped(path, members, method=zipfile.ZIP_DEFLATED):
    """Each member is a piece of text and the number of times that it is repeated."""
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, (piece, times) in members.items():
            with archive.open(name, "w") as member:
                for _ in range(times):
                    member.write(piece.encode())
    return path


def everywhere(project, given, **more):
    """Every way in, each of which must still find the one sound fact or do its work."""
    project.run("connect", "--yes")
    event = {"hook_event_name": "SessionStart", "source": "startup", "cwd": str(project.root)}
    said = capped(
        project,
        ls=["ls"],
        search=["search", "zebra"],
        context=["context", "--about", "zebra"],
        doctor=["doctor", "--json"],
        remember=["remember", "Glaze dries overnight", "--to", "facts", "--yes"],
        wrap=["wrap", "--from", "-", "--dry-run", "<", given("draft.md", SESSION)],
        hook=["hook", "<", given("event.json", json.dumps(event))],
        server=["tool", "search", {"query": "zebra"}],
        app=["app", "c", "escape", "b", "escape", "slash", *"zeb"],
        **more,
    )
    assert [name for name in ("search", "context", "server", "app") if "port 5432" not in said[name].out] == []
    assert "facts/stack.md" in said["ls"].out
    assert [said[name].code for name in ("remember", "wrap", "hook")] == [0, 0, 0]
    assert "Kiln timer survives" in said["wrap"].out
    return said


@pytest.mark.slow
def test_files_beyond_each_limit_are_named_and_all_else_works(kiln, given):
    laughs = "".join(f"k{n + 1}: &k{n + 1} [{f'*k{n}, ' * 9}]\n" for n in range(30))
    beyond = {
        "large": (("x" * 9_000 + "\n") * 2_000, "is over 16 MB"),
        "tall": ("\n" * 15_000_000, "has over 200,000 lines"),
        "wide": ("# Wide\n- " + "[a](" * 500_000, "line 2 has over 10,000 characters"),
        "aliases": (f"---\nk0: &k0 a\n{laughs}---\n", "its frontmatter has a YAML alias (*k0)"),
        "deep": (f"---\ntitle: {DEEP[:900]}\n---\n", "its frontmatter is nested over 50 levels deep"),
        "heavy": (f"---\ntags: [{'a, ' * 500_000}]\n---\n", "its frontmatter has over 100,000 characters"),
        "open": ("---\n" + "key: value\n" * 400 + "---\n", "its frontmatter is not closed within 400 lines"),
    }
    for name, (text, _) in beyond.items():
        kiln.write(f"memory/knowledge/{name}.md", text)
    kiln.write("memory.jsonl", '{"type":"entity","name":"Kiln"}\n' + DEEP + "\n")
    kiln.write("package.json", DEEP)
    kiln.write("pyproject.toml", "a." * 400_000 + "a = 1")
    kiln.write(".lamina/config.toml", "a." * 400_000 + "a = 1")
    kiln.write("CLAUDE.md", "@CLAUDE.md\n@.claude/rules/a.md\n")
    kiln.write(".claude/rules/a.md", "@../../CLAUDE.md\n")
    Talk(kiln).user("Start").raw(b'{"toolUseResult":' + DEEP.encode() + b"}\n")

    said = everywhere(kiln, given)

    findings = [f"{each['path']}: {each['message']}" for each in json.loads(said["doctor"].out)]
    for name, (_, cause) in beyond.items():
        assert f"memory/knowledge/{name}.md: {cause}" in said["ls"].err
        assert any(f"memory/knowledge/{name}.md: {cause}" in finding for finding in findings)
    assert ".lamina/config.toml: is not valid TOML (a key is nested over 50 levels deep)" in said["ls"].err


def lines_of_runs():
    runs = (run * ((limits.LINE_CHARACTERS - 30) // len(run)) for run in RUNS)
    return "".join(f"- x {run} y ~~\n- [LEARN] {run} y\n{run} z\n\n" for run in runs)


def many_sections():
    return "".join(
        f"## 2026-03-01 Part {n} of many\n### Notes {n}\n- [SUPERSEDED 2026-03-02] {n}\n" for n in range(4_000)
    )


def deep_nesting():
    return "".join(f"{' ' * depth}- a\n" for depth in range(700)) + ">" * 5_000 + "\n" + "<!--\n" * 10_000


@pytest.mark.slow
@pytest.mark.parametrize("body", [lines_of_runs, many_sections, deep_nesting])
def test_awkward_files_within_the_limits_hold_nothing_up(kiln, given, tmp_path, body):
    for name, opening in LAYERS.items():
        kiln.write(name, opening + body())

    said = everywhere(
        kiln, given, agents=["export", "agents", "--dry-run"], publish=["publish", tmp_path / "public", "--dry-run"]
    )

    assert (said["ls"].err, said["agents"].code, said["publish"].code) == ("", 0, 0)


@pytest.mark.slow
def test_a_file_at_the_limits_is_read_to_its_end(kiln):
    width = limits.FILE_BYTES // limits.FILE_LINES
    kiln.write("memory/knowledge/full.md", ("x" * (width - 1) + "\n") * (limits.FILE_LINES - 1) + "okapi".ljust(width))

    said = capped(kiln, ls=["ls"], search=["search", "okapi"])

    assert said["ls"].err == "" and "okapi" in said["search"].out


def test_a_long_line_is_still_searched_and_an_edit_keeps_it(kiln):
    line = "- " + "clay " * 3_000 + "okapi"
    kiln.write("STATUS.md", f"# Status\n\n## Next\n- Order clay\n{line}\n")

    kiln.wrap()

    assert line in kiln.read("STATUS.md").split("\n") and "Calibrate the second" in kiln.read("STATUS.md")
    assert kiln.json("search", "okapi")[0]["path"] == "STATUS.md"
    assert [each["severity"] for each in kiln.json("doctor") if "10,000 characters" in each["message"]] == ["warning"]


@pytest.mark.slow
def test_a_file_that_is_read_only_in_part_is_not_edited(kiln, given):
    kiln.write("JOURNAL.md", LAYERS["JOURNAL.md"] + "\n" * limits.FILE_LINES + "The end\n")
    before = kiln.state()

    said = capped(kiln, wrap=["wrap", "--from", "-", "--yes", "<", given("draft.md", SESSION)])["wrap"]

    assert said.code == 1 and "JOURNAL.md has over 200,000 lines" in said.err
    assert kiln.state() == before


@pytest.mark.slow
def test_oversized_input_is_refused_or_cut_with_a_word(kiln, given):
    kiln.run("connect", "--yes")
    long_line, query = f"## Shipped\n- {'clay ' * 3_000}\n", "zebra " + "clay glaze " * 100_000
    event = {"hook_event_name": "PostToolUse", "tool_response": "x" * limits.RECORD_BYTES}
    before = kiln.state()

    said = capped(
        kiln,
        large=["wrap", "--from", given("large.md", SESSION + "x" * limits.INPUT_BYTES), "--yes"],
        wide=["wrap", "--from", given("wide.md", long_line), "--yes"],
        proposed=["tool", "propose_wrap_up", {"text": long_line}],
        thought=["remember", "-", "--yes", "<", given("thought.md", "clay " * 1_000_000)],
        words=["search", query],
        characters=["search", "zebra " + "x" * 1_000_000],
        served=["tool", "search", {"query": query}],
        hook=["hook", "<", given("event.json", json.dumps(event))],
        doctor=["doctor"],
    )

    assert "large.md is over 10 MB" in said["large"].err
    assert "wide.md has a line that is too long: it has over 10,000 characters" in said["wide"].err
    assert said["proposed"].code == 1 and "10,000 characters" in said["proposed"].out
    assert "over 10,000 characters" in said["thought"].err
    assert "over 48 words" in said["words"].err and "port 5432" in said["words"].out
    assert "over 2,000 characters" in said["characters"].err and "port 5432" in said["characters"].out
    assert "over 48 words" in said["served"].out and "port 5432" in said["served"].out
    assert said["hook"] == (0, "", "") and "its input was over 48 MB" in " ".join(said["doctor"].out.split())
    assert kiln.state() == before


@pytest.mark.slow
def test_material_beyond_a_limit_is_skipped_by_name(kiln, given, tmp_path):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    laughs = f'<!DOCTYPE d [<!ENTITY e0 "ha">{entities}]><d>&e12;</d>'
    beyond = {
        given("large.txt", "x" * (limits.MATERIAL_TEXT_BYTES + 1)): "it is over 10 MB",
        given("deep.html", "<div>" * 200_000): "it is nested over 256 levels deep",
        given("deep.ipynb", DEEP): "it is nested too deeply",
        given("deep.docx", word("Text", markup="<w:ins>" * 9_000 + "</w:ins>" * 9_000)): "it is nested too deeply",
        zipped(tmp_path / "bomb.docx", {"word/document.xml": (" " * limits.MB, 40)}): "it would expand to 40 MB",
        zipped(tmp_path / "laughs.docx", {"word/document.xml": (laughs, 1)}): "it is",
    }
    within = given("fine.html", "<div>" * 250 + "Okapi" + "</div>" * 250 + "<p>Unclosed" * 2_000)

    said = capped(kiln, load=["exercise", "load", *beyond, within, "--yes"])["load"]

    for path, cause in beyond.items():
        assert any(path.name in line and cause in line for line in said.err.splitlines()), said.err
    assert kiln.read("rag/fine.md").count("Unclosed\n") == 2_000 and "Okapi" in kiln.read("rag/fine.md")


@pytest.mark.slow
def test_sessions_beyond_a_limit_are_named_and_the_rest_are_imported(kiln, given, tmp_path):
    spaces, noise = " " * limits.MB, random.Random(1).randbytes(limits.MB // 2).hex()
    huge = Talk(kiln, cwd=tmp_path).user("Before").user("x" * limits.RECORD_BYTES).user("After the okapi")
    deep = Talk(kiln, cwd=tmp_path).raw(b'{"toolUseResult":' + DEEP.encode() + b"}\n").user("After the depths")
    beyond = {
        zipped(tmp_path / "bomb.zip", {"conversations.json": (spaces, 40)}): "would expand to 40 MB, over 200 times",
        zipped(tmp_path / "many.zip", {f"conversations-{n}.json": (spaces, 8) for n in range(5)}): "would expand to 40",
        zipped(tmp_path / "odd.zip", {"conversations.json": ("[]", 1)}, zipfile.ZIP_BZIP2): "is packed by another",
        given("deep.json", DEEP): "is nested over 256 levels deep",
        given(
            "long.json", export("glazes")[:-1] + f', {{"name": "{noise * 50}"}}]'
        ): "has a conversation of over 48 MB",
        given("large-chat.txt", "x" * (limits.FILE_BYTES + 1)): "is over 16 MB",
        given("tall-chat.txt", "\n" * limits.FILE_BYTES): "has over 200,000 lines",
        huge.path: "1 damaged record skipped; line 2 is over 48 MB",
        deep.path: "1 damaged record skipped; line 1 is nested too deeply",
    }
    wide = given("wide-chat.txt", f"Claude: Hello\nHuman: Quokka {'clay ' * 3_000}\n")

    said = capped(kiln, imported=["sessions", "import", *beyond, wide, "--yes"], listed=["sessions", "--json"])

    assert [path.name for path, cause in beyond.items() if f"{path}: {cause}" not in said["imported"].err] == []
    prompts = {each["title"].split()[0]: each["prompts"] for each in json.loads(said["listed"].out)}
    assert prompts == {"glazes": 1, "Before": 2, "After": 1, "Quokka": 1}


@pytest.mark.slow
def test_a_copy_that_expands_without_end_is_named_and_left_alone(kiln):
    Talk(kiln).user("About the okapi")
    (copy := copy_path(kiln.workspace, "bomb")).parent.mkdir(parents=True, exist_ok=True)
    copy.write_bytes(gzip.compress(b" " * (10 * limits.MB)) * 300)

    said = capped(kiln, listed=["sessions"])["listed"]

    assert f"{copy}: expands to over 500 MB" in said.err and "About the okapi" in said.out


@pytest.mark.slow
def test_a_transcript_full_of_runs_is_read(kiln):
    talk, pieces = Talk(kiln), [*RUNS, "\n", "<system-reminder>", "<command-args>", "<pasted_content "]
    for run in (piece * (60_000 // len(piece)) for piece in pieces):
        talk.user(f"No, x {run} y").tool("Bash", run, failed=True, command=f"cat a.md <<E {run}")
        talk.tool("Edit", f"The user doesn't want to take this action. the user said: x{run}y", failed=True)
        talk.claude(f"[LEARN] x {run} y\n\nShall I use x {run} or y")

    said = capped(kiln, listed=["sessions", "--json"], wrap=["wrap", "--dry-run"], instincts=["instincts"])

    assert json.loads(said["listed"].out)[0]["prompts"] == len(pieces)
    assert (said["wrap"].code, said["instincts"].code) == (0, 0)


def test_a_folder_that_is_too_deep_is_named(kiln):
    kiln.write("memory/" + "a/" * 60 + "lost.md")

    said = capped(kiln, ls=["ls"])["ls"]

    assert "is nested over 40 folders deep" in said.err and "facts/stack.md" in said.out


def test_a_config_over_its_limit_is_not_read_in_part(kiln):
    kiln.write(".lamina/config.toml", 'language = "es"\n' + "#\n" * limits.CONFIG_BYTES)

    assert ".lamina/config.toml: is over 1 MB, so the defaults apply" in capped(kiln, ls=["ls"])["ls"].err
    assert kiln.workspace.config.language is None


def test_a_record_over_its_limit_is_named(kiln):
    kiln.write(".lamina/exercise.json", " " * (limits.FILE_BYTES + 1))

    said = capped(kiln, ls=["ls"])["ls"]

    assert ".lamina/exercise.json" in said.err and "is over 16 MB" in said.err and "facts/stack.md" in said.out


def test_the_manual_states_every_limit():
    manual = (CHECKOUT / "docs/reference/formats.md").read_text(encoding="utf-8").partition("## Limits")[2]
    stated = {name: value for name, value in vars(limits).items() if name.isupper() and name != "MB"}

    for name, value in stated.items():
        for number in value.values() if isinstance(value, dict) else [value]:
            assert (limits.in_megabytes(number) if number >= limits.MB else f" {number:,} ") in manual, name
