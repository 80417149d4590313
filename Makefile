PYTHON ?= python3
BIN := .venv/bin
RUNNABLE := .venv/.runnable
READY := .venv/.installed

.PHONY: setup demo test lint bench histories corpus regressions

setup: $(READY)

$(RUNNABLE): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable '.[dev,gate]'
	touch $@ $(RUNNABLE)

demo: $(RUNNABLE)
	PATH="$(CURDIR)/$(BIN):$$PATH" examples/demo.sh

# Without bytecode, each process would compile the package anew. Tests also wait for browsers,
# servers and timeouts, so one more worker keeps the cores busy.
test: export PYTHONDONTWRITEBYTECODE =
test: export PYTEST_XDIST_AUTO_NUM_WORKERS ?= $(shell echo $$(($$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN) + 1)))
test: $(READY)
	$(BIN)/pytest --numprocesses auto --dist loadgroup --no-loadscope-reorder $(ARGS)

histories: $(READY)
	$(BIN)/python -m tests.histories --seeds 0:2000 --jobs 2 $(ARGS)

corpus: $(RUNNABLE)
	$(if $(DIR),,$(error Name a folder of clones: make corpus DIR=PATH))
	$(BIN)/python -m tests.corpus "$(DIR)" $(ARGS)

regressions: $(RUNNABLE)
	$(if $(and $(CASES),$(DIR)),,$(error Name the cases and the clones: make regressions CASES=FILE DIR=PATH))
	$(BIN)/python -m benchmarks.regressions "$(CASES)" "$(DIR)" $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

# A plain install, as users have it: an editable one adds to the start-up of every process.
bench:
	$(PYTHON) -m venv .venv/bench
	.venv/bench/bin/python -m pip install --quiet '.[gate]' prysk
	.venv/bench/bin/python -m benchmarks.run $(ARGS)
