"""Reads package.json, pyproject.toml and the Makefile, without running them."""

import json
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from lamina.core.checks.compare.lexicon import lexicon
from lamina.core.doctor.dependencies.libraries import BROUGHT_ALONG
from lamina.core.doctor.project_files import project_files
from lamina.core.layers.memory import Memory
from lamina.core.text.decoding import decode
from lamina.core.text.toml import parse_toml

_LOCK_FILES = {
    "package-lock.json": "npm",
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "yarn",
    "bun.lock": "bun",
    "bun.lockb": "bun",
}
_MOST = 200
_LARGEST = 2_000_000


class Pin(NamedTuple):
    """A package's version range, and the manifest that asks for it."""

    wanted: str
    """The version range, as it is written."""
    source: str


@dataclass
class Manifests:
    """The scripts, make targets and packages of the whole tree, since a monorepo's rules speak of all its parts."""

    scripts: set[str] | None = None
    targets: set[str] | None = None
    """None where there is no Makefile, or one whose targets cannot be listed."""
    packages: dict[str, list[Pin]] = field(default_factory=dict)
    managers: dict[str, str] = field(default_factory=dict)
    sources: set[str] = field(default_factory=set)

    @cached_property
    def by_concept(self) -> dict[str, str]:
        """Each installed package and package manager as the lexicon knows it, with the file that names it."""
        parts = ((part, pins[0].source) for name, pins in self.packages.items() for part in re.split("[@/]", name))
        return {lexicon().concept(part.replace("-", "_")): source for part, source in parts} | self.managers

    @cached_property
    def by_part(self) -> set[str]:
        """Package names and their parts, so that `@prisma/client` counts for prisma."""
        return {*self.packages, *(part for name in self.packages for part in re.split("[@/-]", name))}

    @cached_property
    def brought_along(self) -> set[str]:
        """The libraries that the project's frameworks install, though no manifest lists them."""
        return {name for package in self.packages for name in BROUGHT_ALONG.get(package, "").split()}

    def add(self, package: str, wanted: object, source: str) -> None:
        """Record that a manifest asks for this package and version range."""
        self.packages.setdefault(package.lower().replace("_", "-"), []).append(Pin(str(wanted), source))


def read_manifests(memory: Memory) -> Manifests:
    found, is_open_ended = Manifests(), False
    kinds = ("package.json", "pyproject.toml", "Makefile", "makefile", "GNUmakefile", *_LOCK_FILES)
    names = [
        name
        for name in project_files(memory).names
        if posixpath.basename(name) in kinds or re.search(r"\.mk$|requirements[\w-]*\.txt$", name)
    ]
    for name in sorted(names, key=lambda name: name.count("/"))[:_MOST]:
        kind = posixpath.basename(name)
        try:
            if kind in _LOCK_FILES:
                found.managers.setdefault(_LOCK_FILES[kind], name)
                continue
            path = memory.workspace.locate(name)
            if path.is_symlink() or not path.is_file() or not memory.workspace.holds(path):
                continue  # git may track a link to any file
            with path.open("rb") as file:
                text = decode(file.read(_LARGEST)).text
            if kind == "package.json":
                _read_package_json(found, json.loads(text), name)
            elif kind == "pyproject.toml":
                _read_pyproject(found, parse_toml(text), name)
            elif kind.endswith(".txt"):
                _read_requirements(found, text.split("\n"), name)
            else:
                is_open_ended |= bool(re.search(r"(?m)^(?:%|\.DEFAULT|\$[({][^:=\n]*):(?!=)|^-?include .*\$", text))
                found.targets = {*(found.targets or ()), *_makefile_targets(text)}
        except (OSError, ValueError, AttributeError, TypeError, RecursionError):
            continue  # a broken manifest is for its own tools to report
    found.targets = None if is_open_ended else found.targets
    return found


def _read_package_json(found: Manifests, content: Any, name: str) -> None:
    found.scripts = {*(found.scripts or ()), *content.get("scripts", {})}
    found.sources.add("package.json")
    for group in ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies", "engines"):
        for package, wanted in content.get(group, {}).items():
            found.add(package, wanted, name)
    if manager := content.get("packageManager", "").partition("@")[0]:
        found.managers[manager] = name
        found.add(manager, content["packageManager"].partition("@")[2].partition("+")[0], name)


def _read_pyproject(found: Manifests, content: Any, name: str) -> None:
    project, tools = content.get("project", {}), content.get("tool", {})
    found.sources.add("pyproject.toml")
    groups = [project.get("dependencies", []), *project.get("optional-dependencies", {}).values()]
    groups += [*content.get("dependency-groups", {}).values(), tools.get("uv", {}).get("dev-dependencies", [])]
    _read_requirements(found, [each for group in groups for each in group if isinstance(each, str)], name)
    if "requires-python" in project:
        found.add("python", project["requires-python"], name)
    poetry = tools.get("poetry", {})
    tables = [
        poetry.get("dependencies", {}),
        poetry.get("dev-dependencies", {}),
        *(g.get("dependencies", {}) for g in poetry.get("group", {}).values()),
    ]
    for package, wanted in (each for table in tables for each in table.items()):
        found.add(package, wanted.get("version", "") if isinstance(wanted, dict) else wanted, name)
    for tool in tools.keys() - found.packages.keys():
        found.add(tool, "", name)


def _read_requirements(found: Manifests, lines: list[str], name: str) -> None:
    for line in lines:
        if match := re.match(r"\s*([A-Za-z][\w.-]*)(?:\[[^\]]*\])?\s*\(?([<>=~!][^;#)]*)?", line):
            found.add(match[1], (match[2] or "").strip(), name)


def _makefile_targets(text: str) -> Iterator[str]:
    for match in re.finditer(r"(?m)^([^\s#:=][^:=\n]*)::?(?!=)", text):
        yield from match[1].split()
