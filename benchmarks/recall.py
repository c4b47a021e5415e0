"""What real prompts recall, against labels that were made beforehand

`python -m benchmarks.recall FOLDER` takes a folder with a clone `NAME/` for each project, and `NAME.json` beside it:
`[{"prompt", "applies": [{"path", "first", "last"}], "related": [the same]}]`. What `applies` clearly bears on the
prompt, and what is `related` would be fair to show. Each prompt is the first of a session that has only the rules.
"""

import json
import os
import sys
import tempfile
from collections import Counter
from contextlib import closing
from pathlib import Path

from lamina.core.layers.memory import Memory
from lamina.core.recall.building import index_of
from lamina.core.recall.choosing import choose
from lamina.core.recall.listing import listing
from lamina.core.workspace.workspace import Workspace


def _is_in(found, places):
    return any(found.name == at["path"] and found.line <= at["last"] and found.stop >= at["first"] for at in places)


def counts_for(root, cases):
    memory, counts = Memory(Workspace.at(root)), Counter()
    listed = listing(memory)
    with closing(index_of(memory)) as index:
        for case in cases:
            chosen, applies = choose(index, case["prompt"]), case["applies"]
            counts["recalled"] += len(chosen)
            counts["relevant"] += sum(_is_in(each, applies + case["related"]) for each in chosen)
            counts["by title"] += sum(not each.is_quoted for each in chosen)
            if not applies:
                counts.update({"none applies": 1, "silent": not chosen})
                continue
            known = [each for each in listed if _is_in(each.recallable, applies)]
            counts.update({"applies": 1, "found": any(_is_in(each, applies) for each in chosen)})
            counts["in the rules" if all(each.is_in_the_rules for each in known) else "indexed"] += bool(known)
    return counts


def _say(label, part, whole, target=""):
    print(f"  {label:<58}{part:4} of {whole:4}  {part / max(1, whole):4.0%}  {target and f'target {target}'}")


def main(folder):
    total = Counter()
    for labels in sorted(folder.glob("*.json")):
        total.update(counts_for(labels.with_suffix(""), json.loads(labels.read_text(encoding="utf-8"))))
    print(f"{total['applies'] + total['none applies']} prompts, {len(list(folder.glob('*.json')))} projects")
    _say("what is recalled is relevant", total["relevant"], total["recalled"], "80%")
    _say("  it was too long, and came as a title", total["by title"], total["recalled"])
    _say("what clearly applies is recalled", total["found"], total["applies"], "70%")
    _say("  where Lamina reads it as a lesson that the rules lack", total["found"], total["indexed"])
    _say("  it is a lesson of the rules, and so is not repeated", total["in the rules"], total["applies"])
    _say("a prompt to which nothing applies gets nothing", total["silent"], total["none applies"], "90%")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update({name: f"{scratch}/{name}" for name in ("HOME", "CLAUDE_CONFIG_DIR", "LAMINA_HOME")})
        main(Path(sys.argv[1]).resolve())
