PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
NATIVE := setup.py pyproject.toml $(shell find sentifast -name '*.pyx' -o -name '*.pxd' -o -name '*.h')

.PHONY: demo test lint clean
.PRECIOUS: $(VENV)/installed-%

demo: $(VENV)/installed-demo
	$(BIN)/sentifast demo

test: lint
	$(BIN)/python -m pytest -q

lint: $(VENV)/installed-test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/cython-lint $(filter %.pyx %.pxd,$(NATIVE))
	$(BIN)/mypy

clean:
	rm -rf $(VENV) build dist *.egg-info
	find sentifast -name '*.so' -delete

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed-%: $(NATIVE) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@
