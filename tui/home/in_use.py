"""Which of home's commands this project has no use for, judged by what it holds."""

from lamina.core.changes.history import History
from lamina.core.layers.exercise import active_exercise, exercise_record
from lamina.core.layers.inbox import inbox
from lamina.core.layers.journal.entries import entries
from lamina.core.layers.lessons.reading import lessons
from lamina.core.layers.memory import Memory
from lamina.core.layers.skill import skills
from lamina.core.layers.status.current import status_in_use
from lamina.core.publish.destination import remembered_destination
from lamina.core.sessions.sources import list_sources
from lamina.core.sync.state import load_state
from lamina.core.workspace.layer import Layer
from lamina.tui.keys import ONLY_WHERE_USED


def unused_commands(memory: Memory) -> frozenset[str]:
    """Return the actions to leave out of the key bar and help. It reads the disk, so call it in background work."""
    workspace, record, found_skills = memory.workspace, exercise_record(memory), skills(memory)
    exercise, journal, sessions = active_exercise(memory), entries(memory), list_sources(workspace)
    is_a_course = workspace.config.preset == "tutor" or exercise or record.archived
    has_changed = next(History(workspace).entries(), None)
    used_if: dict[tuple[str, ...], object] = {
        ("review",): journal or sessions or inbox(memory)[0] or lessons(memory),
        ("undo", "redo", "history"): has_changed,
        ("journal",): journal,
        ("rebuild",): not journal,
        ("set_up",): not status_in_use(memory),
        ("sessions",): sessions,
        ("instincts",): sessions or memory.files(Layer.INSTINCTS),
        ("notes", "graph"): memory.files(Layer.NOTES),
        ("load", "exercises"): is_a_course,
        ("finish", "clear"): exercise,
        ("restore",): record.archived,
        ("checklist",): record.checklist or record.originals,
        ("skill",): is_a_course or any(not skill.file.outside for skill in found_skills),
        ("switch_skill",): len(found_skills) > 1,
        ("export_agents",): memory.has("AGENTS.md"),
        ("sync",): load_state(workspace).remote,
        ("publish",): remembered_destination(workspace),
    }
    return ONLY_WHERE_USED - {action for actions, is_used in used_if.items() if is_used for action in actions}
