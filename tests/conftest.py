import logging

import pytest


@pytest.fixture(autouse=True)
def log_level():
    """The command sets one, which would hide later tests' messages."""
    yield
    logging.getLogger("gensim_glove").setLevel(logging.NOTSET)


@pytest.fixture
def shared_epochs(monkeypatch):
    """A cluster would leave such small epochs to one worker."""
    monkeypatch.setattr("gensim_glove._cluster.remote_trainer._SECONDS_A_BUNDLE", 0)
