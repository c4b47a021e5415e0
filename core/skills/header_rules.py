"""Checks a skill's frontmatter against what an upload asks of it."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from lamina.core.checks.finding import Severity
from lamina.core.messages import to_translate, tr
from lamina.core.text.splice import split_lines
from lamina.core.text.words import word_set

KEYS = ("name", "description", "license", "compatibility", "metadata", "allowed-tools")
_LONGEST = {"name": 64, "description": 1024, "compatibility": 500}
_OF_CLAUDE_CODE = word_set(
    "when_to_use argument-hint arguments disable-model-invocation user-invocable disallowed-tools model effort context "
    "agent background hooks paths shell"
)
_ADVISED_DESCRIPTION = 200
_NO_HEADER = to_translate("has no frontmatter; it must open with ---, a name and a description")
_KEY = re.compile(r"""["']?([\w.-]+)["']? *:""")


class HeaderFault(NamedTuple):
    line: int
    message: str
    severity: Severity = Severity.ERROR
    is_a_repeated_key: bool = False


def name_problems(name: str) -> Iterator[str]:
    """Yield each reason why this cannot be a skill's name."""
    if len(name) > _LONGEST["name"]:
        yield tr("has {number} characters, over the limit of {longest}", number=len(name), longest=_LONGEST["name"])
    if not re.fullmatch(r"[a-z0-9-]+", name):
        yield tr("may have only lower-case letters a-z, digits and hyphens")
    if name.startswith("-") or name.endswith("-") or "--" in name:
        yield tr("may not start or end with a hyphen, or have two in a row")
    for word in ("claude", "anthropic"):
        if word in name.lower():
            yield tr("has the reserved word “{word}”", word=word)
    if name == "synced":
        yield tr("is reserved by Claude Code")


def header_faults(text: str, folder: str | None) -> Iterator[HeaderFault]:
    """Yield the faults in a skill's frontmatter. `folder` is the name that it must have, if it has its own folder."""
    from lamina.core.text.yaml import BadYaml, InvalidYaml, parse_yaml

    lines = split_lines(text)
    marks = [index for index, line in enumerate(lines) if line.rstrip() == "---"][:2]
    has_keys = len(marks) == 2 and any(re.match(r"(?:name|description):", line) for line in lines[marks[0] : marks[1]])
    if marks[:1] != [0]:
        yield HeaderFault(1, tr("has text before the opening --- of its frontmatter") if has_keys else tr(_NO_HEADER))
    elif len(marks) == 1:
        yield HeaderFault(1, tr("its frontmatter is never closed with ---"))
    if len(marks) < 2 or (marks[0] and not has_keys):
        return
    header, first = lines[marks[0] + 1 : marks[1]], marks[0] + 2
    keys = [(match[1], number) for number, line in enumerate(header, first) if (match := _KEY.match(line))]
    try:
        values = parse_yaml("\n".join(header))
    except BadYaml as problem:
        if isinstance(problem, InvalidYaml):
            yield HeaderFault(
                first + problem.line,
                tr("its frontmatter {problem}; quote a value that has “: ” in it", problem=problem),
            )
        else:
            yield HeaderFault(first, tr("its frontmatter {problem}", problem=problem))
        values = {key: header[number - first].partition(":")[2].strip(" \"'") for key, number in keys}
    line_of = dict(keys)
    for key, number in keys:
        if line_of[key] != number:
            yield HeaderFault(line_of[key], tr("has the key {key} twice", key=key), is_a_repeated_key=True)
    for key, message, severity in _faults_in_header_values(values, folder):
        yield HeaderFault(line_of.get(key, 1), message, severity)
    for number, line in enumerate(header, first):
        yield from (HeaderFault(number, message, Severity.WARNING) for message in _header_line_warnings(line))


def _header_line_warnings(line: str) -> Iterator[str]:
    if foreign := "".join(dict.fromkeys(character for character in line if not character.isascii())):
        yield tr("its frontmatter has non-ASCII characters ({foreign}), which uploads may reject", foreign=foreign[:12])
    if re.match(r"""description: +[^\s"'|>].* #""", line):
        yield tr("its description ends at the #, which YAML takes for a comment; quote it")
    if re.match(r"metadata: +\{", line):
        yield tr("its metadata is in braces, which the reference validator rejects")
    if "---" in line:
        yield tr("has --- inside its frontmatter, which some readers take for the end")


def _faults_in_header_values(values: dict[str, Any], folder: str | None) -> Iterator[tuple[str, str, Severity]]:
    error = Severity.ERROR
    for key, value in values.items():
        if key not in KEYS:
            remedy = tr("only Claude Code knows it") if key in _OF_CLAUDE_CODE else tr("move it under metadata")
            yield key, tr("has the key {key}, which fails an upload; {remedy}", key=key, remedy=remedy), error
        elif key == "metadata":
            if not isinstance(value, dict) or not all(isinstance(each, str) for each in value.values()):
                yield key, tr("its metadata must be a list of keys, each with a plain text"), error
        elif not isinstance(value, str):
            yield key, tr("its {key} must be a plain text, not a list", key=key), error
        elif key != "name" and len(value.strip()) > _LONGEST.get(key, len(value)):
            yield (
                key,
                tr(
                    "its {key} has {number} characters, over the limit of {longest}",
                    key=key,
                    number=len(value.strip()),
                    longest=_LONGEST[key],
                ),
                error,
            )
    name, description = (str(values.get(key, "")).strip() for key in KEYS[:2])
    yield from (
        (key, tr("has no {key}", key=key), error)
        for key, value in zip(KEYS, (name, description), strict=False)
        if not value
    )
    yield from (
        ("name", tr("its name “{name}” {problem}", name=name, problem=problem), error)
        for problem in (name_problems(name) if name else ())
    )
    if name and folder not in (None, name):
        yield "name", tr("its name “{name}” differs from its folder's, “{folder}”", name=name, folder=folder), error
    if "<" in description or ">" in description:
        yield (
            "description",
            tr("its description has angle brackets (< or >), which an upload rejects as XML tags"),
            error,
        )
    if _ADVISED_DESCRIPTION < len(description) <= _LONGEST["description"]:
        message = tr(
            "its description has {number} characters; claude.ai may take only {advised_description}",
            number=len(description),
            advised_description=_ADVISED_DESCRIPTION,
        )
        yield "description", message, Severity.WARNING
