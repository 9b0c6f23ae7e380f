PYTHON ?= python3
JOBS ?= 2
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: demo test quick lint format docs examples packages notebooks gpu

demo: .venv/demo-installed
	@run=runs/demo-$$(date +%Y%m%d-%H%M%S) && \
	$(BIN)/hearts train --minutes 1 --out $$run && \
	$(BIN)/hearts tournament $$run heuristic duck random --deals 500 --seatings paired

test: lint
	$(BIN)/pytest --numprocesses $(JOBS) --dist worksteal

quick: .venv/test-installed
	$(BIN)/pytest --numprocesses $(JOBS) --dist worksteal -m "not slow and not installs and not gpu"

lint: .venv/test-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

format: .venv/test-installed
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

docs: .venv/docs-installed
	rm -rf site docs/api
	$(BIN)/sphinx-build --quiet --fail-on-warning --conf-dir docs/generator --doctree-dir site/cache . site/html
	@echo "Open site/html/index.html."

examples: .venv/test-installed .venv-examples/installed
	$(BIN)/pytest -m "" --capture no tests/training/test_other_learners.py

packages: .venv/test-installed
	$(BIN)/pytest -m installs tests/test_packages.py

gpu: .venv/test-installed
	$(BIN)/pytest -m gpu tests/training/runs/test_gpu.py

notebooks: .venv/test-installed
	$(BIN)/jupyter-execute --inplace notebooks/*.ipynb

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/demo-installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[fast,train,plot,web]'
	@touch $@

.venv/test-installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[fast,train,plot,web,sb3,cluster,minari,openspiel,jax,bench,docs,dev]'
	@touch $@ .venv/demo-installed .venv/docs-installed

.venv/docs-installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) '.[docs]'
	@touch $@

.venv-examples/installed: pyproject.toml training/examples/requirements.txt
	$(PYTHON) -m venv .venv-examples
	.venv-examples/bin/pip install --quiet -r training/examples/requirements.txt --editable '.[fast]'
	@touch $@
