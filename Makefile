# Each target sets up the virtual environment that it needs. PYTHON=... names the interpreter, and TESTS=... the tests.

# gensim has wheels for these, and its source does not compile for 3.14.
VERSIONS := 3.13 3.12 3.11 3.10
SOURCES := pyproject.toml setup.py $(wildcard cython_ext/*)
# Between them, these use every dependency and every extra.
LOWEST_TESTS := base migrations tables text/test_documents.py text/test_languages.py text/test_tokenize.py \
	test_sklearn.py test_plot.py evaluate/test_ner.py graphs/test_node_vectors.py documents/test_search.py \
	formats/test_vector_files.py formats/test_page_in_browser.py::test_the_map_keeps_topics_together_and_colours_each \
	cluster/test_cluster.py::test_vectors_equal_a_local_run cluster/test_cluster.py::test_a_worker_killed_while_training \
	model/test_drop_in.py model/test_storage.py model/test_word2vec_surface.py

.PHONY: demo test test-lowest test-recipes lint docs cross-compile clean always
.PRECIOUS: %/pyvenv.cfg

demo: .venv-demo/installed
	.venv-demo/bin/python examples/swap.py

# The tests start Python dozens of times, and each would compile the package anew.
unexport PYTHONDONTWRITEBYTECODE

# The tests of the page share one browser, and so one process. Without a browser they are skipped.
PYTEST := -m pytest -q --numprocesses 2 --dist loadgroup

test: .venv/installed
	.venv/bin/python $(PYTEST) $(TESTS)

# Old libraries warn about the newer ones that they use, so here a warning is no error.
test-lowest: .venv-lowest/installed
	.venv-lowest/bin/python $(PYTEST) -W default $(or $(TESTS),$(LOWEST_TESTS:%=tests/%))

# These two are too large for every `make test`: on Linux, PyPI's PyTorch comes with gigabytes of CUDA.
test-recipes: .venv/installed
	.venv/bin/python -m pip install --quiet --no-compile spacy torch==2.13.0
	.venv/bin/python -m pytest -q tests/docs/test_manual.py -k other-libraries

lint: .venv/installed
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy

# A broken link or anchor is a warning, and so an error. Every page is read anew, or an old warning would not come again.
docs: .venv/installed
	.venv/bin/sphinx-build --quiet --fail-on-warning --fresh-env --conf-dir docs --doctree-dir build/doctrees . build/site
	cp build/site/README.html build/site/index.html
	@echo "Open build/site/index.html"

cross-compile: .venv-demo/installed
	.ci/cross-compile

clean:
	rm -rf .venv .venv-demo .venv-lowest .pythons build dist *.egg-info gensim_glove/*.so

# Byte-compiling all of NumPy and SciPy would take longer than a short run does.
.venv-demo/installed: INSTALL := --no-compile --editable .
.venv/installed: INSTALL := --editable ".[test,lint,docs]"
.venv-lowest/installed: INSTALL := --no-compile --constraint .venv-lowest/floors.txt --editable ".[test]"
.venv-lowest/installed: .venv-lowest/floors.txt
.venv-lowest/pyvenv.cfg: VERSIONS := $(lastword $(VERSIONS))
.venv-lowest/pyvenv.cfg: override PYTHON :=

%/installed: %/pyvenv.cfg $(SOURCES)
	@echo "Installing the dependencies, and compiling the native code. That is done once, and again when it changes."
	$*/bin/python -m pip install $(INSTALL)
	@touch $@

# The file changes only if the environment has to be made anew.
%/pyvenv.cfg: always
	@PYTHON="$(PYTHON)" .ci/make-venv $* $(VERSIONS)

# Each "name>=version" among the dependencies and the extras, as name==version.
.venv-lowest/floors.txt: pyproject.toml .venv-lowest/pyvenv.cfg
	sed -n '/^dependencies/,/^\[project.scripts/p' $< | grep -o '"[^"]*>=[0-9.]*' | sed 's/"//; s/\[.*\]//; s/>=/==/' >$@
