"""Reports rules and facts that no longer agree with the project's manifests."""

import re
import sys
from collections.abc import Iterator
from difflib import get_close_matches
from fnmatch import fnmatchcase
from functools import partial
from typing import NamedTuple

from lamina.core.changes.staging import Staging
from lamina.core.checks.compare.claims import claim_of
from lamina.core.checks.compare.lexicon import lexicon
from lamina.core.checks.compare.terms import sentences
from lamina.core.checks.finding import Finding, Fix, Severity
from lamina.core.doctor.dependencies.libraries import BY_MANIFEST
from lamina.core.doctor.dependencies.manifests import Manifests, read_manifests
from lamina.core.doctor.dependencies.versions import allows, lowest_in
from lamina.core.errors import UserError
from lamina.core.layers.agents_export import stage_export
from lamina.core.layers.document import Document
from lamina.core.layers.marks import exported_lines
from lamina.core.layers.memory import Memory
from lamina.core.layers.retiring import replace_lines
from lamina.core.layers.rules import agents_file
from lamina.core.text.markdown import Kind
from lamina.core.text.regex import regex
from lamina.core.text.words import word_set
from lamina.core.workspace.layer import Layer

_SCRIPT = regex(
    r"(?<![\w/-])(?P<tool>npm|pnpm|yarn|bun)(?P<run> run(?:-script)?)? (?P<name>[a-z][\w:.-]*\w)(?![\w:.-]*[*<{/])"
)
_MAKE = regex(r"(?:^|[`;&|$] *)make(?: -j ?\d*)? (?P<name>[a-zA-Z][\w.-]*\w)(?![\w=/*<{-])")
_VERSION = regex(
    r"(?<![\w/@.-])[`*]{0,4}(?P<name>@?[A-Za-z][\w./-]*+)[`*]{0,4}(?::?\s+\(?|@| *\| *)"
    r"(?P<floor>>= ?|≥ ?)?[v^~]?"
    r"(?P<version>\d+(?:\.\d+){0,2})(?:\.x|(?P<open>\+| or (?:newer|later|higher)| o superior))?"
    r"(?![\w%]|\.\d|-\w| ?(?:ms|s|sec\w*|min\w*|times|tests|files|lines|workers)\b)"
)
_DEPENDENCY = regex(
    r"(?i)(?:depends on|depende de|(?:la )?(?:librer[ií]a|biblioteca)) `([\w@/-]+)`|`([\w@/-]+)` (?:library|dependency)"
)
_USES = regex(
    r"(?i)\b(?P<verb>uses?|using|built (?:with|on)|depends? on|usa(?:mos|n)?|utiliza(?:mos)?|depende de) "
    r"(?:the )?(?P<mark>[`*]+)?(?P<name>[a-z][\w.-]*\w)[`*]*(?P<after> (?:for|para|v?\d|library)\b)?"
)
_BUILT_IN = word_set(
    "install i ci add remove rm uninstall update up upgrade exec dlx x create init link unlink publish pack audit "
    "outdated why list ls info view config cache store workspace workspaces global version login prune rebuild "
    "dedupe import patch fetch deploy env set run node plugin help doctor setup search approve-builds licenses root "
    "bin fund whoami tsc"
)
_PACKAGE_NAMES = {
    "node.js": "node", "nodejs": "node", "next.js": "next", "nextjs": "next", "vue.js": "vue",
    "tailwind": "tailwindcss", "angular": "@angular/core",
}  # fmt: skip
_ALSO_WORDS = word_set(
    "solid express moment black ember parcel yarn bun single double requests click rich underscore bootstrap attrs "
    "hypothesis textual passport chalk commander pillow"
)


class _Mismatch(NamedTuple):
    message: str
    subject: str
    old: str = ""
    new: str = ""


def audit(memory: Memory) -> Iterator[Finding]:
    """Yield findings for commands, versions and libraries that the manifests contradict, and for a stale export."""
    documents = [doc for layer in (Layer.RULES, Layer.FACTS) for doc in memory.own_documents(layer) if doc.is_current]
    manifests = read_manifests(memory) if documents else Manifests()
    for document in documents if manifests != Manifests() else ():
        yield from _drift_in_file(document, manifests)
    yield from _outdated_rules_export(memory)


def _drift_in_file(document: Document, manifests: Manifests) -> Iterator[Finding]:
    page, copied = document.page, exported_lines(document.page)
    for index, line in enumerate(page.lines):
        kind = page.kinds[index]
        if kind not in (Kind.TEXT, Kind.CODE) or index in copied or not line.strip() or len(line) > 2000:
            continue
        for sentence in [line.partition(" #")[0].strip()] if kind is Kind.CODE else sentences(line):
            faults = _mismatches_in(sentence, manifests, kind is Kind.CODE)
            for fault in faults if faults and (kind is Kind.CODE or _states_a_present_fact(sentence)) else ():
                new = [line.replace(fault.old, fault.new)]
                stage = partial(replace_lines, document=document, start=index, stop=index + 1, new=new)
                fixes = (Fix(f"Write “{fault.new}” instead", stage),) if fault.new else ()
                yield Finding(
                    "drift", Severity.WARNING, document.name, index + 1, fault.message, fault.subject, fixes=fixes
                )


def _mismatches_in(sentence: str, manifests: Manifests, in_code: bool) -> list[_Mismatch]:
    """Return what one sentence says that the manifests contradict. Of two checks on one subject, the first counts."""
    found = [*_command_mismatches(sentence, manifests, in_code)]
    for check in (
        ()
        if in_code
        else (_version_mismatches, _rival_tool_mismatches, _missing_dependencies, _missing_well_known_libraries)
    ):
        found += [each for each in check(sentence, manifests) if all(each.subject != f.subject for f in found)]
    return found


def _states_a_present_fact(sentence: str) -> bool:
    claim = claim_of(sentence)
    return claim.is_settled and claim.sign > 0 and not claim.announces


def _command_mismatches(sentence: str, manifests: Manifests, in_code: bool) -> Iterator[_Mismatch]:
    quoted = sentence if in_code else " ".join(re.findall(r"`[^`]+`", sentence))
    for match in _SCRIPT.finditer(sentence) if manifests.scripts is not None else ():
        is_turned_down = not in_code and match["tool"] in claim_of(sentence).rejected
        is_global = re.search(r" (?:-g|--global)\b", sentence)
        if (match["run"] or match[0] in quoted) and not is_turned_down and not is_global:
            yield from _script_mismatches(match, manifests)
    for match in _MAKE.finditer(quoted) if manifests.targets is not None else ():
        targets = manifests.targets or set()
        if match["name"] != "sure" and not any(fnmatchcase(match["name"], each.replace("%", "*")) for each in targets):
            yield _unknown_command_mismatch(
                f"make {match['name']}", match["name"], targets, "the Makefile has no such target"
            )


def _script_mismatches(match: re.Match[str], manifests: Manifests) -> Iterator[_Mismatch]:
    command, tool, name, scripts = match[0], match["tool"], match["name"], manifests.scripts or set()
    is_for_this_project = match["run"] or name in scripts or name in ("install", "ci", "add")
    if manifests.managers and tool not in manifests.managers and is_for_this_project:
        used, source = next(iter(manifests.managers.items()))
        message = f"runs {tool}, but {source} shows that the project uses {used}"
        yield _Mismatch(message, tool, command, command.replace(tool, used, 1))
    # The other managers run a script, or a package's own program, without `run`.
    is_a_script = match["run"] or (
        name in ("test", "start") if tool == "npm" else tool != "bun" and name not in _BUILT_IN
    )
    if is_a_script and name not in scripts and (tool == "npm" or name not in manifests.packages) and "." not in name:
        yield _unknown_command_mismatch(command, name, scripts, "package.json has no such script")


def _unknown_command_mismatch(command: str, name: str, known: set[str], problem: str) -> _Mismatch:
    nearest = next(iter(get_close_matches(name, sorted(known), 1, 0.7)), "")
    new = command.removesuffix(name) + nearest if nearest else ""
    message = f"names `{command}`, but {problem}" + (f"; it has {nearest}" if nearest else "")
    return _Mismatch(message, command, command, new)


def _version_mismatches(sentence: str, manifests: Manifests) -> Iterator[_Mismatch]:
    for match in _VERSION.finditer(sentence):
        name, stated, or_newer = match["name"], match["version"], bool(match["open"] or match["floor"])
        pins = manifests.packages.get(_PACKAGE_NAMES.get(name.lower(), name.lower()), [])
        pins = [pin for pin in pins if re.search(r"\d", pin.wanted)]
        # "Express 4" is a version; "click 3 buttons" is not.
        is_a_version = "." in stated or not name.islower() or or_newer or re.search(r"[@`]| v\d", match[0])
        if pins and is_a_version and not any(allows(pin.wanted, stated, or_newer=or_newer) for pin in pins):
            message = f"says {name} {stated}, but {pins[0].source} asks for {pins[0].wanted}"
            corrected = match[0].replace(stated, lowest_in(pins[0].wanted, stated))
            yield _Mismatch(message, f"{name} {stated}", match[0], corrected)


def _rival_tool_mismatches(sentence: str, manifests: Manifests) -> Iterator[_Mismatch]:
    """Yield a mismatch for each named tool that is not installed, while another one for its job is."""
    claim, installed = claim_of(sentence), manifests.by_concept
    for term in (term for term in claim.terms if term.concept in claim.about and term.concept not in installed):
        roles = (role for role in lexicon().roles_of.get(term.concept, ()) if role.exclusive)
        rivals = (each for role in roles if len(role.rivals & claim.about) == 1 for each in sorted(role.rivals))
        is_the_tool = (term.is_name or term.word not in _ALSO_WORDS) and term.word not in sys.stdlib_module_names
        is_a_command = re.search(
            rf"{re.escape(term.word)}[ -](?:[\w :-]+`|run|compat|style|like|regis|pack)", sentence.lower()
        )
        if is_the_tool and not is_a_command and (rival := next((each for each in rivals if each in installed), "")):
            yield _Mismatch(f"names {term.word}, but {installed[rival]} has {rival} and not that", term.word)


def _missing_dependencies(sentence: str, manifests: Manifests) -> Iterator[_Mismatch]:
    for match in _DEPENDENCY.finditer(sentence) if manifests.sources else ():
        name = (match[1] or match[2]).lower()
        if name.replace("_", "-") not in manifests.packages and name not in sys.stdlib_module_names:
            yield _Mismatch(f"names the dependency {name}, which {' and '.join(sorted(manifests.sources))} lacks", name)


def _missing_well_known_libraries(sentence: str, manifests: Manifests) -> Iterator[_Mismatch]:
    for match in _USES.finditer(sentence):
        name = match["name"].lower()
        # "Use requests sparingly" is about no library.
        is_named = name not in _ALSO_WORDS or match["mark"] or match["after"] or match["verb"].lower().startswith("dep")
        for source in sorted(manifests.sources) if is_named and name not in manifests.by_part else ():
            if name in BY_MANIFEST[source] and name not in manifests.brought_along:
                yield _Mismatch(f"names the dependency {name}, which {source} lacks", name)


def _outdated_rules_export(memory: Memory) -> Iterator[Finding]:
    agents = memory.find(agents_file(memory))
    if agents and (block := exported_lines(agents.page)):
        staging = Staging(memory.workspace)
        try:
            stage_export(staging, memory)
        except UserError:
            return
        if staging.change_set("").changes:
            fix = Fix(f"Export the rules to {agents.name} again", partial(stage_export, memory=memory), automatic=True)
            message = "has an export that is older than the rules"
            yield Finding("drift", Severity.NOTE, agents.name, block.start + 1, message, fixes=(fix,))
