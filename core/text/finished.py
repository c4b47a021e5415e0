"""Tells from its own words that a section or a problem is finished."""

from collections.abc import Sequence

from lamina.core.text.heading_hints import Hint, has_cue, hint_of, spaced
from lamina.core.text.regex import regex

_FINISHED = """done., complete., completed., finished., shipped., merged., resolved., solved., fixed., hecho.,
    completo., completado., terminado., resuelto., corregido., feito., concluido., resolvido., corrigido., fait.,
    termine., resolu., corrige., erledigt., abgeschlossen., behoben., completato., risolto., готово., сделано.,
    решено., исправлено."""
_WITHOUT_SPACES = ("完成", "已完成", "已解决", "已解決", "已修复", "完了", "解決済", "解決済み", "완료", "해결됨")
_BESIDE_IT = frozenset({"now", "all", "on", "em", "en", "el", "le", "am"})
_STATUS = "status., estado., statut., stato., статус., 状态, 狀態, 状態, 상태"
_RESERVATION = "but., still., except., pero., mas., mais., aber., но., 但, 仍"
_BETWEEN_CLAUSES = regex(r"[(（)）\[\]—–|]| - ")
_A_SHARE = regex(r"%|\d/\d")


def ends_as_finished(line: str) -> bool:
    """True if a later clause of a line is just "done" or "Status: fixed", and no reservation follows."""
    if not _has_the_word(line):
        return False
    clauses = _BETWEEN_CLAUSES.split(line.lstrip("-*+ "))
    for at, clause in enumerate(clauses[1:], 2):
        if _is_the_word(_after_a_status_label(clause) or clause):
            rest = " ".join(clauses[at:])
            return not has_cue(spaced(rest), _RESERVATION) and hint_of(rest) is not Hint.NEXT
    return False


def has_a_finished_status(lines: Sequence[str]) -> bool:
    """True if these lines have one status of their own, and it is as in "Status: done"."""
    own = (line for line in lines if line[:1] != " " and (":" in line[:16] or "：" in line[:16]))
    statuses = list(filter(None, map(_after_a_status_label, own)))
    return len(statuses) == 1 and _is_the_word(statuses[0])


def _after_a_status_label(text: str) -> str:
    label, _, rest = text.replace("：", ":").partition(":")
    return rest if (words := spaced(label)).count(" ") == 2 and has_cue(words, _STATUS) else ""


def _has_the_word(text: str) -> bool:
    return has_cue(spaced(text), _FINISHED) or any(map(text.__contains__, _WITHOUT_SPACES))


def _is_the_word(text: str) -> bool:
    words = [each for each in spaced(text).split() if each not in _BESIDE_IT]
    is_one = len(words) == 1 and (words[0] in _WITHOUT_SPACES or has_cue(f" {words[0]} ", _FINISHED))
    return is_one and not _A_SHARE.search(text) and "?" not in text
