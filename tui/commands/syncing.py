"""The keys of syncing, publishing, merging and committing."""

from lamina.tui.commands import Command, go_on, group
from lamina.tui.commands.shared import DETAILS, FILE_BY_FILE, UNDOING

_LOOKING = (
    Command("exclamation_mark", "harmless", "Not a credential", "Mark the first refused match as harmless", True),
    *FILE_BY_FILE,
)
SYNC = group(
    "Sync",
    Command("enter,ctrl+s", "apply", "Sync", "Take in what arrives, and send what changed here", in_bar=True),
    Command("m", "merge", "Merge", "Settle the files that changed on both sides", in_bar=True),
    Command("D", "delete_missing", "Delete them", "Delete the vanished files everywhere, or bring them back", True),
    Command("R", "bring_back", "Restore", "Write the shared versions of the files that git has changed", True),
    Command("f", "look", "Fetch", "Ask the remote again", in_bar=True),
    Command("r", "place", "Remote", "Name the git repository to sync with", in_bar=True),
    *UNDOING,
    *_LOOKING,
)
PUBLISH = group(
    "Publish",
    Command("enter,ctrl+s", "apply", "Publish", "Write and commit this in the public repository", in_bar=True),
    Command("r", "place", "Folder", "Name the folder of the public repository", in_bar=True),
    *_LOOKING,
)
MERGE = group(
    "Merging",
    go_on("Preview", "See the diff of the merge"),
    Command("1", "keep('theirs')", "First", "Keep the first version: the file's, or this machine's", in_bar=True),
    Command("2", "keep('ours')", "Second", "Keep the second: Lamina's, the remote's or the copy's", in_bar=True),
    Command("b", "keep('both')", "Both", "Keep both versions here", in_bar=True),
    Command("e", "write", "Edit", "Write these lines yourself", in_bar=True),
    *DETAILS,
)
COMMIT_STEP = group(
    "Confirming a wrap-up, where git tracks the memory",
    Command("c", "commit", "Commit", "Switch committing the memory files on or off; it is remembered", in_bar=True),
)

GROUPS = (SYNC, PUBLISH, MERGE, COMMIT_STEP)
