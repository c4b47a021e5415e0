"""What real prompts recall, against labels that were made beforehand

`python -m benchmarks.recall FOLDER` takes a folder with a clone `NAME/` for each project, and `NAME.json` beside it:
`[{"prompt", "applies": [{"path", "first", "last"}], "related": [the same]}]`. What `applies` clearly bears on the
prompt, and what is `related` would be fair to show. Each prompt is the first of a session that has only the rules.

`-v` prints each prompt with what it recalled and missed. `--against OTHERS` also tries every prompt on each project in
that folder, where nearly nothing should be recalled.
"""

import argparse
import json
import os
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

from lamina.core.layers.memory import Memory
from lamina.core.recall.building import index_of
from lamina.core.recall.choosing import MOST, choose
from lamina.core.recall.listing import listing
from lamina.core.recall.pieces import is_loaded
from lamina.core.recall.ranking import scored
from lamina.core.recall.terms import telling_terms
from lamina.core.workspace.workspace import Workspace


def _is_in(found, places):
    return any(found.name == at["path"] and found.line <= at["last"] and found.stop >= at["first"] for at in places)


def _show(case, chosen, listed):
    print(f"\n{case['prompt'][:200]!r}")
    for each in chosen:
        label = next((name for name in ("applies", "related") if _is_in(each, case[name])), "unlabelled")
        print(f"  recalled, {label}: {each.kind} {each.place} {each.text[:200]!r}")
    for at in case["applies"]:
        if not any(_is_in(each, [at]) for each in chosen):
            is_indexed = any(_is_in(each.recallable, [at]) and not each.is_in_the_rules for each in listed)
            print(f"  missed, {'indexed' if is_indexed else 'not indexed'}: {at['path']}:{at['first']}-{at['last']}")


def counts_for(root, cases, is_verbose):
    memory, counts = Memory(Workspace.at(root)), Counter()
    listed = listing(memory)
    with closing(index_of(memory)) as index:
        for case in cases:
            chosen, applies = choose(index, case["prompt"]), case["applies"]
            if is_verbose:
                _show(case, chosen, listed)
            counts["recalled"] += len(chosen)
            counts["relevant"] += sum(_is_in(each, applies + case["related"]) for each in chosen)
            counts["by title"] += sum(not each.is_quoted for each in chosen)
            if not applies:
                counts.update({"none applies": 1, "silent": not chosen})
                continue
            counts.update({"applies": 1, "found": any(_is_in(each, applies) for each in chosen)})
            counts["among the best"] += any(_is_in(each, applies) for _, each in scored(index, case["prompt"])[:MOST])
            loaded = [at for at in applies if is_loaded(memory, at["path"])]
            counts["in the rules"] += loaded == applies
            texts = [e.recallable.text for e in listed if _is_in(e.recallable, applies) and not e.is_in_the_rules]
            asked = telling_terms(case["prompt"])
            shared = max((len(asked & telling_terms(text)) for text in texts), default=0)
            counts.update({"indexed": bool(texts), "one word": shared > 0, "two words": shared > 1})
    return counts


def alarms_in(root, prompts):
    with closing(index_of(Memory(Workspace.at(root)))) as index:
        return sum(bool(choose(index, prompt)) for prompt in prompts)


def _say(label, part, whole, target=""):
    print(f"  {label:<58}{part:4} of {whole:5}  {part / max(1, whole):6.1%}  {target and f'target {target}'}")


def main(folder, others, is_verbose):
    total, prompts = Counter(), []
    for labels in sorted(folder.glob("*.json")):
        cases = json.loads(labels.read_text(encoding="utf-8"))
        total.update(counts_for(labels.with_suffix(""), cases, is_verbose))
        prompts += [case["prompt"] for case in cases]
    print(f"{total['applies'] + total['none applies']} prompts, {len(list(folder.glob('*.json')))} projects")
    _say("what is recalled is relevant", total["relevant"], total["recalled"], "80%")
    _say("  it was too long, and came as a title", total["by title"], total["recalled"])
    _say("what clearly applies is recalled", total["found"], total["applies"], "70%")
    _say("  it is in the index", total["indexed"], total["applies"])
    _say("  it shares a telling word with the prompt", total["one word"], total["applies"])
    _say("  it shares two, the fewest for a match", total["two words"], total["applies"])
    _say("  it is among the best three matches, however weak", total["among the best"], total["applies"])
    _say("  the client loads it by itself, so it is not repeated", total["in the rules"], total["applies"])
    _say("a prompt to which nothing applies gets nothing", total["silent"], total["none applies"], "90%")
    if roots := others and sorted(others.resolve().glob("*/")):
        alarms = sum(alarms_in(root, prompts) for root in roots)
        _say("a prompt recalls something in an unrelated project", alarms, len(prompts) * len(roots))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--against", type=Path)
    parser.add_argument("-v", "--verbose", action="store_true")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update({name: f"{scratch}/{name}" for name in ("HOME", "CLAUDE_CONFIG_DIR", "LAMINA_HOME")})
        main(given.folder.resolve(), given.against, given.verbose)
