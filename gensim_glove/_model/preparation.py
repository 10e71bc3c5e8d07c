"""From a text or counts to the grid that one call to `train` works on."""

import math
from collections.abc import Hashable
from typing import Any, NamedTuple

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import NDArray

from gensim_glove._counts import sides
from gensim_glove._counts.counter import Counter, IndexedText
from gensim_glove._counts.record import Counts
from gensim_glove._counts.segments import Summing
from gensim_glove._counts.shape import Shape
from gensim_glove._counts.stripes import Stripe
from gensim_glove._counts.windows import CountSettings
from gensim_glove._model.counting import count_text, thinned
from gensim_glove._model.weights import locks_of, uses_of
from gensim_glove._settings import Settings
from gensim_glove._text.vocabulary import Uses
from gensim_glove._training.checkpoint import Checkpoint, Origin, Resumption, identify
from gensim_glove._training.plan import Grid, Plan, shape_for
from gensim_glove._training.slabs import estimate_sizes


class Prepared(NamedTuple):
    grid: Grid
    checkpoint: Checkpoint | None
    resumption: Resumption | None
    totals: tuple[int, int]  # Word2Vec's: tokens in the vocabulary, and all tokens.


class TextEvidence:
    has_neighbours = True

    def __init__(self, text: IndexedText, wv: KeyedVectors, settings: Settings, counter: Counter) -> None:
        self._text, self._keys, self._counter = text, wv.index_to_key, counter
        self._counting = CountSettings.of(settings)
        self._counted: Counts | None = None
        self.present, self.totals = np.flatnonzero(text.frequencies), (int(text.frequencies.sum()), text.n_tokens)
        self.frequencies: Uses | None = text.frequencies
        self.size: float | None = text.n_tokens

    def is_symmetric(self) -> bool:
        return self._counting.symmetric

    def has_two_sides(self) -> bool:
        if not sides.may_be_in_text(self._counting.window, self._text.n_tokens, self._text.n_sentences):
            return False
        self._counted = count_text(self._text, self._keys, self._counting, self._counter)
        return sides.are_in(self._counted)

    def find_unit(self) -> float:
        return 1.0

    def describe(self) -> dict[str, Any]:
        return {"text or counts": [self._text.digest()], **vars(self._counting)}

    def count(self, shape: Shape, all_uses: Uses | None) -> list[Stripe]:
        if self._counted is not None:  # That has used the text up.
            return _blocks_of(self._counted, self._keys, self.present, shape, self._counter)
        text, keep = thinned(self._text, self._counting, all_uses)
        text = text if shape.n_words == len(self._keys) else text.among(self.present)
        return text.count(Summing(self._counting, shape, for_training=True), keep[self.present])


class CountsEvidence:
    def __init__(self, counts: Counts, wv: KeyedVectors, counter: Counter) -> None:
        self._counts, self._keys, self._counter = counts, wv.index_to_key, counter
        indices, uses = counts.indices_in(wv.key_to_index), np.zeros(len(wv), np.int64)
        uses[indices[indices >= 0]] = counts.frequencies[indices >= 0]
        # In a user's matrix, a word whose row is empty may still have a column.
        is_present = (indices >= 0) & ((counts.frequencies > 0) | (counts.settings["source"] != "text"))
        self.present = np.sort(indices[is_present]).astype(np.intp)
        self.totals = int(uses.sum()), math.ceil(counts.n_tokens)
        self.frequencies, self.size = uses if counts.is_text else None, counts.text_size
        self.has_neighbours = counts.n_neighbours > 0
        self.is_symmetric, self.find_unit = counts.is_symmetric, counts.find_unit

    def has_two_sides(self) -> bool:
        return sides.are_in(self._counts)

    def describe(self) -> dict[str, Any]:
        cells, neighbours = self._counts.digests()
        return {"text or counts": [cells], "word order": [neighbours]}

    def count(self, shape: Shape, all_uses: Uses | None) -> list[Stripe]:
        return _blocks_of(self._counts, self._keys, self.present, shape, self._counter)


_Either = TextEvidence | CountsEvidence


def prepare(evidence: _Either, wv: KeyedVectors, settings: Settings, origin: Origin, counter: Counter) -> Prepared:
    """Open any checkpoint, count, and make the plan."""
    state, checkpoint, resumption = origin.state, None, None
    if settings.checkpoint is not None:
        described = evidence.describe() | {"size of text": [evidence.size]}
        identity = identify(settings, described, wv.index_to_key, locks_of(wv))
        checkpoint = Checkpoint(settings.checkpoint, identity, origin)
        resumption = checkpoint.resume(state, settings.epochs)
    state, n_resumed = (resumption.state, len(resumption.progress.losses)) if resumption else (state, 0)
    all_uses = uses_of(wv) if state.n_epochs > n_resumed else None
    shape = shape_for(evidence, settings, state, len(wv))

    sizes = estimate_sizes(len(wv), settings, shape.is_tied, bool(state.anchors.size))
    # Parameters that exist have taken their memory, but for zeros, which take none until they are written.
    to_come = ["training_copy", "adagrad_sums"] if len(state.parameters) else list(sizes)
    counter.resources.leave_room(sum(sizes[part] for part in to_come))
    stored = checkpoint.read_counts() if checkpoint else None
    stripes = (stored and counter.reuse(stored)) or (evidence.count(shape, all_uses) if shape.n_words else [])
    n_cells = sum(stripe.n_cells for stripe in stripes)
    if checkpoint is not None and n_cells:
        checkpoint.keep_counts(stripes)

    plan = Plan.of(evidence, shape, n_cells, settings, state, all_uses, origin.is_unfinished)
    return Prepared(Grid(plan, stripes), checkpoint, resumption, evidence.totals)


def _blocks_of(
    counts: Counts, vocabulary: list[Hashable], words: NDArray[np.intp], shape: Shape, counter: Counter
) -> list[Stripe]:
    keys = [vocabulary[index] for index in words.tolist()]
    return counter.convert(shape.blocks_of, counts.stripes_among(keys, shape, counter.resources))
