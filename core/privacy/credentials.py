"""Finding and masking credentials: a table of patterns, each behind a cheap literal test."""

import re
from collections.abc import Collection, Iterator
from typing import NamedTuple

from lamina.core.text.regex import regex

MASK = "[masked]"
MASKING = 2
"""Raise this when more is found than before. Whatever stores masked text notes it, and masks again if it differs."""


class Credential(NamedTuple):
    kind: str
    start: int
    stop: int
    line: int
    fingerprint: str
    """Names the match without revealing it, so that the user can mark it as harmless."""


class _Shape(NamedTuple):
    kind: str
    clues: tuple[str, ...]
    pattern: str
    guessed: bool = False
    """Known by its surroundings alone, so placeholders and ordinary words must be told apart."""


_EDGE = r"(?<![A-Za-z0-9])"
_ARGUMENTS = r"[^\n|;&`]{0,200}?"
_IN_ITS_PLACE = "secret in a command"
_NAMES = ("password", "passwd", "passphrase", "contraseña", "secret", "token", "key")
_KIND_OF_KEY = regex(r"(?i)(?:api[_ -]?|(?:access|private|secret|account)[_-]?)$")
_AFTER_A_NAME = regex(r"""["'*`]{0,3}(?:[ \t]*[:=][ \t*]*| is | es )["'`]?([^\s"'`,;]{8,200})""")
# Every key of a known shape is a run of at least 16 of these characters.
_KEY_CHARACTERS = bytes(
    ord("k" if (chr(code).isalnum() and code < 128) or chr(code) in "_-." else " ") for code in range(256)
)
_KEY_RUN = b"k" * 16
_SHAPES = (
    _Shape(
        "private key",
        ("private key",),
        r"(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:[\s>]|\\[rn])*(?:[\w-]+: .*\s+)*"
        r"[A-Za-z0-9+/=]{16,}+(?:(?:[\s>]|\\[rn])++[A-Za-z0-9+/=]{16,}+)*+"
        r"(?:[\sA-Za-z0-9+/=>\\]{0,80}-----END [A-Z ]*-----)?)",
    ),
    _Shape("Anthropic key", ("sk-ant-",), rf"{_EDGE}(sk-ant-[\w-]{{16,}})"),
    _Shape("API key", ("sk-",), rf"{_EDGE}(sk-(?:(?:proj|svcacct|admin|or-v1)-[\w-]{{20,}}|[A-Za-z0-9]{{20,}}))"),
    _Shape("GitHub token", ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"), rf"{_EDGE}(gh[pousr]_[A-Za-z0-9]{{20,}})"),
    _Shape("GitHub token", ("github_pat_",), r"(github_pat_\w{20,})"),
    _Shape("GitLab token", ("glpat-",), r"(glpat-[\w-]{16,})"),
    _Shape("AWS key", ("akia", "asia"), rf"{_EDGE}((?:AKIA|ASIA)[A-Z0-9]{{16}})(?![A-Za-z0-9])"),
    _Shape("Google key", ("aiza", "gocspx-", "ya29."), r"(AIza[\w-]{30,}|GOCSPX-[\w-]{20,}|ya29\.[\w-]{30,})"),
    _Shape("Slack token", ("xox", "xapp-"), r"((?:xox[abeprs]|xapp)-\d[\w-]{10,})"),
    _Shape("webhook", ("hooks.slack.com", "/api/webhooks/"), r"(?:slack\.com/services|/api/webhooks)/([\w/-]{24,})"),
    _Shape("Stripe key", ("k_live_", "k_test_", "whsec_"), r"((?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,})"),
    _Shape("access token", ("npm_", "hf_", "gsk_", "xai-"), rf"{_EDGE}((?:npm_|hf_|gsk_|xai-)[A-Za-z0-9]{{30,}})"),
    _Shape("PyPI token", ("pypi-age",), r"(pypi-AgE[\w-]{30,})"),
    _Shape("SendGrid key", ("sg.",), rf"{_EDGE}(SG\.[\w-]{{16,}}\.[\w-]{{16,}})"),
    _Shape("JSON web token", ("eyj",), rf"{_EDGE}(eyJ[\w-]{{8,}}+\.eyJ[\w-]{{8,}}+\.[\w-]{{8,}})"),
    _Shape("password in a URL", ("://",), r"://[^\s/:@]{0,64}:([^\s/@]{3,128})@", guessed=True),
    _Shape(
        "password in a command",
        ("--pass", "--token", "--api-key", "--secret"),
        r"""--(?:pass(?:word)?|token|api-key|secret) +["']?([^\s"'`]{6,200})""",
        guessed=True,
    ),
    _Shape(
        "password in a command", ("curl ",), r"""\s(?:-u|--user) *["']?[^\s:"']{1,64}:([^\s"'`]{4,200})""", guessed=True
    ),
    _Shape(
        "password in a command",
        ("mysql", "mariadb", "sshpass"),
        r"""\b(?:(?:mysql|mariadb)\w* [^\n]{0,200}?-p|sshpass -p *)["']?([^\s"'`]{4,200})""",
        guessed=True,
    ),
    *(
        _Shape(_IN_ITS_PLACE, clues, rf"""{before}["']?([^\s"'`]{{4,200}})""", guessed=True)
        for clues, before in (
            (("redis-cli", "valkey-cli"), rf"\b(?:redis|valkey)-cli{_ARGUMENTS} (?:-a|AUTH) +"),
            (("secret set",), rf"\bsecret set{_ARGUMENTS} (?:--body|--value|-b)[ =]+"),
            (("secrets set",), rf"\bsecrets set{_ARGUMENTS} \w+="),
            (("secret generic",), r" --from-literal[ =][\w.-]+="),
            ((" login ",), rf"\b(?:docker|podman|az|oc|cf|registry) login{_ARGUMENTS} -p +"),
            (("mongo",), rf"\bmongo(?:sh|dump|restore|import|export)?(?= -| mongodb){_ARGUMENTS} -p +"),
            (("sqlcmd",), rf"\bsqlcmd{_ARGUMENTS} -P *"),
            (("openssl",), r" -pass(?:in|out)? pass:"),
        )
    ),
    _Shape(
        _IN_ITS_PLACE,
        ("--password-stdin", "secret set", "secret put"),
        r"""\becho (?:-n )?["']?([^\s"'`]{4,200})["']? *\|"""
        r"[^\n|;&]{0,200}?(?:--password-stdin|secret (?:set|put))",
        guessed=True,
    ),
    _Shape("bearer token", ("bearer ", "basic "), r"(?:[Bb]earer|: Basic) ([\w.~+/=-]{16,})", guessed=True),
)
_CLUES = [(clue, shape) for shape in _SHAPES for clue in shape.clues]
_CLUES_ANYWHERE = [(clue, shape) for clue, shape in _CLUES if shape.guessed or shape.kind in ("private key", "webhook")]
_CLUES_IN_A_RUN = [pair for pair in _CLUES if pair not in _CLUES_ANYWHERE]
_PLACEHOLDER = regex(
    r"(?i)^[$<{\[%(*/~.]|[(\[<>]|\.\.\.|…|xxxx|\*\*\*|://|example|placeholder|change.?me|your[_-]|redacted|dummy"
    r"|^(?:pass(?:word)?|pwd|secret|token|user|postgres|root|admin|guest|test)$"
)
_IDENTIFIER = regex(r"[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)+|[A-Z]+\d*(?:_[A-Z]+\d*)+|[a-z]+\d{0,3}(?:[-_/][a-z]+\d{0,3})+")


def find_credentials(text: str, harmless: Collection[str] = ()) -> list[Credential]:
    """Matches in order, without overlaps, except those whose fingerprint the user marked as harmless."""
    import hashlib  # slow to load, and the tool hook rarely gets this far

    found: list[Credential] = []
    line, position = 1, 0
    for start, stop, kind in sorted(_matches(text), key=lambda match: (match[0], -match[1])):
        if found and start < found[-1].stop:
            continue
        line, position = line + text.count("\n", position, start), start
        fingerprint = hashlib.sha256(text[start:stop].encode("utf-8", "replace")).hexdigest()[:12]
        if fingerprint not in harmless:
            found.append(Credential(kind, start, stop, line, fingerprint))
    return found


def mask(text: str, harmless: Collection[str] = ()) -> str:
    """Line numbers stay as they were."""
    if not any(_matches(text)):
        return text
    pieces, position = [], 0
    for found in find_credentials(text, harmless):
        pieces += [text[position : found.start], MASK, "\n" * text.count("\n", found.start, found.stop)]
        position = found.stop
    return "".join([*pieces, text[position:]])


def _matches(text: str) -> Iterator[tuple[int, int, str]]:
    """Transcripts run to hundreds of megabytes, so a pattern is tried only where a plain search finds its clue."""
    lowered = text.replace("İ", "I").lower()  # the one letter whose lower case is longer
    for name in _NAMES:
        at = lowered.find(name)
        while at >= 0:
            match = _AFTER_A_NAME.match(text, at + len(name))
            if match and (name != "key" or _KIND_OF_KEY.search(text[max(0, at - 8) : at])):
                yield from _if_real(match, "password or key")
            at = lowered.find(name, at + 1)
    for clues, searched in ((_CLUES_IN_A_RUN, " ".join(_long_runs(lowered))), (_CLUES_ANYWHERE, lowered)):
        for shape in [shape for clue, shape in clues if clue in searched] if searched else ():
            for match in re.finditer(shape.pattern, text):
                yield from _if_real(match, shape.kind) if shape.guessed else [(*match.span(1), shape.kind)]


def _long_runs(text: str) -> Iterator[str]:
    marks, stop = text.encode("ascii", "replace").translate(_KEY_CHARACTERS) + b" ", 0
    while (start := marks.find(_KEY_RUN, stop)) >= 0:
        stop = marks.find(b" ", start)
        yield text[start:stop]


def _if_real(match: re.Match[str], kind: str) -> Iterator[tuple[int, int, str]]:
    value = match[1].rstrip(".)}")
    # Where a program takes nothing but a secret, a long value needs no digit to be one.
    is_in_its_place = kind == _IN_ITS_PLACE and len(value) >= 8 and not value.isupper()
    if (is_in_its_place and not _PLACEHOLDER.search(value)) or _looks_real(value, match[0]):
        yield match.start(1), match.start(1) + len(value), kind


def _looks_real(value: str, whole: str) -> bool:
    if _PLACEHOLDER.search(value) or not value.isascii():
        return False
    if whole.startswith("://"):
        return value != whole[3:].partition(":")[0]  # `app:app@localhost` is a stock local login
    if _IDENTIFIER.fullmatch(value):
        return False
    has_digit, has_letter = any(map(str.isdigit, value)), any(map(str.isalpha, value))
    case_changes = len(re.findall(r"[a-z][A-Z]", value))
    return has_letter and (has_digit or case_changes > max(4, len(value) // 6))
