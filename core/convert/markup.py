"""Converts HTML and Word files to Markdown."""

import io
import re
import warnings
import zipfile
from typing import Any

from bs4 import BeautifulSoup, Declaration, ProcessingInstruction, Tag
from markdownify import ATX, MarkdownConverter

from lamina.core import limits
from lamina.core.convert.converted import FIGURE, Unconvertible, fenced
from lamina.core.convert.equations import with_equations_as_text
from lamina.core.convert.exponents import lowered, raised
from lamina.core.messages import tr
from lamina.core.text.decoding import decode
from lamina.core.text.zips import ZIP_ERRORS, zip_excess

_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_NOT_CONTENT = ["script", "style", "head", "title", "noscript", "template", "svg", "nav"]
_BLOCKS = ["details", "summary", "header", "footer", "main", "aside", "form", "fieldset", "legend", "figure", "address"]
# HTML lets these go unclosed: the next one ends them.
_ENDED_BY = {
    "p": ("p", "li", "td", "th", "tr"),
    "li": ("li",),
    "td": ("td", "th", "tr"),
    "th": ("td", "th", "tr"),
    "tr": ("tr",),
}
_NUMBERS = {"colspan": "[1-9][0-9]?", "start": "[0-9]{1,9}"}
_SHORT_PAGE = 300
_STARTER = re.compile(r"<form\b|\bTODO\b")
_OPENS_CODE = re.compile(r"(?:\)|\btry|\belse|^(?:for|if|while|class) .*):$|\{$")
_CONTINUES_CODE = re.compile(r"[ \xa0]{2}|\t|\}")
_FIXED_WIDTH = re.compile(r"(?i)mono|courier|consol|menlo|code")
_STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name='Code'] => pre:separator('\\n')
p[style-name='Source Code'] => pre:separator('\\n')
p[style-name='HTML Preformatted'] => pre:separator('\\n')
p[style-name='Preformatted Text'] => pre:separator('\\n')
"""


class _Soup(BeautifulSoup):
    """An HTML parser that closes the tags which HTML lets go unclosed, and limits nesting."""

    def handle_starttag(self, name: str, *arguments: Any, **options: Any) -> Tag | None:
        """Open a tag, first closing any unclosed one that it ends."""
        while self.currentTag is not None and name in _ENDED_BY.get(self.currentTag.name, ()):
            self.handle_endtag(self.currentTag.name)
        if len(self.tagStack) > limits.DOCUMENT_DEPTH:
            raise Unconvertible(
                tr("it is nested over {document_depth} levels deep", document_depth=limits.DOCUMENT_DEPTH)
            )
        return super().handle_starttag(name, *arguments, **options)


class _Converter(MarkdownConverter):
    """markdownify's converter, with Lamina's handling of code, tables, scripts and images."""

    def convert_pre(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """Turn a `<pre>` element into fenced code."""
        for line_break in el.find_all("br"):
            line_break.replace_with("\n")
        classes = " ".join(str(each.get("class")) for each in (el, *el.find_all("code")))
        language = re.search(r"lang(?:uage)?-([\w+#]+)", classes)
        code = el.get_text().replace("\xa0", " ").strip("\r\n")
        return f"\n\n{fenced(code, language[1] if language else '')}\n\n" if code.strip() else ""

    def convert_sup(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return text if el.a else raised(text)  # a link there is a footnote

    def convert_sub(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return lowered(text)

    def convert_td(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return " " + " ".join(text.replace("|", "\\|").split()) + " |" * int(str(el.get("colspan", "1")))

    convert_th = convert_td

    def convert_img(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return (
            f"[{el['alt']}]" if el.get("alt") else "" if el.has_attr("alt") else FIGURE
        )  # an empty one is an ornament


def convert_html(content: bytes) -> str:
    text = decode(content).text
    markdown = _html_to_markdown(text)
    # A page that is mostly program, as in a web course, is worth more as its source.
    is_a_program = not markdown or (len(markdown) < _SHORT_PAGE and _STARTER.search(text))
    return f"{fenced(text, 'html')}\n" if is_a_program else markdown


def convert_word(content: bytes) -> str:
    import mammoth

    if content.startswith(_OLD_OFFICE):
        raise Unconvertible(tr("it is encrypted, or in Word's old format; save it as a plain .docx"))
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if excess := zip_excess(archive.infolist(), len(content), limits.WORD_UNPACKED_BYTES):
                raise Unconvertible(tr("it {excess}", excess=excess))
        result = mammoth.convert_to_html(
            with_equations_as_text(content),
            style_map=_STYLES,
            include_embedded_style_map=False,
            convert_image=mammoth.images.img_element(lambda image: {}),
            transform_document=mammoth.transforms.paragraph(_mark_monospace_as_code),
        )
    except RecursionError:
        raise
    except (OSError, KeyError, *ZIP_ERRORS):
        raise Unconvertible(tr("it is a broken Word file")) from None
    if not (markdown := _html_to_markdown(result.value)).replace(FIGURE, "").strip():
        raise Unconvertible(tr("it has no text"))
    return markdown


def _mark_monospace_as_code(paragraph: Any) -> Any:
    """Give a Word paragraph in a fixed-width font the Code style, which people seldom apply themselves."""
    import mammoth

    runs = mammoth.transforms.get_descendants_of_type(paragraph, mammoth.documents.Run)
    if runs and all(_FIXED_WIDTH.search(run.font or "") for run in runs):
        return paragraph.copy(style_id="Code", style_name="Code")
    return paragraph


def _html_to_markdown(html: str) -> str:
    with warnings.catch_warnings(action="ignore"):
        soup = _Soup(html, "html.parser")
    title = soup.title.get_text(strip=True) if soup.title and not soup.h1 else ""
    for element in soup(_NOT_CONTENT):
        element.decompose()
    for declaration in soup.find_all(string=lambda text: isinstance(text, ProcessingInstruction | Declaration)):
        declaration.extract()
    for element in soup(_BLOCKS):
        element.name = "div"
    for name, number in _NUMBERS.items():  # markdownify gives `int` whatever looks like one, such as `²`
        for element in soup.select(f"[{name}]"):
            if not re.fullmatch(number, str(element[name])):
                del element[name]
    _join_indented_code(soup)
    converter = _Converter(heading_style=ATX, bullets="-", escape_underscores=False, table_infer_header=True)
    body = converter.convert_soup(soup).strip()
    return body and (f"# {title}\n\n" if title else "") + f"{body}\n"


def _join_indented_code(soup: BeautifulSoup) -> None:
    """Turn a paragraph that ends in `:` or `{`, and the indented ones after it, into one code block."""
    for paragraph in soup.find_all("p"):
        if paragraph.decomposed or not _OPENS_CODE.search(paragraph.text):
            continue
        lines = [paragraph.text]
        while (after := paragraph.find_next_sibling()) and after.name == "p" and _CONTINUES_CODE.match(after.text):
            lines.append(after.text)
            after.decompose()
        if len(lines) > 1:
            paragraph.name, paragraph.string = "pre", "\n".join(lines)
