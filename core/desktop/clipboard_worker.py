"""A process that puts its input on the system's clipboard, and exits with 0 if it can read it back.

With `read`, it prints what is there.

pyperclip's programs write to its terminal, hold its pipes open and may hang, so it gets a process of its own.
"""

import sys

import pyperclip


def _normalise_whitespace(text: str) -> str:
    return text.replace("\r\n", "\n").strip()


if __name__ == "__main__":
    if sys.argv[1:] == ["read"]:
        sys.stdout.buffer.write(pyperclip.paste().encode("utf-8", "replace"))
        sys.exit()
    wanted = sys.stdin.buffer.read().decode()
    pyperclip.copy(wanted)
    # pyperclip ignores its program's exit code, so only reading back proves anything.
    sys.exit(_normalise_whitespace(pyperclip.paste()) != _normalise_whitespace(wanted))
