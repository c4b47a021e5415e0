"""Whatever stands in an argument's place, a command answers, refuses or calls it wrong usage."""

import json

import click
import pytest

from tests.cli.commands import every_command
from tests.support import SESSION

COMMANDS = every_command()
ODD = ["", " ", "caf\udce9", "²", "x" * 5_000, "9" * 5_000, "journal", "~nobody-here/x", "[*"]
FITTING = {
    "source": "session.md",
    "paths": "session.md",
    "tag": "PUBLIC",
    "number": "1",
    "shell": "bash",
}
# These would listen or wait, could name a host, or are the same for every command.
LEFT_OUT = {"mcp", "hook", "statusline", "", "--remote", "--not-a-credential", "--check-push"}


def lines_for(name, known="recursion"):
    parameters = [each for each in COMMANDS[name].params if not getattr(each, "is_flag", False)]
    for varied in (each for each in reversed(parameters) if each.opts[0] not in LEFT_OUT):
        for odd in ODD:
            options, arguments = [], []
            for each in parameters:
                is_an_argument = isinstance(each, click.Argument)
                value = odd if each is varied else (FITTING | {"name": known}).get(each.name, "glaze")
                if is_an_argument:
                    arguments.append(value)
                elif each is varied or each.required:
                    options += [each.opts[0], value]
            yield [*name.split(), *options, "--json", "--yes", "--", *arguments]


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in COMMANDS if name not in LEFT_OUT and any(lines_for(name))])
def test_an_odd_value_is_never_a_crash(demo, home, monkeypatch, name):
    demo.write("session.md", SESSION)
    monkeypatch.chdir(home)
    known = {"skill": "socratic-tutor", "review": demo.json("review")[0]["id"]}.get(name.split()[0], "recursion")
    for line in lines_for(name, known):
        result = demo.run(*line, input="", code=(0, 1, 2))
        assert result.stderr or not result.exit_code, line
        if result.stdout:
            json.loads(result.stdout)
