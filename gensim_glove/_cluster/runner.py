"""`Runner` on a Dask cluster."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from distributed import Future

from gensim_glove._base.resources import Resources
from gensim_glove._base.threads import Threads
from gensim_glove._cluster.stripes import RemoteStripe, remote_stripes
from gensim_glove._cluster.text import ClusterText
from gensim_glove._cluster.workers import Workers
from gensim_glove._counts.stripes import Stripe
from gensim_glove._text.corpus import Corpus
from gensim_glove._training.runner import Text


class ClusterRunner:
    is_local = False

    def __init__(self, resources: Resources, threads: Threads, client: Any) -> None:
        self.resources, self.threads, self.stop = resources, threads, bytearray(1)
        self.workers = Workers(client)

    def read(self, corpus: Corpus, keep_ids: bool = True) -> Text:
        return ClusterText(corpus, self.workers, self.resources.progress, keep_ids)

    def convert(self, function: Callable[[Any], Any], stripes: Sequence[Stripe]) -> list[Stripe]:
        futures = [self.submit(function, self._handle(stripe), group=number) for number, stripe in enumerate(stripes)]
        return remote_stripes(futures, self.workers, "converting", self.resources.progress)

    def count_groups(self) -> int:
        return self.workers.n_groups

    def kernel_variants(self) -> list[str]:
        return self.workers.variants

    def submit(self, function: Callable[..., Any], *arguments: Any, group: int) -> Future:
        return self.workers.submit(function, *arguments, group=group)

    def part(self, future: Future, index: int, group: int) -> Future:
        return self.submit(operator.getitem, future, index, group=group)

    def handles(self, stripes: Sequence[Stripe]) -> list[Any]:
        return [self._handle(stripe) for stripe in stripes]

    def _handle(self, stripe: Stripe) -> Any:
        is_here = isinstance(stripe, RemoteStripe) and stripe.future.client is self.workers.client
        return stripe.future if is_here else stripe.load()  # type: ignore[attr-defined]
