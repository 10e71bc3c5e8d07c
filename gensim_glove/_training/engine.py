"""Runs epochs over the grid of blocks, on threads or on a cluster."""

import logging
import math
import os
import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base import checks
from gensim_glove._counts.stripes import Blocks, Stripe
from gensim_glove._kernel import Kernel, Side
from gensim_glove._training.recipe import Recipe
from gensim_glove._training.runner import Runner
from gensim_glove._training.schedule import offsets
from gensim_glove._training.weights import CONTEXT, WORD, Floats, Group, Packed, Weights, largest_norm2

logger = logging.getLogger(__name__)

KERNEL_VARIABLE = "GENSIM_GLOVE_KERNEL"
# A run has diverged when its loss is this many times what knowing nothing would cost.
_DIVERGED = 4
_START_ERROR2 = 5  # Allows for the starting biases, which a few small counts cannot outweigh.
_LARGEST_GROWTH = 1e4  # of a squared length; catches a blow-up too late in the last epoch to show in its loss
# Dask replaces a lost worker's stripes by repeating all tasks since the client last held them.
_SECONDS_AT_RISK = 120


class Task(NamedTuple):
    """The blocks between one group of word stripes and one group of context stripes."""

    words: Group
    context_group: int
    recipe: Recipe
    variant: str
    shuffle: int
    first_of_epoch: bool
    in_place: bool
    stop: bytearray


def run_task(task: Task, words: Packed, contexts: Packed, *stripes: Blocks) -> tuple[Packed, Packed, NDArray[Any]]:
    """Return the trained sides, and for each block its number of cells and the kernel's three totals."""
    if not task.in_place:
        words, contexts = words.copy(), contexts.copy()
    kernel = Kernel(Side(*words), Side(*contexts), task.variant, task.recipe.kernel_settings())
    group, n_groups, n_stripes = task.words
    totals = []
    for turn, offset in enumerate(offsets(len(stripes), task.shuffle // n_groups)):
        for row, stripe in enumerate(stripes):
            if task.stop[0]:
                raise InterruptedError
            column = row ^ offset
            context_stripe = column * n_groups + task.context_group
            cells = stripe.block(context_stripe)
            seed = task.shuffle + (row * n_groups + group) * n_stripes + context_stripe
            weights, fresh = task.recipe.weights(cells["count"]), task.first_of_epoch and not turn
            totals.append((len(cells), *kernel.fit_block(cells, weights, row, column, seed, fresh)))
    return words, contexts, np.array(totals)


class Engine:
    """`load` a model's weights, run epochs, and `store` them back. Only `store` changes what was loaded."""

    def __init__(self, runner: Runner, stripes: Sequence[Stripe]) -> None:
        self.n_cells = sum(stripe.n_cells for stripe in stripes)
        self._runner, self._stripes = runner, runner.handles(stripes)
        n_groups = min(runner.count_groups(), len(stripes))
        self._groups = [Group(number, n_groups, len(stripes)) for number in range(n_groups)]
        self._sides: list[list[Any]] = []
        variants = runner.kernel_variants()
        self.variant = checks.choice(KERNEL_VARIABLE, os.environ.get(KERNEL_VARIABLE) or variants[0], variants)
        logger.info("training on %i cells in %i stripes with the %s kernel", self.n_cells, len(stripes), self.variant)

    def load(self, weights: Weights, visible: Floats, locks: Floats | None, recipe: Recipe) -> None:
        def pack(group: Group) -> tuple[Packed, Packed, float]:
            weights.absorb_edits(visible, group.members)
            words, contexts = (weights.pack(side, group, recipe, locks) for side in (WORD, CONTEXT))
            return words, contexts, max(largest_norm2(side, recipe.vector_size) for side in (words, contexts))

        self._sides = []
        words, contexts, norms = zip(*self._runner.threads.map(pack, self._groups))
        self._sides, self._start_norm2 = [list(words), list(contexts)], max(norms)
        self._fetched_at = time.monotonic()

    def run_epoch(self, recipe: Recipe, shuffle: int, on_cells: Callable[[int], None]) -> tuple[float, bool]:
        """Return the sum of the cells' losses, and whether it shows divergence."""
        if not self._runner.is_local and time.monotonic() - self._fetched_at > _SECONDS_AT_RISK:
            self._sides, self._fetched_at = self._fetch(), time.monotonic()
        runner, (words, contexts) = self._runner, self._sides
        pending = []
        for turn, offset in enumerate(offsets(len(self._groups), shuffle)):
            for group in self._groups:
                row, column = group.number, group.number ^ offset
                task = Task(group, column, recipe, self.variant, shuffle, not turn, runner.is_local, runner.stop)
                done = runner.submit(
                    run_task, task, words[row], contexts[column], *self._stripes[group.members], group=row
                )
                words[row], contexts[column], totals = (runner.part(done, index, row) for index in range(3))
                pending.append(totals)
        blocks = []
        for totals in pending:
            blocks.append(totals.result())
            on_cells(int(blocks[-1][:, 0].sum()))
        # An exact sum does not depend on how the blocks were grouped.
        _, loss, null_loss, weight = map(math.fsum, np.concatenate(blocks).T.tolist())
        return loss, not loss <= _DIVERGED * (null_loss + weight * (_START_ERROR2 + self._start_norm2**2))

    def store(self, weights: Weights, visible: Floats, locks: Floats | None) -> bool:
        """Write the trained values back, unless they are ruined. Return whether they were sound."""
        threads, size = self._runner.threads, visible.shape[1]
        words, contexts = self._fetch()
        limit = _LARGEST_GROWTH * (1 + self._start_norm2)
        if not all(threads.map(lambda packed: largest_norm2(packed, size) <= limit, words + contexts)):
            return False

        def unpack(group: Group) -> None:
            weights.unpack(WORD, group, words[group.number])
            weights.unpack(CONTEXT, group, contexts[group.number])
            is_free = True if locks is None else locks[group.members, None] != 0
            np.copyto(visible[group.members], weights.visible(group.members), where=is_free)

        list(threads.map(unpack, self._groups))
        return True

    def _fetch(self) -> list[list[Packed]]:
        return [[part if isinstance(part, Packed) else part.result() for part in side] for side in self._sides]
