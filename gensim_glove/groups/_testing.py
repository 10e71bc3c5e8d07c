"""Testing many words, each with as many permutations as the false discovery rate needs."""

import math
import zlib
from typing import Any, NamedTuple

import numpy as np

from gensim_glove._base.progress import Stage
from gensim_glove._base.threads import Threads, one_blas_thread
from gensim_glove.groups._concordance import Concordance
from gensim_glove.groups._permutation import permutation_test
from gensim_glove.groups._statistics import Indices, corrected_size

_ENOUGH_MATCHES = 100  # By then a p-value is known to a tenth of itself.
_FEW_MATCHES = 10  # A p-value that rests on fewer is too coarse for the false discovery rate.
_LOWEST_FDR = 0.01  # That of words which no deal matches. It is well below 5%, so that a stray match does no harm.
_MIN_WORK = 1 << 28  # A few seconds.
_MIN_DEALS = 2000  # From which to extend a tail.


class Finding(NamedTuple):
    size: float
    p_value: float
    n_matches: int
    uses: Indices
    cost: int  # of one deal
    n_deals: int


class Tester:
    def __init__(self, concordance: Concordance, seed: int, workers: int, progress: bool) -> None:
        self.concordance, self.seed, self.workers, self.progress = concordance, seed, workers, progress
        with one_blas_thread():  # The rounding must not depend on the number of cores.
            self.whitening = concordance.whitening()

    def test(self, words: list[Any], permutations: int) -> dict[Any, Finding]:
        """Words that too few groups use are left out.

        The fewer words share the smallest p-value, the smaller it must be. So each further round deals about a
        hundred times for every word tested, however many of them stand out.
        """
        found, limit = self._run(dict.fromkeys(words, permutations), permutations, _ENOUGH_MATCHES), permutations
        work = max(sum(each.cost * each.n_deals for each in found.values()), _MIN_WORK)
        while close := [word for word, each in found.items() if each.n_matches < _FEW_MATCHES]:
            n_first = sum(found[word].p_value <= 1 / (limit + 1) for word in close) or 1
            if (needed := math.ceil(len(found) / n_first / _LOWEST_FDR)) <= limit:
                break
            limit = max(needed, 2 * limit)
            # A deal costs most for a word of very many documents. Together, the first get the work of the first round.
            affordable = {word: max(work // (n_first * found[word].cost), permutations, _MIN_DEALS) for word in close}
            found |= self._run(affordable, limit, _FEW_MATCHES)
        return found

    def _run(self, affordable: dict[Any, int], limit: int, enough: int) -> dict[Any, Finding]:
        def test_word(word: Any) -> Finding | None:
            contexts, uses = self.concordance.contexts(word)
            if len(groups := list(contexts.by_group().values())) < 2:
                return None
            # Each round repeats the deals of the last, and goes on from there.
            random = np.random.default_rng([self.seed, zlib.crc32(ascii(word).encode())])
            whitened = list(self.whitening.apply(contexts).by_group().values())
            tally = permutation_test(whitened, min(limit, affordable[word]), enough, random, threads.stop)
            size, cost = corrected_size(list(map(self.concordance.mapped, groups))), len(contexts.weights) + 100
            return Finding(size, tally.p_value(limit), tally.n_matches, uses, cost, len(tally.dealt))

        found = {}
        with (
            one_blas_thread(),  # Its threads would compete with ours.
            Threads(self.workers) as threads,
            Stage("permuting", len(affordable), "words", self.progress) as stage,
        ):
            for word, finding in zip(affordable, threads.stream(test_word, affordable)):
                if finding is not None:
                    found[word] = finding
                stage.advance(1)
        return found
