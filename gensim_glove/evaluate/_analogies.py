"""Word analogies, answered many at a time."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import numpy as np
from gensim.models import KeyedVectors
from gensim.test.utils import datapath
from gensim.utils import grouper
from numpy.typing import NDArray

from gensim_glove._base import checks
from gensim_glove._base.arrays import slices, unit_rows
from gensim_glove._base.files import DEFAULT_ENCODING, PathLike
from gensim_glove.evaluate._lookup import Lookup
from gensim_glove.evaluate._sets import WORD, Columns, SetLayout, TestSet, headed, pick

Method = Literal["3CosAdd", "3CosMul"]
METHODS: tuple[Method, ...] = ("3CosAdd", "3CosMul")

# These two bound the table of cosines at 3 * 2048 * 4096 floats, whatever the vocabulary and the test set.
_QUESTIONS_PER_PASS = 2048
_CANDIDATES_PER_BLOCK = 4096
_QUESTIONS_IN_CACHE = 16
_COSMUL_EPSILON = 1e-6  # As in gensim's most_similar_cosmul.
_GENSIM_SHORTLIST = 5


class Question(NamedTuple):
    section: str
    words: tuple[str, ...]  # a is to b as c is to d


class QuestionLayout(SetLayout):
    least_width, kind, meaning = 4, "questions", "the four words"
    usual = *(f"{WORD}({a}|(?<=.){n})" for n, a in enumerate("abc", 1)), f"{WORD}(d|(?<=.)4)|target|answer|expected"


@dataclass(frozen=True)
class Accuracy:
    """The tally for a group of analogy questions.

    Attributes
    ----------
    correct : int
    covered : int
        Questions whose four words all have vectors. Only these are asked.
    total : int
    accuracy : float or None
        ``correct / covered``, or None if no question is covered.
    """

    correct: int
    covered: int
    total: int
    accuracy: float | None = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "accuracy", self.correct / self.covered if self.covered else None)


@dataclass(frozen=True)
class AnalogyResult:
    """What `evaluate_analogies` found.

    Attributes
    ----------
    semantic, syntactic, total : Accuracy
        A section is syntactic if its name starts with "gram", as in Google's questions.
    sections : dict of str to Accuracy
    answers : list of (tuple of str, str or None)
        Each question's four words and the word given for the fourth (None if not covered), in the file's order.
    """

    semantic: Accuracy
    syntactic: Accuracy
    total: Accuracy
    sections: dict[str, Accuracy] = field(repr=False)
    answers: list[tuple[tuple[str, ...], str | None]] = field(repr=False)


def evaluate_analogies(
    vectors: KeyedVectors,
    questions: PathLike | None = None,
    *,
    columns: Columns | None = None,
    method: Method = "3CosAdd",
    restrict_vocab: int | None = 300_000,
    case_insensitive: bool = True,
    encoding: str = DEFAULT_ENCODING,
    delimiter: str | None = None,
    header: bool | None = None,
) -> AnalogyResult:
    """Answer "a is to b as c is to what?" as ``KeyedVectors.evaluate_word_analogies`` does, in batches.

    Parameters
    ----------
    vectors : KeyedVectors
    questions : path, optional
        Four words a line, under optional headings such as ``: family``. Default: Google's questions, from gensim.
    columns : four of int or str, optional
        The columns of the words, by position from 0 or by heading. By default they are recognised.
    method : {"3CosAdd", "3CosMul"}, default="3CosAdd"
        Add the cosines to b and c and subtract that to a, or multiply and divide them.
    restrict_vocab : int or None, default=300000
        Use only this many of the first words, both in questions and as answers.
    case_insensitive : bool, default=True
        Ignore case. The first spelling in the vocabulary then stands for a word.
    encoding : str, default="utf-8-sig"
    delimiter : str, optional
    header : bool, optional
        What separates the columns, and whether they have a header. An error asks for them if need be.

    Returns
    -------
    AnalogyResult
    """
    checks.choice("method", method, METHODS)
    lookup = Lookup(vectors, restrict_vocab, case_insensitive)
    layout = QuestionLayout(columns or (), encoding, delimiter, header)
    return score_questions(lookup, read_questions(questions, layout), method)


def read_questions(path: PathLike | None, layout: QuestionLayout) -> list[Question]:
    table = TestSet(datapath("questions-words.txt"), QuestionLayout(())) if path is None else TestSet(path, layout)
    if len(rows := table.items) > 1 and not _is_section(rows[0][1]) and _is_section(rows[1][1]):
        del rows[0]  # A title may well have four words.
    positions = table.positions([row for row in rows if not _is_section(row[1])])
    questions, section, section_column = [], "questions", headed(table.header, "section|category|type|relation")[:1]
    for number, cells in rows:
        if _is_section(cells):
            section = " ".join(cells)[1:].strip()
        elif all(words := pick(cells, positions)) and len(cells) <= table.width:
            questions.append(Question("".join(pick(cells, section_column)) or section, tuple(words)))
        elif not cells[0].startswith("#"):
            raise table.misfit(number, cells)
    return questions


def _is_section(cells: list[str]) -> bool:
    return cells[0] == ":" or len(cells) == 1 and cells[0].startswith(":")


def score_questions(lookup: Lookup, questions: list[Question], method: Method) -> AnalogyResult:
    rows = {n: found for n, question in enumerate(questions) if (found := lookup.first_rows(question.words))}
    answers: dict[int, str] = {}
    for batch in grouper(rows, _QUESTIONS_PER_PASS):
        best = _best_rows(lookup, np.array([rows[n][:3] for n in batch]), method)
        answers.update((n, lookup.keys[row]) for n, row in zip(batch, best) if row >= 0)
    correct = {n for n, answer in answers.items() if lookup.fold(answer) == lookup.fold(questions[n].words[3])}

    sections: dict[str, list[int]] = {}
    for n, question in enumerate(questions):
        sections.setdefault(question.section, []).append(n)

    def tally(names: Iterable[str]) -> Accuracy:
        members = {n for name in names for n in sections[name]}
        return Accuracy(len(members & correct), len(members & rows.keys()), len(members))

    return AnalogyResult(
        semantic=tally(name for name in sections if not name.startswith("gram")),
        syntactic=tally(name for name in sections if name.startswith("gram")),
        total=tally(sections),
        sections={name: tally([name]) for name in sections},
        answers=[(question.words, answers.get(n)) for n, question in enumerate(questions)],
    )


def _best_rows(lookup: Lookup, triples: NDArray[np.intp], method: Method) -> NDArray[np.intp]:
    """The best candidate for each (a, b, c), or -1 if there is none.

    Questions share few words, so each word meets the vocabulary once and a question only adds three rows.
    """
    words, slots = np.unique(triples, return_inverse=True)
    slots = slots.reshape(triples.shape)
    queries = unit_rows(lookup.matrix[words])
    spellings = [lookup.rows(lookup.keys[word]) for word in words]
    own_slot, own_row = np.array([(slot, row) for slot, rows in enumerate(spellings) for row in rows]).T

    best = np.full(len(triples), -1, dtype=np.intp)
    best_score = np.full(len(triples), -np.inf, dtype=np.float32)
    for block in slices(len(lookup.keys), _CANDIDATES_PER_BLOCK):
        candidates = unit_rows(lookup.matrix[block])
        attract, repel = _score_terms(queries @ candidates.T, method)
        here = (block.start <= own_row) & (own_row < block.stop)
        for term in (attract, repel):
            term[own_slot[here], own_row[here] - block.start] = -np.inf  # A question's own words cannot answer it.
        repel[:, ~candidates.any(axis=1)] = -np.inf  # Nor can a vector without a direction.
        for part in slices(len(triples), _QUESTIONS_IN_CACHE):
            a, b, c = slots[part].T
            scores = attract[b]
            scores += attract[c]
            scores += repel[a]
            top = scores.argmax(axis=1)
            top_score = scores[np.arange(len(top)), top]
            best[part] = np.where(top_score > best_score[part], block.start + top, best[part])
            best_score[part] = np.maximum(top_score, best_score[part])

    # gensim looks at five candidates only. If all are other spellings of the question's words, it gives the fifth.
    n_others = np.array([len(rows) - 1 for rows in spellings])
    for n in np.flatnonzero(n_others[slots].sum(axis=1) >= _GENSIM_SHORTLIST):
        others = np.array([row for slot in set(slots[n]) for row in spellings[slot][1:]])
        attract, repel = _score_terms(queries[slots[n]] @ unit_rows(lookup.matrix[others]).T, method)
        scores = attract[1] + attract[2] + repel[0]
        if np.count_nonzero(scores > best_score[n]) >= _GENSIM_SHORTLIST:
            best[n] = others[np.argsort(-scores)[_GENSIM_SHORTLIST - 1]]
    return best


def _score_terms(cosines: NDArray[np.float32], method: Method) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Split a score into ``attract[b] + attract[c] + repel[a]``. Logarithms turn 3CosMul into such a sum."""
    if method == "3CosAdd":
        return cosines, -cosines
    shifted = np.maximum((1 + cosines) / 2, 0)
    with np.errstate(divide="ignore"):
        return np.log(shifted), -np.log(shifted + _COSMUL_EPSILON)
