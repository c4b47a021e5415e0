"""Finds the secrets that their place gives away: in a URL, or as the argument of a command."""

import re
from collections.abc import Iterator

from lamina.core.messages import to_translate
from lamina.core.privacy.secret_values import ValueShape, end_of, shape_of, value_at
from lamina.core.text.regex import regex

_ARGUMENTS = r"[^\n|;&`]{0,200}?"
# Each is the clues that make it worth trying, the least shape that counts there, and what comes before the value.
_COMMANDS = (
    (("--pass", "--token", "--api-key", "--secret"), ValueShape.MIXED, r"--(?:pass(?:word)?|token|api-key|secret) +"),
    (("curl ", "http "), ValueShape.MIXED, r"""\s(?:-u|--user|-a|--auth) *["']?[^\s:"']{1,64}:"""),
    (("mysql", "mariadb"), ValueShape.MIXED, r"\b(?:mysql|mariadb)\w* [^\n]{0,200}?(?<= )-p"),
    (("sshpass",), ValueShape.PLAIN, r"\bsshpass -p *"),
    (("redis-cli", "valkey-cli"), ValueShape.PLAIN, rf"\b(?:redis|valkey)-cli{_ARGUMENTS} (?:-a|AUTH) +"),
    (("secret set",), ValueShape.PLAIN, rf"\bsecret set{_ARGUMENTS} (?:--body|--value|-b)[ =]+"),
    (("secrets set",), ValueShape.PLAIN, rf"\bsecrets set{_ARGUMENTS} \w+="),
    (("secret generic",), ValueShape.PLAIN, r" --from-literal[ =][\w.-]+="),
    ((" login ",), ValueShape.PLAIN, rf"\b(?:docker|podman|az|oc|cf|registry) login{_ARGUMENTS} -p +"),
    (("mongo",), ValueShape.PLAIN, rf"\bmongo(?:sh|dump|restore|import|export)?(?= -| mongodb){_ARGUMENTS} -p +"),
    (("sqlcmd",), ValueShape.PLAIN, rf"\bsqlcmd{_ARGUMENTS} -P *"),
    (("openssl",), ValueShape.PLAIN, r" -pass(?:in|out)? pass:"),
    (
        ("-stdin", "secret set", "secret put", "sudo -s", "passwd"),
        ValueShape.PLAIN,
        r"\becho (?:-n )?(?=[^\n|]{4,200}\|[^\n|;&]{0,200}?(?:--password-stdin|secret (?:set|put)|sudo -S|passwd))",
    ),
    # Any program that is given a user, and then one of the usual letters for a password.
    ((" -u ", " -d "), ValueShape.MIXED, rf" -[uUD] {_ARGUMENTS} -[pPw] ?"),
    (("zip", "7z", "rar"), ValueShape.MIXED, rf"\b(?:(?:un)?zip\b{_ARGUMENTS} -P |(?:7z|rar|unrar) {_ARGUMENTS} -p)"),
    (("jwt.",), ValueShape.PLAIN, r"""\bjwt\.(?:sign|verify|encode|decode)\((?:\{[^\n}]{0,200}\}|\w+), *(?=["'])"""),
    (("cookie",), ValueShape.MIXED, r"(?i)cookie:? [^\n]{0,300}?(?:sess|sid|auth)\w{0,20}="),
    ((":5432:",), ValueShape.MIXED, r":5432:[\w*-]{1,64}:[\w*-]{1,64}:"),
)
_CLUES = tuple({clue for clues, _, _ in _COMMANDS for clue in clues})
_USER = regex(r"://([^\s/:@]{0,64}(?:@[\w.-]{1,64})?):")
_TO_THE_LAST_AT = regex(r"""([^\s"'`]{3,256})@(?=[\w\[$<{/])""")
_WITHOUT_A_SCHEME = regex(r"""(?:^|[\s"'`=])[\w.-]{1,40}[:/]([^\s"'`/:]{6,64})$""")
_AT_A_HOST = regex(r"@(?:tcp\(|//|[\w.-]{1,64}:\d)")
_SCHEME_OF_A_HEADER = regex(r"(?:[Bb]earer|: ?Basic) (?=[\w.~+/=-]{16})")


def placed_secrets(text: str, lowered: str) -> Iterator[tuple[int, int, str]]:
    """Yield (start, stop, kind) for each secret in a URL, an HTTP header or a command. `lowered` is `text.lower()`."""
    if "@" in text:
        yield from ((*span, to_translate("password in a URL")) for span in _passwords_in_urls(text))
    if "bearer " in lowered or "basic " in lowered:
        yield from (
            (*span, to_translate("bearer token")) for span in _values_after(_SCHEME_OF_A_HEADER, text, ValueShape.MIXED)
        )
    found = {clue for clue in _CLUES if clue in lowered}
    for clues, least, before in _COMMANDS if found else ():
        if not found.isdisjoint(clues):
            yield from (
                (*span, to_translate("secret in a command")) for span in _values_after(re.compile(before), text, least)
            )


def _values_after(before: re.Pattern[str], text: str, least: ValueShape) -> Iterator[tuple[int, int]]:
    """Yield the span of each value that follows the pattern and looks secret enough."""
    at = 0
    while match := before.search(text, at):
        value, at = value_at(text, match.end()), match.end()
        shape = shape_of(value.text, is_literal=True)
        if shape > ValueShape.PLAIN or (shape is least and len(value.text) >= 8 and not value.text.isupper()):
            yield value.start, (at := end_of(text, value))


def _passwords_in_urls(text: str) -> Iterator[tuple[int, int]]:
    """Yield the span of each password in a URL. It runs to the last `@`, since people do not escape those in it."""
    for user in _USER.finditer(text):
        if not (match := _TO_THE_LAST_AT.match(text, user.end())):
            continue
        password = re.split(r"@[\w.-]+(?::\d+)?[/?,](?=.*[=:])|@[\w-]+\.[\w.-]+(?::\d+)?/", match[1])[0]
        is_a_port = re.match(r"\d{1,5}[/?,)\]]", password)
        # `app:app@localhost` is a stock local login.
        if not is_a_port and password != user[1] and shape_of(password.ljust(4, "_"), is_literal=True):
            yield match.start(), match.start() + len(password)
    for host in _AT_A_HOST.finditer(text):
        match = _WITHOUT_A_SCHEME.search(text[max(0, host.start() - 110) : host.start()])
        if match and shape_of(match[1]) > ValueShape.PLAIN and "@sha" not in host[0]:
            yield host.start() - len(match[1]), host.start()
