"""The keys of skills."""

from lamina.tui.keys import REVISE, Command, go_on, group
from lamina.tui.keys.shared import DETAILS, HARMLESS, TICKING, UNDOING

SKILL = group(
    "A skill's copies",
    Command("Y", "sync", "Sync", "Copy the skill to Claude Code", in_bar=True),
    Command("p", "pack", "Pack", "Review what will leave, and write the ZIP", in_bar=True),
    Command("f", "fix_names", "Fix names", "Give its files safe names, and update links to them", in_bar=True),
    Command("a", "add", "Add", "Convert files into its references", in_bar=True),
    Command("d", "distil", "Shorten", "Have Claude distil it, or move old topics out", in_bar=True, name="distil"),
    REVISE._replace(in_bar=True),
    Command("n", "new", "New", "Start another skill", in_bar=True),
    Command("s", "switch", "Switch", "Show another skill", in_bar=True),
    Command("e", "edit", "Edit", "Open the selection in $EDITOR, at its line", in_bar=True),
    *UNDOING,
)
DISTIL = group(
    "Shortening a skill",
    go_on("Preview", "See the diff of what is ticked"),
    Command(
        "ctrl+t",
        "copy_prompt",
        "Ask Claude",
        "Copy a request to distil the skill, then paste Claude's answer",
        in_bar=True,
        short="Ask",
    ),
    Command(
        "ctrl+l", "drafter", "Distil for me", "Send that request to your drafter, or else your `claude`", in_bar=True
    ),
    *TICKING,
    *DETAILS,
)
DISTILLED = group(
    "A distilled skill", go_on("Preview", "See the diff, with the changes that are ticked"), *TICKING, *DETAILS
)
FIREWALL = group(
    "The privacy check",
    go_on("Go on", "Go on, once every flag is decided"),
    Command("x", "rule('redact')", "Redact", "Take this value out of the outgoing copy, wherever it is", in_bar=True),
    Command("a", "rule('allow')", "Allow", "Let this personal value go, wherever it is", in_bar=True),
    HARMLESS,
    Command("X", "redact_the_rest", "Redact the rest", "Redact all that is still open", in_bar=True, short="Rest"),
    Command("n", "names", "Names", "Edit your list of names to look for", in_bar=True),
    Command("e", "edit", "Edit", "Open the selection in $EDITOR, at its line", in_bar=True),
    *DETAILS,
)
