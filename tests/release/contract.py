"""Describing what programs can rely on, and saying how a later description breaks an earlier one.

A description is a tree that may only grow. Three keys have rules of their own: what a thing `takes` may widen, what it
`gives` may narrow, and nothing may become `required`.
"""

import asyncio
import dataclasses
import inspect
import json
import re
import shlex
from pathlib import Path

import click
from mcp import Client

import lamina
from lamina.agent.server import build_server
from lamina.core.connect.queued_work import catch_up
from tests.cli.commands import every_command

_BUILT_ONLY_BY_LAMINA = ("Project", "Conflict")
_JSON_TYPES = {dict: "object", list: "array", str: "string", bool: "boolean", int: "integer", type(None): "null"}


def breaks(promised, found, place=""):
    if not isinstance(promised, dict) or not isinstance(found, dict):
        yield from [f"{place} was {promised!r}, and is {found!r}"] * (promised != found)
        return
    for key, was in promised.items():
        here, now = f"{place} › {key}" if place else key, found.get(key)
        if key not in found:
            yield from [f"{here} is gone"] * (key not in ("required", "takes"))
        elif key == "takes" and isinstance(was, list):
            yield from (f"{place} no longer takes {each}" for each in was if each not in now)
        elif key == "gives" and isinstance(was, list):
            yield from (f"{place} now gives {each}" for each in now if each not in was)
        else:
            yield from breaks(was, now, here)
    for key in found.keys() - promised.keys():
        if key == "required" or (isinstance(found[key], dict) and found[key].get("required") is True):
            yield f"{place} › {key} is newly required"
        elif key == "takes":
            yield f"{place} now takes only {found[key]}"


def as_text(tree, indent=""):
    """JSON with a line for each leaf, which keeps a diff readable."""
    if not isinstance(tree, dict) or not any(isinstance(each, dict) for each in tree.values()):
        return json.dumps(tree, ensure_ascii=False)
    rows = (
        f"{indent} {json.dumps(key, ensure_ascii=False)}: {as_text(each, indent + ' ')}" for key, each in tree.items()
    )
    return "{\n" + ",\n".join(rows) + f"\n{indent}}}" + "\n" * (not indent)


def python_api():
    exported = {name: getattr(lamina, name) for name in lamina.__all__}
    return {name: _class(each) if inspect.isclass(each) else signature(each) for name, each in exported.items()}


def _class(kind):
    bases = [base for base in kind.__mro__[1:] if base.__name__ in lamina.__all__ or base in (Exception, tuple)]
    found = {f"is a {base.__name__}": True for base in bases}
    if kind.__name__ not in _BUILT_ONLY_BY_LAMINA:
        found["()"] = {key: each for key, each in signature(kind).items() if key != "returns"}
    own = [base for base in reversed(kind.__mro__) if base.__module__.startswith("lamina")]
    for name, member in (pair for base in own for pair in vars(base).items() if not pair[0].startswith("_")):
        if getter := getattr(member, "fget", None) or getattr(member, "func", None):
            found[name] = signature(getter)["returns"]
        elif inspect.isfunction(member):
            found[name] = signature(member)
    return found | {name: {"gives": _types(each)} for name, each in inspect.get_annotations(kind).items()}


def signature(function):
    described, found = inspect.signature(function), {}
    for position, each in enumerate(each for each in described.parameters.values() if each.name != "self"):
        found[each.name] = {"takes": _types(each.annotation)}
        if each.kind is not each.KEYWORD_ONLY:
            found[each.name]["position"] = position
        if each.kind is each.VAR_POSITIONAL:
            found[each.name]["repeats"] = True
        elif each.default is each.empty:
            found[each.name]["required"] = True
        elif each.default is not dataclasses._HAS_DEFAULT_FACTORY:
            found[each.name]["default"] = repr(each.default)
    return found | {"returns": {"gives": _types(described.return_annotation)}}


def _types(annotation):
    """The members of a union, without their modules, which may change."""
    text = re.sub(r"\b(?:[a-z_]+\.)+|ForwardRef|['\"]", "", inspect.formatannotation(annotation))
    if literal := re.fullmatch(r"Literal\[(.*)\]", text):
        return literal[1].split(", ")
    members = [""]
    for part in text.split(" | "):
        is_within = members[-1].count("[") > members[-1].count("]")
        members[-1:] = [f"{members[-1]} | {part}"] if is_within else [members[-1], part]
    return members[1:]


def commands():
    return {f"lamina {name}".strip(): _parameters(command) for name, command in every_command().items()}


def _parameters(command):
    found = {"runs alone": True} if getattr(command, "invoke_without_command", True) else {}
    arguments = [each for each in command.params if isinstance(each, click.Argument)]
    for each in command.params:
        facts = {"required": True} if each.required else {}
        facts |= {"repeats": True} if each.multiple or each.nargs == -1 else {}
        facts |= {"takes": list(map(str, each.type.choices))} if isinstance(each.type, click.Choice) else {}
        facts |= {"default": each.default} if type(each.default) in (str, int) and each.default else {}
        if each in arguments:
            found[f"argument {arguments.index(each) + 1}"] = facts
        else:
            found |= dict.fromkeys([*each.opts, *each.secondary_opts], facts | {"flag": each.is_flag})
    return found


def shape(values):
    """Each place in some JSON values, with the types that it has. `absent` is one, for a field that some lack."""
    found = {}

    def walk(place, values, absent=False):
        types = {_JSON_TYPES.get(type(each), "number") for each in values} | ({"absent"} if absent else set())
        if "number" in types:
            types.add("integer")
        if values:
            found[place] = {} if types == {"null"} else {"gives": sorted(types)}
        objects = [each for each in values if isinstance(each, dict)]
        for key in dict.fromkeys(key for each in objects for key in each):
            having = [each[key] for each in objects if key in each]
            walk(f"{place}.{key}", having, len(having) < len(objects))
        if items := [item for each in values if isinstance(each, list) for item in each]:
            walk(f"{place}[]", items)

    walk("$", values)
    return found


def reply(copy, line):
    """The exit code of a line of `calls`, and the shape of what it prints."""
    copy.run("history")  # which settles the write that was killed

    def filled(word):
        if listing := re.fullmatch(r"\{(.+)\}", word):
            return copy.json(*listing[1].split(), code=(0, 1))[0]["id"]
        return str(Path(word).expanduser()) if word.startswith("~/") else word

    *steps, last = line.split("; ")
    for first, *rest in map(shlex.split, steps):
        if first == "git":
            copy.git(*rest)
        elif first == "write":
            copy.write(*rest, "# Kiln\n\n## Cones\n\n" + "".join(f"- Cone {n}\n" for n in range(40)))
        else:
            copy.run(first, *map(filled, rest), "--yes")
    last, _, source = last.partition(" < ")
    given = Path(filled(source)).read_text() if source else None
    result = copy.run(*map(filled, shlex.split(last)), "--yes", "--json", input=given, code=(0, 1))
    # What the doctor finds, and so how it exits, is no promise.
    code = {} if last in ("doctor", "doctor --fix") else {"exits": result.exit_code}
    return code | shape([json.loads(each) for each in result.stdout.splitlines()])


def with_a_client(copy, work):
    catch_up(copy.workspace)  # or the server does, in a thread that outlives it

    async def run():
        async with Client(build_server(copy.workspace)) as client:
            return await work(client)

    return asyncio.run(run())


def tools(copy):
    async def described(client):
        return {tool.name: _arguments(tool) for tool in (await client.list_tools()).tools}

    return with_a_client(copy, described)


def _arguments(tool):
    found = {"only reads": True} if tool.annotations.read_only_hint else {}
    for name, schema in tool.input_schema["properties"].items():
        found[name] = {"takes": schema.get("enum") or [each["type"] for each in schema.get("anyOf", [schema])]}
        found[name] |= {"required": True} if name in tool.input_schema.get("required", ()) else {}
        found[name] |= {"default": schema["default"]} if "default" in schema else {}
    return found


def tool_replies(copy, calls):
    async def replies(client):
        found = {}
        for name, arguments in calls.items():
            result = await client.call_tool(name, arguments)
            assert not result.is_error, result.content
            found[name] = {"with": json.dumps(arguments)} | shape([result.structured_content or result.content[0].text])
        return found

    return with_a_client(copy, replies)
