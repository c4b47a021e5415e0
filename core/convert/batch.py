"""Converting many files at once. What was converted before comes from the cache."""

import hashlib
from collections import defaultdict
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path

import msgspec

from lamina.core import limits
from lamina.core.convert.converted import Converted, Unconvertible, convert_plain
from lamina.core.convert.ocr import ocr_models
from lamina.core.convert.page_flags import SCANNED
from lamina.core.convert.pool import Job, run_jobs, worker_count
from lamina.core.errors import cause
from lamina.core.messages import tr
from lamina.core.pace import Progress
from lamina.core.workspace.storage import store

KINDS = {".pdf": "pdf", ".docx": "word", ".doc": "word", ".html": "html", ".htm": "html", ".ipynb": "notebook"}
# Raise it when a converter's output changes.
_EDITION = 8
_SMALLEST_PART = 200_000
_CACHE_SIZE = 200_000_000


def convert_all(
    paths: Sequence[Path], cache: Path, progress: Progress | None
) -> Generator[tuple[Path, Converted | str], None, None]:
    """Yield (path, its text or the reason why it has none) as each is ready. `progress` may raise to cancel."""
    waiting: dict[Path, Path] = {}
    for path in paths:
        if progress:
            progress(0, 1)
        try:
            ready = _convert_without_worker(path, cache, waiting)
        except Unconvertible as reason:
            yield path, str(reason)
        except OSError as error:
            yield path, cause(error)
        else:
            yield from [(path, ready)] if ready else []
    for path, outcome in _convert_in_workers(list(waiting), progress):
        if isinstance(outcome, Converted):
            with suppress(OSError):
                store(waiting[path], msgspec.msgpack.encode((_scans_read_in(outcome), outcome)), durable=False)
        yield path, outcome
    if waiting:
        _trim_cache(cache)


def forget_conversion(path: Path, cache: Path) -> None:
    """Delete a file's converted text from the cache."""
    with suppress(OSError):
        _cache_path_for(path, cache).unlink()


def _cache_path_for(path: Path, cache: Path) -> Path:
    with path.open("rb") as file:
        return cache / f"{hashlib.file_digest(file, 'sha256').hexdigest()}{path.suffix.lower()}-{_EDITION}"


def _scans_read_in(converted: Converted) -> str:
    """Return OCR's languages if a file has scans. Its cached text holds only while they stay the same."""
    models = ocr_models() if any(flag.reason in SCANNED for flag in converted.flags) else None
    return models.languages if models else ""


def _convert_without_worker(path: Path, cache: Path, waiting: dict[Path, Path]) -> Converted | None:
    """Return plain text converted, or a cached result. Otherwise add the file to `waiting` and return None."""
    kind = KINDS.get(path.suffix.lower())
    limit = limits.MATERIAL_BYTES.get(kind or "", limits.MATERIAL_TEXT_BYTES)
    if not path.is_file():
        raise Unconvertible(tr("it is not an ordinary file"))
    if path.stat().st_size > limit:
        raise Unconvertible(tr("it is over {limit}", limit=limits.in_megabytes(limit)))
    if kind is None:
        return Converted([convert_plain(path, path.read_bytes())])
    entry = _cache_path_for(path, cache)
    with suppress(OSError, msgspec.MsgspecError):
        languages, converted = msgspec.msgpack.decode(entry.read_bytes(), type=tuple[str, Converted])
        if languages == _scans_read_in(converted):
            return converted
    waiting[path] = entry
    return None


def _convert_in_workers(paths: list[Path], progress: Progress | None) -> Iterator[tuple[Path, Converted | str]]:
    sizes = {str(path): path.stat().st_size + 1 for path in paths}
    total, done = sum(sizes.values()), dict[Job, float]()
    # A book is shared out by pages, so that no core waits for it.
    share = max(_SMALLEST_PART, total // (worker_count() * 8))
    jobs = []
    for name in sorted(sizes, key=sizes.__getitem__, reverse=True):
        kind = KINDS[Path(name).suffix.lower()]
        parts = max(1, sizes[name] // share) if kind == "pdf" else 1
        jobs += [Job(name, kind, part, parts) for part in range(parts)]
    pieces: dict[str, dict[int, Converted | str]] = defaultdict(dict)
    with closing(run_jobs(jobs)) as outcomes:
        for outcome in outcomes:
            if outcome:
                job, piece = outcome
                done[job] = sizes[job.path] / job.parts * (piece if isinstance(piece, float) else 1)
                if not isinstance(piece, float):
                    pieces[job.path][job.part] = piece
                if len(pieces[job.path]) == job.parts:
                    yield Path(job.path), _join_parts([piece for _, piece in sorted(pieces.pop(job.path).items())])
            if progress:
                progress(round(sum(done.values())), total)


def _join_parts(pieces: list[Converted | str]) -> Converted | str:
    """Join the converted parts of one file, or return the reason why it has no text."""
    good = [piece for piece in pieces if isinstance(piece, Converted)]
    if len(good) < len(pieces):
        return next(piece for piece in pieces if isinstance(piece, str))
    pages, flags = [page for each in good for page in each.pages], [flag for each in good for flag in each.flags]
    return Converted(pages, good[0].is_paged, flags) if flags or any(pages) else tr("it has no text")


def _trim_cache(cache: Path) -> None:
    with suppress(OSError):
        kept = 0
        for status, path in sorted(((p.stat(), p) for p in cache.glob("[!.]*")), key=lambda each: -each[0].st_mtime):
            if (kept := kept + status.st_size) > _CACHE_SIZE:
                path.unlink()
