"""Whatever comes back from a chat is filed whole, and only the chatter is dropped."""

import pytest

from lamina.core.drafting.answer import answer_in, read_answer
from lamina.core.errors import UserError
from lamina.core.layers.draft import items_as_lines, items_from_lines
from lamina.core.layers.requests import request_texts
from lamina.core.pasting.reading import read_pasted

CODE = "```python\nimport numpy as np\n\n# la inversa\nnp.linalg.inv(A)\n```"
TABLE = "| Método | Coste |\n|---|---|\n| Gauss | n³ |"
FORMULA = "$$\nA^{-1}\n=\nB\n- C\n$$"


def read(text):
    return read_pasted(text, "It")


def filed(text):
    return {str(place): [each.text for each in found] for place, found in read(text).placed.items() if found}


@pytest.mark.parametrize("block", [CODE, TABLE, FORMULA, "> A quotation", "**Fix:** transpose it"])
def test_a_block_after_a_blank_line_stays_with_its_bullet_through_the_form(block):
    items = filed(f"## Key concepts\n- One\n\n{block}\n\n- Two\n")["concepts"]
    assert items == [f"One\n\n{block}", "Two"] == items_from_lines(items_as_lines(items))


@pytest.mark.parametrize(
    "text",
    [
        "Sure! Here is the wrap-up:\n\n## Shipped\n- A timer\n## Next\n- Flash it\n\nGood luck!",
        "## ✅ Shipped\n1. A timer\n\n---\n\n## Next steps\n* Flash it\nLet me know how it goes.",
        "Five lists:\n\n1. **Shipped**\n   - A timer\n2. **Unclear**\n   - None\n3. **Next**\n   - Flash it\n",
        "**Hecho:** A timer\n**Dudas:** ninguna\n**Próximos pasos:** Flash it\n\n¿Seguimos mañana?",
        "Aquí tienes:\n````markdown\n## Hecho\n- A timer\n## Siguiente\n- Flash it\n````\nHasta pronto.",
        "Shipped\r\rA timer\rNext\r\rFlash it\r\rSee you tomorrow.\rRetry\rClaude can make mistakes. Please check.",
        "You said: State\nState\nOld\nShipped\nOlder\nNext\nOldest\nClaude responded: Shipped\nShipped\nA timer\nNext\nFlash it",
    ],
)
def test_a_wrap_up_is_read_however_it_was_written_or_copied(text):
    assert filed(text) == {"shipped": ["A timer"], "next": ["Flash it"]}
    assert read(text).kinds == ["wrap-up"] and not read(text).strays


def test_an_answer_that_ends_with_a_lesson_and_a_goodbye():
    draft = read_answer("## Next\n- Flash it\n[LEARN] Relay: read twice\nMistake: once\n\n¡Mucho ánimo!", "It").draft
    assert (draft.next, draft.learned, draft.other) == (["Flash it"], ["[LEARN] Relay: read twice\nMistake: once"], {})


@pytest.mark.parametrize(
    "last", ["Use a cache when you need speed", "The orderings number n!", "If you need it, solve"]
)
def test_a_last_lesson_is_not_taken_for_a_goodbye(last):
    assert filed(f"Key concepts\nA is B\nPatterns learned\nDraw it first\n{last}")["patterns"] == [
        "Draw it first",
        last,
    ]


def test_a_page_that_lost_its_marks_gets_its_code_and_table_back():
    request = request_texts("en")["summary"].format(
        title="T", concepts="Key concepts", errors="Errors", patterns="Patterns"
    )
    text = (
        "Why does it loop?\nEdit\nIt has no base case.\n[LEARN] Recursion: start from the base case\nNow try it.\nRetry\n"
        f"{request.replace('#', '')}\nEdit\nRecursion\nKey concepts\n\nCosts differ:\nWay\tTime\nmemo\tO(n)\n"
        "A cache keeps each result.\npython@cache\nErrors found\n\nI forgot to return.\npythondef f(n):\n    f(n - 1)\n"
        "I changed a default list\nRetry\nSonnet 4.5"
    ).replace("python@", "python\nCopy\n@")
    assert filed(text) == {
        "concepts": [
            "Costs differ:\n\n| Way | Time |\n| --- | --- |\n| memo | O(n) |",
            "A cache keeps each result.\n\n```python\n@cache\n```",
        ],
        "errors": ["I forgot to return.\n\n```python\ndef f(n):\n    f(n - 1)\n```", "I changed a default list"],
    }
    pasted = read(text)
    assert (pasted.title, pasted.strays) == ("Recursion", [])
    assert [each.text for each in pasted.lessons] == ["[LEARN] Recursion: start from the base case"]


def test_code_between_bullets_or_before_evidence_ends_where_it_should():
    assert filed("Key concepts\n• Loop\n\npython\nx = 1\n\ny = 2\n• Stop\nErrors\n• None")["concepts"] == [
        "Loop\n\n```python\nx = 1\n\ny = 2\n```",
        "Stop",
    ]
    text = 'Shipped\nIt builds:\nbash\nmake all\nEvidence: "a b"\ntimer.py saves\nEvidence: "c d"\nNext\nFlash'
    assert read(text).placed["shipped"] == [("It builds:\n\n```bash\nmake all\n```", "a b"), ("timer.py saves", "c d")]


def test_all_that_explains_a_subheading_is_one_lesson():
    text = "# Resumen: signos\n## Errores\n### 1. El cofactor\n**Error:** sin signo.\n\n**Solución:** el tablero.\n"
    assert filed(f"{text}## Patrones\n- Comprobar") == {
        "errors": ["El cofactor: **Error:** sin signo.\n\n**Solución:** el tablero."],
        "patterns": ["Comprobar"],
    }


def test_what_has_no_place_is_handed_back():
    pasted = read("## Key concepts\n- A\n## Patterns\n- B\n## Next steps\n- C\n\nThe exam is on Monday.\n")
    assert pasted.kinds == ["summary"]
    assert pasted.strays == [("Next steps", "- C"), ("", "The exam is on Monday.")]


def test_a_wrap_up_reads_the_same_once_it_is_saved_without_its_chat():
    text = f'# Relay\n## Learned\n- Invert it\n\n{CODE}\nEvidence: "so we invert"\n## Notes\nSlow.\n## Veredictos\n'
    answer = answer_in(read(f'{text}- 3fa9c2e1: hecho\n  Evidencia: "ya va"\n'))
    assert answer.lines[0].quote == "so we invert" and answer.verdicts == [("3fa9c2e1", "done", "ya va")]
    assert read_answer(answer.text, "It") == answer


@pytest.mark.parametrize("text", ["## Key concepts\n- A\n## Errors\n- B", "Sensitivity: PRIVATE\n\n## Next\n- A", "Hi"])
def test_a_summary_restricted_text_or_chatter_is_no_wrap_up(text):
    with pytest.raises(UserError):
        read_answer(text, "It")


@pytest.mark.parametrize(
    "text",
    [
        "**Shipped:**\n- A timer\n\n**Decisions:** keep the old relay\n\n**Next:**\n- Flash it\n",
        "1. **Shipped:**\n   - A timer\n2. **Decisions:** keep the old relay\n3. **Next:**\n   - Flash it\n",
    ],
)
def test_a_short_section_on_its_labels_line_is_not_filed_under_the_one_before(text):
    assert filed(text) == {"shipped": ["A timer"], "decisions": ["keep the old relay"], "next": ["Flash it"]}


def test_a_comment_in_code_that_lost_its_fence_is_no_heading():
    code = "total = sum(xs)\n# now the mean\nmean = total / len(xs)"
    text = (
        f"Means\nKey concepts\n\nDivide the sum by the count:\n\npython\n{code}\n\nErrors found\n\nI divided by zero.\n"
    )
    assert filed(text) == {
        "concepts": [f"Divide the sum by the count:\n\n```python\n{code}\n```"],
        "errors": ["I divided by zero."],
    }
    assert read(text).title == "Means"
