"""Three machines, one bare repository, and random work. LAMINA_SEEDS=20 tries more seeds."""

import os
import random
from collections import Counter

import pytest

from lamina.core.layers.journal.entries import entries
from lamina.core.layers.lessons.reading import raw_lessons
from tests.machines import machine, settle

STEPS = 200
FILES = [f"facts/{name}.md" for name in ("stack", "conventions", "pitfalls")]


class Simulation:
    def __init__(self, remote, seed, now):
        self.random, self.now, self.remote = random.Random(seed), now, remote
        self.machines = [machine(name, remote) for name in ("laptop", "desktop", "server")]
        self.sessions, self.written, self.reworded, self.counts = [], set(), set(), Counter()

    def wrap_up(self, at, mark):
        state = f"## State\n- Amid {mark}\n" if self.random.random() < 0.3 else ""
        draft = f"## Shipped\n- Built {mark}\n## Decisions\n- Chose {mark}\n## Learned\n- Lesson {mark}\n## Next\n- Try {mark}\n"
        at.wrap(draft + state)
        self.sessions.append(mark)

    def add(self, at, mark):
        name = self.random.choice(FILES)
        lines = at.read(name).splitlines(keepends=True) if name in at.names() else ["# Facts\n", "\n"]
        lines.insert(self.random.randint(2, len(lines)), f"- Fact {mark}\n")
        at.write(name, "".join(lines))
        self.written.add(f"Fact {mark}\n")

    def reword(self, at, mark):
        """Any machine may reword any line, so some of these are real conflicts."""
        lines = [(name, line) for name in at.names("facts/*") for line in at.read(name).splitlines(keepends=True)[2:]]
        if listed := [pair for pair in lines if pair[1].strip()]:
            name, line = self.random.choice(listed)
            at.edit(name, line, f"- Fact {mark}\n")
            self.written.add(f"Fact {mark}\n")
            self.reworded.add(line[2:])

    def note(self, at, mark):
        at.run("remember", f"Note {mark}", "--to", "notes", "--sensitivity", self.random.choice(["INTERNAL", "PRIVATE"]), "--keep-both", "--yes")  # fmt: skip
        self.written.add(f"Note {mark}\n")

    def sync(self, at, mark):
        if conflicts := at.sync(code=(0, 1))["conflicts"]:
            assert set(conflicts) <= set(FILES), "only a reworded line is worth a question"
            self.counts["conflicts"] += len(conflicts)
            at.sync("--keep", "both")

    def sync_offline(self, at, mark):
        away = self.remote.root.rename(self.remote.root.with_name("away"))
        at.sync(code=1)
        away.rename(self.remote.root)

    def run(self):
        steps = [self.wrap_up, self.add, self.reword, self.note, self.sync, self.sync_offline]
        for number, step in enumerate(self.random.choices(steps, (28, 14, 14, 6, 35, 3), k=STEPS)):
            self.now.passes(minutes=self.random.randint(1, 90))
            self.counts[step.__name__] += 1
            step(self.random.choice(self.machines), f"m{number:03}x")
        for each in self.machines:
            self.sync(each, "")


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("LAMINA_SEEDS", "1"))))
def test_three_machines_end_with_identical_memory_and_every_entry(remote, now, seed):
    simulation = Simulation(remote, seed, now)

    simulation.run()
    newcomer = machine("new", remote)
    settle(*simulation.machines, newcomer)

    journal = [entry.document.page.text for entry in entries(newcomer.memory)]
    assert [text.partition("- Built ")[2][:5] for text in journal] == simulation.sessions
    assert sorted(lesson.text for lesson in raw_lessons(newcomer.memory)) == [
        f"Lesson {mark}" for mark in simulation.sessions
    ]
    text, status = newcomer.text(), newcomer.read("STATUS.md")
    assert [line for line in simulation.written - simulation.reworded if line not in text] == []
    assert [mark for mark in simulation.sessions if status.count(f"- Try {mark}") != 1] == []
    assert "<<<<<<<" not in text
    twins = len(newcomer.names("journal/*-[b-z].md"))
    assert twins > 0
    print(seed, dict(simulation.counts), "twins", twins, "files", len(newcomer.contents()))
