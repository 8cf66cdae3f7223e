PYTHON ?= python3
VENV ?= .venv
CHROMIUM ?= chromium
BIN := $(VENV)/bin
# cython-lint runs pycodestyle by name.
export PATH := $(abspath $(BIN)):$(PATH)
NATIVE := setup.py pyproject.toml $(shell find sentifast -name '*.pyx' -o -name '*.pxd' -o -name '*.h')
BUILDS := wheel sdist git clang aarch64 lanes16 no-openmp oldest

.PHONY: demo test test-newest test-torch test-browser lint sanitize fuzz packaging clean
.PRECIOUS: $(VENV)/installed-%

demo: $(VENV)/installed-demo
	$(BIN)/sentifast demo

test: lint $(VENV)/gensim
	$(BIN)/python -m pytest -q

# The tests on the newest Python that conda-forge serves. It needs micromamba.
test-newest:
	PYTHON=$(PYTHON) scripts/check_build.sh newest

# `make test` skips these two kinds: PyTorch is a large download, and the report's tests need Chromium.
test-torch: $(VENV)/installed-torch
	$(BIN)/python -m pytest -q tests/test_embedding.py tests/test_docs.py -k 'pytorch or kernels'

test-browser: $(VENV)/installed-browser
	SENTIFAST_BROWSER=$(CHROMIUM) $(BIN)/python -m pytest -q tests/analysis/test_report_browser.py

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

$(VENV)/gensim: | $(VENV)/installed-test
	scripts/install_gensim.sh $(BIN)/python
	touch $@

$(VENV)/installed-%: $(NATIVE) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[$*]'
	touch $@
