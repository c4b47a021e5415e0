"""What Claude's replies and tool calls give: finished work, lessons, and what is left."""

import re
from collections.abc import Iterator

from lamina.core.drafting.line import DraftLine
from lamina.core.drafting.sentences import as_journal_line, prose_lines, sentences
from lamina.core.drafting.tagged_lessons import tagged_lessons
from lamina.core.layers.draft import items_by_topic
from lamina.core.sessions.model import ASIDE, CommandFix, Exchange
from lamina.core.text.headings import Topic
from lamina.core.text.markdown import Markdown
from lamina.core.text.regex import regex
from lamina.core.text.words import shorten

# Looking and checking is how work gets done, not what got done.
_ONLY_LOOKS = regex(
    r"(?i)^(?:re-?)?(?:read|examine|check|run|verify|analy[sz]e|understand|explore|review|test|look|search|find|identify|investigate|inspect|ensure|confirm"
    r"|research|locate|debug|validate|commit|push|stage|present|summari[sz]e|report|wait|list|plan|design|determine|compare|try|discover|reply|respond|ask|merge"
    r"|leer|revisar|comprobar|ejecutar|verificar|analizar|entender|explorar|probar|buscar|investigar)\b"
)
_REPORTS_WORK = regex(
    r"^(?:I(?:'ve| have)? (?:now |also )?|Successfully |He )(?:successfully )?(?P<what>(?:[a-z]{3,}(?:ed|ado|ido)"
    r"|made|built|wrote|written|rewrote|set up|split|hecho) .+)"
)
_SAYS_NOTHING = regex(
    r"(?i)^\w+ (?:the |all (?:the |of the )?|both |your |some )?(?:\w+ )?(?:issues?|problems?|changes?|fix(?:es)?"
    r"|errors?|migration|implementation|tasks?|files?)$|^(?:completed|finished|verified|checked|tested|reviewed"
    r"|analy[sz]ed|examined|committed|noticed|identified|started)\b"
)
_DIAGNOSES = regex(
    r"(?i)^(?:the (?:real |main |actual )?(?:issue|problem|bug|root cause|cause) was (?:that|caused by)"
    r"|root cause:|(?:it )?turns out(?: that)?,?"
    r"|el (?:problema|error|fallo) era que|la causa era que|resulta que) (?P<what>.+)"
)
_OFFERS = regex(
    r"(?i)^¿?(?:would you|do you want|want me|shall i|should i|can i|is there anything|anything else"
    r"|what would you|how can i|what can i|which would you|ready to|or |quieres|te gustaría|necesitas)"
)
_ENVIRONMENT_ERROR = regex(
    r"command not found|not recognized|No module named|Permission denied|[Uu]n(?:known|recognized) "
    r"|Cannot find module|Missing script"
)
_SAYS_WHY = regex(r"\b(?!Assertion)[A-Z]\w+(?:Error|Exception): .+")
_SHORT_COMMAND = 60
_NEXT_STEPS = 3
_NEEDS = {"en": "`{failed}` needs `{installed}` first", "es": "`{failed}` necesita antes `{installed}`"}
_WORDING = {
    "en": ("`{failed}` fails here ({error}); use `{worked}`", "`{failed}` failed with {error}; fixed in {files}"),
    "es": ("`{failed}` falla aquí ({error}); usa `{worked}`", "`{failed}` fallaba con {error}; arreglado en {files}"),
}


def draft_lines_from_claude(exchange: Exchange, language: str) -> Iterator[DraftLine]:
    """Yield draft lines for the work done and the lessons learned in Claude's side of an exchange."""
    yield from (DraftLine(Topic.SHIPPED, subject, weight=5) for subject in exchange.commits)
    summary = _summary_of_work(exchange)
    finished = [
        line
        for task in exchange.tasks
        if task.done and not _ONLY_LOOKS.match(task.text) and (line := as_journal_line(task.text))
    ]
    # A commit, or Claude's own one-line account, says more than a long list of small to-dos.
    if summary and not exchange.commits and (len(finished) > 4 or not finished):
        yield DraftLine(Topic.SHIPPED, summary, weight=3)
    elif not exchange.commits or len(finished) <= 2:
        yield from (DraftLine(Topic.SHIPPED, line, weight=2) for line in finished)
    for text in (exchange.prompt, *exchange.replies):
        if "[learn" in text.lower():
            yield from tagged_lessons(text)
    for sentence in _closing_sentences(exchange) if exchange.files else ():
        if (cause := _DIAGNOSES.match(sentence)) and (line := as_journal_line(cause["what"], 4)):
            yield DraftLine(Topic.LEARNED, line, weight=2)
    yield from (DraftLine(Topic.LEARNED, line) for fix in exchange.fixes if (line := _fixed(fix, language)))


def left_open(exchange: Exchange) -> Iterator[DraftLine]:
    """Yield the next steps and open questions from the last exchange of a session."""
    if not exchange.replies:
        return
    page = Markdown(exchange.replies[-1])
    listed = items_by_topic(page)
    for topic in (Topic.NEXT, Topic.UNCLEAR):
        lines = (
            as_journal_line(" ".join(sentences(item.text.partition("\n")[0])[:1]), 3)
            for item in listed[topic]
            if item.marker and not item.checked
        )
        yield from [DraftLine(topic, line) for line in lines if line][:_NEXT_STEPS]
    for sentence in _closing_sentences(exchange)[-2:]:
        if sentence.endswith("?") and not _OFFERS.match(sentence) and (line := as_journal_line(sentence, 4)):
            yield DraftLine(Topic.UNCLEAR, line)


def is_worth_doing(task: str) -> bool:
    """True unless the to-do is only about reading or exploring."""
    return not re.match(r"(?i)(?:read|examine|look|understand|explore|leer|entender|explorar)\b", task)


def _closing_sentences(exchange: Exchange) -> list[str]:
    """Return the sentences of an exchange's last reply."""
    last = exchange.replies[-1] if exchange.replies and not exchange.replies[-1].startswith(ASIDE) else ""
    return [sentence for line in prose_lines(last) for sentence in sentences(line)]


def _summary_of_work(exchange: Exchange) -> str | None:
    """Return Claude's one-line account of what it did, but only if it really edited files."""
    for sentence in _closing_sentences(exchange)[:4] if exchange.files else ():
        if report := _REPORTS_WORK.match(sentence):
            what = re.sub(
                r"(?:,? (?:so )?that(?: it)?(?: now| will)?| to| which| by| with| including| as follows| and):$",
                "",
                report["what"],
            )
            if not _SAYS_NOTHING.match(what.strip(" .!:")) and (line := as_journal_line(what, 4)):
                return line
    return None


def _fixed(fix: CommandFix, language: str) -> str | None:
    """Return a lesson from a command that failed and was then made to work, or None if there is none to draw."""
    another_way, fixed_by_edit = _WORDING.get(language, _WORDING["en"])
    if (
        max(len(fix.command), len(fix.instead)) > _SHORT_COMMAND
        or "`" in fix.command + fix.instead
        or "\n" in fix.command
    ):
        return None
    if fix.installed and not fix.instead and len(fix.installed) <= _SHORT_COMMAND and "\n" not in fix.installed:
        return _NEEDS.get(language, _NEEDS["en"]).format(failed=fix.command, installed=fix.installed)
    if fix.instead and (error := _ENVIRONMENT_ERROR.search(fix.error)):
        return another_way.format(failed=fix.command, error=shorten(fix.error[error.start() :], 50), worked=fix.instead)
    if not fix.instead and len(fix.files) <= 2 and (error := _SAYS_WHY.search(fix.error)):
        return fixed_by_edit.format(failed=fix.command, error=shorten(error[0], 80), files=", ".join(fix.files))
    return None
