"""Reading a scanned page with Tesseract, if the `ocr` extra and a language's data are installed."""

import os
import sys
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

_LANGUAGES = ("spa", "eng")
_NOT_LANGUAGES = ("osd", "equ", "snum")
_MOST_LANGUAGES = 3
_FOLDERS = (
    "/usr/share/tesseract-ocr/5/tessdata",
    "/usr/share/tesseract-ocr/4.00/tessdata",
    "/usr/share/tesseract/tessdata",
    "/usr/share/tessdata",
    "/usr/local/share/tessdata",
    "/opt/homebrew/share/tessdata",
)
_DOTS_PER_POINT = 200 / 72
_LONGEST_SIDE = 2_600
_LEAST_CONFIDENCE = 55


class Models(NamedTuple):
    """Tesseract's data on this machine."""

    folder: Path
    languages: str
    """As Tesseract names them: `spa+eng`."""


def ocr_models() -> Models | None:
    """Return the data that scans are read with, or None if they cannot be read. Each language slows the reading."""
    if not find_spec("tesserocr"):
        return None
    chosen = os.environ.get("TESSDATA_PREFIX")
    for folder in map(Path, [chosen] if chosen else [f"{sys.prefix}/share/tessdata", *_FOLDERS]):
        names = sorted(path.stem for path in folder.glob("*.traineddata") if path.stem not in _NOT_LANGUAGES)
        if len(names) > _MOST_LANGUAGES:
            names = [name for name in names if name in _LANGUAGES] or names[:_MOST_LANGUAGES]
        if names:
            return Models(folder, "+".join(sorted(names, key=lambda name: name == "eng")))
    return None


def read_scan(page: Any) -> str:
    """Return the text in a picture of a pdfium page. It is empty without OCR, and for what OCR is unsure of."""
    if not (engine := _engine()):
        return ""
    bitmap = page.render(min(_DOTS_PER_POINT, _LONGEST_SIDE / max(page.get_size())), grayscale=True)
    engine.SetImageBytes(bytes(bitmap.buffer), bitmap.width, bitmap.height, bitmap.n_channels, bitmap.stride)
    text: str = engine.GetUTF8Text()
    return text.strip() if engine.MeanTextConf() >= _LEAST_CONFIDENCE else ""


@cache
def _engine() -> Any:
    if not (models := ocr_models()):
        return None
    os.environ["OMP_THREAD_LIMIT"] = "1"  # every core has a worker already
    try:
        import tesserocr

        return tesserocr.PyTessBaseAPI(str(models.folder), models.languages)
    except (ImportError, RuntimeError):
        return None
