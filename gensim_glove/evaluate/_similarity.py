"""Word similarity: do cosines rank pairs of words as people do?"""

from dataclasses import dataclass

import numpy as np
from gensim.models import KeyedVectors
from scipy import stats

from gensim_glove._base.files import DEFAULT_ENCODING, PathLike
from gensim_glove._base.keyed import unit_rows
from gensim_glove.evaluate._lookup import Lookup
from gensim_glove.evaluate._pairs import Pair, read_pairs
from gensim_glove.evaluate._table import Columns


@dataclass(frozen=True)
class SimilarityResult:
    """What `evaluate_similarity` found.

    Attributes
    ----------
    spearman, pearson : float or None
        Correlation of cosines with the given scores. None if fewer than two pairs are covered or a side is constant.
    covered : int
        Pairs whose words both have vectors. Only these are scored.
    total : int
    """

    spearman: float | None
    pearson: float | None
    covered: int
    total: int


def evaluate_similarity(
    vectors: KeyedVectors,
    pairs: PathLike = "wordsim353",
    *,
    columns: Columns | None = None,
    restrict_vocab: int | None = None,
    case_insensitive: bool = True,
    encoding: str = DEFAULT_ENCODING,
) -> SimilarityResult:
    """Correlate the cosines of word pairs with their human scores.

    Parameters
    ----------
    vectors : KeyedVectors
    pairs : path, "wordsim353" or "simlex999", default="wordsim353"
        One of gensim's sets, or a file with two words and a score on each line, separated by tabs, semicolons,
        commas or spaces. Other columns, a title, a header and comments are allowed.
    columns : three of int or str, optional
        The columns of the two words and the score, by position from 0 or by heading. By default they are recognised.
    restrict_vocab : int, optional
        Use only this many of the first words.
    case_insensitive : bool, default=True
        Ignore case. The first spelling in the vocabulary then stands for a word.
    encoding : str, default="utf-8-sig"

    Returns
    -------
    SimilarityResult
    """
    lookup = Lookup(vectors, restrict_vocab, case_insensitive)
    return score_pairs(vectors, lookup, read_pairs(pairs, encoding, columns))


def score_pairs(vectors: KeyedVectors, lookup: Lookup, pairs: list[Pair]) -> SimilarityResult:
    covered = [(rows, pair.score) for pair in pairs if (rows := lookup.first_rows(pair.words))]
    if len(covered) > 1:
        ends = unit_rows(vectors.vectors[np.array([rows for rows, _ in covered])])
        cosines = (ends[:, 0] * ends[:, 1]).sum(axis=1, dtype=np.float64)
        scores = [score for _, score in covered]
        if np.ptp(cosines) > 0 and np.ptp(scores) > 0:
            spearman, pearson = stats.spearmanr(scores, cosines)[0], stats.pearsonr(scores, cosines)[0]
            return SimilarityResult(float(spearman), float(pearson), len(covered), len(pairs))
    return SimilarityResult(None, None, len(covered), len(pairs))
