"""Rules that the project's manifests no longer bear out."""

import json
import shutil

import pytest

from tests.doctor_support import findings, places

PACKAGE = json.dumps(
    {
        "packageManager": "pnpm@9.1.0",
        "scripts": {"test:unit": "x", "build": "x"},
        "engines": {"node": ">=20"},
        "dependencies": {"react": "^19.1.0"},
        "devDependencies": {"vitest": "3.0.0"},
    }
)


@pytest.mark.parametrize(
    ("line", "drifts"),
    [
        *[(line, True) for line in ("Run `pnpm test:units`", "Run `npm run build`", "```\npnpm run lint\n```", "Run `make deploy`", "We use React 18", "Node 18 is required", "Python 3.9", "Django 4.2 serves it", "Tests use Jest", "The client depends on `httpx`")],
        *[(line, False) for line in ("Run `pnpm test:unit` and `pnpm install`", "Never run `npm install`", "Run `make docs`, and make sure of it", "React 19", "Node 22", "Python 3.12", "Django 5", "We moved from React 18", "Use Vitest, not Jest", "The client depends on `json`")],
    ],
)  # fmt: skip
def test_drift_from_the_manifests(project, line, drifts):
    project.write("package.json", PACKAGE)
    project.write("pyproject.toml", '[project]\nrequires-python = ">=3.11"\ndependencies = ["django>=5.0,<6"]\n')
    project.write("Makefile", "X := 1\ndocs lint: ready\n\techo\n")
    project.write("CLAUDE.md", f"{line}\n")
    assert len(findings(project, "drift")) == drifts


@pytest.mark.parametrize(
    ("rule", "drifts"),
    [
        ("We use `lodash` for utilities", True),
        ("The project depends on express", True),
        ("Uses requests for HTTP", True),
        ("Uses SQLAlchemy 2.0", True),
        ("Use `jq` for JSON", False),
        ("Use requests sparingly", False),
        ("Never use lodash", False),
        ("We use pydantic for models", False),
        ("Run `make db-up`", False),
    ],
)
def test_a_library_that_the_rules_claim_must_be_in_a_manifest(project, rule, drifts):
    project.write("package.json", '{"dependencies": {"react": "19"}}')
    project.write("pyproject.toml", '[project]\ndependencies = ["fastapi"]\n')
    project.write("Makefile", "db-%:\n\ttrue\n")
    project.write("CLAUDE.md", f"- {rule}\n")
    assert places(project, "drift") == [("CLAUDE.md", 1)] * drifts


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
