"""Renames a file over another, on every system."""

import os
import sys
import time

_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.4)


def replace_file(source: "str | os.PathLike[str]", target: "str | os.PathLike[str]") -> None:
    """Put one file in another's place. Windows refuses while an editor, a hook or a virus scanner has either open."""
    for pause in _PAUSES if sys.platform == "win32" else ():
        try:
            return os.replace(source, target)
        except PermissionError:
            time.sleep(pause)
    return os.replace(source, target)
