"""Word2Vec's vocabulary methods. They choose the same words, from a native count and without a loop per word."""

import logging
from collections import defaultdict
from collections.abc import Hashable
from copy import deepcopy
from typing import Any

import numpy as np
from gensim.models import KeyedVectors, Word2Vec

from gensim_glove._model.base import ModelBase
from gensim_glove._model.runners import open_runner
from gensim_glove._text.corpus import Corpus, Sentences, open_corpus
from gensim_glove._text.files import CorpusFiles
from gensim_glove._text.vocabulary import (
    Census,
    TrimRule,
    Vocabulary,
    choose_vocabulary,
    empty_vocabulary_error,
    keep_probabilities,
    keep_thresholds,
)
from gensim_glove._training.runner import Runner, Text

logger = logging.getLogger(__name__)


class VocabularyMethods(ModelBase):
    raw_vocab: dict[Hashable, int] | None
    min_count: float
    sample: float | None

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
        """
        if update:
            self._require_prior_vocabulary()
        corpus = open_corpus(corpus_iterable, corpus_file, self.encoding, allow_strings=True)
        needs_all = update or keep_raw_vocab or kwargs
        with open_runner(self._resources(), self.client) as runner:
            census, _ = self._scan(runner, corpus, trim_rule, 0 if needs_all else self.min_count, keep_ids=False)
        self.raw_vocab = census.as_dict() if keep_raw_vocab else defaultdict(int)
        self._prepare(census, update, trim_rule, **kwargs)
        self.prepare_weights(update=update)
        self.add_lifecycle_event("build_vocab", update=update, trim_rule=str(trim_rule))

    def scan_vocab(
        self,
        corpus_iterable: Sentences | None = None,
        corpus_file: CorpusFiles | None = None,
        progress_per: int = 10000,
        workers: int | None = None,
        trim_rule: TrimRule | None = None,
    ) -> tuple[int, int]:
        """Count the words into `raw_vocab`, and return the numbers of words and of sentences."""
        corpus = open_corpus(corpus_iterable, corpus_file, self.encoding, allow_strings=True)
        with open_runner(self._resources(), self.client) as runner:
            self.raw_vocab = self._scan(runner, corpus, trim_rule, 0, keep_ids=False)[0].as_dict()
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
        report = self._prepare(Census.of(self.raw_vocab or {}), update, trim_rule, min_count, sample, dry_run)
        if not dry_run and not keep_raw_vocab:
            self.raw_vocab = defaultdict(int)
        return report

    def reset_from(self, other_model: Word2Vec) -> None:
        """Copy another model's vocabulary, and start from new weights."""
        self.wv = KeyedVectors(self.vector_size)
        self.wv.vectors_lockf = np.ones(1, np.float32)
        self._append_keys(other_model.wv.index_to_key)
        self.wv.expandos = deepcopy(other_model.wv.expandos)
        self.corpus_count, self.corpus_total_words = other_model.corpus_count, other_model.corpus_total_words
        self.init_weights()

    def _scan(
        self, runner: Runner, corpus: Corpus, trim_rule: TrimRule | None, floor: float, keep_ids: bool = True
    ) -> tuple[Census, Text | None]:
        if self.max_vocab_size:
            # Which words survive depends on when the table is pruned, sentence by sentence: that is left to gensim.
            sentences = (list(sentence) for sentence in corpus)
            self.corpus_total_words, self.corpus_count = self._scan_vocab(sentences, 10000, trim_rule)
            return Census.of(self.raw_vocab or {}), runner.read(corpus) if keep_ids else None
        text = runner.read(corpus, keep_ids)
        self.corpus_total_words, self.corpus_count = text.n_tokens, text.n_sentences
        census = text.census(floor if trim_rule is None and not self._keep_pretrained else 0)
        logger.info(
            "collected %i word types from %i words in %i sentences", census.n_types, text.n_tokens, text.n_sentences
        )
        return census, text

    def _prepare(
        self,
        census: Census,
        update: bool = False,
        trim_rule: TrimRule | None = None,
        min_count: float | None = None,
        sample: float | None = None,
        dry_run: bool = False,
    ) -> dict[str, int]:
        min_count, sample = min_count or self.min_count, sample or self.sample
        chosen = choose_vocabulary(census, min_count, self.max_final_vocab, trim_rule)
        self.effective_min_count = chosen.min_count
        if update and not dry_run:
            self._add_words(chosen, census)
        elif not dry_run:
            self.min_count, self.sample = min_count, sample
            self._set_words(chosen.by_frequency() if self.sorted_vocab else chosen, census)
        kept = keep_probabilities(chosen.counts, sample)
        report = {
            "drop_unique": census.n_types - len(chosen.keys),
            "retain_total": int(chosen.counts.sum()),
            "downsample_unique": int((kept < 1).sum()),
            "downsample_total": int((kept * chosen.counts).sum()),
            "num_retained_words": len(chosen.keys),
        }
        self.add_lifecycle_event("prepare_vocab", effective_min_count=chosen.min_count, **report)
        if not chosen.keys and not update:
            logger.warning("%s", empty_vocabulary_error(census, chosen.min_count))
        return report

    def _set_words(self, chosen: Vocabulary, census: Census) -> None:
        wv = self.wv
        wv.index_to_key, wv.key_to_index, wv.expandos = [], {}, {"count": chosen.counts.copy()}
        self._append_keys(chosen.keys)
        if self._pretrained is not None and self._keep_pretrained and chosen.keys:
            counts = census.as_dict()
            others = [key for key in self._pretrained.index_to_key if key not in wv.key_to_index]
            self._append_keys(others)
            wv.expandos["count"] = np.append(chosen.counts, np.array([counts.get(key, 0) for key in others], np.int64))
        wv.expandos["sample_int"] = keep_thresholds(wv.expandos["count"], self.sample)

    def _add_words(self, chosen: Vocabulary, census: Census) -> None:
        wv, counts = self.wv, census.as_dict()
        self._append_keys([key for key in chosen.keys if key not in wv.key_to_index])
        wv.allocate_vecattrs(["count"], [int])
        wv.expandos["count"] += np.array([counts.get(key, 0) for key in wv.index_to_key], np.int64)
        wv.expandos["sample_int"] = keep_thresholds(wv.expandos["count"], self.sample)

    def _append_keys(self, keys: list[Hashable]) -> None:
        self.wv.key_to_index.update(zip(keys, range(len(self.wv), len(self.wv) + len(keys))))
        self.wv.index_to_key.extend(keys)
