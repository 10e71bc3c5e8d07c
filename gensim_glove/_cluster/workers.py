"""The workers of a cluster: whether they fit this process, and which of them holds which stripes."""

import asyncio
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any
from uuid import uuid4
from warnings import catch_warnings, filterwarnings

import numpy as np
from dask.sizeof import sizeof
from distributed import Client, Future

import gensim_glove
from gensim_glove._counts.stripes import Blocks, Rows

_SECONDS_TO_WAIT = 30

# Dask spills what is large, and by default it measures only the outer object.
sizeof.register((Rows, Blocks))(lambda stripe: sizeof(list(vars(stripe).values())))


class Workers:
    def __init__(self, client: Any) -> None:
        if not isinstance(client, Client):
            raise TypeError(f"client must be a distributed.Client, such as Client(address), not {client!r}.")
        try:
            client.wait_for_workers(1, timeout=_SECONDS_TO_WAIT)
        except (TimeoutError, asyncio.TimeoutError):  # They differ before Python 3.11.
            raise RuntimeError(f"The cluster has no workers after {_SECONDS_TO_WAIT} s. Start some.") from None
        self.client, self._futures = client, weakref.WeakSet[Future]()
        self.variants = _check_workers(client)
        n_threads = sorted(client.nthreads().items())
        most = max(n for _, n in n_threads)
        self.slots = [address for turn in range(most) for address, n in n_threads if turn < n]
        # Equal shares need no more tasks than threads; more would only move more stripes.
        is_power_of_two = len(self.slots).bit_count() == 1
        self.n_groups = len(self.slots) if is_power_of_two else 1 << (4 * len(self.slots) - 1).bit_length()

    def submit(self, function: Callable[..., Any], *arguments: Any, group: int) -> Future:
        """Run a task on the worker of a group or, if that is gone, on any."""
        places = [at for at, argument in enumerate(arguments) if isinstance(argument, Future)]
        constants = [None if at in places else argument for at, argument in enumerate(arguments)]
        with catch_warnings():
            # Constants go through the scheduler on purpose: what is scattered is lost for good with its worker.
            filterwarnings("ignore", "Sending large graph")
            future = self.client.submit(
                _Call(function, constants, places, _versions()),
                *(arguments[at] for at in places),
                key=f"{getattr(function, '__name__', 'call').strip('_<>')}-{uuid4().hex}",
                workers=[self.slots[group % self.n_groups % len(self.slots)]],
                allow_other_workers=True,
            )
        self._futures.add(future)
        return future

    def cancel(self) -> None:
        if self.client.status == "running":
            self.client.cancel(list(self._futures))


@dataclass(repr=False, eq=False)
class _Call:
    """Hides the constants from Dask, which would walk through them in search of futures."""

    function: Callable[..., Any]
    constants: Sequence[Any]
    places: Sequence[int]
    versions: dict[str, str]

    def __call__(self, *results: Any) -> Any:
        _require_same("A worker", _versions(), self.versions)  # It may have joined after the first check.
        given = dict(zip(self.places, results))
        return self.function(*(given.get(at, constant) for at, constant in enumerate(self.constants)))


def _check_workers(client: Client) -> list[str]:
    """Refuse other versions, and return the kernel variants that all workers have."""

    def describe() -> tuple[dict[str, str], list[str]]:  # Nested, so that it travels whole to a worker without us.
        import numpy

        import gensim_glove
        from gensim_glove._kernel import variants

        # Not `_versions()`, which the worker's release may lack.
        return {"gensim_glove": gensim_glove.__version__, "numpy": numpy.__version__}, variants()

    all_variants = []
    for address, answer in client.run(describe, on_error="return").items():
        if isinstance(answer, OSError):  # It has just died, and Dask will do without it.
            continue
        if isinstance(answer, Exception):
            raise RuntimeError(f"The worker {address} cannot run gensim_glove ({answer}). Install it there.")
        _require_same(f"The worker {address}", answer[0], _versions())
        all_variants.append(answer[1])
    fastest_first = all_variants[0] if all_variants else ["portable"]
    return [variant for variant in fastest_first if all(variant in theirs for theirs in all_variants)]


def _versions() -> dict[str, str]:
    return {"gensim_glove": gensim_glove.__version__, "numpy": np.__version__}


def _require_same(worker: str, theirs: dict[str, str], ours: dict[str, str]) -> None:
    for package, version in theirs.items():
        if version != ours[package]:
            raise RuntimeError(
                f"{worker} has {package} version {version}, but the client has {ours[package]}. "
                "Install the same on all."
            )
