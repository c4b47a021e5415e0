"""What a model is given does not depend on the language that the user reads."""

import gettext

import pytest

from lamina.core.context.api import RecentMemory, build_context, start_context
from lamina.core.layers.choices import what_was_found
from lamina.core.messages import use_language
from lamina.core.workspace.cache_names import BRIEFING_CACHE
from lamina.core.wrapup.api import prefills, request_for
from tests.doctor.test_ids_in_any_language import Shouting


@pytest.fixture
def change_language(monkeypatch):
    monkeypatch.setattr(gettext, "translation", lambda *_: Shouting())
    return lambda: use_language("es")


def test_contexts_and_requests_are_the_same_in_every_language(demo, change_language):
    def for_a_model():
        memory = demo.memory
        (memory.workspace.cache / BRIEFING_CACHE).unlink(missing_ok=True)
        return [
            *(build_context(memory, audience=reader).text for reader in ("chat", "code")),
            start_context(RecentMemory(memory.workspace)).text,
            *(request_for(memory, known) for known in prefills(memory)),
        ]

    english = for_a_model()
    change_language()

    assert "Last updated" in english[0]
    assert "<commits>" in english[-1]
    assert for_a_model() == english


def test_the_reasons_for_a_status_follow_the_language_and_the_cached_start_text_stays(project, change_language):
    def look():
        start_context(RecentMemory(project.workspace))
        return what_was_found(project.memory)[0].reason, (project.workspace.cache / BRIEFING_CACHE).read_text()

    project.write("STATUS.md", "# Status\n\n## Next\n\n- Order witness cones\n")
    reason, cached = look()
    change_language()
    translated, still_cached = look()

    assert "its name" in reason
    assert "¡its name!" in translated
    assert still_cached == cached
