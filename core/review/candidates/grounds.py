"""Tells whether there are grounds to put a lesson's rule before every session.

Most lessons are true and rarely needed, even those that recur or are cited. The rest are for a model to judge.
"""

from lamina.core.layers.lessons.model import Lesson
from lamina.core.text.regex import regex
from lamina.core.text.sentences import sentences

_FIELD = regex(r"(?im)^[ \t*-]*(priority|severity|status)\**:[ *]*(\w+)")
_WEIGHTS = {"critical": 3, "high": 2}
_STILL_OPEN = ("pending", "open")
_CODE = regex(r"`(?!(?:main|master|develop)`)[^`]*`")
# A limit on what the agent may do unasked. Advice on how to do a step, even of every task, is seldom worth a rule.
_A_LIMIT = regex(
    r"(?i)\b(?:never|don['’]t|do not) (?:[\w-]+ ){0,2}(?:force-)?(?:push|merge|deploy)\b"
    r"|\b(?:never|don['’]t|do not) commit (?:directly|to|without|unless|until)\b"
    r"|\b(?:never|don['’]t|do not|nunca)\b.*(?:\bPRs?\b|\bunrequested|`(?:main|master|develop)`)"
    r"|\b(?:before|without) asking|\buser (?:\w+ly )?asks\b"
    r"|\b(?:express|explicit|user'?s?) (?:permission|approval|confirmation)"
)
_CONDITION = regex(r"(?i)\W*(?:when|whenever|if|for|in|(?:before|after)(?! any| every| each)) [^,]+,")


def weight_of(lesson: Lesson, rule: str) -> int:
    """Say how strong the grounds are for a lesson's rule, or return 0 if there are none."""
    fields = {name.lower(): value.lower() for name, value in _FIELD.findall(lesson.text)}
    is_about_keeping_lessons = lesson.document.path.name.lower() in rule.lower()
    if is_about_keeping_lessons or fields.get("status", "open") not in _STILL_OPEN:
        return 0
    marked = fields.get("priority") or fields.get("severity", "")
    if lesson.correction is not None and marked in _WEIGHTS:
        return _WEIGHTS[marked]
    order = sentences(_CODE.sub("…", rule))[0]
    scope = condition[0] if (condition := _CONDITION.match(order)) else order
    return int(bool(_A_LIMIT.search(scope)))
