"""The wording of Lamina's requests for a wrap-up and for a topic summary."""

from functools import cache

from lamina.core.layers.starter_files import read_bundle

REQUEST_LANGUAGES = ("en", "es")


@cache
def request_texts(language: str) -> dict[str, str]:
    """Return the requests' parts by name, in this language or else in English."""
    return read_bundle(f"layers/templates/requests-{language if language in REQUEST_LANGUAGES else 'en'}.txt")
