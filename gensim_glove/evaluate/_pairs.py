"""Reading a set of word pairs with scores."""

from typing import NamedTuple

from gensim.test.utils import datapath

from gensim_glove._base.files import PathLike
from gensim_glove._tables.sheets import NUMBER, is_comment
from gensim_glove.evaluate._sets import WORD, SetLayout, TestSet, pick, shown

SHIPPED_SETS = {"wordsim353": "wordsim353.tsv", "simlex999": "simlex999.txt"}
_SCORE = r"(simlex\d*|sim|similarity|score|relatedness|rating|gold(standard)?|human|mean|average|avg|value)+"


class PairLayout(SetLayout):
    least_width, meaning = 3, "the two words and the score"
    usual = f"{WORD}(a|(?<=.)1)", f"{WORD}(b|(?<=.)2)", _SCORE
    # The score may come first, or a row number. The last two are Rare Words and SimVerb.
    shapes = "(.)(.)([if])", "(?=f(w)(w))(f)ww", "i(w)(w)([if])", "(w)(w)(f)i{4,}", "(w)(w)w([if])w"


class Pair(NamedTuple):
    words: tuple[str, str]
    score: float


def read_pairs(path: PathLike, layout: PairLayout) -> list[Pair]:
    if path in SHIPPED_SETS:
        path, layout = datapath(SHIPPED_SETS[str(path)]), PairLayout(())
    table = TestSet(path, layout)
    if not (rows := [(number, cells) for number, cells in table.rows if cells and not is_comment(cells)]):
        raise ValueError(f"{path} holds no word pairs. Write two words and a score on each line.")
    pairs, positions = [], table.positions(rows)
    for number, cells in rows:
        first, second, score = pick(cells, positions)
        fits = len(cells) <= table.width or table.width > 6  # Raters may differ in number.
        if fits and first and second and NUMBER.fullmatch(score):
            pairs.append(Pair((first, second), float(score.replace(",", "."))))
        elif not cells[0].startswith("#"):
            raise ValueError(
                f"{path}, line {number}: expected two words and a number in the columns {tuple(positions)}, found "
                f"{shown(cells)}. Correct it, start it with '# ' to skip it or, if it is a header, name the columns."
            )
    return pairs
