"""From a corpus or counts to the grid that one call to `train` works on."""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from gensim.models import KeyedVectors, Word2Vec

from gensim_glove._base.arrays import Floats
from gensim_glove._counts import sides
from gensim_glove._counts.counter import Counter, IndexedText
from gensim_glove._counts.record import SMALL_TEXT, Counts
from gensim_glove._counts.segments import Summing
from gensim_glove._counts.stripes import Stripe
from gensim_glove._counts.windows import CountSettings
from gensim_glove._model import defaults
from gensim_glove._model.backlog import Backlog, Lesson, plan_lesson
from gensim_glove._model.counting import count_text
from gensim_glove._model.weights import Weights, locks_of
from gensim_glove._settings import Settings
from gensim_glove._text import analysis
from gensim_glove._text.corpus import Corpus
from gensim_glove._text.reading import analyzer_of
from gensim_glove._training.checkpoint import Checkpoint, Origin, Resumption, identify, predates_backlogs
from gensim_glove._training.plan import Grid, Plan, may_tie
from gensim_glove._training.slabs import estimate_sizes


class Prepared(NamedTuple):
    grid: Grid
    checkpoint: Checkpoint | None
    resumption: Resumption | None
    n_words: int  # Word2Vec's two totals: tokens in the vocabulary, and all tokens.
    n_raw_words: int
    backlog: Backlog  # To keep once the call has finished.
    word_shares: Floats | None  # Of an update: see `Lesson`.


def prepare_more(model: Word2Vec, weights: Weights, corpus: Corpus, counter: Counter) -> Prepared:
    """For a model that has its words."""
    if not (text := counter.read(corpus)).n_tokens:
        raise ValueError("The corpus is empty. If build_vocab has used it up, pass one that is re-iterable.")
    analysis.record(model.wv, analyzer_of(corpus), is_update=True)
    wv, settings, state = model.wv, Settings.of(model), weights.state
    indexed = text.indexed(wv.key_to_index)
    is_batch = weights.backlog.n_expected == text.n_tokens <= SMALL_TEXT and indexed.frequencies.any()
    if not (is_batch and state.n_epochs and may_tie(settings, state)) or predates_backlogs(settings.checkpoint):
        del text
        return prepare(model, weights, indexed, counter)
    is_new, counting = ~state.parameters.is_trained, CountSettings.of(settings)
    lesson = plan_lesson(weights.backlog, weights.waiting, text, wv, is_new, counting, counter)
    prepared = _prepare(model, weights, _FromLesson(lesson, wv, indexed), counter)
    return prepared._replace(backlog=lesson.backlog, word_shares=lesson.word_shares)


def prepare(model: Word2Vec, weights: Weights, source: IndexedText | Counts, counter: Counter) -> Prepared:
    wv = model.wv
    evidence = (
        _FromCounts(source, wv) if isinstance(source, Counts) else _FromText(source, wv, Settings.of(model), counter)
    )
    return _prepare(model, weights, evidence, counter)


def _prepare(model: Word2Vec, weights: Weights, evidence: "_FromText | _FromCounts", counter: Counter) -> Prepared:
    wv = model.wv
    defaults.follow_size(model, weights, evidence.size, evidence.find_unit)
    state, settings, checkpoint, resumption = weights.state, Settings.of(model), None, None
    if settings.checkpoint is not None:
        described = evidence.describe() | {"size of text": [evidence.size, evidence.share]}
        origin = Origin(model.train_count, state, weights.bookmark, defaults.left_alone(model))
        checkpoint = Checkpoint(
            settings.checkpoint, identify(settings, described, wv.index_to_key, locks_of(wv)), origin
        )
        resumption = checkpoint.resume(state, settings.epochs)
    plan = Plan.of(settings, len(wv), resumption.state if resumption else state, evidence)

    sizes = estimate_sizes(len(wv), settings, plan.shape.is_tied, bool(state.anchors.size))
    # Parameters that exist have taken their memory, but for zeros, which take none until they are written.
    to_come = ["training_copy", "adagrad_sums"] if len(state.parameters) else list(sizes)
    counter.resources.leave_room(sum(sizes[part] for part in to_come))
    stored = checkpoint.read_counts() if checkpoint else None
    grid = Grid(plan, (stored and counter.reuse(stored)) or evidence.count(plan, counter))
    if checkpoint is not None and grid.n_cells:
        checkpoint.keep_counts(grid.stripes)
    return Prepared(grid, checkpoint, resumption, *evidence.totals, replace(weights.backlog, n_expected=0), None)


def _share_of(wv: KeyedVectors, n_tokens: int) -> float:
    n_known = float(np.sum(wv.expandos.get("count", 0)))
    return n_tokens / n_known if 0 < n_tokens < n_known else 1.0


class _FromText:
    has_neighbours, reviewed = True, 0.0

    def __init__(self, text: IndexedText, wv: KeyedVectors, settings: Settings, counter: Counter) -> None:
        self._text, self._keys, self._counter = text, wv.index_to_key, counter
        self._counting = CountSettings.of(settings)
        self._counted: Counts | None = None
        self.present, self.totals = np.flatnonzero(text.frequencies), (int(text.frequencies.sum()), text.n_tokens)
        self.size: float | None = text.n_tokens
        self.share = _share_of(wv, self.totals[0])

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

    def count(self, plan: Plan, counter: Counter) -> list[Stripe]:
        if self._counted is not None:  # That has used the text up.
            return _blocks_of(self._counted, self._keys, plan, counter)
        text = self._text.without_repeats() if self._counting.sample else self._text
        text = text if plan.words is None else text.among(plan.words)
        return text.count(Summing(self._counting, plan.shape, for_training=True))


class _FromCounts:
    reviewed = 0.0

    def __init__(self, counts: Counts, wv: KeyedVectors) -> None:
        self._counts, self._keys = counts, wv.index_to_key
        indices = counts.indices_in(wv.key_to_index)
        # In a user's matrix, a word whose row is empty may still have a column.
        is_present = (indices >= 0) & ((counts.frequencies > 0) | (counts.settings["source"] != "text"))
        self.present = np.sort(indices[is_present]).astype(np.intp)
        self.totals = int(counts.frequencies[indices >= 0].sum()), math.ceil(counts.n_tokens)
        self.size, self.share = counts.text_size, _share_of(wv, self.totals[0]) if counts.is_text else 1.0
        self.has_neighbours = counts.n_neighbours > 0

    def is_symmetric(self) -> bool:
        return self._counts.is_symmetric()

    def has_two_sides(self) -> bool:
        return sides.are_in(self._counts)

    def find_unit(self) -> float:
        return self._counts.find_unit()

    def describe(self) -> dict[str, Any]:
        cells, neighbours = self._counts.digests()
        return {"text or counts": [cells], "word order": [neighbours]}

    def count(self, plan: Plan, counter: Counter) -> list[Stripe]:
        return _blocks_of(self._counts, self._keys, plan, counter)


class _FromLesson(_FromCounts):
    def __init__(self, lesson: Lesson, wv: KeyedVectors, batch: IndexedText) -> None:
        super().__init__(lesson.counts, wv)
        self.totals, self.share = (int(batch.frequencies.sum()), batch.n_tokens), lesson.share
        if lesson.is_review:
            self.size = float(np.sum(lesson.word_shares * (uses := wv.expandos["count"])))
            self.reviewed = round(self.size / uses.sum(), 2)


def _blocks_of(counts: Counts, vocabulary: list[Any], plan: Plan, counter: Counter) -> list[Stripe]:
    keys = vocabulary if plan.words is None else [vocabulary[index] for index in plan.words.tolist()]
    return counter.convert(plan.shape.blocks_of, counts.stripes_among(keys, plan.shape, counter.resources))
