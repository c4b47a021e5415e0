"""HTML and Word files."""

import io
import re
import warnings
import zipfile
from typing import Any

from bs4 import BeautifulSoup, Declaration, ProcessingInstruction, Tag
from markdownify import ATX, MarkdownConverter

from lamina.core.convert.converted import Unconvertible, fenced
from lamina.core.text.decoding import decode

_MAX_UNPACKED = 300_000_000
_OLD_OFFICE = b"\xd0\xcf\x11\xe0"
_NOT_CONTENT = ["script", "style", "head", "title", "noscript", "template", "svg", "nav"]
_FIXED_WIDTH = re.compile(r"(?i)mono|courier|consol|menlo|code")
_STYLES = """
p[style-name='Title'] => h1:fresh
p[style-name='Code'] => pre:separator('\\n')
p[style-name='Source Code'] => pre:separator('\\n')
p[style-name='HTML Preformatted'] => pre:separator('\\n')
p[style-name='Preformatted Text'] => pre:separator('\\n')
"""


class _Converter(MarkdownConverter):
    def convert_pre(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        for line_break in el.find_all("br"):
            line_break.replace_with("\n")
        classes = " ".join(str(each.get("class")) for each in (el, *el.find_all("code")))
        language = re.search(r"lang(?:uage)?-([\w+#]+)", classes)
        code = el.get_text().replace("\xa0", " ").strip("\r\n")
        return f"\n\n{fenced(code, language[1] if language else '')}\n\n" if code.strip() else ""

    def convert_img(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return f"[{el['alt']}]" if el.get("alt") else ""


def convert_html(content: bytes) -> str:
    text = decode(content).text
    markdown = _as_markdown(text)
    # A page that is mostly program, as in a web course, is worth more as its source.
    is_a_program = not markdown or (len(markdown) < 20 and "<script" in text.lower())
    return f"{fenced(text, 'html')}\n" if is_a_program else markdown


def convert_word(content: bytes) -> str:
    import mammoth

    if content.startswith(_OLD_OFFICE):
        raise Unconvertible("it is encrypted, or in Word's old format; save it as a plain .docx")
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(each.file_size for each in archive.infolist()) > _MAX_UNPACKED:
                raise Unconvertible(f"it unpacks to over {_MAX_UNPACKED // 10**6} MB")
        result = mammoth.convert_to_html(
            io.BytesIO(content),
            style_map=_STYLES,
            include_embedded_style_map=False,
            convert_image=mammoth.images.img_element(lambda image: {}),
            transform_document=mammoth.transforms.paragraph(_as_code),
        )
    except (zipfile.BadZipFile, OSError, KeyError, ValueError):
        raise Unconvertible("it is a broken Word file") from None
    if not (markdown := _as_markdown(result.value)):
        raise Unconvertible("it has no text")
    return markdown


def _as_code(paragraph: Any) -> Any:
    """People mark code by its font, or by indenting it with spaces, more often than by a style."""
    import mammoth

    runs = mammoth.transforms.get_descendants_of_type(paragraph, mammoth.documents.Run)
    if runs and all(_FIXED_WIDTH.search(run.font or "") for run in runs):
        return paragraph.copy(style_id="Code", style_name="Code")
    return paragraph


def _as_markdown(html: str) -> str:
    with warnings.catch_warnings(action="ignore"):
        soup = BeautifulSoup(html, "html.parser")
    title = soup.title.get_text(strip=True) if soup.title and not soup.h1 else ""
    for element in soup(_NOT_CONTENT):
        element.decompose()
    for declaration in soup.find_all(string=lambda text: isinstance(text, ProcessingInstruction | Declaration)):
        declaration.extract()
    _keep_indented_paragraphs(soup)
    converter = _Converter(heading_style=ATX, bullets="-", escape_underscores=False, table_infer_header=True)
    body = converter.convert_soup(soup).strip()
    return body and (f"# {title}\n\n" if title else "") + f"{body}\n"


def _keep_indented_paragraphs(soup: BeautifulSoup) -> None:
    """A paragraph that ends in `:` or `{`, with indented ones after it, is code in an ordinary font."""
    for paragraph in soup.find_all("p"):
        if paragraph.decomposed or not re.search(
            r"(?:\)|\btry|\belse|^(?:for|if|while|class) .*):$|\{$", paragraph.text
        ):
            continue
        lines = [paragraph.text]
        while (
            (after := paragraph.find_next_sibling()) and after.name == "p" and re.match(r"[ \xa0]{2}|\t|\}", after.text)
        ):
            lines.append(after.text)
            after.decompose()
        if len(lines) > 1:
            paragraph.name, paragraph.string = "pre", "\n".join(lines)
