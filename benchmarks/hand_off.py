"""What the next session is told of real sessions, written out for a reader to judge

`python -m benchmarks.hand_off FOLDER` takes a folder of folders, each with one transcript. Beside it go `start.txt`,
which the start hook sends an hour later, and `request.txt`. If a model's `answer.md` is there, `checked.txt` has each
of its lines with what the check found. Lines with an invented quotation, path, hash or number are planted too.
"""

import os
import random
import sys
import tempfile
from collections import Counter
from datetime import timedelta
from pathlib import Path
from unittest.mock import patch

from lamina.core import clock
from lamina.core.context.for_hook import RecentMemory, start_context
from lamina.core.drafting.answer import read_answer
from lamina.core.sessions.library import Library
from lamina.core.sessions.records import parse
from lamina.core.text.dates.parse import parse_moment
from lamina.core.wrapup.api import prefills, request_for, with_answer
from tests.support import Folder


def project_with(transcript, root):
    """An empty repository on the session's branch, with the transcript as if it had been written there."""
    root.mkdir(exist_ok=True)
    project, text = Folder(root), transcript.read_text(errors="replace")
    records = [record for line in text.split("\n") for record in parse(line.encode()) or ()]
    began_in = next(each.cwd for each in records if each.cwd)
    branch = next((each.git_branch for each in reversed(records) if each.git_branch), "HEAD")
    project.git("init", "--quiet")
    project.git("symbolic-ref", "HEAD", f"refs/heads/{branch.replace('HEAD', 'main')}")
    copy = project.workspace.homes.claude_project(root) / transcript.name
    copy.parent.mkdir(parents=True, exist_ok=True)
    copy.write_text(text.replace(began_in, str(root)))
    return project, parse_moment(Library(project.workspace).transcript(copy).summary.ended)


def planted(lines, chance):
    """True lines, each with one thing invented."""
    for line in chance.sample(lines, min(2, len(lines))):
        words = line.quote.split()
        words[len(words) // 2] = chance.choice(["cached", "never", "remote", "schema", "twice"])
        name = "_".join(chance.sample(["state", "hooks", "session", "config", "store", "retry", "paths"], 2))
        yield "quotation", line._replace(quote=" ".join(words))
        yield "path", line._replace(text=f"{line.text} See internal/{name}.go.")
        yield "hash", line._replace(text=f"{line.text} Committed as {chance.getrandbits(28) | 1 << 27:07x}.")
        yield "number", line._replace(text=f"{line.text} It took {int(10 ** chance.uniform(1, 3.5))} tries.")


def write_out(folder, scratch, counts):
    project, ended = project_with(next(folder.glob("*.jsonl")), scratch / f"project-{folder.name}")
    with patch.object(clock, "now", lambda: ended + timedelta(hours=1)):
        (folder / "start.txt").write_text(start_context(RecentMemory(project.workspace)).text)
        memory = project.memory
        (known,) = prefills(memory)
        if not (folder / "answer.md").exists():
            (folder / "request.txt").write_text(request_for(memory, known))
            return
        answer = read_answer((folder / "answer.md").read_text(), "answer.md")
        lines = with_answer(memory, known, answer, "a model").lines
        shown = (f"{at}. [{each.topic}] {each.text}{' (OFF)' * bool(each.doubt)}" for at, each in enumerate(lines, 1))
        (folder / "checked.txt").write_text("\n".join(shown))
        for each in (each for each in lines if each.doubt):
            print(f"  {folder.name}: {each.doubt} “{each.quote}”")
        counts.update({"sessions": 1, "lines": len(lines), "switched off": sum(bool(each.doubt) for each in lines)})
        true_lines = [each for each in lines if each.supported and each.quote]
        for kind, line in planted(true_lines, random.Random(folder.name)):
            is_caught = with_answer(memory, known, answer._replace(lines=[line]), "a model").lines[0].supported is False
            counts.update({f"planted {kind}": 1, f"caught {kind}": is_caught})


if __name__ == "__main__":
    totals = Counter()
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name).resolve()
        os.environ |= {
            variable: str(scratch / variable) for variable in ("HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "LAMINA_HOME")
        }
        for each in sorted(Path(sys.argv[1]).glob("*/")):
            write_out(each, scratch, totals)
    print(dict(sorted(totals.items())))
