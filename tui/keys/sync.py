"""The keys of syncing and publishing."""

from lamina.tui.keys import Command, group
from lamina.tui.keys.shared import FILE_BY_FILE, HARMLESS, UNDOING

_LOOKING = (HARMLESS, *FILE_BY_FILE)
SYNC = group(
    "Sync",
    Command("enter,ctrl+s", "apply", "Sync", "Take in what arrives, and send what changed here", in_bar=True),
    Command("m", "merge", "Merge", "Resolve the files that changed on both sides", in_bar=True),
    Command("D", "delete_missing", "Delete them", "Delete the vanished files everywhere, or bring them back", True),
    Command("R", "bring_back", "Restore", "Write the shared versions of the files that git has changed", True),
    Command("P", "personal", "Personal too", "Also carry the auto memory, and your own instincts and lessons", True),
    Command("f", "look", "Fetch", "Ask the remote again", in_bar=True),
    Command("t", "place", "Remote", "Name the git repository to sync with", in_bar=True),
    *UNDOING,
    *_LOOKING,
)
PUBLISH = group(
    "Publish",
    Command("enter,ctrl+s", "apply", "Publish", "Write and commit this in the public repository", in_bar=True),
    Command("t", "place", "Folder", "Name the folder of the public repository", in_bar=True),
    *_LOOKING,
)
