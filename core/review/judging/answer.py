"""Reads a model's answer to a review request, checks each verdict, and keeps those that hold."""

from collections.abc import Iterator
from typing import NamedTuple

from lamina.core.changes.lock import locked
from lamina.core.checks.lesson_form import LONGEST_RULE
from lamina.core.drafting.verify import is_quoted_from, name_missing_from
from lamina.core.errors import UserError
from lamina.core.layers.memory import Memory
from lamina.core.messages import tr, tr_count
from lamina.core.privacy.credentials import mask
from lamina.core.review.judging.passages import SentPassage, all_passages
from lamina.core.review.judging.record import Kept, Kind, load_judged, save_judged
from lamina.core.text.display import one_line
from lamina.core.text.markdown import BULLET
from lamina.core.text.regex import regex
from lamina.core.text.splice import split_lines
from lamina.core.text.words import shorten, words

_REQUEST = regex(r"(?im)^\W*+request\W+([0-9a-f]{8})\b")
_CITATION = regex(r"""^\W*+([0-9a-f]{8})\b[^"“«„'‘]{0,30}["“«„'‘](.*)["”»“'’]\W*$""")
_KINDS = {" ".join(words(kind)): kind for kind in Kind}
_LONGEST_LINE = 4_000
_LOCK_SECONDS = 20


class Claim(NamedTuple):
    """One bullet of an answer, not yet checked."""

    kind: Kind
    lines: list[str]
    quotes: list[tuple[str, str]]
    """A passage's ID, and words from it."""


class ReviewAnswer(NamedTuple):
    request: str
    claims: list[Claim]


class Outcome(NamedTuple):
    """How many of an answer's verdicts were kept, and why each of the others was not."""

    kept: int
    dropped: list[str]

    def __str__(self) -> str:
        if not self.kept and not self.dropped:
            return tr("The model found nothing to report.")
        kept = tr_count(
            "Kept {count:,} verdict for the review and the doctor.",
            "Kept {count:,} verdicts for the review and the doctor.",
            self.kept,
        )
        return (
            tr("{kept} Dropped {number}: {dropped}", kept=kept, number=len(self.dropped), dropped=self.dropped[0])
            if self.dropped
            else kept
        )


def read_review_answer(text: str, source: str) -> ReviewAnswer:
    """Parse an answer. Raises UserError if it neither names its request nor has a verdict."""
    lines = [" " * line[:1].isspace() + one_line(line) for line in split_lines(mask(text))]
    request, claims = _REQUEST.search("\n".join(lines)), list(_claims(lines))
    if not request and not any(claim.quotes for claim in claims):
        raise UserError(
            tr("{source} is no answer to a review request.", source=source),
            hint=tr("It starts with a line `Request: …`."),
        )
    if "<passages>" in text:
        raise UserError(
            tr("{source} is the request, and not its answer.", source=source), hint=tr("Paste it into a chat first.")
        )
    return ReviewAnswer(request[1].lower() if request else "", claims)


def keep_answers(memory: Memory, answers: list[ReviewAnswer]) -> Outcome:
    """Keep each verdict whose quotations are real, and note which passages have been judged."""
    passages = {each.id: each for each in all_passages(memory, with_imported_chats=True)}
    checked = [(claim, _doubt_about(claim, passages)) for answer in answers for claim in answer.claims]
    new = [_as_kept(claim, passages) for claim, doubt in checked if not doubt]
    with locked(memory.workspace, _LOCK_SECONDS):
        judged = load_judged(memory.workspace)
        standing = [each for each in judged.verdicts if all(name in passages or ":" in at for at, name in each.cited)]
        # A later verdict on the same passages takes the place of an earlier one.
        distinct = {(each.text * (each.kind is Kind.KEEP), *sorted(each.cited)): each for each in (*standing, *new)}
        judged.verdicts = list(distinct.values())
        read = {*judged.read, *(name for answer in answers for name in judged.asked.pop(answer.request, ()))}
        judged.read = sorted(read & passages.keys())
        save_judged(memory.workspace, judged)
    return Outcome(len(new), [doubt for _, doubt in checked if doubt])


def _claims(lines: list[str]) -> Iterator[Claim]:
    kind, claim = None, None
    for line in (each[:_LONGEST_LINE] for each in lines):
        bullet = BULLET.match(line)
        if claim and (citation := _CITATION.match(line[bullet.end() :] if bullet else line)):
            claim.quotes.append((citation[1], citation[2]))
        elif (title := " ".join(words(line))) in _KINDS or line.startswith("#"):
            kind, claim = _KINDS.get(title), None
        elif kind and bullet and not (claim and bullet[1] and not claim.quotes):
            claim = Claim(kind, [line[bullet.end() :].strip()], [])
            yield claim
        elif claim and not claim.quotes and not bullet:
            claim.lines.append(line.strip())


def _doubt_about(claim: Claim, passages: dict[str, SentPassage]) -> str:
    """Say why a verdict cannot be kept, or return "" if it can."""
    text = " ".join(claim.lines).strip()
    said = tr("“{text}”", text=shorten(text, 50))
    if any(name not in passages or not is_quoted_from(quote, passages[name].text) for name, quote in claim.quotes):
        return tr("{said} quotes words that are not in the memory.", said=said)
    cited = [passages[name] for name in dict(claim.quotes)]
    if len(cited) < (1 if claim.kind is Kind.KEEP else 2):
        return tr("{said} cites too few passages.", said=said)
    if claim.kind in (Kind.CONFLICT, Kind.OVERTURNED):
        disputed = cited[:1] if claim.kind is Kind.OVERTURNED else cited
        return (
            ""
            if any(each.statement for each in disputed)
            else tr("{said} is not about a rule, fact or lesson.", said=said)
        )
    if not text or len(text) > 2 * LONGEST_RULE:
        return tr("{said} is no rule of one or two sentences.", said=said)
    missing = name_missing_from(text, "\n".join(f"{each.text} {each.under} {each.evidence.path}" for each in cited))
    return tr("{said} names {missing}, which its passages do not.", said=said, missing=missing) if missing else ""


def _as_kept(claim: Claim, passages: dict[str, SentPassage]) -> Kept:
    cited = [(passages[name].evidence.path, name) for name in dict(claim.quotes)]
    return Kept(claim.kind, shorten(" ".join(claim.lines).strip(), 2 * LONGEST_RULE), cited)
