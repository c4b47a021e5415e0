"""Draw pages from a folder of PDFs, and write each as a picture beside Lamina's text, for a reader to compare.

Every document is drawn from once before any is drawn from again, so that one long manual does not fill the sample.
"""

import argparse
import random
import struct
import zlib
from collections import Counter
from contextlib import suppress
from itertools import zip_longest
from pathlib import Path

import pypdfium2

from lamina.core.convert.converted import Converted
from lamina.core.convert.page_flags import PageFlag
from lamina.core.convert.pdfs.convert import convert_pages

DOTS_PER_POINT = 80 / 72
LONGEST_SIDE = 1_400


def drawn_pages(folder, count, seed):
    chance, documents = random.Random(seed), []
    for path in sorted(folder.rglob("*.pdf")):
        with suppress(pypdfium2.PdfiumError):
            total = len(pypdfium2.PdfDocument(path))
            documents.append([(path, index) for index in chance.sample(range(total), total)])
    chance.shuffle(documents)
    return [page for turn in zip_longest(*documents) for page in turn if page][:count]


def as_png(page):
    def chunk(kind, content):
        return struct.pack(">I", len(content)) + kind + content + struct.pack(">I", zlib.crc32(kind + content))

    scale = min(DOTS_PER_POINT, LONGEST_SIDE / max(page.get_size()))
    bitmap = page.render(scale, force_bitmap_format=pypdfium2.raw.FPDFBitmap_BGR, rev_byteorder=True)
    dots = bytes(bitmap.buffer)
    rows = b"".join(b"\0" + dots[at : at + 3 * bitmap.width] for at in range(0, len(dots), bitmap.stride))
    header = struct.pack(">IIBBBBB", bitmap.width, bitmap.height, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + chunk(b"IDAT", zlib.compress(rows)) + chunk(b"IEND", b"")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("out", type=Path, help="gets NNN.png, NNN.md and sources.txt")
    parser.add_argument("--count", type=int, default=110)
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    given.out.mkdir(parents=True, exist_ok=True)
    reasons, flagged, sources = Counter(), 0, []
    for number, (path, index) in enumerate(drawn_pages(given.folder, given.count, given.seed), 1):
        ((text, why),) = convert_pages(str(path), range(index, index + 1))
        converted = Converted([""] * index + [text], True, [PageFlag(index + 1, reason) for reason in why])
        (given.out / f"{number:03}.md").write_text(converted.text([index + 1]), encoding="utf-8")
        (given.out / f"{number:03}.png").write_bytes(as_png(pypdfium2.PdfDocument(path)[index]))
        sources.append(f"{number:03} {path.name} {index + 1}\n")
        reasons.update(why)
        flagged += bool(why)
    (given.out / "sources.txt").write_text("".join(sources), encoding="utf-8")
    print(f"{flagged} pages flagged and {len(sources) - flagged} not. Reasons: {dict(reasons.most_common())}")


if __name__ == "__main__":
    main()
