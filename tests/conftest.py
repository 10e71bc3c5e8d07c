import gc
import logging
import os

import pytest

# Tests run in two processes, so idle threads must not spin, and nobody reads Dask's profiles.
os.environ |= {"OPENBLAS_THREAD_TIMEOUT": "4", "OMP_WAIT_POLICY": "passive"}
os.environ |= {
    "DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False",
    "DASK_DISTRIBUTED__ADMIN__SYSTEM_MONITOR__GIL__ENABLED": "False",
}
gc.set_threshold(20_000)  # The default of 700 new objects spends a twentieth of the time in collections.


def pytest_collection_finish():
    """The libraries stay to the end, so the garbage collector need not go through them again and again."""
    gc.freeze()


@pytest.fixture(autouse=True)
def log_level():
    """The command sets one, which would hide later tests' messages."""
    yield
    logging.getLogger("gensim_glove").setLevel(logging.NOTSET)


@pytest.fixture
def shared_epochs(monkeypatch):
    """A cluster would leave such small epochs to one worker."""
    monkeypatch.setattr("gensim_glove._cluster.remote_trainer._SECONDS_A_BUNDLE", 0)
