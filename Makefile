PYTHON ?= $(if $(filter Windows_NT,$(OS)),python,python3)
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt

.PHONY: demo test test-tier2 lint

demo: .venv/.has-package
	$(BIN)/python examples/demo.py

test: .venv/.has-test
	$(BIN)/python -m pytest

test-tier2: .venv/.has-test
	$(BIN)/python -m pytest -m tier2

lint: .venv/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

.venv/pyvenv.cfg:
	$(PYTHON) -m venv .venv

.venv/.has-package: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(INSTALL) --editable .
	touch $@

.venv/.has-test .venv/.has-lint: .venv/.has-%: pyproject.toml constraints.txt | .venv/pyvenv.cfg
	$(INSTALL) --editable '.[$*]'
	touch $@
