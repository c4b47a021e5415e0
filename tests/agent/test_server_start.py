"""A client that quits at once interrupts the server while it is still loading."""

import subprocess
import sys

import pytest

# pydantic, which the SDK runs as it loads, reports an interrupt as an error of its own in just this way.
_INTERRUPTED_WHILE_LOADING = """
import signal, sys
from lamina.cli.entry import main

class Interrupter:
    def find_spec(self, name, *_):
        if name == "mcp":
            print("interrupted", flush=True)
            try:
                signal.raise_signal(signal.SIGINT)
            except KeyboardInterrupt:
                raise RuntimeError("Error building a validator") from None

sys.meta_path.insert(0, Interrupter())
main()
"""


@pytest.mark.slow
@pytest.mark.parametrize("flags", [[], ["--http", "--port", "0"]])
def test_an_interrupt_while_loading_is_no_crash(tmp_path, home, flags):
    command = [sys.executable, "-c", _INTERRUPTED_WHILE_LOADING, "-C", str(tmp_path), "mcp", *flags]
    ended = subprocess.run(command, input="", capture_output=True, text=True, timeout=120, check=False)
    assert (ended.returncode, ended.stdout, ended.stderr) == (0, "interrupted\n", "")
    assert not (home / "lamina/data/last-error.txt").exists()
