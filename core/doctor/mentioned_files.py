"""Finds the files that the memory names, in links and in prose, and which of them are missing."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from lamina.core.doctor.claims import Claim, claims, pages_to_check, tells_of_today
from lamina.core.doctor.project_files import project_files
from lamina.core.doctor.relied_on import skill_folder
from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory
from lamina.core.layers.notes.places import is_own_index
from lamina.core.text.headings import Topic, topic_of
from lamina.core.text.links import Link, links_in
from lamina.core.text.regex import regex
from lamina.core.workspace import git
from lamina.core.workspace.layer import Layer

_PATH = r"[\w.](?:[\w./@-]|(?<=/)\([\w-]+\)(?=/))*"  # a router's folder may be named `(tabs)`
_SUFFIX = r"\.[a-z][a-z\d]{0,6}"
_NAMED = regex(
    rf"\[[^\[\]]*\]\([^()]*\)|\b\w++://\S+|`(?:\./)?(?P<code>{_PATH}(?:/|{_SUFFIX}))(?::[\w:-]+)?`"
    rf"|`(?:\w+ |\./)(?:\./)?(?P<run>{_PATH}/[\w.-]+{_SUFFIX})(?: [^`]*)?`|`[^`]*`"
    rf"|(?a:(?<![\w/.@~$\\<>{{}}\]*:-])(?:\./)?(?P<bare>[\w.][\w.-]*/[\w./-]*{_SUFFIX})(?![\w/*>}}-]|\.\w))"
)
_RUN = regex(
    rf"(?a)(?:\$ )?(?:(?:python3?|node|bash|sh|ruby|php|uv run(?: python)?) (?:\./)?|\./)({_PATH}{_SUFFIX})(?: |$)"
)
_PLACEHOLDER = regex(
    r"YYYY|NNN|XX|\.\.\.|[{}<>*$]|(?:^|/)(?:[Yy]our|My|my)[A-Z]|[a-z]Name\b|(?:^|/)[XYZ][/.]"
    r"|(?i:(?:^|[/_.-])(?:foo|bar|baz|example|sample|your|my|some|name|file|filename|path/to|xyz|x|n)(?:[/_.-]|$))"
)
_BUILT = regex(
    r"(?:^|/)(?:dist|build|out|target|bin|obj|node_modules|\.?venv|coverage|tmp|logs?|__pycache__|\.git|\.next)(?:/|$)"
)
# A sentence may name a file as something to make or to check for, or that is only sometimes there.
_TO_BE_MADE = regex(
    r"(?i)\b(?:creat|generat|writ|sav|output|produc|export|append|record|(?:add|copy|if|unless)\b|crea|cria|genera|erstell)"
    r"|^\W*(?:check|look for|comprueba|revisa|v[eé]rifi\w+|prüfe)\b|创建|生成|新建|作成|생성"
)
_DATA = regex(r"\.(?:jsonl?|csv|tsv|txt|log|pid|lock|db|sqlite3?|pkl|parquet|ya?ml|toml|ini|xml|html|png|pdf|zip)$")
_STARTED_WHEN_NEEDED = regex(r"(?i)/(?:todo|lessons)\.md$|^docs?/.*/$")
_A_TOOLS_STATE = regex(r"\.[\w-]+/(?!settings)[^/]+\.(?:jsonl?|log|lock|db)$")
_SITE_PAGE = regex(r"/[^.]*")
_OF_A_SKILL = ("references/", "referencias/", "scripts/", "assets/")


class Mention(NamedTuple):
    """A place where the memory names a file."""

    document: Document
    line: int
    written: str
    name: str
    """From the workspace's root."""
    link: Link | None = None
    may_be_unmade: bool = False
    is_only_listed: bool = False
    """Its line is a heading, or says nothing else."""


def missing_mentions(memory: Memory) -> list[Mention]:
    """Return the mentions of files that should exist and do not, leaving out those that are ignored or made in use."""
    absent = [each for each in _mentions(memory) if not _exists(memory, each)]
    unmade = {each.name for each in absent if each.may_be_unmade and each.document.layer is not Layer.STATUS}
    absent = [each._replace(may_be_unmade=True) if each.name in unmade else each for each in absent]
    absent = [each for each in absent if _should_exist(memory, each)]
    names = sorted({each.name for each in absent})
    data = [name for name in names if _DATA.search(name) and not project_files(memory).departure_of(name)]
    in_the_code = git.found_in_code(memory.root, sorted({posixpath.basename(name) for name in data}))
    excused = git.ignored(memory.root, names) | {name for name in data if posixpath.basename(name) in in_the_code}
    excused |= git.ignored(memory.root, sorted({*map(_as_if_from_the_root, absent)} - {""}))
    return [each for each in absent if excused.isdisjoint([each.name, _as_if_from_the_root(each)])]


def _as_if_from_the_root(mention: Mention) -> str:
    """Return what a link names if it was written from the root, as Claude reads it, or "" if it cannot have been."""
    link = mention.link
    return posixpath.normpath(link.name) if link and not link.name.startswith(("/", "../")) else ""


def _exists(memory: Memory, mention: Mention) -> bool:
    files, beside = project_files(memory), posixpath.join(posixpath.dirname(mention.document.name), mention.written)
    if mention.link:
        from_the_root = [] if mention.link.name.startswith("../") else [mention.link.name.lstrip("/")]
        return any(map(files.exists, (mention.name, f"{mention.name}.md", *from_the_root)))
    return files.exists(mention.name) or files.exists(beside) or bool(files.ending_in(mention.name))


def _should_exist(memory: Memory, mention: Mention) -> bool:
    """True if something shows that the name is one of this project's files: git's history, a link, or its folder."""
    files, name = project_files(memory), mention.name
    if not mention.link and _PLACEHOLDER.search(mention.written) and not files.had(name):
        return False
    if "/" not in name and not mention.link:  # `cache/` or `notes.md` may be anywhere, in any project
        is_standing = mention.document.layer in (Layer.RULES, Layer.FACTS) and not mention.may_be_unmade
        return is_standing and (files.had(name) or ("/" not in mention.written and bool(files.departure_of(name))))
    if not mention.link and mention.written.startswith(".") and mention.written.endswith("/"):
        return False  # a tool makes its folder when it has something to keep there
    if files.departure_of(name):  # a status lists the files of finished work, which may have moved on since
        is_a_record = mention.document.layer is Layer.STATUS and (mention.is_only_listed or mention.may_be_unmade)
        return bool(mention.link) or not is_a_record
    if _BUILT.search(name) or files.is_in_a_submodule(name):
        return False
    if mention.link:  # a skill that was copied in has many links into the repository that it came from
        return name.startswith(skill_folder(mention.document)) and not _SITE_PAGE.fullmatch(mention.link.name)
    is_written_otherwise = files.is_short_for_a_file(name) or files.is_a_name_in_a_module(name)
    return not mention.may_be_unmade and not is_written_otherwise and _has_its_place(memory, mention)


def _has_its_place(memory: Memory, mention: Mention) -> bool:
    """True if a file that git never had is in a folder that the project has. The rules are held to the most."""
    files, name, layer = project_files(memory), mention.name, mention.document.layer
    top, parent = name.partition("/")[0], posixpath.dirname(name)
    is_beside = files.has_files_in(posixpath.join(posixpath.dirname(mention.document.name), top))
    if layer is Layer.SKILL:  # which may speak of any project
        return is_beside and name.startswith(_OF_A_SKILL)
    if _STARTED_WHEN_NEEDED.search(mention.written) or _A_TOOLS_STATE.match(name):
        return False
    # A folder of rules is often copied from a kit, whose layout is not the project's.
    if layer in (Layer.RULES, Layer.FACTS) and not mention.document.name.startswith(".claude/rules/"):
        return is_beside or files.has_files_in(top) or ("/" in parent and bool(files.ending_in(parent)))
    return files.has_files_in(parent) and not mention.written.endswith("/") and not _DATA.search(name)


def _mentions(memory: Memory) -> Iterator[Mention]:
    for document in pages_to_check(memory):
        if "template" not in document.name.lower() and not is_own_index(document):
            yield from _links(memory, document)
            yield from _names_in_text(document) if tells_of_today(document) else ()


def _links(memory: Memory, document: Document) -> Iterator[Mention]:
    files, folder = project_files(memory), posixpath.dirname(document.name)
    for link in links_in(document.page):
        name = link.name.lstrip("/") if link.name.startswith("/") else posixpath.join(folder, link.name)
        if not files.exists(name) and not files.had(posixpath.normpath(name)) and files.had(link.name):
            name = link.name  # it was written from the root, as Claude reads it
        if ("." in link.name or "/" in link.name) and not _PLACEHOLDER.search(link.name):
            yield Mention(document, link.line, link.written, posixpath.normpath(name), link)


def _names_in_text(document: Document) -> Iterator[Mention]:
    for claim in claims(document):
        if claim.language is None:
            names = [match["code"] or match["run"] or match["bare"] for match in _NAMED.finditer(claim.text)]
        else:
            names = [match[1]] if (match := _RUN.match(claim.text)) else []
        for name in filter(None, names):
            is_only_listed = claim.text.startswith("#") or not any(map(str.isalpha, claim.words))
            place = document, claim.line_of(name)
            yield Mention(*place, name, posixpath.normpath(name), None, _is_a_plan(claim), is_only_listed)


def _is_a_plan(claim: Claim) -> bool:
    """True if the files that a claim names may be still to come, as they may in a status outside its State."""
    if claim.document.layer is Layer.STATUS and topic_of(claim.heading) is not Topic.STATE:
        return True
    return claim.language is None and bool(_TO_BE_MADE.search(claim.words))
