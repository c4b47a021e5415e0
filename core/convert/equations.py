"""Word's equations, which mammoth would drop, written on one line."""

import io
import re
import zipfile

_BODY = "word/document.xml"
_EQUATION = re.compile(r"<m:oMathPara\b.*?(?:</m:oMathPara>|\Z)|<m:oMath\b.*?(?:</m:oMath>|\Z)", re.DOTALL)
_PIECE = re.compile(r"<m:t\b[^>]*>([^<]*)|<(/?)m:(sup|sub|num|den|rad|d)>|<m:chr m:val=\"([^\"<]*)")
_AROUND = {"sup": ("^(", ")"), "sub": ("_(", ")"), "num": ("(", ")/"), "rad": ("√(", ")")}


def with_equations_as_text(content: bytes) -> io.BytesIO:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        body = archive.read(_BODY).decode("utf-8", "surrogateescape") if _BODY in archive.namelist() else ""
        if "<m:oMath" not in body:
            return io.BytesIO(content)
        rewritten, copy = _EQUATION.sub(_as_a_run, body).encode("utf-8", "surrogateescape"), io.BytesIO()
        with zipfile.ZipFile(copy, "w") as out:
            for name in archive.namelist():
                out.writestr(name, rewritten if name == _BODY else archive.read(name))
    return copy


def _as_a_run(equation: re.Match[str]) -> str:
    pieces = _PIECE.findall(equation[0])
    text = "".join(_AROUND.get(part, "()")[bool(ends)] if part else said + sign for said, ends, part, sign in pieces)
    text = re.sub(r"([_^])\((\w+)\)", r"\1\2", text)
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'
