"""Finds the commands in the memory that the project has no script for, or that use another package manager."""

import posixpath
import re
from collections.abc import Iterator
from difflib import get_close_matches
from fnmatch import fnmatchcase

from lamina.core.doctor.claims import Claim
from lamina.core.doctor.dependencies.manifests import name_key, pins_by_name
from lamina.core.doctor.dependencies.mismatch import Mismatch
from lamina.core.doctor.dependencies.runners import PACKAGE_MANAGERS, package_managers, scripts_of
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr
from lamina.core.text.regex import regex
from lamina.core.text.words import word_set
from lamina.core.workspace.layer import Layer

_NAME = r"(?P<name>[a-zA-Z][\w:.-]*\w)(?![\w:.-]*[*<{\[/=$])(?![\w-]|[:.][\w.])"
_COMMAND = regex(
    r"(?:^|[;&|] *)(?:[$>] +)?(?:[A-Z_]+=\S+ +)*(?:(?:uv|poetry) run )?"
    r"(?P<command>(?:(?P<tool>npm|pnpm|yarn|bun)(?: (?:--filter|-F|--prefix|-C|--cwd)[ =]\S+| -r)*"
    r"(?P<run> run(?:-script)?)?"
    rf"|(?P<other>make(?: -j ?\d*)?|just|task|poe|deno task|composer run(?:-script)?)) {_NAME})(?P<rest>[^;&|]*)"
)
_IN_PROSE = regex(r"`+([^`]+)`+|\b((?:npm|pnpm|yarn|bun) run \S+)")
_ONLY_OPTIONS = regex(r"\s*(?:$|-|[A-Z_]+=)")
_SHELLS = word_set("bash sh shell zsh fish console terminal powershell pwsh ps1 cmd bat")
# The commands of pnpm and Yarn themselves. Any other word after them is a script, or a package's program.
_BUILT_IN = word_set(
    "install i ci add remove rm uninstall update up upgrade upgrade-interactive exec dlx create init link unlink "
    "publish pack audit outdated why list ls info view config cache store workspace workspaces global version login "
    "logout prune rebuild dedupe import patch patch-commit fetch deploy env set run node npm plugin help doctor setup "
    "search approve-builds self-update licenses root bin whoami constraints explain check tsc"
)


def command_mismatches(memory: Memory, claim: Claim) -> Iterator[Mismatch]:
    """Yield a mismatch for each command in a claim that would fail."""
    for match in _commands_in(claim):
        if match["tool"] and not claim.may_be_a_warning:
            yield from _other_manager(memory, claim, match)
        may_be_planned = claim.document.layer is Layer.STATUS and claim.language is None
        if not may_be_planned and (not match["tool"] or _runs_a_script(memory, match)):
            yield from _missing_script(memory, claim, match)


def _commands_in(claim: Claim) -> Iterator[re.Match[str]]:
    if claim.language is None:
        for span in _IN_PROSE.finditer(claim.text):
            yield from _COMMAND.finditer(span[1] or span[2])
    elif claim.language in _SHELLS:
        yield from _COMMAND.finditer(claim.text)
    elif claim.language in ("", "text"):  # which may as well hold prose, as in "make sure that…"
        yield from (each for each in _COMMAND.finditer(claim.text) if each["run"] or _ONLY_OPTIONS.match(each["rest"]))


def _runs_a_script(memory: Memory, match: re.Match[str]) -> bool:
    """True unless a package manager's command is one of its own, a file, or the program of an installed package."""
    tool, name = match["tool"], match["name"]
    if tool == "npm":
        return bool(match["run"]) or name == "test"
    is_a_program = ":" not in name and any(name_key(name) in key for key in pins_by_name(memory))
    is_its_own = name in _BUILT_IN or (tool == "bun" and not match["run"] and ":" not in name)
    return not ((is_a_program and name not in ("test", "lint", "build")) or is_its_own or "." in name)


def _missing_script(memory: Memory, claim: Claim, match: re.Match[str]) -> Iterator[Mismatch]:
    runner, name, command = match["tool"] or match["other"].split()[0], match["name"], match["command"]
    scripts = scripts_of(memory, runner)
    if scripts is None or any(fnmatchcase(name, each) for each in scripts.names):
        return
    # A Makefile may be generated, so one in some other folder says nothing of this command.
    folders = (posixpath.dirname(source) for source in scripts.sources)
    if runner == "make" and not any(claim.document.name.startswith(folder) for folder in folders):
        return
    nearest = next(iter(get_close_matches(name, sorted(each for each in scripts.names if "*" not in each), 1, 0.8)), "")
    source = posixpath.basename(scripts.sources[0])
    lacks = (
        tr("no {source} has that script", source=source)
        if scripts.sources[1:]
        else tr("{sources} has no such script", sources=scripts.sources[0])
    )
    message = tr("names `{command}`, but {lacks}", command=command, lacks=lacks) + (
        tr("; the nearest is {nearest}", nearest=nearest) if nearest else ""
    )
    new = command.removesuffix(name) + nearest if nearest else ""
    yield Mismatch(message, f"{runner} {name}", command, new, scripts.sources[0])


def _other_manager(memory: Memory, claim: Claim, match: re.Match[str]) -> Iterator[Mismatch]:
    """Yield a mismatch if a command installs with another package manager. Any of them can run a script."""
    tool, managers = match["tool"], package_managers(memory)
    installs = match["name"] in ("install", "ci") and not match["rest"].strip()
    if len(managers) != 1 or tool in managers:
        return
    ((used, source),) = managers.items()
    if installs and used in PACKAGE_MANAGERS and not re.search(rf"\b{used}\b", claim.text):
        message = tr(
            "runs {tool}, but {source} shows that the project uses {used}", tool=tool, source=source, used=used
        )
        yield Mismatch(message, tool, match["command"], f"{used} install")
