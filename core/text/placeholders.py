"""Text that only holds a place: "None yet", "TBD", a dash, or a template's slot."""

from lamina.core.text.regex import regex

_NONE = "none|nothing|keine|nichts|aucune?|rien|ningun[oa]|nada|nenhuma?|nessun[oa]|нет|暂无|无|無|(?:特に)?なし|없음"
_YET = r"(?: (?:yet|currently|so far|for now|at (?:present|this time|the moment)|\(.*\)))?"
_NOTHING = regex(
    rf"(?i)[\W_]*(?:(?:{_NONE}|n/a|tbd|empty){_YET}"
    rf"|no (?:(?:active|current|known|open|pending|next) )?(?:task|issue|blocker|question|step|item)s?{_YET})?[\W_]*"
)
_ONLY_SLOTS = regex(r"(?:[^\w<]*+<[^<>\n:/]++>)++\W*")
_AN_ASIDE = regex(rf"(?i)(?:[*_]?[(\[]|[*_])(?:{_NONE}|no|add)\b[^\n*_()\[\]]{{0,60}}(?:[)\]][*_]?|[*_])\.?")


def is_a_placeholder(text: str) -> bool:
    """True if a paragraph or an item, without its marker, says only that there is nothing here yet."""
    return bool(_NOTHING.fullmatch(text[:100]) or _ONLY_SLOTS.fullmatch(text[:200]) or _AN_ASIDE.fullmatch(text))
