# Short names for tasks.py, which sets up all that it needs in .venv.
PYTHON ?= python3

.PHONY: run test lint install clean .venv/has-lint

run test lint install:
	@$(PYTHON) tasks.py $@

.venv/has-lint:
	@$(PYTHON) tasks.py install test,lint

clean:
	rm -rf .venv build dist src/*.egg-info
	find src \( -name '*.so' -o -name '*.pyd' \) -delete
