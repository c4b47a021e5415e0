"""Worker processes, one to a core. `multiprocessing` would run the caller's script again, and lose all to one crash."""

import json
import subprocess
import sys
import threading
from collections.abc import Generator, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import NamedTuple

import msgspec

from lamina.core import limits
from lamina.core.convert.converted import Converted
from lamina.core.messages import current_language, tr
from lamina.core.pace import usable_cores

_MOST_WORKERS = 8
_HEARTBEAT = 0.1
_REPLY = msgspec.json.Decoder(Converted | str | float)


class Job(NamedTuple):
    """One file, or one part of a PDF, for a worker to convert."""

    path: str
    kind: str
    part: int = 0
    parts: int = 1


Outcome = tuple[Job, Converted | str | float]
"""A text is the reason why it failed. A number is the share of it that is done so far."""


def worker_count() -> int:
    return min(usable_cores(), _MOST_WORKERS)


def run_jobs(jobs: Sequence[Job]) -> Generator[Outcome | None, None, None]:
    """Yield outcomes as they come, and None in between so the caller can give up. Closing this ends the workers."""
    waiting, finished = SimpleQueue[Job](), SimpleQueue[Outcome]()
    for job in jobs:
        waiting.put(job)
    workers = [_Worker(waiting, finished) for _ in range(min(len(jobs), worker_count()))]
    try:
        for worker in workers:
            worker.start()
        left = len(jobs)
        while left:
            try:
                yield (outcome := finished.get(timeout=_HEARTBEAT))
                left -= not isinstance(outcome[1], float)
            except Empty:
                yield None
    finally:
        for worker in workers:
            worker.stop()


def _next_reply(process: subprocess.Popen[bytes]) -> Converted | str | float:
    """Wait for a converter's next line, and kill it if it stays silent for too long."""
    assert process.stdout
    (patience := threading.Timer(limits.CONVERSION_SECONDS, process.kill)).start()
    try:
        reply: Converted | str | float = _REPLY.decode(process.stdout.readline())
    finally:
        patience.cancel()
    return reply


class _Worker(threading.Thread):
    """A thread that feeds jobs to one converter process."""

    def __init__(self, waiting: SimpleQueue[Job], finished: SimpleQueue[Outcome]) -> None:
        super().__init__(daemon=True)
        self._waiting, self._finished = waiting, finished
        self._process: subprocess.Popen[bytes] | None = None
        self._turn, self._is_wanted = threading.Lock(), True

    def run(self) -> None:
        """Convert jobs from the queue until it is empty or the worker is stopped."""
        try:
            with suppress(Empty):
                while self._is_wanted:
                    job = self._waiting.get_nowait()
                    self._finished.put((job, self._convert_in_process(job)))
        finally:
            self._end_process()

    def stop(self) -> None:
        """Kill the converter process, and wait for the thread to end."""
        with self._turn:
            self._is_wanted = False
            if self._process:
                self._process.kill()
        if self.is_alive():
            self.join()

    def _convert_in_process(self, job: Job) -> Converted | str:
        """Send a job to the converter process, and return its result or the reason why it failed."""
        try:
            process = self._running_process()
            assert process.stdin
            process.stdin.write(json.dumps(job).encode() + b"\n")
            process.stdin.flush()
            while isinstance(reply := _next_reply(process), float):
                self._finished.put((job, reply))
        except Exception:  # the caller waits for an outcome, whatever went wrong
            self._end_process()
            return tr(
                "converting it crashed, or took over {conversion_seconds} minutes",
                conversion_seconds=limits.CONVERSION_SECONDS // 60,
            )
        return reply

    def _running_process(self) -> subprocess.Popen[bytes]:
        """Return the converter process, starting it if need be."""
        with self._turn:
            if not self._is_wanted:
                raise InterruptedError
            # -P keeps the current folder, which may be a stranger's project, off the import path.
            command = [sys.executable, "-P", "-m", "lamina.core.convert.worker", current_language()]
            self._process = self._process or subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
            )
            return self._process

    def _end_process(self) -> None:
        with self._turn:
            process, self._process = self._process, None
        if process:
            with suppress(OSError), process:
                process.kill()
