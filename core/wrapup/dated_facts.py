"""Lines of the State that have a date and a branch, and that the branch's next wrap-up replaces."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, timedelta

from lamina.core.layers.draft import Draft
from lamina.core.text.dates.parse import find_date
from lamina.core.text.regex import regex
from lamina.core.text.words import shorten
from lamina.core.work.ending import Ending
from lamina.core.work.last_words import last_words

_LABELS = {
    "en": ("Latest work", "Last words", "Unanswered", "Failing", "Not committed", "Edited", "State"),
    "es": ("Último trabajo", "Últimas palabras", "Sin respuesta", "Falla", "Sin confirmar", "Editado", "Estado"),
}
_FACT = regex(
    rf"({'|'.join(label for each in _LABELS.values() for label in each)}) "
    r"\((\d{4}-\d\d-\d\d|undated)(?:, (\S+))?\): "
)
_LATEST_ITEMS, _FILES_NAMED, _LAST_WORDS = 3, 8, 420
_KEPT_FOR = timedelta(days=14)


def latest_work(shipped: Sequence[str], day: date | None, language: str) -> list[str]:
    """Return a "Latest work" line to stand in for a State that nobody has written."""
    label, items = _LABELS.get(language, _LABELS["en"])[0], shipped[:_LATEST_ITEMS]
    return [f"{label} ({day or 'undated'}): " + "; ".join(item.partition("\n")[0] for item in items)] if items else []


def stopping_facts(ending: Ending, files: Sequence[str], day: date, branch: str, language: str) -> Iterator[str]:
    """Yield Claude's last words, a prompt that it never answered, the failing command, and the uncommitted files."""
    _, words, unanswered, failing, uncommitted, edited, _ = _LABELS.get(language, _LABELS["en"])
    where = f"({day}{f', {branch}' * bool(branch)})"
    if said := last_words(ending, _LAST_WORDS):
        yield f"{words} {where}: “{said}”"
    if ending.talk and not ending.talk[-1][1] and (asked := " ".join(ending.last_prompt.replace("```", "").split())):
        yield f"{unanswered} {where}: “{shorten(asked, _LAST_WORDS // 2)}”"
    if ending.failing:
        yield f"{failing} {where}: `{ending.failing}`" + f" ({shorten(ending.error, 120)})" * bool(ending.error)
    if files:
        more = f" +{len(files) - _FILES_NAMED}" * (len(files) > _FILES_NAMED)
        yield f"{uncommitted if branch else edited} {where}: {', '.join(files[:_FILES_NAMED])}{more}"


def state_label(day: date, branch: str, language: str) -> str:
    """Return what goes before a State that is only one branch's, so that another's wrap-up does not replace it."""
    return f"{_LABELS.get(language, _LABELS['en'])[-1]} ({day}, {branch}): "


def with_state_labelled(draft: Draft) -> Draft:
    state = [text if is_a_fact(text) else draft.state_label + text for text in draft.state]
    return replace(draft, state=state, state_label="")


def is_a_fact(text: str) -> bool:
    return bool(_FACT.match(text))


def is_latest_work(text: str) -> bool:
    return bool((fact := _FACT.match(text)) and fact[1] in (each[0] for each in _LABELS.values()))


def is_overtaken(text: str, branches: Sequence[str], today: date) -> bool:
    """True for a fact about where a session stopped, once its branch is wrapped up again or two weeks have passed."""
    if not (fact := _FACT.match(text)) or is_latest_work(text):
        return False
    return (fact[3] or "") in ("", *branches) or (find_date(fact[2]) or date.min) < today - _KEPT_FOR
