"""All that the app, the command line and the MCP server use of this feature."""

from lamina.core.projects.allow_ignored import plan_allow
from lamina.core.projects.attach import attach, project_named
from lamina.core.projects.course_folder import has_course_material
from lamina.core.projects.listing import Project, attachable, known_projects
from lamina.core.projects.open import (
    open_project,
    pick_memory_worktree,
    require_pickable_worktree,
    worktrees_to_pick_from,
)
from lamina.core.projects.standing import Standing, standing_of
