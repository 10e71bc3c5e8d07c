# Each target sets up the virtual environment that it needs.
PYTHON ?= python3
SOURCES := pyproject.toml setup.py $(wildcard cython_ext/*)

.PHONY: demo test lint clean

demo: .venv-demo/installed
	.venv-demo/bin/python examples/swap.py

test: .venv/installed
	.venv/bin/python -m pytest -q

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

clean:
	rm -rf .venv .venv-demo build dist *.egg-info gensim_glove/*.so
