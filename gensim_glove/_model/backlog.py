"""The counts of a model's earlier updates, since a small batch is too thin to learn from alone. See docs/updates.md."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import NDArray

from gensim_glove._base.arrays import Floats
from gensim_glove._counts import pair_table
from gensim_glove._counts.counter import Counter, Text
from gensim_glove._counts.pair_table import Table
from gensim_glove._counts.record import SMALL_TEXT, Counts
from gensim_glove._counts.windows import CountSettings, ThinnedAs
from gensim_glove._model.counting import count_text
from gensim_glove._model.waiting import Fingerprints, Waiting, fingerprints_of, places_in
from gensim_glove._text.vocabulary import keep_probabilities, numbered

_MOST_CELLS, _MOST_WAITING_CELLS = 8_000_000, 2_000_000  # While the model is young, and later. A cell takes 8 bytes.
_DUE_SHARE = 0.1  # Of all the model's text. So all reviews together cost a few times what the last one does.


@dataclass(frozen=True)
class Backlog:
    """The counts are as if nothing had been thinned out, since a word's chance to stay changes as the text grows."""

    words: Fingerprints = field(default_factory=lambda: np.empty(0, np.uint64))
    frequencies: NDArray[np.int64] = field(default_factory=lambda: np.empty(0, np.int64))  # Of uses that are all here.
    table: Table = field(default_factory=lambda: Table((0, 0), dtype=np.float32))
    n_unreviewed: int = 0  # Tokens.
    n_expected: int = 0  # Tokens of the batch that `build_vocab(update=True)` has seen, and `train` has not.

    def stored(self) -> dict[str, Any]:
        """Without SciPy's classes, whose pickles do not last."""
        return vars(self) | {"table": (self.table.data, self.table.indices, self.table.indptr)}

    @classmethod
    def of(cls, stored: dict[str, Any]) -> "Backlog":
        return cls(**stored | {"table": Table(stored["table"], pair_table.shape_for(len(stored["words"])))})

    def plus(self, words: Fingerprints, frequencies: NDArray[np.int64], table: Table) -> "Backlog":
        listed = np.append(self.words, words[places_in(self.words, words) < 0])
        rows, totals = places_in(listed, words), np.pad(self.frequencies, (0, len(listed) - len(self.words)))
        totals[rows] += frequencies
        table = pair_table.enlarged(self.table, len(listed)) + pair_table.renumbered(table, rows, len(listed))
        return Backlog(listed, totals, table, self.n_unreviewed + int(frequencies.sum()))

    def only_for(self, waiting: Waiting) -> "Backlog":
        """The pairs of those words, or if they are many, of the ones that were seen last."""
        places, n_first = places_in(waiting.words, self.words), len(waiting.words)
        table = pair_table.touching(self.table, places >= 0)
        while table.nnz > _MOST_WAITING_CELLS / 2:
            n_first = n_first * 2 // 3
            table = pair_table.touching(table, (places >= 0) & (places < n_first))
        left = pair_table.words_in(table)
        table = pair_table.among(table, np.arange(len(self.words)), left)
        return Backlog(self.words[left], np.zeros(len(left), np.int64), table)


class Lesson(NamedTuple):
    """What an update trains on."""

    counts: Counts
    backlog: Backlog  # To keep once it is learnt.
    share: float  # The new text's, in all the model's text.
    word_shares: Floats  # Of each word's uses, those that `counts` holds.
    is_review: bool


class _Part(NamedTuple):
    """Some pairs, as if nothing had been thinned out."""

    table: Table
    indices: NDArray[np.intp]  # Of its rows' words in the model; -1 for those that wait.


def plan_lesson(
    backlog: Backlog,
    waiting: Waiting,
    text: Text,
    wv: KeyedVectors,
    is_new: NDArray[np.bool_],
    settings: CountSettings,
    counter: Counter,
) -> Lesson:
    """Train on a batch and on the earlier uses of its new words; or in a review, on the whole backlog."""
    uses, vocabulary = np.maximum(wv.expandos["count"], 1), fingerprints_of(wv.index_to_key)
    kept, n_uses = keep_probabilities(uses, settings.sample), int(uses.sum())
    kept_share, is_young = float(np.sum(kept * uses) / n_uses), n_uses <= SMALL_TEXT
    batch, added = _count_batch(text, wv, waiting, settings, kept, kept_share, counter)
    grown = _with_batch(backlog, batch, added, is_young)

    is_review = is_young and len(backlog.words) > 0 and grown.n_unreviewed >= _DUE_SHARE * n_uses
    if is_review:
        whole = _Part(grown.table, places_in(vocabulary, grown.words))
        parts, present = [whole], np.arange(len(wv))
        held, n_fresh = _by_word(grown.frequencies, whole.indices, len(wv)), grown.n_unreviewed
        grown = replace(grown, n_unreviewed=0)
    else:
        recalled = _pairs_of_new_words(backlog, vocabulary, is_new)
        parts = [added, recalled]
        present = np.setdiff1d(np.append(added.indices, recalled.indices[pair_table.words_in(recalled.table)]), [-1])
        held = np.where(is_new, uses, _by_word(batch.frequencies, added.indices, len(wv)).clip(1))
        n_fresh = int(batch.frequencies.sum())

    table = sum(pair_table.among(part.table, part.indices, present) for part in parts)
    table = pair_table.thinned(table, kept[present], kept_share)
    counts = pair_table.to_counts(table, wv.index_to_key, present, replace(batch, frequencies=uses))
    if max(grown.table.nnz, len(grown.words)) > (_MOST_CELLS if is_young else _MOST_WAITING_CELLS):
        grown = grown.only_for(waiting)
    return Lesson(counts, grown, min(n_fresh / n_uses, 1), np.minimum(held / uses, 1).astype(np.float32), is_review)


def _count_batch(
    text: Text,
    wv: KeyedVectors,
    waiting: Waiting,
    settings: CountSettings,
    kept: NDArray[np.float64],
    kept_share: float,
    counter: Counter,
) -> tuple[Counts, _Part]:
    """Thin the text out by the model's chances, and then scale its pairs back up."""
    keys, indices = _words_of(text, wv, waiting)
    chances = np.where(indices < 0, 1, kept[indices])
    batch = count_text(text.indexed(numbered(keys)), keys, ThinnedAs(**vars(settings), kept=chances), counter)
    return batch, _Part(pair_table.thinned(pair_table.of_counts(batch), 1 / chances, 1 / kept_share), indices)


def _with_batch(backlog: Backlog, batch: Counts, added: _Part, is_young: bool) -> Backlog:
    """An older model reviews no more, so it needs only the pairs of the words that wait."""
    words = fingerprints_of(batch.keys)
    if is_young:
        return backlog.plus(words, batch.frequencies, added.table)
    return backlog.plus(words, np.zeros_like(batch.frequencies), pair_table.touching(added.table, added.indices < 0))


def _pairs_of_new_words(backlog: Backlog, vocabulary: Fingerprints, is_new: NDArray[np.bool_]) -> _Part:
    indices = places_in(vocabulary, backlog.words)
    return _Part(pair_table.touching(backlog.table, (indices >= 0) & is_new[indices]), indices)


def _words_of(text: Text, wv: KeyedVectors, waiting: Waiting) -> tuple[list[Hashable], NDArray[np.intp]]:
    """The text's known words in the model's order, and then its waiting ones, whose index is -1."""
    keys = text.census().keys
    indices = np.array([wv.key_to_index.get(key, -1) for key in keys], np.intp)
    waits = np.flatnonzero((indices < 0) & (waiting.counts_of(fingerprints_of(keys)) > 0))
    order = np.append(np.argsort(indices)[np.count_nonzero(indices < 0) :], waits)
    return [keys[at] for at in order.tolist()], indices[order]


def _by_word(frequencies: NDArray[np.int64], indices: NDArray[np.intp], n_words: int) -> NDArray[Any]:
    return np.bincount(indices + 1, frequencies, n_words + 1)[1:]
