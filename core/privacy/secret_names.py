"""Finds the secrets that a name announces: `DB_PASS=…`, "the password is …", a table's Password column."""

import re
from collections.abc import Iterator
from enum import Enum, auto

from lamina.core.privacy.secret_values import Value, ValueShape, end_of, shape_of, value_at
from lamina.core.text.regex import regex


class _Says(Enum):
    """What a name says about the value that it announces."""

    PASSWORD = auto()
    """A person made it up, so it can look like anything."""
    SECRET = auto()
    """The same, but the word has everyday meanings too."""
    KEY = auto()
    """A machine made it."""
    PIN = auto()
    LOGIN = auto()
    """A user's name and a password may follow, as a pair."""


_STEMS = {
    _Says.PASSWORD: "passw passphrase passcode pwd contraseña contrasena senha kennwort de_passe de_paso wachtwoord "
    "hasło пароль 密码 密碼 パスワード 비밀번호 identified_ securestring",
    _Says.SECRET: "pass pw psk secret clave cred",
    _Says.KEY: "key token auth hmac seed salt sig appid wallet llave chave 密钥",
    _Says.PIN: "pin",
    _Says.LOGIN: "login log_in sign_in user usuario admin root connect client wifi acces entra community",
}
_NAMES = [(stem.replace("_", " "), says) for says, stems in _STEMS.items() for stem in stems.split()]
# The end of the stem's own word, and then the rest of the name.
_REST_OF_THE_NAME = regex(
    r"(?i:(?:ord|ort|d|entials?|enciale?s?|ori[sz]ation|name|ion|(?<=identified )by|[osr])?s?)(?![a-z])"
    r"((?:[A-Za-z0-9_]|[.-](?=[A-Za-z])){0,40}+)"
)
_MEANS_ANOTHER_THING = regex(
    r"(?i)(?:(?:pub(?:lic|lishable)?|primary|foreign|idempotency|sort|partition|site|host|gpg|page|next)[ _-]?"
    r"|by|com|as|tests? |\$[{(]?|cache.*)$"
)
_NOT_THE_SECRET = regex(r"(?i)(?:ids?|name|file|path|dir|ur[il]|hash|type|ref|arn|fingerprint|address|len(?:gth)?)$")
_SEPARATOR = regex(
    r"""\\?["'`*\]]{0,3}(?:(?:: ?&?[A-Za-z]{3,9})?[ \t]{0,40}(?:=>|:?=(?!=))"""
    r"""|: [>|][+-]?\s{1,40}|[ \t]?[:：](?!:)\*{0,2}"""
    r"""|>|\s{1,40}value(?:=|:)|(?<=["']),(?= ?["'])|(?= ["']))[ \t]{0,40}"""
)
_A_KIND_OF_KEY = regex(r"(?i)(?:api|access|private|secret|account|app|master|signing|encryption)[ _-]?key|token$")
_CJK = r"\u2e80-\ud7ff\uff00-\uffef"
# A word that could be a secret: quoted, or long, or with a digit or a sign.
_CANDIDATE = regex(
    rf"""(?<![^\s(\[,|{_CJK}])(?=["'`«“]|\S{{10}}|[^\s\d!#$&@]{{0,15}}+[\d!#$&@])[^\s,|{_CJK}]|(?<=[=:])["']"""
)
_SECOND_OF_A_PAIR = regex(
    r"""[\w`*] / |["'], ?(?=["'])|\w, ?(?=["'])|\w:(?=[^\s/])|(?<=community) |@[\w.-]+ (?:and|y) """
)
_SENTENCE_END = regex(r"(?<![A-Z\d])\. |\n|\\n")
_LINKING = regex(r"""(?i)(?:\b(?:is|es|was|era|to|a|ist|est|now)|[:=,]|^)[ *"'`«“(]*$""")
_POINTING_BACK = regex(r"(?i)\s(?:is|as|es|como|for|//|#|<-|←)\s(?:\S+ ){0,4}$|\((?:\w+ ){0,3}$|\", \w+: \S*$")
_NAMED_OTHERWISE = regex(
    r"(?i)(?:(?<![a-z])(?:id|sha\d*|commit|hash|digest|user(?:name)?|usuario|branch|host|ssid|session|version|model"
    r"|fingerprint|address)|(?-i:[a-z]I[dD])|uuid)[\s\"'`*:=\\]{1,6}$"
)
_NO_PASSWORD = regex(
    r"(?i)pass|pwd|secret|token|key|contrase|clave|requir|option|true|false|none|null|defin|encrypt|hash|generat"
    r"|^\W|[.:]$|[=(){}]|^(?-i:[A-Z])\w* "
)
_APP_PASSWORD = regex(r"[:=] *[`*\"']*((?:[a-z]{4} ){3}[a-z]{4})\b(?! \w)")
_LAST_WORD = regex(r"""\S{0,300}+[ \t]*+(?:\r?\n|$)""")
_NEXT_LINE = regex(r"\s{1,9}+(?:```\w*\s{1,9}+)?")
_TABLE_RULE = regex(r"[ \t]*\|?[ :]*-[ :|-]*\r?\n")
_ROW = regex(r"\r?\n(?:[^\n]{0,200}(?:[,;\t]|  ))?([^\s,;]{8,256})(?=\r?\n|$)")
_ENDS_LIKE_A_WORD = regex(r"(?:ed|ble|ing|ect|ive|ory|ary|[ea]nt|al|ly|ous|ion|[ai]d[ao]s?|ect[ao]|ori[ao]|ari[ao])$")
_NEAR = 120


def named_secrets(text: str, lowered: str) -> Iterator[tuple[int, int]]:
    """Yield the span of each secret that a name such as "password" announces. `lowered` is `text.lower()`."""
    for stem, says in _NAMES:
        at = lowered.find(stem) if stem in lowered else -1
        while at >= 0:
            stop = at + len(stem)
            if name := _REST_OF_THE_NAME.match(text, stop):
                stop = name.end()
                for value in _values_for_name(text, at, name, says):
                    yield value.start, (end := end_of(text, value))
                    stop = max(stop, end)
            at = lowered.find(stem, stop)


def _values_for_name(text: str, start: int, rest: re.Match[str], says: _Says) -> Iterator[Value]:
    """Yield the secrets that one name announces: assigned to it, near it in the sentence, or in its column."""
    if says is _Says.LOGIN:
        yield from _passwords_after_login(text, rest.end())
        return
    before, suffix, end = text[max(0, start - 24) : start].rpartition("\n")[2], rest[1], rest.end()
    if _NOT_THE_SECRET.search(suffix) or _names_no_secret(before, text[start:end], says):
        return
    name = re.split(r"[^\w.-]", before)[-1] + text[start:end]
    if name == "PASS" and text[end : end + 1] != "=":  # a test's verdict
        return
    separator = _SEPARATOR.match(text, end)
    if separator and (value := _assigned_secret(text, name, separator, says, not suffix)):
        yield value
    elif says is _Says.PIN:
        digits = re.compile(r"(?: [^\W\d]+){0,6}?:? [`*]*(\d{4,8})\b").match(text, end)
        if digits and name == "PIN":
            yield Value(*digits.span(1), digits[1])
    elif not suffix or suffix.isupper() or says is _Says.PASSWORD:
        yield from _secrets_after_name(text, end, says)
        yield from _secrets_before_name(text, start, says)
        yield from _secrets_in_table_column(text, start, says)
        yield from _secrets_in_last_column(text, end, says)


def _names_no_secret(before: str, name: str, says: _Says) -> bool:
    """True if the text before the name makes it harmless: a public key, a bypass, or a variable being read."""
    if says is _Says.KEY or name.lower() == "pass":
        return bool(_MEANS_ANOTHER_THING.search(before))
    return before.endswith(("$", "${", "$(")) and name.lower() == "pwd" and before[-1:] + name != "$pwd"


def _assigned_secret(text: str, name: str, separator: re.Match[str], says: _Says, ends_the_name: bool) -> Value | None:
    """Return the value that is assigned to a name, unless it is a placeholder, code or an everyday word."""
    has_equals = separator[0] == "="
    is_setting = has_equals and not name.islower()
    value = value_at(text, separator.end(), in_prose=not is_setting)
    shape, size = shape_of(value.text, is_literal=value.is_quoted or is_setting), len(value.text)
    if says is _Says.PIN:
        is_secret = bool(re.search(r"(?i)(?<![a-z])pin$", name) and re.fullmatch(r"\d{4,8}", value.text))
    elif says is _Says.KEY and not _A_KIND_OF_KEY.search(name):
        is_secret = shape is ValueShape.RANDOM or (shape is ValueShape.ODD and size >= 10 and ends_the_name)
    elif shape is not ValueShape.PLAIN:
        is_secret = shape > ValueShape.PLAIN and size >= (6 if says is _Says.PASSWORD else 8)
    else:
        is_variable = name.isupper() and has_equals and ends_the_name
        is_secret = (
            _may_name_plain_words(name, says, ends_the_name)
            and not _is_an_everyday_value(text, value, says)
            and _is_written_like_a_secret(text, value, name, says, is_variable)
        )
    return value if is_secret else None


def _may_name_plain_words(name: str, says: _Says, ends_the_name: bool) -> bool:
    """True if a name is clear enough for a value of only words, or only digits, to be its secret."""
    is_made_by_a_machine = says is _Says.KEY and not re.search(r"(?i)secret|signing|master", name)
    return not is_made_by_a_machine and (ends_the_name or name.isupper())


def _is_an_everyday_value(text: str, value: Value, says: _Says) -> bool:
    """True if a plain value is short, a word such as "required", a mere number, or repeated nearby."""
    around = text[max(0, value.start - _NEAR * 2) : value.stop + _NEAR * 2]
    is_a_stock_login = around.count(value.text) > 1  # it is the user's or the database's name too
    is_a_number = value.text.isdigit() and says is not _Says.PASSWORD
    return len(value.text) < 6 or bool(_NO_PASSWORD.search(value.text)) or is_a_stock_login or is_a_number


def _is_written_like_a_secret(text: str, value: Value, name: str, says: _Says, is_variable: bool) -> bool:
    """True if a plain value is quoted, is an environment variable's, or is a password that ends its line."""
    if value.is_quoted:
        return says is _Says.PASSWORD or len(value.text) >= 20 or (name.isupper() and " " not in value.text)
    ends_its_line = bool(_LAST_WORD.match(text, value.start))
    stands_out = len(value.text) >= 12 or name.isupper() or value.text.isdigit()
    return is_variable or (says is _Says.PASSWORD and ends_its_line and stands_out and "_" not in value.text)


def _secrets_after_name(text: str, at: int, says: _Says) -> Iterator[Value]:
    """Yield the secrets in the rest of the sentence, and in the next line if that answers it."""
    stop = end.start() if (end := _SENTENCE_END.search(text, at, at + _NEAR)) else at + _NEAR
    if says is _Says.PASSWORD and (groups := _APP_PASSWORD.search(text, at, stop)):
        yield Value(*groups.span(1), groups[1])
    for word in _CANDIDATE.finditer(text, at, stop):
        if _is_the_named_secret(text, value := value_at(text, word.start()), says, text[at : value.start]):
            yield value
    ends_in_a_colon = text[stop - 1 : stop] == ":"
    may_go_on = text[stop - 1 : stop] == "?" or text[stop : stop + 1] == "."
    if ends_in_a_colon and (line := _NEXT_LINE.match(text, stop)) and _LAST_WORD.match(text, line.end()):
        if _is_the_named_secret(text, value := value_at(text, line.end()), says, ":"):
            yield value
    elif says is not _Says.KEY and may_go_on:
        for word in _CANDIDATE.finditer(text, stop, stop + _NEAR):
            value = value_at(text, word.start())
            if shape_of(value.text) is ValueShape.ODD and _is_the_named_secret(text, value, says, None):
                yield value


def _secrets_before_name(text: str, at: int, says: _Says) -> Iterator[Value]:
    """Yield the secrets just before the name, as in "use … as the password"."""
    start = max(0, at - _NEAR, text.rfind("\n", max(0, at - _NEAR), at) + 1)
    if link := _POINTING_BACK.search(text, max(start, at - 60), at):
        for word in _CANDIDATE.finditer(text, start, link.start()):
            value = value_at(text, word.start())
            if 0 <= link.start() - value.stop <= 4 and _is_the_named_secret(text, value, says, None):
                yield value


def _is_the_named_secret(text: str, value: Value, says: _Says, gap: str | None) -> bool:
    """True if a value near the name is the secret. `gap` is what stands between, if it follows in that sentence."""
    shape = ValueShape.NONE if len(value.text) < 7 else shape_of(value.text)
    if shape < (ValueShape.RANDOM if says is _Says.KEY else ValueShape.PLAIN) or _is_something_else(text, value):
        return False
    words = len((gap or "").split())
    if shape is ValueShape.RANDOM:
        is_an_assignment = "=" in value.text.rstrip("=")
        is_a_distant_slug = "-" in value.text and value.text.islower() and words > 4
        return not is_an_assignment and not is_a_distant_slug
    is_linked = gap is not None and bool(_LINKING.search(gap))
    if shape is ValueShape.PLAIN:
        return says is _Says.PASSWORD and is_linked and _is_a_password_of_words(text, value, gap or "")
    is_close = words <= 4 or is_linked
    if says is _Says.PASSWORD:
        return shape is ValueShape.ODD or is_close
    ends_in_a_number = bool(re.fullmatch(r"[^\W\d][\w.-]{4,}\d\d!?", value.text))
    is_mixed_case = value.text.isalnum() and not value.text.islower() and not value.text.isupper()
    is_announced = gap is not None and (not words or gap.rstrip().endswith(":"))
    looks_made_up = (ends_in_a_number and is_close) or (is_mixed_case and is_announced)
    return words <= 8 and (shape is ValueShape.ODD or looks_made_up)


def _is_a_password_of_words(text: str, value: Value, gap: str) -> bool:
    """True if lower-case words after "the password is" are the password: quoted, very long, or a passphrase."""
    if _NO_PASSWORD.search(value.text) or not value.text.islower():
        return False
    if value.is_quoted and re.search(r"\b(?:is|es) \W*$", gap):
        return "_" not in value.text
    words, ends_the_clause = len(gap.split()), text[value.stop : value.stop + 1] in ("", ".", ",", "\n")
    shortest = 10 if ends_the_clause and words == 1 and not _ENDS_LIKE_A_WORD.search(value.text) else 16
    is_one_long_word = len(value.text) >= shortest and value.text.isalpha() and words <= 1
    is_a_passphrase = words > 0 and bool(re.fullmatch(r"(?:[a-z]{3,}-){3,}[a-z]{3,}", value.text))
    return is_one_long_word or is_a_passphrase


def _is_something_else(text: str, value: Value) -> bool:
    """True if a value is code, part of a URL, or has a name of its own, such as "commit"."""
    is_code = re.search(r"""[=(\[{"].*[=)\]}"]|%[0-9A-F]{2}.*%[0-9A-F]{2}""", value.text.rstrip("="))
    return bool(is_code or _NAMED_OTHERWISE.search(text[max(0, value.start - 24) : value.start]))


def _passwords_after_login(text: str, at: int) -> Iterator[Value]:
    """Yield the password in a pair such as `admin / …` or `login("admin", "…")`."""
    stop = end if (end := text.find("\n", at, at + _NEAR)) >= 0 else at + _NEAR
    for first in _SECOND_OF_A_PAIR.finditer(text, at, stop):
        value = value_at(text, first.end())
        if _is_a_password_in_a_pair(text, value, first[0]) and not _is_something_else(text, value):
            yield value


def _is_a_password_in_a_pair(text: str, value: Value, joint: str) -> bool:
    """True if the second of a pair looks like a password. The vaguer the `joint` between them, the more it must."""
    shape = ValueShape.NONE if len(value.text) < 8 or value.text.isalpha() else shape_of(value.text)
    if shape <= ValueShape.PLAIN or (joint.endswith(":") and shape is not ValueShape.ODD):
        return False
    is_clearly_a_login = " / " in joint or joint.startswith("@")
    if shape is ValueShape.MIXED and not is_clearly_a_login:
        is_last_argument = value.is_quoted and re.compile(r"""["']\s*\)""").match(text, value.stop)
        return bool(is_last_argument and re.fullmatch(r"[^\W\d_]{6,}[_.-]?\d{2,4}\w?", value.text))
    is_a_commit_or_uuid = re.fullmatch(r"[0-9a-f]{40}|[0-9a-f]+-[0-9a-f-]+", value.text)
    return not is_a_commit_or_uuid


def _secrets_in_table_column(text: str, at: int, says: _Says) -> Iterator[Value]:
    """Yield the cells under the name that look secret, if it heads a column of a Markdown table."""
    end = text.find("\n", at, at + _NEAR * 2) + 1
    if not end or not (rule := _TABLE_RULE.match(text, end, end + 1000)) or "|" not in rule[0]:
        return
    header = text[max(0, at - _NEAR * 2) : at].rpartition("\n")[2]
    least, at = ValueShape.RANDOM if says is _Says.KEY else ValueShape.MIXED, rule.end()
    while row := re.compile(rf"(?=[^\n]*\|)(?:[^|\n]*+\|){{{header.count('|')}}} *+([^\n]*+)\n?").match(text, at):
        if _TABLE_RULE.match(text, at):
            return  # another table, which has its own header
        value, at = value_at(text, row.start(1)), row.end()
        if len(value.text) >= 6 and shape_of(value.text) >= least:
            yield value


def _secrets_in_last_column(text: str, at: int, says: _Says) -> Iterator[Value]:
    """Yield the last field of the lines below a name that ends its line, as in a CSV file or a command's output."""
    while row := _ROW.match(text, at):
        value, at = value_at(text, row.start(1)), row.end()
        is_a_table = row.start(1) - row.start() > 2
        least_password = ValueShape.MIXED if is_a_table else ValueShape.ODD
        if shape_of(value.text, is_literal=True) < (least_password if says is _Says.PASSWORD else ValueShape.RANDOM):
            return
        yield value
