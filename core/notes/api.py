"""All that the app, the command line and the MCP server use of this feature."""

from lamina.core.notes.edit import Edit, clashes_of_edit, plan_edit
from lamina.core.notes.find import node_named, note_named
from lamina.core.notes.forget import (
    Erasable,
    draft_name,
    erasable,
    last_path,
    plan_forget,
    prune_vectors,
    with_a_warning_of_erasure,
)
from lamina.core.notes.import_store import plan_import
from lamina.core.notes.private_store import plan_private_store
from lamina.core.notes.store_formats import read_export, read_export_file
from lamina.core.notes.todo import ToDo, plan_index, to_dos
