"""Small, well-formed inputs for the fuzzer to start from."""

import json

STATUS = (
    "# Status\n\n## State\n- Fires to cone 6\n  - slowly\n\nNext\n----\n1. [ ] Calibrate\n\n```\n# code\n```\n"
    "<!-- a remark -->\n\n*Last updated: 2026-03-01*\n"
)
JOURNAL = (
    "# Journal\n\n## Session 1 — 2026-03-01\n### Shipped\n- A timer\n\n## 2 March 2026\n**Learned:**\n- Never rush\n"
    "<!-- lamina: written 2026-03-02T20:00:00+00:00 at abc1 for s1 -->\n"
)
LEARNINGS = (
    "---\ncreated: 2026-03-01\ncategory: tests\n---\n\n**Rule:** Use the fake board\n**Correction:** Not a mock\n",
    "# Lessons\n\n[LEARN] Tests: run them first\n- **[LEARN:git]** Rebase\n",
    "# Lessons\n\n## Relays stick when cold (2026-03-01)\nRule: Warm them\n\n## Git\n- Rebase first\n",
)
NOTE = (
    "---\ntitle: 'Glaze'\ntags: [a, b] # two\nmetadata:\n  type: user\nsensitivity: PUBLIC\n---\n\n"
    'depends_on [[Kiln#Cones|the kiln]], `[[no]]` and [a](b%20c.md#d "e") or [f](<g h.md>)\n\n[i]: j.md\n'
)
HEADER = 'title: Glaze stock\ntype: "user"\ncreated: 2026-03-01'
DRAFT = "# Timer\n## Shipped\n- A timer\n### Tests\n- Two\n## Next\n- [x] Order\n- Calibrate\n## Odd\nKept\n"
ANSWER = (
    '## State\n- The timer works\n  Evidence: "the timer now survives"\n\n## Next\n- Flash (evidence: “not yet”)\n'
    '## Odd\nKept\n**Evidence:** "a"\n## Verdicts\n- 3fa9c2e1: done\n  Evidence: "all pass"\n- `0123ABCD`: still open\n'
)
CONFLICT = "a\n<<<<<<< ours\nb\n||||||| base\nc\n=======\nd\n>>>>>>> theirs\ne\n"
SETTINGS = '{\n  "hooks": {"Stop": [1, {"a": "]"}], "x": []},\n  "env": {}\n}\n'
DATES = (
    "Done yesterday, 3 days ago and hace dos semanas; due next Monday",
    "March 3rd, 2026 or 31/12/2026 2026年3月1日",
)
QUERIES = ('kiln "relay sticks" layer:journal since:2w before:2026-03-01 path:*.md', "what did we do last March 2025")
COMMANDS = ("cd docs && X=1 timeout 5 uv run pytest -q | tail 2>&1; cat 'a b.md' *.md <<EOF\n\"c.md\"\nEOF",)
CHAT = "Human: Why?\n\n**Claude:** Because\n```\nUser: not a turn\n```\n> Next\n"
GRAPH = (
    '{"type": "entity", "name": "Kiln", "entityType": "tool", "observations": ["Fires to cone 6"]}\n'
    '{"type": "relation", "from": "Kiln", "to": "Relay", "relationType": "uses"}\n'
)
STORE = '{"memories": [{"content": "Cone 6", "tags": ["a"], "created_at": 1772000000, "metadata": {"title": "Kiln"}}]}'
EXPORT = json.dumps(
    [
        {
            "uuid": "c1",
            "name": "Kiln",
            "chat_messages": [
                {"sender": "human", "text": "Why?", "created_at": "2026-03-01T10:00:00+01:00"},
                {"sender": "assistant", "content": [{"type": "text", "text": "Because"}]},
            ],
        }
    ]
)


def _record(kind: str, content: object, **fields: object) -> str:
    common = {"type": kind, "timestamp": "2026-03-01T10:00:00+01:00", "cwd": "/kiln"}
    return json.dumps(common | {"message": {"content": content, "usage": {"input_tokens": 9}}} | fields) + "\n"


def _call(name: str, output: str = "ok", outcome: object = None, **given: object) -> str:
    result = {"type": "tool_result", "tool_use_id": "t", "content": output, "is_error": "error" in output}
    return (
        _record("user", "No, use uv instead. <system-reminder>x</system-reminder>", uuid="u")
        + _record("assistant", [{"type": "tool_use", "id": "t", "name": name, "input": given}])
        + _record("user", [result], toolUseResult=outcome)
        + _record("assistant", "[LEARN] Tests: run them first")
    )


TRANSCRIPTS = (
    _call("Bash", "[main abc1234] Mend it", command="git commit -m 'Mend it' && cat a.md"),
    _call("Bash", "error: pytest: command not found", command="pytest -q"),
    _call("Edit", file_path="/kiln/a.py"),
    _call("Grep", "a.md:1:sensitivity: PRIVATE", path="docs"),
    _call("TodoWrite", todos=[{"content": "Calibrate", "status": "completed"}]),
    _call("AskUserQuestion", outcome={"answers": {"Which?": "SQLite"}}),
    _call("TaskCreate", "Task #1 created", subject="Order a relay"),
)
PAGE = (
    "BT /F1 11 Tf 60 500 Td (About 10) Tj /F1 7 Tf 4 Ts (6) Tj 0 Ts ET BT /F2 11 Tf 60 480 Td (if  x:) Tj ET\n"
    "60 400 200 40 re 160 400 m 160 440 l 60 420 m 260 420 l S BT /F1 11 Tf 65 425 Td (a) Tj 100 0 Td (b) Tj ET\n"
    "100 300 m 150 380 200 250 300 380 c S 100 200 20 50 re f BT /F3 9 Tf 0 1 -1 0 30 300 Tm (abc) Tj ET\n"
)
EQUATION = (
    '<m:oMath><m:f><m:num><m:r><m:t>1</m:t></m:r></m:num><m:den><m:acc><m:accPr><m:chr m:val="^"/></m:accPr>'
    "<m:e><m:r><m:t>x</m:t></m:r></m:e></m:acc></m:den></m:f></m:oMath>"
)
PASTED = (
    f"You said:\nWrap up\n\nClaude said:\nHere it is!\n\n{ANSWER}\n[LEARN] Tests: run them first\n\nCopy\nRetry\n",
    "# Loops\n\n**Concepts mastered:**\n1. `range` stops early\n   - always\n\nCommon mistakes\n• Off by one\n\n"
    "| Next | Owner |\n|---|---|\n| Calibrate | me |\n\nLet me know if you want more.\n",
)
DISTILLED = (
    "Sure:\n```markdown\nDistilled skill: kiln\n\n## Topic: Glazes (2026-03-01)\n- [L1a2b3, L00fff] Sieve twice\n  $$\n"
    "  x\n  $$\n- **[L12345]**\n- New words\n\nReference 2: Cones\nOpen when: firing\n- [Labcde] (mistake) Too hot\n\n"
    "## Dropped\n- [L99999]\n```\n"
)
REVIEW_ANSWER = (
    'Request: 0123abcd\n\n## Conflicts\n- Two cones are named\n  for one glaze\n  - 3fa9c2e1: "fires to cone 6"\n'
    "  - `89ABCDEF` “cone 10”\n\n**Worth keeping**\n1. Warm the relays\n   3fa9c2e1 'they stick'\n## Repeats\nNone\n"
)
PROJECTS = json.dumps(
    [
        {"uuid": "p1", "name": "Kiln", "prompt_template": "Ask", "docs": [{"filename": "a.md", "content": "Cone 6"}]},
        {"project_memories": {"p1": "Fires"}, "conversations_memory": "A potter", "memory_files": [{"content": "Hi"}]},
    ]
)


def _rollout(kind: str, *payloads: dict[str, object]) -> str:
    lines = [
        ("session_meta", {"id": "a", "cwd": "/kiln", "git": {"branch": "main"}, "source": "cli"}),
        ("event_msg", {"type": "user_message", "message": "Mend it"}),
        *((kind, each) for each in payloads),
        ("event_msg", {"type": "agent_message", "message": "Mended"}),
    ]
    return "".join(
        json.dumps({"timestamp": "2026-03-01T10:00:00Z", "type": name, "payload": each}) + "\n" for name, each in lines
    )


ROLLOUTS = (
    _rollout(
        "response_item",
        {"type": "function_call", "call_id": "c", "name": "exec_command", "arguments": '{"cmd": "cat a.md"}'},
        {"type": "function_call_output", "call_id": "c", "output": "Exit code: 1\nOutput:\nerror"},
    ),
    _rollout(
        "response_item",
        {
            "type": "custom_tool_call",
            "call_id": "c",
            "name": "apply_patch",
            "input": "*** Begin Patch\n*** Add File: a",
        },
        {"type": "custom_tool_call", "call_id": "d", "name": "exec", "input": "run({cmd: 'ls', workdir: `/kiln`})"},
        {"type": "function_call", "call_id": "e", "name": "update_plan", "arguments": '{"plan": [{"step": "Fire"}]}'},
    ),
    _rollout(
        "event_msg",
        {"type": "item_completed", "item": {"type": "CommandExecution", "command": ["sh", "-c", "ls"], "exit_code": 0}},
        {"type": "patch_apply_end", "call_id": "c", "changes": {"a.py": {"type": "update", "move_path": "b.py"}}},
        {"type": "mcp_tool_call_end", "invocation": {"server": "a", "tool": "b"}, "result": {"Ok": {"text": "c"}}},
    ),
    _rollout(
        "event_msg",
        {"type": "task_started", "turn_id": "019cb2a0-0000-7000-8000-000000000000", "model_context_window": 9},
        {"type": "token_count", "info": {"last_token_usage": {"input_tokens": 9}}},
        {"type": "thread_rolled_back", "num_turns": 1},
    ),
)
