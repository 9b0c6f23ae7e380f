PYTHON ?= python3
JOBS ?= 2
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: demo test quick lint format

demo: .venv/demo-installed
	@run=runs/demo-$$(date +%Y%m%d-%H%M%S) && \
	$(BIN)/hearts train --minutes 1 --out $$run && \
	$(BIN)/hearts tournament $$run heuristic duck random --deals 500 --seatings paired

test: lint
	$(BIN)/pytest --numprocesses $(JOBS) --dist worksteal

quick: .venv/test-installed
	$(BIN)/pytest --numprocesses $(JOBS) --dist worksteal -m "not slow"

lint: .venv/test-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

format: .venv/test-installed
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/demo-installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[fast,train,web]'
	@touch $@

.venv/test-installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[fast,train,web,cluster,bench,dev]'
	@touch $@ .venv/demo-installed
