"""Tells whether a lesson's own words give grounds to put its rule before every session.

Most lessons are true and rarely needed, so it takes a repeat, or two other signs. The rest are for a model to judge.
"""

from lamina.core.checks.lesson_form import is_a_standing_order
from lamina.core.layers.lessons.model import Lesson
from lamina.core.text.regex import regex
from lamina.core.text.sentences import sentences

_ENOUGH = 2
_CODE = regex(r"`(?!git |gh )[^`]*`")
_AGAIN = regex(
    r"(?i)\b(?:(?:third|fourth|3rd|[4-9]th) time|second time (?:this|I|we)"
    r"|(?:happened|did (?:it|this)|broke it) (?:again|twice)"
    r"|(?:hit|made) (?:it|this)(?: mistake)? (?:again|twice)|re-violated|same mistake (?:again|twice)|keeps happening"
    r"|repeated(?:ly)? (?:the same )?(?:mistake|violat|correct|clarif|ask|remind)\w*|tercera vez)\b"
)
_STEPPED_IN = regex(
    r"(?i)\b(?:user|owner|usuario) (?:\w+ly |me )?(?:had to|corrected|caught|flagged|pointed|objected|rejected|told"
    r"|found|noticed|required|reminded|insisted|complained|corrigi[oó])\b"
    r"|\b(?:prompted|corrected|caught|flagged) by (?:the )?user|\buser[ -]correction"
    r"|^.{0,30}\] correction\b"
)
_A_MISTAKE = regex(r"(?im)^\W*mistake\**:")
# What any task comes to: git, shipping, calling the work done, and leave from its owner.
_ANY_TASK = regex(
    r"(?i)\b(?:commit|push|merge|deploy) (?:directly|to|into|on|without|unless|until)\b"
    r"|\b(?:before|after|without) (?:\w+ )?(?:commit|push|merg|deploy|asking|marking|declaring|claiming)"
    r"|\b(?:feature branch|force[- ]push|git (?:add|commit|push|reset|stash|checkout)|pull request|PRs?\b)"
    r"|\b(?:express|explicit|user'?s?) (?:permission|approval|confirmation)|\bunrequested|\buser (?:\w+ly )?asks\b"
    r"|\b(?:before|after) (?:any|every|each) (?:\w+ ){0,3}(?:change|edit|task|session|feature)\b"
)
_A_LAST_CHECK = regex(r"(?i)\W*(?:(?:run|verify|check) .* )?before (?:\w+ )?(?:commit|push|claiming|marking)")
_CONDITION = regex(r"(?i)\W*(?:when|whenever|if|for|in) [^,]+,")


def weight_of(lesson: Lesson, rule: str) -> int:
    """Count the signs that a lesson's rule belongs before every session, or return 0 if they are not enough."""
    if lesson.document.path.name.lower() in rule.lower():
        return 0  # it is about keeping the lessons
    told, order = " ".join(lesson.text.split()), sentences(_CODE.sub("…", rule))[0]
    has_recurred, is_the_users = bool(_AGAIN.search(told)), bool(_STEPPED_IN.search(told))
    scope = condition[0] if (condition := _CONDITION.match(order)) else order
    bears_on_any_task = bool(_ANY_TASK.search(scope))
    is_a_safeguard = bears_on_any_task and bool(_A_MISTAKE.search(lesson.text) or _A_LAST_CHECK.match(order))
    is_firm = is_a_standing_order(rule) or is_a_safeguard
    weight = 2 * has_recurred + is_the_users + bears_on_any_task + is_firm
    return weight if weight >= _ENOUGH else 0
