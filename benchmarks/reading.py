"""How well unseen projects are read: the status, the next step in the start text, and the lessons

`python -m benchmarks.reading FOLDER...` takes folders of cloned projects. Beside each `NAME/` is a `NAME.json`, written
before Lamina saw the project: `status` lists the right files, `next` has words of the real next step, and `lessons`
gives each lesson's first and last line, by file. `-v` prints each miss.
"""

import json
import sys
from collections import Counter
from pathlib import Path

from lamina.core.context.for_hook import RecentMemory, start_context
from lamina.core.context.loaded import loaded_by_claude_code
from lamina.core.layers.lessons.reading import listed_lessons
from lamina.core.layers.memory import Memory
from lamina.core.layers.status.current import status_path
from lamina.core.text.markdown import Kind, Markdown
from lamina.core.text.words import fingerprint
from lamina.core.workspace.status_choice import is_in_doubt
from lamina.core.workspace.workspace import Workspace
from lamina.core.wrapup.status import status_update


def _prose_lines(path, first, last):
    """The lines that have words. A YAML header is about its file, and is no part of a lesson."""
    page = Markdown(path.read_text(encoding="utf-8", errors="replace"))
    span = zip(range(first, last + 1), page.lines[first - 1 :], page.kinds[first - 1 :], strict=False)
    return {number for number, line, kind in span if kind is not Kind.HEADER and any(map(str.isalnum, line))}


def measure(root, labels, totals, say):
    memory = Memory(Workspace.at(root))
    used = status_path(memory)
    is_right = memory.workspace.name_of(used) in labels["status"]
    totals.update(projects=1, right=is_right, rival=not used.exists() and not status_update(memory).journal_instead)
    totals.update(asked=is_right or is_in_doubt(memory.discovery.statuses))
    if not is_right:
        say(f"status {root.name}: {labels['status']}", *(f"\n    {each}" for each in memory.discovery.statuses[:4]))
    if labels["next"]:
        text = start_context(RecentMemory(memory.workspace)).text
        has_it = any(step in text or fingerprint(step) in fingerprint(text) for step in labels["next"])
        loaded = "".join(memory.find(name).page.text for name in loaded_by_claude_code(memory) if memory.has(name))
        totals.update(with_a_step=1, step=has_it, known=has_it or any(step in loaded for step in labels["next"]))
        if not has_it:
            say(f"next {root.name}: {labels['next']}")
    listed = [
        (each.document.name, _prose_lines(each.document.path, each.line, each.stop)) for each in listed_lessons(memory)
    ]
    labelled = [(name, _prose_lines(root / name, *span)) for name, spans in labels["lessons"].items() for span in spans]
    # Whole: one listed lesson has all of its lines, and none of another's.
    for name, lines in labelled:
        others = set().union(*(each for file, each in labelled if file == name)) - lines
        is_whole = any(file == name and lines <= each and not each & others for file, each in listed)
        totals.update(lessons=1, whole=is_whole, inside=any(f == name and lines <= each for f, each in listed))
        if not is_whole:
            say(f"lost {root.name}/{name}:{min(lines, default=0)}")
    for name, lines in listed:
        is_one = any(file == name and lines & each for file, each in labelled)
        totals.update(listed=1, wrong=not is_one)
        if not is_one:
            say(f"extra {root.name}/{name}:{min(lines, default=0)}")


def main(arguments):
    totals, say = Counter(), print if "-v" in arguments else lambda *_: None
    for labels in sorted(path for folder in arguments for path in Path(folder).glob("*.json")):
        measure(labels.with_suffix(""), json.loads(labels.read_bytes()), totals, say)
    for title, part, whole in (
        ("the real status is used", "right", "projects"),
        ("or the first open asks", "asked", "projects"),
        ("a rival would be started", "rival", "projects"),
        ("the start text has the next step", "step", "with_a_step"),
        ("or the rules that Claude Code loads have it", "known", "with_a_step"),
        ("lessons found whole", "whole", "lessons"),
        ("or joined with their neighbours", "inside", "lessons"),
        ("listed, but no lesson", "wrong", "listed"),
    ):
        print(f"{title}: {totals[part]} of {totals[whole]} ({totals[part] / max(1, totals[whole]):.0%})")


if __name__ == "__main__":
    main(sys.argv[1:])
