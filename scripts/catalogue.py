"""Bring each gettext catalogue up to date with the code's messages, and compile it."""

import ast
from io import BytesIO
from pathlib import Path

import click
from babel.messages import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po

from lamina.cli.main import SECTIONS, lamina
from lamina.core.messages import CATALOGUES, DOMAIN, ENGLISH, LANGUAGES

CHECKOUT = Path(__file__).resolve().parents[1]
TRANSLATED = [language for language in LANGUAGES if language != ENGLISH]
# The arguments that are messages, by position or keyword. A key's words are translated where they are shown.
_ARGUMENTS = {
    "tr": (0,),
    "to_translate": (0,),
    "Command": (2, 3, "title", "help", "short", "topic"),
    "group": (0,),
    "Group": (0,),
    "go_on": (0, 1),
    "on_enter": (0,),
}


def _is_text(node):
    return isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value


def _messages_of_call(call, name):
    if name == "tr_count" and all(map(_is_text, call.args[:2])):
        return [(call.args[0].value, call.args[1].value)]
    given = dict(enumerate(call.args)) | {each.arg: each.value for each in call.keywords}
    return [given[at].value for at in _ARGUMENTS.get(name, ()) if _is_text(given.get(at))]


def _in_the_source():
    for path in sorted(path for folder in ("core", "tui", "cli") for path in (CHECKOUT / folder).rglob("*.py")):
        file = path.relative_to(CHECKOUT).as_posix()
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Call):
                name = ast.unparse(node.func).removeprefix("keys.")
                if file.startswith("tui/") or name in ("tr", "tr_count", "to_translate"):
                    yield from ((message, file) for message in _messages_of_call(node, name))


def _in_the_help(command, context):
    yield from (*command.paragraphs(), command.epilog)
    yield from (each.help for each in command.params if isinstance(each, click.Option) and not each.hidden)
    for name in command.list_commands(context) if isinstance(command, click.Group) else ():
        yield from _in_the_help(command.get_command(context, name), context)


def template():
    """Return every message of the app and the commands, untranslated."""
    catalogue = Catalog()
    for message, file in _in_the_source():
        if isinstance(message, tuple) and (alone := catalogue.get(message[0])):
            alone.id, alone.string = message, ("", "")
        catalogue.add(message, locations=[(file, None)])
    summaries = (each for title, section in SECTIONS.items() for each in (title, *section.values()))
    for message in filter(None, (*summaries, *_in_the_help(lamina, click.Context(lamina)))):
        catalogue.add(message, locations=[("cli/main.py", None)])
    return catalogue


def path_of(language):
    return Path(CATALOGUES, language, "LC_MESSAGES", f"{DOMAIN}.po")


def read(language):
    with path_of(language).open("rb") as file:
        return read_po(file, locale=language)


def compiled(catalogue):
    write_mo(file := BytesIO(), catalogue)
    return file.getvalue()


def write(language, catalogue):
    with path_of(language).open("wb") as file:
        write_po(file, catalogue, width=120, sort_by_file=True, ignore_obsolete=True, include_lineno=False)
    path_of(language).with_suffix(".mo").write_bytes(compiled(read(language)))


if __name__ == "__main__":
    for language in TRANSLATED:
        catalogue = read(language)
        catalogue.update(template(), no_fuzzy_matching=True, update_creation_date=False)
        write(language, catalogue)
        if missing := sum(not all(each.string if each.pluralizable else [each.string]) for each in catalogue):
            print(f"{path_of(language)}: {missing} messages have no translation yet.")
