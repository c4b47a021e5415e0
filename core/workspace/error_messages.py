"""Turns any failure into a message for the user. Lamina's own bugs leave a traceback in a file, not on screen."""

import sys
import traceback
from contextlib import suppress

from lamina.core.errors import UserError, explain
from lamina.core.messages import tr
from lamina.core.workspace.homes import Homes
from lamina.core.workspace.storage import store

ERROR_LOG = "last-error.txt"


def to_user_error(homes: Homes, error: Exception) -> UserError:
    if isinstance(error, UserError):
        return error
    if isinstance(error, OSError):
        return UserError(explain(error))
    if isinstance(error, UnicodeEncodeError) and error.encoding == sys.getfilesystemencoding() != "utf-8":
        return UserError(
            tr("{object} cannot be named in this locale ({encoding}).", object=error.object, encoding=error.encoding),
            hint=tr("Set PYTHONUTF8=1."),
        )
    log = homes.data / ERROR_LOG
    with suppress(OSError):
        store(log, "".join(traceback.format_exception(error)).encode("utf-8", "replace"))
    return UserError(
        tr("Lamina hit a fault of its own ({name}).", name=type(error).__name__),
        hint=tr("The details are in {log}.", log=log),
    )
