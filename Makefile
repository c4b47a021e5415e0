# Needs only Python 3.11 or newer, and make.
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.ready
PYTEST := $(BIN)/python -m pytest -q -n auto --dist worksteal
CLIENT_VERSION := 2.1.328
CODEX_VERSION := 0.169.0
CLIENT := build/client/.ready-$(CLIENT_VERSION)-$(CODEX_VERSION)

.PHONY: run test test-slow test-all client lint format fuzz bench snapshots docs messages lock clean

run: $(READY)  ## Open the demo, or the project in DIR
	@$(BIN)/lamina $(if $(DIR),-C "$(DIR)",demo)

test: $(READY)  ## Run the everyday tests
	$(PYTEST) -m "not slow"

test-slow: $(READY) client  ## Run the sweeps, tours and simulations, and the tests with the real Claude Code
	$(PYTEST) -m slow

test-all: $(READY) client  ## Run both
	$(PYTEST)

client: $(CLIENT)  ## Install the Claude Code and Codex that tests/client runs; needs npm

lint: $(READY)  ## Check style, types and imports
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/ruff check --quiet --preview --select PLW1514 core agent cli tui lamina/api.py
	$(BIN)/lint-imports

format: $(READY)  ## Fix what can be fixed by tool
	$(BIN)/ruff check --fix
	$(BIN)/ruff format

fuzz: $(READY)  ## Fuzz the parsers, on Linux or macOS; ONLY=name runs one target, SECONDS=30 is the CPU time for each
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --upgrade --target build/fuzz/tools "atheris>=3,<4"
	PYTHONPATH=build/fuzz/tools $(BIN)/python -m fuzz $(if $(SECONDS),--seconds $(SECONDS)) $(ONLY)

bench: $(READY)  ## Measure speed and memory; ONLY=name runs one benchmark
	$(BIN)/python -m benchmarks $(ONLY)

snapshots: $(READY)  ## Accept the screens as they look now
	$(BIN)/python -m pytest -q tests/tui/test_*snapshots.py --snapshot-update

docs: $(READY)  ## Write the generated pages and the pictures again
	$(BIN)/python -m scripts.reference
	$(BIN)/python -m scripts.screenshot

messages: $(READY)  ## Bring each catalogue in core/locale up to date with the code, and compile it
	$(BIN)/python -m scripts.catalogue

lock:  ## Pin every dependency again; needs uv
	uv pip compile pyproject.toml --extra dev --extra ocr --extra semantic --universal --python-version 3.11 --no-header --no-annotate -o requirements.lock

clean:
	rm -rf .venv build dist *.egg-info

$(READY): pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Lamina needs Python 3.11 or newer. Try: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --requirement requirements.lock
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-deps --editable .
	$(BIN)/python -m compileall -q lamina core agent tui cli
	@touch $@

$(CLIENT):
	@rm -rf build/client && mkdir -p build/client
	npm install --prefix build/client --ignore-scripts --no-audit --no-fund \
		@anthropic-ai/claude-code@$(CLIENT_VERSION) @openai/codex@$(CODEX_VERSION) \
		&& touch $@ || echo "The clients were not installed, so the tests in tests/client cannot run."
