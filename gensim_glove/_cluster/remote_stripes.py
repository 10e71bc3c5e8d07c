"""Stripes of counts that stay on the workers."""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import attrgetter, methodcaller
from typing import Any

from distributed import Future

from gensim_glove._base.progress import Stage
from gensim_glove._cluster.workers import Workers
from gensim_glove._counts.stripes import Stripe


@dataclass(frozen=True)
class RemoteStripe:
    future: Future
    n_cells: int

    def load(self, first: int = 0, stop: int | None = None) -> Any:
        if self.future.client.status != "running" or self.future.cancelled():
            raise RuntimeError("These counts were on a cluster that is closed or restarted. Save them before that.")
        return self.future.client.submit(methodcaller("load", first, stop), self.future, pure=False).result()

    def __reduce__(self) -> Any:
        stripe = self.load()
        return type(stripe), tuple(vars(stripe).values())


def handle_of(stripe: Stripe, workers: Workers) -> Any:
    """What to pass to a task in order for it to receive this stripe."""
    if isinstance(stripe, RemoteStripe) and stripe.future.client is workers.client:
        return stripe.future
    return stripe.load()


def remote_stripes(futures: Sequence[Future], workers: Workers, stage_name: str, progress: bool) -> list[Stripe]:
    """Wait until each stripe is there."""
    sizes = [workers.submit(attrgetter("n_cells"), future, group=number) for number, future in enumerate(futures)]
    stripes: list[Stripe] = []
    with Stage(stage_name, len(futures), "parts", progress) as stage:
        for future, size in zip(futures, sizes):
            stripes.append(RemoteStripe(future, size.result()))
            stage.advance(1)
    return stripes
