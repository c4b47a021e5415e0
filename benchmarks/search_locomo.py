"""The LoCoMo conversations as journals, with their questions. The data is not in this repository."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from lamina.core.text.dates.parse import find_date

DATA = Path(__file__).resolve().parents[2] / "shared" / "data" / "locomo.json"


class Question(NamedTuple):
    text: str
    files: set[str]
    turns: list[str]


def conversations():
    return json.loads(DATA.read_text(encoding="utf-8"))


def write_journal(root, conversation, suffix=""):
    """A file for each session: its date as the heading, and a line for each turn. Returns the questions to ask.

    Those are the ones of categories 1 to 4 that name their evidence; category 5 has no answer on purpose.
    """
    (root / ".lamina").mkdir(parents=True, exist_ok=True)
    (root / "journal").mkdir(exist_ok=True)
    talk, files, turns = conversation["conversation"], {}, {}
    for key, session in talk.items():
        if isinstance(session, list):
            number, when = int(key.rpartition("_")[2]), talk[f"{key}_date_time"]
            lines = {turn["dia_id"]: f"{turn['speaker']}: {' '.join(turn['text'].split())}" for turn in session}
            files[number] = f"journal/{find_date(when)}-session-{number}{suffix}.md"
            (root / files[number]).write_text(f"# {when}\n\n" + "\n".join(lines.values()) + "\n", encoding="utf-8")
            turns |= lines
    questions = []
    for each in conversation["qa"]:
        named = [(int(a), int(b)) for a, b in re.findall(r"D:?(\d+):(\d+)", " ".join(each["evidence"]))]
        if each["category"] < 5 and (own := {files[session] for session, _ in named if session in files}):
            keys = (f"D{session}:{turn}" for session, turn in named)
            questions.append(Question(each["question"], own, [turns[key] for key in keys if key in turns]))
    return questions
