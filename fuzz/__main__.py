"""Runs each target in a process of its own, and prints the shortest input for each way that it failed."""

import argparse
import io
import multiprocessing
import os
import sys
import tempfile
import time
import traceback
from contextlib import redirect_stderr
from pathlib import Path

import atheris

from fuzz.mutations import mutated

with redirect_stderr(io.StringIO()), atheris.instrument_imports(include=["lamina"]):  # it names each module
    from fuzz.targets import TARGETS

CORPORA = Path("build/fuzz")
_LONGEST_INPUT = 1_500
_SLOW_SECONDS = 2
_HAS_FINDINGS = 3


def fuzz(name: str, seconds: float) -> None:
    target, corpus = TARGETS[name], CORPORA / name
    corpus.mkdir(parents=True, exist_ok=True)
    os.dup2(os.open(f"{corpus}.log", os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 2)
    for number, seed in enumerate(target.seeds):
        (corpus / f"seed-{number}").write_bytes(seed.encode())
    findings: dict[str, bytes] = {}
    runs, deadline = 0, time.process_time() + seconds

    def try_one(data: bytes) -> None:
        nonlocal runs
        runs, started = runs + 1, time.process_time()
        try:
            target.check(data)
            assert time.process_time() - started < _SLOW_SECONDS, "slow"
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            kind = f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}"
            findings[kind] = min(findings.get(kind, data), data, key=len)
        if started > deadline:
            print(f"{name}: {runs:,} runs, {len(findings)} findings", flush=True)
            for kind, shortest in findings.items():
                print(f"  {kind}: {shortest!r}", flush=True)
            os._exit(_HAS_FINDINGS if findings else 0)  # libFuzzer never returns

    def mutate(data: bytes, longest: int, seed: int) -> bytes:
        return mutated(data, seed)[:longest] if seed % 3 else atheris.Mutate(data, longest)

    options = [f"-max_len={_LONGEST_INPUT}", f"-artifact_prefix={corpus}-", "-timeout=60", "-verbosity=0"]
    atheris.Setup([name, str(corpus), *options], try_one, custom_mutator=mutate)
    atheris.Fuzz()


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m fuzz")
    parser.add_argument("names", nargs="*", metavar="TARGET")
    parser.add_argument("--seconds", type=float, default=30, help="CPU time for each target")
    given = parser.parse_args()
    if unknown := set(given.names) - set(TARGETS):
        parser.error(f"no target is called {min(unknown)}; there are: {', '.join(TARGETS)}")
    failed = False
    for name in given.names or TARGETS:
        with tempfile.TemporaryDirectory() as scratch:
            os.environ |= dict.fromkeys(("HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "LAMINA_HOME"), scratch)
            # Forked, because libFuzzer runs once in a process, and instrumenting the code again is slow.
            child = multiprocessing.get_context("fork").Process(target=fuzz, args=(name, given.seconds))
            child.start()
            child.join()
        if child.exitcode not in (0, _HAS_FINDINGS):
            print(f"{name}: hung or died; see {CORPORA / name}.log")
        failed |= bool(child.exitcode)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
