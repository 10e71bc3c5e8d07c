"""The half of the model class that chooses its words. They are Word2Vec's, from a native count.

Lists and arrays are replaced, never changed, as a `Transaction` requires.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from threading import RLock
from typing import Any

import numpy as np
from gensim.models import KeyedVectors, Word2Vec
from numpy.typing import NDArray

from gensim_glove._base.advice import advise
from gensim_glove._counts.counter import Counter, IndexedText
from gensim_glove._counts.record import Counts
from gensim_glove._model import growth, spelling
from gensim_glove._model.backends import open_counter
from gensim_glove._model.counting import scan
from gensim_glove._model.transaction import Transaction
from gensim_glove._model.weights import Weights, uses_of
from gensim_glove._settings import Settings
from gensim_glove._text import analysis, vocabulary
from gensim_glove._text.corpus import Corpus, Sentences, open_corpus
from gensim_glove._text.corpus_files import CorpusFiles
from gensim_glove._text.reading import analyzer_of
from gensim_glove._text.tokens import look_up
from gensim_glove._text.vocabulary import Census, TrimRule, Vocabulary
from gensim_glove._training.checkpoint import split_as_in_checkpoint


class ModelWithWords(Word2Vec):
    """Word2Vec's methods that make or extend a vocabulary."""

    wv: KeyedVectors
    raw_vocab: Mapping[Hashable, int] | None
    effective_min_count: float
    corpus_count: int
    corpus_total_words: int
    _weights: Weights
    _change_lock: RLock  # Calls that change the model wait for each other. They take this one first.
    _lock: RLock  # Saving and copying wait for a change too, except while it is in a callback.

    def build_vocab(
        self,
        corpus_iterable: Sentences | None = None,
        corpus_file: CorpusFiles | None = None,
        update: bool = False,
        progress_per: int = 10000,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule | None = None,
        **kwargs: Any,
    ) -> None:
        """Choose the words and give them their first vectors, in one pass, as ``Word2Vec.build_vocab`` does.

        With `update`, new words are appended, and old ones keep their index, vectors and AdaGrad sums.
        A new word must reach `min_count` in this corpus alone.
        """
        if update:
            self._require_prior_vocabulary()
        with self._changing():
            floor = 0 if update or keep_raw_vocab or kwargs else self.min_count
            corpus = self._open(corpus_iterable, corpus_file, allow_strings=True)
            census = self._take_census(corpus, trim_rule, floor)
            self.raw_vocab = census.as_dict() if keep_raw_vocab else defaultdict(int)
            self._choose_words(census, update, trim_rule, **kwargs)
            analysis.record(self.wv, analyzer_of(corpus), update)
            self._warn_if_empty(census)
            self.prepare_weights(update=update)
            self.add_lifecycle_event("build_vocab", update=update, trim_rule=str(trim_rule))

    def build_vocab_from_freq(
        self,
        word_freq: Mapping[Any, int],
        keep_raw_vocab: bool = False,
        corpus_count: int | None = None,
        trim_rule: TrimRule | None = None,
        update: bool = False,
    ) -> None:
        """Like `build_vocab`, from the number of times that each word occurs."""
        with self._changing():
            super().build_vocab_from_freq(word_freq, keep_raw_vocab, corpus_count, trim_rule, update)

    def scan_vocab(
        self,
        corpus_iterable: Sentences | None = None,
        corpus_file: CorpusFiles | None = None,
        progress_per: int = 10000,
        workers: int | None = None,
        trim_rule: TrimRule | None = None,
    ) -> tuple[int, int]:
        """Count the words into `raw_vocab`, and return the numbers of words and of sentences."""
        with self._changing():
            corpus = self._open(corpus_iterable, corpus_file, allow_strings=True)
            self.raw_vocab = self._take_census(corpus, trim_rule, 0).as_dict()
            analysis.record(self.wv, analyzer_of(corpus), is_update=True)
        return self.corpus_total_words, self.corpus_count

    def prepare_vocab(
        self,
        update: bool = False,
        keep_raw_vocab: bool = False,
        trim_rule: TrimRule | None = None,
        min_count: int | None = None,
        sample: float | None = None,
        dry_run: bool = False,
    ) -> dict[str, int]:
        """Choose the words from `raw_vocab`, and return Word2Vec's report on them."""
        with self._changing():
            census = Census.of(self.raw_vocab or {})
            report = self._choose_words(census, update, trim_rule, min_count, sample, dry_run)
            if not dry_run:
                self._warn_if_empty(census)
            if not dry_run and not keep_raw_vocab:
                self.raw_vocab = defaultdict(int)
        return report

    def reset_from(self, other_model: Word2Vec) -> None:
        """Copy another model's vocabulary, and start from new parameters."""
        with self._changing():
            theirs, self.wv = other_model.wv, KeyedVectors(self.vector_size)
            self.wv.index_to_key = list(theirs.index_to_key)
            self.wv.key_to_index = vocabulary.numbered(theirs.index_to_key)
            self.wv.expandos, self.wv.vectors_lockf = deepcopy(theirs.expandos), np.ones(1, np.float32)
            analysis.copy_preparation(theirs, self.wv)
            self.corpus_count, self.corpus_total_words = other_model.corpus_count, other_model.corpus_total_words
            self.init_weights()

    def init_weights(self) -> None:
        """Give every word a new vector, or its pretrained one, and forget all training."""
        with self._changing():
            self._weights.forget(self.wv, settings := Settings.of(self))
            self.wv = self._weights.follow(self.wv, settings)
            if self._weights.pretrained is not None and len(self.wv):
                n_anchored = self._weights.state.anchors.any(axis=1).sum()
                self.add_lifecycle_event("pretrained", msg=f"{n_anchored} of {len(self.wv)} words have a vector")

    def update_weights(self) -> None:
        """Give parameters to the words that were added to `wv`, and follow any change in the order of its words."""
        self._require_prior_vocabulary()
        with self._changing():
            followed = self._weights.follow(self.wv, settings := Settings.of(self))
            self.wv = self._weights.finish(followed, settings)

    def make_cum_table(self, domain: int = 0) -> None:
        """Do nothing: only Word2Vec's negative sampling needs this table."""

    def create_binary_tree(self) -> None:
        """Do nothing: only Word2Vec's hierarchical softmax needs this tree."""

    # ---- Steps of the public methods ----

    @contextmanager
    def _changing(self) -> Iterator[None]:
        with self._change_lock, self._lock, Transaction(self, self._weights):
            yield

    def _open(self, sentences: Sentences | None, corpus_file: CorpusFiles | None, **options: bool) -> Corpus:
        sentences = analysis.split_as_in_vectors(sentences, self.wv)
        return split_as_in_checkpoint(self.checkpoint, open_corpus(sentences, corpus_file, self.encoding, **options))

    def _take_census(self, corpus: Corpus, trim_rule: TrimRule | None, floor: float) -> Census:
        with open_counter(settings := Settings.of(self)) as counter:
            census, self.corpus_count, *_ = scan(counter, corpus, settings, trim_rule, floor, keep_ids=False)
        self.corpus_total_words = census.n_tokens
        return census

    def _choose_words(
        self,
        census: Census,
        update: bool = False,
        trim_rule: TrimRule | None = None,
        min_count: float | None = None,
        sample: float | None = None,
        dry_run: bool = False,
    ) -> dict[str, int]:
        """As Word2Vec's `prepare_vocab`, whose report it returns."""
        chosen = vocabulary.choose_vocabulary(census, min_count or self.min_count, self.max_final_vocab, trim_rule)
        self.effective_min_count = chosen.min_count
        if update and not dry_run:
            self._weights.require_clear_locks(self.wv)
            _add_words(self.wv, chosen, census, self.sample)
        elif not dry_run:
            self.__dict__ |= {name: value for name, value in [("min_count", min_count), ("sample", sample)] if value}
            self._set_words(chosen.by_frequency() if self.sorted_vocab else chosen, census)
        report = _report(chosen, census, sample or self.sample)
        self.add_lifecycle_event("prepare_vocab", effective_min_count=chosen.min_count, **report)
        return report

    def _read_for_words(self, corpus: Corpus, trim_rule: TrimRule | None, counter: Counter) -> IndexedText:
        """Choose the words and index the corpus, from one reading of it."""
        census, self.corpus_count, text, floor = scan(counter, corpus, Settings.of(self), trim_rule, self.min_count)
        text, self.corpus_total_words = text or counter.read(corpus), census.n_tokens
        corpus.check_restart()
        self._choose_words(census, trim_rule=trim_rule)
        self._require_usable(census)
        analysis.record(self.wv, analyzer_of(corpus))
        return text.indexed(self.wv.key_to_index, floor)

    def _take_words_of(self, counts: Counts, trim_rule: TrimRule | None) -> None:
        """All of them, unless the user has set a limit, or they are partial and so have not met one yet."""
        census = Census.of(counts.uses())
        min_count = self.min_count if counts.is_partial or "min_count" in vars(self) else 0
        chosen = vocabulary.choose_vocabulary(census, min_count, self.max_final_vocab, trim_rule)
        self.effective_min_count = chosen.min_count
        self.corpus_count, self.corpus_total_words = counts.n_sentences, math.ceil(counts.n_tokens)
        self._set_words(chosen, census)
        self._require_usable(census)
        self._give_parameters(trim_rule)

    def _set_words(self, chosen: Vocabulary, census: Census) -> None:
        keys, counts = _listed(chosen, census, self._weights.pretrained if self.keep_pretrained else None)
        self.wv.index_to_key, self.wv.key_to_index = keys, vocabulary.numbered(keys)
        self.wv.expandos = {"count": counts, "sample_int": vocabulary.keep_thresholds(counts, self.sample)}
        self._weights.forget(self.wv, Settings.of(self))

    def _give_parameters(self, trim_rule: TrimRule | None) -> None:
        """The rest of `build_vocab`, for a model that has chosen its words while training."""
        self.raw_vocab = defaultdict(int)
        self.init_weights()
        self.add_lifecycle_event("build_vocab", update=False, trim_rule=str(trim_rule))

    def _warn_if_empty(self, census: Census) -> None:
        """Word2Vec lets a vocabulary be empty until it is trained."""
        if not len(self.wv):
            advise(str(vocabulary.empty_vocabulary_error(census, self.effective_min_count)))

    def _require_usable(self, census: Census) -> None:
        if not len(self.wv):
            raise vocabulary.empty_vocabulary_error(census, self.effective_min_count)
        if (settings := Settings.of(self)).subwords:
            spelling.fit_for_subwords(self.wv, settings)
        growth.require_room(self._weights.state, len(self.wv), settings, self._weights.pretrained is not None)

    def _require_prior_vocabulary(self) -> None:
        if not len(self.wv.vectors):
            raise RuntimeError("The model has no vocabulary to update. Call build_vocab without update=True first.")


def _listed(chosen: Vocabulary, census: Census, kept: KeyedVectors | None) -> tuple[list[Hashable], NDArray[np.int64]]:
    """The chosen words, and after them the other words of the `kept` vectors; and their counts."""
    keys, counts = list(chosen.keys), chosen.counts.copy()
    if not keys or kept is None:
        return keys, counts
    listed, seen = set(keys), census.as_dict()
    others = [key for key in kept.index_to_key if key not in listed]
    return keys + others, np.append(counts, np.array([seen.get(key, 0) for key in others], np.int64))


def _report(chosen: Vocabulary, census: Census, sample: float | None) -> dict[str, int]:
    kept = vocabulary.keep_probabilities(chosen.counts, sample)
    return {
        "drop_unique": census.n_types - len(chosen.keys),
        "retain_total": int(chosen.counts.sum()),
        "downsample_unique": int((kept < 1).sum()),
        "downsample_total": int((kept * chosen.counts).sum()),
        "num_retained_words": len(chosen.keys),
    }


def _add_words(wv: KeyedVectors, chosen: Vocabulary, census: Census, sample: float | None) -> None:
    if new := [key for key in chosen.keys if key not in wv.key_to_index]:
        wv.key_to_index = wv.key_to_index | dict(zip(new, range(len(wv), len(wv) + len(new))))
        wv.index_to_key = wv.index_to_key + new
    counts = uses_of(wv) + look_up(census.keys, census.counts, wv.key_to_index)[1]
    wv.expandos |= {"count": counts, "sample_int": vocabulary.keep_thresholds(counts, sample)}
