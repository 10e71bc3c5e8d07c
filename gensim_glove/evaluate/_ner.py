"""Named-entity recognition: how much do the vectors add to a CRF?"""

import logging
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from typing import Literal

import numpy as np
from gensim.models import KeyedVectors

from gensim_glove._base import checks
from gensim_glove._base.arrays import unit_rows
from gensim_glove._base.files import DEFAULT_ENCODING, PathLike
from gensim_glove.evaluate._conll import Sentence, TagLayout, find_entities, iob2_tags, read_conll
from gensim_glove.evaluate._lookup import Lookup
from gensim_glove.evaluate._sets import Columns

logger = logging.getLogger(__name__)

Features = list[dict[str, float]]

_CRF_SETTINGS = {
    "c2": 0.1,
    "max_iterations": 50,
    "feature.possible_transitions": True,
    # CRFsuite drops a feature whose values sum to less than this. Its default, 0, would drop half of each vector.
    "feature.minfreq": -1e30,
}
# A common length keeps the penalty equal for all models. At 1, it would favour the discrete features.
_VECTOR_LENGTH = 3.0


@dataclass(frozen=True)
class NerResult:
    """What `evaluate_ner` found.

    Attributes
    ----------
    discrete_f1, vectors_f1 : float
        Entity F1, pooled over the folds, with discrete features alone and with the vectors added.
    covered : int
        Tokens that have a vector.
    total : int
        Tokens.
    entities : int
    folds : int
    split_by : {"document", "sentence"}
        What was kept whole. It is "sentence" only if the file is a single document.
    from_spelling : int
        Those of the covered tokens that are unknown, and have their vectors from subwords.
    """

    discrete_f1: float
    vectors_f1: float
    covered: int
    total: int
    entities: int
    folds: int
    split_by: Literal["document", "sentence"]
    from_spelling: int = 0


def evaluate_ner(
    vectors: KeyedVectors,
    conll: PathLike,
    *,
    columns: Columns | None = None,
    folds: int = 5,
    window: int = 0,
    encoding: str = DEFAULT_ENCODING,
    delimiter: str | None = None,
    header: bool | None = None,
) -> NerResult:
    """Cross-validate a CRF tagger without and with the vectors. Needs the ``ner`` extra.

    An entity counts only if its type and both its ends are right.

    Parameters
    ----------
    vectors : KeyedVectors
        A token is looked up as written, then without regard to case, and then among any subwords.
    conll : path
        A token a line, with the word and a tag such as O, B-PER or I-PER among its columns. A blank line ends a
        sentence, and ``-DOCSTART-`` or ``# newdoc`` starts a document.
    columns : two of int or str, optional
        The columns of the word and the tag, by position from 0 or by heading. By default they are recognised.
    folds : int, default=5
        Each fold is a run of whole documents, or of sentences if there is only one document.
    window : int, default=0
        Also add the vectors of this many words on each side. The paper uses 2. Time grows with ``2 * window + 1``.
    encoding : str, default="utf-8-sig"
    delimiter : str, optional
    header : bool, optional
        What separates the columns, and whether they have a header. An error asks for them if need be.

    Returns
    -------
    NerResult
    """
    lookup = Lookup(vectors, None, case_insensitive=True)
    folds, window = checks.integer("folds", folds, 2), checks.integer("window", window, 0)
    sentences = read_conll(conll, TagLayout(columns or (), encoding, delimiter, header))
    documents, unit_of = np.unique([sentence.document for sentence in sentences], return_inverse=True)
    split_by: Literal["document", "sentence"] = "document"
    if len(documents) == 1:
        logger.info("%s has no -DOCSTART- between sentences, so it is split by sentence", conll)
        split_by, unit_of = "sentence", np.arange(len(sentences))
    n_units = unit_of[-1] + 1
    if n_units < folds:
        raise ValueError(f"{conll} has {n_units} {split_by}(s), too few for {folds} folds. Lower folds or add text.")
    fold_of = (unit_of * folds // n_units).tolist()

    tokens = [word for sentence in sentences for word in sentence.words]
    found = {word: vectors[word] if word in vectors.key_to_index else lookup.vector(word) for word in set(tokens)}
    known = {word: (_VECTOR_LENGTH * unit_rows(row)).tolist() for word, row in found.items() if row is not None}
    names = {step: [f"{step}:v{i}" for i in range(vectors.vector_size)] for step in range(-window, window + 1)}
    return NerResult(
        discrete_f1=_cross_validate(sentences, fold_of, _discrete_features),
        vectors_f1=_cross_validate(sentences, fold_of, partial(_all_features, known=known, names=names)),
        covered=sum(word in known for word in tokens),
        total=len(tokens),
        entities=sum(len(sentence.entities) for sentence in sentences),
        folds=folds,
        split_by=split_by,
        from_spelling=sum(word in known and not lookup.rows(word) for word in tokens),
    )


def _cross_validate(sentences: list[Sentence], fold_of: list[int], describe: Callable[[list[str]], Features]) -> float:
    try:
        import pycrfsuite
    except ImportError as error:
        raise ImportError("Scoring named entities needs python-crfsuite: pip install 'gensim-glove[ner]'") from error
    n_right = n_guessed = 0
    for held_out in sorted(set(fold_of)):
        logger.info("training a CRF for fold %d", held_out + 1)
        trainer = pycrfsuite.Trainer(algorithm="lbfgs", params=_CRF_SETTINGS, verbose=False)
        for sentence, fold in zip(sentences, fold_of):
            if fold != held_out:
                trainer.append(describe(sentence.words), iob2_tags(sentence))
        with tempfile.TemporaryDirectory() as folder:
            model_path = f"{folder}/model.crfsuite"
            trainer.train(model_path)
            with pycrfsuite.Tagger().open(model_path) as tagger:
                for sentence, fold in zip(sentences, fold_of):
                    if fold == held_out:
                        guessed = find_entities(tagger.tag(describe(sentence.words)))
                        n_guessed += len(guessed)
                        n_right += len(set(guessed) & set(sentence.entities))
    return 2 * n_right / (n_guessed + sum(len(sentence.entities) for sentence in sentences))


def _discrete_features(words: list[str]) -> Features:
    lowered = ["", "", *(word.lower() for word in words), "", ""]
    shapes = ["", "", *map(_shape, words), "", ""]
    features = []
    for centre, word in enumerate(words, 2):
        names = ["bias", f"word={word}", "shapes=" + " ".join(shapes[centre - 1 : centre + 2])]
        for step in range(-2, 3):
            names += f"{step}:lower={lowered[centre + step]}", f"{step}:shape={shapes[centre + step]}"
        for length in range(2, 5):
            names += f"prefix={lowered[centre][:length]}", f"suffix={lowered[centre][-length:]}"
        features.append(dict.fromkeys(names, 1.0))
    return features


def _all_features(words: list[str], known: dict[str, list[float]], names: dict[int, list[str]]) -> Features:
    features = _discrete_features(words)
    for centre, token in enumerate(features):
        for step, coordinates in names.items():
            if 0 <= centre + step < len(words):
                token.update(zip(coordinates, known.get(words[centre + step], ())))
    return features


def _shape(word: str) -> str:
    """'McCoy-2' has the shape 'XxXx-9'."""
    classes = ("X" if c.isupper() else "x" if c.isalpha() else "9" if c.isdigit() else c for c in word)
    return "".join(name for name, _ in groupby(classes))
