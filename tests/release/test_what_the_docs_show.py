"""The first promise: what the released manual shows keeps working."""

import json
import re
import shlex
from pathlib import Path

import pytest

from lamina.core.recall.ledger import Ledger
from lamina.core.recall.sources import recallables
from tests.cli.commands import every_command
from tests.material import pdf
from tests.release.kept import with_a_client
from tests.support import CHECKOUT

SCRIPTING = (CHECKOUT / "docs" / "scripting.md").read_text(encoding="utf-8")
JSON = (CHECKOUT / "docs/reference/json.md").read_text(encoding="utf-8")
FLAGS = (Path(__file__).parent / "documented_flags.txt").read_text(encoding="utf-8").splitlines()
# For each row of the manual's table of JSON, by its first name: commands that between them print all its fields.
PRINTED_BY = {
    "any that writes": ["exercise clear"],
    "wrap": ["wrap --dry-run", "wrap --from ~/session.md --commit"],
    "search": ["search thick glaze"],
    "context": ["context --budget 300"],
    "doctor": ["doctor", "doctor --dismissed"],
    "exercise load": ["exercise load ~/course/4 ~/scan.pdf --add"],
    "exercise finish": ["exercise finish --from ~/summary.md"],
    "exercise queue": ["exercise queue ~/course/4"],
    "skill check": ["skill check glazing"],
    "skill show": ["skill show glazing"],
    "skill pack": ["skill pack glazing --out ~/glazing.zip"],
    "sessions show": ["sessions show {session}"],
    "sessions import": ["sessions import ~/conversations.json"],
    "note todo": ["note todo", "note ids"],
    "recall": ["recall --all"],
    "graph": ["graph reduction"],
    "demo": ["demo --into ~/demo"],
    "completion": ["completion bash"],
}
ROWS = dict(re.findall(r"(?m)^\| `?([^`|]+)[^|]*\| (.+) \|$", JSON.partition("| Prints |")[2].split("\n\n")[0]))


def keys_in(value):
    if isinstance(value, dict):
        return set(value) | keys_in(list(value.values()))
    return set().union(*map(keys_in, value)) if isinstance(value, list) else set()


@pytest.mark.parametrize("row", ROWS)
def test_a_command_prints_its_documented_fields(kiln, home, row):
    if row == "skill check":
        kiln.write(".claude/skills/glazing/references/añil(1).md")
    session, printed = kiln.json("sessions")[0]["id"], set()
    if row == "doctor":
        kiln.write("facts/gloves.md", "- Wear gloves at the kiln.\n")
    if row in ("exercise load", "exercise show"):
        (scan := home / "outside/scan.pdf").write_bytes(pdf(None))
    if row == "exercise show":
        kiln.run("exercise", "load", scan, "--add", "--yes")
    if row == "recall":
        ledger = Ledger(str(kiln.workspace.cache), session)
        ledger.note_recall("", [each.key for each in recallables(kiln.memory)])
        ledger.save()
    if row == "wrap":
        kiln.git("init", "--quiet")
    for line in PRINTED_BY.get(row.strip(), [row]):
        words = [word.replace("~", str(home / "outside")) for word in shlex.split(line.format(session=session))]
        printed |= keys_in(kiln.json(*words, "--yes", code=(0, 1)))

    shapes = re.sub(r"\{layer: count\}", "", " ".join(re.findall(r"`([^`]*\{[^`]*)`", ROWS[row])))
    assert printed
    assert set(re.findall(r"\w+", shapes)) - printed == set()


def test_the_documented_commands_and_flags_exist():
    offered = {
        name: {flag for each in command.params for flag in (*each.opts, *each.secondary_opts)}
        for name, command in every_command().items()
    }
    documented = {name: set(flags.split()) for name, _, flags in (line.partition(":") for line in FLAGS)}
    assert {name: gone for name, flags in documented.items() if (gone := flags - offered[name])} == {}


def test_the_documented_tools_exist(kiln):
    page = (CHECKOUT / "docs/reference/hooks-and-mcp.md").read_text(encoding="utf-8")
    documented = {name: set(re.findall(r"\w+", given)) for name, given in re.findall(r"(?m)^\| `(\w+)\((.*?)\)`", page)}
    tools = with_a_client(kiln, lambda client: client.list_tools()).tools
    assert {tool.name: set(tool.input_schema["properties"]) for tool in tools} == documented

    proposal = with_a_client(kiln, lambda client: client.call_tool("propose", {"text": "Cone 4 is enough."}))
    assert json.loads(proposal.content[0].text).keys() >= {"path", "conflicts", "message"}


def test_the_documented_program_runs(kiln, capsys):
    program = re.search(r"(?s)```python\n(.*?)```", SCRIPTING)[1]
    exec(program.replace("~/work/kiln", kiln.root.as_posix()), {})
    assert "+- Fitted the door" in capsys.readouterr().out
    assert "Order cones" in kiln.read("STATUS.md")
