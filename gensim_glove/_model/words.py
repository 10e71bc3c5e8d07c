"""The words of a model's `wv`. They are those that Word2Vec chooses, from a native count and without a loop per word.

Lists and arrays are replaced, never changed, as a `Transaction` requires.
"""

import math
from collections import defaultdict
from dataclasses import replace

import numpy as np
from gensim.models import KeyedVectors, Word2Vec

from gensim_glove._base.advice import advise
from gensim_glove._counts.counter import Counter, IndexedText
from gensim_glove._counts.record import SMALL_TEXT, Counts
from gensim_glove._model import defaults, growth, spelling
from gensim_glove._model.backends import open_counter
from gensim_glove._model.counting import scan
from gensim_glove._model.waiting import Fingerprints, Waiting, fingerprints_of
from gensim_glove._model.weights import Weights
from gensim_glove._settings import Settings
from gensim_glove._text.corpus import Corpus
from gensim_glove._text.vocabulary import (
    Census,
    TrimRule,
    Vocabulary,
    choose_vocabulary,
    empty_vocabulary_error,
    keep_probabilities,
    keep_thresholds,
    numbered,
)
from gensim_glove._training.checkpoint import predates_backlogs


def take_census(model: Word2Vec, corpus: Corpus, trim_rule: TrimRule | None, floor: float) -> Census:
    with open_counter(settings := Settings.of(model)) as counter:
        census, model.corpus_count, *_ = scan(counter, corpus, settings, trim_rule, floor, keep_ids=False)
    model.corpus_total_words = census.n_tokens
    return census


def choose(
    model: Word2Vec,
    weights: Weights,
    census: Census,
    update: bool = False,
    trim_rule: TrimRule | None = None,
    min_count: float | None = None,
    sample: float | None = None,
    dry_run: bool = False,
) -> dict[str, int]:
    """As Word2Vec's `prepare_vocab`, whose report it returns."""
    waiting, words = weights.waiting if update else Waiting(), np.empty(0, np.uint64)
    if (update or census.n_tokens <= SMALL_TEXT) and not predates_backlogs(model.checkpoint):
        words = fingerprints_of(census.keys)
        census = census._replace(counts=census.counts + waiting.counts_of(words))
    least, most_words = min_count or model.min_count, model.max_final_vocab
    chosen = choose_vocabulary(census, least, most_words, trim_rule)
    model.effective_min_count = chosen.min_count
    if update and not dry_run:
        weights.require_clear_locks(model.wv)
        _add_words(model.wv, chosen, census, model.sample)
        weights.backlog = replace(weights.backlog, n_expected=census.n_tokens)
    elif not dry_run:
        vars(model).update({name: value for name, value in [("min_count", min_count), ("sample", sample)] if value})
        _set_words(model, weights, chosen.by_frequency() if model.sorted_vocab else chosen, census)
    if not dry_run:
        is_full = most_words is not None and (chosen.min_count > least or len(model.wv) >= most_words)
        weights.waiting = Waiting() if is_full else _left_waiting(waiting, words, census, model.wv, least)
    kept = keep_probabilities(chosen.counts, sample or model.sample)
    report = {
        "drop_unique": census.n_types - len(chosen.keys),
        "retain_total": int(chosen.counts.sum()),
        "downsample_unique": int((kept < 1).sum()),
        "downsample_total": int((kept * chosen.counts).sum()),
        "num_retained_words": len(chosen.keys),
    }
    model.add_lifecycle_event("prepare_vocab", effective_min_count=chosen.min_count, **report)
    return report


def warn_if_empty(model: Word2Vec, census: Census) -> None:
    """Word2Vec lets a vocabulary be empty until it is trained."""
    if not len(model.wv):
        advise(str(empty_vocabulary_error(census, model.effective_min_count)))


def read(
    model: Word2Vec, weights: Weights, corpus: Corpus, trim_rule: TrimRule | None, counter: Counter
) -> IndexedText:
    """Choose the words and index the corpus, from one reading of it."""
    census, model.corpus_count, text, floor = scan(counter, corpus, Settings.of(model), trim_rule, model.min_count)
    text, model.corpus_total_words = text or counter.read(corpus), census.n_tokens
    corpus.check_restart()
    choose(model, weights, census, trim_rule=trim_rule)
    _require_usable(model, weights, census)
    return text.indexed(model.wv.key_to_index, floor)


def adopt(model: Word2Vec, weights: Weights, counts: Counts, trim_rule: TrimRule | None) -> None:
    """Take the vocabulary of counts."""
    census = Census.of(dict(zip(counts.keys, counts.frequencies.tolist())))
    min_count = 0 if "min_count" in defaults.left_alone(model) else model.min_count
    chosen = choose_vocabulary(census, min_count, model.max_final_vocab, trim_rule)
    model.effective_min_count = chosen.min_count
    model.corpus_count, model.corpus_total_words = counts.n_sentences, math.ceil(counts.n_tokens)
    _set_words(model, weights, chosen, census)
    rare = Census.of(counts.rare_uses() if model.max_final_vocab is None and trim_rule is None else {})
    weights.waiting = _left_waiting(Waiting(), fingerprints_of(rare.keys), rare, model.wv, math.inf)
    _require_usable(model, weights, census)
    give_parameters(model, trim_rule)


def give_parameters(model: Word2Vec, trim_rule: TrimRule | None) -> None:
    """Do the rest of `build_vocab`, after `read`."""
    model.raw_vocab = defaultdict(int)
    model.init_weights()
    model.add_lifecycle_event("build_vocab", update=False, trim_rule=str(trim_rule))


def _left_waiting(before: Waiting, words: Fingerprints, census: Census, wv: KeyedVectors, min_count: float) -> Waiting:
    if not len(words):
        return before
    is_unknown = np.array([key not in wv.key_to_index for key in census.keys])
    return before.after(words, census.counts, is_unknown & (census.counts < min_count))


def _require_usable(model: Word2Vec, weights: Weights, census: Census) -> None:
    if not len(model.wv):
        raise empty_vocabulary_error(census, model.effective_min_count)
    if (settings := Settings.of(model)).subwords:
        spelling.fit_for_subwords(model.wv, settings)
    growth.require_room(weights.state, len(model.wv), settings, weights.pretrained is not None)


def _set_words(model: Word2Vec, weights: Weights, chosen: Vocabulary, census: Census) -> None:
    """List the chosen words, and after them any other pretrained ones that are to be kept."""
    wv, keys, counts = model.wv, list(chosen.keys), chosen.counts.copy()
    if keys and model.keep_pretrained and weights.pretrained is not None:
        listed, seen = set(keys), census.as_dict()
        others = [key for key in weights.pretrained.index_to_key if key not in listed]
        keys, counts = keys + others, np.append(counts, np.array([seen.get(key, 0) for key in others], np.int64))
    wv.index_to_key, wv.key_to_index = keys, numbered(keys)
    wv.expandos = {"count": counts, "sample_int": keep_thresholds(counts, model.sample)}
    weights.forget(model)


def _add_words(wv: KeyedVectors, chosen: Vocabulary, census: Census, sample: float | None) -> None:
    if new := [key for key in chosen.keys if key not in wv.key_to_index]:
        wv.key_to_index = wv.key_to_index | dict(zip(new, range(len(wv), len(wv) + len(new))))
        wv.index_to_key = wv.index_to_key + new
    wv.allocate_vecattrs(["count"], [int])
    indices = np.array([wv.key_to_index.get(key, -1) for key in census.keys], np.intp)
    counts = wv.expandos["count"].copy()
    counts[indices[indices >= 0]] += census.counts[indices >= 0]
    wv.expandos |= {"count": counts, "sample_int": keep_thresholds(counts, sample)}
