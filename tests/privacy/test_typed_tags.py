"""Tags in the forms that people type, and the doors that take tagged text."""

import json

import pytest

from lamina.core.layers.notes.text import with_tag
from lamina.core.privacy.sensitivity import Sensitivity, sensitivity_of
from lamina.core.text.markdown import Markdown

UNDER_THE_TITLE = [
    ("Sensitivity: Confidential", "SENSITIVE"),
    ("## Sensitivity: PRIVATE", "PRIVATE"),
    ("## Sensitivity\n\nPrivate", "PRIVATE"),
    ("| Field | Value |\n|---|---|\n| **Sensitivity** | `SECRET` |", "SECRET"),
    ("| Owner | Sensitivity |\n|---|---|\n| Ana | Private |", "PRIVATE"),
    ("- **Classification**: Strictly confidential", "SENSITIVE"),
    ("_Sensitivity_ — top secret", "SECRET"),
    ("🔒 Sensitivity level = Restricted", "SENSITIVE"),
    ("Owner: Ana | Sensitivity: private", "PRIVATE"),
    ("sensitivity:: private", "PRIVATE"),
    ("sensibilidad: PRIVADO", "PRIVATE"),
    ("**Clasificación:** Secreto", "SECRET"),
    ("Vertraulichkeit: vertraulich", "SENSITIVE"),
    ("private: true", "PRIVATE"),
    ("**Confidential:** yes", "SENSITIVE"),
    ("tags: [private]", "PRIVATE"),
    ("**Tags:** pay, private", "PRIVATE"),
    ("#pay #private", "PRIVATE"),
    ("> **CONFIDENTIAL** - do not share", "SENSITIVE"),
    ("PRIVATE", "PRIVATE"),
    ("## Rates\n\n" + "Some text.\n\n" * 9 + "Sensitivity: PRIVATE", "PRIVATE"),
]
IN_THE_HEADER = [
    ("private: true", "PRIVATE"),
    ("is_secret: 'yes' # really", "SECRET"),
    ("privado: sí", "PRIVATE"),
    ("tags: [private]", "PRIVATE"),
    ('tags: ["pay", "confidential", hr]', "SENSITIVE"),
    ("tags:\n  - pay\n  - secret", "SECRET"),
    ("etiquetas: privado, sueldo", "PRIVATE"),
    ("tags: [sensitivity/private]", "PRIVATE"),
    ("sensibilidad: PRIVADO", "PRIVATE"),
    ("sensibilidad: SECRETO", "SECRET"),
    ("sensitivity_level: high", "UNREADABLE"),
    ("visibility: private", "PRIVATE"),
    ("classification: Confidential", "SENSITIVE"),
]
TAGGED = [(f"# Pay\n\n{tag}\n\nThe zebra earns most.\n", level) for tag, level in UNDER_THE_TITLE] + [
    (f"---\ntitle: Pay\n{tag}\n---\nThe zebra earns most.\n", level) for tag, level in IN_THE_HEADER
]


@pytest.mark.parametrize(("text", "level"), TAGGED)
def test_a_tag_counts_as_it_was_typed_and_can_be_changed(text, level):
    assert sensitivity_of(Markdown(text)).name == level
    for wanted in (Sensitivity.PUBLIC, Sensitivity.INTERNAL, Sensitivity.PRIVATE, Sensitivity.SECRET):
        changed = with_tag(text, wanted)
        assert sensitivity_of(Markdown(changed)) is wanted
        assert "The zebra earns most." in changed and changed.count("pay") == text.count("pay")


@pytest.mark.parametrize(
    "text",
    [
        "---\nprivate: false\ntags: [private equity, secrets, secret-santa]\nvisibility: team\n---\n",
        "---\ndescription: Rotate the secret, private: true or not\nclassification: bug\n---\n",
        "---\nsensibilidad: interno\n---\n",
        "---\ntitle: x\nsecret: DATABASE_URL\n---\n",
        '{\n  "name": "kiln",\n  "private": true\n}\n',
        "# Kiln\n\n**Visibility:** Private\n\nPrivacy: private data never leaves the device\n",
        "# Private methods\n\n## Private\n\nCase sensitivity: sensitive\n",
        "# Kiln (private beta)\n\n- Private\n- SECRET_KEY is in the vault\n\nSECRET_KEY\n",
        "# Kiln\n\n## The package\n\n- private: true\n",
        "# Fields\n\n| Field | Sensitivity |\n|---|---|\n| email | Private |\n| name | Public |\n",
        "# Kiln\n\n## Fields\n\n" + "Text.\n\n" * 9 + "- Sensitivity: private\n\n| Sensitivity | Private |\n",
        "# Sensores\n\nSensibilidad: 40 mV\n\n```\nprivate: true\n```\n",
    ],
)
def test_ordinary_text_is_not_restricted(text):
    assert sensitivity_of(Markdown(text)) is Sensitivity.INTERNAL


@pytest.mark.parametrize("text", [TAGGED[1][0], TAGGED[3][0], TAGGED[-10][0]])
def test_retagging_a_note_changes_a_typed_tag(project, text):
    project.write("memory/pay.md", text)
    assert "earns" not in project.run("context", "--about", "zebra").stdout

    project.run("note", "retag", "memory/pay.md", "INTERNAL", "--yes")

    assert "earns" in project.run("context", "--about", "zebra").stdout


@pytest.mark.parametrize(
    ("text", "level"),
    [
        ("---\nsensitivity: PRIVATE\n---\nThe zebra earns most.\n", "PRIVATE"),
        ("\n---\nprivate: true\n---\nThe zebra earns most.\n", "PRIVATE"),
        ("Sensitivity: secret\n\nThe zebra earns most.\n", "SECRET"),
    ],
)
@pytest.mark.parametrize("door", ["", "--to learnings", "--to facts", "--sensitivity PUBLIC", "--title Pay", "import"])
def test_text_that_brings_its_tag_is_stored_outside_the_project(project, text, level, door):
    if door == "import":
        project.run("remember", "--from", "-", "--yes", input=json.dumps([{"content": text}]))
    else:
        project.run("remember", "-", *door.split(), "--yes", input=text)

    (note,) = [path for path in project.workspace.private_notes.rglob("*.md") if "earns" in path.read_text()]
    assert project.state() == {}
    assert sensitivity_of(Markdown(note.read_text())).name == level
    assert ("zebra" in note.name) == (level != "SECRET" and door != "--title Pay")
    assert "zebra" not in project.run("history").stdout


@pytest.mark.parametrize("command", ["remember - --to rules", "remember - --to user", "wrap --from -"])
@pytest.mark.parametrize("form", ["---\ntags: [private]\n---\n{}", "Sensitivity: private\n```md\n{}```\n"])
def test_tagged_text_is_refused_where_claude_would_read_it(project, command, form):
    text = form.format("## Learned\n- The zebra earns most\n")
    assert "PRIVATE" in project.run(*command.split(), "--yes", input=text, code=1).stderr
    assert project.state() == {}
