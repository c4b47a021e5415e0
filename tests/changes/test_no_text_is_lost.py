"""Random days of work. Whatever the person wrote stays in some file, unless they took it back themselves."""

import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from lamina.core.changes.conflict import Conflict
from lamina.core.changes.undo import plan_redo, plan_undo
from lamina.core.drafting.answer import read_answer
from lamina.core.errors import UserError
from lamina.core.wrapup.plan import default_wrap_up, plan_wrap_up
from tests.mishaps import no_fsync
from tests.support import Folder

__all__ = ["no_fsync"]
SECTIONS = ("Shipped", "Decisions", "Learned", "Unclear", "Next")
picks = st.integers(0, 50)


class Work(RuleBasedStateMachine):
    """Each piece of text is a made-up word of its own, so that it can be found wherever it is moved."""

    def __init__(self, folder, now, done):
        super().__init__()
        self.project, self.now, self.done = Folder(Path(tempfile.mkdtemp(dir=folder))), now, done
        self.words = 0
        self.typed = set()
        self.brought = {}
        """For each change that is not undone, the words that came with it."""
        self.taken_back = {}
        self.project.write("STATUS.md", f"# Status\n\n## State\n\n- {self.type()}\n\n## Next\n\n- {self.type()}\n")
        self.project.write(".lamina/exercise.json", '{"folder": "rag", "title": "Glazes"}')
        self.project.write("rag/brief.md", f"{self.type()}\n")

    def word(self):
        self.words += 1
        return "zq" + "".join("bcdfghjklm"[int(digit)] + "a" for digit in f"{self.words:03}") + "x"

    def type(self):
        self.typed.add(word := self.word())
        return word

    def text(self):
        return "".join(map(self.project.read, self.project.names())).lower()

    def run(self, kind, *arguments, words=(), input=None):
        before = self.project.state()
        result = self.project.run(*arguments, "--yes", "--json", input=input, code=(0, 1))
        if json.loads(result.stdout)["applied"]:
            self.record(kind, self.project.json("history")[0]["id"], words)
        else:
            assert self.project.state() == before

    def record(self, kind, number, words):
        self.brought[number] = set(words)
        self.done.add(kind)

    def draft(self, sections, finishes):
        words = {section: self.word() for section in sections}
        draft = "".join(f"## {section}\n- {word}\n" for section, word in words.items())
        # Finishing an open item is what makes a rewritten status drop it.
        items = [line for line in self.project.read("STATUS.md").splitlines() if line.startswith("- ")]
        return draft + (f"## Shipped\n{items[finishes % len(items)]}\n" if items else ""), words.values()

    @rule(
        sections=st.lists(st.sampled_from(SECTIONS), min_size=1, unique=True),
        finishes=picks,
        status=st.sampled_from(["rewrite", "add"]),
        clears=st.booleans(),
    )
    def wrap_up(self, sections, finishes, status, clears):
        draft, words = self.draft(sections, finishes)
        self.run("wrap-up", "wrap", "--from", "-", "--status", status, *["--clear"] * clears, words=words, input=draft)
        self.now.passes(hours=15)

    @rule(finishes=picks, place=picks)
    def open_a_wrap_up_and_edit_the_status(self, finishes, place):
        draft, words = self.draft(["Next", "Learned"], finishes)
        memory = self.project.memory
        change_set = plan_wrap_up(memory, default_wrap_up(memory, read_answer(draft, "The draft").draft))
        self.edit("STATUS.md", place)
        try:
            self.record("late wrap-up", self.project.apply(change_set), words)
        except Conflict as conflict:
            self.record("merged wrap-up", self.project.apply(conflict.merged()), words)

    @rule(times=st.integers(1, 3))
    def remember(self, times):
        for _ in range(times):
            word = self.word()
            self.run("lesson", "remember", f"Always {word}", "--category", "clay", "--keep-both", words=[word])

    @rule(pick=picks, layer=st.sampled_from(["facts", "rules"]))
    def promote(self, pick, layer):
        if candidates := self.project.json("review"):
            chosen = candidates[pick % len(candidates)]["id"]
            self.run("promotion", "review", "accept", chosen, "--to", layer, "--keep-both")

    @rule(command=st.sampled_from(["clear", "restore"]))
    def rotate(self, command):
        self.run(command, "exercise", command)

    @rule(pick=picks, place=picks)
    def edit_outside(self, pick, place):
        names = self.project.names("**/*.md")
        self.edit(names[pick % len(names)], place)

    @rule(pick=picks, place=picks, redoes=st.booleans())
    def edit_what_a_change_wrote_and_reverse_it(self, pick, place, redoes):
        for entry in self.project.json("history")[pick % 3 :][:1]:
            for name in entry["paths"]:
                if name.endswith(".md") and (self.project.root / name).exists():
                    self.edit(name, place)
            for plan in (plan_undo, plan_redo)[entry["undone"] : 1 + (redoes or entry["undone"])]:
                self.reverse(plan, entry["id"], merges=True)
                self.no_text_is_lost()

    def edit(self, name, place):
        lines = self.project.read(name).splitlines(keepends=True)
        at = place % (len(lines) + 1)
        if place % 3 == 0 and at < len(lines) and lines[at].startswith("- "):
            lines[at] = f"{lines[at].rstrip()} {self.type()}\n"
        else:
            lines.insert(at, f"- {self.type()}\n")
        self.project.write(name, "".join(lines))

    @rule(pick=st.none() | picks, merges=st.booleans())
    def undo(self, pick, merges):
        number = None if pick is None or not self.brought else sorted(self.brought)[pick % len(self.brought)]
        self.reverse(plan_undo, number, merges)

    @rule(pick=st.none() | picks, merges=st.booleans())
    def redo(self, pick, merges):
        number = None if pick is None or not self.taken_back else sorted(self.taken_back)[pick % len(self.taken_back)]
        self.reverse(plan_redo, number, merges)

    def reverse(self, plan, number, merges):
        kind = "undo" if plan is plan_undo else "redo"
        try:
            change_set = plan(self.project.workspace, number)
        except Conflict as conflict:
            if not merges:
                return
            kind, change_set = f"merged {kind}", conflict.merged()
        except UserError:
            return
        self.done.add(kind)
        source, target = (self.brought, self.taken_back) if change_set.undoing else (self.taken_back, self.brought)
        target[change_set.reverses] = source.pop(self.project.apply(change_set))

    @invariant()
    def no_text_is_lost(self):
        text = self.text()
        assert {word for word in self.typed.union(*self.brought.values()) if word not in text} == set()


@pytest.mark.slow
def test_no_text_is_lost_in_any_order_of_work(tmp_path, now, no_fsync):
    done = set()
    quick = settings(max_examples=15, stateful_step_count=25, phases=[Phase.generate])

    run_state_machine_as_test(lambda: Work(tmp_path.resolve(), now, done), settings=quick)

    assert done >= {"wrap-up", "merged wrap-up", "promotion", "clear", "restore", "undo", "merged undo", "redo"}
