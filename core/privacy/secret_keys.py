"""Finds the secrets that need no name beside them: a vendor's key, a long random run, a strong password."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from lamina.core.messages import to_translate
from lamina.core.privacy.secret_values import ValueShape, is_random, shape_of
from lamina.core.text.regex import regex


class _Format(NamedTuple):
    kind: str
    clues: tuple[str, ...]
    pattern: str


_EDGE = r"(?<![A-Za-z0-9])"
# These give a match its name, and are believed even in a URL or a path. Other keys are found by their shape.
_FORMATS = (
    _Format(
        to_translate("private key"),
        ("private key",),
        r"(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?:[\s>]|\\[rn])*(?:[\w-]+: .*\s+)*"
        r"[A-Za-z0-9+/=]{16,}+(?:(?:[\s>]|\\[rn])++[A-Za-z0-9+/=]{16,}+)*+"
        r"(?:[\sA-Za-z0-9+/=>\\]{0,80}-----END [A-Z ]*-----)?)",
    ),
    _Format(to_translate("Anthropic key"), ("sk-ant-",), rf"{_EDGE}(sk-ant-[\w-]{{16,}})"),
    _Format(
        to_translate("API key"),
        ("sk-",),
        rf"{_EDGE}(sk-(?:(?:proj|svcacct|admin|or-v1)-[\w-]{{20,}}|[A-Za-z0-9]{{20,}}))",
    ),
    _Format(
        to_translate("GitHub token"),
        ("ghp_", "gho_", "ghu_", "ghs_", "ghr_"),
        rf"{_EDGE}(gh[pousr]_[A-Za-z0-9]{{20,}})",
    ),
    _Format(to_translate("GitHub token"), ("github_pat_",), r"(github_pat_\w{20,})"),
    _Format(to_translate("GitLab token"), ("glpat-",), r"(glpat-[\w-]{16,})"),
    _Format(to_translate("AWS key"), ("akia", "asia"), rf"{_EDGE}((?:AKIA|ASIA)[A-Z0-9]{{16}})(?![A-Za-z0-9])"),
    _Format(
        to_translate("Google key"), ("aiza", "gocspx-", "ya29."), r"(AIza[\w-]{30,}|GOCSPX-[\w-]{20,}|ya29\.[\w-]{30,})"
    ),
    _Format(to_translate("Slack token"), ("xox", "xapp-"), r"((?:xox[abeprs]|xapp)-\d[\w-]{10,})"),
    _Format("webhook", ("hooks.slack.com", "/api/webhooks/"), r"(?:slack\.com/services|/api/webhooks)/([\w/-]{24,})"),
    _Format(
        to_translate("Stripe key"),
        ("k_live_", "k_test_", "whsec_"),
        r"((?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,})",
    ),
    _Format(
        to_translate("access token"),
        ("npm_", "hf_", "gsk_", "xai-"),
        rf"{_EDGE}((?:npm_|hf_|gsk_|xai-)[A-Za-z0-9]{{30,}})",
    ),
    _Format(to_translate("PyPI token"), ("pypi-age",), r"(pypi-AgE[\w-]{30,})"),
    _Format(to_translate("SendGrid key"), ("sg.",), rf"{_EDGE}(SG\.[\w-]{{16,}}\.[\w-]{{16,}})"),
    _Format(to_translate("bot token"), ("aa",), r"(?<!\d)(\d{8,10}:AA[\w-]{30,})"),
    _Format(to_translate("JSON web token"), ("eyj",), rf"{_EDGE}(eyJ[\w-]{{8,}}+\.eyJ[\w-]{{8,}}+\.[\w-]{{8,}})"),
)
_CLUES = tuple(clue for each in _FORMATS for clue in each.clues)
_KEY_CHARACTERS = bytes(
    ord("k" if (chr(code).isalnum() and code < 128) or chr(code) in "_-.+/~" else " ") for code in range(256)
)
_SHORTEST_RUN = b"k" * 16
_UNBROKEN = regex(r"[A-Za-z\d]{16}")
_SHORT_BASE64 = regex(r"[A-Za-z\d+/]{1,88}")
_PREFIXED = regex(r"(?P<prefix>[A-Za-z][A-Za-z\d]{1,11}(?:_[a-z\d]{1,10}){0,2}_|key-)(?P<body>[\w-]{20,})")
_IDENTIFIER = regex(
    r"(?i)(?:\w*_)?(?:\w*id|(?:srv)?toolu|msg|msgbatch|req|call|resp|run|job|task|thread|asst|file|session|sess|user|org"
    r"|agent|event|evt|trace|span|commit|hash|sha\d+|md5|cache|tmp|temp|test|build|pk|price|prod|cus|sub|acct|pi|ch|cs"
    r"|prj|dpl|team|chatcmpl|rs|fc)[_-]"
)
_SAID_TO_BE_PUBLIC = regex(
    r"(?i)(?:(?<![a-z])(?:ids?|sha\d*|md5|ssh-\w+|nistp\d+|cid|etag|nonce|base64|mint)|(?-i:[a-z]I[dD])|uuid|hash|digest"
    r"|checksum|integrity|fingerprint|signature|address|cursor|pub(?:lic|lishable)?[ _-]?key|site[ _-]?key|verification"
    r"|folder|sheet|document|state|places|(?-i:Sha)\d+)\b[^\n]{0,24}$"
)
_INSIDE_A_URL_OR_DATA = regex(r"[\\%@#]$|:\\?/\\?/\S*$|[&?]\w+=$|[\w+/]{40}\s+$")
_PADDING = regex(r"={1,2}[A-Za-z\d]{0,16}")
_SIGN_IN_A_WORD = regex(r"[!#$&@^](?<=[^\W_].)")
_MATHS = regex(r"(?:\d-)?[A-Za-z]_(?:[a-z]{1,8}|\d{1,2})\^(?:[a-z]{1,10}|\d)(?:_[a-z]{1,8})?")
"""A one-letter symbol with a subscript and a superscript, as in `R_12^outer`."""
_WORD_BEFORE = regex(r"""(?:^|[\s"'`(*:«“])([\w!#$%&@^-]{1,40})$""")
_WORD_AFTER = regex(r"""[\w!#$%&@^-]{0,40}+(?=[.,;?]?(?:[\s"'`)*»”]|$))""")


def unnamed_secrets(text: str, lowered: str) -> Iterator[tuple[int, int, str]]:
    """Yield (start, stop, kind) for each vendor key, random run and strong password. `lowered` is `text.lower()`."""
    runs = list(_long_runs(text))
    in_runs = " ".join(lowered[start:stop] for start, stop in runs)
    found = {clue for clue in _CLUES if clue in (lowered if clue == "private key" else in_runs)} if runs else set()
    for each in _FORMATS if found else ():
        if not found.isdisjoint(each.clues):
            yield from ((*match.span(1), each.kind) for match in re.finditer(each.pattern, text))
    for start, stop in runs:
        if 24 <= stop - start <= 400 and (key := _key_span(text, start, stop)):
            yield *key, "access token"
    if any(map(text.__contains__, "!#$&@^")):
        yield from ((*span, "password or key") for span in _strong_passwords(text))


def _long_runs(text: str) -> Iterator[tuple[int, int]]:
    """Yield the span of each run of 16 or more characters that a key could be made of."""
    marks, stop = text.encode("ascii", "replace").translate(_KEY_CHARACTERS) + b" ", 0
    while (start := marks.find(_SHORTEST_RUN, stop)) >= 0:
        yield start, (stop := marks.find(b" ", start))


def _key_span(text: str, start: int, stop: int) -> tuple[int, int] | None:
    """Return the span of a run that is a key: random, and not an ID, a hash, or part of an address or of data."""
    run = text[start:stop].rstrip(".")
    if _is_a_path(run) or not _UNBROKEN.search(run):  # most runs end here, so the cheapest tests come first
        return None
    if _IDENTIFIER.match(run) or shape_of(run) is not ValueShape.RANDOM:
        return None
    before = text[max(0, start - 200) : start]
    if _SAID_TO_BE_PUBLIC.search(before[-50:]) or _INSIDE_A_URL_OR_DATA.search(before):
        return None
    prefixed = _PREFIXED.fullmatch(run)
    is_key = is_random(prefixed["body"]) if prefixed else _is_a_key_without_prefix(run, text[stop : stop + 60])
    padding = _PADDING.match(text, start + len(run))
    return (start, padding.end() if padding else start + len(run)) if is_key else None


def _is_a_path(run: str) -> bool:
    """True if a run has a slash, unless it could be a short piece of base64."""
    return "/" in run and (run.startswith("/") or not _SHORT_BASE64.fullmatch(run))


def _is_a_key_without_prefix(run: str, after: str) -> bool:
    """True if a random run mixes both cases, and is not a line of a longer piece of base64."""
    has_more_data_after = re.match(r"\s+[\w+/]{40}", after)
    has_both_cases = len(re.findall("[a-z][A-Z]|[A-Z][a-z]", run)) >= 4
    return has_both_cases and not has_more_data_after


def _strong_passwords(text: str) -> Iterator[tuple[int, int]]:
    """Yield the span of each word that mixes small letters, capitals, a digit and a sign, as no name does."""
    for sign in _SIGN_IN_A_WORD.finditer(text):
        at = sign.start()
        if not (tail := _WORD_AFTER.match(text, at)) or not (head := _WORD_BEFORE.search(text[max(0, at - 42) : at])):
            continue
        word = head[1] + tail[0]
        is_reference = re.fullmatch(r"[\w-]+(?:[#@]v?\d+|#L\d[\dL-]*|![A-Z]+\d+|@[\w-]+)", word)
        has_both_cases = word not in (word.lower(), word.upper())
        is_notation = is_reference or _MATHS.fullmatch(word)
        if len(word) >= 10 and has_both_cases and not is_notation and shape_of(word) >= ValueShape.ODD:
            yield at - len(head[1]), tail.end()
