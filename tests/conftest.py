from dataclasses import replace

import pytest

from gensim_glove._recipes import NEWEST, RECIPES


@pytest.fixture
def one_pass(monkeypatch):
    """Train small counts as large ones are trained."""
    monkeypatch.setitem(RECIPES, NEWEST.version, replace(NEWEST, max_passes=1))
