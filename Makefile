PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test install search benchmarks lock

demo: install
	$(BIN)/albilich demo

test: .venv/dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n 2

install: .venv/installed

search: install
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[search]"
	$(BIN)/albilich search-model

benchmarks: .venv/dev
	set -e; for name in speed interfaces cas literature manuscript dashboard audit long_runs faults \
		notebook asking contributing directing; do \
		$(BIN)/python benchmarks/$$name.py; done

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/dev: .venv/installed
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[cluster,dev,search]"
	touch $@

# Needs uv.
lock:
	uv pip compile --quiet --universal --all-extras --python-version 3.11 --no-header --no-annotate --prerelease explicit \
		pyproject.toml --output-file constraints.txt
