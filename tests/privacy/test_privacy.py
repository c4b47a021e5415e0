import pytest

from lamina.core.privacy.credentials import find_credentials, mask
from lamina.core.privacy.policy import Exit, release
from lamina.core.privacy.sensitivity import Sensitivity, sensitivity_of
from lamina.core.text.header_edits import set_key
from lamina.core.text.markdown import Markdown
from tests.support import KEY, tagged

RANDOM = "Zq8vR2mX7kLp4TnB9wYc3HdF6sJe1aUo5GiK"


@pytest.mark.parametrize(
    ("text", "level"),
    [
        ("No tag at all", "INTERNAL"),
        ("---\nsensitivity: public # for the blog\n---\n", "PUBLIC"),
        ('---\nSensitivity: "Private"\n---\n', "PRIVATE"),
        ("---\nname: x\nmetadata:\n  sensitivity: SENSITIVE\n---\n", "SENSITIVE"),
        ("---\nsensitivity: PRIVATE\nsensitivity: PUBLIC\n---\n", "PRIVATE"),
        ("---\nsensitivity: PUBLIC\n---\nx\n\n---\nsensitivity: SECRET\n---\n", "SECRET"),
        ("---\ndescription: a: b: [\nsensitivity: SECRET\n---\n", "SECRET"),
        ("---\nsensitivity: PRIVATE\n\n# never closed\n", "PRIVATE"),
        ("---\nsensitivity: PUBLIC\n\n# never closed\n", "INTERNAL"),
        ("\n\n---\nsensitivity: PRIVATE\n---\n", "PRIVATE"),
        ('+++\nsensitivity = "PRIVATE"\n+++\n', "PRIVATE"),
        ("# Title\n\n**Sensitivity:** PRIVATE\n", "PRIVATE"),
        ("# Title\n\n> sensitivity: private (do not share)\n", "PRIVATE"),
        ("<!-- sensitivity: SECRET -->\n# Title\n", "SECRET"),
        ("---\nsensitivity: confidential\n---\n", "UNREADABLE"),
        ("---\nsensitivity:\n---\n", "UNREADABLE"),
        ("---\nsensitivity: [PUBLIC, SECRET]\n---\n", "SECRET"),
        ("# Sensors\n\nSensitivity: 40 mV per degree\n", "INTERNAL"),
        ("# Tags\n```yaml\nsensitivity: SECRET\n```\n", "INTERNAL"),
    ],
)
def test_the_strictest_reading_of_a_tag_wins(text, level):
    assert sensitivity_of(Markdown(text)) is Sensitivity[level]


@pytest.mark.parametrize(
    ("level", "allowed"),
    [
        ("PUBLIC", set(Exit)),
        ("INTERNAL", set(Exit) - {Exit.PUBLIC_REPOSITORY}),
        ("SENSITIVE", {Exit.PRIVATE_SYNC}),
        ("PRIVATE", {Exit.PRIVATE_SYNC}),
        ("UNREADABLE", {Exit.PRIVATE_SYNC}),
        ("SECRET", set()),
    ],
)
def test_each_tag_leaves_only_by_its_own_ways(level, allowed):
    assert {way for way in Exit if release("text", way, Sensitivity[level])} - {Exit.SCREEN} == allowed - {Exit.SCREEN}


def test_personal_text_goes_only_to_claude_and_only_when_switched_on():
    assert not any(release("text", way, Sensitivity.PUBLIC, personal=True) for way in set(Exit) - {Exit.SCREEN})
    assert [
        way for way in Exit if release("text", way, Sensitivity.PUBLIC, personal=True, personal_switched_on=True)
    ] == [Exit.SCREEN, Exit.CLAUDE]


def test_a_credential_is_masked_for_claude_and_refused_elsewhere():
    assert [release(f"key {KEY}", way, Sensitivity.PUBLIC) for way in Exit] == ["key [masked]"] * 2 + [None] * 3


@pytest.mark.parametrize(
    ("template", "secret"),
    [
        ("{}", KEY),
        ("use `{}` here", "ghp" + f"_{RANDOM}"),
        ("{}", "github" + f"_pat_11{RANDOM}"),
        ("{}", "AKIA" + "Q7RZ2MX8KLP4TNB9"),
        ("{}", "xox" + f"b-1234567890-{RANDOM}"),
        ("{}", "sk-" + f"proj-{RANDOM}"),
        ("{}", "AIza" + RANDOM),
        ("{}", "eyJ" + f"hbGciOiJIUzI1.eyJzdWIiOiIxMjM0.{RANDOM}"),
        ("postgres://kiln:{}@db.internal/kiln", "hunter2x"),
        ("Authorization: Bearer {}", RANDOM),
        ("curl -u bob:{} localhost", "gl4zeCone6"),
        ("mysql -uroot -p{} kiln", "gl4zeCone6"),
        ("redis-cli -h db -a {} ping", "correcthorse"),
        ("gh secret set KILN --body '{}'", "gl4zeCone6"),
        ("echo {} | gh secret set KILN", "gl4zeCone6"),
        ("docker login -u bob -p {}", "gl4zeCone6"),
        ("kubectl create secret generic kiln --from-literal=db={}", "gl4zeCone6"),
        ("tool --password {}", "gl4zeCone6"),
        ("DB_PASSWORD={}", "gl4ze-Cone6"),
        ('"api_key": "{}"', RANDOM),
        ("**Password:** {}", "gl4zeCone6!"),
        ("the password is {}.", "gl4zeCone6"),
        ("aws_secret_access_key = {}", f"{RANDOM}/+ab"),
    ],
)
def test_credentials_are_masked(template, secret):
    assert mask(template.format(secret)) == template.format("[masked]")


HEX = "9f2c41d7be05" + "a8e3c6714b0d" + "f59a27ce83b1" + "d40f6a95"


@pytest.mark.parametrize(
    "template",
    [
        *("DB_PASS={}", "DB_PASSWORD_PROD={}", "MYSQL_PWD={}", "Server=db;Pwd={};Uid=app", "password => '{}'"),
        *("gpg --passphrase {} -c log", "Log in with the password {} today", "postgres://app:{}@db/app"),
        "host,user,password\ndb,app,{}",
    ],
)
@pytest.mark.parametrize("secret", ["Xk29fjLq0Z", "Xk2(9fj[Lq0Z", "Añ0s!largos9", "$Xk29fj#Lq0Z", "Xk29/fj@Lq0Z"])
def test_a_password_is_masked_whole_whatever_its_name_and_signs(template, secret):
    assert mask(template.format(secret)) == template.format("[masked]")


@pytest.mark.parametrize("secret", ["Xk29,fjLq0Z", "Xk29;fjLq0Z"])
@pytest.mark.parametrize("template", ["DB_PASS={}", 'password: "{}"', "the password is {} now"])
def test_a_password_does_not_end_at_a_separator_inside_it(template, secret):
    assert mask(template.format(secret)) == template.format("[masked]")


@pytest.mark.parametrize(
    ("before", "secret"),
    [
        *((name, HEX) for name in ("STRIPE_KEY=", "SECRET_KEY_BASE=", "Authorization: Token ")),
        *(("Use ", prefix + HEX) for prefix in ("dop_v1_", "shpat_", "sb_secret_")),
    ],
)
def test_a_key_is_masked_by_its_shape(before, secret):
    assert mask(before + secret) == f"{before}[masked]"


@pytest.mark.parametrize(
    "text",
    [
        "postgres://app:...@db/app",
        "password: z.string().min(8),",
        "The password is unavailable.",
        "--- PASS: TestE2E_Rewind (0.00s)",
        "| Door | PASSED | `kiln_to_v2x_cam_00007.mp4` |",
        "So `R_12^outer = Q_in^2_walls`, and the gain is 1/(1-Q_in^top)",
        f"Fixed the token refresh in commit {HEX[:40]}",
    ],
)
def test_what_only_stands_near_such_a_name_is_left_alone(text):
    assert mask(text) == text


def test_a_named_password_is_masked_even_if_it_looks_like_maths():
    assert mask("The password is R_12^outer") == "The password is [masked]"


def test_masking_a_private_key_keeps_the_line_numbers():
    text = "a\n-----BEGIN RSA PRIVATE" + f" KEY-----\n{RANDOM}\n{RANDOM}\nab==\n-----END RSA PRIVATE KEY-----\nz"
    assert mask(text).split("\n") == ["a", "[masked]", "", "", "", "", "z"]


@pytest.mark.parametrize(
    "text",
    [
        "API_KEY=your-api-key-here",
        "password: z.string().min(8)",
        "token = os.environ['TOKEN']",
        "SECRET=${KILN_SECRET}",
        "api_key: <key>",
        "secret: process.env.SECRET_V2",
        "postgres://user:password@localhost/db",
        "postgres://app:app@localhost/db",
        "the task-management-and-risk-assessment-overview",
        "The token is refreshed hourly",
        "max_token: 12345678",
        "Fixed in 3f1ef7c9d2f1ae69ef37e009b035ec68a5be8bde",
    ],
)
def test_placeholders_and_ordinary_words_are_not_credentials(text):
    assert find_credentials(text) == []


def test_no_real_sample_project_seems_to_hold_a_credential(real_projects):
    found = {str(path): find_credentials(path.read_text()) for path in real_projects.rglob("*.md")}
    assert len(found) > 200
    assert {path: matches for path, matches in found.items() if matches} == {}


@pytest.mark.parametrize("level", ["SENSITIVE", "PRIVATE", "SECRET", "top-drawer"])
def test_restricted_text_reaches_no_context_and_no_candidate(project, level):
    rules = "\n".join(f"**Rule:** zebra rule {word}\n" for word in ("one", "two", "three"))
    project.write(".lamina/config.toml", '[paths]\nexercise = "rag"\n')
    for name in (
        "STATUS.md",
        "PROJECT.md",
        "CLAUDE.md",
        "facts/zebra.md",
        "rag/zebra.md",
        "journal/2026-03-04-zebra.md",
        ".claude/learnings/zebra.md",
        ".claude/skills/zebra/SKILL.md",
        "MEMORY.md",
    ):
        project.write(name, tagged(level, f"# zebra\n\n## Learned\n\n{rules}", title="zebra"))
    project.write("facts/open.md", "- giraffe\n")

    context = project.run("context", "--json").stdout

    assert "giraffe" in context
    assert "zebra" not in context
    assert project.json("review") == []
    assert "zebra rule" not in str(project.wrap()["draft"])


def test_secret_text_is_found_by_title_only(project):
    project.write("memory/safe.md", tagged("SECRET", "combination zebra", title="Workshop safe"))
    assert project.json("search", "zebra") == []
    assert [(hit["path"], hit["text"]) for hit in project.json("search", "workshop")] == [
        ("memory/safe.md", "Workshop safe")
    ]


def test_retagging_as_secret_takes_the_text_out_of_the_index_files(project):
    project.write("memory/safe.md", "zebraword")
    assert project.json("search", "zebraword")
    project.write("memory/safe.md", tagged("SECRET", "zebraword"))

    assert project.json("search", "zebraword") == []
    assert not any(b"zebraword" in path.read_bytes() for path in project.workspace.cache.rglob("*") if path.is_file())


def test_private_text_is_searched_locally(project):
    project.write("memory/health.md", tagged("PRIVATE", "zebra allergy"))
    assert project.json("search", "zebra")[0]["snippet"] == "zebra allergy"


def test_a_credential_in_a_file_is_masked_in_the_context_and_the_index(project):
    project.write("STATUS.md", f"# Status\n\nThe deploy key is {KEY}\n")
    for output in (project.run("context").stdout, project.run("search", "deploy", "--json").stdout):
        assert "The deploy key is [masked]" in output
    assert project.json("search", KEY[-28:]) == []


def test_a_credential_is_refused_until_the_user_marks_it_harmless(project):
    refusal = project.run("remember", f"Deploy with {KEY}", "--yes", code=1).stderr
    assert "credential" in refusal
    assert KEY not in refusal
    assert project.state() == {}

    project.run("remember", f"Deploy with {KEY}", "--yes", "--not-a-credential", refusal.split()[-1])

    assert KEY in project.read(".claude/learnings/general.md")


def test_a_credential_may_go_to_claude_local_only_if_git_ignores_it(project):
    project.commit("Start")
    project.run("remember", f"Deploy with {KEY}", "--to", "personal", "--yes", code=1)
    project.write(".gitignore", "CLAUDE.local.md\n")

    project.run("remember", f"Deploy with {KEY}", "--to", "personal", "--yes")

    assert KEY in project.read("CLAUDE.local.md")
    assert "Deploy" not in project.run("context").stdout


@pytest.mark.parametrize("level", ["SENSITIVE", "PRIVATE", "SECRET"])
def test_a_restricted_note_is_stored_outside_the_project(project, level):
    (change,) = project.json("remember", "zebra allergy", "--sensitivity", level, "--yes")["changes"]

    assert project.state() == {}
    assert change["path"].startswith(str(project.workspace.private_notes))
    assert [file["layer"] for file in project.json("ls")] == ["notes"]
    assert ("zebra" in project.run("ls", "--json").stdout + project.run("history").stdout) == (level != "SECRET")


def test_text_taken_out_of_a_private_status_stays_private(project):
    project.write("STATUS.md", tagged("PRIVATE", "## Next\n\n- [x] zebra step"))
    project.wrap("## Next\n- More", "--status", "rewrite")

    (hit,) = project.json("search", "zebra")

    assert hit["layer"] == "archive"
    assert hit["path"].startswith(str(project.workspace.private_notes))


@pytest.mark.parametrize(
    "text",
    ["Use redis-cli -a when asked", "redis-cli -a $PASS", "gh secret set X --body VALUE", "docker run -p 80:80 mongo"],
)
def test_a_command_without_a_secret_is_left_alone(text):
    assert mask(text) == text


@pytest.mark.parametrize("header", ["", "---\ntype: note\n---\n\n"])
def test_adding_keys_to_a_header_never_unsets_a_tag_typed_under_the_title(header):
    text = header + "# Pay\n" + "\n" * 8 + "Sensitivity: private\n"
    for number in range(12):
        assert sensitivity_of(Markdown(text)) is Sensitivity.PRIVATE
        text = set_key(text, f"key{number}", "x")
