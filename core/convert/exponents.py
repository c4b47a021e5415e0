"""Writing exponents and indices in plain text."""

_PLAIN = "0123456789+-−–=()"
_RAISED = str.maketrans(_PLAIN + "n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻⁼⁽⁾ⁿ")
_LOWERED = str.maketrans(_PLAIN, "₀₁₂₃₄₅₆₇₈₉₊₋₋₋₌₍₎")
_HIGH_ANYWAY = "′″'’\"*°ºª®™©†‡"


def raised(text: str) -> str:
    """Return an exponent as `⁶`, or as `^{k+1}` if Unicode lacks some of its letters."""
    return text if not text.strip(_HIGH_ANYWAY + " ") else _shifted(text, _RAISED, "^")


def lowered(text: str) -> str:
    """Return an index as `₂`, or as `_{ij}` if Unicode lacks some of its letters."""
    return _shifted(text, _LOWERED, "_")


def _shifted(text: str, letters: dict[int, int], mark: str) -> str:
    if not (core := text.strip()):
        return text
    has_them_all = all(ord(letter) in letters for letter in core)
    return text.replace(core, core.translate(letters) if has_them_all else f"{mark}{{{core}}}")
