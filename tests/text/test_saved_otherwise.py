"""A file that another editor, system or web page has saved means the same, and an edit to it keeps its bytes."""

import json
import subprocess
import sys

import pytest

from lamina.core.layers.journal.entries import entries
from lamina.core.layers.lessons.reading import lessons
from lamina.core.text.headings import Topic
from lamina.core.text.toml import parse_toml
from lamina.core.text.wikilinks import wikilinks_in
from tests.support import worclaude

WAYS = {
    "as it is": lambda text: text.encode(),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "mixed line ends": lambda text: text.replace("\n", "\r\n", 3).encode(),
    "no last line end": lambda text: text.rstrip().encode(),
    "trailing spaces": lambda text: text.replace("\n", " \n").encode(),
    "no-break spaces": lambda text: text.replace(" ", "\xa0").encode(),
    "a byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "Windows-1252": lambda text: text.encode("cp1252"),
}
each_way = pytest.mark.parametrize("saved", WAYS.values(), ids=WAYS)


def words(text):
    return " ".join(text.split())


def keeps(before, after):
    remaining = iter(after)
    return all(byte in remaining for byte in before)


@each_way
def test_a_status(project, saved):
    path = project.write(
        "STATUS.md", saved("# Café kiln\n\nUpdated: 2 March 2026\n\n## Next steps ##\n- [ ] Order clay\n")
    )
    before = path.read_bytes()

    project.wrap("## Next\n- Fire a load\n")

    status = project.memory.find("STATUS.md")
    assert (status.title, str(status.stated_date), status.notices) == ("Café kiln", "2026-03-02", [])
    (section,) = status.page.main_sections
    steps = [(words(item.text), item.checked) for item in status.page.items(section.body)]
    assert (words(section.title), steps) == ("Next steps", [("Order clay", False), ("Fire a load", False)])
    assert keeps(before, path.read_bytes())


@each_way
def test_a_journal(project, saved):
    stamp = "<!-- lamina: written 2026-03-01T20:00:00+00:00 -->"
    text = f"# Journal\n\n## Session 7, March 1, 2026\n\n**What we did:**\n- The café timer\n\n{stamp}\n"
    before = project.write("JOURNAL.md", saved(text)).read_bytes()

    project.wrap("## Shipped\n- A probe\n")

    first, second = entries(project.memory)
    assert (str(first.date), first.stamp.time.hour, str(second.date)) == ("2026-03-01", 20, "2026-03-04")
    assert [words(entry.items[Topic.SHIPPED][0].text) for entry in (first, second)] == ["The café timer", "A probe"]
    assert keeps(before, (project.root / "JOURNAL.md").read_bytes())


@each_way
def test_learnings(project, saved):
    path = project.write(".claude/learnings/tests.md", saved(worclaude("tests", "Mock the café relay", "Lint first")))
    before = path.read_bytes()

    project.run("remember", "Seed the dice", "--to", "learnings", "--category", "tests", "--yes")
    again = project.run("remember", "Lint first", "--to", "learnings", "--category", "tests", "--yes")

    assert [(words(each.text), each.category, str(each.date)) for each in lessons(project.memory)] == [
        ("Mock the café relay", "tests", "2026-03-01"),
        ("Lint first", "tests", "2026-03-01"),
        ("Seed the dice", "tests", "2026-03-04"),
    ]
    assert "already" in again.output and keeps(before, path.read_bytes())


@each_way
def test_a_skill(project, saved):
    text = "---\nname: kiln\ndescription: >\n  Firing the café kiln\n---\n\n# Kiln\n\n## Red Flags\n- An open lid\n"
    project.write(".claude/skills/kiln/SKILL.md", saved(text + "\n```sh\n# no heading\n```\n"))

    page = project.memory.find(".claude/skills/kiln/SKILL.md").page

    assert dict(page.meta) == {"name": "kiln", "description": "Firing the café kiln"}
    assert [words(section.title) for section in page.sections] == ["Kiln", "Red Flags"]


@each_way
def test_a_note(project, saved):
    text = "---\ntitle: Café glaze\nsensitivity: PUBLIC\ntags: [a, b]\n---\n\nThis depends on [[Kiln]]\n"
    project.write("memory/knowledge/glaze.md", saved(text))
    assert project.memory.find("memory/knowledge/glaze.md").sensitivity.name == "PUBLIC"

    project.run("note", "retag", "glaze", "INTERNAL", "--yes")

    note = project.memory.find("memory/knowledge/glaze.md")
    assert (note.title, note.sensitivity.name, note.page.meta["tags"]) == ("Café glaze", "INTERNAL", "a, b")
    assert [(link.target, link.kind) for link in wikilinks_in(note.page)] == [("Kiln", "depends_on")]


@pytest.mark.parametrize(
    "saved", [way for name, way in WAYS.items() if name not in ("no-break spaces", "Windows-1252")]
)
def test_the_config(project, saved):
    project.write(
        ".lamina/config.toml",
        saved('language = "es"\n\n[paths]\njournal = "bitácora"\n\n[budgets]\nskill_lines = 800\n'),
    )

    config = project.workspace.config

    assert (config.language, [*config.paths.values()], config.budgets.skill_lines) == ("es", ["bitácora"], 800)
    assert config.notices == ()


def test_a_config_in_an_old_code_page_is_named_with_the_cause(project):
    project.write(".lamina/config.toml", '[paths]\njournal = "bitácora"\n'.encode("cp1252"))
    assert "config.toml" in (said := project.run("ls").stderr) and "not saved as UTF-8" in said


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('a = 1\nb\xa0= "c"', "a no-break space"),
        ("a = “b”", "curly quotes"),
        ("```toml\na = 1\n```", "a Markdown code fence"),
    ],
)
def test_toml_that_was_pasted_is_refused_with_the_cause(text, cause):
    with pytest.raises(ValueError, match=rf"at line \d.*that line has {cause}"):
        parse_toml(text)


def reply(tokens):
    return {"type": "assistant", "uuid": "a", "message": {"content": "Yes", "usage": {"input_tokens": tokens}}}


PROMPT = {"type": "user", "uuid": "u", "sessionId": "kiln", "message": {"content": "Is it hot?"}}


@pytest.mark.parametrize("tokens", [1200, 1200.0, "1200"])
def test_a_transcript_with_its_numbers_rewritten(project, tokens):
    path = project.write("a.jsonl", f"{json.dumps(PROMPT)}\r\n{json.dumps(reply(tokens))}")

    assert "warning" not in project.run("sessions", "import", path, "--yes").stderr
    assert "Yes" in project.run("sessions", "show", "kiln").stdout


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (json.dumps([PROMPT, reply(1)]), "line 1 is not a record (Expected `object`, got `array`)"),
        (json.dumps(PROMPT, indent=2), "line 1 is not one whole JSON object in UTF-8"),
        (json.dumps(PROMPT).encode("utf-16"), "line 1 is not one whole JSON object in UTF-8"),
        (f"{json.dumps(PROMPT)}\n{json.dumps(reply('n/a'))}\n", "line 2 is not a record (Expected `int"),
    ],
)
def test_a_transcript_in_another_form_gets_its_line_and_the_cause(project, content, cause):
    assert cause in project.run("sessions", "import", project.write("a.jsonl", content), "--yes", code=(0, 1)).stderr


def test_a_second_reading_of_the_same_files_does_not_load_the_decoder(demo):
    demo.write("facts/legacy.md", "# Señales\n\n- La canción de mañana está aquí, según él.\n".encode("cp1252"))
    script = (
        "import sys\nfrom lamina.cli.entry import main\ntry:\n    main()\nfinally:\n    print('chardet' in sys.modules)"
    )

    def listed():
        return subprocess.check_output(
            [sys.executable, "-c", script, "-C", demo.root, "ls", "--json"], encoding="utf-8"
        )

    assert listed() == listed() and "Señales" in listed()
    (demo.root / "facts/legacy.md").unlink()
    assert listed().endswith("False\n")
