"""Styling a line of Markdown or code. Unlike the stock renderers, this hides nothing that Claude would read."""

from functools import cache
from typing import TYPE_CHECKING

from rich.text import Text

from lamina.core.text.display import printable
from lamina.core.text.regex import regex

if TYPE_CHECKING:
    from pygments.lexer import Lexer

# Underscores are left alone: in these files they are mostly names such as __init__.py.
_SPAN = regex(
    r"(?P<ticks>`{1,3})(?P<code>[^`].{0,400}?)(?P=ticks)"
    r"|\*\*(?P<bold>[^\s*](?:.{0,400}?[^\s*])?)\*\*"
    r"|(?<![\w*/])\*(?P<italic>[^\s*.](?:[^*]{0,200}?[^\s*/])?)\*(?![\w*])"
    r"|~~(?P<strike>[^~]{1,400})~~"
    r"|(?P<tag>\[LEARN[^\]]{0,60}\]|\[\[[^\]]{1,200}\]\])"
    r"|\[(?P<label>[^\[\]]{1,300})\]\((?P<target>[^()\s]{1,500})\)"
    r"|(?P<comment><!--.{0,1000}?-->)"
)
_STYLES = ("bold", "italic", "strike")
_TOKEN_STYLES = (
    ("Comment", "muted"),
    ("Keyword", "secondary"),
    ("String", "success"),
    ("Number", "warning"),
    ("Builtin", "primary"),
    ("Function", "primary"),
)
_LONGEST_CODE_LINE = 400


def inline(source: str) -> Text:
    """Return a line of Markdown as styled text."""
    source = printable(source).expandtabs(4)
    result, position = Text(end=""), 0
    for match in _SPAN.finditer(source):
        result.append(source[position : match.start()])
        position = match.end()
        if match["code"]:
            result.append(match["code"], "code")
        elif match["label"]:
            result.append_text(_inline_with_style(match["label"], "underline"))
            if match["target"] != match["label"].strip("`"):
                result.append(f" ({match['target']})", "muted")
        elif kind := next((kind for kind in _STYLES if match[kind]), None):
            result.append_text(_inline_with_style(match[kind], kind))
        else:
            result.append(match[0], "secondary" if match["tag"] else "muted")
    result.append(source[position:])
    return result


def code(source: str, language: str) -> Text:
    """Return a line of code with its syntax coloured."""
    source = printable(source).expandtabs(4)
    result = Text(source, end="")
    lexer = _lexer_for_language(language.lower()) if language and len(source) < _LONGEST_CODE_LINE else None
    # A token's own `in` asks for a subtype, so it is never true of a name.
    for start, token, value in lexer.get_tokens_unprocessed(source + "\n") if lexer else ():
        if style := next((style for name, style in _TOKEN_STYLES if name in tuple(token)), None):
            result.stylize(style, start, start + len(value))
    return result


def _inline_with_style(source: str, style: str) -> Text:
    inner = inline(source)
    inner.stylize(style)
    return inner


@cache
def _lexer_for_language(language: str) -> "Lexer | None":
    from pygments.lexers import get_all_lexers, get_lexer_by_name

    # Asking for an unknown name would make Pygments search every installed package for plug-ins.
    known = any(language in aliases for _, aliases, _, _ in get_all_lexers(plugins=False))
    return get_lexer_by_name(language) if known else None
