import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from gensim_glove._base.locks import holding


def take(path):
    with holding(path, "in use"):
        assert path.exists()


def test_a_lock_has_one_holder_and_leaves_no_file(tmp_path):
    with holding(path := tmp_path / "lock", "in use"), ThreadPoolExecutor() as pool:
        for attempt in lambda: take(path), pool.submit(take, path).result:
            with pytest.raises(RuntimeError, match="in use"):
                attempt()
    take(path)
    assert not os.listdir(tmp_path)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
def test_a_forked_child_does_not_keep_the_lock(tmp_path):
    waiting, release = os.pipe()
    with holding(path := tmp_path / "lock", "in use"):
        if not (child := os.fork()):
            os.close(release)
            os._exit(len(os.read(waiting, 1)))
        with pytest.raises(RuntimeError, match="in use"):
            take(path)
    take(path)
    for end in waiting, release:
        os.close(end)
    os.waitpid(child, 0)
