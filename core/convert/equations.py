"""Writing a Word file's equations as text on one line."""

import io
import re
import zipfile
from dataclasses import dataclass, field

from lamina.core.convert.exponents import lowered, raised

_BODY = "word/document.xml"
_EQUATION = re.compile(r"<m:oMath\b.*?(?:</m:oMath>|\Z)", re.DOTALL)
_WRAPPER = re.compile(r"<m:oMathParaPr\b[^<]*(?:<m:jc\b[^<]*</m:oMathParaPr>)?|</?m:oMathPara\b[^<>]*>")
_TAG = re.compile(r"<(/?)m:(\w+)([^<>]*)>([^<]*)")
_VALUE = re.compile(r'm:val="([^"]*)"')
_TERM = re.compile(r"[\d.,]+|\w|\([^()]*\)")
_SEPARATORS = {"m": "; ", "mr": ", ", "eqArr": "; "}


@dataclass
class _Element:
    """One element of an equation. Its children are already text."""

    name: str
    children: list[tuple[str, str]] = field(default_factory=list)
    settings: dict[str, str] = field(default_factory=dict)

    def parts(self, name: str) -> list[str]:
        return [text for child, text in self.children if child == name]

    def part(self, name: str) -> str:
        return "".join(self.parts(name))


def with_equations_as_text(content: bytes) -> io.BytesIO:
    """Return a copy of a Word file in which each equation is plain text."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        body = archive.read(_BODY).decode("utf-8", "surrogateescape") if _BODY in archive.namelist() else ""
        if "<m:oMath" not in body:
            return io.BytesIO(content)
        rewritten, copy = _EQUATION.sub(_as_a_run, _WRAPPER.sub("", body)), io.BytesIO()
        with zipfile.ZipFile(copy, "w") as out:
            for name in archive.namelist():
                out.writestr(
                    name, rewritten.encode("utf-8", "surrogateescape") if name == _BODY else archive.read(name)
                )
    return copy


def _as_a_run(equation: re.Match[str]) -> str:
    stack = [_Element("")]
    for ends, name, attributes, text in _TAG.findall(equation[0]):
        if name.endswith("Pr"):  # its settings belong to the element around it
            continue
        if value := _VALUE.search(attributes):
            stack[-1].settings[name] = value[1]
        elif attributes.endswith("/"):
            stack[-1].children.append((name, ""))
        elif not ends:
            stack.append(_Element(name, [("", text)] if name == "t" else []))
        elif stack[-1].name == name:
            element = stack.pop()
            stack[-1].children.append((name, _as_text(element)))
    text = "".join(text for element in stack for _, text in element.children)
    return f'<w:r><w:t xml:space="preserve">{text}</w:t></w:r>'


def _as_text(element: _Element) -> str:
    part, setting = element.part, element.settings.get
    match element.name:
        case "sup":
            return raised(_joined(element))
        case "sub":
            return lowered(_joined(element))
        case "f":
            bar = " choose " if setting("type") == "noBar" else "/"
            return f"({_as_a_term(part('num'))}{bar}{_as_a_term(part('den'))})"
        case "rad":
            return f"{raised(part('deg'))}√({part('e')})"
        case "d":
            return setting("begChr", "(") + setting("sepChr", "|").join(element.parts("e")) + setting("endChr", ")")
        case "nary":
            return f"{setting('chr', '∫')}{part('sub')}{part('sup')} {part('e')}"
        case "acc":
            return _as_a_term(part("e")) + setting("chr", "\u0302")
        case "bar":
            return _as_a_term(part("e")) + ("\u0304" if setting("pos") == "top" else "\u0332")
        case "limLow" | "limUpp":
            return part("e") + (lowered if element.name == "limLow" else raised)(part("lim"))
        case "func":
            return f"{part('fName')} {part('e')}"
        case "m" | "mr" | "eqArr":
            return _SEPARATORS[element.name].join(element.parts("mr") or element.parts("e"))
    return _joined(element)


def _joined(element: _Element) -> str:
    return "".join(text for _, text in element.children)


def _as_a_term(text: str) -> str:
    return text if _TERM.fullmatch(text) else f"({text})"
