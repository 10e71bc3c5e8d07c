"""Counting every pair of neighbouring words exactly, within a memory budget, to find the phrases among them.

Pairs are spelled out and dealt by their hash into parts, which wait in memory or on disk. Each part is then counted by
one thread, and a part with too many distinct pairs for that is dealt again.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base.progress import Stage
from gensim_glove._base.scratch import Scratch, Stored
from gensim_glove._text.tokens import Ids, Piece, TokenizedText, block_size
from gensim_glove._tokens import PairSpeller, WordTable, deal, unpack

_TOKENS_PER_PART = 50_000  # Its table then stays in the cache.
_MAX_PARTS, _PARTS_OF_A_PART = 256, 16
_TABLE_BYTES_PER_PAIR, _LEAST_PAIRS_IN_TABLE = 100, 4096
_SPELLED_BYTES_PER_NEW_PAIR = 20

Spellings = NDArray[np.uint8]


def find_phrases(text: TokenizedText, settings: Any) -> dict[str, float]:
    """The `phrasegrams` that gensim's default scoring gives, if it never prunes. `settings` is a gensim model."""
    resources, threads = text.resources, text.threads
    speller = PairSpeller(text.lexicon, settings.connector_words, settings.delimiter)
    counter = _PartCounter(
        Scratch(resources.temp_dir, resources.memory // 4),
        block_size(resources, threads),
        max(resources.memory // (4 * threads.workers * _TABLE_BYTES_PER_PAIR), _LEAST_PAIRS_IN_TABLE),
        threads.stop,
    )
    n_parts = min(text.n_tokens // _TOKENS_PER_PART + 1, _MAX_PARTS)

    def deal_pairs(ids: Ids) -> _Dealt:
        return counter.deal(speller.spellings_in(ids), n_parts, depth=0)

    def rate_table(table: WordTable) -> tuple[int, Stored, Stored]:
        spellings, rates = speller.rate(table, settings.min_count)
        return table.n_words, counter.scratch.keep(spellings), counter.scratch.keep(rates)

    def rate_pairs(part: int) -> list[tuple[int, Stored, Stored]]:
        return list(map(rate_table, counter.tables(dealt, part)))

    with Stage("listing pairs", len(text.pieces), "stretches", resources.progress) as stage:
        dealt = list(_advancing(stage, threads.stream(deal_pairs, stretches(text.pieces, speller.cut))))
    with Stage("counting pairs", n_parts, "parts", resources.progress) as stage:
        tables = [table for part in _advancing(stage, threads.map(rate_pairs, range(n_parts))) for table in part]
    len_vocab, phrases = speller.n_plain + sum(n_pairs for n_pairs, *_ in tables), dict[str, float]()
    for _, spellings, rates in tables:
        scores = rates[:] * len_vocab
        best = np.flatnonzero(scores > settings.threshold)
        phrases.update(zip(unpack(spellings[:].tobytes(), best), scores[best].tolist()))
    return {phrase: phrases[phrase] for phrase in sorted(phrases)}  # The parts depend on the budget.


def stretches(pieces: Iterable[Piece], cut: Callable[[Ids], tuple[int, int]]) -> Iterator[Ids]:
    """The pieces, cut anew so that no pair is lost where a sentence goes on from one to the next."""
    rest = np.empty(0, np.int32)
    for piece in pieces:
        ids = np.concatenate([rest, piece.ids[:]]) if len(rest) else piece.ids[:]
        stop, start = cut(ids)
        rest = ids[start:]
        yield ids[:stop]


class _Dealt(NamedTuple):
    spellings: Stored
    starts: NDArray[np.int64]  # Of each part.


@dataclass
class _PartCounter:
    scratch: Scratch
    chunk_bytes: int
    max_pairs: int  # In one table.
    stop: bytearray

    def deal(self, spellings: Spellings, n_parts: int, depth: int) -> _Dealt:
        spellings, starts = deal(spellings, n_parts, depth)
        return _Dealt(self.scratch.keep(spellings), starts)

    def tables(self, dealt: list[_Dealt], part: int, depth: int = 0) -> Iterator[WordTable]:
        """The counts of a part's pairs. No pair is in two tables."""
        n_bytes = sum(int(starts[part + 1] - starts[part]) for _, starts in dealt)
        table = WordTable(min(n_bytes // _SPELLED_BYTES_PER_NEW_PAIR, self.max_pairs))
        for chunk in self._chunks(dealt, part):
            if table.n_words > self.max_pairs:
                break
            table.tokenize(chunk, packed=True)
        else:
            yield table
            return
        del table
        dealt = [self.deal(chunk, _PARTS_OF_A_PART, depth + 1) for chunk in self._chunks(dealt, part)]
        for smaller in range(_PARTS_OF_A_PART):
            yield from self.tables(dealt, smaller, depth + 1)

    def _chunks(self, dealt: list[_Dealt], part: int) -> Iterator[Spellings]:
        slices, n_bytes = [np.empty(0, np.uint8)], 0
        for spellings, starts in dealt:
            if self.stop[0]:
                return
            if n_bytes >= self.chunk_bytes:
                yield np.concatenate(slices)
                slices, n_bytes = [], 0
            slices.append(spellings[starts[part] : starts[part + 1]])
            n_bytes += len(slices[-1])
        yield np.concatenate(slices)


def _advancing(stage: Stage, results: Iterable[Any]) -> Iterator[Any]:
    for result in results:
        yield result
        stage.advance(1)
