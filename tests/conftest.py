import logging
from dataclasses import replace

import pytest

from gensim_glove._recipes import NEWEST, RECIPES


@pytest.fixture(autouse=True)
def log_level():
    """The command sets one, which would hide later tests' messages."""
    yield
    logging.getLogger("gensim_glove").setLevel(logging.NOTSET)


@pytest.fixture
def one_pass(monkeypatch):
    """Train small counts as large ones are trained."""
    monkeypatch.setitem(RECIPES, NEWEST.version, replace(NEWEST, max_passes=1))
