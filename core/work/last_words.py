"""Claude's last reply, cut down to one line."""

from lamina.core.drafting.sentences import prose_lines
from lamina.core.text.words import end_of, shorten
from lamina.core.work.ending import Ending


def last_words(ending: Ending, limit: int) -> str:
    """Return the reply's prose, without code and tables. Of a long one that is its first line, and its end."""
    first, _, rest = "\n".join(prose_lines(ending.last_reply)).partition("\n")
    opening = shorten(first, limit // 3) if rest else ""
    return " ".join(f"{opening} {end_of(rest or first, limit - len(opening))}".replace("**", "").split())
