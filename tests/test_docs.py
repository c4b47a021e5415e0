import re

import pytest

from lamina.tui import commands
from scripts.reference import DOCS, GROUPS, MODULES, PAGES


@pytest.mark.parametrize("name", PAGES)
def test_a_generated_page_is_current(name):
    assert (DOCS / name).read_text(encoding="utf-8") == PAGES[name](), "run `make docs`"


def test_every_group_of_keys_is_documented():
    declared = {value for module in MODULES for value in vars(module).values() if isinstance(value, commands.Group)}
    assert declared == set(GROUPS)


def test_every_link_between_pages_leads_somewhere():
    pages = [DOCS.parent / "README.md", *DOCS.glob("*.md")]
    links = [
        (page, link)
        for page in pages
        for link in re.findall(r"\]\(([\w./-]+)(?:#[\w-]+)?\)", page.read_text(encoding="utf-8"))
    ]
    assert len(links) > 5
    assert [link for page, link in links if not (page.parent / link).exists()] == []
