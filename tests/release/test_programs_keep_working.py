"""The first promise: a program written against a release works in every later one."""

import json

import pytest

from tests.cli.commands import every_command
from tests.release import calls, contract
from tests.release.contract import breaks, shape, signature
from tests.release.kept import RELEASES


def test_the_python_api(release):
    assert list(breaks(release.contract["python"], contract.python_api())) == []


def test_the_commands_and_their_flags(release):
    assert list(breaks(release.contract["commands"], contract.commands())) == []


@pytest.mark.slow
@pytest.mark.parametrize(("release", "line"), [(r, line) for r in RELEASES for line in r.contract["json"]], ids=str)
def test_what_a_command_prints(release, untouched, line):
    assert list(breaks(release.contract["json"][line], contract.reply(untouched, line))) == []


def test_the_mcp_tools(release, kiln):
    recorded = release.contract["tool calls"]
    replies = contract.tool_replies(kiln, {name: json.loads(call["with"]) for name, call in recorded.items()})
    assert list(breaks(release.contract["tools"], contract.tools(kiln))) == []
    assert list(breaks(recorded, replies)) == []


def test_the_next_release_will_record_every_command_and_tool(project):
    last_steps = [f"{line.split('; ')[-1]} " for line in calls.COMMAND_LINES]
    printing = [name for name, each in every_command().items() if getattr(each, "invoke_without_command", True)]
    assert {name for name in printing if not any(step.startswith(f"{name} ") for step in last_steps)} == {
        "",
        "hook",
        "mcp",
        "workspaces attach",
        "workspaces pick",
    }
    assert calls.TOOL_CALLS.keys() == contract.tools(project).keys()


@pytest.mark.parametrize(
    ("later", "broken"),
    [
        ([{"id": "b", "line": 2, "tags": ["x"], "more": 1, "then": "known"}], []),
        ([{"line": 2, "tags": ["x"], "then": None}], ["$[].id is gone"]),
        ([{"id": 7, "line": 2, "tags": ["x"], "then": None}], ["$[].id now gives integer"]),
        ([{"id": None, "line": 2, "tags": ["x"], "then": None}], ["$[].id › gives is gone"]),
        ([{"id": "b", "line": 2.5, "tags": ["x"], "then": None}], ["$[].line now gives number"]),
        ([{"id": "b", "line": 2, "tags": [{}], "then": None}], ["$[].tags[] now gives object"]),
        ([{"id": "b", "line": 2, "tags": ["x"], "then": None}, {"line": 3, "tags": [], "then": None}], ["$[].id now gives absent"]),
    ],
)  # fmt: skip
def test_json_may_gain_fields_and_nothing_else(later, broken):
    assert list(breaks(shape([[{"id": "a", "line": 1, "tags": ["x"], "then": None}]]), shape([later]))) == broken


def _first(query: str, limit: int = 5) -> str | None: ...
def _wider(query: str | bytes, limit: int = 5, *, deep: bool = False) -> str: ...
def _renamed(words: str, limit: int = 5) -> str | None: ...
def _reordered(query: str, deep: bool = False, limit: int = 5) -> str | None: ...
def _demanding(query: str, limit: int) -> str | None: ...
def _with_another_default(query: str, limit: int = 6) -> str | None: ...
def _retyped(query: bytes, limit: int = 5) -> str | None: ...
def _returning_more(query: str, limit: int = 5) -> str | int | None: ...


@pytest.mark.parametrize("later", [_renamed, _reordered, _demanding, _with_another_default, _retyped, _returning_more])
def test_a_function_may_take_more_and_nothing_else(later):
    assert list(breaks(signature(_first), signature(_wider))) == []
    assert list(breaks(signature(_first), signature(later))) != []


def test_a_flag_or_a_choice_that_goes_is_noticed(release):
    later = json.loads(json.dumps(contract.commands()))
    del later["lamina undo"]["-y"], later["lamina note todo"]
    later["lamina ls"]["--layer"]["takes"].remove("facts")
    later["lamina redo"]["argument 1"] = {"required": True}
    assert sorted(breaks(release.contract["commands"], later)) == [
        "lamina ls › --layer no longer takes facts",
        "lamina note todo is gone",
        "lamina redo › argument 1 is newly required",
        "lamina undo › -y is gone",
    ]
