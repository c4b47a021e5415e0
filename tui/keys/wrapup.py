"""The keys of the wrap-up."""

from lamina.tui.keys import Command, go_on, group

WRAP_UP = group(
    "Wrap-up",
    go_on("Next", "Go on to the next step; at the last, apply"),
    Command("ctrl+o", "skip", "Skip", "Leave this step out, and go on", in_bar=True, over_typing=True),
)
JOURNAL_STEP = group(
    "Journal step",
    Command(
        "ctrl+t",
        "copy_prompt",
        "Ask Claude",
        "Copy the request for a chat; pasting its answer fills the form",
        in_bar=True,
        short="Ask",
    ),
    Command(
        "ctrl+l",
        "drafter",
        "Draft for me",
        "Have your drafter, or else your `claude`, write the draft",
        in_bar=True,
        name="drafter",
    ),
    Command(
        "ctrl+f",
        "switch_line",
        "Line on/off",
        "Switch the line under the cursor on or off",
        in_bar=True,
        short="On/off",
        name="on_off",
    ),
    Command("ctrl+g", "open_source", "Source", "Open the exchange or commit that this line came from", in_bar=True),
    Command("tab", "app.focus_next", "Field", "Go to the next field; ↑ and ↓ work too"),
    Command(
        "ctrl+n",
        "adopt",
        "New entry",
        "Switch between a new entry and adding to today's",
        in_bar=True,
    ),
    Command("f5", "start_over", "Start over", "Drop the saved draft, and fill the fields again", in_bar=True),
)
OPEN_ITEMS = group(
    "The status's open items",
    Command("space", "tick", "Tick", "Close the selected item, or keep it open", in_bar=True),
)
CONFIRM_STEP = group(
    "Confirming a wrap-up",
    Command("e", "status_step", "Status", "Edit the new status, or choose its mode or file", in_bar=True),
)
STATUS_STEP = group(
    "Status step",
    Command("e", "edit_status", "Edit", "Change the new status by hand", in_bar=True),
    Command("x", "drop_line", "Drop", "Take the selected item out of the status, into the archive", in_bar=True),
    Command("m", "status_mode", "Mode", "Rewrite the file, add to it, or leave it alone", in_bar=True),
    Command("s", "status_file", "File", "Choose which file is the status", in_bar=True),
)
COMMIT_STEP = group(
    "Confirming a wrap-up, where git tracks the memory",
    Command("space", "commit", "Commit", "Switch committing the memory files on or off; it is remembered", in_bar=True),
)
DRAFTER = group(
    "The drafter",
    Command("enter,ctrl+s", "send", "Send", "Run the drafter on this text", in_bar=True),
    Command("escape", "back", "Cancel", "Stop the drafter, and go back", in_bar=True),
)
