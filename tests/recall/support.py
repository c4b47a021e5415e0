"""A project's lessons, and a session that fires the hooks in this process."""

import json

from lamina.core.recall.building import update_index
from tests.transcripts import Talk

THERMOCOUPLE = "Read the thermocouple twice after a controller reset, since its first value is stale."
RELAY = "Debounce the relay driver, or the contactor chatters at the setpoint."
GLAZE = "Sieve celadon glaze through eighty mesh before dipping."
LESSONS = f"# Lessons\n\n- {THERMOCOUPLE}\n- {RELAY}\n- {GLAZE}\n"
ABOUT_THE_THERMOCOUPLE = "why is the thermocouple value stale after a controller reset?"
ABOUT_THE_RELAY = "the contactor chatters at the setpoint, look at the relay driver"
NO_LESSONS_AT_THE_START = "[start]\nlessons = false\nfacts = false\nindex = false\njournal = false\n"


class Session(Talk):
    def __init__(self, project, cwd=None):
        super().__init__(project, cwd)
        self.project = project

    def fire(self, name, **fields):
        """Return what the hook adds to the session."""
        event = {"session_id": self.id, "transcript_path": str(self.path), "cwd": str(self.cwd)}
        output = self.project.run("hook", input=json.dumps(event | {"hook_event_name": name} | fields)).stdout
        added = json.loads(output or "{}").get("hookSpecificOutput", {"hookEventName": name})
        assert added["hookEventName"] == name
        return added.get("additionalContext", "")

    def starts(self, source="startup"):
        return self.fire("SessionStart", source=source)

    def asks(self, prompt, *, prepared=True):
        """`prepared` makes the index here, which is quicker than the hook's own process for it."""
        if prepared:
            update_index(self.project.root)
        added = self.fire("UserPromptSubmit", prompt=prompt)
        assert list(self.project.workspace.data.glob("hook-errors/*")) == []
        return added
