"""All that the app, the command line and the MCP server use of this feature."""

from lamina.core.skills.contents import contents_of
from lamina.core.skills.copy_states import Copies, Copy, copies_of
from lamina.core.skills.create import plan_add_references, plan_new_skill, plan_safe_names
from lamina.core.skills.distil import DistilStep, distil_steps_for, plan_distil, suggested_distil_steps
from lamina.core.skills.install import CopyEdits, EditedThere, plan_sync
from lamina.core.skills.pack import Package
from lamina.core.skills.validate import MOST_FILES, UNSAFE_NAME
