"""Word similarity: do cosines rank pairs of words as people do?"""

import csv
import logging
import math
import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from gensim.models import KeyedVectors
from gensim.test.utils import datapath
from scipy import stats

from gensim_glove._base.files import DEFAULT_ENCODING, PathLike, reading_text
from gensim_glove._base.keyed import unit_rows
from gensim_glove.evaluate._lookup import Lookup

logger = logging.getLogger(__name__)

SHIPPED_SETS = {"wordsim353": "wordsim353.tsv", "simlex999": "simlex999.txt"}
# A first row that only lacks a number may be a broken pair, so a header must also look like one.
_SCORE_HEADING = re.compile("score|sim|related|rating|human|mean|gold", re.IGNORECASE)


class Pair(NamedTuple):
    words: tuple[str, str]
    score: float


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
    columns: tuple[int, int, int] | None = None,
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
        commas or spaces. A header line and comments that start with "# " are allowed.
    columns : tuple of three int, optional
        Where the two words and the score stand, counting from 0, in a file with more than three columns.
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


def read_pairs(path: PathLike, encoding: str, columns: tuple[int, int, int] | None = None) -> list[Pair]:
    if columns is not None and (len(columns) != 3 or min(columns) < 0):
        raise ValueError(f"columns must be three positions counted from 0, such as (0, 1, 3); got {columns}.")
    if isinstance(path, str) and path in SHIPPED_SETS:
        path, encoding = datapath(SHIPPED_SETS[path]), DEFAULT_ENCODING
    pairs = []
    for position, (number, fields) in enumerate(_read_rows(path, encoding)):
        fits = len(fields) == 3 if columns is None else len(fields) > max(columns)
        if not fits:
            raise ValueError(
                f"{path}, line {number}: found {len(fields)} columns in {str(fields)[:80]}. Write two words and a "
                "score, start a comment with '# ', or choose among more columns with evaluate_similarity(columns=...)."
            )
        first, second, text = (fields[column] for column in columns or range(3))
        try:
            score = float(text.replace(",", "."))
        except ValueError:
            if position == 0 and (first.endswith("1") or _SCORE_HEADING.search(text)):
                logger.info("%s: taking line %d as the header", path, number)
                continue
            score = math.nan
        if not (first and second and math.isfinite(score)):
            raise ValueError(
                f"{path}, line {number}: {first!r}, {second!r} and {text!r} are not two words and a number. "
                "Correct the line, or start it with '# ' to skip it."
            )
        pairs.append(Pair((first, second), score))
    if not pairs:
        raise ValueError(f"{path} holds no word pairs. Write two words and a score on each line.")
    return pairs


def _read_rows(path: PathLike, encoding: str) -> list[tuple[int, list[str]]]:
    """The line number and fields of each row that holds something."""
    rows = []
    with reading_text(path, encoding) as lines:
        for number, line in enumerate(lines, 1):
            if line.split()[:1] == ["#"]:
                continue
            # A single comma may be a decimal mark, and a word may contain one.
            delimiter = next((mark for mark in "\t;," if line.count(mark) >= 2), None)
            try:
                fields = next(csv.reader([line], delimiter=delimiter)) if delimiter else line.split()
            except csv.Error as error:
                raise ValueError(f"{path}, line {number}: {error}. Write two words and a score a line.") from error
            fields = [field.strip() for field in fields]
            while fields and not fields[-1]:  # Spreadsheets pad rows with empty cells.
                fields.pop()
            if fields:
                rows.append((number, fields))
    return rows
