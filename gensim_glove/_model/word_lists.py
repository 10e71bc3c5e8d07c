"""The words of a model's `wv`. They are those that Word2Vec chooses, from a native count and without a loop per word.

Lists and arrays are replaced, never changed, as a `Transaction` requires.
"""

import logging
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import NDArray

from gensim_glove._counts.counter import Counter, Text
from gensim_glove._counts.windows import CountSettings
from gensim_glove._settings import GloVeSettings
from gensim_glove._text.corpus import Corpus
from gensim_glove._text.vocabulary import Census, TrimRule, Vocabulary, keep_probabilities, numbered, pruned_census
from gensim_glove._training.state import Floats

logger = logging.getLogger(__name__)


class Scan(NamedTuple):
    census: Census
    n_sentences: int
    text: Text | None  # None if max_vocab_size needed a pass of its own
    floor: float  # Words that occur less often are not listed.


def scan(
    counter: Counter, corpus: Corpus, settings: GloVeSettings, trim_rule: TrimRule | None, floor: float, keep_ids: bool
) -> Scan:
    if settings.max_vocab_size:
        return Scan(*pruned_census(corpus, settings.max_vocab_size, trim_rule), None, 0)
    text, floor = counter.read(corpus, keep_ids), 0 if trim_rule or settings.keep_pretrained else floor
    census = text.census(floor)
    logger.info(
        "collected %i word types from %i words in %i sentences", census.n_types, text.n_tokens, text.n_sentences
    )
    return Scan(census, text.n_sentences, text, floor)


def set_words(
    wv: KeyedVectors, chosen: Vocabulary, census: Census, also: list[Hashable], counting: CountSettings
) -> None:
    """List the chosen words, and after them the rest of `also`."""
    keys, counts = list(chosen.keys), chosen.counts.copy()
    if keys and also:
        listed, seen = set(keys), census.as_dict()
        others = [key for key in also if key not in listed]
        keys, counts = keys + others, np.append(counts, np.array([seen.get(key, 0) for key in others], np.int64))
    wv.index_to_key, wv.key_to_index = keys, numbered(keys)
    wv.expandos = {"count": counts, "sample_int": counting.keep_thresholds(counts)}


def add_words(wv: KeyedVectors, chosen: Vocabulary, census: Census, counting: CountSettings) -> None:
    new = [key for key in chosen.keys if key not in wv.key_to_index]
    if new:
        wv.key_to_index = wv.key_to_index | dict(zip(new, range(len(wv), len(wv) + len(new))))
        wv.index_to_key = wv.index_to_key + new
    wv.allocate_vecattrs(["count"], [int])
    indices = np.array([wv.key_to_index.get(key, -1) for key in census.keys], np.intp)
    counts = wv.expandos["count"].copy()
    counts[indices[indices >= 0]] += census.counts[indices >= 0]
    wv.expandos |= {"count": counts, "sample_int": counting.keep_thresholds(counts)}


def report_on(chosen: Vocabulary, census: Census, counting: CountSettings) -> dict[str, int]:
    """What Word2Vec's `prepare_vocab` returns."""
    kept = keep_probabilities(chosen.counts, counting.sample, counting.recipe)
    return {
        "drop_unique": census.n_types - len(chosen.keys),
        "retain_total": int(chosen.counts.sum()),
        "downsample_unique": int((kept < 1).sum()),
        "downsample_total": int((kept * chosen.counts).sum()),
        "num_retained_words": len(chosen.keys),
    }


def locks_of(wv: KeyedVectors) -> Floats | None:
    """`vectors_lockf` for each word, or None if all are free."""
    locks: NDArray[np.float32] = np.asarray(getattr(wv, "vectors_lockf", 1), dtype=np.float32).reshape(-1)
    if len(locks) not in (1, len(wv)) or not (np.isfinite(locks) & (locks >= 0)).all():
        raise ValueError(f"wv.vectors_lockf must hold 1 or {len(wv)} numbers, finite and not negative: {locks}.")
    return None if (locks == 1).all() else np.broadcast_to(locks, len(wv))
