"""Makes text safe to show: a terminal obeys the control codes in whatever it prints."""

_PICTURES: dict[int, int] = {
    **{code: 0x2400 + code for code in range(0x20) if chr(code) not in "\t\n"},
    0x7F: 0x2421,
    **dict.fromkeys(range(0x80, 0xA0), 0xFFFD),
    **dict.fromkeys(range(0xD800, 0xE000), 0xFFFD),  # undecodable bytes
    **dict.fromkeys([0x2028, 0x2029, *range(0x202A, 0x202F), *range(0x2066, 0x206A)], 0xFFFD),  # reorder text
}


def printable(text: str) -> str:
    """Replace control characters by visible symbols."""
    if text.isprintable() or text.replace("\n", "").isprintable():
        return text
    return text.replace("\r\n", "\n").translate(_PICTURES)


def one_line(text: str) -> str:
    """Return the text on one printable line, with its whitespace collapsed."""
    return " ".join(printable(text).split())
