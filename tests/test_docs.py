import re
import sys

import pytest

from lamina.tui import keys
from lamina.tui.keys.keymap import sections
from scripts.reference import DOCS, PAGES


@pytest.mark.parametrize("name", PAGES)
def test_a_generated_page_is_current(name):
    assert (DOCS / name).read_text(encoding="utf-8") == PAGES[name](), "run `make docs`"


def test_every_group_of_keys_is_documented():
    documented = set(sections().values())
    modules = [module for name, module in sys.modules.items() if name.startswith(keys.__name__)]
    declared = {value for module in modules for value in vars(module).values() if isinstance(value, keys.Group)}
    assert declared == documented


def prose(page):
    return re.sub(r"(?ms)^```.*?^```", "", page.read_text("utf-8"))


def leads_somewhere(page, path, anchor):
    target = page.parent / path if path else page
    if not (anchor and target.exists()):
        return target.exists()
    headings = re.findall(r"(?m)^#+ (.+)", prose(target))
    return anchor in {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_between_pages_leads_somewhere():
    pages = [*DOCS.parent.glob("*.md"), *DOCS.rglob("*.md")]
    links = [(page, *link) for page in pages for link in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", prose(page))]
    assert len(links) > 5
    assert [link for link in links if not leads_somewhere(*link)] == []
