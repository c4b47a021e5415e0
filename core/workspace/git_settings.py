"""What reading git and running it share: finding the checkout, and overriding its settings."""

import os
from collections.abc import Mapping
from pathlib import Path

RUNS_NOTHING = {"core.fsmonitor": "false", "core.hooksPath": os.devnull, "log.showSignature": "false"}
LIST_FILTERS = ("config", "-z", "--name-only", "--get-regexp", r"^filter\.")


def checkout_top(folder: Path) -> Path | None:
    return next((each for each in (folder, *folder.parents) if os.path.exists(each / ".git")), None)


def without_filters(listed: str | None) -> dict[str, str]:
    """Settings that empty what `LIST_FILTERS` printed. Comparing a file with the index would run its filter."""
    return {key: "false" if key.endswith(".required") else "" for key in (listed or "").split("\0") if key}


def overriding(settings: Mapping[str, str]) -> tuple[list[str], dict[str, str]]:
    """The options and the environment for it. Before 2.31, git would ignore GIT_CONFIG_COUNT without a word."""
    options, environment = [], {}
    for number, (key, value) in enumerate(settings.items()):
        if "=" in key:  # `-c` would cut the key there. A git that lacks this option refuses to run.
            options.append(f"--config-env={key}=LAMINA_GIT_SETTING_{number}")
            environment[f"LAMINA_GIT_SETTING_{number}"] = value
        else:
            options += ["-c", f"{key}={value}"]
    return options, environment
