"""How `make docs` builds the manual. The source folder is the repository, so links work there and on the site."""

import logging
from pathlib import Path

from gensim_glove import __version__

# The site's menu. A page of docs/ that is missing here fails the build.
SECTIONS = {
    "Getting started": "install from-word2vec from-stanford",
    "Training": "documents languages updates unseen-words large-corpora clusters",
    "Beyond words": "search items graphs",
    "Research": "groups error-bars evaluation other-methods exploring",
    "Using the vectors": "vector-files other-libraries page formats",
    "Reference": "api command-line method benchmarks architecture ../CHANGELOG",
}

project = "gensim_glove"
release = __version__
root_doc = "README"
include_patterns = ["README.md", "CHANGELOG.md", "docs/*.md"]
exclude_patterns = [".*", "build"]  # Sphinx would walk through the virtual environments.

extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
myst_heading_anchors = 4
default_role = "py:obj"  # A `name` in a docstring becomes a link if the reference has it.
autodoc_default_options = {"members": True, "member-order": "bysource"}
autodoc_typehints = "none"  # The docstrings give the types in plainer words.
napoleon_use_ivar = True
napoleon_use_rtype = False

html_theme = "furo"
logging.getLogger("gensim").setLevel(logging.WARNING)  # The theme turns on all INFO messages.
html_show_copyright = False
html_copy_source = False


def menu():
    for caption, pages in SECTIONS.items():
        yield from ("```{toctree}", ":hidden:", f":caption: {caption}", "")
        yield from (f"docs/{name}" for name in pages.split())
        yield "```"


def examples(root):
    """A site has no folders to browse, so a link to examples/ leads to this list."""
    yield from ("(examples)=", "## Examples")
    yield from (f"- [{path.name}](examples/{path.name})" for path in sorted(root.glob("examples/*.py")))


def extend_first_page(app, page, source):
    """With what would be clutter in the README itself."""
    if page == root_doc:
        source[0] = "\n".join([source[0], *menu(), *examples(Path(app.srcdir))])


def setup(app):
    app.connect("source-read", extend_first_page)
