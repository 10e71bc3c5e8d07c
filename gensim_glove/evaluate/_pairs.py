"""Reading a set of word pairs with scores."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from gensim.test.utils import datapath

from gensim_glove._base.files import DEFAULT_ENCODING, PathLike
from gensim_glove._tables.delimited import is_comment
from gensim_glove.evaluate._sets import WORD_HEADING, Columns, TestSet, headed, pick, shown

SHIPPED_SETS = {"wordsim353": "wordsim353.tsv", "simlex999": "simlex999.txt"}
_SCORE_HEADING = r"((sim ?lex ?\d*|sim|similarity|score|relatedness|rating|gold\w*|human|mean|average|avg|value) ?)+"
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d\d?)?")
# Without a header, by the first row's words (w), whole numbers (i) and fractions (f).
_LAYOUTS = {
    "fww": (1, 2, 0),
    ".{,3}": (0, 1, 2),
    "iww[if]": (1, 2, 3),
    "wwfi{4,}": (0, 1, 2),  # Rare Words, with its single ratings
    "www[if]w": (0, 1, 3),  # SimVerb
}


class Pair(NamedTuple):
    words: tuple[str, str]
    score: float


def read_pairs(path: PathLike, encoding: str, columns: Columns | None = None) -> list[Pair]:
    if path in SHIPPED_SETS:
        path, encoding = datapath(SHIPPED_SETS[str(path)]), DEFAULT_ENCODING
    table = TestSet(path, encoding, columns, 3, "the two words and the score", _is_header)
    rows = [row for row in table.rows if row.cells and not is_comment(row.cells)]
    if not rows:
        raise ValueError(f"{path} holds no word pairs. Write two words and a score on each line.")
    top = next((row for row in rows if not row.cells[0].startswith("#")), rows[0])
    positions = table.positions(_by_heading(table.header[: table.width]) or _by_layout(top.cells), top)
    pairs = []
    for row in rows:
        first, second, score = pick(row, positions)
        fits = len(row.cells) <= max(len(top.cells), table.width) or len(top.cells) > 6  # Raters may differ in number.
        if fits and first and second and _NUMBER.fullmatch(score):
            pairs.append(Pair((first, second), float(score.replace(",", "."))))
        elif not row.cells[0].startswith("#"):
            raise ValueError(
                f"{path}, line {row.number}: expected two words and a number in the columns {tuple(positions)}, found "
                f"{shown(row)}. Correct it, start it with '# ' to skip it or, if it is a header, name the columns."
            )
    return pairs


def _is_header(cells: list[str], below: list[list[str]]) -> bool:
    has_words, has_score = len(headed(cells, WORD_HEADING)) > 1, bool(headed(cells, _SCORE_HEADING))
    return has_words and has_score or (has_words or has_score) and not any(map(_NUMBER.fullmatch, cells))


def _by_heading(header: list[str]) -> list[int]:
    scores, words = headed(header, _SCORE_HEADING), headed(header, WORD_HEADING)
    scores = [at for at in headed(header, ".*(mean|average|avg).*") if at in scores] or scores
    others = [at for at, name in enumerate(header) if name and at not in scores]
    return (words if len(words) == 2 else others) + scores if len(scores) == 1 else []


def _by_layout(cells: list[str]) -> Sequence[int] | None:
    kinds = "".join("i" if cell.isdigit() else "f" if _NUMBER.fullmatch(cell) else "w" for cell in cells)
    return next((positions for layout, positions in _LAYOUTS.items() if re.fullmatch(layout, kinds)), None)
