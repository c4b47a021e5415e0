"""Finding a known file in the sample projects, from queries that are made from it by rule

Each query is made from one file, and is a hit if that file comes first, or in the first five. Other files may have the
same words, so 100 cannot be reached. fzf gets the paths for an abbreviation, and every line for the rest.

Most identifiers are in several files, and only one of those can be first. So they are also counted in other ways.
"""

import random
import re
import shutil
import subprocess
import tarfile
from collections import defaultdict
from pathlib import Path

from benchmarks.search_prose import mistyped
from lamina import open_workspace
from lamina.core.layers.memory import Memory
from lamina.core.text.words import STOP_WORDS
from lamina.core.workspace.workspace import Workspace

SAMPLES = Path(__file__).resolve().parents[2] / "shared" / "data" / "workspaces.tar.xz"
PER_FILE = 2


def _some_words(document, chance):
    lines = [re.findall(r"\b[a-z]{4,}\b", line.lower()) for line in document.page.lines]
    lines = [words for line in lines if len(words := [word for word in line if word not in STOP_WORDS]) >= 6]
    return " ".join(chance.sample(chance.choice(lines), 4)) if lines else ""


def _identifier(document, chance):
    names = sorted(set(re.findall(r"\b(?:[a-z]+(?:[A-Z][a-z]+)+|[a-z]+(?:_[a-z]+)+)\b", document.page.text)))
    return chance.choice(names) if names else ""


def _abbreviation(document, chance):
    name = document.path.parent.name if document.path.stem == "SKILL" else document.path.stem
    words = re.findall(r"[a-z]{3,}", name.lower())[:3]
    cut = [word[: chance.randint(2, 4)] for word in words]
    return "".join(cut if len(words) > 1 else [word[0] + re.sub("[aeiou]", "", word[1:]) for word in words])


KINDS = {
    "four words of a line, in any order": _some_words,
    "the same, mistyped": lambda document, chance: mistyped(_some_words(document, chance), chance),
    "the same, the last one half typed": lambda document, chance: _some_words(document, chance)[:-2],
    "an identifier": _identifier,
    "an abbreviation of its name": _abbreviation,
}


def _fzf(query, lines):
    found = subprocess.run(["fzf", "--filter", query], input=lines, capture_output=True, encoding="utf-8", check=False)
    return list(dict.fromkeys(line.partition("\t")[0] for line in found.stdout.splitlines()))


def _count_identifier(tally, name, source, documents, first):
    having = [each.name for each in documents if re.search(rf"\b{name}\b", each.page.text)]
    tally["the first hit has the identifier"].append(bool(first and re.search(rf"\b{name}\b", first[0].text)))
    tally["expected of any fixed order of the files that have it"].append(1 / len(having))
    if len(having) == 1:
        tally["its file is first, where no other memory file has it"].append(bool(first) and first[0].path == source)


def run(scratch):
    if not SAMPLES.exists():
        print("  skipped: the sample projects are not beside this checkout")
        return
    with tarfile.open(SAMPLES) as tar:
        tar.extractall(scratch, filter="data")
    places, tally = {kind: ([], []) for kind in KINDS}, defaultdict(list)
    for root in sorted(filter(Path.is_dir, (scratch / "workspaces").iterdir())):
        (root / ".lamina").mkdir(exist_ok=True)
        project, documents, chance = open_workspace(root), Memory(Workspace.at(root)).documents(), random.Random(1)
        paths = "".join(f"{document.name}\n" for document in documents)
        lines = "".join(f"{document.name}\t{line}\n" for document in documents for line in document.page.lines)
        for kind, make in KINDS.items():
            for document in documents * PER_FILE:
                if query := make(document, chance):
                    theirs = _fzf(query, paths if make is _abbreviation else lines) if shutil.which("fzf") else []
                    hits = project.search(query)
                    if make is _identifier:
                        _count_identifier(tally, query, document.name, documents, hits[:1])
                    for ranks, found in zip(places[kind], ([hit.path for hit in hits], theirs), strict=True):
                        ranks.append(found.index(document.name) if document.name in found else len(documents) + 5)
    for kind, both in places.items():
        ours, theirs = (
            " / ".join(f"{100 * sum(r < k for r in ranks) / len(ranks):.0f}" for k in (1, 5)) for ranks in both
        )
        beside = f"  fzf --filter {theirs:>8}" * bool(shutil.which("fzf"))
        print(f"  {kind:<40}{len(both[0]):5} queries  {ours:>8}{beside}", flush=True)
    for label, counts in tally.items():
        print(f"  {label:<56}{len(counts):5} identifiers  {100 * sum(counts) / len(counts):.1f}")
