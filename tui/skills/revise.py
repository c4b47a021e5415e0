"""Copying a prompt for revising."""

from lamina.core.layers.skill import skill_named
from lamina.core.messages import tr
from lamina.core.skills.api import Revision, revision_of
from lamina.tui.background import in_background
from lamina.tui.services import Services


def copy_revision(services: Services, name: str | None) -> None:
    """Copy the revision prompt of this skill, or of the main one."""

    def write_prompt() -> Revision:
        memory = services.fresh_memory()
        return revision_of(memory, skill_named(memory, name))

    def copy(revision: Revision) -> None:
        advice = tr(
            "Paste it into a chat to revise. Mistakes: {mistakes}. Topics: {topics}.",
            mistakes=revision.mistakes,
            topics=revision.topics,
        )
        services.copy(revision.prompt, lambda copied: services.tell(f"{copied.message}\n{advice}"))

    in_background(services.app, write_prompt, copy)
