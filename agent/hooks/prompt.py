"""With each prompt: the few lessons that bear on it. Usually there are none, and nothing is printed."""

import json
import os
import sqlite3
from contextlib import closing

from lamina.agent.hooks import cache_folder, event_session_id, event_string, event_transcript_path, is_doctor_check
from lamina.core.recall.choosing import choose
from lamina.core.recall.index import RecallIndex
from lamina.core.recall.ledger import Ledger
from lamina.core.recall.refreshing import usable_index
from lamina.core.recall.wording import message
from lamina.core.sessions.prompts import Said, what_was_said
from lamina.core.workspace.cache_names import RECALL_INDEX
from lamina.core.workspace.connection import Connection

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lamina.agent.hooks import Event


def handle(event: "Event", connection: Connection) -> None:
    """Print what the prompt recalls, for Claude Code to add to it."""
    said, prompt = what_was_said(event_string(event, "prompt"))
    if said is not Said.PROMPT or not (session := event_session_id(event)) or is_doctor_check():
        return
    cache, transcript = cache_folder(connection), event_transcript_path(event)
    if (ledger := Ledger(cache, session)).is_fork and not transcript:
        return  # it is written after the first prompt, and until then anything could be a repeat
    if not ledger.is_complete:
        ledger.take_over(transcript)
        ledger.save()
    if (index := usable_index(connection.root, cache)) is None:
        return
    try:
        with closing(index):
            text = _recall(index, ledger, prompt, event_string(event, "cwd"))
    except sqlite3.DatabaseError:  # damage deep in the file; the next prompt makes it again
        os.unlink(os.path.join(cache, RECALL_INDEX))
        return
    if text:
        output = {"hookEventName": "UserPromptSubmit", "additionalContext": text}
        print(json.dumps({"hookSpecificOutput": output}), flush=True)


def _recall(index: RecallIndex, ledger: Ledger, prompt: str, cwd: str) -> str:
    """Return the text for a prompt, and note it in the session's ledger."""
    # In a subfolder a relative path leads nowhere, and in another worktree to a copy that may be old.
    folder = "" if os.path.realpath(cwd) == index.basis.root else index.basis.root
    chosen = choose(index, prompt, ledger.known, ledger.in_window, ledger.room, folder)
    if text := message(chosen, folder):
        ledger.note_recall(text, [each.key for each in chosen])
        ledger.save()
    return text
