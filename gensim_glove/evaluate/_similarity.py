"""Word similarity: do cosines rank pairs of words as people do?"""

from dataclasses import dataclass

import numpy as np
from gensim.models import KeyedVectors
from gensim.test.utils import datapath
from scipy import stats

from gensim_glove._base.arrays import unit_rows
from gensim_glove._base.files import DEFAULT_ENCODING, PathLike
from gensim_glove._tables.sheets import NUMBER
from gensim_glove.evaluate._lookup import Lookup
from gensim_glove.evaluate._sets import WORD, Columns, SetLayout, TestSet, pick

Pair = tuple[tuple[str, str], float]  # Two words, and their score.

SHIPPED_SETS = {"wordsim353": "wordsim353.tsv", "simlex999": "simlex999.txt"}
_SCORE = r"(simlex\d*|sim|similarity|score|relatedness|rating|gold(standard)?|human|mean|average|avg|value)+"


class PairLayout(SetLayout):
    least_width, kind, meaning = 3, "word pairs", "two words and a number"
    usual = f"{WORD}(a|(?<=.)1)", f"{WORD}(b|(?<=.)2)", _SCORE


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
    from_spelling : int
        Those of the covered pairs in which a word is unknown, and has its vector from subwords.
    """

    spearman: float | None
    pearson: float | None
    covered: int
    total: int
    from_spelling: int = 0


def evaluate_similarity(
    vectors: KeyedVectors,
    pairs: PathLike = "wordsim353",
    *,
    columns: Columns | None = None,
    restrict_vocab: int | None = None,
    case_insensitive: bool = True,
    encoding: str = DEFAULT_ENCODING,
    delimiter: str | None = None,
    header: bool | None = None,
) -> SimilarityResult:
    """Correlate the cosines of word pairs with their human scores.

    Parameters
    ----------
    vectors : KeyedVectors
    pairs : path, "wordsim353" or "simlex999", default="wordsim353"
        One of gensim's sets, or a table with two words and a score on each line.
    columns : three of int or str, optional
        The columns of the two words and the score, by position from 0 or by heading. By default they are recognised.
    restrict_vocab : int, optional
        Use only this many of the first words, and no subwords for the others.
    case_insensitive : bool, default=True
        Ignore case. The first spelling in the vocabulary then stands for a word.
    encoding : str, default="utf-8-sig"
    delimiter : str, optional
    header : bool, optional
        What separates the columns, and whether they have a header. An error asks for them if need be.

    Returns
    -------
    SimilarityResult
    """
    lookup = Lookup(vectors, restrict_vocab, case_insensitive)
    return score_pairs(lookup, read_pairs(pairs, PairLayout(columns or (), encoding, delimiter, header)))


def read_pairs(path: PathLike, layout: PairLayout) -> list[Pair]:
    table = (
        TestSet(datapath(SHIPPED_SETS[str(path)]), PairLayout(())) if path in SHIPPED_SETS else TestSet(path, layout)
    )
    pairs, positions = [], table.positions(table.items)
    for number, cells in table.items:
        first, second, score = pick(cells, positions)
        fits = len(cells) <= table.width or table.width > 6 and not table.header  # Raters may differ in number.
        if fits and first and second and NUMBER.fullmatch(score):
            pairs.append(((first, second), float(score.replace(",", "."))))
        elif not cells[0].startswith("#"):
            raise table.misfit(number, cells)
    return pairs


def score_pairs(lookup: Lookup, pairs: list[Pair]) -> SimilarityResult:
    found = {word: vector for words, _ in pairs for word in words if (vector := lookup.vector(word)) is not None}
    covered = [(words, score) for words, score in pairs if all(word in found for word in words)]
    coverage = len(covered), len(pairs), sum(not lookup.first_rows(words) for words, _ in covered)
    if len(covered) > 1:
        ends = unit_rows(np.array([[found[word] for word in words] for words, _ in covered]))
        cosines = (ends[:, 0] * ends[:, 1]).sum(axis=1, dtype=np.float64)
        scores = [score for _, score in covered]
        if np.ptp(cosines) > 0 and np.ptp(scores) > 0:
            spearman, pearson = stats.spearmanr(scores, cosines)[0], stats.pearsonr(scores, cosines)[0]
            return SimilarityResult(float(spearman), float(pearson), *coverage)
    return SimilarityResult(None, None, *coverage)
