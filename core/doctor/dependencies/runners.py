"""Reads the scripts that a project's task runners know, without running any."""

import json
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from lamina.core.doctor.dependencies.manifests import UNREADABLE
from lamina.core.doctor.project_files import project_files
from lamina.core.layers.caching import once
from lamina.core.layers.memory import Memory
from lamina.core.text.regex import regex
from lamina.core.text.toml import parse_toml
from lamina.core.text.yaml import parse_yaml

_LOCK_FILES = {
    "package-lock.json": "npm",
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
}
_VARIABLE = regex(r"\$[({]([^)}]*)[)}]")
PACKAGE_MANAGERS = frozenset(_LOCK_FILES.values())


class Scripts(NamedTuple):
    """What one runner can run anywhere in the tree."""

    names: frozenset[str]
    """A `*` stands for any text, where a file does not spell its scripts out."""
    sources: tuple[str, ...]
    """The files that define them, from the top down."""


@once
def scripts_of(memory: Memory, runner: str) -> Scripts | None:
    """Return a runner's scripts. None if the project has no file for it, or one that cannot be read."""
    files, (pattern, read) = project_files(memory), _READERS["npm" if runner in PACKAGE_MANAGERS else runner]
    sources = files.named(pattern)
    try:
        names = frozenset(str(name) for source in sources for name in read(files.text(source)))
    except UNREADABLE:
        return None
    return Scripts(names, tuple(sources)) if sources else None


@once
def package_managers(memory: Memory) -> dict[str, str]:
    """Return each JavaScript package manager that the project uses, with the file that shows it."""
    files, found = project_files(memory), dict[str, str]()
    for source in files.named(r"package\.json"):
        if declared := re.search(r'"packageManager"\s*:\s*"(\w+)@', files.text(source)):
            found.setdefault(declared[1], source)
    for source in files.named("|".join(map(re.escape, _LOCK_FILES))):
        found.setdefault(_LOCK_FILES[posixpath.basename(source)], source)
    return found


def _make_targets(text: str) -> Iterator[str]:
    if re.search(r"(?m)^(?:\.DEFAULT *:|-?include .*\$|\$[({](?:eval|foreach) )", text):
        yield "*"
    text = text.replace("\\\n", " ")
    values = dict(re.findall(r"(?m)^(\w+) *[:?]?= *([^#\n]*)", text))
    for match in re.finditer(r"(?m)^(?!\t)([^#:=\n]+)::?(?![:=])", text):
        targets = _VARIABLE.sub(lambda each: values.get(each[1], "*").strip()[:2000], match[1])
        yield from _VARIABLE.sub("*", targets).replace("%", "*").split()


def _just_recipes(text: str) -> Iterator[str]:
    if re.search(r"(?m)^set fallback", text):
        yield "*"
    yield from re.findall(r"(?m)^(?:alias|mod\??) +([\w-]+)", text)
    yield from (f"{name}::*" for name in re.findall(r"(?m)^mod\?? +([\w-]+)", text))
    yield from re.findall(r"(?m)^@?([\w-]+)(?: [^\n]*)?:(?!=)", text)


def _taskfile_tasks(text: str) -> Iterator[str]:
    content = parse_yaml(text)
    if content.get("includes"):
        yield "*:*"
    for name, task in (content.get("tasks") or {}).items():
        yield name
        yield from (each for each in task.get("aliases", ()) if isinstance(each, str)) if isinstance(task, dict) else ()


_READERS: dict[str, tuple[str, Callable[[str], Iterable[object]]]] = {
    "npm": (r"package\.json", lambda text: json.loads(text).get("scripts", {})),
    "make": (r"(?:GNU)?[Mm]akefile(?:\.\w+)?|.+\.mk", _make_targets),
    "just": (r"(?i:\.?justfile)|.+\.just", _just_recipes),
    "task": (r"(?i:taskfile)[\w.-]*\.ya?ml", _taskfile_tasks),
    "deno": (
        r"(?:deno|package)\.jsonc?",
        lambda text: [*(content := json.loads(text)).get("tasks", {}), *content.get("scripts", {})],
    ),
    "composer": (r"composer\.json", lambda text: json.loads(text).get("scripts", {})),
    "poe": (r"pyproject\.toml", lambda text: parse_toml(text).get("tool", {}).get("poe", {}).get("tasks", ["*"])),
}
