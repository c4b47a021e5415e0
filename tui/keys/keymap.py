"""The names of the commands, and the user's own keys for them. A key that cannot work leaves the default in force."""

import re
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from functools import cache
from string import ascii_lowercase
from typing import NamedTuple

from textual.keys import _character_to_key

from lamina.core.messages import tr
from lamina.tui import keys
from lamina.tui.keys import (
    KEY_NAMES,
    Command,
    Group,
    character_of,
    connect,
    dialogs,
    doctor,
    exercises,
    found,
    home,
    key_name,
    notes,
    projects,
    recall,
    review,
    search,
    sessions,
    skills,
    sync,
    wrapup,
)

# Sections whose keys work at the same time. Each section also shares its screen with those that are on any.
_ON_ANY_SCREEN = ("moving", "everywhere", "leaving", "links")
_TOGETHER = (
    *(("home", "panes", "selection", pane) for pane in ("steps", "work")),
    *((section, "selection") for section in ("browse", "reader", "notes", "graph")),
    *(("wrap_up", step) for step in ("status_step", "candidates")),
    ("wrap_up", "journal_step", "open_items"),
    ("wrap_up", "confirm", "confirm_step", "commit_step"),
    ("review", "candidates", "judging"),
    ("doctor", "judging"),
    ("files", "load"),
    ("material", "originals"),
    ("files", "note_import"),
)
# These stay beside the user's own keys, so that no config can take away the way around, the way out or help.
_KEPT = {
    "moving": ("up", "down", "pageup", "pagedown", "home", "end", "enter"),
    "leaving": ("escape",),
    "everywhere": ("f1",),
}
EDITING_KEYS = {
    *(f"ctrl+{letter}" for letter in "acdekuvwxyz"),
    *(f"{held}{key}" for held in ("", "shift+") for key in ("up", "down", "left", "right", "home", "end")),
    *("ctrl+left", "ctrl+right", "pageup", "pagedown", "backspace", "delete", "alt+delete", "enter", "f6", "f7"),
}
_NAVIGATION = ("up", "down", "left", "right", "home", "end", "pageup", "pagedown", "insert", "delete")
_FUNCTION = tuple(f"f{number}" for number in range(1, 13))
_KNOWN = {
    *("enter", "escape", "tab", "shift+tab", "space", "backspace", "ctrl+enter", "shift+enter"),
    *_NAVIGATION,
    *_FUNCTION,
    *(f"{modifier}+{key}" for modifier in ("ctrl", "alt") for key in ascii_lowercase),
    *(f"{modifier}+{key}" for modifier in ("ctrl", "alt", "shift") for key in (*_NAVIGATION, *_FUNCTION)),
}
_AS_SHOWN = {shown.lower(): key for key, shown in KEY_NAMES.items()}
_ARRIVES_AS = {"ctrl+h": "backspace", "ctrl+i": "tab", "ctrl+m": "enter", "alt+b": "ctrl+left", "alt+f": "ctrl+right"}


class Named(NamedTuple):
    """A command with its section, which together give its name in the user's config."""

    section: str
    command: Command

    @property
    def name(self) -> str:
        return f"{self.section}.{self.command.name or '_'.join(re.findall('[a-z0-9]+', self.command.title.lower()))}"


class Keymap(NamedTuple):
    keys_by_id: dict[str, str]
    problems: list[str]


@cache
def sections() -> dict[str, Group]:
    """Return every group, by the name of its constant. Users' configs hold these names, so they must not change."""
    modules = (
        keys,
        wrapup,
        review,
        search,
        notes,
        exercises,
        skills,
        sessions,
        doctor,
        found,
        recall,
        sync,
        connect,
        projects,
        dialogs,
        home,
    )
    return {name.lower(): each for module in modules for name, each in vars(module).items() if isinstance(each, Group)}


@cache
def named_commands() -> dict[str, Named]:
    every = (Named(section, command) for section, group in sections().items() for command in group.commands)
    return {each.name: each for each in every}


def name_of(group: Group, command: Command) -> str | None:
    """Return the name that a command has in the user's config, if any."""
    same = (each for each in named_commands().values() if each.command.id == command.id)
    return next((each.name for each in same if sections()[each.section].title == group.title), None)


def sections_beside(section: str) -> set[str]:
    """Return the sections that can be on screen with this one, itself included."""
    if section in _ON_ANY_SCREEN:
        return set(sections())
    return {section, *_ON_ANY_SCREEN, *(other for together in _TOGETHER if section in together for other in together)}


def read_keymap(wanted: Mapping[str, object]) -> Keymap:
    """Check the user's `[keys]` table, and return the keys that work and the problems with the others."""
    chosen: dict[str, list[str]] = {}
    asked_as: dict[str, Named] = {}
    problems = []

    def note_refusal(named: Named, why: object) -> None:
        default = key_name(named.command.keys.partition(",")[0])
        problems.append(tr("keys.{name} stays {default}: {why}", name=named.name, default=default, why=why))

    for name, value in wanted.items():
        if (named := named_commands().get(name)) is None:
            problems.append(tr("keys.{name} is not a command; {name2}", name=name, name2=_did_you_mean(name)))
        elif earlier := asked_as.get(named.command.id):
            problems.append(
                tr(
                    "keys.{name} is ignored: it is the same command as {name2}, which is set above",
                    name=name,
                    name2=earlier.name,
                )
            )
        else:
            try:
                chosen[named.command.id], asked_as[named.command.id] = _parse_user_keys(named.command, value), named
            except ValueError as error:
                note_refusal(named, error)
    # A refused command goes back to its defaults, which may in turn be taken. Of two that clash, the later gives way.
    while clash := next(((each, why) for each in reversed(chosen) for why in _key_clashes(each, chosen)), None):
        del chosen[clash[0]]
        note_refusal(asked_as[clash[0]], clash[1])
    return Keymap({command: ",".join(keys) for command, keys in chosen.items()}, problems)


def _did_you_mean(name: str) -> str:
    known = named_commands()
    near = [each for each in known if each.partition(".")[2] == name] or get_close_matches(name[:100], known, 1, 0.7)
    return tr("did you mean {near}?", near=near[0]) if near else tr("help shows each command's name")


def _commands_with_id(command_id: str) -> list[Named]:
    return [each for each in named_commands().values() if each.command.id == command_id]


def _parse_user_keys(command: Command, value: object) -> list[str]:
    """Return the keys that a config value gives a command, with those that always stay, or raise ValueError."""
    written = value if isinstance(value, list) else [value]
    if not written or not all(isinstance(each, str) for each in written):
        raise ValueError(tr("it needs a key in quotes, or a list of them"))
    keys, defaults = [parse_key(str(each)) for each in written], command.keys.split(",")
    places = _commands_with_id(command.id)
    keys += [key for place in places for key in _KEPT.get(place.section, ()) if key in defaults]
    for place in places:
        if _works_while_typing(place.section):
            _check_for_typing(place.command, keys)
    return list(dict.fromkeys(keys))


def _works_while_typing(section: str) -> bool:
    """True if the section is meant for a text field: none of its commands is run only by a character."""
    keys = (command.keys.split(",") for command in sections()[section].commands)
    return section != "moving" and not any(all(map(character_of, each)) for each in keys)


def _check_for_typing(command: Command, keys: list[str]) -> None:
    """Raise ValueError if a text field needs these keys itself."""
    defaults = command.keys.split(",")
    if command.over_typing:
        taken = [key for key in keys if character_of(key)]
    else:
        taken = [key for key in keys if character_of(key) or (key in EDITING_KEYS and key not in defaults)]
    if taken and (command.over_typing or taken == keys):
        raise ValueError(tr("it has to work in a text field, which needs {taken} itself", taken=key_name(taken[0])))


def _key_clashes(command_id: str, chosen: Mapping[str, list[str]]) -> Iterator[str]:
    """Yield a message for each of this command's keys that another command on the same screen has."""
    for own in _commands_with_id(command_id):
        near = sections_beside(own.section)
        for other in named_commands().values():
            if other.section in near and other.command.id != command_id:
                theirs = chosen.get(other.command.id) or _defaults_beside(other, own)
                for key in chosen[command_id]:
                    if key in theirs and not _is_shared_by_design(key, own, other):
                        yield tr("{key} is the key of {name}", key=key_name(key), name=other.name)


def _defaults_beside(named: Named, other: Named) -> list[str]:
    """Return a command's default keys on another command's screen. Links get only the keys left free there."""
    keys = named.command.keys.split(",")
    if named.section != "links" or other.section in _ON_ANY_SCREEN:
        return keys
    taken = {key for command in sections()[other.section].commands for key in command.keys.split(",")}
    return [key for key in keys if key not in taken]


def _is_shared_by_design(key: str, *both: Named) -> bool:
    """True if both commands have the key by default, such as Enter, which a screen takes over from its list."""
    return all(key in each.command.keys.split(",") and each.command.action != "follow" for each in both)


def parse_key(written: str) -> str:
    """Return Textual's name for a key as the user wrote it, or raise a ValueError that says what is wrong."""
    if len(written) == 1 and written.isprintable() and written not in _AS_SHOWN:
        return _character_to_key(written)
    key = "+".join(_AS_SHOWN.get(part, part) for part in written.lower().split("+"))
    if key in _ARRIVES_AS:
        raise ValueError(
            tr("a terminal sends {key} as {arrives_as}", key=key_name(key), arrives_as=key_name(_ARRIVES_AS[key]))
        )
    if key not in _KNOWN:
        raise ValueError(
            tr(
                '“{written}” is not a key; write one such as "x", "X", "ctrl+x", "alt+x", "f5" or "space"',
                written=written[:30],
            )
        )
    return key
