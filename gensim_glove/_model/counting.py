"""Reading a corpus for its words, and counting it without a model."""

import logging
from collections.abc import Hashable, Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from gensim_glove._counts.counter import Counter, IndexedText, Text
from gensim_glove._counts.record import Counts, require_pairs
from gensim_glove._counts.segments import Summing
from gensim_glove._counts.shape import N_NEIGHBOURS, Shape, count_stripes
from gensim_glove._counts.windows import CountSettings
from gensim_glove._model.backends import open_counter
from gensim_glove._settings import Settings
from gensim_glove._text import vocabulary
from gensim_glove._text.corpus import Corpus
from gensim_glove._text.reading import learn_phrases_of
from gensim_glove._text.vocabulary import Census, TrimRule, Uses, keep_thresholds, numbered, pruned_census

logger = logging.getLogger(__name__)


def scan(
    counter: Counter,
    corpus: Corpus,
    settings: Settings,
    trim_rule: TrimRule | None,
    floor: float,
    keep_ids: bool = True,
) -> tuple[Census, int, Text | None, float]:
    """The words, the number of sentences, the text, and the count below which words are not listed.

    There is no text if `max_vocab_size` needed a pass of its own.
    """
    if settings.max_vocab_size:
        learn_phrases_of(corpus, counter.resources)
        return *pruned_census(corpus, settings.max_vocab_size, trim_rule), None, 0
    text = counter.read(corpus, keep_ids)
    floor = 0 if trim_rule or settings.keep_pretrained else floor
    census = text.census(floor)
    logger.info(
        "collected %i word types from %i words in %i sentences", census.n_types, text.n_tokens, text.n_sentences
    )
    return census, text.n_sentences, text, floor


def count_corpus(
    corpus: Corpus,
    settings: Settings,
    key_to_index: Mapping[Hashable, int],
    trim_rule: TrimRule | None = None,
    all_uses: Uses | None = None,
    is_part: bool = False,
) -> Counts:
    """Count among the words given or, if there are none, among those that the settings choose.

    A part of a sum keeps every word, since only the whole can tell which are rare.
    """
    if is_part:
        settings = replace(settings, min_count=0, max_vocab_size=None, max_final_vocab=None)
    text, floor = None, 0.0
    with open_counter(settings) as counter:
        if not key_to_index:
            census, _, text, floor = scan(counter, corpus, settings, trim_rule, settings.min_count)
            chosen = vocabulary.choose_vocabulary(census, settings.min_count, settings.max_final_vocab, trim_rule)
            if not chosen.keys:
                raise vocabulary.empty_vocabulary_error(census, chosen.min_count)
            key_to_index = numbered((chosen.by_frequency() if settings.sorted_vocab else chosen).keys)
            del census, chosen
        indexed = (text or counter.read(corpus)).indexed(key_to_index, floor)
        del text
        counts = count_text(indexed, list(key_to_index), CountSettings.of(settings), counter, all_uses, is_part)
    require_pairs(counts.stripes)
    return counts


def count_text(
    text: IndexedText,
    keys: list[Hashable],
    counting: CountSettings,
    counter: Counter,
    all_uses: Uses | None = None,
    is_part: bool = False,
) -> Counts:
    n_neighbours = min(N_NEIGHBOURS, len(keys)) * counting.symmetric
    shape = Shape(len(keys), count_stripes(len(keys)), n_neighbours=n_neighbours)
    kept, keep = thinned(text, counting, all_uses, is_part)
    stripes = kept.count(Summing(counting, shape, for_training=False), keep)
    described, totals = {"source": "text", **vars(counting)}, (text.n_tokens, text.n_sentences, n_neighbours)
    return Counts(keys, text.frequencies, stripes, counter.resources, described, *totals, is_partial=is_part)


def thinned(
    text: IndexedText, counting: CountSettings, all_uses: Uses | None, is_part: bool = False
) -> tuple[IndexedText, NDArray[np.uint32]]:
    """The text without surplus copies, and each word's threshold for subsampling.

    An update is subsampled by `all_uses`, those in all the text behind its model.
    """
    kept = text.without_copies(counting.max_copies) if counting.max_copies else text
    if n_left_out := int(text.frequencies.sum() - kept.frequencies.sum()):
        logger.info(
            "leaving out %i tokens (%.2g%%) that are surplus copies of repeated passages; max_copies=0 counts them",
            n_left_out,
            100 * n_left_out / text.n_tokens,
        )
    elsewhere = 0 if all_uses is None else (all_uses - text.frequencies).clip(0)
    return kept, keep_thresholds(kept.frequencies + elsewhere, counting.sample, is_part)
