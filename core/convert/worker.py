"""A process that converts one job per line of its input. A file that crashes it takes nothing else along."""

import gc
import json
import os
import signal
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from lamina.core import limits
from lamina.core.convert.converted import Converted, Unconvertible
from lamina.core.messages import tr, use_language

_REPORT_EVERY = 0.5


def convert(path: str, kind: str, part: int, parts: int, advance: Callable[[float], None]) -> Converted:
    """Convert one file, or part of a PDF, with the converter for its kind."""
    if kind == "pdf":
        from lamina.core.convert.pdfs.convert import convert_pdf

        return convert_pdf(path, part, parts, advance)
    if kind == "notebook":
        from lamina.core.convert.notebook import convert_notebook

        return Converted([convert_notebook(Path(path).read_bytes())])
    from lamina.core.convert.markup import convert_html, convert_word

    return Converted([(convert_html if kind == "html" else convert_word)(Path(path).read_bytes())])


def _limit_memory() -> None:
    """Cap this process's memory, where the system allows it and no lower limit is in force."""
    if sys.platform == "win32":
        return
    import resource

    with suppress(OSError, ValueError):
        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft == resource.RLIM_INFINITY or soft > limits.CONVERSION_MEMORY:
            resource.setrlimit(resource.RLIMIT_DATA, (limits.CONVERSION_MEMORY, hard))


def main() -> None:
    """Read jobs from standard input, and answer each with a line of JSON. Before it, numbers tell the share done."""
    _limit_memory()
    use_language(sys.argv[1])  # for the reasons why a file has no text
    gc.set_threshold(50_000)  # a page is thousands of small objects, none of them in a cycle
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides, and ends this process
    replies = os.fdopen(os.dup(1), "w", encoding="utf-8", errors="replace")
    os.dup2(2, 1)  # whatever a library prints must not pass for a reply
    reported = time.monotonic()

    def advance(share: float) -> None:
        nonlocal reported
        if time.monotonic() - reported > _REPORT_EVERY:
            reported = time.monotonic()
            print(share, file=replies, flush=True)

    for line in sys.stdin:
        reply: Converted | str
        try:
            path, kind, part, parts = json.loads(line)
            reply = convert(path, kind, part, parts, advance)
        except Unconvertible as reason:
            reply = str(reason)
        except MemoryError:
            reply = tr(
                "converting it needs over {conversion_memory} of memory",
                conversion_memory=limits.in_megabytes(limits.CONVERSION_MEMORY),
            )
        except RecursionError:
            reply = tr("it is nested too deeply")
        except Exception as error:
            reply = tr("it is broken ({name})", name=type(error).__name__)
        print(json.dumps(reply, ensure_ascii=False), file=replies, flush=True)


if __name__ == "__main__":
    main()
