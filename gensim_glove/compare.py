"""Train GloVe, Word2Vec, FastText and the count-based relatives on one corpus, and score them side by side."""

import json
import logging
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from gensim.models import FastText, KeyedVectors, Word2Vec
from gensim.models.word2vec import MAX_WORDS_IN_BATCH
from gensim.utils import grouper

from gensim_glove import Cooccurrence, GloVe, relatives
from gensim_glove._base.files import DEFAULT_ENCODING, PathLike
from gensim_glove._base.listing import CorpusFiles
from gensim_glove._base.resources import usable_cores
from gensim_glove._base.text_table import format_table, percent
from gensim_glove._text.corpus import open_corpus
from gensim_glove._vectors.keyed import keyed_vectors
from gensim_glove.evaluate._lookup import check_restrict_vocab
from gensim_glove.evaluate._report import GROUPS, Evaluation, Suite

__all__ = ["METHODS", "Comparison", "compare"]

logger = logging.getLogger(__name__)

_FASTTEXT_DEFAULTS = {"sg": 1, "sample": 1e-4, "alpha": 0.05}  # Those of fastText's own skipgram command.
_FROM_COUNTS: dict[str, tuple[Callable[..., KeyedVectors], dict[str, Any]]] = {
    "svd": (relatives.svd, {"window": 10}),
    "svd-s": (partial(relatives.svd, transform="sqrt"), {"window": 10}),
    "svd-l": (partial(relatives.svd, transform="log"), {"window": 10}),
    "ppmi-svd": (relatives.ppmi_svd, {"window": 10}),
    "hal": (relatives.hal, {"window": 10, "distance_weighting": "linear", "symmetric": False}),
    "coals": (relatives.coals, {"window": 4, "distance_weighting": "linear"}),
}
#: The names that `compare` accepts, in the order in which it runs them by default.
METHODS = ("glove", "glove-paper", "cbow", "skip-gram", *_FROM_COUNTS, "lsa", "glove-subwords", "fasttext")


@dataclass(frozen=True, repr=False)
class Comparison:
    """What `compare` found. It prints as a table, with scores multiplied by 100 and analogies by 3CosAdd.

    Attributes
    ----------
    evaluations : dict of str to Evaluation
        By method.
    seconds : dict of str to float
        Wall time from text to vectors.
    vocabulary_size : int
    """

    evaluations: dict[str, Evaluation]
    seconds: dict[str, float]
    vocabulary_size: int

    def to_dict(self) -> dict[str, Any]:
        """Return every method's seconds, scores and coverage as plain Python values."""
        methods = {name: {"seconds": self.seconds[name], **found.to_dict()} for name, found in self.evaluations.items()}
        return {"vocabulary_size": self.vocabulary_size, "methods": methods}

    def to_json(self) -> str:
        """Return `to_dict` as JSON. A score that is undefined is ``null``."""
        return json.dumps(self.to_dict(), indent=2)

    def __repr__(self) -> str:
        rows = []
        for name, found in self.evaluations.items():
            tallies = [getattr(found.analogies["3CosAdd"], group) for group in GROUPS]
            scores = [tally.accuracy for tally in tallies] + [pairs.spearman for pairs in found.similarity.values()]
            rows.append([name, *map(percent, scores), f"{self.seconds[name]:.1f}"])
        tests = [*tallies, *found.similarity.values()]  # One vocabulary, so one coverage.
        header = ["method", "semantic", "syntactic", "analogies", *found.similarity, "seconds"]
        covered = ["covered", *(f"{test.covered:,}" for test in tests), ""]
        return format_table([header, *rows, covered, ["of", *(f"{test.total:,}" for test in tests), ""]])


def compare(
    sentences: Iterable[Sequence[str]] | None = None,
    corpus_file: CorpusFiles | None = None,
    *,
    methods: Iterable[str] = METHODS,
    vector_size: int = 100,
    window: int | None = None,
    min_count: int = 5,
    epochs: int | None = None,
    workers: int | None = None,
    seed: int = 1,
    questions: PathLike | None = None,
    pairs: PathLike | Iterable[PathLike] | None = None,
    restrict_vocab: int | None = 300_000,
    encoding: str = DEFAULT_ENCODING,
) -> Comparison:
    """Train several methods on one vocabulary, and measure the quality and time of each.

    Parameters
    ----------
    sentences : iterable of lists of str, optional
        Read many times, so not a generator. LSA takes each as a document.
    corpus_file : path, folder or list of paths, optional
        Instead of `sentences`: a sentence a line.
    methods : list of str, default=METHODS
        Any of "glove", "glove-paper", "cbow", "skip-gram", "svd", "svd-s", "svd-l", "ppmi-svd", "hal", "coals", "lsa",
        "glove-subwords", "fasttext". All are scored on the known words alone, and so on the same questions.
    vector_size : int, default=100
    window : int, optional
        One window for all. By default each method has its own.
    min_count : int, default=5
    epochs : int, optional
        One number of epochs for every GloVe, Word2Vec and FastText. By default each has its own.
    workers : int, optional
        Threads for counting and training. Default: one for each processor.
    seed : int, default=1
    questions, pairs, restrict_vocab
        As in `gensim_glove.evaluate.evaluate`. These files are UTF-8.
    encoding : str, default="utf-8-sig"
        Of `corpus_file`.

    Returns
    -------
    Comparison
    """
    chosen = [methods] if isinstance(methods, str) else list(dict.fromkeys(methods))
    if not chosen or not set(chosen) <= set(METHODS):
        raise ValueError(f"methods must be some of {', '.join(METHODS)}; got {chosen}.")
    check_restrict_vocab(restrict_vocab)
    suite = Suite(questions, pairs)
    corpus = open_corpus(sentences, corpus_file, encoding, one_pass=False, keep_pipes=True)
    options = {"vector_size": vector_size, "min_count": min_count, "seed": seed, "window": window, "epochs": epochs}
    options["workers"] = usable_cores() if workers is None else workers
    given = {name: value for name, value in options.items() if value is not None}

    evaluations, seconds = {}, {}
    for method in chosen:
        logger.info("training %s", method)
        start = time.perf_counter()
        vectors = _train(method, corpus if sentences is None else sentences, given)
        seconds[method] = time.perf_counter() - start
        vectors = keyed_vectors(vectors.index_to_key, vectors.vectors)  # Subwords would cover other pairs.
        evaluations[method] = suite.score(vectors, restrict_vocab, case_insensitive=True)
        logger.info("%s took %.1f s\n%s", method, seconds[method], evaluations[method])
    return Comparison(evaluations, seconds, len(vectors))


def _train(method: str, corpus: Any, options: dict[str, Any]) -> KeyedVectors:
    counting: dict[str, Any] = {name: options[name] for name in ("window", "min_count", "workers") if name in options}
    if method in _FROM_COUNTS:
        factorise, own = _FROM_COUNTS[method]
        return factorise(Cooccurrence.from_corpus(corpus, **own | counting), vector_size=options["vector_size"])
    if method == "lsa":
        counting["window"] = 1  # The quickest way to the common vocabulary.
        keys = Cooccurrence.from_corpus(corpus, **counting).index_to_key
        return relatives.lsa(corpus, keys, vector_size=options["vector_size"], seed=options["seed"])
    if method in ("cbow", "skip-gram"):
        return Word2Vec(_Pieces(corpus), sg=int(method == "skip-gram"), **options).wv
    if method == "fasttext":
        return FastText(_Pieces(corpus), **_FASTTEXT_DEFAULTS, **options).wv
    make = GloVe.paper if method == "glove-paper" else GloVe
    return make(corpus, **options, subwords=method == "glove-subwords").wv


@dataclass
class _Pieces:
    """Sentences cut to the length past which Word2Vec would ignore their words."""

    sentences: Iterable[Sequence[str]]

    def __iter__(self) -> Iterator[list[Any]]:
        return (piece for words in open_corpus(self.sentences, None) for piece in grouper(words, MAX_WORDS_IN_BATCH))
