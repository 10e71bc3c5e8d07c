"""Epochs on a Dask cluster. Cells stay with the worker of their group of stripes, and slabs travel."""

import operator
import time
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from distributed import Future, get_worker
from numpy.typing import NDArray

from gensim_glove._base.advice import advise
from gensim_glove._base.threads import Threads
from gensim_glove._cluster.remote_stripes import handle_of
from gensim_glove._cluster.workers import Workers
from gensim_glove._counts.stripes import Blocks
from gensim_glove._kernel import Epoch, variants
from gensim_glove._training.objective import Objective
from gensim_glove._training.schedule import N_LAPS
from gensim_glove._training.slabs import Slab, copy_slabs
from gensim_glove._training.trainer import Job, choose_variant

# Dask replaces a lost worker's slabs by repeating all tasks since the client last held them.
_SECONDS_AT_RISK = 120
_SECONDS_A_CELL, _SECONDS_A_BUNDLE = 40e-9, 0.02  # Of one thread in an epoch; and of Dask, with the copying.


class _Held(NamedTuple):
    groups: list[Any]  # For each, its slabs or a future for them.
    members: list[range]  # Their numbers.
    fetched_at: float

    def will_do_for(self, n_groups: int) -> bool:
        return self.members[0].step == n_groups and time.monotonic() - self.fetched_at <= _SECONDS_AT_RISK


class RemoteTrainer:
    def __init__(self, threads: Threads, workers: Workers) -> None:
        self.threads, self._workers, self.variant = threads, workers, choose_variant(workers.variants)

    def run(self, held: Any, job: Job, report: Callable[[float], None], overwrite: bool) -> tuple[Any, NDArray[Any]]:
        self._follow_workers()
        workers, n_stripes = self._workers, len(job.stripes)
        n_groups = _choose_groups(job, workers)
        if not isinstance(held, _Held) or not held.will_do_for(n_groups):
            held = _divide(self.fetch(held), n_stripes, n_groups)
        groups, stripes, pending = list(held.groups), [handle_of(stripe, workers) for stripe in job.stripes], []
        for needed, tasks in _bundle(job.tasks, n_stripes, n_groups):
            home, sides = needed[0] % n_groups, [groups[number] for number in needed]
            arguments = tasks, self.variant, job.objective, len(sides), *sides, *stripes[home::n_groups]
            done = workers.submit(_run_bundle, *arguments, group=home)
            totals, *sides = (workers.submit(operator.getitem, done, at, group=home) for at in range(1 + len(sides)))
            for number, side in zip(needed, sides):
                groups[number] = side
            pending.append(totals)
        finished = []
        for totals in pending:
            finished.append(totals.result())
            report(len(finished) / len(pending))
        return held._replace(groups=groups), np.concatenate(finished)

    def _follow_workers(self) -> None:
        """Stripes follow their tasks, so a worker that has joined gets its share from this epoch on."""
        self._workers.refresh()
        if self.variant not in (shared := self._workers.variants):
            advise("A worker that has joined lacks the fastest CPU instructions of the others, so all use slower ones.")
            self.variant = shared[0]

    def apply(self, held: Any, function: Callable[[Slab], Any]) -> tuple[Any, list[Any]]:
        if not isinstance(held, _Held):
            return held, self.threads.each(function, held)
        workers = self._workers
        done = [workers.submit(_apply, function, group, group=at) for at, group in enumerate(held.groups)]
        groups, results = (
            [workers.submit(operator.getitem, one, part, group=at) for at, one in enumerate(done)] for part in (0, 1)
        )
        return held._replace(groups=groups), _in_order(held.members, results)

    def fetch(self, held: Any) -> list[Slab]:
        return _in_order(held.members, held.groups) if isinstance(held, _Held) else held


def _choose_groups(job: Job, workers: Workers) -> int:
    """More groups share an epoch among more workers, but its tasks grow with their square. One keeps it on one."""
    n_workers, most = len(workers.n_threads), min(workers.n_groups_for(job.is_tied), len(job.stripes))
    seconds = _SECONDS_A_CELL * sum(stripe.n_cells for stripe in job.stripes) / min(workers.n_threads.values())

    def cost(n_groups: int) -> float:
        n_busy = min(max(n_groups // (1 + job.is_tied), 1), n_workers)
        return seconds / n_busy + _SECONDS_A_BUNDLE * N_LAPS * n_groups**2

    return min((most >> halvings for halvings in range(most.bit_length())), key=cost)


def _in_order(members: list[range], groups: list[Any]) -> list[Any]:
    """From a list, or a future for one, for each group, to an item for each slab."""
    lists = [group.result() if isinstance(group, Future) else group for group in groups]
    by_number = {number: item for numbers, items in zip(members, lists) for number, item in zip(numbers, items)}
    return [by_number[number] for number in range(len(by_number))]


def _apply(function: Callable[[Slab], Any], slabs: list[Slab]) -> tuple[list[Slab], list[Any]]:
    slabs = copy_slabs(slabs)
    return slabs, [function(slab) for slab in slabs]


def _divide(slabs: list[Slab], n_stripes: int, n_groups: int) -> _Held:
    sides = range(0, len(slabs), n_stripes)
    members = [range(side + group, side + n_stripes, n_groups) for side in sides for group in range(n_groups)]
    return _Held([[slabs[number] for number in numbers] for numbers in members], members, time.monotonic())


def _bundle(tasks: NDArray[np.void], n_stripes: int, n_groups: int) -> Iterator[tuple[list[int], NDArray[np.void]]]:
    """Join the tasks of rounds in a row that pair the same groups of slabs. Yield those groups, and their tasks."""

    def group_of(slabs: NDArray[np.int32]) -> NDArray[np.int32]:
        return slabs // n_stripes * n_groups + slabs % n_groups

    def pairs_in(some: NDArray[np.void]) -> list[tuple[int, int]]:
        return sorted(set(zip(group_of(some["word_slab"]).tolist(), group_of(some["context_slab"]).tolist())))

    for pairs, rounds in groupby(np.split(tasks, np.flatnonzero(np.diff(tasks["round"])) + 1), pairs_in):
        joined = np.concatenate(list(rounds))
        for words, contexts in pairs:
            bundle = joined[group_of(joined["word_slab"]) == words]
            for name in "stripe", "word_slab", "context_slab":
                bundle[name] = bundle[name] % n_stripes // n_groups
            bundle["context_slab"] += n_stripes // n_groups * (contexts != words)
            yield list(dict.fromkeys([words, contexts])), bundle


def _run_bundle(
    tasks: NDArray[np.void], variant: str, objective: Objective, n_groups: int, *groups_and_stripes: Any
) -> tuple[Any, ...]:
    """Dask may repeat a task, so it must leave its arguments as they are."""
    groups = [copy_slabs(slabs) for slabs in groups_and_stripes[:n_groups]]
    stripes: tuple[Blocks, ...] = groups_and_stripes[n_groups:]
    variant = variant if variant in variants() else variants()[0]  # This worker may have joined during the epoch.
    epoch = Epoch([slab for slabs in groups for slab in slabs], stripes, tasks, variant, *objective)
    with Threads(get_worker().state.nthreads) as threads:  # A round gives a worker one bundle.
        threads.each(lambda _: epoch.work(), range(threads.workers))
    return epoch.totals, *groups
