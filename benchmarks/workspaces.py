"""Workspaces to measure on: the demo, with one layer made heavy."""

import random

from lamina.core.setup.demo import write_demo

_WORDS = [
    "kiln",
    "glaze",
    "cone",
    "relay",
    "sensor",
    "timer",
    "door",
    "vent",
    "shelf",
    "batch",
    "firing",
    "cooling",
    "schedule",
    "reading",
    "drift",
]


def _sentence(chance, words):
    return " ".join(chance.choices(_WORDS, k=words)).capitalize()


def dense_markdown(lines, seed=1):
    """Lists, tables and code fences, with emphasis in every line: what the stock widget is slowest at."""
    chance, text = random.Random(seed), []
    while len(text) < lines:
        text += [f"## Topic {len(text)}", "", f"{_sentence(chance, 14)} **{_sentence(chance, 2)}**.", ""]
        text += [
            f"{'  ' * (n % 2)}- {_sentence(chance, 16)} `{chance.choice(_WORDS)}()` *{_sentence(chance, 2)}*"
            for n in range(8)
        ]
        text += ["", "| Name | Use | Note |", "|---|---|---|"]
        text += [f"| `{chance.choice(_WORDS)}` | {_sentence(chance, 5)} | {_sentence(chance, 12)} |" for _ in range(5)]
        text += [
            "",
            "```python",
            *(f"{chance.choice(_WORDS)} = read('{_sentence(chance, 6)}', {n})" for n in range(4)),
            "```",
            "",
        ]
    return "\n".join(text[:lines]) + "\n"


def with_dense_skill(folder):
    write_demo(folder)
    header = "---\nname: socratic-tutor\ndescription: A dense skill\n---\n# Tutor\n"
    (folder / ".claude/skills/socratic-tutor/SKILL.md").write_text(header + dense_markdown(995))
    return folder


def with_status(folder, size):
    text = dense_markdown(size // 40)[:size].rpartition("\n## ")[0]
    (with_dense_skill(folder) / "STATUS.md").write_text(f"# Status\n\n{text}\n## Next\n\n- The last step\n")
    return folder
