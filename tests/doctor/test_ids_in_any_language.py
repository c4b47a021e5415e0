"""A dismissal or a verdict is recorded by ID, so no ID may depend on the language."""

import gettext

from lamina.core.doctor.api import examine
from lamina.core.messages import use_language
from lamina.core.review.api import find_candidates

FILES = {
    ".lamina/config.toml": "colour = 1\n",
    "CLAUDE.md": "# Kiln\n\n- The kiln cools for 12 hours.\n- The kiln cools for 18 hours.\n\n@docs/vents.md\n",
    ".claude/skills/glaze/SKILL.md": "---\nname: glaze\ndescription: Use when: mixing\n---\n# Glaze\n",
    ".claude/learnings/index.json": '{"learnings": [{"file": "gone.md"}]}\n',
    ".claude/learnings/firing.md": "[LEARN] firing: Always vent the kiln before you open it.\n"
    "Mistake: Opened it hot.\nCorrection: Vent it first.\n",
}
RELEASED = {"df3ed217", "de08bd92", "584a3fcf", "23337ba4", "44f4ea17", "1d851e9b"}


class Shouting(gettext.NullTranslations):
    """Changes every message, whatever the real catalogue has."""

    def gettext(self, message):
        return f"¡{message}!"

    def ngettext(self, one, many, count):
        return f"¡{many}!"


def test_findings_and_candidates_keep_their_released_ids_in_every_language(project, monkeypatch):
    def look():
        memory = project.memory
        found = {each.id: each.message for each in examine(memory)}
        return found | {each.id: each.explanation for each in find_candidates(memory)}

    for name, text in FILES.items():
        project.write(name, text)
    english = look()
    monkeypatch.setattr(gettext, "translation", lambda *_: Shouting())
    use_language("es")
    translated = look()

    assert english.keys() == translated.keys() == RELEASED
    assert translated != english
