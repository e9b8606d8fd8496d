PYTHON ?= python3
BIN := .venv/bin
INSTALLED := .venv/.installed

# Or every process that a test starts compiles the whole project again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test pytest lint install install-check pins

demo: $(INSTALLED)
	$(BIN)/chemprompt run topic=Demo_host_guest max_calls=140 iterations=1

test: $(INSTALLED)
	@$(MAKE) --no-print-directory --jobs 2 lint pytest

pytest: $(INSTALLED)
	$(BIN)/pytest --numprocesses 2 --dist worksteal

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: $(INSTALLED)

install-check: $(INSTALLED)
	$(BIN)/python scripts/check_install.py

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit("Python 3.11 or newer is needed: make PYTHON=python3.11" if sys.version_info < (3, 11) else 0)'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[local,dev]"
	touch $@

# Pins the newest versions that pyproject.toml allows, for every platform.
pins: $(INSTALLED)
	$(BIN)/uv pip compile pyproject.toml --all-extras --group neighbour --universal --upgrade \
		--python-version 3.11 --no-header --no-annotate --quiet --output-file constraints.txt
