"""What the reader of pasted text makes of each answer in a folder: its kind, where each part goes, and what is dropped.

Usage: python -m benchmarks.pasting FOLDER
"""

import re
import sys
from pathlib import Path
from textwrap import indent

from lamina.core.drafting.answer import answer_in
from lamina.core.errors import UserError
from lamina.core.exercises.api import summary_of
from lamina.core.pasting.places import Extra
from lamina.core.pasting.reading import Kind, read_pasted


def report(path: Path) -> None:
    text = path.read_text("utf-8")
    pasted = read_pasted(text, path.name)
    print(f"kind: {' and '.join(pasted.kinds) or 'nothing known'}{', in a chat' * pasted.is_a_chat}")
    rows = [("title", pasted.title)] if pasted.title else []
    if Kind.SUMMARY in pasted.kinds:
        rows += [(str(part), item) for part, items in summary_of(pasted, path.name).items() for item in items]
    if pasted.kinds != [Kind.SUMMARY]:
        answer = answer_in(pasted)
        rows += [
            (str(line.topic), line.text + f"\n(evidence: {line.quote})" * bool(line.quote)) for line in answer.lines
        ]
        rows += [("verdict", f"{each.id}: {each.outcome} (evidence: {each.quote})") for each in answer.verdicts]
        rows += [("verdict's text", each.text) for each in pasted.placed.get(Extra.VERDICTS, ())]
    rows += [("NO PLACE, shown", f"{each.heading}\n{each.text}".strip()) for each in pasted.strays]
    rows += [("DROPPED", line) for line in pasted.dropped]
    for label, item in rows:
        print(f"  [{label}] {indent(item, ' ' * 6).lstrip()}")
    # Counted apart from the reader, so that what it loses without saying so shows too.
    shown = _words(" ".join(item for _, item in rows))
    for line in text.splitlines():
        if _words(re.sub(r"(?i)evidenc\w+|\[LEARN|^\W*\d+[.)]", "", line)) - shown:
            print(f"  [heading or mark] {line.strip()}")


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.lower()))


def main() -> None:
    for path in sorted(each for each in Path(sys.argv[1]).iterdir() if each.is_file()):
        print(f"\n=== {path.name}")
        try:
            report(path)
        except UserError as error:
            print(f"refused: {error}")


if __name__ == "__main__":
    main()
