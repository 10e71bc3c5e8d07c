"""Every test in one call."""

import json
import os
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from gensim.models import KeyedVectors

from gensim_glove._base.files import DEFAULT_ENCODING, PathLike
from gensim_glove._base.text_table import format_table, percent
from gensim_glove.evaluate._analogies import METHODS, AnalogyResult, QuestionLayout, read_questions, score_questions
from gensim_glove.evaluate._lookup import Lookup, check_restrict_vocab
from gensim_glove.evaluate._ner import NerResult, evaluate_ner
from gensim_glove.evaluate._sets import Columns
from gensim_glove.evaluate._similarity import SHIPPED_SETS, PairLayout, SimilarityResult, read_pairs, score_pairs

GROUPS = ("semantic", "syntactic", "total")
_COLUMNS_RULE = "Name four for the questions, three for all files of pairs, or two for the tagged text."


@dataclass(frozen=True, repr=False)
class Evaluation:
    """What `evaluate` found. It prints as a table, with scores multiplied by 100.

    Attributes
    ----------
    analogies : dict of str to AnalogyResult
        By method: "3CosAdd" and "3CosMul".
    similarity : dict of str to SimilarityResult
        By the name of the set: its file name without the suffix.
    ner : NerResult or None
    """

    analogies: dict[str, AnalogyResult]
    similarity: dict[str, SimilarityResult]
    ner: NerResult | None

    def to_dict(self) -> dict[str, Any]:
        """Return the scores and coverage, without the single answers, as plain Python values."""
        analogies = {
            method: {group: asdict(getattr(result, group)) for group in GROUPS}
            | {"sections": {name: asdict(tally) for name, tally in result.sections.items()}}
            for method, result in self.analogies.items()
        }
        similarity = {name: asdict(result) for name, result in self.similarity.items()}
        return {"analogies": analogies, "similarity": similarity, "ner": asdict(self.ner) if self.ner else None}

    def to_json(self) -> str:
        """Return `to_dict` as JSON. A score that is undefined is ``null``."""
        return json.dumps(self.to_dict(), indent=2)

    def __repr__(self) -> str:
        rows = [["test", "score", "covered", "of"]]

        def add(name: str, score: float | None, coverage: Any) -> None:
            rows.append([name, percent(score), f"{coverage.covered:,}", f"{coverage.total:,}"])

        for method, result in self.analogies.items():
            for group in GROUPS:
                tally = getattr(result, group)
                add(f"analogies, {method}, {group}", tally.accuracy, tally)
        for name, pairs in self.similarity.items():
            add(f"similarity, {name}", pairs.spearman, pairs)
        if self.ner:
            rows.append(["entities, discrete features", percent(self.ner.discrete_f1), "", ""])
            add("entities, with vectors", self.ner.vectors_f1, self.ner)
        notes = [(pairs.from_spelling, f"pairs of {name}") for name, pairs in self.similarity.items()]
        notes.append((self.ner.from_spelling if self.ner else 0, "tagged tokens"))
        spelled = ", ".join(f"{number:,} {what}" for number, what in notes if number)
        return format_table(rows) + (f"\nUnseen words have vectors from their spelling: {spelled}." if spelled else "")


class Suite:
    """Test sets, read once, so that a bad file is refused before any slow work."""

    def __init__(self, questions: PathLike | None, pairs: Any, columns: Any = None, **reading: Any) -> None:
        paths = [pairs] if isinstance(pairs, str | os.PathLike) else list(SHIPPED_SETS if pairs is None else pairs)
        self.unused_columns = unused = _by_length(columns)
        self._questions = read_questions(questions, QuestionLayout(unused.pop(4, ()) if questions else (), **reading))
        layout = PairLayout(unused.pop(3, ()) if set(paths) - set(SHIPPED_SETS) else (), **reading)
        stems = [Path(path).stem for path in paths]
        names = [stem if stems.count(stem) == 1 else os.fspath(path) for stem, path in zip(stems, paths)]
        self._pairs = {name: read_pairs(path, layout) for name, path in zip(names, paths)}

    def score(
        self, vectors: KeyedVectors, restrict_vocab: int | None, case_insensitive: bool, ner: NerResult | None = None
    ) -> Evaluation:
        frequent = Lookup(vectors, restrict_vocab, case_insensitive)
        whole = Lookup(vectors, None, case_insensitive)
        return Evaluation(
            analogies={method: score_questions(frequent, self._questions, method) for method in METHODS},
            similarity={name: score_pairs(whole, pairs) for name, pairs in self._pairs.items()},
            ner=ner,
        )


def evaluate(
    vectors: KeyedVectors,
    *,
    questions: PathLike | None = None,
    pairs: PathLike | Iterable[PathLike] | None = None,
    conll: PathLike | None = None,
    columns: Columns | Iterable[Columns] | None = None,
    restrict_vocab: int | None = 300_000,
    case_insensitive: bool = True,
    encoding: str = DEFAULT_ENCODING,
    delimiter: str | None = None,
    header: bool | None = None,
) -> Evaluation:
    """Score vectors on analogies, word similarity and, given a tagged file, named entities.

    Parameters
    ----------
    vectors : KeyedVectors
    questions : path, optional
        Analogies; see `evaluate_analogies`. Default: Google's questions.
    pairs : path or list of paths, optional
        Similarity sets; see `evaluate_similarity`. Default: ``["wordsim353", "simlex999"]``.
    conll : path, optional
        Tagged text; see `evaluate_ner`.
    columns : tuple of int or str, or a list of such tuples, optional
        Columns by position from 0 or by heading: four for `questions`, three for the files in `pairs`, two for `conll`.
    restrict_vocab : int or None, default=300000
        Use only this many of the first words for analogies. The other tests use every word, and any subwords.
    case_insensitive : bool, default=True
        Ignore case in analogies and pairs.
    encoding : str, default="utf-8-sig"
    delimiter : str, optional
    header : bool, optional
        These three describe the files given.

    Returns
    -------
    Evaluation
    """
    check_restrict_vocab(restrict_vocab)
    reading: dict[str, Any] = {"encoding": encoding, "delimiter": delimiter, "header": header}
    suite = Suite(questions, pairs, columns, **reading)
    tag_columns = None if conll is None else suite.unused_columns.pop(2, None)
    if suite.unused_columns:
        raise ValueError(f"No file is given for the columns {[*suite.unused_columns.values()][0]}. {_COLUMNS_RULE}")
    ner = None if conll is None else evaluate_ner(vectors, conll, columns=tag_columns, **reading)
    return suite.score(vectors, restrict_vocab, case_insensitive, ner)


def _by_length(columns: Any) -> dict[int, Columns]:
    groups = [] if columns is None else list(columns)
    if not all(isinstance(group, list | tuple) for group in groups):
        groups = [groups]
    by_length = {len(group): group for group in groups}
    if len(by_length) < len(groups):
        raise ValueError(f"The columns of one kind of test are named twice in {groups}. {_COLUMNS_RULE}")
    return by_length
