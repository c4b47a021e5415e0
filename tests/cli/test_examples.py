"""The examples are read from `--help` as a user sees it, and run on the demo."""

import re
import shlex
from pathlib import Path

import click
import pytest

from lamina.cli.main import lamina
from tests.cli.commands import every_command, with_sessions
from tests.machines import Bare
from tests.material import pdf
from tests.support import SESSION, Folder
from tests.transcripts import export

COMMANDS = every_command()
# These need a terminal, a clipboard, the model, a client or another project, and have tests of their own.
ONLY_PARSED = re.compile(r"^lamina (demo( --example \w+)?|-C \S+)$|--copy|--semantic|\bmcp\b|workspaces (attach|pick)")
FIRST = {
    "exercise load": ["exercise clear"],
    "exercise restore": ["exercise clear"],
    "exercise tick": ["exercise clear"],
    "exercise unqueue": ["exercise queue ~/course --each"],
    "exercise next": ["exercise clear", "exercise queue ~/course/week8"],
    "note purge": ["note forget tree-traversal"],
    "disconnect": ["connect"],
    "undo": ["remember Preheat", "remember Glaze"],
    "redo": ["remember Preheat", "undo"],
}
LISTED_BY = {"doctor": "doctor", "sessions": "sessions", "instincts": "instincts", "review": "review", "wrap": "review"}


def examples_of(folder, name):
    page = folder.run(*name.split(), "--help").stdout
    return [line.strip() for line in page.partition("\nExamples:\n")[2].partition("\n\n")[0].splitlines()]


def words_of(example, home):
    """The arguments, and the file that is given on stdin."""
    command, sign, target = re.fullmatch(r"(.*?)(?: (<|>>?) (\S+))?", example).groups()
    program, *words = (re.sub("^~/", f"{home}/", word) for word in shlex.split(command))
    assert program == "lamina"
    return words, target if sign == "<" else None


def parsed(words):
    command, context, path = lamina, None, []
    while True:
        context = command.make_context("lamina", words, parent=context)
        own = [word for parameter in command.params for word in parameter.opts]
        rest = [word for word in words if word not in own]
        if not isinstance(command, click.Group) or not (name := next((w for w in rest if is_in(command, w)), None)):
            return " ".join(path)
        command, words = command.get_command(context, name), words[words.index(name) + 1 :]
        path.append(name)


def is_in(group, word):
    return word in group.list_commands(click.Context(group))


@pytest.mark.parametrize("name", COMMANDS)
def test_a_commands_help_has_examples_of_it_that_parse(project, home, name):
    examples = examples_of(project, name)
    assert examples
    for example in examples:
        assert f"{parsed(words_of(example, home)[0])} ".startswith(f"{name} ".lstrip())
        assert len(example) <= 78


@pytest.mark.parametrize("name", COMMANDS)
def test_every_flag_says_what_it_does(name):
    options = [each for each in COMMANDS[name].params if isinstance(each, click.Option) and not each.hidden]
    assert [each.name for each in options if not re.match(r"[^\[].*\.(  \[.*\])?$", each.help or "")] == []


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in COMMANDS if name != "mcp"])
def test_a_commands_examples_run_on_the_demo(demo, home, monkeypatch, name):
    monkeypatch.chdir(with_sessions(demo).root)
    lay_out_the_files_named(demo, Folder(home))
    for step in FIRST.get(name, ()):
        demo.run(*words_of(f"lamina {step} --yes", home)[0])
    listed = demo.json(LISTED_BY[name.split()[0]]) if name.partition(" ")[0] in LISTED_BY else []
    ids = {}
    for example in (each for each in examples_of(demo, name) if not ONLY_PARSED.search(each)):
        words, given = words_of(example, home)
        for at, word in enumerate(words):
            if re.fullmatch("[0-9a-f]{8}|prefer-rg", word):
                words[at] = ids.setdefault(word, listed[len(ids)]["id"]) if word not in ids else ids[word]
            elif "@example.com" in word:
                words[at] = Bare.at(home / "memory.git").root
        fails_on_a_warning = "--strict" in words
        demo.run(*words, "--yes", input=given and Path(given).read_text(), code=int(fails_on_a_warning))


def lay_out_the_files_named(demo, home):
    home.write(".gitconfig", "[user]\nname = Test\nemail = test@example.com\n")
    demo.write("CLAUDE.md", demo.read("CLAUDE.md") + "\n## Style\n\n" + "".join(f"- Rule {n}\n" for n in range(30)))
    demo.write("session.md", SESSION)
    demo.write("summary.md", "## Key concepts\n- A tree is a node and its subtrees\n")
    demo.write("queries.txt", "base case\npathlib\n")
    demo.write("status.json", '{"context_window": {"context_window_size": 200000, "used_percentage": 8}}')
    demo.write("event.json", '{"hook_event_name": "Stop"}')
    home.write("course/week8/brief.md", "# Trees\n\nWalk a tree, depth first.\n")
    home.write("course/book.pdf", pdf(*(f"Page {number} is about trees." for number in range(1, 10))))
    home.write("Downloads/conversations.json", export("Recursion", "Loops"))
