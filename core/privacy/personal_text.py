"""Recognises text that holds for one person or one machine, and so does not belong in a shared file."""

from lamina.core.messages import tr
from lamina.core.text.regex import regex

_NOT_A_PERSON = r"(?!(?:runner|ubuntu|node|app|user|username|you|me|vagrant|deploy|pi|ec2-user|shared|public)\b)"
_HOME_FOLDER = regex(rf"(?i)(?<![\w.])(?:/(?:Users|home)/|[A-Z]:[\\/]+Users[\\/]+|/mnt/[a-z]/Users/){_NOT_A_PERSON}\w")
_OF_ONE_MACHINE = regex(
    r"(?i)(?<![\w.])/Volumes/\w|(?<![\w~])~/(?!\.)\w|\b[D-Z]:\\\w"
    r"|\b(?:localhost|127\.0\.0\.1):[1-9]|://(?:localhost|127\.0\.0\.1|[\w.-]+\.(?:local|lan|ngrok[\w.-]*))\b(?!\.\w)"
    r"|\b192\.168\.\d+\.\d+(?![\d/])|://10\.\d+\.\d+\.\d+"
    r"|\b(?:on|in) (?:my|this) (?:machine|laptop|mac\w*|pc|computer|desktop|box)\b"
    r"|^\W*(?:my|mi) (?:\w+ ){1,3}(?:is|es|est[aá]) (?:at |en )?`?(?:\w+://|[~/])"
    r"|\bmy (?:local|laptop|machine|sandbox|personal)\b|\ben mi (?:m[aá]quina|port[aá]til|equipo|ordenador|pc)\b"
)
_A_PREFERENCE = regex(
    r"(?i)^\W*(?:personally,? )?I(?:'d|’d| would| really| personally| always| usually)? "
    r"(?:prefer|like|love|hate|dislike|rather|(?:don't|do not) like|want (?:you|claude|answers|replies))\b"
    r"|\bmy (?:personal )?(?:preference|preferred|favou?rite|editor|terminal|shell is|name is|time ?zone is)\b"
    r"|^\W*(?:please )?(?:call|address) me\b|\b(?:answer|reply to|talk to|speak to) me\b"
    r"|^\W*(?:the )?user (?:prefers|likes|dislikes)\b"
    r"|^\W*(?:yo |personalmente,? )?(?:prefiero|(?:no )?me gustan?|odio|ll[aá]mame|h[aá]blame|resp[oó]ndeme)\b"
    r"|\bmi (?:editor|preferencia)\b"
)


def names_one_persons_folder(text: str) -> bool:
    """True if the text has a path in someone's home folder."""
    return bool(_HOME_FOLDER.search(text))


def why_personal(text: str) -> str:
    """Return why a text does not belong in a file that the team shares, or an empty string if it does."""
    if names_one_persons_folder(text) or _OF_ONE_MACHINE.search(text):
        return tr("names a path or address of one machine")
    return tr("is a personal preference") if _A_PREFERENCE.search(text) else ""
