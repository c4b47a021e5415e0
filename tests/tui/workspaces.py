"""The three workspaces that every screen must cope with: empty, typical and overfull."""

import json
from datetime import timedelta
from pathlib import Path

from lamina.core import clock
from lamina.core.setup.demo import write_demo
from lamina.core.setup.demo_sessions import write_demo_sessions
from tests.material import pdf
from tests.support import Folder, captured, tagged
from tests.transcripts import Talk, export

# Two cells wide, no cells wide, and several code points to one picture.
WIDE_TEXT = "再帰と呼び出しスタック 🔥 cafe\u0301 👩\u200d💻"
LONG = f"{WIDE_TEXT} a title that goes on well past the right edge of a terminal, however wide it is, " * 2
UNBROKEN = "https://example.org/" + "a_long_path_with_no_space_in_it/" * 12
LONG_NAME = "関数の再帰-a-name-that-is-longer-than-the-narrowest-terminal-is-wide"
SKILL = ".claude/skills/socratic-tutor"


def add_demo_sessions(demo: Folder) -> None:
    write_demo_sessions(demo.workspace)


def empty(parent: Path) -> Folder:
    (root := parent / "kiln").mkdir(parents=True)
    return Folder(root)


def typical(parent: Path) -> Folder:
    demo = Folder(write_demo(parent / "python-course"))
    add_demo_sessions(demo)
    _add_things_to_bring_in(demo, "Week 8", ["Loops and lists", "A holiday"])
    demo.write(f"{SKILL}/references/office.md", "Ask ruiz@example.edu, or call +34 612 345 678.\n")
    return demo


def overfull(parent: Path, rows: int = 40) -> Folder:
    """Every layer is over its budget, every title and path too long, and every list longer than a screen."""
    full = Folder(write_demo(parent / LONG_NAME / LONG_NAME))
    add_demo_sessions(full)
    _swell_the_budgeted_layers(full)
    for number in range(rows):
        _add_a_row_to_each_list(full, number)
    for number in range(min(rows, 200)):
        talk = Talk(full).user(f"{LONG} {number}").claude(f"{UNBROKEN}\n\n{LONG}")
        talk.edit(f"{LONG_NAME}/{LONG_NAME}.py").todos(done=[LONG], waiting=[UNBROKEN])
    record = json.loads(full.read(".lamina/exercise.json"))
    past = [record["archived"][0] | {"title": f"{LONG} {n}", "shelf": f"shelf-{n}"} for n in range(rows)]
    errands = [{"action": "remove", "file": f"{LONG_NAME}-{n}.md", "exercise": LONG} for n in range(rows)]
    full.write(".lamina/exercise.json", json.dumps(record | {"title": LONG, "archived": past, "checklist": errands}))
    full.write(".lamina/inbox/long.md", f"---\nwhy: {LONG}\n---\n{LONG}\n")
    _add_things_to_bring_in(full, LONG_NAME, [f"{LONG} {number}" for number in range(9)])
    return full


def _swell_the_budgeted_layers(full: Folder) -> None:
    table = "| " + " | ".join(["見出し heading"] * 14) + " |\n" + "|---" * 14 + "|\n" + f"| {WIDE_TEXT} " * 14 + "|\n"
    awkward = f"\n## {LONG}\n\n- {UNBROKEN}\n- {LONG * 4}\n\n{table}\n```python\nprint({UNBROKEN!r})\n```\n\n"
    budgets = {"STATUS.md": 700, "CLAUDE.md": 210, "facts/stack.md": 150, f"{SKILL}/SKILL.md": 1_010}
    for name, lines in budgets.items():
        filler = "".join(f"- Warning W{number} means that E{number} follows\n" for number in range(lines))
        full.write(name, full.read(name).replace("\n## ", f"{awkward}\n## ", 1) + f"\n## Codes\n\n{filler}")
    full.write(f"rag/{LONG_NAME}.md", f"# {LONG}\n\n" + f"{LONG}\n\n" * 400)


def _add_a_row_to_each_list(full: Folder, number: int) -> None:
    day, name = clock.today() - timedelta(days=60 + number), f"{LONG_NAME}-{number}"
    full.write(f"journal/{day}-session-{number + 10}.md", f"# {LONG}\n\n## Shipped\n\n- {LONG} {number}\n")
    links = f"[[{LONG_NAME}-0]] [[{LONG_NAME}-{number + 1}]] [[unwritten {name}]]"
    full.write(f"memory/knowledge/{name}.md", tagged("PUBLIC", f"{LONG} {links}", f"{number} {LONG}"))
    full.write(f".claude/learnings/{name}.md", captured(LONG_NAME, (clock.today(), f"Rule {number}: {LONG}")))
    if number < 30:
        full.write(f"{SKILL}/references/office-{number}.md", f"{LONG} ask {'r' * 50}{number}@example.edu {LONG}\n")
        full.write(f".claude/skills/{name}/SKILL.md", f"---\nname: {name}\ndescription: [{LONG}\n---\n# {LONG}\n")
        instinct = f'---\nid: {name}\ntrigger: "when {LONG}"\nconfidence: 0.8\ndomain: {LONG_NAME}\n---\n'
        full.write(f".claude/homunculus/instincts/{name}.md", f"{instinct}## Action\n{LONG} {number}\n")
        full.write(f"course/{name}.txt", f"{LONG}\n")


def _add_things_to_bring_in(folder: Folder, name: str, conversations: list[str]) -> None:
    folder.write(f"course/{name}.pdf", pdf(*["A class joins data with what it can do.\n" * 5] * 3))
    folder.write("course/scan.pdf", pdf(None))
    folder.write("conversations.json", export(*conversations))
