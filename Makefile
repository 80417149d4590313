PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed

.PHONY: setup test lint

setup: $(READY)

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev,gate]'
	touch $@

test: $(READY)
	$(BIN)/pytest --numprocesses auto --dist loadgroup $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
