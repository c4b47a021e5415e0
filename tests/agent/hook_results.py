"""A lesson for Claude to write, and what the hooks leave in a project."""

import json

LEARN = "[LEARN] Build Tools: Run codegen before the tests\nMistake: Tested against stale stubs\nCorrection: Call make gen first"


def learnings(project):
    return "".join(project.read(name) for name in project.names(".claude/learnings/*.md"))


def observations(project):
    return [json.loads(line) for line in (project.workspace.data / "observations.jsonl").read_text().splitlines()]


def setup_findings(project):
    return [each["message"] for each in project.json("doctor", code=(0, 1)) if each["check"] == "setup"]
