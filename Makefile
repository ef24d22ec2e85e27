PYTHON ?= python3
TORCH ?= torch==2.13.0
BIN = .venv/bin

.PHONY: demo test tiny lint

demo: .venv/installed
	$(BIN)/spacy-quore extract examples/sample.txt --format table

test: .venv/installed
	$(BIN)/python -m pytest

tiny: .venv/installed
	$(BIN)/python -m spacy project run all . --vars.size tiny --vars.split dev

lint: .venv/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# torch goes first, so that a machine can choose its own build of it.
.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet $(TORCH)
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@
