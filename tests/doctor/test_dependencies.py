"""Rules that the project's manifests no longer bear out."""

import json
import shutil

import pytest

from tests.doctor_support import findings, mend, places

PACKAGE = json.dumps(
    {
        "packageManager": "pnpm@9.1.0",
        "scripts": {"test:unit": "x", "build": "x"},
        "engines": {"node": ">=20"},
        "dependencies": {"react": "^19.1.0", "vue": "^3.5.0", "router": "1.0.0", "tailwindcss": "^4.1.0"},
        "devDependencies": {"vitest": "3.0.0"},
    }
)
PYPROJECT = '[project]\nrequires-python = ">=3.11"\ndependencies = ["django>=5.0,<6", "click>=8"]\n'


@pytest.fixture
def kiln(project):
    project.write("package.json", PACKAGE)
    project.write("pyproject.toml", PYPROJECT)
    project.write("Makefile", "X := 1\nAPP = kiln\ndocs lint: ready\n\techo\ndb-%:\n\ttrue\n$(APP):\n\tcc\n")
    return project


@pytest.mark.parametrize(
    "line",
    [
        "Run `pnpm test:units`",
        "Start with `yarn install`",
        "```\npnpm run lint\n```",
        "```sh\ncd web && pnpm --filter web preview  # at port 80\n```",
        "If a test fails, run `make deploy`",
        "We use React 18",
        "| React | 18.2 |",
        "Node.js 18 is required",
        "Django 6.1+",
        "Styled with Tailwind CSS v3",
        "Python 3.9",
        "**Django** 4.2 serves it",
    ],
)
def test_what_the_manifests_contradict(kiln, line):
    kiln.write("CLAUDE.md", f"{line}\n")
    assert len(findings(kiln, "drift")) == 1


@pytest.mark.parametrize(
    "line",
    [
        "Run `pnpm test:unit`, `pnpm vitest` and `pnpm install`",
        "Never run `npm install`",
        "## Do not\n\n- `npm install`",
        "Get the tool with `npm install -g glazer`",
        "Run `make docs`, `make db-up` and `make kiln`, and make sure of it",
        "```\nmake the door close first\n```",
        "Run `pnpm run <name>` or `pnpm run test:*`",
        "## Roadmap\n\n- `make deploy`",
        "React 19, Node 22, Python 3.12 and Django 5",
        "React 19.0.2",
        "Node 18+, and Python 3.9 or newer",
        "We moved from React 18",
        "Use `except*` (Python 3.9+)",
        "Vue 3 and Vue Router 4",
        "Vitest 140 passing, then click 3 buttons",
        "Wait a moment, and use requests sparingly",
        "It ships as an npm package",
        "Install it with pip; hatchling builds it",
        "Usamos express para el envío",
    ],
)
def test_what_they_do_not(kiln, line):
    kiln.write("CLAUDE.md", f"{line}\n")
    assert findings(kiln, "drift") == []


@pytest.mark.parametrize(
    ("name", "text", "right", "wrong"),
    [
        ("justfile", "alias f := fire\n\n@fire cone='6':\n  true\n", "`just fire 6`, `just f`", "`just cool`"),
        ("Taskfile.yml", "tasks:\n  fire: {aliases: [f]}\n", "`task fire`, `task f`", "`task cool`"),
        ("deno.json", '{"tasks": {"fire": "x"}}', "`deno task fire`", "`deno task cool`"),
        ("composer.json", '{"scripts": {"fire": "x"}}', "`composer run fire`", "`composer run cool`"),
        ("pyproject.toml", '[tool.poe.tasks]\nfire = "x"\n', "`uv run poe fire`", "`poe cool`"),
        ("composer.json", '{"require": {"laravel/framework": "^12.0"}}', "Laravel 12", "Laravel 10"),
        ("Cargo.toml", '[dependencies]\naxum = {version = "0.8"}\n', "Axum 0.8", "Axum 0.6"),
        ("go.mod", "module kiln\n\ngo 1.24.1\n", "Go 1.25", "Go 1.21"),
        ("Gemfile", 'gem "rails", "~> 8.0.1"\n', "Rails 8", "Rails 7.1"),
        ("pubspec.yaml", "dependencies:\n  riverpod: ^3.0.0\n", "Riverpod 3", "Riverpod 2"),
        ("requirements.txt", "flask==3.1.0\n", "Flask 3.1", "Flask 2.3"),
    ],
)
def test_each_kind_of_manifest(project, name, text, right, wrong):
    project.write(name, text)
    project.write("CLAUDE.md", f"- {right}\n- {wrong}\n")
    assert places(project, "drift") == [("CLAUDE.md", 2)]


@pytest.mark.parametrize(
    ("name", "text", "command"),
    [("Makefile", "include $(SDK)/rules\n", "make cool"), ("package.json", "{", "npm run cool")],
)
def test_scripts_that_cannot_be_listed_are_not_missed(project, name, text, command):
    project.write(name, text)
    project.write("CLAUDE.md", f"- Run `{command}`\n")
    assert findings(project, "drift") == []


def test_a_servers_version_is_not_that_of_its_client(project):
    project.commit("redis://localhost")
    project.write("requirements.txt", "redis==5.2.1\n")
    project.write("CLAUDE.md", "- The queue is in Redis 7.4\n")
    assert findings(project, "drift") == []


def test_one_version_in_several_places_is_one_finding_with_one_fix(kiln):
    kiln.write("CLAUDE.md", "- The screens are drawn by\n  React 18\n- React 18.2 and React 180 tests\n")
    kiln.write("facts/stack.md", "- **React** 18\n")
    assert places(kiln, "drift") == [("CLAUDE.md", 2)]
    mend(kiln, "drift")
    assert kiln.read("CLAUDE.md") == "- The screens are drawn by\n  React 19\n- React 19.1 and React 180 tests\n"
    assert kiln.read("facts/stack.md") == "- **React** 19\n"


@pytest.mark.parametrize("link", [".tools/package.json", ".tools"])
def test_a_manifest_is_never_read_through_a_link(project, tmp_path, link):
    project.write("CLAUDE.md", "- We use React 18\n")
    project.commit("Start", ".tools/package.json")
    (outside := tmp_path / "outside" / ".tools").mkdir(parents=True)
    (outside / "package.json").write_text(PACKAGE)
    shutil.rmtree(project.root / ".tools")
    (project.root / link).parent.mkdir(exist_ok=True)
    (project.root / link).symlink_to(outside.parent / link)

    assert findings(project, "drift") == []


def test_a_driver_in_an_address_is_a_package_and_no_server(project):
    project.commit("postgresql+psycopg://localhost/kiln", "src/store.py")
    project.write("requirements.txt", "psycopg>=3.1\n")
    project.write("CLAUDE.md", "- We use Psycopg 2\n")
    assert [each["check"] for each in findings(project)] == ["drift"]


def test_a_pair_of_versions_is_not_given_to_the_last_name(project):
    project.write("package.json", '{"dependencies": {"vite": "^6.1.0", "vue": "^3.5.0"}}')
    project.write("CLAUDE.md", "- Built with Vite + Vue: 6.1 / 3.5\n")
    assert findings(project) == []


def test_a_choice_of_minimums_is_no_version(kiln):
    kiln.write("CLAUDE.md", "- Hooks need React 16+/17+\n")
    assert findings(kiln, "drift") == []


@pytest.mark.parametrize(
    ("text", "count"), [("Goal: the timer, then `pnpm run grid`", 0), ("```sh\npnpm run grid\n```", 1)]
)
def test_a_script_in_a_statuss_prose_may_be_still_to_come(kiln, text, count):
    kiln.write("STATUS.md", f"# Status\n\n## State\n\n{text}\n")
    assert len(findings(kiln, "drift")) == count
