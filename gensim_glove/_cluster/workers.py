"""The workers of a cluster: whether they fit this process, and which of them holds which stripes."""

import asyncio
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any
from uuid import uuid4
from warnings import catch_warnings, filterwarnings

import numpy as np
from dask.sizeof import sizeof
from distributed import Client, Future
from distributed.protocol.pickle import dumps

import gensim_glove
from gensim_glove._base.advice import advise
from gensim_glove._counts.stripes import Blocks, Rows

_SECONDS_TO_WAIT = 30

# Dask spills what is large, and by default it measures only the outer object.
sizeof.register((Rows, Blocks))(lambda stripe: sizeof(list(vars(stripe).values())))


class Workers:
    n_threads: dict[str, int]  # By address.
    n_groups: int
    variants: list[str]  # Of the kernel: those that all workers have, the fastest first.

    def __init__(self, client: Any) -> None:
        if not isinstance(client, Client):
            raise TypeError(f"client must be a distributed.Client, such as Client(address), not {client!r}.")
        self.client, self._futures = client, weakref.WeakSet[Future]()
        self._variants_of: dict[str, list[str]] = {}
        self.refresh()

    def refresh(self) -> None:
        """Share the groups among the workers that are there now."""
        while not (n_threads := dict(sorted(self.client.nthreads().items()))):
            self._wait_for_one()
        if new := [address for address in n_threads if address not in self._variants_of]:
            self._variants_of |= _check_workers(self.client, new)
        known = [self._variants_of[address] for address in n_threads if address in self._variants_of] or [["portable"]]
        self.variants = [variant for variant in known[0] if all(variant in theirs for theirs in known)]
        # Other numbers need more groups, to get nearly equal shares.
        self.n_threads, n = n_threads, len(n_threads)
        self.n_groups = 2 * (n if n.bit_count() == 1 else 1 << (4 * n - 1).bit_length())

    @property
    def n_expected_threads(self) -> int:
        """With those of the workers that have been asked for and are yet to arrive."""
        present = sum(self.n_threads.values())
        return max(present, present * self._n_planned() // len(self.n_threads))

    def n_groups_for(self, is_tied: bool) -> int:
        """Where slabs meet each other, a task takes two groups. More groups would only move more slabs."""
        return self.n_groups if is_tied else self.n_groups // 2

    def submit(self, function: Callable[..., Any], *arguments: Any, group: int) -> Future:
        """Run a task on the worker of a group or, if that is gone, on any."""
        places = [at for at, argument in enumerate(arguments) if isinstance(argument, Future)]
        constants = [None if at in places else argument for at, argument in enumerate(arguments)]
        with catch_warnings():
            # Constants go through the scheduler on purpose: what is scattered is lost for good with its worker.
            filterwarnings("ignore", "Sending large graph")
            future = self.client.submit(
                sealed(function, constants, places),
                *(arguments[at] for at in places),
                key=f"{getattr(function, '__name__', 'call').strip('_<>')}-{uuid4().hex}",
                workers=[self._home_of(group % self.n_groups)],
                allow_other_workers=True,
            )
        self._futures.add(future)
        return future

    def cancel(self) -> None:
        if self.client.status == "running":
            self.client.cancel(list(self._futures))

    def _home_of(self, group: int) -> str:
        """A round trains the groups that agree in some bit. A group and its complement never do, so they share."""
        return list(self.n_threads)[min(group, self.n_groups - 1 - group) % len(self.n_threads)]

    def _n_planned(self) -> int:
        return len(getattr(self.client.cluster, "plan", ()))

    def _wait_for_one(self) -> None:
        demand = self.client.submit(int, pure=False)  # An adaptive cluster starts workers only for waiting tasks.
        self._demand = demand  # Nor does it stop the last one while that holds a result.
        while True:
            try:
                demand.result(timeout=_SECONDS_TO_WAIT)
                return
            except (TimeoutError, asyncio.TimeoutError):  # They differ before Python 3.11.
                if not self._n_planned():
                    demand.cancel()
                    raise RuntimeError(
                        f"The cluster has no workers after {_SECONDS_TO_WAIT} s. Start some, or if they are on their "
                        "way, call client.wait_for_workers(1) first."
                    ) from None
                advise("Still waiting for the first worker that the cluster has asked for.")


def sealed(function: Callable[..., Any], constants: Sequence[Any], places: Sequence[int]) -> Callable[..., Any]:
    """A function that puts its arguments at `places` among the constants, and calls `function` with them all.

    To Dask it is plain bytes, so the scheduler need not import this package, and searches no constant for futures.
    """

    def unseal(call: bytes, *results: Any) -> Any:  # Nested, so that it travels whole.
        import pickle
        from importlib.util import find_spec

        if find_spec("gensim_glove") is None:
            raise RuntimeError("A worker cannot run gensim_glove. Install it there.")
        return pickle.loads(call)(*results)

    return partial(unseal, dumps(_Call(function, constants, places, _versions())))


@dataclass(repr=False, eq=False)
class _Call:
    function: Callable[..., Any]
    constants: Sequence[Any]
    places: Sequence[int]
    versions: str

    def __call__(self, *results: Any) -> Any:
        if (own := _versions()) != self.versions:  # Each task asks, since a worker may join at any time.
            raise RuntimeError(f"A worker has {own}, but the client has {self.versions}. Install the same on all.")
        given = dict(zip(self.places, results))
        return self.function(*(given.get(at, constant) for at, constant in enumerate(self.constants)))


def _check_workers(client: Client, addresses: list[str]) -> dict[str, list[str]]:
    """Return the kernel variants of each worker."""

    def describe() -> list[str]:  # Nested, so that it travels whole to a worker without us.
        from gensim_glove._kernel import variants

        return variants()

    variants_of = {}
    for address, answer in client.run(describe, workers=addresses, on_error="return").items():
        if isinstance(answer, OSError):  # It has just died, and Dask will do without it.
            continue
        if isinstance(answer, Exception):
            raise RuntimeError(f"The worker {address} cannot run gensim_glove ({answer}). Install it there.")
        variants_of[address] = answer
    return variants_of


def _versions() -> str:
    return f"gensim_glove version {gensim_glove.__version__} and numpy version {np.__version__}"
