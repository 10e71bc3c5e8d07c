"""What runs an epoch: these threads, or a cluster."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import wait
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base import checks
from gensim_glove._base.threads import Threads
from gensim_glove._counts.stripes import Stripe
from gensim_glove._kernel import Epoch, variants
from gensim_glove._training.objective import Objective
from gensim_glove._training.slabs import Slab, copy_slabs

KERNEL_VARIABLE = "GENSIM_GLOVE_KERNEL"
_SECONDS_BETWEEN_REPORTS = 0.1


class Job(NamedTuple):
    """One epoch."""

    stripes: Sequence[Stripe]
    tasks: NDArray[np.void]
    objective: Objective

    @property
    def is_tied(self) -> bool:
        return bool(self.tasks["context_slab"].max() < len(self.stripes))


class Trainer(Protocol):
    """Between epochs it holds the slabs in a form of its own; a plain list of them will do to start with."""

    threads: Threads  # For the work that stays in this process.
    variant: str

    def run(self, held: Any, job: Job, report: Callable[[float], None], overwrite: bool) -> tuple[Any, NDArray[Any]]:
        """Return the trained slabs, and a row of totals for each task. `report` is told the share that is done."""

    def apply(self, held: Any, function: Callable[[Slab], Any]) -> tuple[Any, list[Any]]:
        """Call a function, which may overwrite it, on each slab. Return the slabs and its results."""

    def fetch(self, held: Any) -> list[Slab]: ...


class LocalTrainer:
    def __init__(self, threads: Threads) -> None:
        self.threads, self.variant = threads, choose_variant(variants())

    def run(self, held: Any, job: Job, report: Callable[[float], None], overwrite: bool) -> tuple[Any, NDArray[Any]]:
        slabs = held if overwrite else copy_slabs(held, self.threads.each)
        epoch = Epoch(slabs, job.stripes, job.tasks, self.variant, *job.objective)
        try:
            loops = busy = {self.threads.submit(epoch.work) for _ in range(min(self.threads.workers, len(job.stripes)))}
            while busy:
                busy = wait(busy, _SECONDS_BETWEEN_REPORTS).not_done
                report(epoch.share_done)
        finally:
            epoch.cancel()
        for loop in loops:
            loop.result()
        return slabs, epoch.totals

    def apply(self, held: Any, function: Callable[[Slab], Any]) -> tuple[Any, list[Any]]:
        return held, self.threads.each(function, held)

    def fetch(self, held: Any) -> list[Slab]:
        return held


def choose_variant(available: list[str]) -> str:
    return checks.choice(KERNEL_VARIABLE, os.environ.get(KERNEL_VARIABLE) or available[0], available)
