"""The words for months, weekdays and small numbers, in lower case and without accents."""


def _numbered(table: str, first: int) -> dict[str, int]:
    """Map each word to the number of its group. Groups are parted by `|`."""
    return {word: number for number, words in enumerate(table.split("|"), first) for word in words.split()}


QUERY_MONTHS = _numbered(
    "january jan enero|february feb febrero|march mar marzo|april apr abril|may mayo|june jun junio|july jul julio"
    "|august aug agosto|september sep sept septiembre|october oct octubre|november nov noviembre"
    "|december dec diciembre",
    1,
)
"""Those that mean a month even with no year beside them, which `ago` and `marco` do not."""
MONTHS = QUERY_MONTHS | _numbered(
    "ene janvier januar janeiro|fevrier februar fevereiro|mars marz marco|abr avril|mai maio|juin juni junho"
    "|juillet juli julho|ago aout|setiembre septembre setembro|octobre oktober outubro|novembre novembro"
    "|dic decembre dezember dezembro",
    1,
)
WEEKDAYS = _numbered(
    "monday lunes|tuesday martes|wednesday miercoles|thursday jueves|friday viernes|saturday sabado|sunday domingo", 0
)
NUMBERS = _numbered(
    "a an one un una|two dos|three tres|four cuatro|five cinco|six seis|seven siete|eight ocho|nine nueve|ten diez", 1
)
