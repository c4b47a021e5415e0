"""Precision and recall of consolidation, on model-labelled cases

Each file of lessons becomes one journal of 30 sessions, and `review` must offer each repeated lesson and nothing else.
A candidate is right only if all of its evidence is one lesson. Each conflict is a stored fact and a `remember`.
The cases under held_out/ were never used for tuning.
"""

import random
from collections import Counter
from datetime import date, timedelta
from pathlib import Path

from lamina.core.checks.compare.paraphrase import Corpus
from lamina.core.errors import UserError
from lamina.core.layers.memory import Memory
from lamina.core.review.candidates.find import find_candidates
from lamina.core.review.remember import Thought, clashes_of
from lamina.core.search.model_files import download_model, needs_download
from lamina.core.workspace.homes import Homes
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.workspace import Workspace

CASES = Path(__file__).with_name("cases")
SESSIONS = 30


def cases(path):
    """Each block's label and lines."""
    blocks = (block.split("\n") for block in path.read_text(encoding="utf-8").strip().split("\n\n"))
    return [(label.split()[0], lines) for label, *lines in blocks]


def score_lessons(folder, blocks):
    chance, sessions, block_of = random.Random(1), [[] for _ in range(SESSIONS)], {}
    for number, (_, lines) in enumerate(blocks):
        for line, session in zip(lines, chance.sample(sessions, len(lines)), strict=True):
            session.append(line)
            block_of[line] = number
    (folder / "journal").mkdir(parents=True)
    for number, lines in enumerate(sessions, 1):
        day = date(2026, 1, 1) + timedelta(number)
        entry = f"# Session {number} - {day}\n\n## Learned\n\n" + "".join(f"- {line}\n" for line in lines)
        (folder / "journal" / f"{day}-session-{number}.md").write_text(entry, encoding="utf-8")
    builder, found = Counter(), set()
    for candidate in find_candidates(Memory(Workspace.at(folder))):
        numbers = {block_of.get(each.text, -1) for each in candidate.evidence}
        is_right = len(numbers) == 1 and blocks[min(numbers)][0] == "same"
        builder["right" if is_right else "wrong"] += 1
        found |= numbers if is_right else set()
    for number, (label, lines) in enumerate(blocks):
        builder["cases" if label == "same" else "near misses"] += 1
        if label == "same" and _words_in_common(lines) > 2:
            builder.update({"close": 1, "close found": number in found})
    return builder


def score_conflicts(folder, blocks):
    builder = Counter()
    (folder / "facts").mkdir(parents=True)
    for label, (stored, new) in blocks:
        (folder / "facts" / "stack.md").write_text(f"# Stack\n\n- {stored}\n", encoding="utf-8")
        clashes = clashes_of(Memory(Workspace.at(folder)), Thought(new, Layer.FACTS))
        builder["near misses" if label == "compatible" else "cases"] += 1
        if any(clash.check == "contradiction" for clash in clashes):
            builder["wrong" if label == "compatible" else "right"] += 1
    return builder


def _words_in_common(lines):
    """How many keywords the loosest line shares with the other two."""
    words = list(map(Corpus(lines).words, range(3)))
    return min(len(words[at] & (words[at - 1] | words[at - 2])) for at in range(3))


def report(label, builder):
    precision, recall = (
        builder["right"] / max(1, builder["right"] + builder["wrong"]),
        builder["right"] / builder["cases"],
    )
    verdicts = [f"{'met' if value >= target else 'MISSED'}" for value, target in ((precision, 0.9), (recall, 0.8))]
    print(
        f"  {label:<32}{builder['cases']:4} cases, {builder['near misses']} near misses: "
        f"precision {precision:.1%} (target 90: {verdicts[0]}), recall {recall:.1%} (target 80: {verdicts[1]})",
        flush=True,
    )
    if builder["close"]:
        share = builder["close found"] / builder["close"]
        print(f"  {'':<32}recall {share:.1%} on the {builder['close']} whose lines each share three keywords or more")


def _switch_the_model_on(scratch):
    settings = Homes.from_environment().config_file
    settings.parent.mkdir(parents=True, exist_ok=True)
    settings.write_text("[search]\nsemantic = true\n")
    if needs_download(workspace := Workspace.at(scratch)):
        download_model(workspace)


def _measure(scratch, kind, score, part, remark=""):
    files = sorted((CASES / part).glob(f"{kind}*.txt"))
    tallies = (score(scratch / f"{part}{remark}" / path.stem, cases(path)) for path in files)
    report(f"{kind}, {part.replace('_', ' ')}{remark}", sum(tallies, Counter()))


def run(scratch):
    for kind, score in (("lessons", score_lessons), ("conflicts", score_conflicts)):
        for part in ("tuning", "held_out"):
            _measure(scratch, kind, score, part)
    try:
        _switch_the_model_on(scratch)
    except UserError as error:
        print(f"  Not measured with the model: {error}")
    else:
        _measure(scratch, "lessons", score_lessons, "held_out", ", semantic")
