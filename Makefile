# Needs only Python 3.11 or later, and make.
PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup run test lint references locks schema

setup: .venv/installed

.venv/installed: pyproject.toml requirements.lock
	@$(PYTHON) -c "import sys; sys.exit(0 if sys.platform == 'linux' else 'crosstest needs Linux: use a virtual machine, or WSL 2 on Windows')"
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "crosstest needs Python 3.11: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint requirements.lock uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --compile-bytecode --constraint requirements.lock --editable '.[dev]'
	@touch $@

run: setup
	@$(BIN)/crosstest run $(STUDY)

test: setup
	$(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder $(TESTS)

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/snakefmt --check Snakefile rules
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

# The reference check of every benchmark.
references: setup
	$(BIN)/python benchmarks/references.py

# The schema and the reference page, from the models in src/crosstest/study.
schema: setup
	$(BIN)/python -m crosstest.study.reference

locks: setup
	$(BIN)/uv pip compile --quiet --upgrade --universal --no-header --no-annotate --python-version 3.11 --extra dev pyproject.toml --output-file requirements.lock
	$(BIN)/python -m crosstest.environments envs/*/*.toml
