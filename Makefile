PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# cython-lint runs pycodestyle by name.
export PATH := $(abspath $(BIN)):$(PATH)
NATIVE := setup.py pyproject.toml $(shell find sentifast -name '*.pyx' -o -name '*.pxd' -o -name '*.h')
BUILDS := wheel sdist git clang aarch64 lanes16 no-openmp oldest

.PHONY: demo test lint sanitize fuzz packaging clean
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

# docs/platforms.md says what each of these checks needs.
sanitize: check-sanitizers

fuzz: export SENTIFAST_FUZZ_ROUNDS ?= 5000
fuzz: $(VENV)/installed-packaging
	PYTHON=$(BIN)/python scripts/check_build.sh sanitizers tests/files/test_loading.py --capture=sys

packaging: $(BUILDS:%=check-%)

check-%: $(VENV)/installed-packaging
	PYTHON=$(BIN)/python scripts/check_build.sh $*

clean:
	rm -rf $(VENV) build dist *.egg-info
	find sentifast -name '*.so' -delete

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/installed-%: $(NATIVE) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@
