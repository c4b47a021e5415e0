"""Which part of the work an instinct belongs to."""

from lamina.core.messages import to_translate
from lamina.core.text.words import word_set, words

GENERAL = "general"
_WORDS = {
    to_translate(
        "database"
    ): "migrate migration migrations alembic prisma sql psql sqlite postgres mysql db database schema seed",
    to_translate(
        "testing"
    ): "test tests pytest jest vitest mocha unittest nextest tox nox rspec playwright cypress coverage fixture "
    "fixtures mock mocks snapshot e2e",
    to_translate(
        "code-style"
    ): "lint linter linting format formatting fmt ruff black flake8 eslint prettier biome mypy pyright tsc "
    "clippy gofmt typecheck types hints naming quotes indent tabs docstring docstrings comments import imports "
    "indentation spaces semicolons const var camelcase functions variables annotations pathlib",
    "git": "git gh commit commits branch push rebase merge changelog",
    to_translate(
        "deployment"
    ): "docker podman compose kubectl helm terraform tofu deploy release containers infrastructure",
    to_translate("build"): "build makefile codegen generate gen proto protoc compile cargo gradle mvn webpack vite",
    to_translate("tooling"): "npm pnpm yarn bun npx pip uv poetry conda install packages rg grep fd find shell",
    to_translate(
        "communication"
    ): "respond reply answer responde contesta emoji emojis concise verbose apologizing apologize",
}
_DOMAINS = {domain: word_set(listed) for domain, listed in _WORDS.items()}


def domain_of(text: str) -> str:
    """Return the area of work that a text's words suggest, such as "testing" or "git"."""
    own = set(words(text)) | ({"build"} if "`make" in text or "`just" in text else set())  # in prose they are no tools
    return next((domain for domain, known in _DOMAINS.items() if own & known), GENERAL)
