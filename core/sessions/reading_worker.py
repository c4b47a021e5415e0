"""The process that reads transcripts for `read_ahead`, until its input ends."""

import gc
import pickle
import sys
from contextlib import suppress
from pathlib import Path

import msgspec

from lamina.core.sessions.reader import TranscriptReader


def _read(jobs: dict[str, TranscriptReader]) -> dict[str, bytes]:
    packed = {}
    for path, reader in jobs.items():
        with suppress(Exception):  # the caller then reads that file itself
            reader.read_on(Path(path))
            packed[path] = msgspec.msgpack.encode(reader)
    return packed


if __name__ == "__main__":
    gc.freeze()
    with suppress(EOFError), open(sys.stdout.fileno(), "wb") as answers:
        while True:
            pickle.dump(_read(pickle.load(sys.stdin.buffer)), answers)
            answers.flush()
