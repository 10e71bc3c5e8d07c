"""Reading a set of word pairs with scores."""

import logging
import re
from typing import NamedTuple

from gensim.test.utils import datapath

from gensim_glove._base.files import DEFAULT_ENCODING, PathLike
from gensim_glove.evaluate._rows import read_rows
from gensim_glove.evaluate._table import (
    SCORE_HEADING,
    WORD_HEADING,
    Columns,
    Table,
    check_columns,
    number_in,
    positions_of,
    to_table,
)

logger = logging.getLogger(__name__)

SHIPPED_SETS = {"wordsim353": "wordsim353.tsv", "simlex999": "simlex999.txt"}
_MEANING = "the two words and the score"
_NO_MEANING = re.compile(r"(\W|\d|standard|value)*")
_MEAN_HEADING = re.compile(r"\b(mean|average|avg)\b")


class Pair(NamedTuple):
    words: tuple[str, str]
    score: float


def read_pairs(path: PathLike, encoding: str, columns: Columns | None = None) -> list[Pair]:
    check_columns(columns, 3, _MEANING)
    if path in SHIPPED_SETS:
        path, encoding = datapath(SHIPPED_SETS[str(path)]), DEFAULT_ENCODING
    table = to_table(path, [row for row in read_rows(path, encoding, 3) if row.cells], 3, columns)
    if not table.rows:
        raise ValueError(f"{path} holds no word pairs. Write two words and a score on each line.")
    positions = _find_columns(table) if columns is None else positions_of(columns, table.header, path)
    pairs = []
    for row in table.rows:
        first, second, text = map(row.cell, positions)
        fits = len(row.cells) == 3 or table.width > 3 or columns is not None
        if fits and first and second and (score := number_in(text)) is not None:
            pairs.append(Pair((first, second), score))
        elif not row.cells[0].startswith("#"):
            raise ValueError(
                f"{path}, line {row.number}: expected two words and a number in the columns {tuple(positions)} of "
                f"{table.width}, found {row}. Correct the line, or start it with '# ' to skip it."
            )
    return pairs


def _find_columns(table: Table) -> list[int]:
    filled = table.filled_columns() if table.width > 3 or not table.is_numeric(2) else [0, 1, 2]
    numeric = [position for position in filled if table.is_numeric(position)]
    if table.width == 3 and not numeric and filled == [0, 1, 2]:
        return filled  # The first row that lacks its score is reported.
    words = _word_columns(table, filled, numeric)
    scores = _score_columns(table, [position for position in numeric if position not in words])
    if len(words) != 2 or len(scores) != 1:
        raise table.in_doubt(_MEANING, (0, 1, max(table.width - 1, 2)))
    if table.width > 3:
        logger.info("%s: taking the words from columns %d and %d and the score from %d", table.path, *words, *scores)
    return words + scores


def _word_columns(table: Table, filled: list[int], numeric: list[int]) -> list[int]:
    named = [position for position in range(table.width) if WORD_HEADING.fullmatch(table.heading(position))]
    text = [position for position in filled if position not in numeric]
    if len(named) == 2:
        return named
    if len(text) < 2:  # The keys are numbers.
        keys = [at for at in filled if not _names_score(table, at) and all(map(_is_whole, table.column(at)))][:2]
        return keys if len(filled) == 3 and keys in (filled[:2], filled[1:]) else []
    # Later text may label the pairs, as a part of speech does, and then has few values.
    variety = [len(set(table.column(position))) for position in text]
    return text[:2] if 2 * max(variety[2:], default=0) <= min(variety[:2]) else []


def _score_columns(table: Table, numeric: list[int]) -> list[int]:
    if len(numeric) < 2:
        return numeric
    if named := [position for position in numeric if _names_score(table, position)]:
        return [at for at in named if _MEAN_HEADING.search(table.heading(at).replace("_", " "))] or named
    return numeric[:1] if len(numeric) > 3 and _is_mean(table, numeric[0], numeric[1:]) else []


def _names_score(table: Table, position: int) -> bool:
    """With any further word, as in avg_frequency or SD(SimLex), it names something else."""
    heading = table.heading(position).replace("_", " ")
    return any(map(str.isalpha, heading)) and bool(_NO_MEANING.fullmatch(SCORE_HEADING.sub("", heading)))


def _is_whole(cell: str) -> bool:
    return not (number_in(cell) or 0) % 1


def _is_mean(table: Table, position: int, others: list[int]) -> bool:
    """Whether a column has fractions that lie among the single ratings after it, as in Stanford's Rare Words."""
    numbers = [[x for at in (position, *others) if (x := number_in(row.cell(at))) is not None] for row in table.rows]
    n_within = sum(min(row[1:]) <= row[0] <= max(row[1:]) for row in numbers if len(row) > 1)
    return n_within >= 0.95 * len(numbers) and any(row[0] % 1 for row in numbers if row)
