import pytest

from lamina.tui.widgets.inline import code


@pytest.mark.parametrize(
    ("language", "line", "coloured"),
    [
        ("python", "return 12  # done", {"return": "secondary", "12": "warning", "# done": "muted"}),
        ("JSON", '"cone"', {'"cone"': "success"}),
        ("no-such-language", "return 12", {}),
    ],
)
def test_code_is_coloured_by_its_language(language, line, coloured):
    text = code(line, language)
    assert (text.plain, {line[span.start : span.end]: span.style for span in text.spans}) == (line, coloured)
