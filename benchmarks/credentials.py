"""Credentials: how many are masked whole, and how many false alarms real text raises.

    python -m benchmarks.credentials --cases CASES.jsonl --text FOLDER... [--show]

Each line of a cases file is {"text": ..., "secret": ...}. The folders hold Markdown and Claude Code transcripts that
have no real credential, so every match in them counts as a false alarm.
"""

import argparse
import json
import time
from contextlib import suppress
from pathlib import Path

from lamina.core.privacy.credentials import find_credentials


def is_masked_whole(text, secret):
    start = text.index(secret)
    return any(each.start <= start and start + len(secret) <= each.stop for each in find_credentials(text))


def strings_in(value):
    """What was said, run and shown in a message: all its text but pictures and signatures."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for each in value:
            yield from strings_in(each)
    elif isinstance(value, dict):
        for name, each in value.items():
            if name not in ("type", "id", "tool_use_id", "signature", "source"):
                yield from strings_in(each)


def texts_in(path):
    content = path.read_text(encoding="utf-8", errors="replace")
    if path.suffix != ".jsonl":
        yield content
        return
    for line in content.split("\n"):
        with suppress(ValueError, KeyError, TypeError):
            yield from strings_in(json.loads(line)["message"]["content"])


def report_cases(path, show):
    cases = [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line.strip()]
    missed = [case for case in cases if not is_masked_whole(case["text"], case["secret"])]
    whole = len(cases) - len(missed)
    print(f"{path.name}: {whole} of {len(cases)} masked whole ({whole / len(cases):.1%})")
    for case in missed if show else ():
        print(f"  {case['text']!r}")


def report_text(place, show):
    paths = sorted(path for path in place.rglob("*") if path.suffix in (".md", ".jsonl") and path.is_file())
    texts = [text for path in paths or [place] for text in texts_in(path)]
    megabytes, started = sum(len(text.encode("utf-8", "replace")) for text in texts) / 1e6, time.process_time()
    alarms = [(text, each) for text in texts for each in find_credentials(text)]
    seconds, distinct = time.process_time() - started, {each.fingerprint: (text, each) for text, each in alarms}
    print(
        f"{place.name}: {len(alarms)} alarms ({len(distinct)} distinct) in {megabytes:.1f} MB: "
        f"{len(alarms) / megabytes:.2f} per MB, {seconds / megabytes:.2f} s per MB"
    )
    for text, each in distinct.values() if show else ():
        print(f"  {text[max(0, each.start - 50) : each.start]!r} ⟦{text[each.start : each.stop][:70]}⟧")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cases", type=Path, nargs="+", default=[], help="JSON Lines files of invented credentials")
    parser.add_argument("--text", type=Path, nargs="+", default=[], help="folders or files of real text")
    parser.add_argument("--show", action="store_true", help="print each miss and each false alarm")
    given = parser.parse_args()
    if not given.cases and not given.text:
        parser.error("name --cases, --text or both")
    for path in given.cases:
        report_cases(path, given.show)
    for place in given.text:
        report_text(place, given.show)


if __name__ == "__main__":
    main()
