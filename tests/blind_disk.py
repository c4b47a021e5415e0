"""A stand-in for the usual disk of macOS, which keeps a name's spelling but ignores it when looking the name up.

It works inside this process only, so git still sees the real disk.
"""

import builtins
import io
import os
import unicodedata
from contextlib import suppress

_TAKE_A_PATH = ("stat", "lstat", "open", "listdir", "mkdir", "rmdir", "unlink", "chmod", "utime", "access", "readlink")


def ignore_spelling_under(top, monkeypatch):
    top, listdir = str(top), os.listdir

    def folded(name):
        return unicodedata.normalize("NFD", name).lower()

    def found(path):
        if not isinstance(path, str | os.PathLike) or not os.fspath(path).startswith(top + os.sep):
            return path
        real = top
        for name in os.path.relpath(path, top).split(os.sep):
            with suppress(OSError):  # the call itself reports it
                name = next((each for each in listdir(real) if folded(each) == folded(name)), name)
            real = os.path.join(real, name)
        return real

    def with_one_path(call):
        return lambda path=".", *rest, **options: call(found(path), *rest, **options)

    def with_two_paths(call):
        return lambda source, target, **options: call(found(source), found(target), **options)

    for module, name in (*((os, name) for name in (*_TAKE_A_PATH, "scandir")), (io, "open"), (builtins, "open")):
        monkeypatch.setattr(module, name, with_one_path(getattr(module, name)))
    for name in ("rename", "replace"):
        monkeypatch.setattr(os, name, with_two_paths(getattr(os, name)))
