"""The review and the doctor on 10,000 memory items, against 1,000

The items are spread over journals, learnings, facts and rules. Their words follow Zipf's law over one vocabulary, and
one in ten repeats an earlier one, reworded or with another number. Each figure is the least processor time of three
fresh processes, with the imports left out. Then `lamina review` runs on 50 MB of real prose as notes, against 5 MB.
"""

import random
import subprocess
import sys
from datetime import date, timedelta
from itertools import accumulate

from benchmarks.measuring import LAMINA, cost_of, report
from benchmarks.search_prose import pages
from benchmarks.search_prose import write_workspace as write_prose

PROGRAM = """
import sys, time
from pathlib import Path
from lamina.core.review.find import find_candidates
from lamina.core.doctor.run import examine
from lamina.core.review.remember import Thought, plan_remember
from lamina.core.layers.memory import Memory
from lamina.core.workspace.workspace import Workspace

work = {"review": find_candidates, "doctor": examine, "remember": lambda memory: plan_remember(memory, Thought("A b"))}
started = time.process_time()
work[sys.argv[2]](Memory(Workspace.at(Path(sys.argv[1]))))
print((time.process_time() - started) * 1000)
"""
FORMS = (
    "Always {} the {} {} before the {} {}",
    "The {} {} {} is {number} for each {} {}",
    "Never {} a {} {} in the {} {}",
    "{} {} needs a {} {} because the {} fails",
)


def items(count):
    chance = random.Random(1)
    syllables = [consonant + vowel for consonant in "bdfgklmprtv" for vowel in "aiou"]
    vocabulary = ["".join(chance.choices(syllables, k=3)) + "k" for _ in range(8_000)]
    weights = list(accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))
    said = []
    for _ in range(count):
        repeats = said and chance.random() < 0.1
        said.append(chance.choice(said[-300:]) if repeats else chance.choices(vocabulary, cum_weights=weights, k=5))
        yield chance.choice(FORMS).format(*said[-1], number=chance.randrange(100))


def write_workspace(folder, count):
    lines = items(count)
    for number in range(count // 40):
        day = date.today() - timedelta(number)
        header = f"---\ncreated: {day}\ncategory: Topic {number}\n---\n\n"
        files = {
            f"journal/{day}-session-1.md": "## Learned\n\n" + "".join(f"- {next(lines)}\n" for _ in range(16)),
            f".claude/learnings/t{number}.md": "\n".join(f"{header}**Rule:** {next(lines)}\n" for _ in range(8)),
            f"facts/f{number}.md": "".join(f"- {next(lines)}\n" for _ in range(12)),
            f".claude/rules/r{number}.md": "".join(f"- {next(lines)}\n" for _ in range(4)),
        }
        for name, text in files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text, encoding="utf-8")
    return folder


def _milliseconds(folder, work):
    return float(subprocess.run([sys.executable, "-c", PROGRAM, folder, work], capture_output=True, check=True).stdout)


def run(scratch):
    folders = [write_workspace(scratch / str(count), count) for count in (10_000, 1_000)]
    for work in ("review", "doctor", "remember"):
        rounds = [[_milliseconds(folder, work) for folder in folders] for _ in range(3)]
        report(work, *map(min, zip(*rounds, strict=True)), "ms", 12)
    prose = pages()
    large, small = (_review_of_notes(scratch / f"notes-{size}", prose, size) for size in (50, 5))
    report("review of 50 MB", large.processor_seconds, small.processor_seconds, "s", 10)
    report("its memory", large.peak_megabytes, small.peak_megabytes, "MB", 10)


def _review_of_notes(folder, prose, megabytes):
    """Three files in five are journal entries, as in `search_speed`, and there are lessons to offer."""
    write_workspace(write_prose(folder, prose, megabytes), 200)
    return cost_of([*LAMINA, "-C", str(folder), "review"])
