"""The choice between this machine and a cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from gensim_glove._base.resources import Resources
from gensim_glove._base.threads import Threads
from gensim_glove._training.runner import LocalRunner, Runner


@contextmanager
def open_runner(resources: Resources, client: Any) -> Iterator[Runner]:
    """Run on the client's cluster or, if it is None, here."""
    with Threads(resources.workers) as threads:
        if client is None:
            yield LocalRunner(resources, threads)
        else:
            from gensim_glove._cluster.runner import ClusterRunner

            runner = ClusterRunner(resources, threads, client)
            try:
                yield runner
            except BaseException:
                runner.workers.cancel()
                raise
