"""Reports files that leak or cannot be read: credentials, broken headers, and personal files in git."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial

from lamina.core.changes.staging import Staging
from lamina.core.checks.finding import Finding, FindingPlace, Fix, Severity
from lamina.core.checks.gate import may_hold_credentials
from lamina.core.doctor.live_credentials import live_credentials
from lamina.core.doctor.notices import findings_from_notices
from lamina.core.doctor.relied_on import is_installed, is_relied_on
from lamina.core.errors import UserError
from lamina.core.layers.document import Document
from lamina.core.layers.memory import Memory
from lamina.core.layers.personal import keep_out_of_git
from lamina.core.layers.retiring import replace_lines
from lamina.core.messages import tr, tr_count
from lamina.core.privacy.credentials import MASK
from lamina.core.text.frontmatter import Header
from lamina.core.workspace import git
from lamina.core.workspace.checkout import checkout_top
from lamina.core.workspace.layer import Layer
from lamina.core.workspace.records import DISMISSED_RECORD, REVIEW_RECORD, read_record


def audit(memory: Memory) -> Iterator[Finding]:
    """Yield findings for credentials, unreadable files, broken headers, and personal files in git."""
    for name in (REVIEW_RECORD, DISMISSED_RECORD):
        try:
            read_record(memory.workspace, name)
        except UserError as error:
            yield Finding("unreadable", Severity.ERROR, name, 1, str(error).removeprefix(name).strip())
    # The user's other skills and instincts are not this project's to fix.
    own = [d for d in memory.documents() if not d.file.outside or d.file.private or d.layer is Layer.PERSONAL]
    by_problem: dict[tuple[Layer, str], list[Finding]] = defaultdict(list)
    for document in own:
        is_kept_as_it_is = document.layer in (Layer.ARCHIVE, Layer.EXERCISE) or document.is_put_away
        for notice in () if is_kept_as_it_is else _notice_findings(document):
            finding = notice._replace(fixes=_quoting_fix(document, notice))
            if notice.check == "frontmatter":
                problem = notice.subject.partition("(")[0]  # without the parser's own words
                # Another tool has its own idea of a header, and Lamina reads an unquoted value well.
                if not document.owner and (is_relied_on(memory, document) or not finding.fixes):
                    by_problem[document.layer, problem].append(finding)
            elif notice.check != "sensitivity":  # which has a check of its own
                yield finding
        yield from _credential_findings(memory, document)
    for alike in by_problem.values():
        yield from [_as_one(alike)] if alike[1:] else alike
    yield from _skills_without_a_description([each for each in own if is_relied_on(memory, each)])
    yield from _personal_files_open_to_git(memory)


def _as_one(alike: Sequence[Finding]) -> Finding:
    """Return one finding for headers that are all broken in the same way."""
    first, quoting = alike[0], [fix for each in alike for fix in each.fixes]
    fix = Fix(
        tr_count("Quote the values in {count:,} header", "Quote the values in {count:,} headers", len(quoting)),
        partial(_stage_each, quoting),
        automatic=True,
    )
    return first._replace(
        message=tr_count(
            "{message}; the same goes for {count:,} other header",
            "{message}; the same goes for {count:,} other headers",
            len(alike) - 1,
            message=first.message,
        ),
        related=tuple(FindingPlace(each.path, each.line) for each in alike[1:30]),
        fixes=(fix,) if quoting else (),
    )


def _stage_each(fixes: Sequence[Fix], staging: Staging) -> None:
    for fix in fixes:
        fix.stage(staging)


def _skills_without_a_description(documents: Sequence[Document]) -> Iterator[Finding]:
    if names := [each.name for each in documents if each.layer is Layer.SKILL and _lacks_a_description(each)]:
        message = tr("has no description in its frontmatter, which is how Claude tells when to use a skill")
        message += (
            tr_count(
                "; the same goes for {count:,} other skill",
                "; the same goes for {count:,} other skills",
                len(names) - 1,
            )
            if names[1:]
            else ""
        )
        related = tuple(FindingPlace(name, 1) for name in names[1:30])
        yield Finding("frontmatter", Severity.WARNING, names[0], 1, message, "description", related)


def _lacks_a_description(skill: Document) -> bool:
    is_main = skill.path.name.lower() == "skill.md"
    return is_main and not skill.page.meta.get("description") and not skill.notices and not skill.is_secret


def _notice_findings(document: Document) -> Iterator[Finding]:
    return findings_from_notices(document.notices, lambda: Document(document.file).notices)


def _quoting_fix(document: Document, notice: Finding) -> tuple[Fix, ...]:
    """Return a fix that quotes header values, if that repairs the header. Usually a value has `: ` in it."""
    header = next((each for each in document.page.headers if each.start + 1 == notice.line), None)
    if notice.check != "frontmatter" or header is None or document.file.outside:
        return ()
    lines = [
        f"{match[1]}{json.dumps(match[2], ensure_ascii=False)}"
        if (match := re.fullmatch(r"""([\w-]+: +|\s*- (?=[`@]))((?![\s"'\[{|>])(?:[`@].*|.*: .*|.*:))\s*""", line))
        else line
        for line in header.lines
    ]
    if Header(header.start, header.stop, tuple(lines)).problem:
        return ()
    stage = partial(replace_lines, document=document, start=header.start + 1, stop=header.stop - 1, new=lines)
    return (Fix(tr("Quote the value in {name}", name=document.path.name), stage, automatic=True),)


def _credential_findings(memory: Memory, document: Document) -> Iterator[Finding]:
    """Yield one finding for all the credentials in a file. In someone else's skill, a password is only a sample."""
    found = live_credentials(document.page, memory.harmless)
    found = [each for each in found if each.kind != "password or key" or not is_installed(memory, document)]
    if not found or may_hold_credentials(memory, document.name):
        return
    first, *others = found
    secrets = [document.page.text[each.start : each.stop] for each in found]
    title = tr("Mask the {number} credentials", number=len(found)) if others else tr("Mask the credential")
    fixes = () if document.file.outside else (Fix(title, partial(_mask_credentials, document, secrets)),)
    what = tr("a credential ({kind})", kind=tr(first.kind))
    what += tr(", and {number} more", number=len(others)) if others else ""
    message = tr("holds what looks like {what}; if it was ever shared, replace it at its issuer", what=what)
    subject = " ".join(sorted({each.fingerprint for each in found}))
    related = tuple(FindingPlace(document.name, each.line, tr(each.kind)) for each in others[:30])
    yield Finding("secret", Severity.ERROR, document.name, first.line, message, subject, related, fixes)


def _mask_credentials(document: Document, secrets: Sequence[str], staging: Staging) -> None:
    text = staging.text(document.path)
    for secret in sorted(secrets, key=len, reverse=True):  # one may be part of another
        text = text.replace(secret, MASK)
    staging.write(document.path, text)


def _personal_files_open_to_git(memory: Memory) -> Iterator[Finding]:
    names = [file.name for file in memory.files(Layer.PERSONAL) if not file.outside]
    if not names or checkout_top(memory.root) is None:
        return
    tracked = set(git.tracked_files(memory.root))
    for name in (name for name in names if not git.ignores(memory.root, name)):
        fixes: tuple[Fix, ...] = (
            Fix(
                tr("Add {name} to .gitignore", name=name),
                partial(keep_out_of_git, memory=memory, name=name),
                automatic=True,
            ),
        )
        if name in tracked:
            message = tr(
                "is personal, but git tracks it; `git rm --cached {name}` stops that and keeps the file", name=name
            )
            fixes = () if git.would_ignore(memory.root, name) else fixes
            yield Finding("sensitivity", Severity.ERROR, name, 1, message, "tracked", fixes=fixes)
        else:
            message = tr("is personal, but git does not ignore it")
            yield Finding("sensitivity", Severity.WARNING, name, 1, message, fixes=fixes)
