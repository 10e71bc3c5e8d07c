# Each target sets up the virtual environment that it needs.
PYTHON ?= python3
SOURCES := pyproject.toml setup.py $(wildcard cython_ext/*)

# Each "name>=version" among the dependencies, as name==version.
LOWEST := $(shell sed -n '/^dependencies/,/^]/s/^ *"\([^">]*\)>=\([0-9.]*\).*/"\1==\2"/p' pyproject.toml)
QUICK_TESTS := base migrations formats/test_vector_files.py $(addprefix model/test_,drop_in.py storage.py word2vec_surface.py)

.PHONY: demo test test-lowest lint clean

demo: .venv-demo/installed
	.venv-demo/bin/python examples/swap.py

# The tests of the page share one browser, and so one process. Without Chromium they are skipped.
test: .venv/installed
	.venv/bin/python -m pytest -q --numprocesses 2 --dist loadgroup

# It uses the extensions that were built for .venv. The oldest dependencies need Python 3.10 or 3.11.
test-lowest: .venv/installed .venv-lowest/installed
	PYTHONPATH="$(CURDIR)" .venv-lowest/bin/python -m pytest -q $(QUICK_TESTS:%=tests/%)

lint: .venv/installed
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy

.venv-demo/installed: $(SOURCES)
	$(PYTHON) -m venv .venv-demo
	.venv-demo/bin/python -m pip install --quiet --editable .
	touch $@

.venv/installed: $(SOURCES)
	$(PYTHON) -m venv .venv
	.venv/bin/python -m pip install --quiet --editable ".[test,lint]"
	touch $@

.venv-lowest/installed: pyproject.toml
	$(PYTHON) -m venv .venv-lowest
	.venv-lowest/bin/python -m pip install --quiet $(LOWEST) pytest hypothesis
	touch $@

clean:
	rm -rf .venv .venv-demo .venv-lowest build dist *.egg-info gensim_glove/*.so
