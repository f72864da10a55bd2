# `make run` and `make test` set up all that they need, in .venv.
PYTHON ?= python3
BIN := .venv/bin
COMPILED := $(shell find src -name '*.pyx' -o -name '*.pxi' -o -name '*.[ch]')

.PHONY: run test lint install clean

run: install
	$(BIN)/e2par sweep --time 20s

test: .venv/has-test
	$(BIN)/python -m pytest

lint: .venv/has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	PATH="$(BIN):$$PATH" cython-lint $(filter %.pyx %.pxi,$(COMPILED))
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/has-e2par

clean:
	rm -rf .venv build dist src/*.egg-info
	find src -name '*.so' -delete

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "e2par needs Python 3.11 or later: try make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/has-test: EXTRAS = [test]
.venv/has-lint: EXTRAS = [test,lint]
.venv/has-test: IMPLIED = .venv/has-e2par
.venv/has-lint: IMPLIED = .venv/has-e2par .venv/has-test

# Compiling ahead keeps start-up quick where Python may not write bytecode.
.venv/has-e2par .venv/has-test .venv/has-lint: pyproject.toml setup.py $(COMPILED) | $(BIN)/pip
	@echo "Installing into .venv, which takes a minute or two."
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.$(EXTRAS)'
	$(BIN)/python -m compileall -q src
	touch $@ $(IMPLIED)
