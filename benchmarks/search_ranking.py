"""Ranking, on the LoCoMo conversations written as journal files

A hit is any session that the question names as evidence. Each conversation is a workspace, and then all are one.
fzf gets each line, and the question's words; FTS5 has a row for each file and ranks any of the words by BM25.
"""

import random
import re
import shutil
import sqlite3
import subprocess
from typing import NamedTuple

from benchmarks.search_locomo import DATA, conversations, write_journal
from benchmarks.search_prose import mistyped
from lamina import Project, UserError, open_workspace
from lamina.core.text.tokens import estimate
from lamina.core.text.words import STOP_WORDS

TYPO_SEEDS = (1, 2, 3)
DEPTH = 10


class Journal(NamedTuple):
    project: Project
    questions: list

    @property
    def texts(self):
        paths = sorted((self.project.root / "journal").iterdir())
        return {f"journal/{path.name}": path.read_text(encoding="utf-8") for path in paths}


def _lamina(journal, semantic=False):
    return lambda text: [hit.path for hit in journal.project.search(text, limit=DEPTH, semantic=semantic)]


def _fts5(journal):
    db = sqlite3.connect(":memory:")
    db.execute("CREATE VIRTUAL TABLE files USING fts5(path UNINDEXED, text)")
    db.executemany("INSERT INTO files VALUES (?, ?)", journal.texts.items())
    select = f"SELECT path FROM files WHERE files MATCH ? ORDER BY rank LIMIT {DEPTH}"
    return lambda text: [row[0] for row in db.execute(select, [" OR ".join(f'"{word}"' for word in _words(text))])]


def _fzf(journal):
    lines = "".join(f"{path}\t{line}\n" for path, text in journal.texts.items() for line in text.splitlines())

    def find(text):
        # fzf wants every word, so it is spared the stop words.
        words = " ".join(word for word in _words(text) if word not in STOP_WORDS)
        command = ["fzf", "--delimiter", "\t", "--nth", "2..", "--filter", words]
        found = subprocess.run(command, input=lines, capture_output=True, encoding="utf-8", check=False).stdout
        return list(dict.fromkeys(line.partition("\t")[0] for line in found.splitlines()))

    return find


def _words(text):
    return re.findall(r"\w+", text.lower())


def _scores(journals, finder, seeds=(None,)):
    """hit@1 and hit@5, in percent."""
    first = within_five = asked = 0
    for seed in seeds:
        chance = random.Random(seed)
        for journal in journals:
            find = finder(journal)
            for question in journal.questions:
                paths = find(mistyped(question.text, chance) if seed else question.text)
                first += not question.files.isdisjoint(paths[:1])
                within_five += not question.files.isdisjoint(paths[:5])
                asked += 1
    return 100 * first / asked, 100 * within_five / asked


def _report(label, figures, targets=None):
    def shown(values):
        return " / ".join(f"{value:.1f}" for value in values)

    is_met = targets and all(figure >= target for figure, target in zip(figures, targets, strict=True))
    verdict = f"  target {shown(targets)}: {'met' if is_met else 'MISSED'}" if targets else ""
    print(f"  {label:<52}{shown(figures):>12}{verdict}", flush=True)


def _quoted(journals, semantic=False):
    """The questions with an evidence turn in the context, and those with all of theirs, in percent."""
    verdicts = []
    for journal in journals:
        budget = sum(map(estimate, journal.texts.values())) // 12
        for question in journal.questions:
            text = journal.project.context(budget=budget, about=question.text, semantic=semantic).text
            assert estimate(text) <= budget
            verdicts.append([turn in text for turn in question.turns] or [False])
    return tuple(100 * sum(map(enough, verdicts)) / len(verdicts) for enough in (any, all))


def _journal(root, talks):
    questions = [each for number, talk in enumerate(talks) for each in write_journal(root, talk, f"-{number}")]
    return Journal(open_workspace(root), questions)


def run(scratch):
    if not DATA.exists():
        print("  skipped: the LoCoMo sample is not beside this checkout")
        return
    talks = conversations()
    apart = [_journal(scratch / f"conversation-{number}", [talk]) for number, talk in enumerate(talks)]
    together = [_journal(scratch / "together", talks)]
    print(f"  {len(together[0].questions)} questions on {len(talks)} conversations; hit@1 / hit@5 in percent")
    _report("by keyword", plain := _scores(apart, _lamina), (75, 93.5))
    _report("with typos", _scores(apart, _lamina, TYPO_SEEDS), [figure - 2 for figure in plain])
    _report("in one workspace", _scores(together, _lamina))
    for name, finder in (("plain FTS5", _fts5), *[("fzf --filter", _fzf)] * bool(shutil.which("fzf"))):
        _report(name, _scores(apart, finder))
        _report(f"{name}, with typos", _scores(apart, finder, TYPO_SEEDS[:1]))
        _report(f"{name}, in one workspace", _scores(together, finder))
    one, every = _quoted(apart)
    _report("context --about at a twelfth: an evidence turn", [one], [80])
    _report("the same: every evidence turn", [every])
    try:
        _report("--semantic", _scores(apart, lambda journal: _lamina(journal, True)), (78, 94.5))
    except UserError as error:
        print(f"  --semantic skipped: {error}")
        return
    _report("--semantic, with typos", _scores(apart, lambda journal: _lamina(journal, True), TYPO_SEEDS[:1]))
    _report("--semantic, in one workspace", _scores(together, lambda journal: _lamina(journal, True)))
    _report("context --about --semantic: a turn / every turn", _quoted(apart, True))
