"""All that the app, the command line and the MCP server use of this feature."""

from lamina.core.skills.contents import contents_of
from lamina.core.skills.copy_states import Copies, Copy, copies_of
from lamina.core.skills.create import plan_add_references, plan_new_skill, plan_safe_names
from lamina.core.skills.distil import plan_distil
from lamina.core.skills.distil_answer import DistilAnswer, is_distilled, read_distilled
from lamina.core.skills.distil_check import Distilled, Edit, EditKind, check_distilled
from lamina.core.skills.distil_request import distil_request
from lamina.core.skills.install import CopyEdits, EditedThere, plan_sync
from lamina.core.skills.move_out import Movable, movable_parts, plan_moves, suggested_moves
from lamina.core.skills.pack import Package, file_state_label
from lamina.core.skills.revision import Revision, revision_of
from lamina.core.skills.validate import MOST_FILES, UNSAFE_NAME
