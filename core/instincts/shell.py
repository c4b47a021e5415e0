"""Reading a shell command: which programs it runs, and what stays the same from one run to the next."""

from functools import lru_cache
from typing import NamedTuple

from lamina.core.text.regex import regex
from lamina.core.text.words import word_set

_TOKEN = regex(r"""&&|\|\||\d?>&\d|[;|\n()]|(?:"(?:[^"\\]|\\.)*"?|'[^']*'?|\\.|[^\s;|&()"'\\])+|&""")
_HERE_DOCUMENT = regex(r"(?s)<<-?\s*['\"]?(\w+)['\"]?.*?(?:\n\1\b|$)")
_SETTING = regex(r"[A-Za-z_]\w*=")
_WORD = regex(r"[A-Za-z][\w:-]{0,30}")
_PROGRAM = regex(r"[\w./~@+-][\w./~@+:-]{0,79}")
_SCRIPT = regex(r"[\w./-]+\.(?:py|sh|[mc]?[jt]s|rb|pl|php|ps1)")
_REDIRECTS = regex(r"\d?[<>]|&$")
_PREFIXES = word_set("time nohup exec then do else if while until ! { env")
_RUNNERS = word_set("npx bunx uvx sudo pipx")
_SAYS_WHERE = {
    "git": ("-C",),
    "make": ("-C",),
    "npm": ("--prefix", "--workspace", "-w"),
    "pnpm": ("--filter", "-F", "--dir", "-C"),
    "yarn": ("--cwd",),
    "bun": ("--filter", "--cwd"),
}
_RUNS_ANOTHER = word_set("run exec dlx tool")
_INTERPRETERS = word_set("python python3 py node bash sh ruby perl php tsx ts-node deno pwsh")
_NO_SUBCOMMAND = word_set(
    "pytest rg grep ag find fd mypy pyright black flake8 pylint isort eslint prettier jest mocha tsc curl wget http "
    "mkdir rm cp mv touch chmod chown kill pkill killall open psql mysql sqlite3 ssh scp rsync tar unzip bat eza "
    "gofmt shellcheck rspec rubocop createdb dropdb unittest"
)
_TWO_SUBCOMMANDS = word_set("docker podman gh aws gcloud az go uv prisma kubectl helm")
_GROUPS = word_set("compose pr issue release workflow repo s3 mod pip migrate db rollout image container system")
# Looking around and moving files is how Claude does any job, so it is no instinct of this project.
_LOOKING = word_set(
    "ls cat head tail echo printf pwd cd wc which whoami tree file stat du df sort uniq sed awk cut tr diff less more "
    "true false sleep test [ [[ for done fi esac case } export source . set unset date ps jq xargs tee type command "
    "grep rg ag find fd bat eza mkdir touch cp mv "
    "pushd popd printenv lsof dir exit mktemp uuidgen wait read seq"
)
_SETS_UP = word_set("cd export source .")
_CHORES = _SETS_UP | word_set("mkdir touch cp mv unset")
_GIT_LOOKING = word_set("status diff log show branch blame rev-parse ls-files remote add grep")


class ShellCommand(NamedTuple):
    """One command of a shell line."""

    name: str
    """The program and its subcommands, without what varies."""
    words: tuple[str, ...]
    setting: tuple[str, ...] = ()
    """Any `cd`, `export` or `source` that its line had before it."""
    wrapper: tuple[str, ...] = ()
    """A `timeout` and its limit."""

    @property
    def written(self) -> tuple[str, ...]:
        """The command's words, with any `timeout` before them."""
        return (*self.wrapper, *self.words)

    @property
    def text(self) -> str:
        """The command as one line, after the `cd`, `export` or `source` that sets it up."""
        return " && ".join([*self.setting, " ".join(self.words)])

    @property
    def options(self) -> frozenset[str]:
        """Its flags, and the variables and folder set for it."""
        return frozenset(
            [*self.setting, *(word for word in self.words if word.startswith("-") or _SETTING.match(word))]
        )

    @property
    def is_a_chore(self) -> bool:
        """True for `cd`, `mkdir` and the like, which matter only if the very same one is needed again and again."""
        return self.name in _CHORES and len(self.words) > 1 and not (self.name == "cd" and self.words[1][0] in '/~"$.')

    @property
    def is_routine(self) -> bool:
        """True if the command only looks around or moves files, as in any project."""
        program, _, rest = self.name.partition(" ")
        asks = bool(self.options & {"--help", "--version"})
        return asks or program in _LOOKING or self.name in _INTERPRETERS or (program == "git" and rest in _GIT_LOOKING)


@lru_cache(maxsize=50_000)
def commands_in(line: str) -> tuple[ShellCommand, ...]:
    """Split a shell line into its commands. A pipeline counts as its first command, unless `xargs` runs one."""
    found: list[ShellCommand] = []
    stages: list[list[str]] = [[]]
    setting: tuple[str, ...] = ()
    wrapper: tuple[str, ...] = ()
    ignoring = False
    for token in [*_TOKEN.findall(_HERE_DOCUMENT.sub("", line).replace("\\\n", " ")), ";"]:
        words = stages[-1]
        if token in ("&&", "||", ";", "\n", "(", ")"):
            if (
                words[:1] == ["xargs"]
                and (name := _command_name(_skip_leading_flags(words[1:])))
                and name not in _LOOKING
            ):
                found.append(ShellCommand(name, tuple(word for stage in stages for word in ("|", *stage))[1:], setting))
            elif name := _command_name(first := stages[0]):
                found.append(ShellCommand(name, tuple(first), setting, wrapper))
                if name in _SETS_UP and len(first) == 2 and not first[1].startswith(("/", "~", '"', "$")):
                    setting += (" ".join(first),)
            stages, wrapper, ignoring = [[]], (), False
        elif token == "|":
            stages, ignoring = [*stages, []], False
        elif token.startswith("#") or _REDIRECTS.match(token):
            ignoring = True
        elif not ignoring and (words or token not in _PREFIXES):
            words.append(token)
            if words[0] == "timeout" and len(words) == 2:
                wrapper = wrapper if stages[1:] else tuple(words)
                words.clear()
    return tuple(found)


def _command_name(words: list[str]) -> str:
    """Return a command's program and subcommands without its arguments, as `git commit` or `python -m pytest`."""
    while words and _SETTING.match(words[0]):
        words = words[1:]
    if not words or not _PROGRAM.fullmatch(words[0]):
        return ""
    program, rest = words[0], words[1:]
    if program in _INTERPRETERS or program.rpartition("/")[2] in _INTERPRETERS:
        if rest[:1] == ["-m"] and (module := _command_name(rest[1:])):
            return f"{program} -m {module}"
        if rest and _SCRIPT.fullmatch(rest[0]):
            return " ".join([program, rest[0], *filter(_WORD.fullmatch, rest[1:2])])
        if not rest or not _WORD.fullmatch(rest[0]):
            return program
    if program in _RUNNERS:
        return f"{program} {_command_name(_skip_leading_flags(rest))}".strip()
    if rest and (flag := rest[0].partition("="))[0] in _SAYS_WHERE.get(program, ()):
        rest = rest[1 if flag[1] else 2 :]
    if program.rpartition("/")[2] in _NO_SUBCOMMAND | _LOOKING or not rest or not _WORD.fullmatch(rest[0]):
        return program
    if rest[0] in _RUNS_ANOTHER:
        return f"{program} {rest[0]} {_command_name(_skip_leading_flags(rest[1:]))}".strip()
    is_a_group = program in _TWO_SUBCOMMANDS and rest[0] in _GROUPS
    return " ".join([program, rest[0], *filter(_WORD.fullmatch, rest[1:2] if is_a_group else ())])


def _skip_leading_flags(words: list[str]) -> list[str]:
    return next((words[at:] for at, word in enumerate(words) if not word.startswith("-")), [])
