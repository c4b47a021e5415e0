import pytest

from lamina.tui.app import LaminaApp


@pytest.fixture
def said(monkeypatch):
    """Every message so far. Those on the screen go away by the clock."""
    messages, notify = [], LaminaApp.notify

    def record(app, message, **options):
        messages.append(message)
        notify(app, message, **options)

    monkeypatch.setattr(LaminaApp, "notify", record)
    return messages
