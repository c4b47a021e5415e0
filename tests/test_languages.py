"""Every message has its translation, the user chooses the language, and nothing for a program changes with it."""

import ast
import shutil
from string import Formatter

import pytest

from lamina.core.messages import language_of_locale
from scripts import catalogue
from tests.cli.commands import with_sessions
from tests.support import CHECKOUT
from tests.tui.driver import in_the_app, opened


def forms(value):
    return list(value) if isinstance(value, tuple | list) else [value]


def fields(text):
    """Its fields. A count may be left out, as in "una nota"."""
    return {name for _, name, _, _ in Formatter().parse(text) if name is not None} - {"count"}


@pytest.mark.slow
@pytest.mark.parametrize("language", catalogue.TRANSLATED)
def test_no_message_lacks_a_translation(language):
    translated = {
        tuple(forms(each.id)) for each in catalogue.read(language) if all(forms(each.string)) and not each.fuzzy
    }
    wanted = {tuple(forms(each.id)) for each in catalogue.template()}
    assert len(wanted) > 1000
    assert wanted ^ (translated | {("",)}) == set(), "run `make messages`, and translate what is new"


@pytest.mark.parametrize("language", catalogue.TRANSLATED)
def test_a_translation_has_its_messages_fields_and_is_compiled(language):
    messages = catalogue.read(language)
    pairs = [pair for each in messages if each.id for pair in zip(forms(each.id), forms(each.string), strict=True)]
    assert [text for english, text in pairs if "{" in english + text and fields(english) != fields(text)] == []
    compiled = catalogue.path_of(language).with_suffix(".mo").read_bytes()
    assert compiled == catalogue.compiled(messages), "run `make messages`"


def calls_that_cannot_be_translated(node, is_in_a_function=False):
    is_one = isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("tr", "tr_count")
    if is_one and (not is_in_a_function or isinstance(node.args[0], ast.JoinedStr)):
        yield node.lineno
    for child in ast.iter_child_nodes(node):
        is_its_body = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda) and child is not node.args
        yield from calls_that_cannot_be_translated(child, is_in_a_function or is_its_body)


@pytest.mark.slow
def test_nothing_is_translated_at_import_or_after_it_is_filled_in():
    paths = [path for folder in ("core", "tui", "cli") for path in (CHECKOUT / folder).rglob("*.py")]
    trees = {path: ast.parse(path.read_text(encoding="utf-8")) for path in paths}
    assert [(path, line) for path, tree in trees.items() for line in calls_that_cannot_be_translated(tree)] == []


@pytest.mark.parametrize(
    ("variables", "language"),
    [
        ({}, "en"),
        ({"LANG": "es_MX.UTF-8"}, "es"),
        ({"LANG": "es_ES.UTF-8", "LC_ALL": "en_GB.UTF-8"}, "en"),
        ({"LANG": "en_US.UTF-8", "LC_MESSAGES": "es_ES@euro"}, "es"),
        ({"LANG": "ca_ES.UTF-8", "LANGUAGE": "ca:es:en"}, "es"),
        ({"LC_ALL": "C", "LANGUAGE": "es"}, "en"),
        ({"LANG": "et_EE.UTF-8"}, "en"),
    ],
)
def test_the_locale_chooses_the_language(monkeypatch, variables, language):
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        monkeypatch.delenv(name, raising=False)
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert language_of_locale() == language


def choose(project, language):
    (path := project.workspace.homes.config_file).parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f'language = "{language}"\n')


def test_the_users_config_chooses_the_language_of_errors_and_help(project):
    choose(project, "es")
    assert "No hay candidato con el ID" in project.run("review", "reject", "abc", code=1).output
    assert "No existe la opción" in project.run("ls", "--nonsense", code=2).output
    assert "Aplica sin preguntar." in project.run("wrap", "--help").output
    choose(project, "en")
    assert "No such option" in project.run("ls", "--nonsense", code=2).output


@pytest.mark.slow
def test_json_and_what_claude_is_sent_do_not_change_with_the_language(demo):
    commands = [
        "doctor", "doctor overview", "review", "ls", "found", "lessons", "work", "sessions", "instincts", "note", "graph",
        "search recursion", "skill check", "skill show", "exercise show", "exercise course", "wrap --dry-run",
    ]  # fmt: skip
    texts = ["context", "context --for start", "wrap --request", "review --request"]

    def results(language):
        choose(demo, language)
        for command in commands:  # for a person first, so that a translation that was cached would show
            demo.run(*command.split(), code=(0, 1))
        as_json = {each: demo.run(*each.split(), "--json", code=(0, 1)) for each in commands}
        printed = as_json | {each: demo.run(*each.split()) for each in texts}
        return {command: (result.exit_code, result.stdout) for command, result in printed.items()}

    with_sessions(demo)
    in_spanish = results("es")
    shutil.rmtree(demo.workspace.homes.cache)
    assert results("en") == in_spanish


@in_the_app
async def test_the_palette_changes_the_language_at_once_and_for_good(demo):
    async with opened(demo) as person:
        await person.press("ctrl+p", *"language", "enter", "down", "enter")
        await person.until(lambda: "? Ayuda" in person.screen and "4 Lecciones" in person.screen)
    assert "Uso:" in demo.run("--help").output
