"""The keys of links, notes and the graph."""

from lamina.tui.keys import Command, go_on, group
from lamina.tui.keys.shared import DETAILS, NEXT_TAB, PREVIOUS_TAB, UNDOING

FOLLOW = Command("f,ctrl+k", "follow", "Links", "Follow a link or a backlink of this text; Esc comes back")
LINKS = group("Wherever text is shown", FOLLOW)
NOTES = group(
    "Notes",
    Command("n", "new", "New", "Write a note; on a to-do, the note that it asks for", in_bar=True),
    Command("m", "change", "Change", "Change its text, title, shelf, type or tag", in_bar=True),
    Command("t", "retag", "Tag", "Change how private it is, which decides where it is stored", in_bar=True),
    Command("f2", "rename", "Rename", "Rename it, with the links to it", in_bar=True),
    Command("x", "forget", "Forget", "Delete it, with its text in the indexes", in_bar=True),
    Command("L", "graph", "Graph", "Show it in the graph", in_bar=True),
    Command("slash", "find", "Find", "Go to a note by its title", in_bar=True),
    Command(NEXT_TAB, "tab(1)", "Next list", "Notes, to-dos, the registry of IDs", in_bar=True, short="List"),
    Command(PREVIOUS_TAB, "tab(-1)", "Previous list", "Show the previous list"),
    Command("a", "relate", "Add a link", "Link it to another note, or give it a relation such as depends_on"),
    Command(
        "p", "promote", "All projects", "Copy it to your own rules, which hold in all your projects", name="promote"
    ),
    Command("i", "import", "Import", "Bring in a vector memory store, JSON or SQLite, as notes"),
    Command("I", "index", "Update the index", "List the notes that were written by hand"),
    Command("P", "private_store", "Private store", "Keep restricted notes in this repository, or stop doing so"),
    Command("X", "erase", "Erase history", "Erase a forgotten or SECRET note from the undo history"),
    *DETAILS,
    *UNDOING,
)
NOTE_FORM = group(
    "Writing a note",
    go_on("Preview", "See the diff"),
    Command("tab", "app.focus_next", "Field", "Go to the next field; ← and → change a choice", in_bar=True),
    Command("ctrl+k", "link", "Link", "Choose a note to link to", in_bar=True, over_typing=True),
)
NOTE_IMPORT = group(
    "Importing notes",
    Command("f4", "tag", "Tag", "Choose how private the new notes are", in_bar=True),
    Command("f8", "settle", "Clashes", "Choose what becomes of a record that contradicts the memory", in_bar=True),
)
GRAPH = group(
    "The graph",
    Command("enter,l,right", "walk", "Go to", "Go to the selected note", in_bar=True, name="walk"),
    Command("h,left,backspace", "walk_back", "Step back", "Go back to the one before", in_bar=True),
    Command("n", "write", "Write it", "Write the note that this link asks for", in_bar=True),
    Command(
        "d,tab", "dependents", "What depends", "List all that depends on it, hop by hop; or its neighbours", in_bar=True
    ),
    Command(
        "t",
        "typed",
        "Relations only",
        "Count only typed relations as dependencies, or plain links too",
        in_bar=True,
        name="typed_only",
    ),
    Command("z", "read", "Read", "Open the selected note's file", in_bar=True),
    Command("slash", "find", "Find", "Go to any note by its name", in_bar=True),
    Command("a", "relate", "Add a link", "Link the selected note to another, or give it a relation"),
    Command("E", "export", "Export", "Write memory.jsonl for the MCP memory server", in_bar=True),
    *DETAILS,
    *UNDOING,
)
