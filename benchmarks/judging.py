"""How many planted paraphrases and conflicts a model finds, when it answers Lamina's exact review requests

`python -m benchmarks.judging FOLDER` takes cloned projects, and needs a scratch LAMINA_HOME. Beside a `NAME/` may be a
`NAME.json`, which lists what was planted in it: each `kind`, and some words of the `original` and the `planted` text.
It writes each `NAME.N.request.md`. Once the `NAME.N.answer.md` are there it scores them, and prints every verdict that
was not planted, to be labelled.
"""

import json
import sys
from collections import Counter
from pathlib import Path

from lamina.core.layers.memory import Memory
from lamina.core.review.judging.answer import keep_answers, read_review_answer
from lamina.core.review.judging.record import Kind, judgements
from lamina.core.review.judging.request import requests_for_the_drafter
from lamina.core.text.words import words
from lamina.core.workspace.workspace import Workspace

KINDS = {"repeat": (Kind.REPEAT,), "conflict": (Kind.CONFLICT, Kind.OVERTURNED)}


def _cites(judgement, snippet):
    """True if a cited passage, or the list item or paragraph that it is a sentence of, has these words."""
    said = [each.statement for each in judgement.passages if each.statement]
    texts = [
        each.lesson.text if each.lesson else " ".join(each.document.page.lines[each.start : each.stop]) for each in said
    ]
    return any("".join(words(snippet)) in "".join(words(text)) for text in texts)


def score(root, answers, totals):
    memory, labels = Memory(Workspace.at(root)), Path(f"{root}.json")
    outcome = keep_answers(
        memory, [read_review_answer(path.read_text(encoding="utf-8"), path.name) for path in answers]
    )
    totals.update({"verdicts kept": outcome.kept, "verdicts dropped": len(outcome.dropped)})
    others = judgements(memory)
    for plant in json.loads(labels.read_bytes()) if labels.exists() else ():
        hits = [each for each in others if each.kind in KINDS[plant["kind"]] and _cites(each, plant["planted"])]
        is_found = any(_cites(each, plant["original"]) for each in hits)
        totals.update({f"{plant['kind']}s planted": 1, f"{plant['kind']}s found": is_found})
        others = [each for each in others if not (is_found and each in hits)]
        if not is_found:
            print(f"missed in {root.name}: {plant}")
    for reason in outcome.dropped:
        print(f"dropped in {root.name}: {reason}")
    for each in others:
        print(f"{each.kind} in {root.name}: {each.text}")
        print(*(f"    {p.evidence.path}:{p.evidence.line} {p.text[:300]}" for p in each.passages), sep="\n")


def main(folder):
    totals = Counter()
    for root in sorted(path for path in folder.iterdir() if path.is_dir()):
        if answers := sorted(folder.glob(f"{root.name}.*.answer.md")):
            score(root, answers, totals)
            continue
        requests = requests_for_the_drafter(Memory(Workspace.at(root)))
        totals.update({"requests": len(requests.texts), "passages left": requests.left})
        for number, text in enumerate(requests.texts, 1):
            Path(f"{root}.{number}.request.md").write_text(text, encoding="utf-8")
    print(*(f"{name}: {count}" for name, count in totals.items()), sep="\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
