"""The choice between this machine and a cluster. The cluster's code needs Dask, so it is imported on use."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from gensim_glove._base.resources import Resources
from gensim_glove._base.threads import Threads
from gensim_glove._counts.counter import Counter
from gensim_glove._counts.local_counter import LocalCounter
from gensim_glove._settings import Settings
from gensim_glove._training.trainer import LocalTrainer, Trainer


def resources_of(settings: Settings) -> Resources:
    return Resources.check(settings.workers, settings.memory, settings.temp_dir, settings.progress)


@contextmanager
def open_counter(settings: Settings) -> Iterator[Counter]:
    resources = resources_of(settings)
    if settings.client is None:
        with Threads(resources.workers) as threads:
            yield LocalCounter(resources, threads)
    else:
        from gensim_glove._cluster.remote_counter import RemoteCounter

        with _open_workers(settings.client) as workers:
            yield RemoteCounter(resources, workers)


@contextmanager
def open_trainer(settings: Settings) -> Iterator[Trainer]:
    with Threads(resources_of(settings).workers) as threads:
        if settings.client is None:
            yield LocalTrainer(threads)
        else:
            from gensim_glove._cluster.remote_trainer import RemoteTrainer

            with _open_workers(settings.client) as workers:
                yield RemoteTrainer(threads, workers)


@contextmanager
def _open_workers(client: Any) -> Iterator[Any]:
    from gensim_glove._cluster.workers import Workers

    workers = Workers(client)
    try:
        yield workers
    except BaseException:
        workers.cancel()
        raise
