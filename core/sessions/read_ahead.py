"""Has two other processes read a long history's transcripts, while this one uses those before them.

They write nothing. Whatever they fail to read, the caller reads itself, and so meets the error.
"""

import pickle
import subprocess
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue

import msgspec

from lamina.core.sessions.reader import TranscriptReader
from lamina.core.sessions.readers import reader_for
from lamina.core.sessions.sources import SessionFile

# Reading takes under twice as long as indexing, so a third would only wait.
_WORKERS = 2
_BATCH_BYTES = 4_000_000
_BATCHES_AHEAD = 6
# -P keeps the current folder, which may be a stranger's project, off the import path.
_COMMAND = (sys.executable, "-P", "-m", "lamina.core.sessions.reading_worker")


class ReadAhead:
    """Reads transcripts a little before they are taken, which must be in the order given. Call `close` after."""

    def __init__(self, files: Sequence[SessionFile], start: Callable[[SessionFile], TranscriptReader | None]) -> None:
        """`start` gives a file's new reader, or None if the file is not to be read after all."""
        self._start, self._batches = start, _in_batches(files)
        self._batch_of = {file.path: number for number, batch in enumerate(self._batches) for file in batch}
        self._asked = 0
        self._answers: dict[int, Future[dict[str, bytes]]] = {}
        self._threads = ThreadPoolExecutor(_WORKERS)
        self._workers: list[subprocess.Popen[bytes]] = []
        self._idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()
        with suppress(OSError):
            for _ in range(_WORKERS):
                pipe = subprocess.PIPE
                self._workers.append(subprocess.Popen(_COMMAND, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL))
                self._idle.put(self._workers[-1])

    def take(self, path: str) -> TranscriptReader | None:
        """Wait for this transcript's reading, or return None if there will be none."""
        if (number := self._batch_of.get(path)) is None or not self._workers:
            return None
        for batch in self._batches[self._asked : number + _BATCHES_AHEAD]:
            jobs = {file.path: reader for file in batch if (reader := self._start(file))}
            self._answers[self._asked] = self._threads.submit(self._ask_a_worker, jobs)
            self._asked += 1
        packed = self._answers[number].result().pop(path, None)
        return msgspec.msgpack.decode(packed, type=reader_for(Path(path))) if packed else None

    def close(self) -> None:
        """End the workers, whether or not they have finished."""
        for worker in self._workers:
            worker.kill()
        self._threads.shutdown(cancel_futures=True)
        for worker in self._workers:
            with suppress(OSError), worker:
                pass  # which closes its pipes, and waits for it

    def _ask_a_worker(self, jobs: dict[str, TranscriptReader]) -> dict[str, bytes]:
        """Return each path's reader, packed, once it has read the file. A worker that has died returns none."""
        worker = self._idle.get()
        assert worker.stdin and worker.stdout
        try:
            pickle.dump(jobs, worker.stdin)
            worker.stdin.flush()
            return dict(pickle.load(worker.stdout))
        except Exception:  # a broken answer can raise anything
            worker.kill()
            return {}
        finally:
            self._idle.put(worker)


def _in_batches(files: Sequence[SessionFile]) -> list[list[SessionFile]]:
    """Group small files, since handing one over takes longer than reading it."""
    batches: list[list[SessionFile]] = []
    room = 0
    for file in files:
        if room <= 0:
            batches.append([])
            room = _BATCH_BYTES
        batches[-1].append(file)
        room -= file.size
    return batches
