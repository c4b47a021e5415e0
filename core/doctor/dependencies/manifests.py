"""Reads the packages that a project's manifests ask for, and the versions."""

import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from lamina.core.doctor.project_files import project_files
from lamina.core.layers.caching import once
from lamina.core.layers.memory import Memory
from lamina.core.text.toml import parse_toml
from lamina.core.text.yaml import parse_yaml

UNREADABLE = (ValueError, AttributeError, TypeError, RecursionError)
"""What a broken manifest raises. It is for its own tools to report."""
_Wanted = Iterator[tuple[str, object]]


class Pin(NamedTuple):
    """A package's version range, and the manifest that asks for it."""

    package: str
    wanted: str
    """The range as it is written, with the operator that its manifest implies. Empty for any version."""
    source: str


@once
def pins_by_name(memory: Memory) -> dict[str, list[Pin]]:
    """Return the pins of the whole tree by each `name_key`, since a monorepo's rules speak of all its parts."""
    files, found = project_files(memory), defaultdict(list)
    for pattern, read in _READERS.items():
        for source in files.named(pattern):
            try:
                pins = [Pin(package, _range_of(wanted), source) for package, wanted in read(files.text(source))]
                for pin in pins:
                    for key in _keys_of(pin.package):
                        found[key].append(pin)
            except UNREADABLE:
                continue
    return dict(found)


def name_key(name: str) -> str:
    """Return a name as prose and manifests share it: `Next.js` is `next`, and `React Router` is `react-router`."""
    bare = re.sub(r"[\W_]", "", name.lower())
    return re.sub(r"(?<=\w{3})(?:js|css)$", "", bare)


def _keys_of(package: str) -> set[str]:
    """Return the keys that a package goes by. The core package of a scope also goes by the scope."""
    scope, _, own = package.rpartition("/")
    return {name_key(package), *([name_key(scope)] if scope and own in ("core", "framework") else [])}


def _range_of(wanted: object) -> str:
    """Return a dependency's version range, or nothing for one that comes from a path, a URL or a workspace."""
    text = str(wanted.get("version", "") if isinstance(wanted, dict) else wanted).strip()
    return text if re.fullmatch(r"[\d\s.,|*xXv<>=!~^]+", text) and re.search(r"\d", text) else ""


def _package_json(text: str) -> _Wanted:
    content = json.loads(text)
    for group in ("dependencies", "devDependencies", "peerDependencies", "optionalDependencies", "engines"):
        yield from content.get(group, {}).items()
    manager, _, version = content.get("packageManager", "").partition("@")
    if manager:
        yield manager, version.partition("+")[0]


def _pyproject(text: str) -> _Wanted:
    content = parse_toml(text)
    project, tools = content.get("project", {}), content.get("tool", {})
    groups = [project.get("dependencies", []), *project.get("optional-dependencies", {}).values()]
    groups += [*content.get("dependency-groups", {}).values(), tools.get("uv", {}).get("dev-dependencies", [])]
    yield from _requirements("\n".join(each for group in groups for each in group if isinstance(each, str)))
    if "requires-python" in project:
        yield "python", project["requires-python"]
    poetry = tools.get("poetry", {})
    for table in (poetry, *poetry.get("group", {}).values()):
        yield from _entries(table, "dependencies", "dev-dependencies")


def _requirements(text: str) -> _Wanted:
    for match in re.finditer(r"(?m)^[ \t]*([A-Za-z][\w.-]*)(?:\[[^\]\n]*\])?[ \t]*\(?([<>=~!][^;#)\\\n]*)?", text):
        yield match[1], match[2] or ""


def _cargo(text: str) -> _Wanted:
    content = parse_toml(text)
    for table in (content, content.get("workspace", {})):
        for package, wanted in _entries(table, "dependencies", "dev-dependencies", "build-dependencies"):
            yield package, re.sub(r"^(?=\d)", "^", _range_of(wanted))
        if least := _range_of(table.get("package", {}).get("rust-version", "")):
            yield "rust", f">={least}"


def _go_mod(text: str) -> _Wanted:
    for least in re.findall(r"(?m)^go (\d[\d.]*)", text):
        yield "go", f">={least}"
    for path, version in re.findall(r"(?m)^(?:require|\t) ?([\w.-]+/\S+) v(\d[\d.]*)[ \t\r]*$", text):
        yield posixpath.basename(re.sub(r"/v\d+$", "", path)), version


def _composer(text: str) -> _Wanted:
    return _entries(json.loads(text), "require", "require-dev")


def _gemfile(text: str) -> _Wanted:
    for match in re.finditer(r"""(?m)^[ \t]*(?:gem ["']([\w-]+)["']|(ruby))((?:,? *["'][^"'\n]*["'])*)""", text):
        yield match[1] or match[2], re.sub(r"""["']""", "", match[3]).strip(", ")


def _pubspec(text: str) -> _Wanted:
    return _entries(parse_yaml(text), "dependencies", "dev_dependencies")


def _entries(table: Any, *groups: str) -> _Wanted:
    for group in groups:
        yield from (table.get(group) or {}).items()


_READERS: dict[str, Callable[[str], Iterable[tuple[str, object]]]] = {
    r"package\.json": _package_json,
    r"pyproject\.toml": _pyproject,
    r"requirements[\w-]*\.txt": _requirements,
    r"Cargo\.toml": _cargo,
    r"go\.mod": _go_mod,
    r"composer\.json": _composer,
    "Gemfile": _gemfile,
    r"pubspec\.yaml": _pubspec,
}
