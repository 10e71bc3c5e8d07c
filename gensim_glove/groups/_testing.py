"""Testing many words, each with as many permutations as the false discovery rate and the ranking need."""

import math
import zlib
from typing import Any, NamedTuple

import numpy as np

from gensim_glove._base.arrays import Doubles
from gensim_glove._base.progress import Stage
from gensim_glove._base.threads import Threads, one_blas_thread
from gensim_glove.groups._concordance import Concordance
from gensim_glove.groups._permutation import permutation_test
from gensim_glove.groups._statistics import Indices, corrected_size
from gensim_glove.groups._whitening import Whitening

_ENOUGH_MATCHES = 100  # By then a p-value is known to a tenth of itself.
_FEW_MATCHES = 10  # A p-value that rests on fewer is too coarse for the false discovery rate.
_LOWEST_FDR = 0.01  # That of words which no deal matches. It is well below 5%, so that a stray match does no harm.
_MIN_WORK = 1 << 28  # A few seconds.
_MIN_DEALS = 2000  # From which to extend a tail.
_N_FIRST = 10  # The words whose place at the top is made sure of.
_MAX_MATCHES = 10_000  # By then a p-value is known to a hundredth of itself.
_WORK_TO_SETTLE = 2000  # For each word and each of the `permutations`: some ten deals of a word in few units.


class Finding(NamedTuple):
    size: Doubles  # and the bounds of its interval
    p_value: float
    uses: Indices
    n_matches: int
    cost: int  # of one deal
    n_deals: int

    def rank(self, floor: float, luck: int) -> tuple[float, float]:
        """The first key to sort by that further deals are likely to give, with a `luck` of -1; with 1, the last."""
        # The root of a count of matches has a standard deviation of a half.
        p_value = max(math.sqrt(self.n_matches + (luck > 0)) + 1.25 * luck, 0) ** 2 / self.n_deals
        return max(p_value, floor), -self.size[0]


Findings = dict[Any, Finding]


class Tester:
    def __init__(self, concordance: Concordance, seed: int, workers: int, progress: bool) -> None:
        self.concordance, self.seed, self.workers, self.progress = concordance, seed, workers, progress
        with one_blas_thread():  # The rounding must not depend on the number of cores.
            self.whitening = Whitening(concordance)

    def test(self, words: list[Any], permutations: int) -> Findings:
        """The findings, in their order. Words that too few groups use are left out."""
        with Stage("permuting", len(words), "words", self.progress) as stage:
            found = self._run(dict.fromkeys(words, permutations), permutations, _ENOUGH_MATCHES, stage)
        with Stage("permuting the first words further", None, "words", self.progress) as stage:
            found, limit = self._reach_low_rates(found, permutations, stage)
            found = self._settle(found, limit, permutations, stage)
        return dict(sorted(found.items(), key=lambda item: (item[1].p_value, -item[1].size[0])))

    def _reach_low_rates(self, found: Findings, permutations: int, stage: Stage) -> tuple[Findings, int]:
        """Also returns the number of deals that the smallest p-value stands for.

        The fewer words share that value, the smaller it must be. So each further round deals about a hundred times for
        every word tested, however many of them stand out.
        """
        limit, work = permutations, max(sum(each.cost * each.n_deals for each in found.values()), _MIN_WORK)
        while close := [word for word, each in found.items() if each.n_matches < _FEW_MATCHES]:
            n_first = sum(found[word].p_value <= 1 / (limit + 1) for word in close) or 1
            if (needed := math.ceil(len(found) / n_first / _LOWEST_FDR)) <= limit:
                break
            limit = max(needed, 2 * limit)
            # A deal costs most for a word of very many documents. Together, the first get the work of the first round.
            affordable = {word: max(work // (n_first * found[word].cost), permutations, _MIN_DEALS) for word in close}
            n_deals = {word: min(n, limit) for word, n in affordable.items()}
            found = found | self._run(n_deals, limit, _FEW_MATCHES, stage)
        return found, limit

    def _settle(self, found: Findings, limit: int, permutations: int, stage: Stage) -> Findings:
        """Deal more for the words that are in doubt, until none is or the work is spent."""
        work, enough = len(found) * permutations * _WORK_TO_SETTLE, min(10 * permutations, _MAX_MATCHES)
        while words := _in_doubt(found, 1 / (limit + 1), enough):
            n_deals = {word: 3 * found[word].n_deals for word in words}
            if (work := work - sum(found[word].cost * n for word, n in n_deals.items())) < 0:
                break
            found = found | self._run(n_deals, limit, enough, stage)
        return found

    def _run(self, n_deals: dict[Any, int], limit: int, enough: int, stage: Stage) -> Findings:
        def test_word(word: Any) -> Finding | None:
            contexts, uses = self.concordance.contexts(self.concordance.text.named(word)[1])
            if len(groups := list(contexts.by_group().values())) < 2:
                return None
            # Each round repeats the deals of the last, and goes on from there.
            random = np.random.default_rng([self.seed, zlib.crc32(ascii(word).encode())])
            whitened = list(self.whitening.apply(contexts).by_group().values())
            tally = permutation_test(whitened, n_deals[word], enough, random, threads.stop)
            size, cost = corrected_size(list(map(self.concordance.mapped, groups))), len(contexts.weights) + 100
            return Finding(size, tally.p_value(limit), uses, tally.n_matches, cost, len(tally.dealt))

        found = {}
        with one_blas_thread(), Threads(self.workers) as threads:  # The threads of BLAS would compete with ours.
            for word, finding in zip(n_deals, threads.stream(test_word, n_deals)):
                if finding is not None:
                    found[word] = finding
                stage.advance(1)
        return found


def _in_doubt(found: Findings, floor: float, enough: int) -> list[Any]:
    """Of the first twenty, those that other deals might move into or out of the first ten, or else across 5% FDR."""
    best, worst = ({word: each.rank(floor, luck) for word, each in found.items()} for luck in (-1, 1))
    ranked = sorted(found, key=best.__getitem__)[: 2 * _N_FIRST]
    first, next_ones = ranked[:_N_FIRST], ranked[_N_FIRST:]
    rivals = [word for one in first for other in next_ones if worst[one] > best[other] for word in (one, other)]
    borderline = [word for n, word in enumerate(ranked, 1) if best[word][0] < 0.05 * n / len(found) < worst[word][0]]
    for words in rivals, borderline:
        if unsure := {word: found[word].n_matches for word in words if found[word].n_matches < enough}:
            # Those with the fewest matches gain the most from further deals.
            return [word for word, n_matches in unsure.items() if n_matches <= 2 * min(unsure.values())]
    return []
